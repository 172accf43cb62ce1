//! A citation as a writer spells it: `handbook.md:12-14` or `core.py#Context`.

use okf_bundle::Lines;
use okf_bundle::resource::parse_lines;
use okf_text::paths;

/// What may stand between a name and its line numbers, the longest first.
const BEFORE_LINES: [&str; 8] = ["lines", "line", "ll.", "l.", "l", ":", "#", "†"];
const PADDING: [char; 9] = [' ', '~', '`', '*', '"', '(', ')', '[', ']'];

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
            (None, Some((from, to))) if from == to => write!(formatter, "{name}:{from}"),
            (None, Some((from, to))) => write!(formatter, "{name}:{from}-{to}"),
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
            let (name, lines) = split_lines(without_lead(piece));
            let before = cites.last().cloned().unwrap_or_default();
            let (name, symbol) = match name.split_once('#').or(name.split_once(':')) {
                Some((file, symbol))
                    if lines.is_none()
                        && (file.is_empty() || okf_outline::kinds::is_code(file)) =>
                {
                    (file, Some(symbol.trim_start_matches(':')))
                }
                None if lines.is_none() && before.symbol.is_some() && !is_file(name) => {
                    ("", Some(name))
                }
                _ => (name, None),
            };
            // In `a.md, line 3` the comma parts nothing.
            cites.pop_if(|last| name.is_empty() && last.lines.is_none() && last.symbol.is_none());
            let name = if name.is_empty() {
                before.name
            } else {
                name.to_owned()
            };
            cites.push(Cite {
                name,
                lines,
                symbol: symbol.map(str::to_owned),
            });
        }
        cites
    }
}

/// `Pot.pour` and `pot.py` look alike, so only the extensions of code and of plain documents count.
fn is_file(name: &str) -> bool {
    name.contains('/')
        || okf_outline::kinds::is_code(name)
        || paths::extension(name).is_some_and(|it| it.len() <= 4 && it == it.to_lowercase())
}

fn without_lead(piece: &str) -> &str {
    let piece = piece.trim_start_matches([' ', '~']);
    let lead = ["source:", "sources:", "see "].into_iter();
    let mut leads = lead.filter(|it| {
        piece
            .get(..it.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(it))
    });
    &piece[leads.next().map_or(0, str::len)..]
}

/// A name, and the lines that follow it.
fn split_lines(piece: &str) -> (&str, Option<Lines>) {
    let piece = piece.trim_matches([' ', '`', '*', '"']);
    let ranged = piece.char_indices().find_map(|(at, _)| {
        let (lines, rest) = lines_at_start(&piece[at..], at == 0)?;
        rest.trim_matches([' ', ')', '.'])
            .is_empty()
            .then_some((at, lines))
    });
    match ranged {
        Some((at, lines)) => (
            piece[..at].trim_end_matches([' ', '`', '*', '"']),
            Some(lines),
        ),
        None => (piece, None),
    }
}

/// The line numbers with which a text opens, as in `:3-9`, `#L3` or ` (lines 3 to 9)`, and what follows them. Bare
/// numbers count only if `stands_alone`, that is if no name comes before the text.
pub fn lines_at_start(text: &str, stands_alone: bool) -> Option<(Lines, &str)> {
    let mut rest = text.trim_start_matches(|c| c == ',' || PADDING.contains(&c));
    let mut is_announced = stands_alone;
    let mut is_apart = stands_alone || rest.len() < text.len();
    while let Some(word) = BEFORE_LINES.iter().find(|it| {
        rest.get(..it.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(it))
    }) {
        // The `l` of `html5` is no word.
        (is_apart || !word.starts_with('l')).then_some(())?;
        rest = rest[word.len()..].trim_start();
        (is_announced, is_apart) = (true, true);
    }
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (from, after) = rest.split_at(digits(rest));
    let to = ["-", "–", "—", "..", "to"]
        .iter()
        .find_map(|dash| after.trim_start().strip_prefix(dash));
    let to = to
        .map(|it| it.trim_start_matches([' ', 'L']))
        .filter(|it| digits(it) > 0);
    let (to, after) = to.map_or((from, after), |it| it.split_at(digits(it)));
    Some((
        parse_lines(&format!("{from}-{to}")).filter(|_| is_announced)?,
        after,
    ))
}
