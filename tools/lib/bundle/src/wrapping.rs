//! The ways in which models mangle a page that they hand in whole.

use okf_text::markdown::{self, BlockKind};

use crate::Page;

/// What is inside a text that is one `markdown` code fence, or one fence around something with frontmatter.
pub fn fenced_whole(text: &str) -> Option<&str> {
    let (opening, rest) = text.trim().split_once('\n')?;
    let info = opening.trim_start_matches(['`', '~']);
    let fence = &opening[..opening.len() - info.len()];
    let inner = rest
        .strip_suffix(fence)
        .filter(|inner| fence.len() >= 3 && inner.ends_with('\n'))?;
    let is_page = matches!(info.trim().to_lowercase().as_str(), "markdown" | "md")
        || (matches!(info.trim(), "" | "yaml" | "text") && inner.starts_with("---"));
    // Two samples in a row also start and end with a fence; but then a bare fence closes before another opens.
    let inner_fences = inner.lines().filter_map(|line| line.strip_prefix(fence));
    let infos: Vec<&str> = inner_fences.map(str::trim).collect();
    let is_one = infos.chunks(2).all(|pair| matches!(pair, [_, ""]));
    (is_page && is_one).then_some(inner)
}

/// Where a second frontmatter block starts, right after the first.
pub fn second_frontmatter(page: &Page) -> Option<usize> {
    let body = page.body_text().trim_start();
    let head = &body[..body.floor_char_boundary(1 << 16)];
    let is_second = page.front_span.is_some()
        && body.starts_with("---")
        && !Page::parse(head.to_owned()).front.entries().is_empty();
    is_second.then(|| page.text.len() - body.len())
}

/// A page whose frontmatter alone came in a code fence, without that fence.
pub fn with_frontmatter_unfenced(text: &str) -> String {
    let page = Page::plain(text.to_owned());
    let opening = page.body().blocks.first().filter(|it| {
        it.kind == BlockKind::Code && text[page.body_start..it.span.start].trim().is_empty()
    });
    let Some(block) = opening else {
        return page.text;
    };
    let (language, code) = markdown::code_of(text, block);
    let fenced = Page::parse(if code.starts_with("---") || language != "yaml" {
        code
    } else {
        format!("---\n{code}---\n")
    });
    let has = |key| fenced.front.get(key).is_some();
    let is_frontmatter = fenced.body_text().trim().is_empty() && (has("type") || has("title"));
    let is_marked_as_such = fenced.concept_type().is_some() && has("title")
        || text[block.span.clone()].contains("\n---");
    if is_frontmatter && is_marked_as_such {
        fenced.text + text[block.span.end..].trim_start_matches(['\r', '\n'])
    } else {
        page.text
    }
}
