//! What CommonMark does not know: `%% comments %%`, `[[wiki links]]` and citation marks.

use std::ops::Range;

use memchr::memmem;

use super::{Body, Link, Marker, Spans, Syntax};

/// No mark is longer, which keeps a line full of unclosed brackets linear.
const LONGEST: usize = 2000;

/// Hides the `%%` comments, and adds the wiki links.
pub(super) fn scan_links(text: &str, start: usize, body: &mut Body) {
    let bytes = text.as_bytes();
    let find =
        |needle: &'static str| memmem::find_iter(&bytes[start..], needle).map(move |at| at + start);
    let hide = |body: &mut Body| {
        body.hidden = Spans::new([&body.hidden.0[..], &body.comments.0[..]].concat())
    };
    hide(body);
    let fences: Vec<usize> = find("%%")
        .filter(|&at| is_live(bytes, at, &body.hidden))
        .collect();
    if fences.len() > 1 {
        body.comments = Spans::new(
            fences
                .chunks_exact(2)
                .map(|pair| pair[0]..pair[1] + 2)
                .chain(body.comments.0.drain(..))
                .collect(),
        );
        hide(body);
        body.links
            .retain(|link| !body.hidden.contains(link.span.start));
        body.headings
            .retain(|heading| !body.hidden.contains(heading.span.start));
    }
    body.links.sort_by_key(|link| link.span.start);
    let wiki: Vec<Link> = find("[[")
        .filter(|&at| is_live(bytes, at, &body.hidden))
        .filter_map(|at| wiki_link(text, at))
        .collect();
    // `[[1]](url)` is a standard link whose text is in brackets.
    let wiki: Vec<Link> = wiki
        .into_iter()
        .filter(|link| {
            body.links_in(link.span.start..link.span.start + 1)
                .is_empty()
        })
        .collect();
    if !wiki.is_empty() {
        body.links.extend(wiki);
        body.links.sort_by_key(|link| link.span.start);
    }
}

pub(super) fn scan_markers(text: &str, start: usize, body: &mut Body) {
    let bytes = text.as_bytes();
    for at in memchr::memchr_iter(b'^', &bytes[start..]).map(|at| at + start) {
        let is_footnote = at > start && bytes[at - 1] == b'[';
        let from = at - usize::from(is_footnote);
        let is_free = body.markers.last().is_none_or(|last| last.span.end <= from);
        if (is_footnote || bytes.get(at + 1) == Some(&b'['))
            && is_free
            && is_live(bytes, from, &body.hidden)
        {
            let defines = body
                .footnotes
                .binary_search_by_key(&from, |it| it.span.start)
                .is_ok();
            body.markers
                .extend(marker(text, from, is_footnote).filter(|_| !defines));
        }
    }
}

pub(super) fn is_unescaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at]
        .iter()
        .rev()
        .take_while(|byte| **byte == b'\\')
        .count()
        % 2
        == 0
}

fn is_live(bytes: &[u8], at: usize, hidden: &Spans) -> bool {
    is_unescaped(bytes, at) && !hidden.contains(at)
}

/// The text from `start` to a closing bracket on the same line, with no opening one before it.
fn bracketed(text: &str, start: usize) -> Option<Range<usize>> {
    let window = &text.as_bytes()[start..text.len().min(start + LONGEST)];
    memchr::memchr3(b']', b'[', b'\n', window)
        .filter(|&length| length > 0 && window[length] == b']')
        .map(|length| start..start + length)
}

fn marker(text: &str, start: usize, is_footnote: bool) -> Option<Marker> {
    let label = bracketed(text, start + 2)?;
    let is_label = !is_footnote || !text[label.clone()].contains(char::is_whitespace);
    is_label.then(|| Marker {
        span: start..label.end + 1,
        label,
        is_footnote,
    })
}

/// The wiki link that opens at `start`, if one does.
pub fn wiki_link(text: &str, start: usize) -> Option<Link> {
    let start = start + usize::from(text[start..].starts_with("[[["));
    let inner = bracketed(text, start + 2).filter(|inner| text[inner.end..].starts_with("]]"))?;
    let content = &text[inner.clone()];
    let (written, label) = content
        .split_once('|')
        .map_or((content, None), |(target, label)| {
            (target.trim_end_matches('\\'), Some(label))
        });
    let href = written.trim();
    let is_class = href.starts_with(':') && href.ends_with(':');
    let is_shell_test = written.starts_with(' ') && href.starts_with(['-', '$', '!', '"']);
    let is_matrix = href.contains(',')
        && href
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b",. -".contains(&byte));
    let is_template = href.contains("{{") || href.contains("<%");
    if href.is_empty() || is_class || is_shell_test || is_matrix || is_template {
        return None;
    }
    let from = inner.start + written.len() - written.trim_start().len();
    Some(Link {
        span: start..inner.end + 2,
        destination: from..from + href.len(),
        href: href.to_owned(),
        text: label.unwrap_or(href).trim().to_owned(),
        syntax: Syntax::Wiki,
        by_name: true,
    })
}
