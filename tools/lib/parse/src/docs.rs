//! The documentation of a definition or a file: comments above it, or a docstring.

use okf_text::text;
use tree_sitter::Node;

use crate::language::Language;

type Lines = (usize, usize);

/// Some nodes take in the line end after them.
pub fn lines_of(node: Node) -> Lines {
    let (start, end) = (node.start_position(), node.end_position());
    (
        start.row + 1,
        end.row + usize::from(end.column > 0 || end.row == start.row),
    )
}

fn first_paragraph<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let is_words = |line: &&str| line.contains(char::is_alphanumeric);
    let paragraph = lines
        .map(str::trim)
        .skip_while(|it| !is_words(it))
        .take_while(|it| is_words(it) && !it.starts_with('@'));
    text::shorten(
        &text::one_line(&paragraph.collect::<Vec<_>>().join(" ")),
        600,
    )
    .into_owned()
}

fn words_of(comments: &[Node], source: &str) -> String {
    let lines = comments
        .iter()
        .filter_map(|it| source.get(it.byte_range()))
        .flat_map(str::lines);
    first_paragraph(lines.map(|line| {
        line.trim()
            .trim_end_matches("*/")
            .trim_start_matches(['/', '*', '!', '#', ':'])
    }))
}

pub fn is_comment(node: &Node) -> bool {
    node.kind().ends_with("comment")
}

/// The string that opens a block of Python.
pub fn docstring(block: Node, source: &str) -> Option<(String, Lines)> {
    let first = block
        .named_children(&mut block.walk())
        .find(|it| !is_comment(it))?;
    let string = first
        .named_child(0)
        .filter(|it| first.kind() == "expression_statement" && it.kind() == "string")?;
    let inner = source
        .get(string.byte_range())?
        .trim_start_matches(char::is_alphabetic)
        .trim_matches(['"', '\'']);
    Some((first_paragraph(inner.lines()), lines_of(string)))
}

/// What stands directly above a definition, and belongs to it.
pub struct Above {
    pub first_line: usize,
    pub doc: String,
    pub marks_test: bool,
}

/// A comment above the first statement of a block of Python lies outside that block.
fn before(node: Node) -> Option<Node> {
    let block = || {
        node.parent()
            .filter(|it| it.kind() == "block" && node.kind() == "expression_statement")
    };
    node.prev_named_sibling()
        .or_else(|| block()?.prev_named_sibling())
}

pub fn above(language: Language, whole: Node, source: &str) -> Above {
    let decorated = (language == Language::Python)
        .then(|| whole.parent())
        .flatten()
        .filter(|it| it.kind() == "decorated_definition");
    let mut top = decorated.unwrap_or(whole);
    let (mut comments, mut marks_test) = (Vec::new(), false);
    // In Python only an assignment has its doc above it.
    let has_doc_above = language != Language::Python || whole.kind() == "expression_statement";
    while let Some(before) = has_doc_above.then(|| before(top)).flatten() {
        let written = source.get(before.byte_range()).unwrap_or_default();
        let starts_line = source
            .get(..before.start_byte())
            .is_some_and(|it| it.is_empty() || it.trim_end_matches([' ', '\t']).ends_with('\n'));
        let is_attribute = matches!(before.kind(), "attribute_item" | "decorator");
        let belongs =
            is_attribute || (is_comment(&before) && starts_line && !written.starts_with("//!"));
        if !belongs || lines_of(before).1 + 1 < lines_of(top).0 {
            break;
        }
        marks_test |= is_attribute && (written.ends_with("test]") || written == "#[cfg(test)]");
        comments.extend((!is_attribute).then_some(before));
        top = before;
    }
    comments.reverse();
    Above {
        first_line: lines_of(top).0,
        doc: words_of(&comments, source),
        marks_test,
    }
}

/// What a file says of itself: the first comment at its top that is no licence, and is not about the definition below it.
pub fn of_file(language: Language, root: Node, source: &str) -> Option<(String, Lines)> {
    if language == Language::Python
        && let Some(docstring) = docstring(root, source)
    {
        return Some(docstring);
    }
    let mut walker = root.walk();
    let comments: Vec<Node> = root
        .children(&mut walker)
        .skip_while(|it| it.kind() == "hash_bang_line")
        .take_while(is_comment)
        .collect();
    comments
        .chunk_by(|a, b| lines_of(*a).1 + 1 >= lines_of(*b).0)
        .find_map(|run| {
            let (first, last) = (run.first()?, run.last()?);
            let written = source.get(first.start_byte()..last.end_byte())?;
            let lower = written.to_lowercase();
            let is_notice = [
                "copyright",
                "license",
                "licence",
                "-*-",
                "go:build",
                "eslint-",
                "@ts-",
                "#!/",
            ]
            .iter()
            .any(|it| lower.contains(it));
            let next = last
                .next_sibling()
                .filter(|it| lines_of(*it).0 <= lines_of(*last).1 + 1);
            let heads_file = |it: Node| {
                [
                    "package",
                    "import",
                    "preproc_i",
                    "use_",
                    "expression_statement",
                ]
                .iter()
                .any(|kind| it.kind().starts_with(kind))
            };
            let is_own = written.starts_with("//!") || next.is_none_or(heads_file);
            Some((
                words_of(run, source),
                (lines_of(*first).0, lines_of(*last).1),
            ))
            .filter(|(doc, _)| is_own && !is_notice && !doc.is_empty())
        })
}
