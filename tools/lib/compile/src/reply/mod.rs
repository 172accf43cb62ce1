//! The form of a reply: parts, each under a line that starts with `===`.
//!
//! Models add small talk, put code fences around their answers and decorate heads. What can mean only one thing is
//! taken. Anything else is a [`Fault`], since a guess could drop text while the source counts as read.

mod cite;
mod head;
pub mod numbers;

pub use cite::{Cite, lines_at_start};
pub use head::{Kind, Step, is_plain_id};

/// One part of a reply.
#[derive(Debug)]
pub struct Part {
    pub kind: Kind,
    /// The line of its head in the reply, from 1.
    pub line: usize,
    pub text: String,
    /// Whether nothing shows that the writer came to its end: no other part follows, and no fence closes around it.
    pub may_be_cut_off: bool,
}

impl Part {
    /// For a part that is a list: its lines with their numbers, less blank ones and any fence around them.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let lines = (self.line + 1..).zip(self.text.lines());
        lines.filter(|(_, line)| line.contains(char::is_alphanumeric) && !is_fence(line))
    }
}

/// Why a reply cannot be read whole, with the line.
pub type Fault = (usize, &'static str);

/// A reply, cut into its parts.
#[derive(Default)]
pub struct Reply {
    pub parts: Vec<Part>,
    pub faults: Vec<Fault>,
}

/// A line that opens or closes a code block.
#[derive(Clone, Copy)]
struct Fence<'a> {
    marks: &'a str,
    is_bare: bool,
    line: usize,
}

impl<'a> Fence<'a> {
    fn read(text: &'a str, line: usize) -> Option<Fence<'a>> {
        let text = text.trim();
        let info = text.trim_start_matches(['`', '~']);
        let marks = &text[..text.len() - info.len()];
        (marks.len() >= 3 && !info.contains('`')).then_some(Fence {
            marks,
            is_bare: info.is_empty(),
            line,
        })
    }

    fn closes(&self, open: &Fence) -> bool {
        self.is_bare && self.marks.starts_with(open.marks)
    }
}

#[derive(Default)]
struct Parser<'a> {
    reply: Reply,
    /// The fence around whole parts, which is none of their text.
    wrapper: Option<Fence<'a>>,
    /// The open code block of a part, in which a head is only text.
    code: Option<Fence<'a>>,
    is_in_part: bool,
    /// Whether a head has been refused, which says more than that there is none.
    has_bad_head: bool,
}

impl Reply {
    /// Reads the text of a reply.
    pub fn parse(reply: &str) -> Reply {
        let reply = reply.trim_start_matches('\u{feff}');
        let lines: Vec<&str> = reply.lines().collect();
        let mut parser = Parser::default();
        for at in start_of_answer(reply, &lines)..lines.len() {
            parser.take(lines[at], at + 1, &lines[at + 1..]);
        }
        parser.finish()
    }
}

/// The index of the first line that counts. A model that thinks aloud may draft its parts there.
fn start_of_answer(reply: &str, lines: &[&str]) -> usize {
    if !reply.trim_start().starts_with("<think>") {
        return 0;
    }
    match lines.iter().position(|line| line.contains("</think>")) {
        Some(at) if lines[at].trim_end().ends_with("</think>") => at + 1,
        Some(at) => at,
        None => lines.len(),
    }
}

impl<'a> Parser<'a> {
    fn take(&mut self, text: &'a str, line: usize, below: &[&str]) {
        let fence = Fence::read(text, line);
        if let Some(open) = self.code {
            if fence.is_some_and(|fence| fence.closes(&open)) {
                self.code = None;
            }
            return self.add(text);
        }
        match (fence, head::read(text)) {
            (Some(fence), _) => self.take_fence(fence, text, below),
            (None, Some(Ok(kind))) => self.start_part(kind, line),
            (None, Some(Err(why))) => {
                self.has_bad_head = true;
                self.refuse(line, why)
            }
            _ if head::is_within(text, self.is_in_part, below) => {
                self.refuse(line, "a head must stand alone on its line")
            }
            _ if self.is_in_part => self.add(text),
            _ if is_content(text, below) && self.reply.faults.is_empty() => {
                let why = "this reads like the text of a page, and is in no part";
                self.refuse(line, why)
            }
            _ => {}
        }
    }

    fn take_fence(&mut self, fence: Fence<'a>, text: &str, below: &[&str]) {
        match self.wrapper {
            Some(open) if fence.closes(&open) && (!self.is_in_part || is_last_fence(below)) => {
                self.wrapper = None;
                self.is_in_part = false;
            }
            _ if self.is_in_part => {
                self.code = Some(fence);
                self.add(text);
            }
            None => self.wrapper = Some(fence),
            Some(_) => {}
        }
    }

    fn start_part(&mut self, kind: Kind, line: usize) {
        self.reply.parts.push(Part {
            kind,
            line,
            text: String::new(),
            may_be_cut_off: false,
        });
        self.is_in_part = true;
    }

    fn add(&mut self, text: &str) {
        if let Some(part) = self.reply.parts.last_mut() {
            part.text.extend([text, "\n"]);
        }
    }

    /// What follows is in no part, and is not told of again.
    fn refuse(&mut self, line: usize, why: &'static str) {
        self.reply.faults.push((line, why));
        self.is_in_part = false;
    }

    fn finish(self) -> Reply {
        let mut reply = self.reply;
        if let Some(Fence { line, .. }) = self.code.or(self.wrapper) {
            reply.faults.push((line, "this code fence is never closed"));
        }
        match reply.parts.last_mut() {
            Some(last) => last.may_be_cut_off = self.is_in_part,
            None if self.has_bad_head => {}
            None => reply.faults = vec![(1, "no line of the reply starts with `=== `")],
        }
        reply
    }
}

fn is_fence(line: &str) -> bool {
    Fence::read(line, 0).is_some()
}

/// Whether a fence with these lines below it is the last of its part. The fences that follow come in pairs, unless the
/// last one opens the wrapper of the next part.
fn is_last_fence(below: &[&str]) -> bool {
    let next_head = below.iter().position(|line| is_head(line));
    let rest = &below[..next_head.unwrap_or(below.len())];
    let last = rest.iter().rfind(|line| !line.trim().is_empty());
    let opens_next = next_head.is_some() && last.is_some_and(|line| is_fence(line));
    rest.iter().filter(|line| is_fence(line)).count() == usize::from(opens_next)
}

/// Whether a line is more than small talk: it has a citation, or is a heading, a row or frontmatter.
fn is_content(line: &str, below: &[&str]) -> bool {
    // A heading may only label the part that follows it.
    let has_text_below = || {
        let next = below.iter().find(|next| !next.trim().is_empty());
        next.is_some_and(|next| !is_head(next) && !is_fence(next))
    };
    let is_heading = line.starts_with('#') && has_text_below();
    has_mark(line) || is_heading || line.starts_with('|') || is_field(line)
}

/// Whether a line is meant to start a part.
pub fn is_head(line: &str) -> bool {
    head::read(line).is_some()
}

/// Whether a text has the opening of a citation.
pub fn has_mark(text: &str) -> bool {
    ["^[", "[^", "^ ["].iter().any(|it| text.contains(it))
}

/// Whether a line is one of those with which frontmatter opens.
pub fn is_field(line: &str) -> bool {
    let keys = ["type: ", "title: ", "description: "];
    keys.iter().any(|key| line.starts_with(key))
}

/// Whether some code has what would be a part of a reply, were it not in a code block.
pub fn holds_part(code: &str) -> bool {
    let lines: Vec<&str> = code.lines().collect();
    let opens_part = |pair: &[&str]| is_head(pair[0]) && pair[1].trim() == "---";
    lines.windows(2).any(opens_part)
}
