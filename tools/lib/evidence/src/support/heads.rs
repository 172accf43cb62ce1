//! The units and scales in the head of a table, which are those of the numbers under it.

use okf_bundle::sources::table::Table;
use okf_text::figures::{self, Unit};
use okf_text::language::Language;
use okf_text::text;

/// No unit is spelled with more bytes.
const LONGEST: usize = 40;

/// What a head says of the numbers under it.
#[derive(Clone, Copy, Default)]
pub(super) struct Heading {
    pub unit: Option<Unit>,
    /// The power of ten that they are given in.
    pub scale: i64,
}

impl Heading {
    fn spelled(words: &str) -> Option<Heading> {
        let plain = || {
            // In `Price (500 g)` it is that of another number.
            (!words.starts_with(char::is_numeric)).then_some(())?;
            let words = if words == "m" { "metre" } else { words };
            let figures = figures::read(&format!("1 {words}"));
            let first = figures.first().filter(|it| it.scale == 0)?;
            Some(Heading {
                unit: Some(first.unit?),
                scale: 0,
            })
        };
        Heading::scaled(words).or_else(plain)
    }

    /// `€k`, `£'000`, `USD m`, `$ in millions` or `thousands of tonnes`.
    fn scaled(words: &str) -> Option<Heading> {
        let words = ["$", "€", "£", "¥"]
            .iter()
            .fold(words.to_owned(), |all, it| {
                all.replace(it, &format!(" {it} "))
            });
        let words = words.split([' ', '\'', '’']);
        let (mut heading, mut is_letter) = (Heading::default(), false);
        for word in words.filter(|it| !it.is_empty() && !text::is_among("in of us", it)) {
            let zeros = matches!(word, "000" | "000s").then_some(3);
            match zeros.or_else(|| figures::scale_named(word)) {
                Some(scale) => (heading.scale, is_letter) = (scale, word.len() == 1),
                None => heading.unit = Some(Unit::named(word)?),
            }
        }
        // With no currency, `m` is a metre and `k` a kelvin.
        let is_sure = !is_letter || heading.unit.is_some();
        (heading.scale > 0 && is_sure).then_some(heading)
    }

    /// The one in brackets that starts a text.
    pub fn at(text: &str) -> Option<Heading> {
        let rest = text.strip_prefix(" (")?;
        Heading::spelled(rest[..rest.floor_char_boundary(LONGEST)].split_once(')')?.0)
    }
}

/// What some words of a head say, in the language of their table.
fn heading(words: &str, language: Language) -> Option<Heading> {
    let bracketed = format!("({words})");
    let gloss = language.gloss(&bracketed).text;
    Heading::spelled(gloss.trim_matches(['(', ')', ' ']))
}

/// The words for the unit in `Dose (µg)`, `Dose [µg/day]`, `Dose in µg`, `Dose µg`, `dose_mg` or `Sales (€k)`.
fn unit_of(head: &str, language: Language) -> Option<&str> {
    let bracketed = head
        .split(['(', '[', '（'])
        .skip(1)
        .filter_map(|it| it.split([')', ']', '）']).next());
    // In `price_min`, `price per kg` and `Plan V`, the last word is not the unit of the number.
    let is_unit = |(name, last): &(&str, &str)| {
        let previous = name.rsplit([' ', '_']).next().unwrap_or_default();
        let is_label = last.len() == 1
            && last.starts_with(char::is_uppercase)
            && head[name.len()..].trim() == *last;
        !text::is_among("per /", previous)
            && !is_label
            && !last.ends_with([')', ']'])
            && heading(last, language).is_some_and(|it| !it.unit.is_some_and(Unit::is_time))
    };
    let last = [" in ", ", ", "_", " "]
        .into_iter()
        .filter_map(|it| head.trim_end().rsplit_once(it))
        .filter(is_unit);
    let mut all = bracketed
        .chain(last.map(|(_, last)| last))
        .map(|it| it.trim().trim_start_matches("in "));
    all.find(|it| heading(it, language).is_some())
}

fn units_of<'a>(head: impl Iterator<Item = &'a str>, language: Language) -> Vec<Option<&'a str>> {
    head.map(|it| unit_of(it, language)).collect()
}

/// The cells, each number with the unit of its column in brackets.
fn measured<'a>(
    cells: impl Iterator<Item = &'a str>,
    units: &[Option<&str>],
    language: Language,
) -> Vec<String> {
    let mut cells = cells.peekable();
    // In accounts, a row of margins or of amounts per share is not in the millions of its columns.
    let label = cells.peek().copied().unwrap_or_default();
    let own = || match unit_of(label, language) {
        Some(unit) => Some(Some(unit)),
        None => label.contains("per share").then_some(None),
    };
    let is_scaled = |unit: &str| heading(unit, language).is_some_and(|it| it.scale > 0);
    let unit_at = |at: usize| {
        let unit = (*units.get(at)?)?;
        is_scaled(unit).then(own).flatten().unwrap_or(Some(unit))
    };
    let with_unit = |(at, cell): (usize, &str)| match unit_at(at) {
        Some(unit)
            if cell
                .trim_end_matches([' ', '*'])
                .ends_with(char::is_numeric) =>
        {
            format!("{} ({unit}) ", cell.trim_end())
        }
        _ => cell.to_owned(),
    };
    cells.enumerate().map(with_unit).collect()
}

fn cells(row: &str) -> &str {
    row.trim_start().strip_prefix('|').unwrap_or(row)
}

/// Lines of Markdown with units on the numbers of their tables. `head` is that of the table in which they start.
pub(crate) fn in_markdown<'a>(lines: &'a str, head: &'a str, language: Language) -> String {
    let (mut units, mut above) = (units_of(cells(head).split('|'), language), head);
    let measure = |line: &'a str| {
        let previous = std::mem::replace(&mut above, line);
        if !line.contains('|') {
            units.clear();
        } else if line.chars().all(|c| "|-: \r\n".contains(c)) && line.contains("--") {
            units = units_of(cells(previous).split('|'), language);
        }
        let row = cells(line);
        line[..line.len() - row.len()].to_owned()
            + &measured(row.split('|'), &units, language).join("|")
    };
    lines.split_inclusive('\n').map(measure).collect()
}

/// The same for the rows of a CSV file, whose cells are set apart: `5,640` is two, and `March,-640` has a sign.
pub(crate) fn in_rows(lines: &str, table: &Table, language: Language) -> String {
    let units = units_of(table.names.iter().map(String::as_str), language);
    let rows = table
        .rows(lines)
        .map(|row| measured(row.cells.iter().map(String::as_str), &units, language));
    rows.map(|cells| cells.join(" | ") + "\n").collect()
}
