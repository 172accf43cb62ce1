//! The script behind `make demo` and `make demo-full`.

use crate::scratch::Scratch;

const DEMO: &str = "\"$CHECKOUT/examples/demo\"";

#[test]
fn the_quick_demo_shows_the_loop_and_the_checks_with_no_site() {
    let it = Scratch::new();
    let shown = it.text(&format!("{DEMO} --quick shop"));
    for seen in [
        "sentence-unsupported",
        "[^handbook][^warehouse-notes]",
        "soft contradiction",
        "before: Shipping is free for orders of 40",
        "attested  400.00",
        "expected =, found <>",
        "the report shows €480",
        "the report says year = 2026",
        "make demo-full",
    ] {
        assert!(shown.contains(seen), "no {seen:?} in {shown}");
    }
    assert!(!shown.contains("wholesale") && !it.path("shop/public").exists());
}

#[test]
fn the_full_demo_reads_a_web_page_and_publishes() {
    let it = Scratch::new();
    it.ok(&format!("{DEMO} shop"));
    it.has("shop/wiki/policies/gift-cards.md", "[^wholesale]");
    it.has("shop/public/policies/wholesale.html", "25% off");
}

#[test]
fn the_demo_imports_any_folder() {
    let it = Scratch::new();
    it.write(
        "my notes/tea.md",
        "# Tea\n\nGreen tea is brewed at 80 degrees.\n",
    );
    it.write("my notes/brew.py", "def brew():\n    pass\n");
    it.write("my notes/serve.py", "from brew import brew\n\nbrew()\n");
    it.write("my notes/empty.pdf", "");
    it.write("my notes/cut.xlsx", "PK\x03\x04");
    let shown = it.text(&format!("{DEMO} own 'my notes'"));
    assert!(shown.contains("wiki/references/tea.md"), "{shown}");
    assert!(it.path("own/public/references/tea.html").is_file());
    it.has(
        "own/wiki/references/my-notes-serve-py.md",
        "- [my notes/brew.py](",
    );
}
