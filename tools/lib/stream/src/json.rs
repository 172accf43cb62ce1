//! JSON as a tree in which every number keeps its spelling.

use okf_text::limits;
use okf_text::yaml::Node;
use serde_json::value::RawValue;

/// Reads JSON, which is YAML too, so that its numbers keep their spelling.
pub fn parse(json: &str) -> anyhow::Result<Node> {
    fn convert(raw: &RawValue) -> serde_json::Result<Node> {
        let json = raw.get();
        Ok(match json.as_bytes().first() {
            Some(b'"') => Node::Text(serde_json::from_str(json)?),
            Some(b'[') => Node::List(
                serde_json::from_str::<Vec<&RawValue>>(json)?
                    .into_iter()
                    .map(convert)
                    .collect::<Result<_, _>>()?,
            ),
            Some(b'{') => {
                let record: crate::record::Record = serde_json::from_str(json)?;
                Node::Map(
                    record
                        .fields()
                        .map(|(key, value)| Ok((key.to_owned(), convert(value)?)))
                        .collect::<serde_json::Result<_>>()?,
                )
            }
            _ => Node::plain(json),
        })
    }
    anyhow::ensure!(!nests_too_deeply(json), limits::too_deep());
    Ok(convert(serde_json::from_str(json)?)?)
}

/// Whether a value within this JSON object is past the nesting limit.
pub fn nests_too_deeply(json: &str) -> bool {
    if memchr::memchr2_iter(b'[', b'{', json.as_bytes())
        .nth(limits::NESTING)
        .is_none()
    {
        return false;
    }
    let (mut depth, mut in_string, mut bytes) = (0usize, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::NESTING + 1 {
            return true;
        }
    }
    false
}
