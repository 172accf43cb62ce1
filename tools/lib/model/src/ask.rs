//! `okf-llm ask`: an answer from some pages, in which every sentence has a quotation that code has found.

use std::cell::OnceCell;

use anyhow::{Result, bail};
use jiff::Timestamp;
use okf_bundle::meta::WRITERS;
use okf_bundle::{PageRef, Place};
use okf_edit::front::render;
use okf_evidence::quote::Quotable;
use okf_evidence::{Assessor, Doubt, support};
use okf_rank::pack::Pack;
use okf_stream::{Exit, Output, Refusal, note, terminal};
use okf_text::markdown::escape;
use okf_text::yaml::Node;
use okf_text::{paths, text};
use serde::{Deserialize, Serialize};

use crate::budget::Usage;

use crate::{Client, Prompt};

/// The answer where no sentence has a quotation that bears it out.
const UNKNOWN: &str = "The wiki does not know.";
/// The tokens of pages to send, unless the user or a small window sets another limit.
const USUAL_BUDGET: usize = 6000;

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
    #[serde(flatten)]
    place: Place,
    line: usize,
    quote: String,
    /// What speaks against the page.
    doubts: Vec<Doubt>,
    /// The sentence of the answer that rests on it.
    statement: String,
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

/// Prints the answer to a question from these pages. Unless a search has ranked them, they are ranked here, with one hop.
pub fn ask(
    client: &Client,
    prompt: &Prompt,
    question: &str,
    pages: &[PageRef],
    options: &AskOptions,
    mut output: Output,
) -> Result<Exit> {
    let (mut reply, mut usage) = (Reply::default(), Usage::default());
    let mut pages = ranked(question, pages, options.now);
    if !pages.is_empty() {
        let pack = Pack::new(&pages, budget(client, options)?, false, options.now);
        let packed = pack.render()?;
        pages = pack.pages().to_vec();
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
    let citations = locate(reply.sentences, &pages, options.now);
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
    match (options.page, output.is_text()) {
        (true, _) if !known => bail!(Refusal(UNKNOWN.into())),
        (true, _) => output.write_text(&answer.page()),
        (false, true) => output.print_as(&answer, &terminal::printable(&answer.text())),
        (false, false) => output.print(&answer),
    }
    output.finish()
}

fn ranked(question: &str, pages: &[PageRef], now: Timestamp) -> Vec<PageRef> {
    let mut records = pages.iter().filter_map(|at| at.record.as_ref());
    if records.any(|record| record.raw("score").is_some()) {
        return pages.to_vec();
    }
    let mut scored = okf_rank::search::scores(question, pages.to_vec(), now);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.into_iter().map(|(at, _)| at).collect()
}

/// The tokens of pages to send. A dry run asks no server for its window.
fn budget(client: &Client, options: &AskOptions) -> Result<usize> {
    if options.budget.is_some() || client.is_dry_run() {
        return Ok(options.budget.unwrap_or(USUAL_BUDGET));
    }
    let window = client.window(client.server()?);
    Ok(window.map_or(USUAL_BUDGET, |window| USUAL_BUDGET.min(window / 2)))
}

/// The model only quotes. Which page and line that is, code finds out.
fn locate(sentences: Vec<Sentence>, pages: &[PageRef], now: Timestamp) -> Vec<Citation> {
    let assessor = Assessor::new(now);
    let quotables: Vec<OnceCell<([Quotable; 2], String)>> =
        pages.iter().map(|_| OnceCell::new()).collect();
    let cite = |sentence: Sentence| {
        let found = pages.iter().zip(&quotables).find_map(|(at, quotable)| {
            let (forms, written) = quotable.get_or_init(|| {
                let page = at.read();
                (Quotable::of_page(&page), page.text)
            });
            let find = |form: &Quotable| form.find(&sentence.quote).last().copied();
            let (line, last) = forms.iter().find_map(find)?;
            let lines = Vec::from_iter(written.lines().take(last).skip(line - 1)).join("\n");
            let file = at.root.path(&at.file);
            let checker = assessor.checker();
            let grounds = checker.grounds(&at.root, &file, Some((line, last)));
            let grounds = grounds.unwrap_or(support::Grounds {
                lines,
                ..Default::default()
            });
            let support = support::check(&sentence.text, &grounds);
            support.accepted().is_ok().then_some((at, line))
        });
        if found.is_none() {
            note(format!(
                "dropped, no page has its quotation in lines that bear it out: {}",
                text::shorten(&sentence.text, 120)
            ));
        }
        found.map(|(at, line)| Citation {
            place: at.place(),
            doubts: assessor.standing(at, &at.read()).doubts,
            line,
            quote: sentence.quote,
            statement: text::one_line(&sentence.text),
        })
    };
    sentences.into_iter().filter_map(cite).collect()
}

impl Answer<'_> {
    fn text(&self) -> String {
        let cited = |it: &Citation| {
            let doubts = it.doubts.iter().map(|doubt| format!(" ({})", doubt.name()));
            let doubts: String = doubts.collect();
            let place = format!("{}:{}", it.place.path, it.line);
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
        let mut cited = Vec::<&str>::new();
        let mut prose = Vec::new();
        for citation in &self.citations {
            let id = citation.place.id.as_str();
            let known = cited.iter().position(|other| *other == id);
            let number = known.unwrap_or(cited.len()) + 1;
            cited.extend(known.is_none().then_some(id));
            let statement = escape::line_start(&escape::prose(&citation.statement));
            prose.push(format!("{statement}[^{number}]"));
        }
        let mut footnotes = String::new();
        let mut sources = Vec::new();
        for (at, id) in cited.iter().enumerate() {
            let label = (at + 1).to_string();
            let href = format!("/{}.md", paths::encode(id));
            footnotes += &format!("[^{label}]: [{}]({href})\n", escape::inline(id));
            sources.push(Node::mapping([("id", label.as_str()), ("resource", &href)]));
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
