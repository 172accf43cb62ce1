//! The contract of an Attested Computation, as its page states it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use okf_text::limits;
use okf_text::markdown::{self, BlockKind};
use okf_text::yaml::Node;

use crate::{Bundle, Page, PageRef, Version, files};

/// What a computation sanctions, which only a person may change.
#[derive(PartialEq)]
pub struct Sanction {
    runtime: Option<String>,
    /// The name, type, need and default of each.
    parameters: Vec<[Option<String>; 4]>,
    /// The file of its query.
    pub file: Option<String>,
    code: Vec<String>,
}

impl Sanction {
    /// That of a page, if it is a computation.
    pub fn of(page: &Page) -> Option<Sanction> {
        let text = |node: &Node, key| node.text_of(key).map(str::to_owned);
        let parameter = |node| ["name", "type", "required", "default"].map(|key| text(node, key));
        page.is_computation().then(|| Sanction {
            runtime: text(&page.front, "runtime"),
            parameters: page
                .front
                .list("parameters")
                .iter()
                .map(parameter)
                .collect(),
            file: text(&page.front, "computation"),
            code: inline_code(page),
        })
    }
}

/// The code blocks under `# Computation`.
pub fn inline_code(page: &Page) -> Vec<String> {
    let body = page.body();
    let headings = body
        .headings
        .iter()
        .enumerate()
        .filter(|(_, heading)| heading.text.trim().eq_ignore_ascii_case("computation"));
    if page.version == Version::Draft {
        let is_fenced = |it: &&markdown::Block| {
            it.kind == BlockKind::Code
                && page.text[it.span.clone()]
                    .trim_start()
                    .starts_with(['`', '~'])
        };
        let blocks = headings.flat_map(|(at, _)| body.blocks_in(body.section(at, page.text.len())));
        let first = blocks
            .filter(is_fenced)
            .find(|it| !body.comments.contains(it.span.start));
        return Vec::from_iter(first.map(|block| markdown::code_of(&page.text, block).1));
    }
    // A subsection may show an example, which is not the sanctioned query.
    let sections = headings.map(|(at, heading)| {
        heading.span.start
            ..body
                .headings
                .get(at + 1)
                .map_or(page.text.len(), |next| next.span.start)
    });
    let blocks = sections
        .flat_map(|section| body.blocks_in(section))
        .filter(|it| {
            it.kind == BlockKind::Code && !it.quoted && !body.comments.contains(it.span.start)
        });
    blocks
        .map(|block| markdown::code_of(&page.text, block).1)
        .collect()
}

/// Where the file lies that a page names as its `computation`.
pub fn query_path(at: &PageRef, named: &str) -> Result<PathBuf> {
    // Only this one path is resolved, so the bundle need not be listed.
    let target = Bundle::unlisted(&at.root).field(&at.file, named);
    let target = target.filter(|it| {
        matches!(
            it.state,
            crate::links::State::Ok | crate::links::State::Outside
        )
    });
    Ok(at
        .root
        .path(&target.context("no such file in the project")?.file))
}

/// The text of that file.
pub fn read_query(at: &PageRef, named: &str) -> Result<String> {
    let bytes = at.root.read_named(&query_path(at, named)?, limits::SQL)?;
    Ok(files::decode(bytes)?
        .trim_start_matches('\u{feff}')
        .to_owned())
}

/// What the contract lacks, each with the frontmatter key that it is about.
pub fn faults(page: &Page) -> Vec<(&'static str, String)> {
    let (front, mut faults) = (&page.front, Vec::new());
    if front.text_of("runtime").is_none() {
        faults.push(("type", "it has no `runtime`".to_owned()));
    }
    if page.version == Version::Draft && page.field("attester").is_none() {
        faults.push((
            "type",
            "it has no `attester`, which OKF 0.3 demands".to_owned(),
        ));
    }
    match (front.text_of("computation"), inline_code(page).len()) {
        (None, 0) => faults.push((
            "type",
            "it has neither a `computation` file nor a code block under `# Computation`".to_owned(),
        )),
        (None, 1) | (Some(_), 0) => {}
        (None, _) => faults.push((
            "type",
            "it has several code blocks under `# Computation`".to_owned(),
        )),
        (Some(_), _) => faults.push((
            "computation",
            "it has both a `computation` file and a code block under `# Computation`".to_owned(),
        )),
    }
    let mut names = Vec::new();
    for parameter in front.list("parameters") {
        match parameter.text_of("name") {
            None => faults.push(("parameters", "a parameter has no `name`".to_owned())),
            Some(name) if parameter.text_of("type").is_none() => faults.push((
                "parameters",
                format!("the parameter `{name}` has no `type`"),
            )),
            Some(name) if names.contains(&name) => faults.push((
                "parameters",
                format!("the parameter `{name}` is declared twice"),
            )),
            Some(name) => names.push(name),
        }
    }
    faults
}
