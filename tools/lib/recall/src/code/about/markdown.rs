//! What is told of a file or a symbol as Markdown, and as much of it as a budget holds.

use anyhow::{Result, ensure};
use okf_bundle::resource::spell_lines;
use okf_stream::terminal;
use okf_text::markdown::escape;
use okf_text::{text, tokens};

use super::About;
use super::uses::Use;
use crate::DATA;

/// For each caller and each test that is listed, there is room for so many statements.
const STATEMENTS_TO_USES: usize = 3;
/// No more callers or tests are listed than one for so many tokens of the budget.
const TOKENS_PER_USE: usize = 120;

impl About {
    /// With its lists cut alike, to the longest that fit.
    pub(super) fn fitted(self, budget: usize) -> Result<About> {
        let cut = |statements: usize| {
            let (mut about, uses) = (self.clone(), (statements + 1) / STATEMENTS_TO_USES);
            about.said.truncate(statements);
            about
                .callers
                .truncate(uses.min(budget / TOKENS_PER_USE + 1));
            about.tests.truncate(uses.min(budget / TOKENS_PER_USE + 1));
            about.commits.truncate(uses);
            let [all, kept] =
                [&self, &about].map(|it| [it.said.len(), it.callers.len(), it.tests.len()]);
            about.left_out = [0, 1, 2].map(|at| all[at] - kept[at]);
            about
        };
        let longest = [self.callers.len(), self.tests.len(), self.commits.len()]
            .into_iter()
            .max()
            .unwrap_or(0);
        let counts = Vec::from_iter(0..=self.said.len().max(longest * STATEMENTS_TO_USES));
        let fitting = counts.partition_point(|count| tokens::fits(&cut(*count).markdown(), budget));
        ensure!(
            fitting > 0,
            "--budget {budget} is too small even to say what was left out; give at least {}",
            tokens::count(&cut(0).markdown())
        );
        Ok(cut(fitting - 1))
    }

    pub fn markdown(&self) -> String {
        let title = match &self.symbol {
            Some((name, lines)) => format!(
                "{}, lines {}",
                escape::code(&text::one_line(&format!("{}#{name}", self.path))),
                spell_lines(*lines)
            ),
            None => escape::code(&text::one_line(&self.path)),
        };
        let mut parts = vec![format!("# {title}\n{DATA}")];
        let mut section =
            |heading: &str, lines: Vec<String>, left_out: usize, none: Option<&str>| {
                let rest = (left_out > 0).then(|| format!("\n{left_out} more: raise --budget"));
                match lines.is_empty() {
                    true if left_out == 0 => parts.extend(none.map(str::to_owned)),
                    true => parts.push(format!("## {heading}{}", rest.unwrap_or_default())),
                    false => parts.push(format!(
                        "## {heading}\n{}{}",
                        escape::code_block("", &lines.join("\n")),
                        rest.unwrap_or_default()
                    )),
                }
            };
        let lack = |it| self.is_code.then_some(it);
        section(
            "What the wiki says",
            self.statements(),
            self.left_out[0],
            Some("No page says anything of it."),
        );
        section(
            "Callers, by name",
            listed(&self.callers),
            self.left_out[1],
            lack("No caller was found by its name."),
        );
        section(
            "Tests",
            listed(&self.tests),
            self.left_out[2],
            lack("No test names it."),
        );
        let commits = self.commits.iter().map(|it| {
            format!(
                "{} {} {}",
                &it.commit[..it.commit.floor_char_boundary(8)],
                it.date,
                text::shorten(&it.subject, 120)
            )
        });
        section("Last commits", commits.collect(), 0, None);
        terminal::printable(&parts.join("\n\n")).into_owned() + "\n"
    }

    /// By symbol, in the order of the file. Each has the number of its page, and those are listed last.
    fn statements(&self) -> Vec<String> {
        let mut said = Vec::from_iter(&self.said);
        said.sort_by_key(|it| (it.line, &it.symbol));
        let (mut lines, mut pages) = (Vec::new(), Vec::new());
        for own in said.chunk_by(|a, b| a.symbol == b.symbol) {
            let name = Some(&own[0].symbol).filter(|it| !it.is_empty());
            lines.push(text::one_line(&format!("# {}", name.unwrap_or(&self.path))));
            for it in own {
                let draft = if it.shown.is_draft { ", draft" } else { "" };
                let page = text::one_line(&format!(
                    "{} ({}{draft})",
                    it.shown.path,
                    it.shown.trust.unwrap_or_default()
                ));
                let number = pages
                    .iter()
                    .position(|known| *known == page)
                    .unwrap_or(pages.len());
                pages.extend((number == pages.len()).then_some(page));
                let mut shown = it.shown.clone();
                shown
                    .cited
                    .retain(|cited| !self.is_code || cited.path != self.path);
                shown
                    .text
                    .insert_str(0, if it.is_trap { "Trap: " } else { "" });
                lines.push(format!(
                    "{} [{}]",
                    self.printer.statement(&shown, false, ""),
                    number + 1
                ));
            }
        }
        lines.extend(
            (1..)
                .zip(pages)
                .map(|(number, page)| format!("[{number}] {page}")),
        );
        lines
    }
}

/// One line for each file, in the order in which they first come.
fn listed(uses: &[Use]) -> Vec<String> {
    let mut files = Vec::<(&str, Vec<String>)>::new();
    for it in uses {
        let place = it.line.map(|line| {
            format!(
                "{}:{line}{}",
                it.symbol.as_deref().unwrap_or_default(),
                if it.is_unsure { " (perhaps)" } else { "" }
            )
        });
        let own = place.into_iter().chain(it.names.iter().cloned());
        match files.iter_mut().find(|(path, _)| *path == it.path) {
            Some((_, all)) => all.extend(own),
            None => files.push((&it.path, own.collect())),
        }
    }
    files
        .into_iter()
        .map(|(path, all)| text::one_line(&format!("- {path} {}", all.join(", "))))
        .collect()
}
