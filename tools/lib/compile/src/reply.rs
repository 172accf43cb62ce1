//! The form of a reply: parts, each under a line that starts with `===`.

use okf_text::paths;

/// What a part asks for.
#[derive(Debug, PartialEq)]
pub enum Kind {
    Page {
        id: String,
    },
    Section {
        id: String,
        heading: String,
    },
    /// Each of its lines gives the first words of a sentence of this page, or a citation.
    Retract {
        id: String,
    },
    Skip,
    Verdicts,
    Merge {
        from: String,
        into: String,
    },
    /// A page that an ingest drafted, and that the reply replaces with others.
    Remove {
        id: String,
    },
    Decline {
        reason: String,
    },
    Unknown,
}

/// One part of a reply.
#[derive(Debug)]
pub struct Part {
    pub kind: Kind,
    /// The line of its head in the reply, from 1.
    pub line: usize,
    pub text: String,
}

fn kind_of(head: &str) -> Kind {
    let id =
        |word: &str| paths::id(word.trim().trim_matches('`').trim_start_matches("./")).to_owned();
    let Some(command) = head.strip_prefix('!') else {
        return match head.split_once('#') {
            Some((page, heading)) => Kind::Section {
                id: id(page),
                heading: heading.trim_start_matches('#').trim().to_owned(),
            },
            None => Kind::Page { id: id(head) },
        };
    };
    match command.split_once(' ').unwrap_or((command, "")) {
        ("retract", page) => Kind::Retract { id: id(page) },
        ("remove", page) => Kind::Remove { id: id(page) },
        ("skip", _) => Kind::Skip,
        ("verdict" | "verdicts", _) => Kind::Verdicts,
        ("decline", reason) => Kind::Decline {
            reason: reason.trim().to_owned(),
        },
        // Ids may have spaces, and then the word parts them.
        ("merge", pages) => match pages.split_once(" into ").or(pages.trim().split_once(' ')) {
            Some((from, into)) => Kind::Merge {
                from: id(from),
                into: id(into),
            },
            None => Kind::Unknown,
        },
        _ => Kind::Unknown,
    }
}

/// The parts of a reply. Words before the first are a model's small talk, and a fence around all of them is none of
/// theirs. A `===` within a page's own code block is that page's text.
pub fn parse(reply: &str) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let mut fence: Option<&str> = None;
    let mut wrapper = None;
    for (number, line) in (1..).zip(reply.trim_start_matches('\u{feff}').lines()) {
        let head = line
            .strip_prefix("=== ")
            .map(|head| head.trim().trim_end_matches(" ==="))
            .filter(|head| !head.is_empty());
        let bare = line.trim();
        let marks = &bare[..bare.len() - bare.trim_start_matches(['`', '~']).len()];
        let is_fence = marks.len() >= 3 && !bare[marks.len()..].contains('`');
        match (head, parts.last_mut()) {
            (Some(head), _) if fence.is_none() => parts.push(Part {
                kind: kind_of(head),
                line: number,
                text: String::new(),
            }),
            (_, None) => wrapper = if is_fence { Some(marks) } else { wrapper },
            (_, Some(part)) => {
                part.text.extend([line, "\n"]);
                match fence {
                    Some(open) if bare == marks && marks.starts_with(open) => fence = None,
                    None if is_fence => fence = Some(marks),
                    _ => {}
                }
            }
        }
    }
    // The fence that closes the wrapper has been taken for one that opens a block.
    if let Some(last) = parts
        .last_mut()
        .filter(|_| fence.is_some() && fence == wrapper)
    {
        last.text.truncate(
            last.text
                .rfind(fence.unwrap_or_default())
                .unwrap_or(last.text.len()),
        );
    }
    parts
}
