//! Writing YAML that every reader, of version 1.1 or 1.2, takes for the text that it is.

use okf_text::yaml::Node;

/// A collection that is wider than this is written over several lines.
const WIDEST: usize = 100;

/// A text in double quotes.
pub fn quoted(text: &str) -> String {
    const UNPRINTABLE: [char; 5] = ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];
    let mut quoted = String::new();
    for c in serde_json::Value::from(text).to_string().chars() {
        if c.is_control() || UNPRINTABLE.contains(&c) {
            quoted += &format!("\\u{:04x}", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted
}

/// A text, in quotes unless it is safe without, within brackets or outside them.
pub fn scalar(text: &str, in_brackets: bool) -> String {
    const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let starts_safely = text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        || text.starts_with("./")
        || text.starts_with("../");
    let is_plain = |c: char| {
        c.is_alphanumeric()
            || " -_./:@()+'’".contains(c)
            || (!in_brackets && ",?!;%=&\"".contains(c))
    };
    let is_safe = starts_safely
        && text.chars().all(is_plain)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_safe {
        text.to_owned()
    } else {
        quoted(text)
    }
}

/// A value on one line.
pub fn flow(node: &Node) -> String {
    match node {
        Node::Null => "null".into(),
        Node::Literal(text) => text.clone(),
        Node::Text(text) => scalar(text, true),
        Node::List(items) => format!(
            "[{}]",
            items.iter().map(flow).collect::<Vec<_>>().join(", ")
        ),
        Node::Map(entries) if entries.is_empty() => "{}".into(),
        Node::Map(entries) => {
            let entries: Vec<String> = entries
                .iter()
                .map(|(key, value)| format!("{}: {}", scalar(key, true), flow(value)))
                .collect();
            format!("{{ {} }}", entries.join(", "))
        }
    }
}

/// What follows the colon of a key at `indent`, up to and with the last line end.
pub fn value(node: &Node, indent: usize) -> String {
    let (line, margin) = (flow(node), " ".repeat(indent + 2));
    match node {
        Node::Text(text) => format!(" {}\n", scalar(text, false)),
        Node::List(items)
            if line.len() > WIDEST || items.iter().any(|it| !it.entries().is_empty()) =>
        {
            items.iter().fold("\n".to_owned(), |lines, it| {
                lines + &margin + &item(it, indent + 2)
            })
        }
        Node::Map(entries) if line.len() > WIDEST => {
            entries.iter().fold("\n".to_owned(), |lines, (key, it)| {
                lines + &margin + &entry(key, it, indent + 2)
            })
        }
        _ => format!(" {line}\n"),
    }
}

/// A key and its value. The first line comes without its indent.
pub fn entry(key: &str, node: &Node, indent: usize) -> String {
    format!("{}:{}", scalar(key, false), value(node, indent))
}

/// An item of a list. The first line comes without its indent.
pub fn item(node: &Node, indent: usize) -> String {
    format!("- {}", value(node, indent).trim_start())
}

/// A whole mapping, without fences.
pub fn document(front: &Node) -> String {
    let entries = front.entries().iter();
    entries.map(|(key, node)| entry(key, node, 0)).collect()
}

/// A new page.
pub fn page<'a>(front: impl IntoIterator<Item = (&'a str, Node)>, body: &str) -> String {
    let yaml: String = front
        .into_iter()
        .filter(|(_, node)| !node.items().is_empty())
        .map(|(key, node)| entry(key, &node, 0))
        .collect();
    let gap = if body.is_empty() { "" } else { "\n" };
    format!("---\n{yaml}---\n{gap}{body}")
}
