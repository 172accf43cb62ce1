//! A symbol that is no longer what was pinned, though its old lines stand: it has gained a decorator or more of its body,
//! has been commented out, or stands in another type. This must be told with no grammar, so it goes by indentation.

use okf_bundle::{Citation, Lines};
use okf_outline::kinds;
use okf_text::paths;

use super::said;
use crate::Source;
use crate::version::{Block, Shape};

/// A decorator, with its comments, is looked for so far above.
const REACH: usize = 60;
/// What puts the lines between out of use.
const FENCES: [(&str, &str); 4] = [
    ("/*", "*/"),
    ("#if", "#endif"),
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
];

/// The lines around those of a symbol.
struct Surroundings<'a> {
    source: &'a Source,
    lines: Lines,
    /// How far its first line is indented.
    depth: usize,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// All the lines of a cited symbol, if it is no longer just the pinned ones, which stand at `lines`.
pub(crate) fn grown(pinned: &Citation, source: &Source, lines: Lines) -> Option<Lines> {
    let name = pinned.symbol.as_ref()?;
    let around = Surroundings {
        depth: indent(&source.line(lines.0)?),
        source,
        lines,
    };
    // What stood there when the lines were pinned is no part of the symbol, whatever it looks like.
    let is_new = |context: fn(Shape) -> [u8; 32]| {
        let of_token = |token: &str| Block::of(token).map(|it| context(it.shape));
        let mut tokens = source.forms().filter_map(|it| it.token(Some(lines)));
        tokens.all(|it| of_token(&it) != of_token(&pinned.version))
    };
    let is_python = matches!(paths::extension(&pinned.resource.file), Some("py" | "pyi"));
    let (first, last) = around.fence().unzip();
    let first = first
        .or_else(|| around.first_mark())
        .filter(|_| is_new(|it| it.preceding_context_hash));
    let last = around
        .last_of_body(is_python)
        .filter(|_| is_python || is_new(|it| it.following_context_hash))
        .or(last.filter(|_| first.is_some()));
    let now = (first.unwrap_or(lines.0), last.unwrap_or(lines.1));
    let has_left_type = || {
        name.rsplit('.').nth(1).is_some_and(|outer| {
            let is_elsewhere =
                is_new(|it| it.preceding_context_hash) || is_new(|it| it.following_context_hash);
            is_elsewhere && !around.stands_in(outer)
        })
    };
    (now != lines || has_left_type()).then_some(now)
}

impl Surroundings<'_> {
    fn numbered(
        &self,
        numbers: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, String)> {
        numbers.map_while(|at| Some((at, self.source.line(at)?.trim_end().to_owned())))
    }

    fn above(&self) -> impl Iterator<Item = (usize, String)> {
        self.numbered((1..self.lines.0).rev().take(REACH))
    }

    fn below(&self) -> impl Iterator<Item = (usize, String)> {
        self.numbered(self.lines.1 + 1..)
            .filter(|(_, it)| !it.is_empty())
    }

    /// Whether its own lines name a type, as a method of Go does, or the head of a block around them. A type of C has its
    /// name at its foot.
    fn stands_in(&self, outer: &str) -> bool {
        let names = |line: &str| said::has_name(line, outer);
        let is_code = |line: &str| {
            line.contains(char::is_alphabetic)
                && !kinds::is_comment(line)
                && !line.trim_start().starts_with('#')
        };
        let mut depth = self.depth;
        let mut heads = self.numbered((1..self.lines.0).rev()).filter(|(_, line)| {
            let is_label =
                ["where", "public:", "private:", "protected:"].contains(&line.trim_start());
            let opens = is_code(line)
                && indent(line) < depth
                && !is_label
                && !line.trim_start().starts_with(')');
            depth = if opens { indent(line) } else { depth };
            opens
        });
        let is_own = |(_, line): (usize, String)| {
            names(&line) && (self.depth == 0 || line.contains(&format!("{outer}::")))
        };
        let foot = || self.below().find(|(_, line)| indent(line) < self.depth);
        self.numbered(self.lines.0..=self.lines.1).any(is_own)
            || heads.any(|(_, line)| names(&line))
            || foot().is_some_and(|(_, line)| line.trim_start().starts_with('}') && names(&line))
    }

    /// The first line of the decorators and attributes above it.
    fn first_mark(&self) -> Option<usize> {
        let is_mark = |line: &str| {
            let is_whole_member =
                line.ends_with([';', '}']) || (line.ends_with('{') && !line.ends_with("({"));
            indent(line) <= self.depth
                && ["@", "#[", "//go:"]
                    .iter()
                    .any(|it| line.trim_start().starts_with(it))
                && !is_whole_member
        };
        let is_within_one = |line: &str| {
            let closes = [")", "]", "})"]
                .iter()
                .any(|it| line.trim_start().starts_with(it))
                && !line.ends_with([';', '{', ':']);
            indent(line) > self.depth || closes || kinds::is_comment(line)
        };
        let run = self
            .above()
            .take_while(|(_, it)| is_mark(it) || is_within_one(it));
        run.filter(|(_, it)| is_mark(it)).last().map(|(at, _)| at)
    }

    /// The last of the deeper lines below it. Outside Python, they must go on with an expression.
    fn last_of_body(&self, is_python: bool) -> Option<usize> {
        let code = self.below().filter(|(_, it)| {
            !(kinds::is_comment(it) || is_python && it.trim_start().starts_with('#'))
        });
        let mut deeper = code
            .take_while(|(_, it)| indent(it) > self.depth)
            .peekable();
        deeper.peek().filter(|(_, it)| {
            is_python || it.trim_start().starts_with(['.', '?', '|', '&', '+'])
        })?;
        deeper.last().map(|(at, _)| at)
    }

    /// The two lines between which it is a comment, a string or conditional.
    fn fence(&self) -> Option<Lines> {
        let (above, below) = (
            self.above().find(|(_, it)| !it.is_empty())?,
            self.below().next()?,
        );
        let encloses = |(opening, closing): &(&str, &str)| {
            let rest = above.1.trim_start().strip_prefix(opening);
            rest.is_some_and(|it| !it.contains(closing))
                && below.1.trim_start().starts_with(closing)
        };
        FENCES.iter().any(encloses).then_some((above.0, below.0))
    }
}
