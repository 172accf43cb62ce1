//! A citation as a writer spells it: `handbook.md:12-14` or `core.py#Context`.

use okf_bundle::Lines;
use okf_bundle::resource::parse_lines;
use okf_text::paths;

/// What may stand between a name and its line numbers, the longest first.
const BEFORE_LINES: [&str; 8] = ["lines", "line", "ll.", "l.", "l", ":", "#", "†"];
/// What may stand before those words.
const PADDING: [char; 9] = [' ', '~', '`', '*', '"', '(', ')', '[', ']'];
/// What may stand between the first line of a range and the last.
const DASHES: [&str; 5] = ["-", "–", "—", "..", "to"];
/// What models put before a name.
const LEADS: [&str; 3] = ["source:", "sources:", "see "];
/// What they put around one.
const DECORATION: [char; 4] = [' ', '`', '*', '"'];

/// One file, or a part of it, that a mark names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cite {
    pub name: String,
    pub lines: Option<Lines>,
    pub symbol: Option<String>,
}

impl std::fmt::Display for Cite {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = &self.name;
        match (&self.symbol, self.lines) {
            (Some(symbol), _) => write!(formatter, "{name}#{symbol}"),
            (None, Some(lines)) => write!(
                formatter,
                "{name}:{}",
                okf_bundle::resource::spell_lines(lines)
            ),
            (None, None) => formatter.write_str(name),
        }
    }
}

impl Cite {
    /// What a label such as `a.md:1-5, 12, b.md, line 3, c.py#main, #Pot.pour` names. Any words are taken for the name
    /// of a file, so that what is no citation fails to resolve.
    pub fn parse(label: &str) -> Vec<Cite> {
        let mut cites: Vec<Cite> = Vec::new();
        for piece in label.split([',', ';']).filter(|it| !it.trim().is_empty()) {
            let before = cites.last().cloned().unwrap_or_default();
            let mut cite = Cite::read(piece, before.symbol.is_some());
            if cite.name.is_empty() {
                // In `a.md, line 3` the comma parts nothing.
                cites.pop_if(|last| last.lines.is_none() && last.symbol.is_none());
                cite.name = before.name;
            }
            cites.push(cite);
        }
        cites
    }

    /// One piece of a label. It has no name if it goes on with the file of the piece before.
    fn read(piece: &str, follows_symbol: bool) -> Cite {
        let (name, lines) = split_lines(without_lead(piece));
        let (name, symbol) = match lines {
            Some(_) => (name, None),
            None => split_symbol(name, follows_symbol),
        };
        Cite {
            name: name.to_owned(),
            lines,
            symbol: symbol.map(str::to_owned),
        }
    }
}

/// The name of a file of code, and the symbol that follows it. After another symbol, the file may be left out.
fn split_symbol(name: &str, follows_symbol: bool) -> (&str, Option<&str>) {
    match name.split_once('#').or(name.split_once(':')) {
        Some((file, symbol)) if file.is_empty() || okf_outline::kinds::is_code(file) => {
            (file, Some(symbol.trim_start_matches(':')))
        }
        None if follows_symbol && !is_file(name) => ("", Some(name)),
        _ => (name, None),
    }
}

/// `Pot.pour` and `pot.py` look alike, so only the extensions of code and of plain documents count.
fn is_file(name: &str) -> bool {
    name.contains('/')
        || okf_outline::kinds::is_code(name)
        || paths::extension(name).is_some_and(|it| it.len() <= 4 && it == it.to_lowercase())
}

/// The first of some words with which a text opens, in any case.
fn opening_word(text: &str, words: &[&'static str]) -> Option<&'static str> {
    words.iter().copied().find(|word| {
        let start = text.get(..word.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(word))
    })
}

fn without_lead(piece: &str) -> &str {
    let piece = piece.trim_start_matches([' ', '~']);
    &piece[opening_word(piece, &LEADS).map_or(0, str::len)..]
}

/// A name, and the lines that follow it.
fn split_lines(piece: &str) -> (&str, Option<Lines>) {
    let piece = piece.trim_matches(DECORATION);
    for (at, _) in piece.char_indices() {
        if let Some((lines, rest)) = lines_at_start(&piece[at..], at == 0)
            && rest.trim_matches([' ', ')', '.']).is_empty()
        {
            return (piece[..at].trim_end_matches(DECORATION), Some(lines));
        }
    }
    (piece, None)
}

/// The line numbers with which a text opens, as in `:3-9`, `#L3` or ` (lines 3 to 9)`, and what follows them. Bare
/// numbers count only if `stands_alone`, that is if no name comes before the text.
pub fn lines_at_start(text: &str, stands_alone: bool) -> Option<(Lines, &str)> {
    let (from, after) = split_digits(after_announcement(text, stands_alone)?);
    let (to, after) = end_of_range(after).unwrap_or((from, after));
    Some((parse_lines(&format!("{from}-{to}"))?, after))
}

/// What follows the words and signs that announce line numbers. None if those are needed and missing.
fn after_announcement(text: &str, stands_alone: bool) -> Option<&str> {
    let mut rest = text.trim_start_matches(|c| c == ',' || PADDING.contains(&c));
    let is_apart = rest.len() < text.len();
    let mut is_announced = stands_alone;
    while let Some(word) = opening_word(rest, &BEFORE_LINES) {
        // The `l` of `html5` is no word.
        if word.starts_with('l') && !is_apart && !is_announced {
            return None;
        }
        rest = rest[word.len()..].trim_start();
        is_announced = true;
    }
    is_announced.then_some(rest)
}

/// The number in an opening such as `-9` or ` to L9`, and what follows it.
fn end_of_range(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let rest = DASHES.iter().find_map(|dash| text.strip_prefix(dash))?;
    let (to, after) = split_digits(rest.trim_start_matches([' ', 'L']));
    (!to.is_empty()).then_some((to, after))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
