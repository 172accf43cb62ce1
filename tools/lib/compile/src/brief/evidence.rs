//! The lines that a claim cites, as a brief shows them.

use anyhow::Result;
use okf_bundle::Lines;
use okf_bundle::sources::corrections::Correction;
use okf_evidence::{Checked, Piece, State};
use okf_text::markdown::escape;
use okf_text::{analyse, text, tokens};

use super::Brief;
use super::reading::numbered;
use super::symbols::former;
use crate::inline;

/// The most lines shown of one piece of evidence, and about the most bytes.
const EVIDENCE_LINES: usize = 30;
const EVIDENCE_BYTES: usize = 4000;
/// However many lines there are, each may have so many bytes.
const LEAST_LINE: usize = 200;

impl Brief<'_> {
    /// The lines that a statement of a page cites.
    pub(super) fn evidence_of(&self, file: &str, statement: &str) -> Result<String> {
        let page = self.wiki.bundle.read(file);
        let claims = self.claims(file, &page)?;
        let key = text::statement_key(statement);
        let claim = claims.iter().find(|claim| claim.key() == key);
        Ok(claim.map_or(String::new(), |claim| self.evidence(claim)))
    }

    /// The lines that a claim cites. Of changed ones, what they said and what stands around them now.
    pub(super) fn evidence(&self, claim: &Checked) -> String {
        let shown = |piece: &Piece| {
            let name = escape::code(&inline::as_found(self.wiki, piece).to_string());
            if piece.is_implied() && claim.state() >= State::Stale && !piece.is_lost() {
                return String::new();
            }
            if let Some(correction) = &piece.found.correction {
                return self.overruled(piece, correction, &name, &claim.statement);
            }
            let shown = match self.changed_code(piece, &name, &claim.statement) {
                Some(changed) => changed,
                None if piece.symbol().is_some() && claim.state() >= State::Stale => {
                    return format!("{name} is as it was.\n");
                }
                None => self.lines_of(piece, &name, &claim.statement),
            };
            let why = piece
                .is_implied()
                .then(|| format!("The cited code uses {name}.\n"));
            match self.text.contains(&shown) {
                true => format!("{}{name} is shown above.\n", why.unwrap_or_default()),
                false => why.unwrap_or_default() + &shown,
            }
        };
        claim.pieces.iter().map(shown).collect()
    }

    /// The correction of some cited lines, and those of them that still stand.
    fn overruled(
        &self,
        piece: &Piece,
        correction: &Correction,
        name: &str,
        statement: &str,
    ) -> String {
        let cite = escape::code(&inline::of_correction(self.wiki, correction).to_string());
        let said = escape::code_block("", &correction.statement);
        let told = format!(
            "{name} rests on lines that were corrected {}. Cite {cite}, which says:\n{said}\n",
            escape::inline(&correction.signature())
        );
        let (root, path) = (self.wiki.root(), piece.found.path.as_ref());
        let is_overruled = |lines: &Lines| {
            path.is_some_and(|path| {
                self.checker
                    .overruled(root, path)
                    .iter()
                    .any(|it| it.covers(*lines))
            })
        };
        let Some((path, (from, to))) = path.zip(piece.found.lines.filter(|it| !is_overruled(it)))
        else {
            return told;
        };
        let text = self.text_at(path).unwrap_or_default();
        format!(
            "{told}Its lines now read:\n{}\n",
            clipped(&text, &[(from, to.min(from + EVIDENCE_LINES))], statement)
        )
    }

    /// The lines of a long symbol that have the most of a statement's words: some of its head and doc, and more of its body.
    fn telling_lines(&self, piece: &Piece, text: &str, statement: &str) -> Vec<Lines> {
        let (from, to) = piece.found.lines.unwrap_or_default();
        let file = self.wiki.repository().file(&piece.resource.name());
        let symbol = file.and_then(|it| it.around((to, to)));
        let head_end = symbol
            .map_or(from, |it| it.head_end)
            .clamp(from, to.max(from));
        let parts = [
            ((from, head_end), EVIDENCE_LINES / 3),
            ((head_end + 1, to), EVIDENCE_LINES),
        ];
        parts
            .map(|(lines, most)| likest_lines(text, lines, most, statement))
            .into()
    }

    fn lines_of(&self, piece: &Piece, name: &str, statement: &str) -> String {
        let found = &piece.found;
        let lost = piece.pinned.as_ref().filter(|_| piece.is_lost());
        let before = lost.and_then(|pinned| self.checker.said_before(self.wiki.root(), pinned));
        let before = before.map_or(String::new(), |it| {
            format!(
                "{name} said:\n{}\n",
                former(&likest(&it, EVIDENCE_BYTES / 2, statement))
            )
        });
        let is_resolved = found.state != State::Unresolved;
        let path = found.path.as_ref().filter(|_| is_resolved);
        let Some(text) = path.and_then(|path| self.text_at(path)) else {
            let why = found.reason.as_deref().unwrap_or("it is no file");
            return format!("{before}{name} cannot be read: {why}.\n");
        };
        let (from, to) = found.lines.unwrap_or((1, EVIDENCE_LINES));
        if piece.symbol().is_some() && to > from + EVIDENCE_LINES {
            let shown = clipped(
                &text,
                &self.telling_lines(piece, &text, statement),
                statement,
            );
            return format!("{before}{name} says:\n{shown}\n");
        }
        let to = to.min(from + EVIDENCE_LINES);
        let margin = if found.state == State::Stale { 2 } else { 0 };
        let lines = (from.saturating_sub(margin), to + margin);
        format!(
            "{before}{name} says:\n{}\n",
            clipped(&text, &[lines], statement)
        )
    }
}

/// The run of about `most` among some lines that has the most of a statement's words.
fn likest_lines(text: &str, (from, to): Lines, most: usize, statement: &str) -> Lines {
    let lines = Vec::from_iter(text.lines());
    let last = to.saturating_sub(most).max(from);
    let runs = (from..last)
        .step_by(most / 3)
        .chain([last])
        .map(|start| (start, to.min(start + most)));
    let share = |run: Lines| {
        let shown = lines.get(run.0.saturating_sub(1)..lines.len().min(run.1));
        (
            analyse::share_in(statement, &shown.unwrap_or_default().join("\n")),
            run,
        )
    };
    let best = runs.map(share).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or((from, to), |(_, run)| run)
}

/// Some lines with their numbers. Of one that is too long, only the part that is most like the statement.
pub fn clipped(text: &str, ranges: &[Lines], statement: &str) -> String {
    let last = ranges.iter().map(|(_, to)| *to).max().unwrap_or(0);
    let is_shown = |number: usize| {
        ranges
            .iter()
            .any(|(from, to)| (*from..=*to).contains(&number))
    };
    let lines = Vec::from_iter(
        (1..=last)
            .zip(text.lines())
            .map(|(number, line)| if is_shown(number) { line } else { "" }),
    );
    let sizes = Vec::from_iter(lines.iter().map(|line| line.len()).filter(|size| *size > 0));
    let is_short = sizes.iter().sum::<usize>() <= EVIDENCE_BYTES;
    let most = if is_short {
        usize::MAX
    } else {
        LEAST_LINE.max(EVIDENCE_BYTES / sizes.len())
    };
    let lines = Vec::from_iter(lines.iter().map(|line| likest(line, most, statement)));
    numbered(&lines.join("\n"), ranges)
}

/// The stretch of about `most` bytes that has the most of a statement's words.
fn likest(text: &str, most: usize, statement: &str) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    // Two neighbouring halves, so that a sentence which one cut parts is whole in some stretch.
    let halves = tokens::split_roughly(text, most / 4);
    let stretches = halves.windows(2).map(<[&str]>::concat);
    let scored = stretches.map(|it| (analyse::share_in(statement, &it), it));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    format!("… {} …", best.unwrap_or_default().1.trim())
}
