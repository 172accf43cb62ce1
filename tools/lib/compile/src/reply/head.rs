//! The line with which a part of a reply starts.

use okf_text::{markdown, paths, text};

use super::numbers::{self, Verb};
use crate::briefed::Numbered;

/// What models put around a head or an id.
const DECORATION: [char; 9] = ['*', '`', '"', '\'', '“', '”', '[', ']', ' '];
/// What no id of a page has. Some of them no file's name may have on Windows.
const NOT_IN_ID: [char; 11] = ['*', '`', '"', '<', '>', '|', '?', ':', '[', ']', '='];
/// What models say of a page after its id.
const REMARKS: &str = "new updated update revised edited continued rewritten unchanged existing";

/// What a part asks for.
#[derive(Debug, PartialEq)]
pub enum Kind {
    Page {
        id: String,
    },
    /// With no heading, it is the lead.
    Section {
        id: String,
        heading: String,
    },
    /// It goes to the end of a section, or starts that.
    Add {
        id: String,
        heading: String,
    },
    /// It is about the statements to which the brief gave these numbers.
    ByNumber {
        verb: Verb,
        numbers: Vec<usize>,
    },
    /// Each of its lines names a section.
    Move {
        from: String,
        into: String,
    },
    /// What one of those two comes to, in one page.
    Step {
        id: String,
        step: Step,
    },
    /// Each of its lines gives the first words of one sentence of this page, or a citation.
    Retract {
        id: String,
    },
    /// `first` is what stands on the line of the head.
    Skip {
        first: String,
    },
    Verdicts,
    Merge {
        from: String,
        into: String,
    },
    Decline {
        reason: String,
    },
}

/// A small change to a page.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// The text of the part takes the place of a statement. With none, that only goes.
    InsteadOf(Numbered),
    After(Numbered),
    /// A statement moves to the history. The text of the part is what has overtaken it.
    Outdate(Numbered),
    /// The text is sections of another page.
    TakeIn,
    /// The sections at these places among the headings go.
    Cut(Vec<usize>),
}

impl Kind {
    /// Whether its text only moves here from another page.
    pub fn is_taken_in(&self) -> bool {
        matches!(
            self,
            Kind::Step {
                step: Step::TakeIn,
                ..
            }
        )
    }

    /// The id of the page that it writes, if it writes one.
    pub fn page(&self) -> Option<&str> {
        match self {
            Kind::Page { id }
            | Kind::Section { id, .. }
            | Kind::Add { id, .. }
            | Kind::Step { id, .. }
            | Kind::Retract { id } => Some(id),
            _ => None,
        }
    }
}

/// The part that a line starts, or why it starts none although it is a head. None for any other line.
pub(super) fn read(line: &str) -> Option<Result<Kind, &'static str>> {
    let undecorated =
        line.trim_start_matches(|c: char| "#>*_`-. \t".contains(c) || c.is_ascii_digit());
    let head = undecorated.strip_prefix("===")?;
    let head = head.trim_start_matches('=').trim();
    let head = head.trim_end_matches(['=', ' ', '\t']);
    // Emphasis or a code span around the whole line closes at its end.
    let opened = &line[..line.len() - undecorated.len()];
    let closes = |c: char| c == '=' || c == ' ' || ("*_`".contains(c) && opened.contains(c));
    let head = head.trim_end_matches(closes);
    let is_code = line.starts_with("    ") || (opened.contains('`') && head.contains('`'));
    (head.contains(char::is_alphanumeric) && !is_code).then(|| kind_of(head))
}

/// Whether a line ends in what is meant as a head. In a page, `a === b` may be code that has lost its backticks.
pub(super) fn is_within(line: &str, is_in_part: bool, below: &[&str]) -> bool {
    let Some((before, after)) = line.split_once("===") else {
        return false;
    };
    let is_announced =
        before.trim_end().ends_with([':', '.', '!', ']', '>']) || below.first() == Some(&"---");
    let is_in_code = before.matches('`').count() % 2 == 1;
    let names_something = after.contains(char::is_alphanumeric);
    let is_only_a_name = after.split_whitespace().count() == 1;
    let is_meant = if is_in_part {
        is_announced && !is_in_code
    } else {
        !is_in_code || (is_only_a_name && is_announced)
    };
    names_something && is_meant
}

fn id_of(written: &str) -> Result<String, &'static str> {
    let id = written.trim_end_matches(':').trim_matches(DECORATION);
    let emphasised = id.strip_prefix('_').and_then(|rest| rest.strip_suffix('_'));
    let id = emphasised.unwrap_or(id);
    if id.is_empty() || id.contains(NOT_IN_ID) || ends_in_remark(id) {
        return Err("a head has the id of a page, such as `policies/returns`, and nothing else");
    }
    Ok(paths::id(id.trim_start_matches("./")).to_owned())
}

/// Whether an id is a name and nothing else. A page that is there may have any, but `returns.` or `NEW returns` is not
/// meant to name a new file.
pub fn is_plain_id(id: &str) -> bool {
    /// Unicode's odd spaces, its arrows and other signs, and emoji.
    const SIGNS: [std::ops::RangeInclusive<char>; 3] = [
        '\u{2000}'..='\u{200b}',
        '\u{2190}'..='\u{2bff}',
        '\u{1f000}'..='\u{1faff}',
    ];
    let is_sign =
        |c: char| "{}\u{feff}".contains(c) || SIGNS.iter().any(|signs| signs.contains(&c));
    let (first, _) = id.split_once(' ').unwrap_or_default();
    let is_remark = text::is_among(REMARKS, first) && first == first.to_uppercase();
    !id.ends_with(['.', ',', ';']) && !id.contains(is_sign) && !is_remark
}

/// As `policies/returns (updated)` does.
fn ends_in_remark(id: &str) -> bool {
    let is_remark = |word: &str| text::is_among(REMARKS, word);
    let parted = id.rsplit_once(['(', '—']).or(id.rsplit_once(" - "));
    parted.is_some_and(|(_, end)| end.split([' ', ')']).any(is_remark))
}

fn kind_of(head: &str) -> Result<Kind, &'static str> {
    if let Some(command) = head.trim_start_matches(DECORATION).strip_prefix('!') {
        return command_of(command);
    }
    match head.split_once('#') {
        Some((page, heading)) => section_of(page, heading),
        None => Ok(Kind::Page { id: id_of(head)? }),
    }
}

/// `ID#Heading`. Decoration that opens before the id closes after the heading.
fn section_of(page: &str, heading: &str) -> Result<Kind, &'static str> {
    let opened = &page[..page.len() - page.trim_start_matches(DECORATION).len()];
    let closes = |c: char| match c {
        ' ' => true,
        ']' => opened.contains(['[', ']']),
        '”' => opened.contains(['“', '”']),
        _ => opened.contains(c),
    };
    let heading = heading.trim_start_matches(['#', ' ']);
    let heading = markdown::plain_text(heading.trim_end_matches(closes));
    let id = id_of(page)?;
    Ok(Kind::Section { id, heading })
}

/// Ids may have spaces, and then the word parts them.
fn two_pages(text: &str) -> Option<(&str, &str)> {
    text.split_once(" into ").or(text.split_once(' '))
}

/// What follows the `!` of a head.
fn command_of(command: &str) -> Result<Kind, &'static str> {
    let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
    let name = name.trim_end_matches(':').trim_matches(DECORATION);
    let rest = rest.trim().to_owned();
    let name = name.to_lowercase();
    if let Some(read) = numbers::of_head(&name, &rest) {
        return read.map(|(verb, numbers)| Kind::ByNumber { verb, numbers });
    }
    match name.as_str() {
        "add" => match kind_of(&rest)? {
            Kind::Section { id, heading } => Ok(Kind::Add { id, heading }),
            _ => Err("expected `=== !add ID#Heading`, or `=== !add ID#` for the lead"),
        },
        "move" => {
            let (from, into) = two_pages(&rest).ok_or("expected `=== !move FROM into TO`")?;
            Ok(Kind::Move {
                from: id_of(from)?,
                into: id_of(into)?,
            })
        }
        "retract" => Ok(Kind::Retract { id: id_of(&rest)? }),
        "skip" => Ok(Kind::Skip { first: rest }),
        "verdict" | "verdicts" if rest.is_empty() => Ok(Kind::Verdicts),
        "verdict" | "verdicts" => Err("each verdict has a line of its own, below the head"),
        "decline" => Ok(Kind::Decline { reason: rest }),
        "merge" => {
            let (from, into) = two_pages(&rest).ok_or("expected `=== !merge FROM INTO`")?;
            let (from, into) = (id_of(from)?, id_of(into)?);
            Ok(Kind::Merge { from, into })
        }
        _ => Err(
            "the parts with a `!` are add, replace, overtaken, contradicted, confirm, retract, move, skip, verdict, merge and decline",
        ),
    }
}
