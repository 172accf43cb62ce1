//! A fast path to the links of a page in everyday Markdown, one line at a time.
//!
//! It never guesses. Wherever the answer could depend on more than the line and the fences above it, it gives up, and
//! the CommonMark pass reads the page.

use std::ops::Range;

use super::{Body, Link, marks};

/// What links, HTML and comments open with.
const MAY_MATTER: [char; 3] = ['[', '<', '%'];

/// The links that `Body::scan` would find, if the page is plain enough.
pub fn links(text: &str, start: usize) -> Option<Vec<Link>> {
    let bytes = &text.as_bytes()[start..];
    let has_bare_return =
        memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n'));
    if has_bare_return || memchr::memmem::find(bytes, b"~~~").is_some() {
        return None;
    }
    let mut lines =
        crate::text::lines_with_offsets(text, start).map(|(at, line)| Line::new(at, line));
    let mut skimmer = Skimmer {
        text,
        body: Body::default(),
        columns: None,
        above: Above::Blank,
        spans_cells: false,
        may_hold_tags: may_hold_tag(bytes),
    };
    while let Some(line) = lines.next() {
        match line.fence() {
            Some(ticks) => skimmer.code_block(&line, ticks, &mut lines)?,
            None => skimmer.line(&line)?,
        }
    }
    marks::scan_links(text, start, &mut skimmer.body);
    Some(skimmer.body.links)
}

struct Line<'a> {
    /// Without the line end.
    span: Range<usize>,
    indent: usize,
    /// What follows the indent.
    content: &'a str,
}

impl<'a> Line<'a> {
    fn new(start: usize, line: &'a str) -> Line<'a> {
        let line = line.trim_end_matches(['\r', '\n']);
        let content = line.trim_start_matches(' ');
        Line {
            span: start..start + line.len(),
            indent: line.len() - content.len(),
            content,
        }
    }

    /// The number of backticks, if the line looks like a fence.
    fn fence(&self) -> Option<usize> {
        let ticks = run_of_ticks(self.content.as_bytes());
        (ticks >= 3 && !self.content[ticks..].contains('`')).then_some(ticks)
    }

    /// The indent and the marks of lists and quotes, or what may be those, and the rest.
    fn split_margin(&self) -> (&'a str, &'a str) {
        let is_margin = |byte: u8| {
            matches!(
                byte,
                b' ' | b'\t' | b'>' | b'-' | b'+' | b'*' | b'.' | b')' | b'0'..=b'9'
            )
        };
        self.content.split_at(
            self.content
                .bytes()
                .position(|it| !is_margin(it))
                .unwrap_or(self.content.len()),
        )
    }
}

/// What the line above was.
#[derive(PartialEq)]
enum Above {
    Blank,
    /// Surely text of a paragraph, which indented code cannot interrupt.
    Prose,
    Other,
}

struct Skimmer<'a> {
    text: &'a str,
    /// Only `links` and `hidden` are filled.
    body: Body,
    /// The fewest columns that a table around this line may have.
    columns: Option<usize>,
    above: Above,
    /// Whether a link or code in the last line holds a `|`. In a table that would cut it in two.
    spans_cells: bool,
    /// Most pages have no `<`, and their lines need not be searched for one.
    may_hold_tags: bool,
}

impl Skimmer<'_> {
    /// Passes over a fenced block whose lines all keep its indent, so that no list around it can have ended.
    fn code_block<'a>(
        &mut self,
        opening: &Line,
        ticks: usize,
        lines: impl Iterator<Item = Line<'a>>,
    ) -> Option<()> {
        // Deeply indented, it is a fence in a list or else indented code, and hidden either way.
        give_up_if(opening.indent >= 4 && self.above != Above::Blank)?;
        for line in lines.filter(|line| !line.content.is_empty()) {
            give_up_if(line.indent < opening.indent)?;
            if run_of_ticks(line.content.trim_start().as_bytes()) >= ticks {
                give_up_if(
                    line.indent != opening.indent || line.content.bytes().any(|byte| byte != b'`'),
                )?;
                self.body.hidden.0.push(opening.span.start..line.span.end);
                (self.columns, self.above) = (None, Above::Other);
                return Some(());
            }
        }
        None
    }

    fn line(&mut self, line: &Line) -> Option<()> {
        if line.content.is_empty() {
            (self.columns, self.above) = (None, Above::Blank);
            return Some(());
        }
        let (margin, rest) = line.split_margin();
        let goes_on = self.above == Above::Prose && !margin.contains('>');
        let may_be_code =
            (line.indent >= 4 && !goes_on) || margin.contains('\t') || margin.contains("    ");
        if may_be_code {
            give_up_if(rest.contains(MAY_MATTER) || rest.contains('`'))?;
        }
        if let Some(columns) = self.columns {
            // Cells beyond those of the head are dropped.
            let cells = line
                .content
                .strip_prefix('|')
                .unwrap_or(line.content)
                .split_terminator('|');
            give_up_if(cells.count() > columns && rest.contains(MAY_MATTER))?;
        }
        let head_spans_cells = std::mem::take(&mut self.spans_cells);
        if line.content.bytes().all(|byte| b"|-:> \t".contains(&byte)) && line.content.contains('|')
        {
            give_up_if(head_spans_cells)?;
            let columns = line
                .content
                .split('|')
                .filter(|cell| cell.contains('-'))
                .count();
            self.columns = Some(self.columns.map_or(columns, |above| above.min(columns)));
        }
        let is_prose = rest.starts_with(char::is_alphabetic)
            && !margin.contains('>')
            && self.columns.is_none();
        self.above = if is_prose && !may_be_code {
            Above::Prose
        } else {
            Above::Other
        };
        self.inline(line.span.end - rest.len()..line.span.end)
    }

    fn inline(&mut self, span: Range<usize>) -> Option<()> {
        let bytes = &self.text.as_bytes()[..span.end];
        let is_escaped = |at: usize| !marks::is_unescaped(bytes, at);
        let (mut from, mut opener) = (span.start, None);
        let mut code_ends = span.start;
        while let Some(at) =
            memchr::memchr3(b'[', b']', b'`', &bytes[from..]).map(|found| from + found)
        {
            from = at + 1;
            match bytes[at] {
                _ if is_escaped(at) => {}
                b'[' => opener = Some(at),
                b']' if bytes.get(from) == Some(&b'(') => {
                    from = self.link(opener.take()?, at, span.clone())?
                }
                b']' if bytes.get(from) == Some(&b':') => {
                    give_up_if(!is_footnote_opening(&bytes[span.start..], at - span.start))?
                }
                b']' => opener = None,
                _ => {
                    give_up_if(self.may_hold_tags && may_hold_tag(&bytes[code_ends..at]))?;
                    from = code_span_end(bytes, at)?;
                    self.spans_cells |= bytes[at..from].contains(&b'|');
                    self.body.hidden.0.push(at..from);
                    code_ends = from;
                }
            }
        }
        give_up_if(self.spans_cells && self.columns.is_some())?;
        give_up_if(self.may_hold_tags && may_hold_tag(&bytes[code_ends..]))
    }

    /// Takes `[text](destination "title")` with no markup in any of the three, and gives its end.
    fn link(&mut self, opening: usize, closing: usize, line: Range<usize>) -> Option<usize> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let length = bytes[closing + 2..line.end]
            .iter()
            .position(|byte| !is_plain_in_destination(*byte))?;
        let destination = closing + 2..closing + 2 + length;
        give_up_if(length == 0)?;
        let end = line.end
            - after_title(&text[destination.end..line.end])?
                .strip_prefix(')')?
                .len();
        let before = &text[line.start..opening];
        // `]` may end a reference, which has a say in what the next bracket means.
        give_up_if(before.ends_with(']') || before.ends_with("\\!"))?;
        let span = opening - usize::from(before.ends_with('!'))..end;
        let words = plain_words(&text[opening + 1..closing])?.to_owned();
        self.spans_cells |= words.contains('|');
        let href = text[destination.clone()].to_owned();
        self.body.links.push(Link {
            text: words,
            ..Link::standard(span.clone(), destination, href)
        });
        Some(span.end)
    }
}

fn give_up_if(is_unsure: bool) -> Option<()> {
    (!is_unsure).then_some(())
}

fn run_of_ticks(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| **byte == b'`').count()
}

/// The end of the code that opens at `start`, if it closes on this line.
fn code_span_end(line: &[u8], start: usize) -> Option<usize> {
    let ticks = run_of_ticks(&line[start..]);
    let closing = start + ticks + memchr::memchr(b'`', &line[start + ticks..])?;
    (run_of_ticks(&line[closing..]) == ticks).then_some(closing + ticks)
}

/// Whether the `]:` at `closing` is that of `[^label]: ` at the start of the line, with prose after it.
fn is_footnote_opening(line: &[u8], closing: usize) -> bool {
    let is_label = |label: &[u8]| {
        label
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
    };
    let is_prose = matches!(
        line[closing..],
        [b']', b':', b' ', b'[' | b'A'..=b'Z' | b'a'..=b'z', ..]
    );
    line[..closing]
        .strip_prefix(b"[^")
        .is_some_and(|label| !label.is_empty() && is_label(label))
        && is_prose
}

/// Whether some text outside code has a `<` that may open HTML or an autolink.
fn may_hold_tag(prose: &[u8]) -> bool {
    memchr::memchr_iter(b'<', prose).any(|at| prose.get(at + 1) != Some(&b' '))
}

/// What follows the title of a link, or all the text if it has none.
fn after_title(text: &str) -> Option<&str> {
    let Some(title) = text.strip_prefix(" \"") else {
        return Some(text);
    };
    title[title.find(['"', '\\', '`', '[', ']', '<', '|'])?..].strip_prefix('"')
}

fn is_plain_in_destination(byte: u8) -> bool {
    byte > b' '
        && !matches!(
            byte,
            b'(' | b')' | b'[' | b']' | b'<' | b'>' | b'\\' | b'&' | b'|' | b'`' | 0x7f
        )
}

/// The text of a link, if it has no markup, or is one piece of code.
fn plain_words(written: &str) -> Option<&str> {
    let code = written
        .strip_prefix('`')
        .and_then(|it| it.strip_suffix('`'));
    if let Some(code) = code.filter(|it| !it.is_empty() && !it.contains('`') && it.trim() == *it) {
        return Some(code);
    }
    let bytes = written.as_bytes();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| bytes.get(at))
            .is_some_and(u8::is_ascii_alphanumeric)
    };
    let is_plain = |(at, byte): (usize, &u8)| match byte {
        b'_' => is_word(at.checked_sub(1)) && is_word(Some(at + 1)),
        b'&' => bytes.get(at + 1) == Some(&b' '),
        b'*' | b'`' | b'\\' | b'^' | ..b' ' => false,
        _ => true,
    };
    bytes.iter().enumerate().all(is_plain).then_some(written)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::Body;

    fn line() -> impl Strategy<Value = String> {
        let margin = r"(||||||| |  |   |    |      |- |- |  - |    - |1\. |2\. |> |>|    > |# |\t|-     |\[\^n\]: |\| )";
        let words = r"(a|b c|é|a_b|_a_|\*a\*|`c`|` c `|`a\|b`|a\|b|`a b`|a & b|&amp;|\^n|x|| )";
        let link = format!(r#"!?\[{words}\]\((p\.md|p\.md|/é#f|a\(b\)|<p>|p "t"|a&amp;b|a\|b|)\)"#);
        let plain = r"\[a\]\(p\.md\)|\[\[w\]\]|\[\^n\]|\^\[s\]|`c`|`\[\[w\]\]`|word| |\|";
        let odd = r"[\[\]()`\\!*_<>:%|]|``|%%|\]: u|<b>|< 3|\[x\]|\t";
        let prose = format!("{margin}({plain}|{plain}|{link}|{odd}){{0,4}}");
        let block = r"|||(|| |  |    |- )(```|```|````|```sh|``` )|\|-\|-\||\|-\||-\|-|\|a\|b\||---|===|\[r\]: u";
        proptest::string::string_regex(&format!(
            "({prose}|{prose}|{prose}|({block})|({block}))(\n|\n|\n|\r\n)"
        ))
        .unwrap()
    }

    fn skimmed(text: &str) -> Option<String> {
        super::links(text, 0).map(|links| format!("{links:?}"))
    }

    fn parsed(text: &str) -> String {
        format!("{:?}", Body::scan(text, 0).links)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_commonmark_pass(lines in proptest::collection::vec(line(), 1..7)) {
            let text = lines.concat();
            if let Some(fast) = skimmed(&text) {
                prop_assert_eq!(fast, parsed(&text), "in {:?}", text);
            }
        }
    }

    #[test]
    fn takes_a_typical_page() {
        let text = "# Tea\n\nSee [prices](/p.md#eu), [[Blends]] and `[x](no.md)`.[^a]\n\n- One\n    - ![Tin](tin.png)\n\n\
            ```sh\n[[ -f x ]]\n```\n\n| Key | Page |\n|---|---|\n| `id` | [`order_id`](o.md) |\n\n[^a]: [Book](b.md)\n";
        assert_eq!(super::links(text, 0).map(|links| links.len()), Some(5));
        assert_eq!(skimmed(text), Some(parsed(text)));
    }
}
