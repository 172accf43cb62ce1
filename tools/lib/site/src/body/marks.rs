//! Citations, wiki links, our own marks and block ids, replaced in a page's text before it is parsed.

use std::collections::BTreeSet;
use std::ops::Range;

use okf_evidence::Checked;
use okf_text::markdown::{self, BlockKind, Footnote, Marker, Spans, Syntax};
use okf_text::text;

use super::blocks::{self, block_id};
use super::notes::Numbers;
use super::{Body, Leads, drawn, heading_words};
use crate::evidence::{Evidence, without_folders};
use crate::html::escape;

type Edits = Vec<(Range<usize>, String)>;

impl<'a> Body<'a> {
    pub(super) fn with_stand_ins(
        &mut self,
        span: Range<usize>,
        claims: &[(Checked, Evidence)],
    ) -> String {
        let page = &self.entry.page;
        let mut edits = vec![
            (0..span.start, String::new()),
            (span.end..page.text.len(), String::new()),
        ];
        self.drop_listed_pages_that_are_withheld(&mut edits);
        for comment in page.body().comments.overlapping(span.clone()) {
            edits.push((comment.clone(), String::new()));
        }
        if self.is_embedded() {
            edits.extend(blocks::margins(page, span.clone()).map(|it| (it, String::new())));
        }
        for formula in blocks::formulas(page)
            .into_iter()
            .filter(|it| span.contains(&it.start))
        {
            let drawn = drawn::formula(&blocks::tex_of(page, formula.clone()), true);
            edits.push((formula, self.stand_in(drawn)));
        }
        let sentences = claims.iter().flat_map(|(claim, _)| &claim.sentence);
        let replaced = sentences.flat_map(|it| it.markers).map(|it| it.span.start);
        let kept = self.mark_citations(
            &replaced.chain(self.stray_citations()).collect(),
            &mut edits,
        );
        self.numbers = Numbers::new(page, &Vec::from_iter(claims.iter().map(|it| &it.0)), &kept);
        if !self.is_embedded() {
            self.mark_claims(claims, &mut edits);
        }
        self.drop_footnotes(&kept, &mut edits);
        self.mark_links(span.clone(), &mut edits);
        self.mark_block_ids_and_prices(span, &mut edits);
        // Of two edits that start together the longer must win.
        edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        edits.dedup_by(|later, kept| !kept.0.is_empty() && later.0.start == kept.0.start);
        text::splice(&page.text, edits)
    }

    /// Replaces wiki links and embeds. Cleaning leaves nothing of a player or a frame, so a link is put in front of one.
    fn mark_links(&mut self, span: Range<usize>, edits: &mut Edits) {
        let page = &self.entry.page;
        // What is not shown must not use up the embeds of the page.
        let dropped = Spans::new(edits.iter().map(|(span, _)| span.clone()).collect());
        for link in page
            .body()
            .links_in(span)
            .iter()
            .filter(|it| !dropped.contains(it.span.start))
        {
            let Range { start, end } = link.span;
            let tag = page.text[start..end]
                .strip_prefix('<')
                .and_then(|it| it.split_whitespace().next());
            let (span, html) = match link.syntax {
                Syntax::Wiki if page.text[..start].ends_with('!') => {
                    (start - 1..end, self.embed(link))
                }
                Syntax::Wiki => (start..end, self.wiki_link(link)),
                _ if tag
                    .is_some_and(|it| text::is_among("video audio source iframe embed", it)) =>
                {
                    let words = text::shorten(without_folders(&link.href), 80);
                    (start..start, self.follow(link).around(&words) + " ")
                }
                _ => continue,
            };
            edits.push((span, self.stand_in(html)));
        }
    }

    fn mark_block_ids_and_prices(&mut self, span: Range<usize>, edits: &mut Edits) {
        let page = &self.entry.page;
        let hidden = &page.body().hidden;
        for (start, line) in text::lines_with_offsets(&page.text[..span.end], span.start) {
            let end = start + line.trim_end().len();
            if let Some(id) = block_id(line).filter(|_| !hidden.contains(end - 1)) {
                let anchor = if self.is_embedded() {
                    String::new()
                } else {
                    format!("<span id=\"{id}\"></span>")
                };
                edits.push((end - id.len()..end, self.stand_in(anchor)));
            }
            let prices = prices_in(line).map(|at| start + at);
            for at in prices.filter(|at| !hidden.contains(*at)) {
                edits.push((at..at + 1, "\\$".to_owned()));
            }
        }
    }

    /// The page of a source lists those that draw on it, which its author did not choose to name.
    fn drop_listed_pages_that_are_withheld(&self, edits: &mut Edits) {
        let (page, site) = (&self.entry.page, self.printer.site);
        let Ok(Some(region)) = okf_edit::region::find(page, okf_ingest::catalogue::LISTING) else {
            return;
        };
        for link in page.body().links_in(region.inner) {
            let target = self.resolve(link);
            if target.is_none_or(|target| site.number(&target.file).is_none()) {
                let lines = text::whole_lines(&page.text, link.span.clone());
                edits.push((lines, String::new()));
            }
        }
    }

    /// Puts a button after each claim.
    fn mark_claims(&mut self, claims: &[(Checked, Evidence)], edits: &mut Edits) {
        for (number, (claim, evidence)) in self.numbers.of_claims.clone().into_iter().zip(claims) {
            let Some(sentence) = &claim.sentence else {
                continue;
            };
            let tone = serde_json::json!(evidence.badge.tone);
            let button = self.stand_in(format!(
                "<button class={tone} data-cite=\"{number}\" popovertarget=\"okf:claim-{number}\" aria-label=\"Evidence {number}: {}\"></button>",
                evidence.badge.text
            ));
            let (at, button) = match sentence.block.kind {
                BlockKind::Code => (sentence.span.end, format!("\n\n{button}\n")),
                _ => (sentence.end_of_words(&self.entry.page.text), button),
            };
            edits.push((at..at, button));
        }
    }

    /// The starts of the markers that stand in no sentence, and so have no button, but whose footnote is not to be shown:
    /// it may quote a source, or only a footnote that is itself unused refers to it.
    fn stray_citations(&self) -> Vec<usize> {
        let (page, body) = (&self.entry.page, self.entry.page.body());
        let is_in_text = |marker: &Marker| {
            let block = body.blocks_in(0..marker.span.start + 1).last();
            block.is_some_and(|it| {
                it.span.contains(&marker.span.start) && it.kind != BlockKind::TableHead
            })
        };
        let around = |marker: &Marker| {
            body.footnotes
                .iter()
                .find(|it| it.span.contains(&marker.span.start))
        };
        let is_used = |footnote: &Footnote| {
            let mut markers = body.markers.iter().filter(|it| around(it).is_none());
            markers.any(|it| {
                body.footnote_of(&page.text, it)
                    .is_some_and(|it| it.span == footnote.span)
            })
        };
        let is_stray = |marker: &&Marker| {
            let cites = body
                .footnote_of(&page.text, marker)
                .is_some_and(|it| self.may_quote(it));
            cites || around(marker).is_some_and(|it| !is_used(it))
        };
        let outside = body.markers.iter().filter(|it| !is_in_text(it));
        outside.filter(is_stray).map(|it| it.span.start).collect()
    }

    /// Whether a footnote is that of a source, or links to something that is not published.
    fn may_quote(&self, footnote: &Footnote) -> bool {
        let page = &self.entry.page;
        let is_public = |link| matches!(self.leads(link), Leads::To(_) | Leads::Near(_));
        page.source_with_id(&footnote.label).is_some()
            || !page
                .body()
                .links_in(footnote.span.clone())
                .iter()
                .all(is_public)
    }

    /// Takes out the markers that are `replaced`, and shows other citations as asides. Gives the markers that stay.
    fn mark_citations(&mut self, replaced: &BTreeSet<usize>, edits: &mut Edits) -> Vec<&'a Marker> {
        let page = &self.entry.page;
        let is_replaced = |marker: &&Marker| replaced.contains(&marker.span.start);
        let (gone, kept): (Vec<_>, Vec<_>) = page.body().markers.iter().partition(is_replaced);
        for marker in gone {
            let start = page.text[..marker.span.start].trim_end_matches(' ').len();
            edits.push((start..marker.span.end, String::new()));
        }
        for marker in &kept {
            let words = match page.body().footnote_of(&page.text, marker) {
                _ if !marker.is_footnote => {
                    without_folders(&page.text[marker.label.clone()]).to_owned()
                }
                // The notes of an embed would share their numbers with those of its host.
                Some(footnote) if self.is_embedded() => {
                    let (_, words) = page.text[footnote.span.clone()]
                        .split_once("]:")
                        .unwrap_or_default();
                    heading_words(&markdown::plain_text(words))
                }
                _ => continue,
            };
            let note = format!(" <small class=\"aside\">({})</small>", escape(&words));
            edits.push((marker.span.clone(), self.stand_in(note)));
        }
        kept
    }

    /// Takes out each footnote that no marker in `kept` uses, unless it is a remark.
    fn drop_footnotes(&self, kept: &[&Marker], edits: &mut Edits) {
        let page = &self.entry.page;
        let body = page.body();
        for footnote in &body.footnotes {
            let mut labels = kept.iter().map(|marker| &page.text[marker.label.clone()]);
            let is_used = labels.any(|label| label.eq_ignore_ascii_case(&footnote.label));
            // One that a button stands for may quote its source, or give the heading of that.
            let is_remark =
                !body.links_in(footnote.span.clone()).is_empty() && !self.may_quote(footnote);
            if self.is_embedded()
                || !(is_used || (is_remark && self.numbers.of_note(&footnote.label).is_some()))
            {
                // The blank line below it may be all that ends the footnote above.
                edits.push((footnote.span.clone(), "\n".to_owned()));
            }
        }
    }
}

/// The dollar signs of a line that stand before an amount, and open no formula. The rule is Pandoc's.
fn prices_in(line: &str) -> impl Iterator<Item = usize> {
    let is_amount =
        |at: usize| line[at + 1..].starts_with(|c: char| c.is_ascii_digit() || c == '?');
    let closes = move |at: usize| !line[..at].ends_with(' ') && !is_amount(at);
    let opens = move |at: usize| {
        line[at + 1..]
            .find('$')
            .is_some_and(|next| closes(at + 1 + next))
    };
    let signs = line.match_indices('$').map(|(at, _)| at);
    signs.filter(move |&at| is_amount(at) && !line[..at].ends_with(['\\', '$']) && !opens(at))
}
