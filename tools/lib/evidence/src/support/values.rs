//! The figures and dates of a statement that its lines lack.

use std::ops::Range;

use okf_text::figures::{self, Date, Figure, Form, Unit};
use okf_text::{analyse, text};

use super::Fault;
use super::heads::Heading;
use super::senses::{self, Limit, Side};
use super::spellings::{drops_letter, is_either_amount, is_either_day};

/// After one of these, a figure may be one of the evidence rounded.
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

/// The figures within the `settled` spans of the statement have been judged as times.
pub(super) fn figure_faults(
    statement: &str,
    evidence: &str,
    settled: &[Range<usize>],
) -> Vec<Fault> {
    let mut stated = figures::read(statement);
    stated.retain(|it| !settled.iter().any(|span| span.contains(&it.span.start)));
    // The "zero" of "18 below zero" is only the sign of the figure before it.
    let is_sign = |it: &Figure| statement[..it.span.end].ends_with(" below zero");
    let is_alone = stated.len() == 1;
    stated.retain(|it| is_alone || !is_sign(it));
    // Only a source has notes.
    for power in stated.iter_mut().filter(|it| it.is_power) {
        power.readings.truncate(1);
    }
    if stated.is_empty() {
        return Vec::new();
    }
    let mut known = figures::read(evidence);
    // In a row of CSV that a text quotes, `a,7,120` has two numbers. In a sentence, `7,120` is one.
    let may_be_several = |it: &&Figure| {
        let (before, after) = (&evidence[..it.span.start], &evidence[it.span.end..]);
        let next_cell = after.strip_prefix(',');
        !evidence[it.span.clone()].contains(',')
            || before.ends_with(',')
            || next_cell.is_some_and(|it| it.starts_with(|c: char| !c.is_whitespace()))
    };
    let parts = known.iter().filter(may_be_several).flat_map(|it| &it.parts);
    let cells = Vec::from_iter(parts.flat_map(|part| figures::read(&part.to_string())));
    for figure in &mut known {
        complete(figure, evidence, &stated);
    }
    for figure in &mut stated {
        complete(figure, statement, &known);
    }
    let placed = known.len();
    known.extend(cells);
    let lacking = stated
        .iter()
        .filter(|it| it.form != Form::Loose && !is_among(it, statement, &known, evidence));
    let lacking = lacking.filter(|it| {
        !(counts_own_list(it, statement) && may_follow_from(it, statement, &known, evidence))
    });
    let fault = |figure: &Figure| {
        let written = statement[figure.span.clone()].trim().to_owned();
        match may_follow_from(figure, statement, &known, evidence) {
            true => Fault::Approximation(written),
            false => Fault::Figure(written),
        }
    };
    let meant = stated.iter().filter(|it| it.form != Form::Loose);
    let misread = meant.filter_map(|it| misreading(it, statement, &known[..placed], evidence));
    // The half of "two and a half" is a part of that figure.
    let loose = stated
        .iter()
        .filter(|it| it.form == Form::Loose && !statement[..it.span.start].ends_with("and a "));
    let rivalled = loose.filter(|it| is_rivalled(it, statement, &known[..placed], evidence));
    let rivalled =
        rivalled.map(|it| Fault::Approximation(statement[it.span.clone()].trim().to_owned()));
    lacking.map(fault).chain(misread).chain(rivalled).collect()
}

/// Gives a figure the sign and the unit that stand beside it, as far as they tell it from the `others`.
fn complete(figure: &mut Figure, text: &str, others: &[Figure]) {
    senses::add_sign(figure, text);
    let after = &text[figure.span.end..];
    let heading = Heading::at(after).unwrap_or_default();
    if heading.scale > 0 && figure.scale == 0 {
        figure.readings.extend(figure.scaled(heading.scale));
    }
    if figure.unit.is_some() {
        return;
    }
    // With no rival, `40 m` may as well be minutes or millions.
    let is_m = text[figure.span.clone()].ends_with('m')
        || after
            .strip_prefix(" m")
            .is_some_and(|it| !it.starts_with(char::is_alphanumeric));
    let is_rival = |it: &Figure| {
        it.unit.is_some_and(|it| it.measures() == "length")
            && it.readings.first() == figure.readings.first()
    };
    if is_m && others.iter().any(is_rival) {
        figure.unit = Unit::named("metre");
    } else if let Some(unit) = heading.unit {
        let is_like = |it: &Figure| it.unit.is_some_and(|it| it.is_like(&unit));
        figure.unit = others.iter().any(is_like).then_some(unit);
    }
}

/// What speaks against each of the `known` figures that equal one of the statement.
fn misreading(figure: &Figure, statement: &str, known: &[Figure], evidence: &str) -> Option<Fault> {
    let written = statement[figure.span.clone()].trim();
    let side = senses::side(figure, statement);
    let limit = Limit::of(figure, statement);
    let unsure = |why: &str| Some(Fault::Unsure(format!("has {written} {why}")));
    let against = |other: &Figure| {
        let heading = Heading::at(&evidence[other.span.end..]).unwrap_or_default();
        let head = heading.unit.filter(|_| other.unit.is_none());
        match limit.zip(Limit::of(other, evidence)) {
            Some((own, theirs)) if own.is_upper != theirs.is_upper => {
                let sign = if own.is_upper { "less" } else { "more" };
                // What holds for `≤ 5` may be told as what fails for `> 5`.
                match own.is_inclusive == theirs.is_inclusive {
                    true => Some(Fault::Figure(format!("{written} or {sign}"))),
                    false => unsure("as the opposite limit"),
                }
            }
            _ if side == Some(Side::Above)
                && figure.numbers().all(|it| *it > 0)
                && other.numbers().any(|it| *it < 0) =>
            {
                unsure("as what may be a loss")
            }
            _ if side == Some(Side::Below)
                && senses::side(other, evidence) == Some(Side::Above)
                && other.numbers().all(|it| *it > 0) =>
            {
                unsure("as what may be a gain")
            }
            _ if side != Some(Side::Below)
                && figure.numbers().all(|it| *it > 0)
                && senses::is_below_zero(other, evidence) =>
            {
                unsure("only below zero")
            }
            // Under `Sales (€k)`, 201 is not €201.
            _ if heading.scale > 0
                && figure.unit.is_some()
                && other.unit.is_some()
                && figure.numbers().all(|it| {
                    other
                        .numbers()
                        .next()
                        .is_some_and(|bare| it.abs() == bare.abs())
                })
                && Heading::at(&statement[figure.span.end..]).is_none() =>
            {
                unsure("only under a head that makes it thousands or more")
            }
            // Under `Price (kg)`, the unit is not that of the number.
            _ if figure.unit.is_some() && head.is_some() => unsure("only with another unit"),
            _ if drops_letter(figure, statement, other)
                || drops_letter(other, evidence, figure) =>
            {
                unsure("only with another letter after it")
            }
            _ if is_either_amount(&evidence[other.span.clone()]) && !is_either_amount(written) => {
                unsure("only if its point is a decimal one")
            }
            _ if is_either_day(other) && !is_either_day(figure) => {
                unsure("only in digits that may be another day")
            }
            _ if figure.guesses_at(other) => {
                unsure("only with raised digits, which may be a power or mark a note")
            }
            _ => None,
        }
    };
    let faults: Option<Vec<Fault>> = known
        .iter()
        .filter(|it| figure.equals(it))
        .map(against)
        .collect();
    faults?.into_iter().min_by_key(Fault::is_certain)
}

/// Whether a figure is the number of things that the statement goes on to list: "two dogs, Rex and Fido".
fn counts_own_list(figure: &Figure, statement: &str) -> bool {
    const MOST_WORDS: usize = 4;
    let Some((noun, rest)) = statement[figure.span.end..].split_once([':', ',', '(']) else {
        return false;
    };
    let list = rest
        .split([';', ')'])
        .next()
        .unwrap_or_default()
        .replace(", and ", " and ");
    let count = list.split(", ").flat_map(|it| it.split(" and ")).count() as u32;
    figure.form == Form::Words
        && figure.unit.is_none()
        && list.contains(" and ")
        && text::words(noun).count() <= MOST_WORDS
        && !text::words(noun).any(|(_, it)| it.starts_with(char::is_uppercase))
        && figure.numbers().any(|it| *it == count)
}

/// Whether a figure of the statement is among those that are `known` from the evidence.
fn is_among(figure: &Figure, statement: &str, known: &[Figure], evidence: &str) -> bool {
    let written = statement[figure.span.clone()].trim();
    let has = |digits: &str| digits.parse().is_ok_and(|number| has_number(known, number));
    let is_several = written.contains(' ') && !figure.parts.is_empty() && figure.unit.is_none();
    // The scale of a figure's own column outranks any other that the lines name.
    let has_own_scale = |it: &Figure| {
        let after = evidence.get(it.span.end..).unwrap_or_default();
        Heading::at(after).is_some_and(|it| it.scale > 0)
    };
    let is_same = |other: &Figure| {
        figure.equals(other) || (figure.scales(other, evidence) && !has_own_scale(other))
    };
    known.iter().any(is_same)
        || figure.dates().any(|date| has_date(date, known, evidence))
        || (figure.unit.is_none() && has(written))
        || written.strip_suffix(":00").is_some_and(has)
        || (is_several && figure.parts.iter().all(|it| has(&it.to_string())))
}

/// The terms of the word after a figure.
fn noun(text: &str, figure: &Figure) -> Vec<String> {
    let next_word = text[figure.span.end..].split_whitespace().next();
    analyse::terms(next_word.unwrap_or_default())
}

/// Whether a word such as "one" or "third" is a figure after all, since the lines give another in its place: "two years"
/// for "one year", or "the fourth floor".
fn is_rivalled(figure: &Figure, statement: &str, known: &[Figure], evidence: &str) -> bool {
    let counted = noun(statement, figure);
    let is_rival = |other: &Figure| match (figure.unit, other.unit) {
        (Some(own), Some(theirs)) => own.is_like(&theirs) || (own.is_time() && theirs.is_time()),
        (None, None) => !counted.is_empty() && noun(evidence, other) == counted,
        _ => false,
    };
    !known.iter().any(|it| figure.equals(it)) && known.iter().any(is_rival)
}

/// Whether a figure that the evidence lacks may be a count of what that lists, or one of its figures rounded.
fn may_follow_from(figure: &Figure, statement: &str, known: &[Figure], evidence: &str) -> bool {
    let counted = noun(statement, figure);
    // "Three kinds" is no count if the lines give another number for the same noun.
    let is_rival = |it: &Figure| {
        !counted.is_empty() && it.form != Form::Loose && noun(evidence, it) == counted
    };
    let is_bare_word = figure.form == Form::Words && figure.unit.is_none() && figure.scale == 0;
    let before = statement[..figure.span.start].to_lowercase();
    let is_hedged = HEDGES.iter().any(|it| before.trim_end().ends_with(it));
    let is_percent = figure.unit.is_some_and(|it| it.measures() == "percent");
    let is_its_share = |it: &Figure| it.form == Form::Loose && it.scaled(2) == figure.readings;
    let is_year_before = |year: &str| {
        let next = year.parse::<u32>().ok().filter(|_| year.len() == 4);
        next.is_some_and(|it| has_number(known, it + 1)) && evidence.contains("previous year")
    };
    // Cents are of no one currency.
    let is_cents = |it: &Figure| it.unit.is_some_and(|it| it.measures() == "cents");
    let is_in_cents = |cents: &Figure, whole: &Figure| {
        is_cents(cents) && whole.unit.is_some() && whole.scaled(2) == cents.readings
    };
    (is_bare_word && !known.iter().any(is_rival))
        || (is_percent && known.iter().any(is_its_share))
        || known
            .iter()
            .any(|it| is_in_cents(figure, it) || is_in_cents(it, figure))
        || is_year_before(&statement[figure.span.clone()])
        || ((is_hedged || figure.scale > 0) && known.iter().any(|it| figure.rounds(it)))
}

/// Whether a number stands with no unit, or as the day or year of a date.
fn has_number(known: &[Figure], number: u32) -> bool {
    let is_in_date = |date: &Date| date.year == Some(number) || date.day == Some(number);
    has_bare(known, number) || known.iter().flat_map(Figure::dates).any(is_in_date)
}

/// Whether a number stands with no unit.
fn has_bare(known: &[Figure], number: u32) -> bool {
    let mut bare = known.iter().filter(|figure| figure.unit.is_none());
    bare.any(|figure| figure.numbers().any(|own| *own == number))
}

/// Each part of a date may stand apart in the lines: the year in a heading, the day at one end of a range.
fn has_date(date: &Date, known: &[Figure], evidence: &str) -> bool {
    let fits = |other: &Date| {
        let has_year = |year| match other.year {
            Some(own) => own == year,
            None => has_number(known, year),
        };
        let has_day = |day| other.day == Some(day) || has_bare(known, day);
        other.month == date.month && date.year.is_none_or(has_year) && date.day.is_none_or(has_day)
    };
    let dates: Vec<Date> = known.iter().flat_map(Figure::dates).copied().collect();
    let months = months_named(evidence);
    let times = |among: &[Date]| among.iter().filter(|it| it.month == date.month).count();
    // A month that is named more often than dates account for also stands alone somewhere.
    let stands_alone = times(&months) > times(&dates);
    dates.iter().any(fits) || (stands_alone && months.iter().any(fits))
}

/// Each name of a month in a text, as a date with no year.
fn months_named(text: &str) -> Vec<Date> {
    let without_year = |date: &Date| Date {
        year: None,
        ..*date
    };
    let mut months = Vec::new();
    for (_, month) in text::words(text).filter(|(_, word)| text::is_month(word)) {
        let read = figures::read(&format!("{month} 2000"));
        months.extend(read.iter().flat_map(Figure::dates).map(without_year));
    }
    months
}
