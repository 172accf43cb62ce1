//! The figures and dates of a statement that its lines lack.

use okf_text::figures::{self, Date, Figure, Form};
use okf_text::{analyse, text};

use super::Fault;

const HEDGES: [&str; 9] = [
    "about",
    "around",
    "roughly",
    "nearly",
    "almost",
    "approximately",
    "over",
    "than",
    "~",
];

pub(super) fn figure_faults(statement: &str, evidence: &str) -> Vec<Fault> {
    let stated = figures::read(statement);
    if stated.iter().all(|figure| figure.form == Form::Loose) {
        return Vec::new();
    }
    let mut known = figures::read(evidence);
    // In a row of a CSV file, `7,120` is two cells.
    let cells: Vec<Figure> = known
        .iter()
        .flat_map(|it| &it.parts)
        .flat_map(|part| figures::read(&part.to_string()))
        .collect();
    known.extend(cells);
    let has_number = |number: u32| {
        let is_in_date = |date: &Date| date.year == Some(number) || date.day == Some(number);
        known.iter().any(|it| {
            (it.unit.is_none() && it.numbers().any(|it| *it == number))
                || it.dates().any(is_in_date)
        })
    };
    let mut faults = Vec::new();
    for figure in stated.iter().filter(|figure| figure.form != Form::Loose) {
        let written = statement[figure.span.clone()].trim().to_owned();
        let is_known = known
            .iter()
            .any(|it| figure.equals(it) || figure.scales(it, evidence))
            || figure
                .dates()
                .any(|date| has_date(date, &known, evidence, &has_number))
            || (figure.unit.is_none() && written.parse().is_ok_and(has_number))
            || written
                .strip_suffix(":00")
                .is_some_and(|hour| hour.parse().is_ok_and(has_number))
            || (written.contains(' ')
                && !figure.parts.is_empty()
                && figure
                    .parts
                    .iter()
                    .all(|part| part.to_string().parse().is_ok_and(has_number)));
        if is_known {
            continue;
        }
        // "Three kinds" may count what the lines list, unless they give another number for the same noun.
        let noun = |text: &str, figure: &Figure| {
            analyse::terms(
                text[figure.span.end..]
                    .split_whitespace()
                    .next()
                    .unwrap_or_default(),
            )
        };
        let counted = noun(statement, figure);
        let has_rival = || {
            !counted.is_empty()
                && known
                    .iter()
                    .any(|it| it.form != Form::Loose && noun(evidence, it) == counted)
        };
        let may_be_count = figure.form == Form::Words
            && figure.unit.is_none()
            && figure.scale == 0
            && !has_rival();
        let is_hedged = HEDGES.iter().any(|hedge| {
            statement[..figure.span.start]
                .to_lowercase()
                .trim_end()
                .ends_with(hedge)
        });
        let is_rounded =
            (is_hedged || figure.scale > 0) && known.iter().any(|it| figure.rounds(it));
        faults.push(if may_be_count || is_rounded {
            Fault::Approximation(written)
        } else {
            Fault::Figure(written)
        });
    }
    faults
}

/// Each part of a date may stand apart in the lines: the year in a heading, the day at one end of a range.
fn has_date(
    date: &Date,
    known: &[Figure],
    evidence: &str,
    has_number: &dyn Fn(u32) -> bool,
) -> bool {
    let is_bare = |number: u32| {
        known
            .iter()
            .any(|it| it.unit.is_none() && it.numbers().any(|it| *it == number))
    };
    let fits = |other: &Date| {
        let has_year = date
            .year
            .is_none_or(|year| other.year.map_or_else(|| has_number(year), |it| it == year));
        other.month == date.month
            && has_year
            && date
                .day
                .is_none_or(|day| other.day == Some(day) || is_bare(day))
    };
    let months = text::words(evidence)
        .filter(|(_, word)| text::is_month(word))
        .flat_map(|(_, month)| figures::read(&format!("{month} 2000")));
    let bare_months: Vec<Date> = months
        .flat_map(|it| {
            it.dates()
                .map(|date| Date {
                    year: None,
                    ..*date
                })
                .collect::<Vec<_>>()
        })
        .collect();
    let dates: Vec<&Date> = known.iter().flat_map(Figure::dates).collect();
    let is_only_named = |month: &&Date| {
        bare_months
            .iter()
            .filter(|it| it.month == month.month)
            .count()
            > dates.iter().filter(|it| it.month == month.month).count()
    };
    dates
        .iter()
        .copied()
        .chain(bare_months.iter().filter(is_only_named))
        .any(fits)
}
