//! What a text costs in a brief, which has a budget of tokens and, for a shell, a most of bytes.

use okf_text::tokens;

/// Agents' shells cut the middle out of a longer output: Claude Code's past 30,000 characters.
pub const SHELL_BYTES: usize = 28_000;
/// The bytes in a token of English, about.
const TOKEN_BYTES: usize = 4;

/// It charges a text its tokens, or its share of the bytes where that is more, so that one budget keeps both limits.
#[derive(Clone, Copy)]
pub struct Meter {
    /// The budget, if that stands for `SHELL_BYTES` too.
    pub for_shell: Option<usize>,
}

impl Meter {
    /// The blank line after a text counts with it.
    fn share_of(self, text: &str) -> usize {
        ((text.len() + 2) * self.for_shell.unwrap_or(0)).div_ceil(SHELL_BYTES)
    }

    pub fn cost(self, text: &str) -> usize {
        self.share_of(text).max(tokens::count(text) + 1)
    }

    pub fn fits(self, text: &str, room: usize) -> bool {
        room > 0 && self.share_of(text) <= room && tokens::fits(text, room - 1)
    }

    /// About the most bytes that fit.
    pub fn bytes_in(self, room: usize) -> usize {
        let of_shell = self
            .for_shell
            .map_or(usize::MAX, |all| room * SHELL_BYTES / all.max(1));
        of_shell.min(room.saturating_mul(TOKEN_BYTES))
    }

    /// As much of the start of a text as fits. It ends at a break, if there is one.
    pub fn opening(self, text: &str, room: usize) -> &str {
        let start = &text[..text.floor_char_boundary(self.bytes_in(room).saturating_mul(2).max(8))];
        let mut budget = room.max(1);
        loop {
            let first = tokens::split(start, budget)
                .first()
                .copied()
                .unwrap_or_default();
            if budget == 1 || self.share_of(first) <= room {
                return first;
            }
            budget = (budget * 4 / 5).max(1);
        }
    }
}
