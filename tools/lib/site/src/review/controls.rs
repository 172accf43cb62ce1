//! The forms by which a reviewer answers. Each holds its answer as `okf-review` reads it, less what the reviewer types.

use std::path::Path;

use okf_bundle::contradiction::{self, Flag};
use okf_bundle::{Ledger, Lines};
use okf_evidence::seal;
use okf_text::paths;
use serde::Serialize;
use serde_json::{Value, json};

use crate::site::Site;

/// One question, of whose forms a reviewer sends one.
#[derive(Serialize)]
pub struct Controls {
    /// What the browser keeps the answer under.
    key: String,
    /// What the list of answers calls it.
    about: String,
    forms: Vec<Form>,
}

#[derive(Serialize)]
struct Form {
    answer: String,
    button: String,
    /// What the list of answers says once it is chosen.
    says: String,
    field: Option<Field>,
    /// What a form is folded away behind, if it is not the usual answer.
    summary: Option<&'static str>,
}

#[derive(Default, Serialize)]
struct Field {
    /// Its key in the answer.
    name: &'static str,
    label: &'static str,
    value: String,
    /// The instant from which it is asked for, if that has not come yet.
    from: Option<String>,
}

impl Form {
    fn new(answer: Value, button: impl Into<String>, says: impl Into<String>) -> Form {
        Form {
            answer: answer.to_string(),
            button: button.into(),
            says: says.into(),
            field: None,
            summary: None,
        }
    }

    fn asking(
        self,
        summary: Option<&'static str>,
        name: &'static str,
        label: &'static str,
    ) -> Form {
        Form {
            summary,
            field: Some(Field {
                name,
                label,
                ..Field::default()
            }),
            ..self
        }
    }
}

impl Controls {
    /// Approve, or send back.
    pub fn of_page(site: &Site, number: usize) -> Option<Controls> {
        let entry = &site.entries[number];
        let (page, seen) = (
            &entry.at.file,
            entry
                .seal
                .as_ref()
                .filter(|_| entry.page.is_open_to_writers())?,
        );
        let in_sight = seal::of_approval(seen, &entry.standing.objections);
        let mut approval = json!({ "answer": "approve", "page": page, "seen": in_sight });
        if let Some(expiry) = entry.page.front.text_of("stale_after") {
            approval["expiry"] = expiry.into();
        }
        let mut approve = Form::new(approval, "Approve", "Approved");
        let round = Ledger::load(site.bundle, page).ok()?.objections.len();
        approve.field = entry.page.stale_after().map(|_| Field {
            name: "until",
            label: "It has expired. When should it be checked next?",
            from: site.expiry_to_come(entry).map(|it| it.to_string()),
            ..Field::default()
        });
        let send_back = Form::new(
            json!({ "answer": "send-back", "page": page, "seen": seen, "round": round }),
            "Send back",
            "Sent back",
        );
        Some(Controls {
            key: format!("page {page}"),
            about: entry.title.clone(),
            forms: vec![
                approve,
                send_back.asking(
                    Some("Something is wrong"),
                    "note",
                    "What should the writer mend?",
                ),
            ],
        })
    }

    /// The same, for a question that an approval does not answer.
    pub fn without_approval(&mut self) {
        self.forms.retain(|it| it.summary.is_some());
    }

    /// The side that holds, of a flag that the first of two pages has. None for another tool's, which we cannot close.
    pub fn of_flag(site: &Site, numbers: [usize; 2], flag: &Flag) -> Option<Controls> {
        let [page, other] = numbers.map(|it| &site.entries[it]);
        let (seen, other_seen) = (page.seal.as_ref()?, other.seal.as_ref()?);
        // What is published has lost its comments and secrets, and the answer is held against the disk.
        let on_disk = contradiction::listed_flags(&site.bundle.read(&page.at.file));
        on_disk
            .iter()
            .find(|it| it.with == flag.with && it.key() == flag.key())?;
        let form = |holds: &str, words: String| {
            let answer = json!({
                "answer": "choose", "page": page.at.file, "seen": seen, "other": other.at.file, "other_seen": other_seen,
                "flag": flag.key(), "holds": holds,
            });
            Form::new(answer, &words, &words)
        };
        let names = match page.title == other.title {
            _ if numbers[0] == numbers[1] => ["The first".to_owned(), "The second".to_owned()],
            true => [page, other].map(|it| format!("“{}”", it.at.id())),
            false => [page, other].map(|it| format!("“{}”", it.title)),
        };
        let files = [&page.at.file, &other.at.file];
        Some(Controls {
            key: format!(
                "flag {} {} {}",
                files[0].min(files[1]),
                files[0].max(files[1]),
                flag.key()
            ),
            about: format!("{} against {}", page.title, other.title),
            forms: vec![
                form("page", format!("{} is right", names[0])),
                form("other", format!("{} is right", names[1])),
                form("both", "Both are right".into()).asking(
                    Some("They do not conflict"),
                    "note",
                    "Why can both be right?",
                ),
            ],
        })
    }

    /// What some lines of a source should say. `standing` is a correction of them that may still hold.
    pub fn of_lines(
        site: &Site,
        path: &Path,
        lines: Lines,
        standing: Option<&str>,
    ) -> Option<Controls> {
        // The folders of a source beyond the project are not published.
        let source = site.gate.location(path).filter(|it| !paths::leaves(it))?;
        let text = site
            .assessor
            .checker()
            .source(&site.bundle.root, path)
            .ok()?;
        let answer = json!({ "answer": "correct", "source": source, "lines": lines, "seen": seal::of_lines(&text, lines)? });
        let label = "What should these lines say? They are overruled whole, so repeat what is right in them.";
        let summary = standing.is_none().then_some("The source itself is wrong");
        let button = if standing.is_some() {
            "This is what holds"
        } else {
            "Correct the source"
        };
        let mut form = Form::new(answer, button, "Corrected").asking(summary, "statement", label);
        form.field
            .iter_mut()
            .for_each(|it| it.value = standing.unwrap_or_default().to_owned());
        let about = format!("{source}, {}", crate::evidence::lines_in_words(lines));
        Some(Controls {
            key: format!("lines {about}"),
            about,
            forms: vec![form],
        })
    }
}
