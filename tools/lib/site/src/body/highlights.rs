//! Obsidian's `==highlights==`, which may have emphasis, links and code within them.

use pulldown_cmark::{Event, Tag, TagEnd};

pub const OPENING: &str = "<mark>";
pub const CLOSING: &str = "</mark>";
const SIGN: &str = "==";

/// The places of the signs in a text. Those of an address or of a longer row are none.
fn signs(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(SIGN).map(|(at, _)| at).filter(|&at| {
        let word = text[..at]
            .rsplit(char::is_whitespace)
            .next()
            .unwrap_or_default();
        !word.contains("://") && !word.ends_with('=') && !text[at + SIGN.len()..].starts_with('=')
    })
}

/// The events, with tags in the place of each pair of signs that stand in one element.
pub fn marked(events: Vec<Event>) -> Vec<Event> {
    let mut written = Vec::with_capacity(events.len());
    // For each element that is open, the place in `written` of a sign that awaits its twin.
    let (mut outer, mut open, mut is_code) = (Vec::new(), None::<usize>, false);
    for event in events {
        match &event {
            Event::Start(tag) => {
                is_code = matches!(tag, Tag::CodeBlock(_));
                outer.push(open.take());
            }
            Event::End(tag) => {
                is_code = false;
                open = outer
                    .pop()
                    .flatten()
                    .filter(|_| !matches!(tag, TagEnd::List(_)));
            }
            Event::Text(text) if !is_code && text.contains(SIGN) => {
                let mut done = 0;
                for at in signs(text) {
                    written.push(Event::Text(text[done..at].to_owned().into()));
                    done = at + SIGN.len();
                    if let Some(first) = open.take_if(|_| !text[..at].ends_with(' ')) {
                        written[first] = Event::InlineHtml(OPENING.into());
                        written.push(Event::InlineHtml(CLOSING.into()));
                    } else {
                        open = Some(written.len())
                            .filter(|_| !text[done..].starts_with(' '))
                            .or(open);
                        written.push(Event::Text(SIGN.into()));
                    }
                }
                written.push(Event::Text(text[done..].to_owned().into()));
                continue;
            }
            _ => {}
        }
        written.push(event);
    }
    written
}
