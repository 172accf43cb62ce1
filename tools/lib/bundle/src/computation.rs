//! The contract of an Attested Computation, as its page states it.

use okf_text::markdown::{self, BlockKind};

use crate::Page;

/// The `type` of such a page.
pub const TYPE: &str = "Attested Computation";

/// The code blocks under `# Computation`.
pub fn inline_code(page: &Page) -> Vec<String> {
    let body = page.body();
    let headings =
        body.headings.iter().enumerate().filter(|(_, heading)| heading.text.trim().eq_ignore_ascii_case("computation"));
    // A subsection may show an example, which is not the sanctioned query.
    let sections = headings.map(|(at, heading)| {
        heading.span.start..body.headings.get(at + 1).map_or(page.text.len(), |next| next.span.start)
    });
    let blocks = sections
        .flat_map(|section| body.blocks_in(section))
        .filter(|it| it.kind == BlockKind::Code && !it.quoted && !body.comments.contains(it.span.start));
    blocks.map(|block| markdown::code_of(&page.text, block).1).collect()
}

/// What the contract lacks, each with the frontmatter key that it is about.
pub fn faults(page: &Page) -> Vec<(&'static str, String)> {
    let (front, mut faults) = (&page.front, Vec::new());
    if front.text_of("runtime").is_none() {
        faults.push(("type", "it has no `runtime`".to_owned()));
    }
    match (front.text_of("computation"), inline_code(page).len()) {
        (None, 0) => faults
            .push(("type", "it has neither a `computation` file nor a code block under `# Computation`".to_owned())),
        (None, 1) | (Some(_), 0) => {}
        (None, _) => faults.push(("type", "it has several code blocks under `# Computation`".to_owned())),
        (Some(_), _) => faults.push((
            "computation",
            "it has both a `computation` file and a code block under `# Computation`".to_owned(),
        )),
    }
    let mut names = Vec::new();
    for parameter in front.list("parameters") {
        match parameter.text_of("name") {
            None => faults.push(("parameters", "a parameter has no `name`".to_owned())),
            Some(name) if parameter.text_of("type").is_none() => {
                faults.push(("parameters", format!("the parameter `{name}` has no `type`")))
            }
            Some(name) if names.contains(&name) => {
                faults.push(("parameters", format!("the parameter `{name}` is declared twice")))
            }
            Some(name) => names.push(name),
        }
    }
    faults
}
