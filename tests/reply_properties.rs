//! Replies as models really write them. Each is refused, or lands with every sentence and with no false figure cited.

use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::compile::{HANDBOOK, project};
use crate::scratch::{Scratch, pick, seeded_rng};

/// Spellings of a citation of line 5 that are checked.
const CHECKED: [&str; 16] = [
    "^[handbook.md:5]",
    " ^[handbook.md: 5-5]",
    "^[sources/handbook.md#L5]",
    "^[handbook.md, line 5]",
    "^[handbook.md lines 5 to 6]",
    "^[handbook.md (line 5)]",
    "^[handbook.md L5–L6]",
    "^[`handbook.md`:5]",
    "^[Source: handbook.md:5]",
    "^[Handbook, l. 5]",
    "^[handbook]",
    "[^handbook.md:5]",
    "[^handbook]",
    "[^1]\n\n[^1]: handbook.md:5",
    "[^a]\n\n[^a]: [Handbook](sources/handbook.md#L5)",
    "[^1]\n\n[^1]: [[handbook]] L5 — \"within 30 days\"",
];
/// And those that are refused.
const REFUSED: [&str; 30] = [
    "[handbook.md:5]",
    " (handbook.md:5)",
    " (handbook.md, line 5)",
    " (see handbook.md)",
    " (Source: Handbook)",
    " (line 5)",
    " [handbook]",
    " [handbok.md:5]",
    " [Handbook, L5]",
    " [@handbook]",
    " [cite: 5]",
    "[1]",
    "<sup>1</sup>",
    "¹",
    "【5†handbook.md】",
    " [[handbook.md:5]]",
    "[[handbook]]",
    " [source](../sources/handbook.md#L5)",
    "^handbook.md:5",
    "^(handbook.md:5)",
    "^ [handbook.md:5]",
    "\\^[handbook.md:5]",
    " `^[handbook.md:5]`",
    " <!-- handbook.md:5 -->",
    "\n^[handbook.md:5] It is so.",
    "\n\n^[handbook.md:5]",
    "\n\nSource: handbook.md:5.",
    "[^9]",
    "^[5]",
    "^[https://example.invalid/handbook]",
];

fn with_handbook() -> Scratch {
    let it = project();
    it.write("sources/handbook.md", HANDBOOK);
    it
}

/// The text of the pages that a reply would leave; none if it is refused, which must name a line of it.
fn landed(it: &Scratch, reply: &str) -> Option<String> {
    it.write("../reply", reply);
    let ran = it.run("okf-submit --root wiki < ../reply");
    let records: Vec<serde_json::Value> = ran
        .out
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    if ran.code != 0 {
        let is_a_line = |it: &serde_json::Value| {
            (1..=reply.lines().count() as u64).contains(&it["line"].as_u64().unwrap())
        };
        assert!(
            ran.code == 1 && !records.is_empty() && records.iter().all(is_a_line),
            "{reply}\n{ran:?}"
        );
        return None;
    }
    let edits = records
        .iter()
        .flat_map(|it| it["edits"].as_array().unwrap());
    let pages = edits.filter(|it| {
        it["file"].as_str().is_some_and(|it| {
            it.ends_with(".md") && !it.contains("index") && !it.starts_with("references/")
        })
    });
    Some(
        pages
            .map(|it| {
                format!(
                    "FILE {}\n{}",
                    it["file"].as_str().unwrap(),
                    it["text"].as_str().unwrap()
                )
            })
            .collect(),
    )
}

#[test]
fn a_false_figure_lands_under_no_spelling_of_its_citation() {
    let it = with_handbook();
    for (marks, is_checked) in [(&CHECKED[..], true), (&REFUSED[..], false)] {
        for mark in marks {
            let reply = |days| {
                format!(
                    "=== returns\nTea can be returned within {days} days.{mark}\n\nAsk first.\n"
                )
            };
            assert_eq!(landed(&it, &reply(99)), None, "{mark}");
            let true_one = landed(&it, &reply(30));
            assert_eq!(
                true_one.is_some_and(|it| it.contains("30 days.[^handbook]\n\nAsk first.")),
                is_checked,
                "{mark}"
            );
        }
    }
}

/// A reply in the making. Each of its sentences has a word of its own.
struct Sample {
    heads: Vec<String>,
    bodies: Vec<String>,
    words: Vec<String>,
    /// Whether it has only mishaps that leave no doubt of what is meant.
    is_clear: bool,
}

impl Sample {
    fn new(rng: &mut TestRng) -> Sample {
        let mut sample = Sample {
            heads: Vec::new(),
            bodies: Vec::new(),
            words: Vec::new(),
            is_clear: true,
        };
        for page in 0..rng.random_range(1..=3) {
            let head = pick(
                rng,
                &[
                    "=== ID",
                    "=== ID ===",
                    "===ID",
                    "**=== ID**",
                    "## === ID",
                    "`=== ID`",
                    "=== \"ID\"",
                    "=== **ID**",
                    "=== ID.md:",
                ],
            );
            let mut body = format!(
                "---\ntype: Note\ntitle: Page {page}\n---\n{}\n",
                sample.sentence(rng)
            );
            if rng.random_bool(0.3) {
                body += &format!(
                    "\n```{}\nmake\n```\n\n{}\n",
                    pick(rng, &["", "sh"]),
                    sample.sentence(rng)
                );
            }
            sample.heads.push(head.replace("ID", &format!("p{page}")));
            sample.bodies.push(body);
        }
        sample
    }

    fn sentence(&mut self, rng: &mut TestRng) -> String {
        let word = format!("zq{}", (b'a' + self.words.len() as u8) as char);
        let (days, mark) = match rng.random_range(0..12) {
            0 => (99, pick(rng, &CHECKED)),
            1 => (99, pick(rng, &REFUSED)),
            _ => (30, pick(rng, &CHECKED[..13])),
        };
        self.is_clear &= days == 30;
        self.words.push(word.clone());
        format!("Tea from {word} can be returned within {days} days.{mark}")
    }

    /// One of the mishaps after which a reply may be refused.
    fn mangle(&mut self, rng: &mut TestRng) {
        let at = rng.random_range(0..self.heads.len());
        let (first, second) = (self.sentence(rng), self.sentence(rng));
        self.is_clear = false;
        match rng.random_range(0..7) {
            0 => self.heads[at] = format!("Here it is: {}", self.heads[at]),
            1 => self.heads[at] = format!("## p{at}"),
            2 => self.heads[at] += " (new page)",
            3 => self.bodies[at] += "\n```sh\nmake\n",
            4 => {
                return self.bodies[at] +=
                    &format!("\n=== p{at}#More\n{first}\n\n=== p{at}#More\n{second}\n");
            }
            5 => return self.bodies[at] += &format!("\n{first}\n\n=== p{at}\n{second}\n"),
            _ => return self.bodies[at] += &format!("\n=== !skip\n{first}\n{second}\n"),
        }
        self.words.truncate(self.words.len() - 2);
    }

    fn text(&self, rng: &mut TestRng) -> String {
        let form = pick(
            rng,
            &[
                "HEAD\nBODY\n",
                "HEAD\nBODY\n",
                "```markdown\nHEAD\nBODY```\n\nAnd then:\n\n",
                "HEAD\n````markdown\nBODY````\n",
            ],
        );
        let parts = self
            .heads
            .iter()
            .zip(&self.bodies)
            .map(|(head, body)| form.replace("HEAD", head).replace("BODY", body));
        let whole = match form.contains('`') {
            true => "ALL",
            false => pick(
                rng,
                &[
                    "ALL",
                    "```\nALL```\n",
                    "~~~text\nALL~~~\n\nI hope that this helps!\n",
                ],
            ),
        };
        let preamble = pick(
            rng,
            &[
                "",
                "Sure! Here are the pages:\n\n",
                "<think>\n=== draft\nHm.\n</think>\n",
            ],
        );
        preamble.to_owned() + &whole.replace("ALL", &parts.collect::<String>())
    }
}

#[test]
fn a_reply_is_refused_or_lands_whole() {
    let (it, mut rng, mut landings) = (with_handbook(), seeded_rng(), 0);
    for _ in 0..250 {
        let mut sample = Sample::new(&mut rng);
        if rng.random_bool(0.35) {
            sample.mangle(&mut rng);
        }
        let reply = sample.text(&mut rng);
        let reply = if rng.random_bool(0.2) {
            reply.replace('\n', "\r\n")
        } else {
            reply
        };
        let Some(pages) = landed(&it, &reply) else {
            assert!(!sample.is_clear, "refused:\n{reply}");
            continue;
        };
        landings += 1;
        let is_cited = |word| {
            pages.contains(&format!(
                "from {word} can be returned within 30 days.[^handbook]"
            ))
        };
        let has_page = |at| pages.contains(&format!("FILE p{at}.md"));
        let is_whole = sample.words.iter().all(is_cited) && (0..sample.heads.len()).all(has_page);
        assert!(
            is_whole && !pages.contains("99") && !pages.contains("==="),
            "{reply}\nbecame\n{pages}"
        );
    }
    assert!(landings > 100, "{landings}");
}

#[test]
fn a_reply_that_stops_within_a_sentence_is_refused() {
    let it = with_handbook();
    for (whole, ending) in [
        (
            "It is tea. A parcel costs $4.50, as [[Post]] says.^[handbook.md:10]",
            "parcel costs $4",
        ),
        (
            "- It is tea.\n- A parcel costs $4.50, as [[Post]] says.^[handbook.md:10]",
            "parcel costs $4",
        ),
        (
            "| What | Price |\n|---|---|\n| A parcel | $4^[~handbook.md:10] |",
            "parcel | $4",
        ),
    ] {
        assert!(
            landed(&it, &format!("=== post\n{whole}")).is_some(),
            "{whole}"
        );
        let start = whole.find(ending).unwrap();
        // A cut right after a full stop leaves a whole sentence.
        for cut in
            (start + 1..whole.len() - 2).filter(|at| !whole[..*at].trim_end().ends_with(['.', ']']))
        {
            assert_eq!(
                landed(&it, &format!("=== post\n{}", &whole[..cut])),
                None,
                "{}",
                &whole[..cut]
            );
        }
    }
}
