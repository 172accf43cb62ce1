//! The answers that are about pages: an approval, an objection, and the side of a contradiction.

use anyhow::{Context, Result, bail, ensure};
use okf_bundle::objection::Objection;
use okf_bundle::{Bundle, Ledger, Page, contradiction};
use okf_conflict::settling;
use okf_edit::{Plan, Stamp, front};
use okf_evidence::review::{self, Review, Reviews};
use okf_evidence::seal;
use okf_text::{paths, secrets, text, time};

use super::answers::{Choice, Side};
use super::{AGAIN, Taken};

/// A note is quoted whole in a brief.
const LONGEST_NOTE: usize = 2000;

/// Where one reviewer's answers are held against the wiki as it is on disk, whatever the others have planned.
pub struct Desk<'a> {
    pub bundle: Bundle,
    pub stamp: &'a Stamp,
}

/// A note as it is kept.
fn tidy(note: &str) -> Result<String> {
    ensure!(
        note.chars().count() <= LONGEST_NOTE,
        "a note has at most {LONGEST_NOTE} letters"
    );
    if let Some(secret) = secrets::find(note).first() {
        bail!("its note has {}", secret.kind);
    }
    Ok(Vec::from_iter(note.trim().lines().map(text::one_line)).join("\n"))
}

impl Desk<'_> {
    fn page(&self, file: &str) -> Result<Page> {
        ensure!(
            paths::is_concept(file) && self.bundle.position(file).is_some(),
            "{} has no such page; if it has moved, {AGAIN}",
            self.bundle.root.shown
        );
        let page = self.bundle.read(file);
        ensure!(
            page.error.is_none(),
            "{file} cannot be read; okf-lint says why"
        );
        Ok(page)
    }

    fn seal(&self, file: &str, page: &Page) -> String {
        seal::of_page(&self.bundle.root.page(file), page)
    }

    fn ensure_unchanged(&self, file: &str, seen: &str) -> Result<()> {
        let is_same = self.seal(file, &self.page(file)?) == seen;
        ensure!(is_same, "{file} has changed since it was shown; {AGAIN}");
        Ok(())
    }

    /// Whether the reviewer has approved the page as it is, and until that day.
    fn has_approved(&self, file: &str, page: &Page, until: Option<&str>) -> bool {
        let reviews = Reviews::of(&self.bundle.root.page(file), page, None);
        let mut all = page.verifications().zip(reviews.each());
        all.any(|(it, review)| it.by == self.stamp.by && *review == Review::Holds)
            && until.is_none_or(|day| page.stale_after() == Some(time::parse_instant(day)))
    }

    pub fn approve(
        &self,
        plan: &mut Plan,
        file: &str,
        seen: &str,
        until: Option<&str>,
    ) -> Result<Taken> {
        let page = self.page(file)?;
        let open = Ledger::load(&self.bundle, file)?.open_objections(&page);
        let is_as_seen = seal::of_approval(&self.seal(file, &page), &open) == seen;
        let planned = plan.page(file)?;
        if open.is_empty() && self.has_approved(file, &planned, until) {
            return Ok(Taken::Before);
        }
        let since = if open.is_empty() {
            "changed"
        } else {
            "changed or been sent back"
        };
        ensure!(
            is_as_seen,
            "the page has {since} since it was shown; {AGAIN}"
        );
        let text = match until {
            Some(day) => front::set(
                &planned.text,
                "stale_after",
                self.new_expiry(&page, day)?.as_str(),
            )?,
            None if page.is_stale(self.stamp.at) => {
                bail!("the page has expired, so it needs a new date")
            }
            None => planned.text,
        };
        let entry = review::entry(
            &self.bundle.root.page(file),
            &Page::parse(text.clone()),
            self.stamp,
        );
        plan.write(file, front::add(&text, "verified", entry)?)?;
        Ok(Taken::Now)
    }

    /// The instant at which a day starts, as the format writes it.
    fn new_expiry(&self, page: &Page, day: &str) -> Result<String> {
        ensure!(
            page.stale_after().is_some(),
            "the page has no date of expiry to put off"
        );
        let day: jiff::civil::Date = day
            .parse()
            .ok()
            .context("its date is not of the form 2030-01-05")?;
        let start = day.to_zoned(jiff::tz::TimeZone::UTC)?.timestamp();
        ensure!(start > self.stamp.at, "that day has come already");
        Ok(start.to_string())
    }

    pub fn send_back(&self, plan: &mut Plan, file: &str, seen: &str, note: &str) -> Result<Taken> {
        let note = tidy(note)?;
        ensure!(!note.is_empty(), "it needs a note");
        let page = self.page(file)?;
        let ledger = Ledger::load(&self.bundle, file)?;
        let is_known = ledger
            .objections
            .values()
            .any(|it| it.by == self.stamp.by && it.note == note);
        if is_known && self.seal(file, &page) != seen {
            return Ok(Taken::Before);
        }
        self.ensure_unchanged(file, seen)?;
        ensure!(page.is_open_to_writers(), "no writer may mend that page");
        self.object(plan, file, &note)
    }

    fn object(&self, plan: &mut Plan, file: &str, note: &str) -> Result<Taken> {
        let objection = Objection::new(&plan.page(file)?, &self.stamp.by, self.stamp.at, note);
        if plan.ledger(file)?.objections.contains_key(&objection.key()) {
            return Ok(Taken::Before);
        }
        plan.edit_ledger(file, |it| {
            _ = it.objections.insert(objection.key(), objection)
        })?;
        Ok(Taken::Now)
    }

    pub fn choose(&self, plan: &mut Plan, choice: &Choice) -> Result<Taken> {
        let (files, note) = ([choice.page.as_str(), &choice.other], tidy(&choice.note)?);
        self.page(files[0])?;
        let page = plan.page(files[0])?;
        let entries = page.front.list(contradiction::KEY);
        let mut flags = contradiction::listed_flags(&page).into_iter().zip(entries);
        let (flag, entry) = flags
            .rfind(|(flag, _)| {
                let other = flag
                    .with
                    .as_ref()
                    .map(|it| self.bundle.flagged_page(files[0], it));
                flag.key() == choice.flag && other.as_deref() == Some(files[1])
            })
            .context("the page has no such flag")?;
        let (verdict, loser) = match choice.holds {
            Side::Both => ("Both hold.".to_owned(), None),
            Side::Page if files[0] == files[1] => {
                ("The first statement holds.".to_owned(), Some(1))
            }
            Side::Other if files[0] == files[1] => {
                ("The second statement holds.".to_owned(), Some(0))
            }
            Side::Page => (format!("What {} says holds.", paths::id(files[0])), Some(1)),
            Side::Other => (format!("What {} says holds.", paths::id(files[1])), Some(0)),
        };
        let because = text::one_line(&format!("{verdict} {note}"));
        if !flag.open {
            let said = ["resolved_by", "resolution"].map(|key| entry.text_of(key));
            ensure!(
                said == [Some(&*self.stamp.by), Some(&because)],
                "it has been settled since it was shown"
            );
            return Ok(Taken::Before);
        }
        ensure!(
            loser.is_some() || !note.is_empty(),
            "it needs a note on why both hold"
        );
        self.ensure_unchanged(files[0], &choice.seen)?;
        self.ensure_unchanged(files[1], &choice.other_seen)?;
        settling::close_between(
            plan,
            &self.bundle,
            files,
            Some(&choice.flag),
            &because,
            self.stamp,
        )?;
        if let Some(loser) = loser
            && plan.page(files[loser])?.is_open_to_writers()
            && !settling::overrule(plan, files, &flag, loser)?
        {
            self.object(
                plan,
                files[loser],
                &format!("This page is contradicted. {because}"),
            )?;
        }
        Ok(Taken::Now)
    }
}
