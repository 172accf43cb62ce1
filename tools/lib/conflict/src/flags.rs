//! Raising contradiction flags and closing them on review, always on both pages.

use anyhow::{Context, Result, ensure};
use okf_bundle::contradiction::{self, Flag, KEY, Severity};
use okf_bundle::{Bundle, Page, PageRef, Roots, Statement, ledger};
use okf_edit::front::{self, Step};
use okf_edit::{Plan, Stamp};
use okf_stream::{Record, note};
use okf_text::yaml::Node;
use okf_text::{paths, text};
use serde::Deserialize;

use crate::lifecycle::{self, Ruling, State};
use crate::pairs::{Newer, Pair};
use crate::signals::{self, Signal};
use crate::{holding, queue};

/// The answer of `okf-llm judge`.
#[derive(Deserialize)]
struct Judged {
    verdict: String,
    #[serde(default)]
    reason: String,
}

fn read_judgement(answer: &str, newer: Option<Newer>) -> Result<(Ruling, String)> {
    let Judged { verdict, reason } =
        serde_json::from_str(answer).context("not an answer of okf-llm judge")?;
    let older = newer.map(|newer| usize::from(newer == Newer::This));
    let ruling = Ruling::named(&verdict, older).context("not a verdict of okf-llm judge")?;
    Ok((ruling, text::one_line(&reason)))
}

/// Whether a flag on one page is about another.
pub(crate) fn is_between(bundle: &Bundle, flag: &Flag, file: &str, other: &str) -> bool {
    let with = flag.with.as_ref();
    with.is_some_and(|with| bundle.flagged_page(file, with) == other)
}

/// For each side, the flag that its page has on the pair, and the place of that among the page's flags.
type Known = [Option<(usize, Flag)>; 2];

/// A pair, with what was made of it.
pub struct Conflict {
    /// Each page, with its statement.
    pub sides: [(String, String); 2],
    pub record: Record,
    ruling: Ruling,
    reason: String,
}

/// How a pair stands once it is recorded.
#[derive(Default)]
pub struct Standing {
    pub is_open_and_hard: bool,
    pub is_new: bool,
}

impl Conflict {
    /// A writer's ruling on two statements, each with its page.
    pub fn ruled(sides: [(String, String); 2], ruling: Ruling, reason: &str) -> Conflict {
        Conflict {
            sides,
            record: Record::default(),
            ruling,
            reason: text::one_line(reason),
        }
    }

    /// None for a pair that gives no reason to touch a page or, if verdicts are kept, a ledger.
    pub fn read(
        record: Record,
        at: &PageRef,
        roots: &mut Roots,
        keeps_verdicts: bool,
    ) -> Result<Option<Conflict>> {
        let pair: Pair = record.parse("pair")?;
        let is_review = pair.signals.contains(&Signal::Flagged);
        let (ruling, reason) = match record.raw("answer") {
            Some(answer) => read_judgement(answer.get(), pair.newer)?,
            None if signals::is_conflict(&pair.signals) => (
                Ruling::Conflict(Severity::Soft),
                format!("the same statement but for a {}", pair.signals[0]),
            ),
            None => (Ruling::Unjudged, String::new()),
        };
        let is_kept = keeps_verdicts && matches!(ruling, Ruling::NoConflict | Ruling::Said);
        if !is_review && !is_kept && !matches!(ruling, Ruling::Conflict(_) | Ruling::Superseded(_))
        {
            return Ok(None);
        }
        let other = roots.locate(&pair.other.path, Some(&at.root.shown))?;
        ensure!(
            paths::is_concept(&at.file) && paths::is_concept(&other.file),
            "a pair is about two concepts"
        );
        Ok(Some(Conflict {
            sides: [
                (at.file.clone(), pair.this.statement),
                (other.file, pair.other.statement),
            ],
            record,
            ruling,
            reason,
        }))
    }

    /// Whether it came from a scan, and no judge has seen it.
    pub fn is_by_code(&self) -> bool {
        self.record.raw("other").is_some() && self.record.raw("answer").is_none()
    }

    pub fn alarm(&self) -> String {
        let [(page, statement), (other, other_statement)] = &self.sides;
        format!(
            "hard contradiction: {page} says \"{statement}\", {other} says \"{other_statement}\"; correct one, then run okf-flag --resolve"
        )
    }

    /// The place and state of this pair among the flags of a page.
    fn find(&self, plan: &mut Plan, bundle: &Bundle, side: usize) -> Result<Option<(usize, Flag)>> {
        let (file, statement) = &self.sides[side];
        let (other, other_statement) = &self.sides[1 - side];
        let says = |flagged: &Option<String>, statement: &str| {
            flagged.as_deref().map(text::statement_key) == Some(text::statement_key(statement))
        };
        let is_this = |flag: &Flag| {
            let has =
                |own, theirs| says(&flag.statement, own) && says(&flag.other_statement, theirs);
            is_between(bundle, flag, file, other)
                && (has(statement, other_statement)
                    || (file == other && has(other_statement, statement)))
        };
        let page = Page::parse(plan.read(file)?.unwrap_or_default());
        let mut flags = contradiction::listed_flags(&page).into_iter().enumerate();
        Ok(flags.find(|(_, flag)| is_this(flag)))
    }

    /// Keeps the verdict, if it is a judge's, so that nobody is asked again.
    pub fn keep_verdict(&self, plan: &mut Plan) -> Result<()> {
        match self.ruling.verdict() {
            Some(verdict) => queue::keep_verdict(plan, &self.sides, verdict),
            None => Ok(()),
        }
    }

    /// The verdict on this pair that the ledger of one side has kept.
    fn kept_verdict(&self, plan: &mut Plan, side: usize) -> Result<Option<String>> {
        let key = ledger::pair_key([&self.sides[0].1, &self.sides[1].1]);
        let ledger = plan.ledger(&self.sides[side].0)?;
        Ok(ledger.verdicts.get(&key).cloned())
    }

    /// Whether both statements still claim to hold.
    pub(crate) fn stands(&self, plan: &mut Plan) -> Result<bool> {
        for (file, statement) in &self.sides {
            let Some(page) = plan.read(file)?.map(Page::parse) else {
                return Ok(false);
            };
            let key = text::statement_key(statement);
            let holds_it = |it: &Statement| text::statement_key(&it.text).contains(&key);
            // A flag on two whole pages, or another tool's, has a description in place of a statement.
            let is_whole = page.description().is_some_and(|it| statement.ends_with(it))
                || page.title(file) == statement;
            let has_it = holding::statements(&page, &plan.ledger(file)?)
                .iter()
                .any(holds_it)
                || (is_whole && !page.has_stepped_down() && !page.records_source());
            if !has_it {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_of_source(&self, plan: &mut Plan, side: usize) -> Result<bool> {
        let page = plan.read(&self.sides[side].0)?.map(Page::parse);
        Ok(page.is_some_and(|page| page.records_source()))
    }

    /// Whether a writer will be asked about its flag. One between two imports waits for them to be read.
    pub fn is_for_writer(&self, plan: &mut Plan) -> bool {
        self.is_by_code() && (0..2).any(|side| matches!(self.is_of_source(plan, side), Ok(false)))
    }

    /// Takes the flag out of both pages. A closed one would go on quoting a source that has been edited or deleted.
    fn remove_flags(&self, plan: &mut Plan, known: &Known) -> Result<()> {
        let pages = if self.sides[0].0 == self.sides[1].0 {
            1
        } else {
            2
        };
        for ((file, _), known) in self.sides.iter().zip(known).take(pages) {
            if let Some((at, _)) = known {
                let page = plan.page(file)?;
                let entry = page.front.list(KEY).get(*at);
                let text = front::remove(&page.text, KEY, |it| Some(it) == entry)?;
                plan.write(file, text)?;
            }
        }
        Ok(())
    }

    /// Leaves a task for the writer, who is to turn the older statement into history.
    pub(crate) fn note_superseded(&self, plan: &mut Plan, older: usize) -> Result<()> {
        let (file, statement) = &self.sides[older];
        let (page, newer) = &self.sides[1 - older];
        let successor = ledger::Successor {
            page: paths::id(page).to_owned(),
            statement: newer.clone(),
            date: plan
                .claims(page)?
                .find(newer)
                .and_then(|it| it.date().map(str::to_owned)),
        };
        let is_known = self.kept_verdict(plan, older)?.as_deref() == Some("superseded");
        // No reply may write the page of a source, so that task could never be done.
        if !is_known && !self.is_of_source(plan, older)? {
            plan.edit_claim(file, statement, |claim| {
                claim.verdicts.successor = Some(successor)
            })?;
        }
        self.keep_verdict(plan)
    }

    /// Plans what the ruling changes in both pages. A page that lacks the flag which the other has gets it too.
    pub fn record_in(&self, plan: &mut Plan, bundle: &Bundle, stamp: &Stamp) -> Result<Standing> {
        let ruling = match self.ruling {
            Ruling::Unjudged if !self.stands(plan)? => Ruling::Lapsed,
            ruling => ruling,
        };
        if let Ruling::Superseded(older) = ruling {
            self.note_superseded(plan, older)?;
        }
        let known = [self.find(plan, bundle, 0)?, self.find(plan, bundle, 1)?];
        // What only code sees does not overrule a judge who has seen no conflict.
        let verdict = self.kept_verdict(plan, 0)?;
        let is_cleared = matches!(verdict.as_deref(), Some("none" | "said" | "superseded"));
        if is_cleared && self.is_by_code() && known.iter().all(Option::is_none) {
            return Ok(Standing::default());
        }
        self.take_step(plan, &known, ruling, stamp)
    }

    /// Plans the step that a ruling takes the flag in its life.
    fn take_step(
        &self,
        plan: &mut Plan,
        known: &Known,
        ruling: Ruling,
        stamp: &Stamp,
    ) -> Result<Standing> {
        let was = known.iter().flatten().map(|(_, flag)| flag.severity).max();
        let is_resolved = known.iter().flatten().any(|(_, flag)| !flag.open);
        let state = if is_resolved {
            State::Resolved
        } else {
            was.map_or(State::Unflagged, State::Open)
        };
        let (severity, resolution) = match lifecycle::next(state, ruling) {
            lifecycle::Step::Nothing => return Ok(Standing::default()),
            lifecycle::Step::Hold(severity) => (severity, None),
            lifecycle::Step::Close
                if ruling == Ruling::Lapsed
                    && (self.is_of_source(plan, 0)? || self.is_of_source(plan, 1)?) =>
            {
                return self.remove_flags(plan, known).map(|()| Standing::default());
            }
            lifecycle::Step::Close => {
                (was.unwrap_or(Severity::Soft), Some(self.resolution(ruling)))
            }
        };
        self.write_flags(plan, known, severity, resolution.as_deref(), stamp)?;
        if was.is_none() && severity != Severity::Hard {
            let [(page, _), (other, _)] = &self.sides;
            let (kind, why) = (severity.name(), &self.reason);
            note(format!("{kind} contradiction: {page} and {other}: {why}"));
        }
        Ok(Standing {
            is_open_and_hard: severity == Severity::Hard,
            is_new: was != Some(severity),
        })
    }

    /// Why a ruling closes the flag.
    fn resolution(&self, ruling: Ruling) -> String {
        match ruling {
            Ruling::Lapsed => "lapsed: one of the statements no longer stands".to_owned(),
            Ruling::Superseded(_) => format!("an update, on review: {}", self.reason),
            Ruling::Said => format!("the page says so already: {}", self.reason),
            _ => format!("no conflict, on review: {}", self.reason),
        }
    }

    /// Closes the flag if there is a `resolution`, and else raises or hardens it. If one page fails, neither is written.
    fn write_flags(
        &self,
        plan: &mut Plan,
        known: &Known,
        severity: Severity,
        resolution: Option<&str>,
        stamp: &Stamp,
    ) -> Result<()> {
        let is_one_page = self.sides[0].0 == self.sides[1].0;
        let pages = if is_one_page { 1 } else { 2 };
        let mut texts = Vec::new();
        for (side, known) in known.iter().enumerate().take(pages) {
            if resolution.is_some() && known.is_none() {
                continue;
            }
            let (file, _) = &self.sides[side];
            let page = plan.page(file)?.text;
            let edited = match (known, resolution) {
                (None, _) => front::add(&page, KEY, self.entry(side, severity, stamp)),
                (Some((at, _)), Some(why)) => close(&page, *at, why, &self.judge(stamp)),
                (Some((at, flag)), None) if flag.severity < severity => {
                    let fields = [("severity", severity.name()), ("note", &self.reason)];
                    set_fields(&page, *at, &fields)
                }
                (Some(_), None) => Ok(page),
            };
            texts.push((file, edited.with_context(|| plan.root.show(file))?));
        }
        for (file, text) in texts {
            plan.write(file, text)?;
        }
        Ok(())
    }

    /// The stamp of the model that judged the pair, if one did.
    fn judge(&self, stamp: &Stamp) -> Stamp {
        let model = self.record.text("model");
        model.map_or_else(|| stamp.clone(), |model| stamp.as_model(&model))
    }

    fn entry(&self, side: usize, severity: Severity, stamp: &Stamp) -> Node {
        let (_, statement) = &self.sides[side];
        let (other, other_statement) = &self.sides[1 - side];
        let with = match other.contains(['#', '?', '%']) {
            true => format!("/{}", paths::encode(other)),
            false => format!("/{other}"),
        };
        Node::mapping([
            ("with", with.as_str()),
            ("statement", statement),
            ("other_statement", other_statement),
            ("severity", severity.name()),
            ("status", "unresolved"),
            ("at", &stamp.at.to_string()),
            ("note", &self.reason),
        ])
    }
}

fn set_fields(page: &str, index: usize, fields: &[(&str, &str)]) -> Result<String> {
    let set = |page: String, (key, value): &(&str, &str)| {
        let path = [Step::Key(KEY), Step::Index(index), Step::Key(key)];
        front::edit(&page, &path, Some(&(*value).into()))
    };
    fields.iter().try_fold(page.to_owned(), set)
}

pub(crate) fn close(page: &str, index: usize, resolution: &str, stamp: &Stamp) -> Result<String> {
    let fields = [
        ("status", "resolved"),
        ("resolution", resolution),
        ("resolved_by", &stamp.by),
        ("resolved_at", &stamp.at.to_string()),
    ];
    set_fields(page, index, &fields)
}

/// Lets the mild flags of a page lapse whose statements no longer stand.
pub fn lapse(plan: &mut Plan, bundle: &Bundle, file: &str, stamp: &Stamp) -> Result<()> {
    let flags = contradiction::listed_flags(&plan.page(file)?);
    for flag in flags.into_iter().filter(|flag| flag.open) {
        let (Some(with), Some(own), Some(theirs)) =
            (flag.with, flag.statement, flag.other_statement)
        else {
            continue;
        };
        let other = bundle.flagged_page(file, &with);
        let sides = [(file.to_owned(), own), (other, theirs)];
        let conflict = Conflict::ruled(sides, Ruling::Unjudged, "");
        if flag.severity != Severity::Hard && !conflict.stands(plan)? {
            conflict.record_in(plan, bundle, stamp)?;
        }
    }
    Ok(())
}
