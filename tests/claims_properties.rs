//! Random edits of sources: no changed evidence passes, and no untouched evidence raises an alarm.

use proptest::prelude::*;

use crate::scratch::{Scratch, seeded_rng};

const FILES: usize = 40;
const LINES: usize = 30;

#[test]
fn alarms_are_exactly_the_changed_evidence() {
    let (it, mut rng) = (Scratch::wiki(&[]), seeded_rng());
    let mut files: Vec<Vec<String>> = (0..FILES)
        .map(|file| {
            (0..LINES)
                .map(|line| format!("line {line} of file {file}\n"))
                .collect()
        })
        .collect();
    let (mut page, mut blocks) = (String::new(), Vec::new());
    for (file, lines) in files.iter().enumerate() {
        it.write(&format!("sources/{file}.txt"), lines.concat());
        for _ in 0..8 {
            let from = rng.random_range(0..LINES);
            let to = LINES.min(from + rng.random_range(1..5));
            page += &format!("Claim {}.^[{file}.txt:{}-{to}]\n\n", blocks.len(), from + 1);
            blocks.push(lines[from..to].concat());
        }
    }
    it.page("a", "", &page);
    it.ok("okf-claims wiki | okf-pin -w");
    let mut names: Vec<String> = (0..FILES)
        .map(|file| format!("sources/{file}.txt"))
        .collect();
    for round in 0..3 {
        it.commit();
        for step in 0..2 * FILES {
            let (file, other) = (rng.random_range(0..FILES), rng.random_range(0..FILES));
            let at = rng.random_range(0..files[file].len());
            match rng.random_range(0..6) {
                0 => files[file].insert(at, format!("new {round} {step}\n")),
                1 => _ = files[file].remove(at),
                2 => files[file][at].insert_str(0, "edited "),
                kind @ (3 | 4) => {
                    let end = files[file].len().min(at + 5);
                    let moved: Vec<String> = files[file].drain(at..end).collect();
                    let into = &mut files[if kind == 3 { file } else { other }];
                    let place = rng.random_range(0..=into.len());
                    into.splice(place..place, moved);
                }
                _ => names[file] += "x",
            }
        }
        it.ok("rm sources/*");
        names
            .iter()
            .zip(&files)
            .for_each(|(name, lines)| it.write(name, lines.concat()));
        let texts: Vec<String> = files
            .iter()
            .map(|lines| format!("\n{}", lines.concat()))
            .collect();
        let claims = it.json("okf-claims --evidence wiki");
        assert_eq!(claims.len(), blocks.len());
        for (claim, block) in claims.iter().zip(&blocks) {
            let stands = texts
                .iter()
                .any(|text| text.contains(&format!("\n{block}")));
            let passes = claim["state"] == "fresh" || claim["state"] == "moved";
            assert_eq!(passes, stands, "round {round}: {claim}");
            assert!(!passes || claim["evidence"][0]["text"] == *block, "{claim}");
        }
    }
}
