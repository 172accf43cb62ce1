//! Chats saved as JSON or JSON lines of messages, in the form that the model APIs have.

use jiff::Timestamp;
use jiff::civil::DateTime;
use okf_ingest::source::convert::Converted;
use okf_text::markdown::escape;
use serde_json::Value;

use crate::draft::Draft;

/// The turns of a chat. None for JSON that is something else, which is then read as data.
pub fn read(json: &str) -> Option<Converted> {
    let values: Vec<Value> = serde_json::Deserializer::from_str(json)
        .into_iter()
        .collect::<Result<_, _>>()
        .ok()?;
    let mut entries = Vec::new();
    for value in &values {
        gather(value, &mut entries);
    }
    let mut draft = Draft::default();
    let mut turns = 0;
    for entry in &entries {
        let message = if entry["role"].is_string() {
            entry
        } else {
            &entry["message"]
        };
        let (Some(role), Some(content)) = (message["role"].as_str(), message.get("content")) else {
            continue;
        };
        turns += 1;
        let date = date_of(entry).or_else(|| date_of(message));
        let speaker = message["name"].as_str().unwrap_or(role);
        draft.start(format!("turn {turns}"));
        draft.add(&escape::heading(
            2,
            &date
                .as_ref()
                .map_or(speaker.to_owned(), |date| format!("{speaker} ({date})")),
        ));
        add_content(&mut draft, content);
        add_content(&mut draft, &message["tool_calls"]);
        if draft.converted.facts.date.is_none() {
            draft.converted.facts.date = date.map(|date| date.chars().take(10).collect());
        }
    }
    if turns < entries.len() {
        draft.converted.warnings.push(format!(
            "{} of its {} entries are no messages, and are left out",
            entries.len() - turns,
            entries.len()
        ));
    }
    draft.converted.title = values
        .first()
        .filter(|_| values.len() == 1)
        .and_then(|chat| chat["title"].as_str())
        .map(str::to_owned);
    (turns > 0).then_some(draft.converted)
}

fn gather<'a>(value: &'a Value, entries: &mut Vec<&'a Value>) {
    match value.as_array().or(value["messages"].as_array()) {
        Some(items) => items.iter().for_each(|item| gather(item, entries)),
        None => entries.push(value),
    }
}

/// The minute of a message, which is given as text, or as seconds or milliseconds since 1970.
/// It is that of the writer's own clock where the stamp has a zone, since "today" is the writer's day.
fn date_of(entry: &Value) -> Option<String> {
    const MINUTE: &str = "%Y-%m-%d %H:%M";
    const YEAR_5000: f64 = 1e11;
    let given = [
        "timestamp",
        "created_at",
        "create_time",
        "created",
        "date",
        "time",
    ]
    .iter()
    .find_map(|key| entry.get(key))?;
    let instant = match (given.as_f64(), given.as_str()) {
        (Some(number), _) => Timestamp::from_second(if number > YEAR_5000 {
            number / 1000.0
        } else {
            number
        } as i64)
        .ok()?,
        (_, Some(text))
            if text.len() > 10
                && let Ok(instant) = okf_text::time::parse_instant(text) =>
        {
            let joined = text.trim().replace(" +", "+").replace(" -", "-");
            match joined.parse::<DateTime>() {
                Ok(local) => return Some(local.strftime(MINUTE).to_string()),
                Err(_) => instant,
            }
        }
        (_, text) => return text.map(str::to_owned),
    };
    Some(instant.strftime(MINUTE).to_string())
}

/// Content is a text, or a list of parts: texts, pictures, and the calls and results of tools.
fn add_content(draft: &mut Draft, content: &Value) {
    match content {
        Value::Null => {}
        Value::String(text) => draft.add_below(2, text),
        Value::Array(parts) => parts.iter().for_each(|part| add_content(draft, part)),
        part if part["type"].as_str().is_some_and(|kind| {
            kind.contains("image") || kind.contains("audio") || kind.contains("redacted")
        }) => {}
        part => match ["text", "thinking", "content", "parts"]
            .iter()
            .find_map(|key| part.get(key))
        {
            Some(Value::String(result)) if part["type"] == "tool_result" => {
                draft.add(&escape::code_block("text", result))
            }
            Some(inner) => add_content(draft, inner),
            None => draft.add(&escape::code_block("json", &part.to_string())),
        },
    }
}
