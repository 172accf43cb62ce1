//! A source's sentences as the Markdown of a page, and as the claims which that makes.

use std::ops::Range;

use okf_bundle::{Lines, Page};
use okf_edit::front;
use okf_text::markdown::{self, escape};
use okf_text::secrets;

use crate::inert::SourceLinks;
use crate::records::{Sentence, Shape};

/// A sentence as it will be written.
pub struct Laid {
    pub lines: Lines,
    shape: Shape,
    markdown: String,
}

impl Laid {
    /// Makes a sentence safe for a page.
    pub fn of(sentence: &Sentence, links: &SourceLinks) -> Laid {
        let mut shape = sentence.shape.clone();
        let written = || match &sentence.markdown {
            Some(markdown) => markdown.clone(),
            None => escape::inline(&sentence.statement),
        };
        let markdown = match &mut shape {
            Shape::Code { language } => escape::code_block(language, &sentence.statement),
            Shape::Row { head } => {
                let cells = links.row(head);
                let columns = cells.replace("\\|", "").matches('|').count() - 1;
                *head = format!("{cells}\n|{}\n", "---|".repeat(columns));
                links.row(&written())
            }
            _ => escape::line_start(&links.inline(&written())),
        };
        Laid {
            lines: sentence.lines,
            shape,
            markdown,
        }
    }

    /// Makes each of some sentences safe for a page.
    pub fn all(sentences: &[Sentence], links: &SourceLinks) -> Vec<Laid> {
        sentences.iter().map(|it| Laid::of(it, links)).collect()
    }

    /// Whether it can carry a mark. Code is cited in the sidecar alone.
    pub fn is_prose(&self) -> bool {
        !matches!(self.shape, Shape::Code { .. })
    }

    /// Closes it with a footnote, which in a row goes into the last cell.
    pub fn mark(&mut self, label: &str) {
        if self.is_prose() {
            let open_row = self.markdown.strip_suffix(" |");
            let end = open_row.map_or(self.markdown.len(), str::len);
            self.markdown.insert_str(end, &format!("[^{label}]"));
        }
    }

    /// What a reader of the page will find in it: mostly one statement.
    pub fn statements(&self) -> Vec<String> {
        let head = match &self.shape {
            Shape::Row { head } => head,
            _ => "",
        };
        let page = Page::plain(secrets::masked(format!("{head}{}", self.markdown)));
        page.claimable().into_iter().map(|it| it.text).collect()
    }

    /// Whether another sentence can follow on its line. Words with no full stop would run into that.
    fn can_go_on(&self) -> bool {
        let line = format!("{} Next", self.markdown);
        let is_apart = |it: &Range<usize>| it.start > self.markdown.len();
        !matches!(self.shape, Shape::Row { .. } | Shape::Code { .. })
            && markdown::sentences(&line).iter().any(is_apart)
    }
}

/// The Markdown of each paragraph, list, table and code block.
pub fn blocks<'a>(sentences: impl IntoIterator<Item = &'a Laid>) -> Vec<String> {
    let mut blocks: Vec<String> = Vec::new();
    let mut previous: Option<&Laid> = None;
    // The column at which the text of each open list item starts.
    let mut indents: Vec<usize> = Vec::new();
    for sentence in sentences.into_iter().filter(|it| !it.markdown.is_empty()) {
        let (goes_on, opening) = match &sentence.shape {
            Shape::Continued if previous.is_some_and(Laid::can_go_on) => (true, " ".to_owned()),
            Shape::Item { depth, number } => {
                let is_in_list = !indents.is_empty();
                let newline = if is_in_list { "\n" } else { "" };
                let marker = open_item(&mut indents, *depth, *number);
                (is_in_list, format!("{newline}{marker}"))
            }
            Shape::Row { .. } if previous.is_some_and(|it| it.shape == sentence.shape) => {
                (true, "\n".to_owned())
            }
            Shape::Row { head } => (false, head.clone()),
            Shape::Quotation => (false, "> ".to_owned()),
            _ => (false, String::new()),
        };
        if !goes_on && !matches!(sentence.shape, Shape::Item { .. }) {
            indents.clear();
        }
        match blocks.last_mut().filter(|_| goes_on) {
            Some(block) => block.extend([opening.as_str(), &sentence.markdown]),
            None => blocks.push(opening + &sentence.markdown),
        }
        previous = Some(sentence);
    }
    // Laid out as Markdown, a value may come to stand by its label for the first time.
    blocks.into_iter().map(secrets::masked).collect()
}

/// The marker of a list item, indented under its parent. It becomes the innermost of the open items.
fn open_item(indents: &mut Vec<usize>, depth: usize, number: Option<u64>) -> String {
    // An item whose parent is not here cannot be nested: four spaces would make it code.
    indents.truncate(depth.saturating_sub(1));
    let indent = " ".repeat(indents.last().copied().unwrap_or(0));
    let marker = match number {
        Some(number) => format!("{indent}{number}. "),
        None => format!("{indent}- "),
    };
    indents.push(marker.len());
    marker
}

/// A page that has only its frontmatter and its heading.
pub fn blank_page(concept_type: &str, title: &str, description: &str) -> String {
    let fields = [
        ("type", concept_type.into()),
        ("title", title.into()),
        ("description", description.into()),
    ];
    front::render::page(fields, &(escape::heading(1, title) + "\n"))
}
