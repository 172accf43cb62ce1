//! `okf-rm`.

use crate::scratch::Scratch;

#[test]
fn a_linked_page_stays_unless_forced_or_its_linkers_go_too() {
    let it = Scratch::wiki(&[("a", "[[b]]"), ("b", "[[a]]"), ("c", "")]);
    it.exits(1, "okf-rm wiki/b.md -w", "wiki/a.md:4: links to b");
    assert_eq!(
        it.ok("okf-rm --force --format paths wiki/b.md"),
        ["wiki/b.md"]
    );
    it.ok("okf-index -w wiki; okf-pin wiki/a.md --statement S --evidence wiki/c.md -w; okf-rm wiki/a.md wiki/b.md -w");
    assert_eq!(
        it.tree("wiki").into_keys().collect::<Vec<_>>(),
        ["wiki/c.md", "wiki/index.md", "wiki/okf.yaml"]
    );
    it.assert_sound();
}

#[test]
fn words_that_people_wrote_in_an_index_or_a_log_stay() {
    let it = Scratch::wiki(&[("a", ""), ("b", "")]);
    it.write("wiki/index.md", "- [A](a.md) and [B](b.md)\n");
    it.write("wiki/log.md", "- [A](a.md) was added\n");
    it.ok("okf-rm wiki/a.md -w");
    assert_eq!(
        [it.read("wiki/index.md"), it.read("wiki/log.md")],
        ["- A and [B](b.md)\n", "- A was added\n"]
    );
}
