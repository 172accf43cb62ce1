//! What an owner is told of a withdrawal: what goes, what stays, and what it cannot reach.

use std::collections::BTreeSet;

use okf_bundle::sources::{archive, path_of};
use okf_compile::wiki::Wiki;
use okf_stream::note;
use okf_text::text;

use super::going::Going;

/// So much of a sentence tells which is meant.
const QUOTED: usize = 200;
/// More sources than this that look alike are forms, and no versions.
const MOST_ALIKE: usize = 10;

/// Each statement stands after its page.
#[derive(Default)]
pub struct Account {
    /// The pages and kept copies that go.
    pub files: BTreeSet<String>,
    pub removed: Vec<(String, String)>,
    /// The statements that lose a citation, and keep others.
    pub weakened: Vec<(String, String)>,
    /// What a writer is to look at, by where in its page it stands.
    pub suspects: Vec<(String, &'static str)>,
    /// What people wrote into the flags that go.
    pub resolutions: BTreeSet<(String, String)>,
    /// The notes of reviewers that have the source's words, and go.
    pub notes: BTreeSet<(String, String)>,
    kept: BTreeSet<(String, String)>,
}

impl Account {
    /// Names some words of a person's, which stay.
    pub fn keep(&mut self, file: &str, words: String) {
        self.kept.insert((file.to_owned(), words));
    }

    /// Says it all, before anything is written. Once it `writes`, the source's words are not printed once more.
    pub fn tell(&self, wiki: &Wiki, going: &Going, writes: bool) {
        let root = &wiki.bundle.root;
        let quoted = |(file, words): &(String, String)| {
            format!(
                "{}: {}",
                root.show(file),
                text::shorten(&text::one_line(words), QUOTED)
            )
        };
        note(
            "a withdrawal cannot be undone. It also empties the journal, so nothing before it can be, and the cache, with all answers of models",
        );
        for leaving in going.sources.values() {
            note(format!(
                "withdraws {}",
                root.show_path(&leaving.found.path(root))
            ));
        }
        self.files
            .iter()
            .for_each(|file| note(format!("removes {}", root.show(file))));
        if writes {
            let [removed, weakened] =
                [&self.removed, &self.weakened].map(|it| text::count(it.len(), "sentence"));
            note(format!(
                "removes {removed}, and takes a citation from {weakened}"
            ));
        } else {
            self.removed
                .iter()
                .for_each(|it| note(format!("removes from {}", quoted(it))));
            self.weakened
                .iter()
                .for_each(|it| note(format!("takes a citation from {}", quoted(it))));
        }
        self.resolutions.iter().for_each(|it| {
            note(format!(
                "removes a flag that quotes it, and a person's reason for closing that, from {}",
                quoted(it)
            ))
        });
        for it in &self.notes {
            let place = if writes { root.show(&it.0) } else { quoted(it) };
            note(format!(
                "removes a reviewer's note that has its words, from {place}"
            ));
        }
        for of_page in self.suspects.chunk_by(|a, b| a.0 == b.0) {
            let spots =
                Vec::from_iter(BTreeSet::from_iter(of_page.iter().map(|it| it.1))).join(", ");
            note(format!(
                "leaves a repair task for what may have come from it in {}: {spots}",
                root.show(&of_page[0].0)
            ));
        }
        self.kept.iter().for_each(|it| {
            note(format!(
                "keeps what a person wrote, for you to look at, in {}",
                quoted(it)
            ))
        });
        for source in going.look_alikes(wiki).into_iter().take(MOST_ALIKE) {
            let shown = root.show_path(&path_of(root, source));
            note(format!(
                "keeps {shown}, which has nearly all the same words: withdraw it too, if it is another version"
            ));
        }
        tell_unreachable(wiki, going);
    }
}

fn tell_unreachable(wiki: &Wiki, going: &Going) {
    let root = &wiki.bundle.root;
    let on_disk =
        |path: std::path::PathBuf| archive::around(&path).map_or(path.clone(), ToOwned::to_owned);
    let files = BTreeSet::from_iter(going.files.iter().map(|it| on_disk(it.path(root))));
    for path in files.iter().filter(|it| it.exists()) {
        note(format!(
            "cannot reach the file {}: delete it, or move it out of the project",
            root.show_path(path)
        ));
    }
    if root.work_tree.is_some() {
        note(
            "cannot reach git's history, or other clones: commit this, rewrite the history with git filter-repo \
             (--invert-paths for the files, --replace-text for the sentences), and have everyone clone anew",
        );
    }
    note(
        "cannot reach a site that was published: do the repair tasks, run make site, publish that in its place, and ask search engines to drop the old pages",
    );
    note(
        "cannot reach saved changes, backups, or what a model's provider has kept: delete those, or ask for that",
    );
}
