//! The brief of a repair: the statements to mend, in their page, and what has become of their evidence.

use anyhow::{Result, ensure};
use okf_bundle::Ledger;
use okf_bundle::ledger::{self, Successor};
use okf_bundle::wordings::{Spot, Wording};
use okf_evidence::Checked;
use okf_evidence::code::names::Gone;
use okf_text::markdown::escape;
use okf_text::text;

use super::Brief;
use super::excerpt::Excerpt;

/// A page of up to this size is shown whole.
pub const WHOLE_TO_MEND: usize = 4000;
/// So much of a statement tells which is meant.
const LONGEST_QUOTE: usize = 1000;

/// A statement to mend, and why.
enum Wanting<'a> {
    Overtaken(&'a str, &'a Successor),
    Unfounded(&'a Checked<'a>),
    Suspect(&'a Wording),
    /// It gives these names, and they are gone.
    Misnaming(&'a [Gone]),
}

impl Wanting<'_> {
    fn statement(&self) -> &str {
        match self {
            Wanting::Overtaken(statement, _) => statement,
            Wanting::Unfounded(claim) => &claim.statement,
            Wanting::Suspect(wording) => &wording.text,
            Wanting::Misnaming(gone) => gone.first().map_or("", |it| &it.statement),
        }
    }

    /// What a task knows it by.
    fn key(&self) -> String {
        match self {
            Wanting::Suspect(wording) => wording.key(),
            _ => ledger::statement_key(self.statement()),
        }
    }
}

/// How a writer mends what may have come from a withdrawn source.
fn mending_of(spot: Spot) -> &'static str {
    match spot {
        Spot::Name => "If the page no longer bears it out, rename the page with `okf-mv`.",
        Spot::Title | Spot::Description | Spot::Field => {
            "If the page no longer bears it out, send its frontmatter with a new one."
        }
        Spot::Heading | Spot::Address => {
            "Unless the sources that are left bear it out, send the page with another or none."
        }
        Spot::Markup => {
            "Unless the sources that are left bear it out, give it under `=== !retract ID`."
        }
        Spot::Sentence => {
            "Confirm it if the sources that are left bear it out, and else replace or retract it."
        }
    }
}

impl Brief<'_> {
    /// Adds as many of a page's statements to mend as fit. The others stay for the next task.
    pub(super) fn repair(&mut self, file: &str, only: &[String]) -> Result<()> {
        let page = self.wiki.bundle.read(file);
        let claims = self.claims(file, &page)?;
        let ledger = Ledger::load(&self.wiki.bundle, file)?;
        let (overtaken, suspects) = (ledger.overtaken(&page), ledger.suspects(file, &page));
        let mut all = Vec::from_iter(
            overtaken
                .iter()
                .map(|(old, new)| Wanting::Overtaken(old, new)),
        );
        all.extend(
            claims
                .iter()
                .filter(|it| it.needs_repair())
                .map(Wanting::Unfounded),
        );
        let gone = self
            .checker
            .names_gone(&self.wiki.bundle.root, &ledger.names, &page);
        all.extend(
            gone.chunk_by(|a, b| a.start == b.start)
                .map(Wanting::Misnaming),
        );
        let known = Vec::from_iter(all.iter().map(Wanting::key));
        all.extend(
            suspects
                .iter()
                .filter(|it| !known.contains(&it.key()))
                .map(Wanting::Suspect),
        );
        all.retain(|it| only.is_empty() || only.contains(&it.key()));
        let mut count = self.how_many_fit(file, &all)?;
        while !self.add_around(file, &all[..count])? {
            let path = self.wiki.root().show(file);
            ensure!(
                count > 1,
                "{path}: it does not fit this brief; raise --budget"
            );
            count /= 2;
        }
        let mut told = 0;
        for wanting in &all[..count] {
            let [what, evidence] = self.to_mend(file, wanting)?;
            let alone = format!("{what}\nThere is no room for its lines.");
            if !self.add_if_fits(&format!("{what}\n{evidence}"))
                && (told > 0 || !self.add_if_fits(&alone))
            {
                break;
            }
            told += 1;
        }
        if all[..told]
            .iter()
            .any(|it| matches!(it, Wanting::Suspect(_)))
        {
            self.add_if_fits(
                "If all that may have come from the withdrawn source can stay, decline.",
            );
        }
        if told < all.len() {
            self.add_if_fits(&format!(
                "There is no room here for {} more.",
                all.len() - told
            ));
        }
        Ok(())
    }

    /// At least one. A third of the room is kept for the page.
    fn how_many_fit(&self, file: &str, all: &[Wanting]) -> Result<usize> {
        let mut spent = 0;
        for (at, wanting) in all.iter().enumerate() {
            spent += self.meter.cost(&self.to_mend(file, wanting)?.concat());
            if spent > self.room * 2 / 3 {
                return Ok(at.max(1));
            }
        }
        Ok(all.len())
    }

    /// Adds the page if it is small, and else these statements of it with their neighbours.
    fn add_around(&mut self, file: &str, wanting: &[Wanting]) -> Result<bool> {
        let mut excerpt = [Excerpt::of(&self.wiki.bundle, file)?];
        let is_small = excerpt[0].page.body_text().len() <= WHOLE_TO_MEND;
        if is_small && self.add_shown("The page", &excerpt, &[], self.room / 2)? {
            return Ok(true);
        }
        let keys = Vec::from_iter(wanting.iter().map(|it| text::statement_key(it.statement())));
        let page = excerpt[0].page.clone();
        let (all, headings) = (page.claimable(), &page.body().headings);
        let section = |at: usize| {
            all.get(at)
                .map(|own| headings.partition_point(|it| it.span.start < own.span.start))
        };
        for at in (0..all.len()).filter(|at| keys.contains(&text::statement_key(&all[*at].text))) {
            let around =
                (at.saturating_sub(1)..=at + 1).filter(|near| section(*near) == section(at));
            around.for_each(|near| excerpt[0].choose(near));
        }
        self.add_shown("The page", &[], &excerpt, self.room / 2)
    }

    /// What a writer is told of one statement of a page, and the lines that go with that.
    fn to_mend(&self, file: &str, wanting: &Wanting) -> Result<[String; 2]> {
        let key = text::statement_key(wanting.statement());
        let at = self
            .numbered
            .iter()
            .position(|it| it.file == file && it.key() == key);
        let number = at.map_or(String::new(), |at| format!(" {{{}}}", at + 1));
        let quote = |statement: &str| escape::code(&text::shorten(statement, LONGEST_QUOTE));
        let old = quote(wanting.statement()) + &number;
        Ok(match wanting {
            Wanting::Overtaken(
                _,
                Successor {
                    page, statement, ..
                },
            ) => [
                format!(
                    "This has been overtaken: {old}\n{} now says: {}",
                    escape::code(page),
                    quote(statement)
                ),
                self.evidence_of(&format!("{page}.md"), statement)?,
            ],
            Wanting::Suspect(Wording { spot, text }) => {
                let (what, how) = (spot.name(), mending_of(*spot));
                let told = match text.is_empty() {
                    true => format!(
                        "The {what} went with a source that has been withdrawn. Give the page a new one."
                    ),
                    false
                        if self.wiki.bundle.read(file).keys_in_history().contains(&key)
                            && *spot == Spot::Sentence =>
                    {
                        format!(
                            "This stands in the history, and it or what replaced it may have come from a source that has been withdrawn: {old}\n\
                         If it holds again, retract it and add it where it belongs. If it is history still, confirm it."
                        )
                    }
                    false => format!(
                        "This {what} may have come from a source that has been withdrawn: {old}\n{how}"
                    ),
                };
                [
                    told,
                    if *spot == Spot::Sentence {
                        self.evidence_of(file, text)?
                    } else {
                        String::new()
                    },
                ]
            }
            Wanting::Misnaming(gone) => [
                format!("This names what is no longer there, so replace or retract it: {old}"),
                gone.iter().map(|it| format!("{}.\n", it.why)).collect(),
            ],
            Wanting::Unfounded(claim) => {
                let how = match claim.sentence {
                    Some(_) => "",
                    None => " It is no sentence of the page, so restate it there or retract it.",
                };
                [
                    format!("This claim needs mending: {old}{how}"),
                    self.evidence(claim),
                ]
            }
        })
    }
}
