//! The line with which a part of a reply starts.

use okf_text::paths;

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

impl Kind {
    /// The id of the page that it writes, if it writes one.
    pub fn page(&self) -> Option<&str> {
        match self {
            Kind::Page { id } | Kind::Section { id, .. } | Kind::Retract { id } => Some(id),
            _ => None,
        }
    }
}

/// The part that a line starts, or why it starts none although it is a head. None for any other line.
pub(super) fn read(line: &str) -> Option<Result<Kind, &'static str>> {
    let undecorated =
        line.trim_start_matches(|c: char| "#>*_`-. \t".contains(c) || c.is_ascii_digit());
    let head = undecorated
        .strip_prefix("===")?
        .trim_start_matches('=')
        .trim();
    let head = head.trim_end_matches(['=', ' ', '\t']);
    // Emphasis or a code span around the whole line closes at its end.
    let opened = &line[..line.len() - undecorated.len()];
    let head = head.trim_end_matches(|c: char| {
        c == '=' || c == ' ' || ("*_`".contains(c) && opened.contains(c))
    });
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
    names_something
        && if is_in_part {
            is_announced && !is_in_code
        } else {
            !is_in_code || is_only_a_name && is_announced
        }
}

fn id_of(written: &str) -> Result<String, &'static str> {
    let id = written.trim_end_matches(':').trim_matches(DECORATION);
    let id = id
        .strip_prefix('_')
        .and_then(|it| it.strip_suffix('_'))
        .unwrap_or(id);
    let remark = id.rsplit_once(['(', '—']).or(id.rsplit_once(" - "));
    let is_remark = |it: &str| {
        it.split([' ', ')'])
            .any(|word| okf_text::text::is_among(REMARKS, word))
    };
    if id.is_empty() || id.contains(NOT_IN_ID) || remark.is_some_and(|(_, it)| is_remark(it)) {
        return Err("a head has the id of a page, such as `policies/returns`, and nothing else");
    }
    Ok(paths::id(id.trim_start_matches("./")).to_owned())
}

fn kind_of(head: &str) -> Result<Kind, &'static str> {
    let Some(command) = head.trim_start_matches(DECORATION).strip_prefix('!') else {
        return Ok(match head.split_once('#') {
            Some((page, heading)) => {
                let opened = &page[..page.len() - page.trim_start_matches(DECORATION).len()];
                let closes = |c: char| {
                    c == ' '
                        || opened.contains(c)
                        || (c == ']' && opened.contains('['))
                        || (c == '”' && opened.contains('“'))
                };
                let heading = heading
                    .trim_start_matches(['#', ' '])
                    .trim_end_matches(closes);
                let heading = okf_text::markdown::plain_text(heading);
                Kind::Section {
                    id: id_of(page)?,
                    heading,
                }
            }
            None => Kind::Page { id: id_of(head)? },
        });
    };
    let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
    let rest = rest.trim();
    Ok(
        match name
            .trim_end_matches(':')
            .trim_matches(DECORATION)
            .to_lowercase()
            .as_str()
        {
            "retract" => Kind::Retract { id: id_of(rest)? },
            "skip" => Kind::Skip {
                first: rest.to_owned(),
            },
            "verdict" | "verdicts" if rest.is_empty() => Kind::Verdicts,
            "verdict" | "verdicts" => {
                return Err("each verdict has a line of its own, below the head");
            }
            "decline" => Kind::Decline {
                reason: rest.to_owned(),
            },
            "merge" => {
                // Ids may have spaces, and then the word parts them.
                let pages = rest.split_once(" into ").or(rest.split_once(' '));
                let (from, into) = pages.ok_or("expected `=== !merge FROM INTO`")?;
                Kind::Merge {
                    from: id_of(from)?,
                    into: id_of(into)?,
                }
            }
            _ => return Err("the parts with a `!` are retract, skip, verdict, merge and decline"),
        },
    )
}
