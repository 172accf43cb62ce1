//! A fast reader for the YAML that nearly all frontmatter is: indented mappings and lists, with values on one line.
//!
//! It never reports an error. On anything that it is not sure of it gives up, and the full reader decides.

use super::{Node, split_key};

const DEEPEST: usize = 12;

pub(super) fn parse(text: &str) -> Option<Node> {
    let is_odd_byte = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\r') || byte == 0x7f;
    let is_odd = |c: char| {
        matches!(
            c,
            '\u{80}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
    };
    if text
        .bytes()
        .fold(false, |odd, byte| odd | is_odd_byte(byte))
        || (!text.is_ascii() && text.contains(is_odd))
    {
        return None;
    }
    let mut lines = Vec::with_capacity(32);
    for (_, line) in crate::text::lines_with_offsets(text, 0) {
        let line = line
            .strip_suffix('\n')
            .map_or(line, |line| line.strip_suffix('\r').unwrap_or(line));
        let content = line.trim_start_matches(' ');
        if memchr::memchr(b'\r', content.as_bytes()).is_some() {
            return None;
        }
        if !content.is_empty() && !content.starts_with('#') {
            lines.push((line.len() - content.len(), content.trim_end_matches(' ')));
        }
    }
    let mut reader = Reader { lines, next: 0 };
    let top = reader.mapping(0, 0)?;
    (reader.next == reader.lines.len()).then_some(top)
}

struct Reader<'a> {
    /// The indent and content of each line that has any.
    lines: Vec<(usize, &'a str)>,
    next: usize,
}

impl<'a> Reader<'a> {
    fn at(&self, indent: usize) -> Option<&'a str> {
        self.lines
            .get(self.next)
            .filter(|line| line.0 == indent)
            .map(|line| line.1)
    }

    fn mapping(&mut self, indent: usize, depth: usize) -> Option<Node> {
        let mut entries = Vec::new();
        while let Some(line) = self.at(indent) {
            let (key, rest) = simple_key(line).filter(|_| depth < DEEPEST)?;
            self.next += 1;
            let value = match self.lines.get(self.next) {
                _ if !rest.is_empty() => one_line(rest)?,
                Some(&(inner, line)) if inner >= indent && line.starts_with("- ") => {
                    self.list(inner, depth + 1)?
                }
                Some(&(inner, _)) if inner > indent => self.mapping(inner, depth + 1)?,
                _ => Node::Null,
            };
            entries.push((key.to_owned(), value));
        }
        Some(Node::Map(entries))
    }

    fn list(&mut self, indent: usize, depth: usize) -> Option<Node> {
        let mut items = Vec::new();
        while let Some(item) = self.at(indent).and_then(|line| line.strip_prefix("- ")) {
            if simple_key(item).is_some() {
                self.lines[self.next] = (indent + 2, item);
                items.push(self.mapping(indent + 2, depth + 1)?);
            } else {
                self.next += 1;
                items.push(one_line(item)?);
            }
        }
        Some(Node::List(items))
    }
}

fn simple_key(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = split_key(line)
        .filter(|_| line.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))?;
    let is_simple = key.len() < 100
        && key
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    (is_simple && line.len() - rest.len() == key.len() + 1 && !key.eq_ignore_ascii_case("null"))
        .then(|| (key, rest.trim_start_matches(' ')))
}

fn one_line(text: &str) -> Option<Node> {
    value(text, 0)
        .filter(|(_, rest)| rest.is_empty())
        .map(|(node, _)| node)
}

/// Reads one value within `brackets` open brackets, and gives what follows it.
fn value(text: &str, brackets: usize) -> Option<(Node, &str)> {
    match *text.as_bytes().first()? {
        quote @ (b'"' | b'\'') => {
            let (inner, rest) = text[1..].split_once(char::from(quote))?;
            (quote == b'\'' || !inner.contains('\\'))
                .then(|| (inner.into(), rest.trim_start_matches(' ')))
        }
        b'[' if brackets < DEEPEST => flow(text, ']', |item| value(item, brackets + 1))
            .map(|(items, rest)| (Node::List(items), rest)),
        b'{' if brackets < DEEPEST => {
            let (entries, rest) = flow(text, '}', |entry| {
                let (key, rest) = simple_key(entry)?;
                value(rest, brackets + 1).map(|(node, rest)| ((key.to_owned(), node), rest))
            })?;
            Some((Node::Map(entries), rest))
        }
        first if b" -?:,[]{}#&*!|>%@`".contains(&first) => None,
        _ => {
            let end = if brackets == 0 {
                text.len()
            } else {
                text.find([',', '[', ']', '{', '}', '?'])?
            };
            let plain = text[..end].trim_end_matches(' ');
            let bytes = plain.as_bytes();
            let is_syntax = |at: usize| {
                if bytes[at] == b':' {
                    bytes.get(at + 1).is_none_or(|it| *it == b' ')
                } else {
                    bytes[at - 1] == b' '
                }
            };
            (!memchr::memchr2_iter(b':', b'#', bytes).any(is_syntax))
                .then(|| (Node::plain(plain), &text[end..]))
        }
    }
}

fn flow<'a, T>(
    text: &'a str,
    close: char,
    item: impl Fn(&'a str) -> Option<(T, &'a str)>,
) -> Option<(Vec<T>, &'a str)> {
    let (mut items, mut rest) = (Vec::new(), text[1..].trim_start_matches(' '));
    loop {
        if let Some(after) = rest.strip_prefix(close) {
            return Some((items, after.trim_start_matches(' ')));
        }
        let (read, after) = item(rest)?;
        items.push(read);
        rest = if after.starts_with(close) {
            after
        } else {
            after.strip_prefix(',')?.trim_start_matches(' ')
        };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::full;

    fn line() -> impl Strategy<Value = String> {
        let word = "(a|b c|1\\.10|-5|0x1F|1e3|true|No|null|~|2026-01-05T09:00:00Z|http://x/y#z|é|007|'q'|\"q r\"|\"\")";
        let value = format!(
            "( {word}| {word}|| \\[{word}(, {word})?\\]| \\{{ k: {word}(,j: \\[{word}\\])? \\}}| {word}[ :#,'\"\\]?&]{{1,2}}{word}?)"
        );
        proptest::string::string_regex(&format!(
            "(||||  |    | )(a:|b:|true:|c-d:|- a:|-|# c){value} ?\r?\n"
        ))
        .unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_full_reader(lines in proptest::collection::vec(line(), 1..5)) {
            let text = format!("top:\n{}", lines.concat());
            if let Some(fast) = super::parse(&text) {
                prop_assert_eq!(Some(fast), full::parse(&text).ok());
            }
        }
    }

    #[test]
    fn takes_typical_frontmatter() {
        let text = "type: Metric\ntags: [a, b]\ngenerated: { by: human:me, at: 2026-01-05T09:00:00Z }\nsources:\n  - id: x\n    n: 1.10\n";
        assert_eq!(super::parse(text), Some(full::parse(text).unwrap()));
    }
}
