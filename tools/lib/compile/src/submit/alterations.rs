//! A person's sentence that a reply keeps in words, and changes in meaning.

use okf_bundle::{Author, Bundle, Claim, Page, Statement, links};

use okf_text::text;
use rustc_hash::FxHashMap;

use super::draft::Draft;

/// What a sentence says, beyond what its key has.
struct Meaning {
    /// Its letters in their case, less the first, since `5 mW` is not `5 MW`.
    letters: String,
    is_ticked: bool,
    /// Of a row: the key of the head of its table.
    head: Option<String>,
    /// The addresses and the pages that it links to.
    targets: Vec<String>,
}

impl Meaning {
    /// A link may be added.
    fn is_kept_by(&self, new: &Meaning) -> bool {
        (&self.letters, self.is_ticked, &self.head) == (&new.letters, new.is_ticked, &new.head)
            && self.targets.iter().all(|it| new.targets.contains(it))
    }
}

/// The claims of a person's that a page still has, but with another meaning or in fewer places.
pub fn of<'a>(bundle: &Bundle, draft: &'a Draft) -> Vec<&'a Claim> {
    let is_guarded = |claim: &&Claim| {
        claim.author == Author::Person
            && ![&draft.retracted, &draft.outdated]
                .iter()
                .any(|it| it.contains(&claim.key()))
    };
    let mut guarded = Vec::from_iter(draft.before.claims.all.iter().filter(is_guarded));
    let Some(old) = draft.before.page.as_ref().filter(|_| !guarded.is_empty()) else {
        return Vec::new();
    };
    let old = meanings(bundle, &draft.file, old);
    let new = meanings(bundle, &draft.file, &draft.page);
    guarded.retain(|claim| {
        let Some((old, new)) = old.get(&claim.key()).zip(new.get(&claim.key())) else {
            return false;
        };
        let is_kept = |old: &Meaning| new.iter().any(|new| old.is_kept_by(new));
        new.len() < old.len() || !old.iter().all(is_kept)
    });
    guarded
}

/// By the key of each sentence of a page: what it means in each place where it stands.
fn meanings(bundle: &Bundle, file: &str, page: &Page) -> FxHashMap<String, Vec<Meaning>> {
    let to_web = page.links().iter().filter(|it| links::has_scheme(&it.href));
    let mut targets = Vec::from_iter(to_web.map(|link| (link.span.start, link.href.clone())));
    for (link, target) in bundle.links(file, page) {
        if bundle.position(&target.file).is_some() {
            targets.push((link.span.start, target.file));
        }
    }
    let mut meanings = FxHashMap::<String, Vec<Meaning>>::default();
    for sentence in page.statements() {
        let letters = sentence.text.chars().filter(|c| c.is_alphanumeric());
        let own = targets.iter().filter(|(at, _)| sentence.span.contains(at));
        let lead = &page.text[..sentence.span.start];
        let meaning = Meaning {
            letters: letters.skip(1).collect(),
            is_ticked: lead.ends_with("[x] ") || lead.ends_with("[X] "),
            head: key_of_head(page, &sentence),
            targets: own.map(|(_, target)| target.clone()).collect(),
        };
        let key = text::statement_key(&sentence.text);
        meanings.entry(key).or_default().push(meaning);
    }
    meanings
}

fn key_of_head(page: &Page, row: &Statement) -> Option<String> {
    let head = page.body().head_of(row.block)?;
    let cells = page.text[head.span.clone()].trim().trim_matches('|');
    Some(text::statement_key(cells))
}
