//! Numbers, in digits or in English words, with their sign, scale and unit.

use bigdecimal::BigDecimal;

use super::units::{self, next_word, scale_named};
use super::{Figure, Form, Unit, Value, raised};

/// More digits than this are a key or a hash.
const LONGEST: usize = 40;
const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth \
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
const LOOSE: [(&str, &str); 10] = [
    ("once", "1"),
    ("single", "1"),
    ("twice", "2"),
    ("both", "2"),
    ("dozen", "12"),
    ("half", "0.5"),
    ("quarter", "0.25"),
    ("½", "0.5"),
    ("¼", "0.25"),
    ("¾", "0.75"),
];
/// What makes a whole number a mixed one, as a sign and as keys type it.
const FRACTIONS: [(&str, &str, &str); 7] = [
    ("½", "1/2", "0.5"),
    ("¼", "1/4", "0.25"),
    ("¾", "3/4", "0.75"),
    ("⅛", "1/8", "0.125"),
    ("⅜", "3/8", "0.375"),
    ("⅝", "5/8", "0.625"),
    ("⅞", "7/8", "0.875"),
];

pub(super) fn words() -> impl Iterator<Item = &'static str> {
    [SMALL, TENS, ORDINALS]
        .into_iter()
        .flat_map(str::split_whitespace)
}

/// A small number in words.
pub(crate) fn spelled(number: u32, is_ordinal: bool) -> Option<String> {
    let nth = |list: &'static str, at: u32| list.split_whitespace().nth(at as usize);
    Some(match number {
        1..=20 if is_ordinal => nth(ORDINALS, number - 1)?.to_owned(),
        0..20 => nth(SMALL, number)?.to_owned(),
        _ if number.is_multiple_of(10) => nth(TENS, number / 10 - 2)?.to_owned(),
        _ => format!(
            "{}-{}",
            nth(TENS, number / 10 - 2)?,
            nth(SMALL, number % 10)?
        ),
    })
}

/// The number that starts here.
pub(super) fn read(text: &str, start: usize) -> Option<Figure> {
    let mut figure = if text[start..].starts_with(|c: char| c.is_ascii_digit()) {
        in_digits(text, start)
    } else {
        in_words(text, start)?
    };
    if figure.unit.is_some()
        || figure.numbers().next().is_none()
        || matches!(figure.form, Form::Name)
    {
        return Some(figure);
    }
    add_fraction(text, &mut figure);
    let mut before = &text[..figure.span.start];
    let mut is_negative = take_sign(&mut before);
    if figure.form == Form::Digits {
        raised::add_to(&mut figure, text, units::currency_before(before).is_some());
    }
    if let Some((unit, length)) = units::currency_before(before) {
        figure.unit = Some(unit);
        before = &before[..before.len() - length];
        is_negative |= take_sign(&mut before);
    }
    figure.span.start = before.len();
    add_scale(text, &mut figure);
    if let Some((unit, length)) =
        units::unit_after(&text[figure.span.end..]).filter(|_| figure.unit.is_none())
    {
        figure.unit = Some(unit);
        figure.span.end += length;
    }
    let negated = Vec::from_iter(figure.numbers().map(|number| Value::Number(-number)));
    if is_negative && !negated.is_empty() {
        figure.readings = negated;
    } else if may_be_a_loss(text, &figure) || has_minus_behind(text, &figure) {
        figure.readings.extend(negated);
    }
    Some(figure)
}

/// Takes in the fraction of `2½`, `2 1/2`, `2-1/2` or "two and a half".
fn add_fraction(text: &str, figure: &mut Figure) -> Option<()> {
    let whole = figure
        .numbers()
        .next()
        .filter(|it| it.is_integer())?
        .clone();
    let after = &text[figure.span.end..];
    let with = |part: &str| Some(Value::Number(&whole + part.parse::<BigDecimal>().ok()?));
    if after.starts_with(" and a half") {
        figure.readings.push(with("0.5")?);
        return Some(());
    }
    let (rest, part) = FRACTIONS.iter().find_map(|(sign, typed, part)| {
        let by_sign = after.strip_prefix(' ').unwrap_or(after).strip_prefix(sign);
        let by_keys = || after.strip_prefix([' ', '-'])?.strip_prefix(typed);
        Some((by_sign.or_else(by_keys)?, part))
    })?;
    // In `2019 ½` the number is a year, and `1/2-3/4` is a range.
    (!text[..figure.span.start].ends_with('/')).then_some(())?;
    let is_mixed =
        figure.form == Form::Digits && whole < 1000 && digits(rest) == 0 && !rest.starts_with('/');
    figure.readings = vec![with(part).filter(|_| is_mixed)?];
    figure.span.end = text.len() - rest.len();
    Some(())
}

/// Whether it ends as ledgers write a debt: `300-`. In "300- and 400-level" the dash is a hyphen.
fn has_minus_behind(text: &str, figure: &Figure) -> bool {
    let after = text[figure.span.end..].strip_prefix(['-', '−']);
    figure.form == Form::Digits
        && after.is_some_and(|it| {
            it.chars()
                .next()
                .is_none_or(|c| c.is_whitespace() || "|,;.\"".contains(c))
                && !crate::text::is_among("and or to", next_word(it).0)
        })
}

/// Whether it stands in brackets as accountants write a loss. A bare number after a word is an aside: "the team (12)".
fn may_be_a_loss(text: &str, figure: &Figure) -> bool {
    let before = text[..figure.span.start].strip_suffix('(');
    let is_bare = text[figure.span.clone()]
        .bytes()
        .all(|it| it.is_ascii_digit());
    let is_aside = |before: &str| {
        let word = before
            .trim_end_matches(' ')
            .rsplit(|c: char| !c.is_alphabetic())
            .next();
        is_bare
            && word.is_some_and(|it| {
                !it.is_empty() && !crate::text::is_among("at is of to was were", it)
            })
    };
    figure.form == Form::Digits
        && text[figure.span.end..].starts_with(')')
        && before.is_some_and(|it| !is_aside(it))
}

/// A dash is a sign only if no word or number stands right before it.
fn take_sign(before: &mut &str) -> bool {
    let by_dash = before.strip_suffix(['-', '−', '–']).filter(|rest| {
        let follows_number = rest
            .trim_end_matches(' ')
            .ends_with(|c: char| c.is_ascii_digit())
            && !before.ends_with('−');
        !follows_number
            && (rest.is_empty()
                || rest.ends_with([
                    ' ', '\n', '\t', '(', '|', ',', ';', '=', ':', '"', '$', '€', '£', '[', '“',
                    '\u{a0}', '~', '≈', '<', '>', '≤', '≥', '—',
                ]))
    });
    let rest = by_dash.or_else(|| {
        let is_tolerance = |rest: &&str| {
            ["plus or ", "plus/", "plus-", "plus "]
                .iter()
                .any(|it| rest.ends_with(it))
        };
        before.strip_suffix("minus ").filter(|it| !is_tolerance(it))
    });
    *before = rest.unwrap_or(before);
    rest.is_some()
}

fn add_scale(text: &str, figure: &mut Figure) {
    loop {
        let (word, length) = next_word(&text[figure.span.end..]);
        let power = scale_named(if word == "T" { "trillion" } else { word });
        let Some(power) = power.filter(|_| word.len() > 1 || word.len() == length || word == "M")
        else {
            return;
        };
        // `5m²` is an area.
        if figure.unit.is_none()
            && units::raised_length(word, &text[figure.span.end + length..]).is_some()
        {
            return;
        }
        let scaled = figure.scaled(power);
        let has_plain_space = text[figure.span.end..].starts_with([' ', '-', '\n']);
        // With no currency, `5m` may be metres or minutes, `2b` a label, `3T` teslas and `2 M` molar.
        let is_sure = figure.unit.is_some()
            || !(matches!(word, "m" | "b" | "B" | "T")
                || (word == "M" && length > 1 && has_plain_space));
        figure.readings = if is_sure {
            scaled
        } else {
            [figure.readings.clone(), scaled].concat()
        };
        figure.span.end += length;
        figure.scale += power;
        figure.form = if figure.form == Form::Loose {
            Form::Words
        } else {
            figure.form
        };
        if figure.scale > 18 {
            return;
        }
    }
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn in_digits(text: &str, start: usize) -> Figure {
    let before = &text[..start];
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_';
    let is_name = before.trim_end_matches('-').ends_with(is_letter)
        && units::currency_before(before).is_none();
    let mut end = start + digits(&text[start..]);
    let mut parts = vec![&text[start..end]];
    // A point goes on with any digits. Any other separator goes on with three, or a comma with a fraction.
    while let Some(separator) = text[end..]
        .chars()
        .next()
        .filter(|c| ".,'’ \u{a0}\u{202f}\u{2009}".contains(*c))
    {
        let after = end + separator.len_utf8();
        let length = digits(&text[after..]);
        let is_fraction = separator == ','
            && (1..3).contains(&length)
            && !text[after + length..].starts_with(',')
            && !before.ends_with(',');
        let is_group = length == 3
            && parts[0].len() <= 3
            && (separator == ',' || !text[start..end].contains('.'));
        if length == 0
            || end - start > LONGEST
            || !(separator == '.' || (!is_name && (is_group || is_fraction)))
        {
            break;
        }
        end = after + length;
        parts.push(&text[after..end]);
    }
    let is_bare_fraction = before
        .strip_suffix('.')
        .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '$', '(', '-']));
    let span = start - usize::from(is_bare_fraction)..end;
    let written = &text[span.clone()];
    let value = decimal(written).map_or_else(|| Value::Code(written.to_owned()), Value::Number);
    let mut figure = Figure::new(
        span,
        vec![value],
        if is_name { Form::Name } else { Form::Digits },
    );
    if written.contains([' ', ',']) {
        figure.parts = parts.iter().filter_map(|part| part.parse().ok()).collect();
    }
    let word = &before[before.trim_end_matches(is_letter).len()..];
    match next_word(&text[end..]) {
        // The lines may spell out the `per m2` of a statement.
        _ if is_name && units::raised_length(word, &text[start..]).is_some() => {
            figure.form = Form::Loose
        }
        ("s", 1) if written.len() >= 2 && written.ends_with('0') => figure.form = Form::Loose,
        ("st" | "nd" | "rd" | "th", 2) => figure.span.end += 2,
        _ => {}
    }
    figure
}

/// `1,234.5` and `1 234.5`, and what can only be read with a decimal comma: `1.234,5`.
pub(crate) fn decimal(written: &str) -> Option<BigDecimal> {
    let bare: String = written
        .chars()
        .filter(|c| c.is_ascii_digit() || ".,".contains(*c))
        .collect();
    let has_decimal_comma = bare.rsplit_once(',').is_some_and(|(whole, last)| {
        !last.contains('.') && (last.len() != 3 || whole.contains('.') || whole == "0")
    });
    let plain = if has_decimal_comma {
        bare.replace('.', "").replace(',', ".")
    } else {
        bare.replace(',', "")
    };
    (plain.len() <= LONGEST && plain.matches('.').count() <= 1)
        .then(|| format!("0{plain}").parse().ok())
        .flatten()
}

fn in_words(text: &str, start: usize) -> Option<Figure> {
    let among = |list: &str, word: &str| {
        list.split(' ')
            .position(|it| it.eq_ignore_ascii_case(word))
            .map(|at| at as u64)
    };
    let cardinal = |word: &str| among(SMALL, word).or_else(|| Some(20 + 10 * among(TENS, word)?));
    let rest = &text[start..];
    let first = &rest[..rest
        .find(|c: char| !c.is_alphabetic() && !"½¼¾".contains(c))
        .unwrap_or(rest.len())];
    let mut end = start + first.len();
    if first.eq_ignore_ascii_case("quarterly") {
        let mut months = Figure::new(start..end, vec![Value::Number(3.into())], Form::Loose);
        months.unit = Unit::named("months");
        return Some(months);
    }
    let Some(mut number) = cardinal(first) else {
        let loose = LOOSE
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(first))
            .and_then(|(_, value)| value.parse().ok());
        let is_article = first.eq_ignore_ascii_case("a")
            && Some(next_word(&text[end..]).0)
                .filter(|it| it.len() > 3)
                .and_then(scale_named)
                .is_some();
        // "Half an hour"
        let (article, length) = next_word(&text[end..]);
        if loose.is_some()
            && matches!(article, "a" | "an")
            && units::unit_after(&text[end + length..]).is_some()
        {
            end += length * usize::from(first.eq_ignore_ascii_case("half"));
        }
        let value = loose
            .or_else(|| Some(BigDecimal::from(among(ORDINALS, first)? + 1)))
            .or(is_article.then(|| 1.into()))?;
        return Some(Figure::new(
            start..end,
            vec![Value::Number(value)],
            Form::Loose,
        ));
    };
    loop {
        let (mut word, mut length) = next_word(&text[end..]);
        if word == "and" && number >= 100 {
            let (next, more) = next_word(&text[end + length..]);
            (word, length) = (next, length + more);
        }
        let room = if number % 100 == 0 && number > 0 {
            100
        } else if number % 10 == 0 && number % 100 >= 20 {
            10
        } else {
            0
        };
        match cardinal(word)
            .or_else(|| Some(among(ORDINALS, word)? + 1).filter(|_| word != "second"))
        {
            Some(added) if (1..room).contains(&added) => number += added,
            None if word == "hundred" && number < 100 => number *= 100,
            _ => break,
        }
        end += length;
    }
    Some(Figure::new(
        start..end,
        vec![Value::Number(number.into())],
        if number == 1 {
            Form::Loose
        } else {
            Form::Words
        },
    ))
}
