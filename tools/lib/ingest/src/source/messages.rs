//! Who said each line of a source, and when: by its message, or else by what the source says of itself.

use okf_text::markdown::Heading;
use okf_text::period::Period;
use okf_text::{paths, text};
use rustc_hash::FxHashMap;

use super::Document;
use crate::records::Format;

/// A stamp and a speaker stand within so many bytes of the start of their line.
const OPENING: usize = 90;
/// The most words in the name of a speaker.
const NAME_WORDS: usize = 4;
/// A head such as a mail's stands within so many lines of the top.
const HEAD_LINES: usize = 12;

/// The messages of a source. Most documents are one message, by nobody.
pub struct Messages {
    /// The lines at which the date changes, in order.
    dates: Vec<(usize, Option<Period>)>,
    /// The lines at which a turn starts, in order, each with its speaker.
    turns: Vec<(usize, String)>,
    /// The lines of the headings that open the messages of a mailbox or a saved chat, each with its sender.
    headings: Vec<(usize, String)>,
}

/// How a line starts, as in `[2031-06-09 14:30] Ida: …`.
#[derive(Default)]
struct Opening<'a> {
    date: Option<Period>,
    has_time: bool,
    label: Option<&'a str>,
}

fn is_decoration(c: char) -> bool {
    c.is_whitespace() || "-–—*_>[](),|".contains(c)
}

/// A text less the time of day that it starts with, if it does.
fn after_time(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(is_decoration);
    let text = text.strip_prefix("at ").unwrap_or(text);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || ":.+-Z".contains(c));
    let is_time = text[..text.len() - rest.len()]
        .trim_matches(':')
        .contains(':');
    let marks = [" am", " pm", " AM", " PM", " UTC"];
    let unmarked = marks.iter().find_map(|mark| rest.strip_prefix(mark));
    is_time.then(|| unmarked.unwrap_or(rest))
}

/// The few words before the first colon.
fn label_of(text: &str) -> Option<&str> {
    let (label, said) = text.split_once([':', '：'])?;
    let is_apart = said.is_empty() || said.starts_with([' ', '*', '_']) || !said.is_ascii();
    let label = label
        .split(['(', '['])
        .find(|it| it.contains(char::is_alphabetic))?;
    let label = label.trim_matches(is_decoration);
    let is_name = label.starts_with(|c: char| c.is_alphabetic() || c == '@')
        && label.split(' ').count() <= NAME_WORDS
        && !label.contains(['"', ',', '`', '|', '/']);
    (is_apart && is_name).then_some(label)
}

impl Opening<'_> {
    fn of(line: &str) -> Opening<'_> {
        let line = line[..line.floor_char_boundary(OPENING)].trim_start_matches(is_decoration);
        let Some((span, date)) = Period::in_text(line) else {
            let label = label_of(after_time(line).unwrap_or(line));
            return Opening {
                label,
                ..Opening::default()
            };
        };
        let (before, after) = (line[..span.start].trim_end(), &line[span.end..]);
        let timed = after_time(after);
        let rest = timed.unwrap_or(after);
        let follows_name = before.ends_with(['(', '['])
            && !before.contains(':')
            && rest.trim_start_matches(is_decoration).starts_with(':');
        let label = match before {
            "" => label_of(rest),
            _ if follows_name => Some(before.trim_matches(is_decoration)),
            _ => label_of(line),
        };
        Opening {
            date: (before.is_empty() || follows_name).then_some(date),
            has_time: timed.is_some(),
            label,
        }
    }
}

/// The date of a line such as `Date: 9 June 2031`.
fn stated_date(line: &str) -> Option<Period> {
    let (key, value) = line.split_once(':')?;
    let is_date = text::is_among("date dated sent published", key.trim_matches(is_decoration));
    is_date.then(|| Period::of_field(value))?
}

/// The date of a heading that is that of a message or an entry: `Ida (2031-06-09)`, or `9 June 2031`.
fn date_of_entry(heading: &str) -> Option<Period> {
    let (span, date) = Period::in_text(heading)?;
    let is_first = text::words(&heading[..span.start]).all(|(_, word)| word.ends_with("day"));
    let is_in_brackets = heading[..span.start].contains('(') && heading.trim_end().ends_with(')');
    (is_first || is_in_brackets).then_some(date)
}

impl Document {
    /// The date that the source gives itself. No time of its file counts, since that is the day of a copy.
    pub fn date(&self) -> Option<Period> {
        let given = self.facts.date.as_deref().and_then(Period::of_field);
        let mut head = self.text.lines().take(HEAD_LINES);
        let stated = head.find_map(stated_date).filter(|_| self.is_prose());
        let (path, title) = (self.found.location(), self.title.as_str());
        let [title, name, path] = [title, paths::name(path), path].map(Period::in_name);
        // A PDF has only the day on which it was made, which may be that of a scan.
        let is_pdf = paths::extension(self.found.location()) == Some("pdf");
        Period::most_exact([given.filter(|_| !is_pdf), stated, title, name, path, given])
    }

    fn is_prose(&self) -> bool {
        matches!(self.format, Format::Markdown | Format::Text)
    }

    /// Reads who said what, and when.
    pub fn messages(&self) -> Messages {
        let own = self.date();
        let lines = self.text.lines().filter(|_| self.format != Format::Code);
        let openings: Vec<Opening> = lines.map(Opening::of).collect();
        let turns = if self.is_prose() {
            turns(&openings)
        } else {
            Vec::new()
        };
        let mut sections = self.dates_of_sections(own).into_iter().peekable();
        let (mut dates, mut of_section) = (vec![(0, own)], own);
        for (line, opening) in (1..).zip(&openings) {
            if let Some((_, date)) = sections.next_if(|(start, _)| *start <= line) {
                of_section = date;
                dates.push((line, date));
            }
            // In dated minutes, a line that starts with a day tells of that day, and was not said on it.
            let is_turn = turns.binary_search_by_key(&line, |turn| turn.0).is_ok();
            let is_stamp = (opening.has_time && (is_turn || !self.is_prose()))
                || (of_section.is_none() && self.is_prose());
            if opening.date.is_some() && is_stamp {
                dates.push((line, opening.date));
                dates.extend((!is_turn).then_some((line + 1, of_section)));
            }
        }
        Messages {
            dates,
            turns,
            headings: self
                .message_starts()
                .into_iter()
                .map(|line| (line, self.sender(line)))
                .collect(),
        }
    }

    /// The line of each heading, with the date of what stands under it.
    fn dates_of_sections(&self, own: Option<Period>) -> Vec<(usize, Option<Period>)> {
        let headings = &self.outline.body().headings;
        let line_of = |heading: &Heading| self.outline.line_of(heading.span.start);
        let lines: Vec<&str> = self.text.lines().collect();
        let (starts, is_journal) = (self.message_starts(), self.is_journal());
        let mut above: Vec<(usize, Option<Period>)> = Vec::new();
        let mut dates = Vec::new();
        for heading in headings {
            above.retain(|(level, _)| *level < heading.level);
            let line = line_of(heading);
            let mut below = lines.iter().skip(line).filter(|it| !it.trim().is_empty());
            // Under a source's own date, "Regatta on 14 July 2031" names an event.
            let date = match own {
                _ if starts.binary_search(&line).is_ok() => heading
                    .text
                    .rsplit('(')
                    .find_map(Period::in_text)
                    .map(|(_, date)| date),
                // What a message has under headings of its own was said with it.
                _ if !starts.is_empty() => None,
                Some(_) => date_of_entry(&heading.text).filter(|_| is_journal),
                None => Period::in_text(&heading.text).map(|(_, date)| date),
            };
            let stated = below
                .next()
                .and_then(|it| stated_date(it))
                .filter(|_| own.is_none());
            let outer = above.last().map_or(own, |(_, date)| *date);
            above.push((heading.level, date.or(stated).or(outer)));
            dates.push((line, date.or(stated).or(outer)));
        }
        dates
    }

    /// Our readers head a turn `Ida (2031-06-09 14:30)`, and a mail `Subject (Ida, 2031-06-09)`.
    fn sender(&self, line: usize) -> String {
        let headings = &self.outline.body().headings;
        let at = headings.partition_point(|it| self.outline.line_of(it.span.start) < line);
        let heading = headings.get(at).map_or("", |it| it.text.trim());
        let (before, within) = heading.rsplit_once(" (").unwrap_or((heading, ""));
        let sender = within
            .rsplit_once(", ")
            .map_or(before, |(sender, _)| sender);
        sender.to_owned()
    }

    fn message_starts(&self) -> Vec<usize> {
        let is_message = |name: &str| name.starts_with("turn ") || name.starts_with("message ");
        let places = self.places.iter().filter(|(_, name)| is_message(name));
        places.map(|(line, _)| *line).collect()
    }

    /// Whether its first sections are dated entries, as those of a diary or a change log are.
    fn is_journal(&self) -> bool {
        const SAMPLE: usize = 12;
        let headings = &self.outline.body().headings;
        let first = &headings[..headings.len().min(SAMPLE)];
        let entries = first.iter().filter(|it| date_of_entry(&it.text).is_some());
        entries.count() >= 2.max(first.len() / 4)
    }
}

/// The lines with a label that comes again or has a stamp, which tells a speaker from "Beware: …".
fn turns(openings: &[Opening]) -> Vec<(usize, String)> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for label in openings.iter().filter_map(|it| it.label) {
        *counts.entry(label).or_default() += 1;
    }
    let turn = |(line, opening): (usize, &Opening)| {
        let label = opening
            .label
            .filter(|it| counts[it] > 1 || opening.has_time)?;
        Some((line, label.to_owned()))
    };
    (1..).zip(openings).filter_map(turn).collect()
}

impl Messages {
    /// When a line was said.
    pub fn date_of(&self, line: usize) -> Option<Period> {
        let above = &self.dates[..self.dates.partition_point(|(start, _)| *start <= line)];
        above.last()?.1
    }

    /// The last turn that starts at or above a line: its line and its speaker.
    pub fn turn_of(&self, line: usize) -> Option<(usize, &str)> {
        let above = &self.turns[..self.turns.partition_point(|(start, _)| *start <= line)];
        above.last().map(|(start, name)| (*start, name.as_str()))
    }

    /// Whether the heading on a line opens a message.
    pub fn is_message(&self, line: usize) -> bool {
        self.headings.binary_search_by_key(&line, |it| it.0).is_ok()
    }

    /// Who sent the message that a line is in.
    pub fn sender_of(&self, line: usize) -> Option<&str> {
        let above = &self.headings[..self.headings.partition_point(|it| it.0 <= line)];
        above.last().map(|(_, sender)| sender.as_str())
    }

    /// How many turns there are.
    pub fn turn_count(&self) -> usize {
        self.turns.len()
    }
}
