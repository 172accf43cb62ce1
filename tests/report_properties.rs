//! Random results, shown in every form. The forms are made here with integers alone, and not by the code under test.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::json;

use crate::report::computation;
use crate::scratch::{Scratch, pick, seeded_rng};

/// The decimals of each result. With up to 24 digits in all, no float could hold one.
const DECIMALS: u32 = 6;
const SCALES: [(&str, u32); 9] = [
    ("", 0),
    ("", 0),
    ("k", 3),
    (" thousand", 3),
    ("M", 6),
    (" million", 6),
    ("bn", 9),
    ("B", 9),
    ("T", 12),
];

#[derive(Clone, Copy)]
struct Form {
    /// The computation, and what stands before and after the number.
    unit: (&'static str, &'static str, &'static str),
    scale: (&'static str, u32),
    /// Between groups, and before the decimals.
    marks: (&'static str, &'static str),
    minus: (&'static str, &'static str),
    places: u32,
}

impl Form {
    fn random(rng: &mut TestRng) -> Form {
        let money = [
            ("usd", "$", ""),
            ("usd", "US$", ""),
            ("usd", "USD ", ""),
            ("usd", "", " USD"),
            ("eur", "€", ""),
            ("eur", "", " euros"),
        ];
        let others = [
            ("usd", "", ""),
            ("percent", "", "%"),
            ("percent", "", " per cent"),
            ("ratio", "", " %"),
        ];
        let unit = if rng.random() {
            pick(rng, &money)
        } else {
            pick(rng, &others)
        };
        Form {
            unit,
            scale: if matches!(unit.0, "usd" | "eur") {
                pick(rng, &SCALES)
            } else {
                SCALES[0]
            },
            marks: pick(
                rng,
                &[
                    ("", "."),
                    (",", "."),
                    (" ", "."),
                    ("'", "."),
                    ("\u{202f}", ","),
                    (".", ","),
                    ("", ","),
                ],
            ),
            minus: pick(rng, &[("-", ""), ("−", ""), ("(", ")")]),
            // Three decimals may be read as a group, and a lone point between groups as a decimal one.
            places: pick(rng, &[0, 1, 2, 4]),
        }
    }

    /// How many millionths of the result one step of the last digit is.
    fn step(&self) -> u128 {
        10u128
            .pow(DECIMALS + self.scale.1 - self.places - if self.unit.0 == "ratio" { 2 } else { 0 })
    }

    fn show(&self, digits: &str, is_negative: bool) -> String {
        let (whole, fraction) = digits.split_at(digits.len() - self.places as usize);
        let groups: Vec<&str> = whole
            .as_bytes()
            .rchunks(3)
            .rev()
            .map(|it| str::from_utf8(it).unwrap())
            .collect();
        let between = if self.marks.0 == "." && self.places == 0 && groups.len() == 2 {
            ""
        } else {
            self.marks.0
        };
        let point = if self.places > 0 { self.marks.1 } else { "" };
        let (open, close) = if is_negative { self.minus } else { ("", "") };
        format!(
            "{open}{}{}{point}{fraction}{}{}{close}",
            self.unit.1,
            groups.join(between),
            self.scale.0,
            self.unit.2
        )
    }
}

#[test]
fn the_right_rounding_passes_and_no_other_digit_sign_or_scale() {
    let (it, mut rng) = (Scratch::wiki(&[]), seeded_rng());
    for unit in ["usd", "eur", "percent", "ratio"] {
        computation(&it, unit, &format!("unit: {unit}"), "SELECT :year");
    }
    let (mut runs, mut expected) = (String::new(), Vec::new());
    for _ in 0..1500 {
        let (form, is_negative) = (Form::random(&mut rng), rng.random::<bool>());
        let most = 10u128.pow(rng.random_range(1..12)) * form.step();
        let size = rng.random_range(form.step()..most);
        let (below, rest) = (size / form.step(), size % form.step());
        let digits = |steps: u128| format!("{steps:0width$}", width = form.places as usize + 1);
        let mut add = |size: u128, shown: String, passes: bool| {
            let result = format!(
                "{}{}.{:06}",
                if is_negative { "-" } else { "" },
                size / 1_000_000,
                size % 1_000_000
            );
            let receipt = format!(
                r#"{{"job_id":"j","executed_sql":"SELECT :year","parameters":[2026],"result":{result}}}"#
            );
            let run =
                json!({ "path": format!("wiki/{}.md", form.unit.0), "values": {}, "shown": shown })
                    .to_string();
            runs += &format!("{},\"receipt\":{receipt}}}\n", &run[..run.len() - 1]);
            expected.push((format!("{shown} for {result}"), passes));
        };
        if form.step() > 1 {
            for steps in [below, below + 1] {
                add(
                    below * form.step() + form.step() / 2,
                    form.show(&digits(steps), is_negative),
                    true,
                );
            }
        }
        if rest * 2 == form.step() {
            continue;
        }
        let right = digits(below + u128::from(rest * 2 > form.step()));
        add(size, form.show(&right, is_negative), true);
        add(size, form.show(&right, !is_negative), false);
        let scale = pick(&mut rng, &SCALES);
        add(
            size,
            Form { scale, ..form }.show(&right, is_negative),
            scale.1 == form.scale.1 && (scale == form.scale || !form.unit.2.contains(['%', 'c'])),
        );
        for at in 0..right.len() {
            let mut wrong = right.clone().into_bytes();
            wrong[at] = b'0' + (wrong[at] - b'0' + rng.random_range(1..10)) % 10;
            add(
                size,
                form.show(str::from_utf8(&wrong).unwrap(), is_negative),
                false,
            );
        }
    }
    it.write("runs", runs);
    let verdicts = it.exits(1, "okf-attest --map .ok <runs", "");
    assert_eq!(verdicts.len(), expected.len());
    for (verdict, (case, passes)) in verdicts.iter().zip(expected) {
        assert_eq!(verdict == "true", passes, "{case}");
    }
}
