//! Instants and spans of time, as people write them.

use std::time::Duration;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// The present, to the second.
pub fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

/// Reads an ISO 8601 date or time. With no zone it is UTC.
pub fn parse_instant(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    if let Ok(instant) = text.parse() {
        return Ok(instant);
    }
    // YAML's own timestamps may have a space before the zone.
    let joined = text
        .replace(" UTC", "Z")
        .replace(" Z", "Z")
        .replace(" +", "+")
        .replace(" -", "-");
    let utc = || {
        joined
            .parse::<DateTime>()
            .and_then(|time| TimeZone::UTC.to_timestamp(time))
    };
    joined.parse().or_else(|_| utc()).map_err(|_| {
        let parts: Vec<&str> = text
            .split(' ')
            .next()
            .unwrap_or_default()
            .split(['/', '.', '-'])
            .collect();
        let is_day_or_month = |part: &&str| part.len() <= 2 && part.parse::<u8>().is_ok();
        if parts.len() == 3 && parts[..2].iter().all(is_day_or_month) {
            format!("`{text}` is ambiguous: day or month first? Write it as YYYY-MM-DD")
        } else {
            format!("`{text}` is not an ISO 8601 date or time, such as 2030-01-05T00:00:00Z")
        }
    })
}

/// Reads `30d`, `2w`, `12h`, `5m` or `1.5s`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let units = [
        ("ms", 0.001),
        ("s", 1.0),
        ("m", 60.0),
        ("h", 3600.0),
        ("d", 86_400.0),
        ("w", 604_800.0),
        ("", 1.0),
    ];
    let seconds = units
        .iter()
        .find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|it| it.as_secs() < 1 << 34)
        .ok_or_else(|| format!("`{text}` is not a time such as 90s, 12h or 30d"))
}

/// The instant that lies `span` after `instant`.
pub fn after(instant: Timestamp, span: Duration) -> Timestamp {
    SignedDuration::try_from(span)
        .and_then(|span| instant.checked_add(span))
        .unwrap_or(Timestamp::MAX)
}

/// The UTC day of an instant, as `YYYY-MM-DD`.
pub fn day(instant: Timestamp) -> String {
    instant.strftime("%Y-%m-%d").to_string()
}
