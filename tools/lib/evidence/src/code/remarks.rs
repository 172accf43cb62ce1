//! Changes to code that leave a claim as true as it was: those to its comments, docstrings, annotations and layout.

use std::sync::Arc;

use okf_bundle::resource::{ALL_LINES, overlap};
use okf_bundle::{Author, Citation, Claim, Lines, Root};
use okf_outline::tokens::{self, Token, Tokens};
use okf_text::markdown::sentences;
use okf_text::text;

use super::implied;
use super::said::{self, Terms};
use crate::{Checker, Found, Piece, State};

/// Some lines of one version of a file.
pub(super) struct Stretch {
    tokens: Arc<Tokens>,
    lines: Lines,
}

impl Checker {
    /// Where changed evidence is now, if the change cannot have made its claim untrue. It takes `okf-code`, and the old
    /// text from git.
    pub fn unharmed(&self, root: &Root, claim: &Claim, piece: &Piece) -> Option<Found> {
        let pinned = piece
            .pinned
            .as_ref()
            .filter(|_| claim.author != Author::Import)?;
        let found = &piece.found;
        let has_changed = found.state == State::Unresolved || found.reason.is_none();
        // The piece may be stale for what the page quotes of it, while its pin holds.
        let is_lost = || self.check_as_written(root, pinned).state >= State::Stale;
        (piece.is_lost() && has_changed && found.correction.is_none() && is_lost()).then_some(())?;
        let (old, new) = (self.as_pinned(root, pinned)?, self.as_found(root, piece)?);
        // The name must be that of these very lines, and of no twin of them.
        let is_its_name = |name: &str| {
            old.tokens
                .outline
                .find(name)
                .is_ok_and(|(_, lines)| overlap(lines, old.lines))
        };
        piece.symbol().is_none_or(is_its_name).then_some(())?;
        let terms = said::set_of(&claim.statement);
        let is_unharmed = match tokens::are_alike(old.code(), new.code()) {
            true => !old.has_lost_words(&new, &terms, pinned.is_implied),
            false => pinned.is_implied && old.differs_only_apart_from(&new, &terms, pinned),
        };
        let lines = pinned.resource.lines.map(|_| new.lines);
        let moved = Found::at(State::Moved, found.path.as_ref()?, lines);
        let moved = self.with_correction(root, moved, &claim.statement);
        (is_unharmed && moved.state == State::Moved).then_some(moved)
    }

    /// Some evidence as git has it from before it changed.
    pub(super) fn as_pinned(&self, root: &Root, pinned: &Citation) -> Option<Stretch> {
        let path = pinned.resource.path(root).ok()?;
        okf_outline::kinds::is_code(&path.to_string_lossy()).then_some(())?;
        let (text, lines) =
            self.last_seen(root, pinned, |old, lines| Some((old.unmasked(), lines)))?;
        Some(Stretch {
            tokens: self.readings.tokens(&path, &text)?,
            lines: lines.unwrap_or(ALL_LINES),
        })
    }

    /// Some evidence as it is. A symbol is found by its name.
    pub(super) fn as_found(&self, root: &Root, piece: &Piece) -> Option<Stretch> {
        let path = piece.found.path.as_ref()?;
        let tokens = self
            .readings
            .tokens(path, &self.source(root, path).ok()?.unmasked())?;
        let lines = match (piece.symbol(), piece.resource.lines) {
            (Some(name), _) => {
                tokens
                    .outline
                    .find(name)
                    .ok()
                    .filter(|(it, _)| it.name == name)?
                    .1
            }
            (None, Some(_)) => piece.found.lines?,
            (None, None) => ALL_LINES,
        };
        Some(Stretch { tokens, lines })
    }

    /// The name of the symbol that some evidence is now. Lines that have moved may be in another class, or in a renamed one.
    pub(crate) fn name_now(&self, root: &Root, piece: &Piece) -> Option<String> {
        let (name, path) = (piece.symbol()?, piece.found.path.as_ref()?);
        let renamed = || {
            let tokens = self
                .readings
                .tokens(path, &self.source(root, path).ok()?.unmasked())?;
            let (outline, own) = (&tokens.outline, okf_outline::own_name(name));
            let is_there = |it: &&okf_outline::Symbol| {
                it.is_called(own)
                    && piece
                        .found
                        .lines
                        .is_some_and(|lines| overlap(lines, it.span()))
            };
            let mut there = outline.symbols.iter().filter(is_there);
            there
                .clone()
                .all(|it| it.name != name)
                .then(|| Some(there.next()?.name.clone()))?
        };
        // Only a member's name depends on what stands around its lines.
        Some(
            name.contains('.')
                .then(renamed)
                .flatten()
                .unwrap_or_else(|| name.to_owned()),
        )
    }

    /// The lines that changed evidence has now. Those of a symbol may be more or fewer than a diff would say.
    pub(crate) fn lines_now(&self, root: &Root, piece: &Piece) -> Option<Lines> {
        let symbol = piece.symbol().and_then(|_| self.as_found(root, piece));
        symbol.map(|it| it.lines).or(piece.found.lines)
    }
}

impl Stretch {
    fn code(&self) -> &[Token] {
        self.tokens.code_on(self.lines)
    }

    /// Whether its code has a name, or else one of its annotations does.
    pub(super) fn has_name(&self, name: &str) -> bool {
        let types = self.tokens.remarks_on(self.lines).filter(|it| it.is_type);
        let mut texts = self
            .code()
            .iter()
            .map(|it| &it.text)
            .chain(types.map(|it| &it.text));
        texts.any(|text| said::has_name(text, name))
    }

    /// The sentences of its comments and docstrings, however they are wrapped.
    fn prose(&self) -> Vec<String> {
        let (mut paragraphs, mut end) = (String::new(), 0);
        for remark in self.tokens.remarks_on(self.lines).filter(|it| !it.is_type) {
            paragraphs.extend((remark.lines.0 > end + 1).then_some('\n'));
            end = remark.lines.1;
            let numbered = (remark.lines.0..).zip(remark.text.lines());
            for (_, line) in numbered.filter(|(at, _)| overlap((*at, *at), self.lines)) {
                let words =
                    line.trim_matches(|c: char| c.is_whitespace() || "/*#!:\"'".contains(c));
                // A list, such as that of the parameters, has no full stops to go by.
                let opens = words.is_empty()
                    || line
                        .trim_start_matches([' ', '\t', '*', '/'])
                        .starts_with([':', '@', '-']);
                paragraphs.extend([if opens { "\n" } else { " " }, words]);
            }
        }
        let cut = |it: &str| {
            Vec::from_iter(
                sentences(it)
                    .into_iter()
                    .map(|span| text::one_line(&it[span])),
            )
        };
        paragraphs.lines().flat_map(cut).collect()
    }

    /// The names in each of its annotations.
    fn types(&self) -> Vec<Vec<String>> {
        let types = self.tokens.remarks_on(self.lines).filter(|it| it.is_type);
        types.map(|it| tokens::type_names(&it.text)).collect()
    }

    /// Whether an annotation has changed or gone from which a sentence may have these terms, or into one that has them.
    fn has_lost_type(&self, new: &Stretch, drawn: &Terms) -> bool {
        let (mut lost, mut gained) = (Vec::new(), new.types());
        for old in self.types() {
            match gained.iter().position(|it| *it == old) {
                Some(at) => _ = gained.swap_remove(at),
                None => lost.push(old),
            }
        }
        // A sentence says "an integer" for `int`, and "optional" for `None`.
        let is_drawn = |term: &String| {
            let spells_out =
                |it: &String| it == term || (term.len() > 2 && it.starts_with(term.as_str()));
            drawn.iter().any(spells_out) || (term == "none" && drawn.contains("option"))
        };
        let changed = lost.iter().chain(&gained).flatten();
        !lost.is_empty()
            && changed
                .flat_map(|it| said::terms(it))
                .any(|it| is_drawn(&it))
    }

    /// Whether a sentence with these terms may have drawn on a remark that is not as it was in the `new` version.
    fn has_lost_words(&self, new: &Stretch, terms: &Terms, is_implied: bool) -> bool {
        let code = Vec::from_iter(self.code().iter().map(|it| it.text.as_str())).join(" ");
        let (in_code, prose) = (said::set_of(&code), new.prose());
        let drawn = terms - &in_code;
        let left = said::set_of(&prose.join(" "));
        let was_drawn_on = |sentence: &String| {
            let own = &said::set_of(sentence) - &in_code;
            let shared = Vec::from_iter(own.intersection(&drawn));
            // One word in common is chance, unless it has gone altogether or is much of the remark.
            let is_telling = |it: &&String| !left.contains(*it) || own.len() <= 2;
            shared.len() > 1
                || (!is_implied && shared.iter().any(is_telling))
                || self.code().is_empty()
        };
        self.has_lost_type(new, &drawn)
            || self
                .prose()
                .iter()
                .filter(|it| !prose.contains(it))
                .any(was_drawn_on)
    }

    /// Whether it is a long function, and no line of it that differs in the `new` version has any of these terms.
    fn differs_only_apart_from(&self, new: &Stretch, terms: &Terms, pinned: &Citation) -> bool {
        let symbol = pinned
            .symbol
            .as_ref()
            .and_then(|it| self.tokens.outline.find(it).ok());
        let is_long = symbol.is_some_and(|(it, _)| {
            let (from, to) = implied::body(it);
            !it.is_value() && to - from >= implied::SHORT
        });
        let [old, new] = [self, new].map(|it| {
            let lines = it.code().chunk_by(|a, b| a.lines.0 == b.lines.0);
            let spelled =
                |line: &[Token]| Vec::from_iter(line.iter().map(|it| it.text.as_str())).join(" ");
            Vec::from_iter(lines.map(|line| (line[0].depth, spelled(line))))
        });
        let changes = similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new);
        let changes = changes
            .iter()
            .filter(|it| it.tag() != similar::DiffTag::Equal);
        let mut changed =
            changes.flat_map(|it| old[it.old_range()].iter().chain(&new[it.new_range()]));
        is_long && changed.all(|(_, line)| said::set_of(line).is_disjoint(terms))
    }
}
