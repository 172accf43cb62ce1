//! The contract of an Attested Computation, as its page states it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use okf_text::limits;
use okf_text::markdown::{self, Block, BlockKind};
use okf_text::yaml::Node;

use crate::links::State;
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
        let front = &page.front;
        page.is_computation().then(|| Sanction {
            runtime: text(front, "runtime"),
            parameters: front.list("parameters").iter().map(parameter).collect(),
            file: text(front, "computation"),
            code: inline_code(page),
        })
    }
}

/// The code blocks under `# Computation`.
pub fn inline_code(page: &Page) -> Vec<String> {
    let body = page.body();
    let headings = body.headings.iter().enumerate();
    let headings = headings.filter(|(_, it)| it.text.trim().eq_ignore_ascii_case("computation"));
    let is_code =
        |it: &&Block| it.kind == BlockKind::Code && !body.comments.contains(it.span.start);
    let code = |block: &Block| markdown::code_of(&page.text, block).1;
    let end = page.text.len();
    if page.version == Version::Draft {
        let is_fenced = |block: &&Block| {
            let written = page.text[block.span.clone()].trim_start();
            written.starts_with(['`', '~'])
        };
        let blocks = headings.flat_map(|(at, _)| body.blocks_in(body.section(at, end)));
        return Vec::from_iter(blocks.filter(is_code).find(is_fenced).map(code));
    }
    // A subsection may show an example, which is not the sanctioned query.
    let blocks = headings.flat_map(|(at, heading)| {
        let next = body
            .headings
            .get(at + 1)
            .map_or(end, |next| next.span.start);
        body.blocks_in(heading.span.start..next)
    });
    let own = blocks.filter(|block| is_code(block) && !block.quoted);
    own.map(code).collect()
}

/// Where the file lies that a page names as its `computation`.
pub fn query_path(at: &PageRef, named: &str) -> Result<PathBuf> {
    // Only this one path is resolved, so the bundle need not be listed.
    let target = Bundle::unlisted(&at.root).field(&at.file, named);
    let target = target.filter(|it| matches!(it.state, State::Ok | State::Outside));
    let target = target.context("no such file in the project")?;
    Ok(at.root.path(&target.file))
}

/// The text of that file.
pub fn read_query(at: &PageRef, named: &str) -> Result<String> {
    let bytes = at.root.read_named(&query_path(at, named)?, limits::SQL)?;
    files::without_mark(bytes)
}

/// What the contract lacks, each with the frontmatter key that it is about.
pub fn faults(page: &Page) -> Vec<(&'static str, String)> {
    let front = &page.front;
    let mut faults = Vec::new();
    let mut fault = |key, message: &str| faults.push((key, message.to_owned()));
    if front.text_of("runtime").is_none() {
        fault("type", "it has no `runtime`");
    }
    if page.version == Version::Draft && page.field("attester").is_none() {
        fault("type", "it has no `attester`, which OKF 0.3 demands");
    }
    match (front.text_of("computation"), inline_code(page).len()) {
        (None, 0) => fault(
            "type",
            "it has neither a `computation` file nor a code block under `# Computation`",
        ),
        (None, 1) | (Some(_), 0) => {}
        (None, _) => fault("type", "it has several code blocks under `# Computation`"),
        (Some(_), _) => fault(
            "computation",
            "it has both a `computation` file and a code block under `# Computation`",
        ),
    }
    let mut names = Vec::new();
    for parameter in front.list("parameters") {
        let message = match parameter.text_of("name") {
            None => "a parameter has no `name`".to_owned(),
            Some(name) if parameter.text_of("type").is_none() => {
                format!("the parameter `{name}` has no `type`")
            }
            Some(name) if names.contains(&name) => {
                format!("the parameter `{name}` is declared twice")
            }
            Some(name) => {
                names.push(name);
                continue;
            }
        };
        fault("parameters", &message);
    }
    faults
}
