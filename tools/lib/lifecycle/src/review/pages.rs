//! The answers that are about pages: an approval, an objection, and the side of a contradiction.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use okf_bundle::objection::Objection;
use okf_bundle::{Bundle, Ledger, Page, contradiction};
use okf_conflict::settling;
use okf_edit::{Plan, Stamp, front};
use okf_evidence::review::{self, Review, Reviews};
use okf_evidence::seal;
use okf_text::{paths, secrets, text};

use super::answers::{Approval, Choice, Return, Side};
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

    fn ensure_unchanged(&self, file: &str, seen: &str) -> Result<()> {
        let is_same = seal::of_page(&self.bundle, file, &self.page(file)?) == seen;
        ensure!(is_same, "{file} has changed since it was shown; {AGAIN}");
        Ok(())
    }

    /// Whether the reviewer has approved the page as it is.
    fn has_approved(&self, file: &str, page: &Page) -> bool {
        let reviews = Reviews::of(&self.bundle.root.page(file), page, None);
        let mut all = page.verifications().zip(reviews.each());
        all.any(|(it, review)| it.by == self.stamp.by && *review == Review::Holds)
    }

    pub fn approve(&self, plan: &mut Plan, answer: &Approval) -> Result<Taken> {
        let (file, page) = (&answer.page, self.page(&answer.page)?);
        let open = Ledger::load(&self.bundle, file)?.open_objections(&page);
        let planned = plan.page(file)?;
        let expiry = self.new_expiry(&planned, answer)?;
        if open.is_empty()
            && self.has_approved(file, &planned)
            && !(expiry.is_some() && answer.saw_expiry_of(&planned))
        {
            // The owner may have put the date off since this answer first landed.
            ensure!(
                expiry.is_none(),
                "this reviewer has approved it, and it has another date by now; okf-set changes that"
            );
            return Ok(Taken::Before);
        }
        let since = if open.is_empty() {
            "changed"
        } else {
            "changed or been sent back"
        };
        ensure!(
            seal::of_approval(&seal::of_page(&self.bundle, file, &page), &open) == answer.seen,
            "the page has {since} since it was shown; {AGAIN}"
        );
        ensure!(
            !page.has_other_header(),
            "its frontmatter is another tool's, and has no place for a review"
        );
        if let Some(at) = page.updated().filter(|at| *at > self.stamp.at) {
            bail!(
                "the page says that it was written at {at}, which is still to come, so no review can hold yet"
            );
        }
        let text = match expiry {
            Some(at) => front::set(&planned.text, "stale_after", at.to_string().as_str())?,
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

    /// The `stale_after` that an approval gives a page, unless it leaves the one that is there.
    fn new_expiry(&self, page: &Page, answer: &Approval) -> Result<Option<Timestamp>> {
        let (now, has_expired) = (self.stamp.at, page.is_stale(self.stamp.at));
        let is_as_shown = answer.saw_expiry_of(page);
        ensure!(
            is_as_shown || !has_expired,
            "its date of expiry has changed since it was shown; {AGAIN}"
        );
        let Some(day) = &answer.until else {
            ensure!(!has_expired, "the page has expired, so it needs a new date");
            return Ok(None);
        };
        let old = page
            .stale_after()
            .context("the page has no date of expiry to put off")?;
        let day: Date = day
            .parse()
            .ok()
            .context("its date is not of the form 2030-01-05")?;
        let start = day.to_zoned(TimeZone::UTC)?.timestamp();
        ensure!(start > now, "that day has come already");
        // Of the dates that two reviewers give, the earlier holds.
        Ok(Some(start).filter(|_| {
            old.ok()
                .is_none_or(|old| start < old || (is_as_shown && start != old))
        }))
    }

    pub fn send_back(&self, plan: &mut Plan, answer: &Return) -> Result<Taken> {
        let (file, note) = (&answer.page, tidy(&answer.note)?);
        ensure!(!note.is_empty(), "it needs a note");
        ensure!(
            self.page(file)?.is_open_to_writers(),
            "no writer may mend that page"
        );
        // One that a withdrawal has taken the words from no longer fits its key.
        let is_this = |(key, it): (&String, &Objection)| {
            it.by == self.stamp.by
                && it.round == answer.round
                && (it.note == note || it.key() != *key)
        };
        if plan.ledger(file)?.objections.iter().any(is_this) {
            return Ok(Taken::Before);
        }
        self.ensure_unchanged(file, &answer.seen)?;
        self.object(plan, file, &note, answer.round)
            .map(|()| Taken::Now)
    }

    fn object(&self, plan: &mut Plan, file: &str, note: &str, round: usize) -> Result<()> {
        let objection = Objection::new(
            &plan.page(file)?,
            &self.stamp.by,
            self.stamp.at,
            note,
            round,
        );
        plan.edit_ledger(file, |it| {
            _ = it.objections.insert(objection.key(), objection)
        })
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
            let round = plan.ledger(files[loser])?.objections.len();
            self.object(
                plan,
                files[loser],
                &format!("This page is contradicted. {because}"),
                round,
            )?;
        }
        Ok(Taken::Now)
    }
}
