//! Citations, wiki links, our own marks and block ids, replaced in a page's text before it is parsed.

use std::ops::Range;

use okf_evidence::Checked;
use okf_text::markdown::{BlockKind, Marker, Syntax};
use okf_text::text;

use super::{Body, Leads};
use crate::evidence::Evidence;
use crate::html::escape;

type Edits = Vec<(Range<usize>, String)>;

/// The id at the end of a line by which Obsidian links to its block.
pub fn block_id(line: &str) -> Option<&str> {
    let word = line.split_whitespace().next_back()?;
    let id = word.strip_prefix('^')?;
    (!id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')).then_some(word)
}

impl Body<'_> {
    pub(super) fn with_stand_ins(
        &mut self,
        span: Range<usize>,
        claims: &[(Checked, Evidence)],
    ) -> String {
        let page = &self.entry.page;
        let body = page.body();
        let mut edits = vec![
            (0..span.start, String::new()),
            (span.end..page.text.len(), String::new()),
        ];
        self.drop_listed_pages_that_are_withheld(&mut edits);
        edits.extend(
            body.comments
                .overlapping(span.clone())
                .iter()
                .map(|it| (it.clone(), String::new())),
        );
        self.mark_claims(claims, &mut edits);
        for link in body
            .links_in(span.clone())
            .iter()
            .filter(|link| link.syntax == Syntax::Wiki)
        {
            let is_embed = page.text[..link.span.start].ends_with('!');
            let html = if is_embed {
                self.embed(link)
            } else {
                self.wiki_link(link)
            };
            edits.push((
                link.span.start - usize::from(is_embed)..link.span.end,
                self.stand_in(html),
            ));
        }
        for (start, line) in text::lines_with_offsets(&page.text[..span.end], span.start) {
            let end = start + line.trim_end().len();
            if let Some(id) = block_id(line).filter(|_| !body.hidden.contains(end - 1)) {
                let anchor = if self.is_embedded {
                    String::new()
                } else {
                    format!("<span id=\"{id}\"></span>")
                };
                edits.push((end - id.len()..end, self.stand_in(anchor)));
            }
            let prices = prices_in(line)
                .map(|at| start + at)
                .filter(|at| !body.hidden.contains(*at));
            edits.extend(prices.map(|at| (at..at + 1, "\\$".to_owned())));
        }
        // Of two edits that start together the longer must win.
        edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        edits.dedup_by(|later, kept| !kept.0.is_empty() && later.0.start == kept.0.start);
        text::splice(&page.text, edits)
    }

    /// The page of a source lists those that draw on it, which its author did not choose to name.
    fn drop_listed_pages_that_are_withheld(&self, edits: &mut Edits) {
        let (page, site) = (&self.entry.page, self.printer.site);
        let Ok(Some(region)) = okf_edit::region::find(page, okf_ingest::catalogue::LISTING) else {
            return;
        };
        for link in page.body().links_in(region.inner) {
            if site
                .bundle
                .resolve(&self.entry.at.file, link)
                .is_none_or(|target| site.number(&target.file).is_none())
            {
                edits.push((
                    text::whole_lines(&page.text, link.span.clone()),
                    String::new(),
                ));
            }
        }
    }

    fn mark_claims(&mut self, claims: &[(Checked, Evidence)], edits: &mut Edits) {
        let page = &self.entry.page;
        let body = page.body();
        let mut replaced = std::collections::BTreeSet::new();
        for (number, (claim, evidence)) in (1..).zip(claims) {
            let Some(sentence) = &claim.sentence else {
                continue;
            };
            let tone = serde_json::json!(evidence.badge.tone);
            let button = self.stand_in(format!(
                "<button class={tone} data-cite=\"{number}\" popovertarget=\"okf:claim-{number}\" aria-label=\"Evidence {number}: {}\"></button>",
                evidence.badge.text
            ));
            edits.push(match sentence.block.kind {
                BlockKind::Code => (
                    sentence.span.end..sentence.span.end,
                    format!("\n\n{button}\n"),
                ),
                _ => (
                    sentence.end_of_words(&page.text)..sentence.end_of_words(&page.text),
                    button,
                ),
            });
            replaced.extend(sentence.markers.iter().map(|it| it.span.start));
        }
        let is_replaced =
            |marker: &Marker| self.is_embedded || replaced.contains(&marker.span.start);
        let (gone, kept): (Vec<&Marker>, Vec<&Marker>) =
            body.markers.iter().partition(|it| is_replaced(it));
        for marker in &gone {
            let start = page.text[..marker.span.start].trim_end_matches(' ').len();
            edits.push((start..marker.span.end, String::new()));
        }
        for marker in kept.iter().filter(|it| !it.is_footnote) {
            let label = &page.text[marker.label.clone()];
            let note = format!(
                " <small class=\"aside\">({})</small>",
                escape(crate::evidence::without_folders(label))
            );
            edits.push((marker.span.clone(), self.stand_in(note)));
        }
        for footnote in &body.footnotes {
            let is_used = kept
                .iter()
                .any(|it| page.text[it.label.clone()].eq_ignore_ascii_case(&footnote.label));
            let only_names_source = page.sources().any(|it| it.id == Some(&footnote.label));
            // One that a button stands for may quote its source, or give the heading of that.
            let is_public = |link| matches!(self.leads(link), Leads::To(_) | Leads::Near(_));
            let links = body.links_in(footnote.span.clone());
            let is_remark = !only_names_source && !links.is_empty() && links.iter().all(is_public);
            if self.is_embedded || (!is_used && !is_remark) {
                edits.push((footnote.span.clone(), String::new()));
            }
        }
    }
}

/// The dollar signs of a line that stand before an amount, and open no formula. The rule is Pandoc's.
fn prices_in(line: &str) -> impl Iterator<Item = usize> {
    let is_amount =
        |at: usize| line[at + 1..].starts_with(|c: char| c.is_ascii_digit() || c == '?');
    let closes = move |at: usize| !line[..at].ends_with(' ') && !is_amount(at);
    line.match_indices('$')
        .map(|(at, _)| at)
        .filter(move |&at| {
            is_amount(at)
                && !line[..at].ends_with(['\\', '$'])
                && !line[at + 1..]
                    .find('$')
                    .is_some_and(|next| closes(at + 1 + next))
        })
}
