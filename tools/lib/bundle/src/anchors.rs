//! What may follow `#` in a link to a page.

use std::sync::OnceLock;

use okf_text::{markdown, text};
use rustc_hash::FxHashSet;

use crate::Page;

/// The places in a page that a link can name.
pub struct Anchors {
    /// Of headings, HTML tags and `^blocks`, in lower case.
    exact: FxHashSet<String>,
    headings: Vec<String>,
    /// Obsidian names a heading by its words. Few other wikis do, so these keys are made on demand.
    heading_keys: OnceLock<FxHashSet<String>>,
}

impl Anchors {
    /// Parses the page, unless that is done.
    pub fn of(page: &Page) -> Anchors {
        let body = page.body();
        let mut exact: FxHashSet<String> = body.anchors().into_iter().collect();
        exact.extend(body.html_ids.iter().map(|id| text::fold_case(id)));
        for heading in &body.headings {
            if let Some(named) = heading.text.trim_end().strip_suffix('}')
                && let Some((title, id)) = named.rsplit_once("{#")
            {
                exact.extend([markdown::anchor(title), text::fold_case(id)]);
            }
        }
        let last_words = text::lines_with_offsets(&page.text, page.body_start)
            .filter_map(|(_, line)| line.split_whitespace().next_back());
        let blocks = last_words.filter(|word| word.starts_with('^'));
        exact.extend(blocks.map(text::fold_case));
        Anchors {
            exact,
            headings: body.headings.iter().map(|it| it.text.clone()).collect(),
            heading_keys: OnceLock::new(),
        }
    }

    /// Whether a link with this fragment leads somewhere. `loosely`, it may name headings by their words.
    pub(crate) fn have(&self, fragment: &str, loosely: bool) -> bool {
        let fragment = text::fold_case(fragment);
        let is_of_range = |byte: u8| byte.is_ascii_digit() || b"-l".contains(&byte);
        let is_line = fragment.strip_prefix('l').is_some_and(|rest| {
            rest.starts_with(|c: char| c.is_ascii_digit()) && rest.bytes().all(is_of_range)
        });
        let is_heading = |words: &str| self.heading_keys().contains(&text::name_key(words));
        let id = fragment.trim_start_matches("user-content-");
        self.exact.contains(id)
            || is_line
            || fragment == "top"
            || (loosely && fragment.split('#').all(is_heading))
    }

    /// Whether every one of these is among those of `later` too.
    pub fn are_kept_in(&self, later: &Anchors) -> bool {
        self.exact.is_subset(&later.exact) && self.heading_keys().is_subset(later.heading_keys())
    }

    fn heading_keys(&self) -> &FxHashSet<String> {
        self.heading_keys
            .get_or_init(|| self.headings.iter().map(|it| text::name_key(it)).collect())
    }
}
