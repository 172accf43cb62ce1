//! `okf-recall` on code: from an issue to the place to change, and `--about`.

use crate::code_changes::documented;
use crate::scratch::{NONE, Scratch};

const FILES: [(&str, &str); 5] = [
    (
        "shop/cart.py",
        "from .tax import rate_for\n\nAPI_KEY = (\n    \"a8Kd93LmQz7Xw2Rt5Yv1Bn6Cs4Hj0Pf\"\n)\n\n\nclass Cart:\n    def total(self):\n        \
        return sum(self.lines) * rate_for(self.country)\n\n    def drop(self, item):\n        raise KeyError(f\"No such line: {item}\")\n",
    ),
    (
        "shop/tax.py",
        "def rate_for(country):\n    \"\"\"What is added for a country.\"\"\"\n    return RATES[country]\n",
    ),
    (
        "shop/till.py",
        "from .cart import Cart\n\n\nclass Till:\n    def total(self):\n        return 0\n\n    def ring(self, cart):\n        return cart.total()\n\n    def close(self):\n        return self.total()\n",
    ),
    (
        "tests/test_cart.py",
        "from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total() == 0\n",
    ),
    ("sources/rules.md", "Gift cards expire after two years.\n"),
];
const PAGE: &str = "The levy on each purchase depends on where it is shipped.^[shop/tax.py#rate_for]\n\n\
    A basket sums its lines.^[shop/cart.py#Cart.total]\n\n# Traps\n\n- `Cart.total` does not round.";
const PLACES: &str =
    r#"okf-recall --where '.from == "source"' --map '"\(.path)#\(.symbol)"' --format text"#;

fn bare() -> Scratch {
    let it = Scratch::new();
    FILES.iter().for_each(|(file, code)| it.write(file, code));
    it.ok("git init -q; okf-init .");
    it
}

fn places(it: &Scratch, text: &str) -> Vec<String> {
    it.write("../issue.txt", text);
    it.ok(&format!("{PLACES} \"$(cat ../issue.txt)\" wiki"))
}

#[test]
fn an_issue_leads_to_its_symbol_before_any_page_is_written() {
    let it = bare();
    let trace = "Traceback (most recent call last):\r\n  File \"/srv/app/shop/cart.py\", line 10, in total\r\n  \
        File \"/srv/app/shop/tax.py\", line 3, in rate_for\r\nKeyError: 'XX'";
    for (text, first) in [
        (
            "- The \"cart's total is wrong\n\nIt should sum the lines.",
            "shop/cart.py#Cart.total",
        ),
        (trace, "shop/tax.py#rate_for"),
        ("Error: No such line: teapot", "shop/cart.py#Cart.drop"),
        ("shop/till.py:9", "shop/till.py#Till.ring"),
        (
            "which test checks the total",
            "tests/test_cart.py#test_total",
        ),
    ] {
        assert_eq!(places(&it, text)[0], first, "{text}");
    }
    let answer = it.text("okf-recall 'tax rate for a country' wiki");
    assert!(
        answer.contains("# shop/tax.py#rate_for, 1-3\n1 def rate_for(country):")
            && !answer.contains("No "),
        "{answer}"
    );
    assert!(
        it.text("okf-recall 'kubernetes ingress' wiki")
            .starts_with("No answer was found")
    );
    it.exits(2, "okf-recall --bugdet wiki", "no such flag");
}

#[test]
fn of_two_files_that_fit_alike_the_one_that_is_worked_on_comes_first() {
    for busy in ["shop/a.py", "shop/b.py"] {
        let it = bare();
        it.ok("for file in a b; do echo 'def refund(): pass' > shop/$file.py; done");
        it.commit();
        it.ok(&format!("echo >> {busy}; git commit -qam Tidy --no-verify"));
        assert_eq!(places(&it, "refund")[0], format!("{busy}#refund"));
    }
}

#[test]
fn a_claim_lends_its_words_to_its_symbol_and_comes_with_it() {
    let question = "levy on a purchase that is shipped";
    assert_eq!(places(&bare(), question), NONE);
    let it = documented(&FILES, PAGE);
    assert_eq!(places(&it, question)[0], "shop/tax.py#rate_for");
    let answer = it.text("okf-recall 'rate_for fails' wiki");
    assert!(
        answer.contains("where it is shipped. (shop/tax.py#rate_for)"),
        "{answer}"
    );
    assert_eq!(
        places(&it, "when do gift cards expire"),
        ["sources/rules.md#null"]
    );
    assert_eq!(
        it.ok(&format!(
            "{PLACES} total shop/till.py | cut -d'#' -f1 | uniq"
        )),
        ["shop/till.py"]
    );
}

#[test]
fn code_is_recalled_alike_with_a_cache_and_shows_no_secret() {
    let it = bare().with("OKF_NO_INDEX", "").with("OKF_INDEX_FROM", "1");
    it.write(
        "shop/keys.go",
        "package shop\nconst cartAPIKey string = \"a8Kd93LmQz7Xw2Rt5Yv1Bn6Cs4Hj0Pg\"\n",
    );
    let ask = "sleep 0.2; okf-recall 'api key of the cart' wiki";
    for _ in 0..2 {
        let plain = it.text(&format!("export OKF_NO_INDEX=1; {ask}"));
        assert!(
            plain.contains("API_KEY") && !plain.contains("a8Kd93"),
            "{plain}"
        );
        assert_eq!([it.text(ask), it.text(ask)], [plain.clone(), plain]);
        it.write("shop/tax.py", "def cart_key(api):\n    pass\n");
    }
}

#[test]
fn about_a_symbol_gives_its_claims_traps_callers_tests_and_commits() {
    let it = documented(&FILES, PAGE);
    it.replace("shop/cart.py", "sum(self.lines)", "sum(self.rows)");
    it.ok("git commit -qam 'Sum the rows' --no-verify");
    it.replace("shop/cart.py", "No such line", "No such row");
    it.ok("git commit -qam 'Reword an error' --no-verify");
    let about = it.text("cd shop; okf-recall --about 'cart.py#total' ../wiki");
    for part in [
        "- Trap: Cart.total does not round.",
        "- evidence-changed: A basket sums its lines.",
        "till.py Till.ring:9\n",
        "test_cart.py test_total:5",
        "Sum the rows",
    ] {
        assert!(about.contains(part), "no {part} in {about}");
    }
    assert!(
        !about.contains("Reword") && !about.contains("levy"),
        "{about}"
    );

    let kinds = it.ok("okf-recall --about shop/cart.py --map .kind --format text wiki | uniq");
    assert_eq!(kinds, ["passage", "use", "commit"]);
    let small = it.text("okf-recall --about shop/cart.py --budget 130 wiki");
    assert!(
        okf_text::tokens::count(&small) <= 130
            && small.contains("Trap")
            && small.contains("1 more"),
        "{small}"
    );
    it.exits(
        2,
        "okf-recall --about 'shop/cart.py#nothing' wiki",
        "defines no `nothing`",
    );
    it.exits(2, "okf-recall --about shop/none.py wiki", "no such file");
    let help = it.ok("okf-brief shop/cart.py 2>&1 || true");
    assert!(
        help.len() == 1 && help[0].contains("okf-recall --about shop/cart.py"),
        "{help:?}"
    );
    it.has("AGENTS.md", "okf-recall --about");
}
