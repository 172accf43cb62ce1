//! What a brief shows of the wiki beside its sources: the statements that they bear on.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;

use anyhow::Result;
use okf_ingest::catalogue::Entry;
use okf_ingest::source::Document;
use okf_recall::Bearing;

use super::excerpt::Excerpt;
use super::{Brief, related};

/// The bytes that the pages may have beside documents, however short: one page of minutes may touch thirty subjects.
pub const BESIDE_DOCUMENTS: usize = 11_000;
/// Talk says less for its size. Beside it they get so many bytes for each hundred, and at least so many.
const BESIDE_TALK: (usize, usize) = (65, 4000);
/// A page of up to this size is shown whole, where bytes are left for that.
const SMALL_PAGE: usize = 2000;
/// What a statement under `History` is worth, against one that still claims to hold.
const HISTORY_SHARE: f32 = 0.5;
/// So many of the pages that matter most have more of their leads shown.
const FIRST_PAGES: usize = 3;
/// So many statements are considered, however many fit.
const MOST_STATEMENTS: usize = 600;

/// The most bytes of pages beside some sources.
fn for_pages(sources: &[Document]) -> usize {
    let bytes: usize = sources.iter().map(|it| it.text.len()).sum();
    let (per_hundred, least) = BESIDE_TALK;
    (bytes * per_hundred / 100).max(if sources.iter().all(is_talk) {
        least
    } else {
        BESIDE_DOCUMENTS
    })
}

/// Minutes have a few lines that open with a name too, and in a chat most do.
fn is_talk(source: &Document) -> bool {
    let messages = source.messages();
    let lines = (1..)
        .zip(source.text.lines())
        .filter(|(_, text)| !text.trim().is_empty());
    let turns = lines
        .clone()
        .filter(|(line, _)| messages.starts_turn(*line) || messages.is_message(*line));
    turns.count() * 3 >= lines.count()
}

impl Brief<'_> {
    /// Adds the statements that some sources bear on, and then the titles of other pages. Each source has only the
    /// lines that were shown, and `resources` are what their claims are pinned to.
    pub(super) fn add_bearing(&mut self, sources: &[Document], resources: &[String]) -> Result<()> {
        let wiki = self.wiki;
        let entries: Vec<&Entry> = wiki.current_pages().collect();
        if entries.is_empty() {
            self.add_if_fits("# The wiki\n\nIt has no page yet.");
            return Ok(());
        }
        let files: Vec<&str> = entries.iter().map(|it| it.file.as_str()).collect();
        let bearing = okf_recall::bearing(&wiki.bundle, &files, sources);
        let about: String = sources.iter().map(|it| it.text.as_str()).collect();
        let mut scores = BTreeMap::new();
        for it in bearing.iter().rev() {
            scores.insert(files[it.page].to_owned(), it.worth / bearing[0].worth);
        }
        let related = related::ordered(wiki, &about, resources, &scores);
        let room = self.room * 7 / 8;
        let mut bytes = for_pages(sources).min(self.meter.bytes_in(room));
        loop {
            let (excerpts, spent) = self.choose(&files, &bearing, bytes)?;
            if excerpts.is_empty() || self.add_pages(excerpts, bytes - spent, room)? {
                break;
            }
            bytes = bytes * 4 / 5;
        }
        self.add_titles(&related);
        Ok(())
    }

    /// The worthiest statements that fit so many bytes, by their pages, and about how many bytes they take.
    fn choose(
        &self,
        files: &[&str],
        bearing: &[Bearing],
        bytes: usize,
    ) -> Result<(Vec<Excerpt>, usize)> {
        let mut ranked = bearing[..bearing.len().min(MOST_STATEMENTS)].to_vec();
        let mut pages = BTreeMap::new();
        for it in &mut ranked {
            let excerpt = match pages.entry(it.page) {
                Slot::Occupied(known) => known.into_mut(),
                Slot::Vacant(slot) => slot.insert(Excerpt::of(&self.wiki.bundle, files[it.page])?),
            };
            it.worth *= if excerpt.is_history(it.statement) {
                HISTORY_SHARE
            } else {
                1.0
            };
        }
        ranked.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        let (mut order, mut spent) = (Vec::new(), 0);
        for it in ranked {
            let Some(excerpt) = pages.get_mut(&it.page) else {
                continue;
            };
            let is_new = !order.contains(&it.page);
            if is_new && order.len() < FIRST_PAGES {
                excerpt.show_lead();
            }
            let frame = if is_new {
                excerpt.render(&mut Vec::new()).len()
            } else {
                0
            };
            let size = frame + excerpt.size_of(it.statement);
            if spent + size <= bytes {
                spent += size;
                excerpt.choose(it.statement);
                order.extend(is_new.then_some(it.page));
            }
        }
        Ok((
            order.iter().filter_map(|page| pages.remove(page)).collect(),
            spent,
        ))
    }

    /// Adds some pages if they fit the `room`. The small ones are whole, as far as `spare` bytes allow.
    fn add_pages(&mut self, excerpts: Vec<Excerpt>, mut spare: usize, room: usize) -> Result<bool> {
        let (mut whole, mut partial) = (Vec::new(), Vec::new());
        for excerpt in excerpts {
            let is_small = excerpt.page.body_text().len() <= 2 * SMALL_PAGE && spare > 0;
            let written =
                is_small.then(|| self.whole(&excerpt.file, &excerpt.page, &mut Vec::new()));
            let size = written
                .transpose()?
                .map(|it| it.len())
                .filter(|size| *size <= SMALL_PAGE);
            let more = size.map(|size| size.saturating_sub(excerpt.render(&mut Vec::new()).len()));
            match more.filter(|more| *more <= spare) {
                Some(more) => {
                    spare -= more;
                    whole.push(excerpt);
                }
                None => partial.push(excerpt),
            }
        }
        self.add_shown("What the wiki says already", &whole, &partial, room)
    }
}
