//! The two ends of a range share what is said once: "4 to 5 million", "10-14 days", "2–4pm", "1990–95".

use bigdecimal::{BigDecimal, ToPrimitive};

use super::units::power_of_ten;
use super::{Figure, Form, Value, raised};

/// Gives each of two neighbours what it leaves to the other, if they are the ends of a range.
pub(super) fn share(text: &str, first: &mut Figure, last: &mut Figure) -> Option<()> {
    let spaced = text.get(first.span.end..last.span.start)?;
    let between = spaced.trim();
    let is_dash = matches!(between, "-" | "–" | "—" | "‑" | "~");
    (is_dash || matches!(between, "to" | "and" | "or" | "/")).then_some(())?;
    let start = first.numbers().next()?.clone();
    let (from, to) = (&text[first.span.clone()], &text[last.span.clone()]);
    if from.len() == 4
        && to.len() == 2
        && let Some(year) = from
            .get(..2)
            .and_then(|century| format!("{century}{to}").parse().ok())
    {
        last.readings.push(Value::Number(year));
    }
    if first.unit.is_none() && to.ends_with(['m', 'M', '.']) {
        first.readings.extend(hour_before(&start, last));
    }
    let end = last.numbers().next()?.clone();
    // In "from 2019 to 5%" and `SHA-256 - 5 MB` nothing is a range.
    let is_year = from.len() == 4 && (1500..=2200).contains(&from.parse().unwrap_or(0));
    let is_range = first.form != Form::Name && !is_year && (is_dash || between == "to");
    let scale = exponent_of(to).unwrap_or(last.scale);
    if first.scale == 0 && scale != 0 && exponent_of(from).is_none() {
        let scaled = &start * power_of_ten(scale);
        // `500–2 million` may well start at 500, and `Option 2 – 30 million` has a label.
        if is_range && is_dash && spaced == between && scaled < end {
            first.readings.clear();
            first.scale = last.scale;
        }
        // "From 5 to 4 million" falls, but "$500 to $2 million" starts low.
        first
            .readings
            .extend((scaled < &end * power_of_ten(2)).then_some(Value::Number(scaled)));
    }
    if is_range && (start < end || between == "to") {
        first.unit = first.unit.or(last.unit);
        // "From $40 to 50" is money at both ends, but "$40 to 50 people" is not.
        last.unit = last.unit.or(first.unit.filter(|_| is_dash));
    }
    Some(())
}

/// The exponent of a figure that is written as `5 × 10^6`.
fn exponent_of(written: &str) -> Option<i64> {
    let rest = written.trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
    Some(raised::power_of_ten_at(rest, &written[..written.len() - rest.len()])?.0)
}

/// The last time before the `end` at which a clock shows this hour: 14:00 in `2–4pm`, and 11:00 in `11–1pm`.
fn hour_before(hour: &BigDecimal, end: &Figure) -> Option<Value> {
    let [Value::Code(time)] = &end.readings[..] else {
        return None;
    };
    let end: u32 = time.split_once(':')?.0.parse().ok()?;
    let hour = hour.to_u32().filter(|it| hour.is_integer() && *it <= 12)?;
    let earlier = (end + 12 - hour) % 12;
    Some(Value::Code(format!("{}:00", (end + 24 - earlier) % 24)))
}
