//! The file in which a reviewer's answers leave the browser. It names pages and lines, and has no text to put in them.

use anyhow::{Result, anyhow, bail, ensure};
use okf_bundle::{Lines, Page};
use okf_text::{secrets, text};
use serde::Deserialize;

/// A name stands in the head of every page that it approves.
const LONGEST_NAME: usize = 80;

/// What one person answered.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    #[serde(rename = "kind")]
    _kind: Kind,
    by: String,
    pub answers: Vec<Answer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Review,
}

/// Each `seen` is a seal of what the reviewer was shown.
#[derive(Deserialize)]
#[serde(tag = "answer", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Answer {
    Approve(Approval),
    SendBack(Return),
    Choose(Choice),
    Correct(Correction),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    pub page: String,
    pub seen: String,
    /// The `stale_after` that was shown, and the day that is to take its place.
    pub expiry: Option<String>,
    pub until: Option<String>,
}

impl Approval {
    pub fn saw_expiry_of(&self, page: &Page) -> bool {
        page.front.text_of("stale_after") == self.expiry.as_deref()
    }
}

/// A page that is sent back.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Return {
    pub page: String,
    pub seen: String,
    /// As in an objection.
    pub round: usize,
    pub note: String,
}

/// Which side of a contradiction holds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub page: String,
    pub seen: String,
    pub other: String,
    pub other_seen: String,
    /// The key of a flag that `page` has.
    pub flag: String,
    pub holds: Side,
    #[serde(default)]
    pub note: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Page,
    Other,
    Both,
}

/// What some lines of a source should have said.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    pub source: String,
    pub lines: Lines,
    pub seen: String,
    pub statement: String,
}

impl Answers {
    /// Reads the file, or a message that it was pasted into. `name` is what errors call it.
    pub fn parse(name: &str, message: &str) -> Result<Answers> {
        let Some((start, end)) = message
            .find('{')
            .zip(message.rfind('}'))
            .filter(|it| it.0 < it.1)
        else {
            bail!("{name}: it has no answers; give the file that the site's review page makes");
        };
        // Mail and chat programs turn an indent into spaces that do not break.
        let json = Vec::from_iter(message[start..=end].lines().map(str::trim))
            .join("\n")
            .replace("\":\u{a0}", "\": ");
        serde_json::from_str(&json).map_err(|error| {
            let line = message[..start].matches('\n').count() + error.line();
            let told = error.to_string();
            let (cause, _) = told.rsplit_once(" at line ").unwrap_or((&told, ""));
            let hint = match error.is_data() {
                true => "",
                false => "; if a message has wrapped or quoted its lines, or changed its quotation marks, ask for the file",
            };
            anyhow!("{name}:{line}: not the answers of one review: {cause}{hint}")
        })
    }

    /// The reviewer, as an actor.
    pub fn reviewer(&self) -> Result<String> {
        let name = text::one_line(self.by.trim().trim_start_matches("human:"));
        ensure!(
            name.contains(char::is_alphanumeric)
                && name.chars().count() <= LONGEST_NAME
                && secrets::find(&name).is_empty(),
            "its `by` is not a name of at most {LONGEST_NAME} letters; name the reviewer with --by human:NAME"
        );
        Ok(format!("human:{name}"))
    }
}

impl Answer {
    /// The page that it is about, unless it is about a source.
    pub fn page(&self) -> Option<&str> {
        match self {
            Answer::Approve(Approval { page, .. }) | Answer::SendBack(Return { page, .. }) => {
                Some(page)
            }
            Answer::Choose(choice) => Some(&choice.page),
            Answer::Correct(_) => None,
        }
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let told = match self {
            Answer::Approve(Approval {
                page,
                until: Some(day),
                ..
            }) => format!("approve {page} until {day}"),
            Answer::Approve(it) => format!("approve {}", it.page),
            Answer::SendBack(it) => format!("send {} back", it.page),
            Answer::Choose(it) if it.page == it.other => {
                format!("settle a contradiction within {}", it.page)
            }
            Answer::Choose(Choice {
                page, other, holds, ..
            }) => match holds {
                Side::Page => format!("choose {page} over {other}"),
                Side::Other => format!("choose {other} over {page}"),
                Side::Both => format!("let both {page} and {other} stand"),
            },
            Answer::Correct(Correction {
                source,
                lines: (from, to),
                ..
            }) => format!("correct {source}:{from}-{to}"),
        };
        formatter.write_str(&text::shorten(&text::one_line(&told), 300))
    }
}
