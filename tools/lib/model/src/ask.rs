//! `okf-llm ask`: an answer from what recall shows, in which every sentence has a quotation that code has found.

use anyhow::{Result, bail};
use okf_bundle::meta::WRITERS;
use okf_bundle::{Page, Resource, files};
use okf_edit::front::render;
use okf_evidence::quote::Quotable;
use okf_evidence::{Doubt, support};
use okf_recall::{Extent, Origin, Purpose, Recall, Shown};
use okf_stream::{Exit, Output, Refusal, note, terminal};
use okf_text::markdown::escape;
use okf_text::messages::Speaker;
use okf_text::period::Period;
use okf_text::yaml::Node;
use okf_text::{limits, paths, text};
use serde::{Deserialize, Serialize};

use crate::budget::Usage;

use crate::{Client, Prompt};

/// The answer where no sentence has a quotation that bears it out.
const UNKNOWN: &str = "The wiki does not know.";
/// The tokens of pages to send, unless the user or a small window sets another limit.
const USUAL_BUDGET: usize = 6000;
/// The most passages that one quotation runs through.
const LONGEST_RUN: usize = 4;

/// How a question is asked and answered.
#[derive(Clone, Default)]
pub struct AskOptions {
    /// The tokens of pages to send [default: 6000, or half the window]
    pub budget: Option<usize>,
    /// Print the answer as a page, for okf-put
    pub page: bool,
    pub now: jiff::Timestamp,
}

#[derive(Default, Deserialize)]
struct Reply {
    known: bool,
    sentences: Vec<Sentence>,
}

#[derive(Deserialize)]
struct Sentence {
    quote: String,
    text: String,
}

#[derive(Serialize)]
struct Citation {
    from: Origin,
    root: String,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    line: usize,
    quote: String,
    /// What speaks against what is quoted.
    doubts: Vec<Doubt>,
    /// The sentence of the answer that rests on it.
    statement: String,
    #[serde(skip)]
    last_line: usize,
    /// The path of a source from the project.
    #[serde(skip)]
    source: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "answer")]
struct Answer<'a> {
    question: &'a str,
    known: bool,
    answer: String,
    citations: Vec<Citation>,
    model: &'a str,
    usage: Usage,
}

/// Prints the answer to a question, from the evidence that recall gives for it.
pub fn ask(
    client: &Client,
    prompt: &Prompt,
    question: &str,
    extent: &Extent,
    options: &AskOptions,
    output: Output,
) -> Result<Exit> {
    let (mut reply, mut usage) = (Reply::default(), Usage::default());
    let recall = Recall {
        budget: budget(client, options)?,
        purpose: Purpose::Model,
        now: options.now,
        ..Recall::default()
    };
    let recalled = recall.ask(&[question.to_owned()], extent)?;
    let shown: Vec<&Shown> = recalled.iter().flat_map(|it| &it.passages).collect();
    if !shown.is_empty() {
        let packed = okf_recall::markdown(&recalled);
        let filled = prompt
            .question(&serde_json::json!({ "question": question, "pages": packed }).to_string())?;
        let answered = filled.map(|filled| client.answer(&filled)).transpose();
        client.close();
        let Some(answered) = answered?.flatten() else {
            return output.finish();
        };
        reply = serde_json::from_value(answered.answer)?;
        usage = answered.usage;
    }
    reply.sentences.retain(|_| reply.known);
    let cited = |sentence| cite(sentence, &shown);
    let citations: Vec<Citation> = reply.sentences.into_iter().filter_map(cited).collect();
    let said = Vec::from_iter(citations.iter().map(|cited| cited.statement.as_str())).join(" ");
    let known = !citations.is_empty();
    let answer = Answer {
        question,
        known,
        answer: if known { said } else { UNKNOWN.into() },
        citations,
        model: &client.label,
        usage,
    };
    answer.print(options.page, output)
}

/// The tokens of pages to send. A dry run asks no server for its window.
fn budget(client: &Client, options: &AskOptions) -> Result<usize> {
    if options.budget.is_some() || client.is_dry_run() {
        return Ok(options.budget.unwrap_or(USUAL_BUDGET));
    }
    let window = client.window(client.server()?);
    Ok(window.map_or(USUAL_BUDGET, |window| USUAL_BUDGET.min(window / 2)))
}

/// What a run of passages gives the judge of support. Its parties are known from all that was `shown`.
fn grounds(run: &[&Shown], shown: &[&Shown]) -> support::Grounds {
    let said = |it: &&Shown| support::Said {
        text: it.text.clone(),
        speaker: it.speaker.clone().map(|name| Speaker {
            name,
            is_certain: true,
        }),
        // A statement has the date of its source, and no "yesterday" of its own.
        date: it
            .date
            .as_deref()
            .filter(|_| it.from == Origin::Source)
            .and_then(Period::of_field),
        ..Default::default()
    };
    support::Grounds {
        said: run.iter().map(said).collect(),
        setting: run[0].setting(),
        parties: shown.iter().filter_map(|it| it.speaker.clone()).collect(),
        ..Default::default()
    }
}

/// The model only quotes. Which of the passages that it was shown that is, code finds out.
fn cite(sentence: Sentence, shown: &[&Shown]) -> Option<Citation> {
    let quote = without_frame(&sentence.quote, shown);
    let support = |run: &[&Shown]| {
        let lines = Vec::from_iter(run.iter().map(|it| it.text.as_str())).join("\n");
        let forms = Quotable::of_page(&Page::plain(lines));
        let is_quoted = forms.iter().any(|form| !form.find(quote).is_empty());
        is_quoted.then(|| support::check(&sentence.text, &grounds(run, shown)).accepted())
    };
    // The turns around a quotation do not make it another's words.
    let is_misplaced =
        |it: &[&Shown]| matches!(support(it), Some(Err(support::Fault::Person { .. })));
    let may_widen = !shown.chunks(1).any(is_misplaced);
    let bears_out = |run: &&[&Shown]| (may_widen || run.len() == 1) && support(run) == Some(Ok(()));
    // A quotation may run on through the next statements of its page.
    let mut in_order = shown.to_vec();
    in_order.sort_by_key(|it| (&it.path, it.lines, it.place));
    let is_next = |a: &&Shown, b: &&Shown| a.path == b.path && b.lines.0 <= a.lines.1 + 2;
    let runs = (2..=LONGEST_RUN).flat_map(|length| {
        in_order
            .chunk_by(is_next)
            .flat_map(move |it| it.windows(length))
    });
    let Some(run) = shown.chunks(1).chain(runs).find(bears_out) else {
        note(format!(
            "dropped, nothing that was shown has its quotation in lines that bear it out: {}",
            text::shorten(&sentence.text, 120)
        ));
        return None;
    };
    let mut doubts: Vec<Doubt> = run.iter().flat_map(|it| it.doubts.clone()).collect();
    doubts.sort_unstable();
    doubts.dedup();
    Some(Citation {
        from: run[0].from,
        root: run[0].root.clone(),
        path: run[0].path.clone(),
        id: run[0].id.clone(),
        line: run[0].lines.0,
        quote: quote.to_owned(),
        last_line: run[run.len() - 1].lines.1,
        doubts,
        statement: text::one_line(&sentence.text),
        source: run[0].source.as_ref().map(|it| it.location().to_owned()),
    })
}

/// A model that copies a whole line has the number or the dash in front of a passage, and the notes after it.
fn without_frame<'a>(quote: &'a str, shown: &[&'a Shown]) -> &'a str {
    let (frame, rest) = quote.trim().split_once(' ').unwrap_or_default();
    let is_its_frame = |it: &&&Shown| match it.from {
        Origin::Page => frame == "-",
        Origin::Source => {
            okf_bundle::resource::parse_lines(frame).is_some_and(|(from, _)| from == it.lines.0)
        }
    };
    let starts = |it: &&&Shown| text::one_line(rest).starts_with(&text::one_line(&it.text));
    let whole = shown.iter().filter(is_its_frame).find(starts);
    whole.map_or(quote, |it| &it.text)
}

impl Citation {
    /// Its lines and its words, by which a claim goes stale when those change. A converted file has no such lines.
    fn exact_place(&self) -> Option<String> {
        let bytes = files::read(self.path.as_ref(), limits::PAGE).ok()?;
        let text = okf_text::encoding::decode(&bytes, None).ok()?;
        let mut places = Quotable::new(&text).find(&self.quote).into_iter();
        let (from, to) = places.find(|(from, to)| self.line <= *from && *to <= self.last_line)?;
        let quote = escape::inline(&text::one_line(&self.quote));
        Some(format!(" L{from}-{to} — \"{quote}\""))
    }

    /// How a page lists what is cited under its `sources`, and how its footnote names that.
    fn entry(&self) -> (Option<String>, String) {
        if let Some(file) = &self.source {
            let resource = Resource::in_project(file).file;
            let link = format!("[{}]({resource})", escape::inline(file));
            // An entry under `sources` would be read in place of the footnote, and has no quotation.
            return match self.exact_place() {
                Some(place) => (None, link + &place),
                None => (Some(resource), link),
            };
        }
        let id = self.id.as_deref().unwrap_or_default();
        let href = format!("/{}.md", paths::encode(id));
        let link = format!("[{}]({href})", escape::inline(id));
        (Some(href), link)
    }
}

impl Answer<'_> {
    fn print(&self, as_page: bool, mut output: Output) -> Result<Exit> {
        match (as_page, output.is_text()) {
            (true, _) if !self.known => bail!(Refusal(UNKNOWN.into())),
            (true, _) => output.write_text(&self.page()),
            (false, true) => output.print_as(self, &terminal::printable(&self.text())),
            (false, false) => output.print(self),
        }
        output.finish()
    }

    fn text(&self) -> String {
        let cited = |it: &Citation| {
            let doubts = it.doubts.iter().map(|doubt| format!(" ({})", doubt.name()));
            let doubts: String = doubts.collect();
            let place = format!("{}:{}", it.path, it.line);
            let quote = text::one_line(&it.quote);
            format!("{}\n    {place}{doubts}: {quote}\n", it.statement)
        };
        if self.known {
            self.citations.iter().map(cited).collect()
        } else {
            format!("{UNKNOWN}\n")
        }
    }

    /// Its links start at the root, so that it can be filed anywhere.
    fn page(&self) -> String {
        let mut cited = Vec::new();
        let mut prose = Vec::new();
        for citation in &self.citations {
            let entry = citation.entry();
            let known = cited.iter().position(|other| *other == entry);
            let number = known.unwrap_or(cited.len()) + 1;
            cited.extend(known.is_none().then_some(entry));
            let statement = escape::line_start(&escape::prose(&citation.statement));
            prose.push(format!("{statement}[^{number}]"));
        }
        let mut footnotes = String::new();
        let mut sources = Vec::new();
        for (at, (href, name)) in cited.iter().enumerate() {
            let label = (at + 1).to_string();
            footnotes += &format!("[^{label}]: {name}\n");
            let entry = |href: &String| Node::mapping([("id", label.as_str()), ("resource", href)]);
            sources.extend(href.as_ref().map(entry));
        }
        let title = text::one_line(self.question);
        let description = text::shorten(&self.answer, 160);
        let front = [
            ("type", "Answer".into()),
            ("title", title.as_str().into()),
            ("description", description.as_ref().into()),
            ("sources", Node::List(sources)),
            (WRITERS, Node::texts([self.model])),
        ];
        let heading = escape::heading(1, &title);
        let prose = prose.join(" ");
        render::page(front, &format!("{heading}\n\n{prose}\n\n{footnotes}"))
    }
}
