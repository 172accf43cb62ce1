//! No input panics a reader, and no way of saving a file changes a result.

use proptest::prelude::*;

use crate::scratch::{Scratch, seeded};

const PIECES: &str = "---\n¦---\n¦\n¦\n¦\n\n¦ ¦type: Note\n¦title: é¦tags: [a, b]\n¦sources:\n  - id: s\n    resource: p1.md\n¦\
    verified: {by: human:me}\n¦status: deprecated\n¦a: &x [1]\n¦b: *x\n¦: ¦- ¦  ¦\t¦# ¦## 2026-01-01\n¦[¦]¦(¦)¦[[¦]]¦[[p1]]¦\
    [x](p2.md#é)¦[r]: p3.md\n¦[r]¦[^s]¦[^s]: ¦^[p1.md:1-2]¦^¦|¦| a | b |\n|---|---|\n¦`¦```\n¦%%¦<!--¦-->¦<a href=\"¦\"¦'¦\\¦> ¦*¦\
    Tea costs 5 euros. ¦Tea costs 6 euros. ¦Status: Unresolved¦茶。¦e\u{301}¦İ¦# Citations\n¦{{¦<¦&amp;¦1. ¦#¦.¦ L1-2 — \"";

const READERS: [&str; 11] = [
    "okf-front",
    "okf-links",
    "okf-lint",
    "okf-stale",
    "okf-claims --evidence",
    "okf-claims --uncited",
    "okf-search 'tea é 茶'",
    "okf-pairs",
    "okf-pairs --duplicates",
    "okf-group",
    "okf-pack --budget 900",
];

fn pages() -> impl Strategy<Value = Vec<String>> {
    let piece = proptest::sample::select(PIECES.split('¦').collect::<Vec<_>>());
    let page = (
        "(---\n|---\ntype: Note\n---\n|)",
        proptest::collection::vec(piece, 0..40),
    );
    proptest::collection::vec(
        page.prop_map(|(opening, pieces)| opening + &pieces.concat()),
        150,
    )
}

fn wiki_of(pages: impl Iterator<Item = impl AsRef<[u8]>>) -> Scratch {
    let it = Scratch::wiki(&[]);
    pages
        .enumerate()
        .for_each(|(number, page)| it.write(&format!("wiki/p{number}.md"), page));
    it
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn line_ends_and_byte_order_marks_change_no_result(pages in pages()) {
        let clean = wiki_of(pages.iter());
        let windows = wiki_of(pages.iter().map(|page| format!("\u{feff}{}", page.replace('\n', "\r\n"))));
        for reader in READERS {
            let (expected, found) = (clean.run(&format!("{reader} wiki")), windows.run(&format!("{reader} wiki")));
            assert!(expected.code < 2, "{reader}: {}", expected.err);
            let difference = expected.out.lines().zip(found.out.lines()).find(|(a, b)| a != b);
            assert_eq!((difference, expected.out.len()), (None, found.out.len()), "{reader}");
        }
    }

    #[test]
    fn no_text_panics_an_editor(pages in pages()) {
        let it = wiki_of(pages.iter());
        it.ok("cp -R wiki sources");
        for editor in ["okf-set a=b tags+=c wiki", "okf-mv wiki/p1.md wiki/x/y.md", "okf-pin wiki", "okf-pairs wiki | okf-flag"] {
            assert!((0..=2).contains(&it.run(editor).code));
        }
        it.ok("okf-index --budget 300 -w wiki; rm -r wiki; okf-chunk --root wiki sources | okf-ground | okf-draft -w");
        it.assert_sound();
    }

    #[test]
    fn no_bytes_panic_a_reader(files in proptest::collection::vec(proptest::collection::vec(any::<u8>(), 0..60), 100)) {
        let it = wiki_of(files.iter().map(|bytes| [b"---\n", &bytes[..], b"\n---\n"].concat()));
        assert_eq!(it.ok("okf-front wiki").len(), files.len());
        for reader in READERS {
            assert!(it.run(&format!("{reader} wiki")).code < 2, "{reader}");
            assert!((0..=2).contains(&it.run(&format!("cat wiki/*.md | {reader}")).code), "{reader}");
        }
    }
}
