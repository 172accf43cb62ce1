//! The note with which a person sends a page back. It is a writer's task until the page changes, and then a person's
//! until someone approves the page.

use serde::{Deserialize, Serialize};

use crate::meta::Trust;
use crate::{Ledger, Page, ledger};

/// One note, as the ledger of its page keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objection {
    pub by: String,
    pub at: String,
    pub note: String,
    /// The fingerprint of the page that was sent back.
    pub page: String,
    /// How many reviews by people that page had. They tell which came later, where two clocks may not.
    reviews: usize,
    /// How many objections the page had had when it was shown. It tells a note that is given again from one that is sent again.
    pub round: usize,
}

fn reviews_by_people(page: &Page) -> usize {
    let all = page.verifications();
    all.filter(|it| it.trust() == Trust::HumanReviewed).count()
}

impl Objection {
    /// One against the page as it is now.
    pub fn new(page: &Page, by: &str, at: jiff::Timestamp, note: &str, round: usize) -> Objection {
        Objection {
            by: by.to_owned(),
            at: at.to_string(),
            note: note.to_owned(),
            round,
            page: page.fingerprint(),
            reviews: reviews_by_people(page),
        }
    }

    /// The same, against a page that has taken in the text of its own.
    pub fn carried_to(self, page: &Page) -> Objection {
        Objection {
            page: page.fingerprint(),
            reviews: reviews_by_people(page),
            ..self
        }
    }

    /// The same words of one person in one round have one key, whenever they land.
    pub fn key(&self) -> String {
        ledger::key(&format!(
            "{}\n{}\n{}\n{}",
            self.by, self.page, self.round, self.note
        ))
    }

    /// Whether the page still says what it said when it was sent back.
    pub fn is_unheeded(&self, page: &Page) -> bool {
        self.page == page.fingerprint()
    }
}

impl Ledger {
    /// The objections since which no person has approved the page, the oldest first.
    pub fn open_objections(&self, page: &Page) -> Vec<Objection> {
        let all = self.objections.values();
        let mut open = Vec::from_iter(
            all.filter(|it| reviews_by_people(page) <= it.reviews)
                .cloned(),
        );
        open.sort_by(|a, b| a.at.cmp(&b.at));
        open
    }
}
