//! Random histories of a wiki's sources: added, moved, copied, edited, corrected and withdrawn.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::compile::accept;
use crate::scratch::{NONE, Scratch, pick, seeded_rng};
use crate::withdrawals::traces;

const FORMATS: [&str; 5] = ["md", "txt", "html", "csv", "eml"];
const THINGS: [&str; 6] = ["jars", "tins", "crates", "sacks", "casks", "bales"];

struct Source {
    /// Its file, and then its copies.
    files: Vec<String>,
    format: &'static str,
    /// No other source has it.
    word: String,
    /// Each fact is a thing and its number, which no other fact has had.
    facts: Vec<(&'static str, usize)>,
    corrected: BTreeSet<usize>,
}

impl Source {
    fn text(&self) -> String {
        let word = &self.word;
        let facts = |form: &dyn Fn(&str, usize) -> String| {
            String::from_iter(
                self.facts
                    .iter()
                    .map(|(thing, number)| form(thing, *number)),
            )
        };
        let prose = facts(&|thing, number| format!("The {word} store has {number} {thing}.\n\n"));
        match self.format {
            "md" => format!("# Stock of {word}\n\n{prose}"),
            "txt" => prose,
            "eml" => format!("From: ida@example.invalid\nSubject: Stock of {word}\n\n{prose}"),
            "csv" => format!(
                "store,number,thing\n\n{}",
                facts(&|thing, number| format!("{word},{number},{thing}\n\n"))
            ),
            _ => format!(
                "<h1>Stock of {word}</h1>{}",
                facts(&|thing, number| format!("<p>The {word} store has {number} {thing}.</p>"))
            ),
        }
    }
}

struct History {
    it: Scratch,
    rng: TestRng,
    sources: Vec<Source>,
    withdrawn: Vec<String>,
    /// The numbers that a writer has been given to read, and those that have been overruled.
    read: BTreeSet<usize>,
    overruled: BTreeSet<usize>,
    count: usize,
}

/// The three digits of a fact in a line.
fn number_in(line: &str) -> Option<usize> {
    let mut words = line.split([' ', ',']);
    words
        .find(|it| it.len() == 3 && it.bytes().all(|it| it.is_ascii_digit()))?
        .parse()
        .ok()
}

impl History {
    fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn new_path(&mut self, format: &str) -> String {
        let folder = pick(&mut self.rng, &["", "a/", "b/c/"]);
        self.it.ok(&format!("mkdir -p sources/{folder}"));
        format!("sources/{folder}f{}.{format}", self.fresh())
    }

    fn add(&mut self) {
        let (format, number) = (pick(&mut self.rng, &FORMATS), self.fresh());
        let word = format!(
            "zq{}",
            String::from_iter(
                number
                    .to_string()
                    .bytes()
                    .map(|it| char::from(it - b'0' + b'k'))
            )
        );
        let facts = THINGS[..4].iter().map(|it| (*it, self.fresh())).collect();
        let source = Source {
            files: vec![self.new_path(format)],
            format,
            word,
            facts,
            corrected: BTreeSet::new(),
        };
        self.it.write(&source.files[0], source.text());
        self.sources.push(source);
    }

    /// Changes one fact that has not been corrected, in the source and in its copies.
    fn edit(&mut self, at: usize) {
        let number = self.fresh();
        let source = &mut self.sources[at];
        let open =
            Vec::from_iter((0..source.facts.len()).filter(|it| !source.corrected.contains(it)));
        source.facts[pick(&mut self.rng, &open)].1 = number;
        source
            .files
            .iter()
            .for_each(|file| self.it.write(file, source.text()));
    }

    fn correct(&mut self, at: usize) {
        let (number, fact) = (self.fresh(), self.rng.random_range(0..2));
        let source = &mut self.sources[at];
        let ((thing, wrong), file) = (source.facts[fact], &source.files[0]);
        if !source.corrected.insert(fact) {
            return;
        }
        let chunks = self.it.json(&format!(
            "okf-chunk --root wiki --force --budget 9999 {file}"
        ));
        let lines = chunks.iter().flat_map(|it| {
            (it["lines"][0].as_u64().unwrap()..).zip(it["text"].as_str().unwrap().lines())
        });
        let (line, _) = lines
            .into_iter()
            .find(|(_, text)| number_in(text) == Some(wrong))
            .unwrap();
        self.it.ok(&format!("echo 'The {} store has {number} {thing}.' | okf-put --root wiki --correct {file}:{line} -w", source.word));
        self.overruled.insert(wrong);
    }

    fn step(&mut self) -> &'static str {
        let what = pick(
            &mut self.rng,
            &[
                "add",
                "move",
                "move and edit",
                "copy",
                "edit",
                "correct",
                "withdraw",
            ],
        );
        if what == "add" || self.sources.len() < 2 {
            self.add();
            return "add";
        }
        let at = self.rng.random_range(0..self.sources.len());
        let (old, new) = (
            self.sources[at].files[0].clone(),
            self.new_path(self.sources[at].format),
        );
        match what {
            "copy" => {
                self.it.ok(&format!("cp {old} {new}"));
                self.sources[at].files.push(new);
            }
            "edit" => self.edit(at),
            "correct" => self.correct(at),
            "withdraw" => {
                self.it.ok(&format!("okf-rm --root wiki --source {old} -w"));
                self.withdrawn.push(self.sources.remove(at).word);
            }
            _ => {
                // Of files that are alike, any may stand for the one that has gone.
                self.sources[at]
                    .files
                    .drain(1..)
                    .for_each(|copy| drop(self.it.ok(&format!("rm {copy}"))));
                self.it.ok(&format!("mv {old} {new}"));
                self.sources[at].files[0] = new;
                if what != "move" {
                    self.edit(at);
                }
            }
        }
        what
    }

    /// `make check` fails just while evidence is to be repaired, and warns just while a withdrawal is to be finished.
    fn assert_agreed(&self, story: &str) {
        let (check, repairs) = (
            self.it.run("make check"),
            self.it.ok("okf-todo --op repair wiki"),
        );
        let (unfinished, stale): (Vec<_>, Vec<_>) =
            repairs.iter().partition(|it| it.contains("withdrawn"));
        let said = (check.code != 0, check.out.contains("withdrawal-unfinished"));
        assert_eq!(
            said,
            (!stale.is_empty(), !unfinished.is_empty()),
            "{story}\n{check:?}\n{repairs:?}"
        );
    }

    /// Retracts what is to be mended, and gives each fact that is shown to one of a few pages.
    fn answer(&mut self, brief: &str, story: &str) -> String {
        let mending = brief
            .lines()
            .filter(|it| it.starts_with("This claim needs mending"));
        let numbers = Vec::from_iter(mending.map(|it| it.rsplit(['{', '}']).nth(1).unwrap()));
        if !numbers.is_empty() {
            return format!("=== !retract {}\n", numbers.join(" "));
        }
        let mut reply = String::new();
        for shown in brief.split("# Source `").skip(1) {
            let (name, lines) = (
                shown.split('`').next().unwrap(),
                shown.split("```").nth(1).unwrap(),
            );
            for (line, text) in lines
                .lines()
                .filter_map(|it| it.split_once(' '))
                .filter(|(_, text)| !text.contains("(Corrected"))
            {
                let (Some(number), Some(word)) = (
                    number_in(text),
                    text.split([' ', ',']).find(|it| it.starts_with("zq")),
                ) else {
                    continue;
                };
                assert!(
                    self.read.insert(number) && !self.overruled.contains(&number),
                    "{number} is due again: {story}\n{brief}"
                );
                reply += &format!(
                    "=== !add shelf-{}#Stock\nThere are {number} at {word}.^[{name}:{line}]\n",
                    ["a", "b", "c"][number % 3]
                );
            }
        }
        if reply.is_empty() {
            "=== !decline nothing new\n".into()
        } else {
            reply
        }
    }

    fn work(&mut self, story: &str) {
        for _ in 0..12 {
            let brief = self
                .it
                .text("okf-todo --op repair,read --limit 1 wiki | okf-brief");
            let Some(id) = brief
                .split_whitespace()
                .nth(2)
                .filter(|_| brief.starts_with("# Task"))
            else {
                return;
            };
            let reply = self.answer(&brief, story);
            accept(&self.it, id, &reply);
        }
        panic!("the tasks do not end: {story}");
    }
}

#[test]
fn after_any_history_the_check_agrees_with_the_tasks_nothing_is_read_twice_and_no_withdrawn_word_is_left()
 {
    let (mut rng, mut seen) = (seeded_rng(), BTreeSet::new());
    let histories = std::env::var("HISTORIES").map_or(3, |it| it.parse().unwrap());
    for round in 0..histories {
        let it = Scratch::new().with("OKF_INDEX_FROM", ["1", "2000"][round % 2]);
        it.ok(["okf-init .", "okf-init .; rm -rf .git"][round / 2 % 2]);
        for shelf in ["a", "b", "c"] {
            it.page(&format!("shelf-{shelf}"), "", "It is a shelf.\n");
        }
        let mut history = History {
            it,
            rng,
            sources: Vec::new(),
            withdrawn: Vec::new(),
            read: BTreeSet::new(),
            overruled: BTreeSet::new(),
            count: 100,
        };
        let mut story = format!("history {round}:");
        for _ in 0..12 {
            let what = history.step();
            seen.insert(what);
            story += &format!(" {what},");
            history.it.ok("make import index");
            history.assert_agreed(&story);
            history.work(&story);
            history.it.ok("make repin check; [ ! -d .git ] || { git add -A; git commit -q --allow-empty -m step; }");
            for word in &history.withdrawn {
                assert_eq!(traces(&history.it, word), NONE, "{story}");
            }
        }
        rng = history.rng;
    }
    assert_eq!(seen.len(), 7, "{seen:?}");
}
