//! Finding the sentence of a page that makes a claim.

use std::cell::OnceCell;

use okf_bundle::{Claim, Page, Placement, Statement};
use okf_text::language::Language;
use okf_text::markdown::BlockKind;
use okf_text::{markdown, text};
use rustc_hash::FxHashMap;

/// A shorter excerpt would be found in some sentence by chance.
const SHORTEST_EXCERPT: usize = 8;

/// The statements of a page, by what they say.
pub(crate) struct Sentences<'a> {
    pub all: Vec<Statement<'a>>,
    text: &'a str,
    keys: Vec<String>,
    first_with_key: FxHashMap<String, usize>,
    /// The keys joined, and where each ends.
    joined: OnceCell<(String, Vec<usize>)>,
}

impl<'a> Sentences<'a> {
    pub fn of(page: &'a Page) -> Sentences<'a> {
        let all = page.claimable();
        let keys: Vec<String> = all.iter().map(|it| text::statement_key(&it.text)).collect();
        let places = keys.iter().cloned().enumerate().rev();
        Sentences {
            first_with_key: places.map(|(at, key)| (key, at)).collect(),
            all,
            text: &page.text,
            keys,
            joined: OnceCell::new(),
        }
    }

    /// The first sentence that says what the one at this place does.
    pub fn first_like(&self, at: usize) -> usize {
        self.first_with_key[&self.keys[at]]
    }

    /// A sentence that has been added to is no longer the one that was pinned.
    pub fn of_claim(&self, claim: &Claim) -> Option<usize> {
        match claim.placement() {
            Placement::Sentence => {
                let statement = &claim.statement;
                let found = self
                    .exactly(statement)
                    .or_else(|| self.reformatted(statement));
                found.or_else(|| self.cut_otherwise(statement))
            }
            Placement::Excerpt | Placement::Loose => self.find(&claim.statement),
        }
    }

    /// The sentence in which a statement ends, if that was stored before the sentences of its language were known:
    /// "März 2021." of "am 3. März 2021.", or two in Hindi that were taken for one.
    fn cut_otherwise(&self, statement: &str) -> Option<usize> {
        let key = text::statement_key(statement);
        let ends_in_it = |it: &Statement| {
            let mut tails = it
                .text
                .match_indices(". ")
                .map(|(at, _)| &it.text[at + 1..]);
            tails.any(|tail| text::statement_key(tail) == key)
                && !Language::by_words(&it.text).is_english()
        };
        let parts = markdown::sentences(statement).into_iter();
        let places = Option::<Vec<usize>>::from_iter(parts.map(|it| self.exactly(&statement[it])));
        let last = places
            .filter(|it| it.is_sorted_by(|a, b| a + 1 == *b))
            .and_then(|mut it| it.pop());
        last.or_else(|| self.all.iter().position(ends_in_it))
    }

    /// The block that is this code, after a formatter has been over it.
    fn reformatted(&self, code: &str) -> Option<usize> {
        let is_it = |it: &Statement| {
            let fence = self.text[it.block.span.clone()].lines().next();
            let language = fence.unwrap_or_default().trim_matches(['`', '~', ' ']);
            let key = |code: &str| match language {
                "md" | "markdown" => code_key(&markdown::gist(code)),
                _ => code_key(code),
            };
            it.block.kind == BlockKind::Code && key(&it.text) == key(code)
        };
        self.all.iter().position(is_it)
    }

    /// The sentence that is this statement, which may have markup.
    pub fn exactly(&self, statement: &str) -> Option<usize> {
        let with_words = |words: &str| {
            let key = text::statement_key(words);
            self.first_with_key.get(&key).copied()
        };
        with_words(statement).or_else(|| with_words(&markdown::plain_text(statement)))
    }

    /// The sentence that is this statement, or else the one in which it ends.
    pub fn find(&self, statement: &str) -> Option<usize> {
        self.exactly(statement).or_else(|| {
            let key = text::statement_key(&markdown::plain_text(statement));
            let (joined, ends) = self.joined.get_or_init(|| {
                let ends = self.keys.iter().scan(0, |end, key| {
                    *end += key.len() + 1;
                    Some(*end)
                });
                (self.keys.join("."), ends.collect())
            });
            let matches = joined
                .match_indices(&key)
                .filter(|_| key.len() >= SHORTEST_EXCERPT);
            // "It costs 4" is no excerpt of "It costs 40".
            let is_whole = |end: &usize| !joined[*end..].starts_with(|c: char| c.is_ascii_digit());
            let end = matches.map(|(at, _)| at + key.len()).find(is_whole)?;
            Some(ends.partition_point(|it| *it <= end))
        })
    }
}

/// Code without what Prettier adds or drops besides spaces and quotes: semicolons, closing commas, and the brackets
/// around an arrow function's one parameter.
fn code_key(code: &str) -> String {
    let mut key = text::statement_key(code).replace(';', "");
    for closer in [")", "]", "}"] {
        key = key.replace(&format!(",{closer}"), closer);
    }
    let bare = |piece: &str| {
        let (before, name) = piece.strip_suffix(")=>")?.rsplit_once('(')?;
        let is_name = name.chars().all(char::is_alphanumeric);
        is_name.then(|| format!("{before}{name}=>"))
    };
    let pieces = key.split_inclusive("=>");
    pieces
        .map(|it| bare(it).unwrap_or_else(|| it.to_owned()))
        .collect()
}

/// The claims whose sentence stood in the page when they were pinned, and does not now.
pub fn detached<'a>(page: &Page, claims: &'a [Claim]) -> Vec<&'a Claim> {
    let sentences = Sentences::of(page);
    let is_detached = |claim: &&Claim| {
        claim.placement() != Placement::Loose && sentences.of_claim(claim).is_none()
    };
    claims.iter().filter(is_detached).collect()
}
