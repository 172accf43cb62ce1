//! What a reviewer is shown of one page: what others have said of it, what has changed, and the controls.

use okf_bundle::objection::Objection;
use okf_text::{secrets, time};
use serde::Serialize;

use super::controls::Controls;
use super::since::Since;
use crate::templates::Printer;
use crate::trust;

#[derive(Serialize)]
pub struct Sheet {
    /// Who sent it back and when, with the note.
    objections: Vec<(String, String)>,
    pub since: Option<Since>,
    pub controls: Controls,
}

fn told(objection: &Objection) -> (String, String) {
    let when = time::parse_instant(&objection.at).map(|at| format!(" on {}", trust::day(at)));
    let head = format!(
        "{} sent it back{}",
        trust::who(&objection.by),
        when.unwrap_or_default()
    );
    (head, secrets::mask(&objection.note).into_owned())
}

impl Sheet {
    /// None unless the site is built for a review, and a person can answer for this page.
    pub fn of(printer: &Printer, number: usize) -> Option<Sheet> {
        let entry = &printer.site.entries[number];
        Some(Sheet {
            controls: Controls::of_page(printer.site, number)?,
            objections: entry.standing.objections.iter().map(told).collect(),
            since: Since::of(printer, entry),
        })
    }
}
