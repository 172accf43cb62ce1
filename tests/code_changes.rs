//! What a change to code does to the claims on it: which are followed at no cost, which go stale, and what a repair is told.

use crate::scratch::{NONE, Scratch};

const HEAD: &str =
    "=== parts/main\n---\ntype: Component\ntitle: Main\ndescription: What it does.\n---\n";
const SUBMIT: &str = "okf-submit --root wiki -w <../reply.md";
const STATES: &str = "okf-claims --map .state --format text wiki";
const BRIEF: &str = "okf-todo --op repair wiki | okf-brief";

/// A committed repository with these files, and one page with this body.
pub fn documented(files: &[(&str, &str)], body: &str) -> Scratch {
    let it = Scratch::new().with("OKF_ACTOR", "writer/1");
    files.iter().for_each(|(file, code)| it.write(file, code));
    it.write("../reply.md", format!("{HEAD}{body}\n"));
    it.ok(&format!("git init -q -b main; okf-init .; {SUBMIT}"));
    it.commit();
    it
}

/// An extension, some code, a sentence that cites `f` unless it names another symbol after a `#`, and an edit.
type Change<'a> = (&'a str, &'a str, &'a str, (&'a str, &'a str));

/// Asserts the state of the claim after each edit and a refresh, and that the gate agrees with it.
fn assert_after(state: &str, changes: &[Change]) {
    for (extension, code, sentence, (old, new)) in changes {
        let file = format!("src/a.{extension}");
        let (sentence, symbol) = sentence.split_once('#').unwrap_or((sentence, "f"));
        let it = documented(&[(&file, code)], &format!("{sentence}^[{file}#{symbol}]"));
        it.replace(&file, old, new);
        let gate = it.ok("okf-stale --diff HEAD wiki >&2 && echo fresh || echo stale");
        it.ok("make repin");
        assert_eq!(
            [it.ok(STATES), gate],
            [[state], [state]],
            "{old} to {new} in {code}"
        );
    }
}

const SUM: &str = "def f(items: List[int]) -> int:\n    \"\"\"Sums them. It is thread safe.\"\"\"\n    if items:\n        log('a', 1)\n    return sum(items)\n";

#[test]
fn a_change_to_remarks_or_layout_is_followed() {
    let sums = "`f` sums the items.";
    assert_after(
        "fresh",
        &[
            ("py", SUM, sums, ("Sums them.", "Adds them up.")),
            (
                "py",
                SUM,
                sums,
                ("List[int]) -> int", "Sequence[float]) -> float"),
            ),
            (
                "py",
                SUM,
                sums,
                (
                    "log('a', 1)",
                    "log(\n            \"a\",  # why\n            1,\n        )",
                ),
            ),
            ("py", SUM, sums, ("sum(items)", "t.cast(int, (sum(items)))")),
            (
                "py",
                SUM,
                sums,
                ("def f", "@overload\ndef f(items: None) -> None: ...\ndef f"),
            ),
            (
                "py",
                SUM,
                "`f` is thread safe.",
                ("It is thread", "It is\n    thread"),
            ),
            ("py", SUM, "`f` takes a list.", ("List[int]", "list[int]")),
            (
                "rs",
                "/// Old.\nfn f() -> u8 { g(1, 2) }\n",
                "It calls `g`.",
                (
                    "/// Old.\nfn f() -> u8 { g(1, 2) }",
                    "/// New.\n#[inline]\nfn f() -> u8 {\n    g(1, 2,)\n}",
                ),
            ),
            (
                "ts",
                "function f(a) {\n  return a.map(x => x + 'b')\n}\n",
                "It maps.",
                (
                    "(a) {\n  return a.map(x => x + 'b')",
                    "(a: string[]) {\n  return a.map((x) => x + \"b\");",
                ),
            ),
            (
                "go",
                "package a\nfunc f() int {\n\treturn g()\n}\n",
                "It calls `g`.",
                ("\treturn", "\t// Why.\n\treturn"),
            ),
        ],
    );
}

#[test]
fn a_change_to_what_code_does_or_to_words_that_a_sentence_draws_on_is_not() {
    let sums = "`f` sums the items.";
    let model = "class f(BaseModel):\n    name: str\n";
    assert_after(
        "stale",
        &[
            ("py", SUM, sums, ("    return", "        return")),
            ("py", SUM, sums, ("'a'", "'a '")),
            (
                "py",
                SUM,
                "`f` is thread safe.",
                ("is thread", "is not thread"),
            ),
            (
                "py",
                SUM,
                "`f` gives an integer.",
                ("-> int", "-> Optional[int]"),
            ),
            ("py", model, "A name is needed.", ("str", "Optional[str]")),
            (
                "py",
                "def f(a):\n    for (x,) in a:\n        g(x)\n",
                "It unpacks.",
                ("(x,)", "(x)"),
            ),
            (
                "js",
                "function f(a) {\n  return (a + 1) * 2;\n}\n",
                "It doubles.",
                ("(a + 1)", "a + 1"),
            ),
            (
                "rs",
                "fn f() -> u8 { g() }\n",
                "It calls `g`.",
                ("u8", "u16"),
            ),
        ],
    );
}

#[test]
fn a_symbol_that_has_grown_past_its_pinned_lines_is_stale() {
    let (view, open) = ("def f(a):\n    g(a)\n", "Anyone may call it.");
    assert_after(
        "stale",
        &[
            ("py", view, open, ("g(a)\n", "g(a)\n\n    deny()\n")),
            (
                "py",
                view,
                open,
                ("def", "@needs(\n    'admin',\n)\n# Why.\ndef"),
            ),
            (
                "py",
                "class A:\n    def f(self):\n        g()\n\n\nclass B:\n    pass\n",
                "An A may call it.",
                (
                    "    def f(self):\n        g()\n\n\nclass B:\n",
                    "    pass\n\n\nclass B:\n    def f(self):\n        g()\n",
                ),
            ),
            (
                "java",
                "class K {\n  void f() {}\n}\n",
                open,
                ("  void", "  @Secured\n  void"),
            ),
            (
                "js",
                "function f() {}\n",
                open,
                ("function f() {}\n", "/*\nfunction f() {}\n*/\n"),
            ),
            (
                "js",
                "const f = z\n  .min()\n",
                "It is needed.",
                (".min()\n", ".min()\n  .optional()\n"),
            ),
        ],
    );
    assert_after(
        "fresh",
        &[(
            "py",
            view,
            open,
            (
                "g(a)\n",
                "g(a)\n    # Why.\n\n\n@cache\ndef other():\n    pass\n",
            ),
        )],
    );
}

#[test]
fn a_claim_rests_on_the_constants_and_helpers_that_bear_on_its_words() {
    let code = "KNOWN = {'tea', 'mate'}\nTAG = 'pot'\nTTL = 3600\n\n\ndef is_admin(u):\n    return u.role == 'admin'\n\n\n\
        def f(u, name):\n    'Takes tea or mate.'\n    log(TAG, 'mate or tea')\n    keep(name, TTL)\n    return is_admin(u) and name in KNOWN\n";
    let drinks = "`f` accepts only tea and mate.";
    assert_after(
        "stale",
        &[
            ("py", code, drinks, ("'mate'", "'mate', 'cocoa'")),
            (
                "py",
                code,
                "Only an admin is served.",
                ("== 'admin'", "!= 'guest'"),
            ),
            ("py", code, "A name is kept for an hour.", ("3600", "60")),
            (
                "go",
                "package a\nconst tries = 3\nfunc f() { g(tries) }\n",
                "It makes 3 attempts.",
                ("= 3", "= 5"),
            ),
        ],
    );
    assert_after(
        "fresh",
        &[
            ("py", code, drinks, ("'pot'", "'cup'")),
            ("py", code, drinks, ("3600", "60")),
        ],
    );

    let it = documented(&[("src/a.py", code)], &format!("{drinks}^[src/a.py#f]"));
    assert!(
        it.text("okf-brief wiki/parts/main.md")
            .contains("mate.^[src/a.py#f]\n")
    );
    it.replace("src/a.py", "'mate'", "'mate', 'cocoa'");
    let brief = it.text(BRIEF);
    assert!(
        brief.contains("uses `src/a.py#KNOWN`")
            && brief.contains("+KNOWN = {'tea', 'mate', 'cocoa'}"),
        "{brief}"
    );
    it.replace("../reply.md", "tea and mate", "tea, mate and cocoa");
    it.ok(&format!("{SUBMIT}; make check; okf-stale --diff HEAD wiki"));
}

#[test]
fn constants_fields_and_variants_are_cited_by_name() {
    let files = [
        (
            "src/a.py",
            "#: How many.\nLIMIT = 3\n\n\nclass A:\n    size = 1\n\n    def __init__(self):\n        self.name = 2\n",
        ),
        (
            "src/a.rs",
            "enum E {\n    One,\n}\nstruct S {\n    size: u8,\n}\n",
        ),
        ("src/a.go", "package a\ntype S struct {\n\tSize int\n}\n"),
        (
            "src/A.java",
            "enum A {\n  ONE;\n  static final int LIMIT = 3;\n}\n",
        ),
        (
            "src/a.ts",
            "const limit = 3;\nenum E {\n  One = 1,\n}\ninterface I {\n  size: number;\n}\n",
        ),
        (
            "src/a.c",
            "#define LIMIT 3\ntypedef struct {\n  char name[8];\n} S;\n",
        ),
    ];
    let cited = [
        ("a.py#LIMIT", 1),
        ("a.py#A.size", 6),
        ("a.py#A.name", 9),
        ("a.rs#E::One", 2),
        ("a.rs#S.size", 5),
        ("a.go#S.Size", 3),
        ("A.java#A.ONE", 2),
        ("A.java#LIMIT", 3),
        ("a.ts#limit", 1),
        ("a.ts#E.One", 3),
        ("a.ts#I.size", 6),
        ("a.c#LIMIT", 1),
        ("a.c#S.name", 3),
    ];
    let sentence = |((name, _), letter): (&(&str, usize), char)| {
        format!("- Item {letter}x is set here.^[src/{name}]\n")
    };
    let it = documented(
        &files,
        &String::from_iter(cited.iter().zip('a'..).map(sentence)),
    );
    assert_eq!(
        it.ok("okf-claims --map '.evidence[0].lines[0]' wiki"),
        cited.map(|(_, line)| line.to_string())
    );
    assert!(!it.text("okf-code --map-budget 2000 src").contains("size"));
}

#[test]
fn two_symbols_with_the_same_lines_keep_their_own_names() {
    let code = "class A:\n    sep = ','\n\n\nclass B:\n    sep = ','\n";
    let it = documented(
        &[("src/a.py", code)],
        "The one has commas.^[src/a.py#A.sep] So has the other.^[src/a.py#B.sep]",
    );
    assert_eq!(
        it.ok("okf-claims --map '.evidence[0].symbol' --format text wiki"),
        ["A.sep", "B.sep"]
    );
    it.replace("src/a.py", "A:\n    sep = ','", "A:\n    sep = ';'");
    it.ok("make repin");
    assert_eq!(it.ok(STATES), ["stale", "fresh"]);
}

#[test]
fn a_name_in_code_marks_is_checked_with_no_citation() {
    let cart = "class Cart:\n    def total(self):\n        pass\n\n\nclass Bag:\n    def total(self):\n        pass\n\n\ndef add_item():\n    pass\n";
    let files = [
        ("src/cart.py", cart),
        ("tests/test_cart.py", "def test_total():\n    pass\n"),
    ];
    let body = "Goods come in by `add_item()`, never by `os.remove` or `build/out.txt`.\n\n\
        | Change | Where | Test |\n|---|---|---|\n| The sum | `src/cart.py` `Cart.total` | `tests/test_cart.py::test_total` |";
    let it = documented(&files, body);
    let gone = || it.ok("okf-stale --only name-gone --map .message --format text wiki");
    it.replace("src/cart.py", "def add_item():\n    pass\n", "");
    it.write("src/items.py", "def add_item(name):\n    pass\n");
    it.replace(
        "src/cart.py",
        "Cart:\n    def total(self)",
        "Cart:\n    def total(self, tax)",
    );
    assert_eq!(gone(), NONE);

    it.replace("src/cart.py", "total(self, tax)", "sum(self, tax)");
    assert_eq!(
        gone(),
        ["`Cart.total` is no longer defined in `src/cart.py`"]
    );
    it.exits(1, "okf-stale --diff HEAD wiki", "");
    for shown in [
        "okf-pack wiki/parts/main.md",
        "okf-recall 'change the sum' wiki",
    ] {
        assert!(it.text(shown).contains("evidence-changed"), "{shown}");
    }
    assert!(it.text(BRIEF).contains("`Cart.total` is no longer defined"));
    it.ok(SUBMIT);
    assert_eq!(gone().len(), 1, "sending it again mends nothing");
    it.replace("../reply.md", "Cart.total", "Cart.sum");
    it.ok(&format!("{SUBMIT}; okf-stale --diff HEAD --fail wiki"));

    it.ok("git mv tests/test_cart.py tests/test_sums.py");
    assert_eq!(
        gone()[0],
        "`tests/test_cart.py` is `tests/test_sums.py` now"
    );
}

#[test]
fn a_sentence_is_not_confirmed_once_its_name_has_left_its_lines() {
    let code = "def f():\n    run('--force')\n    raise KeyError\n";
    for (sentence, old, new, name) in [
        (
            "It raises `KeyError`.",
            "raise KeyError",
            "raise OSError  # Not KeyError.",
            "KeyError",
        ),
        (
            "It passes `--force`.",
            "--force",
            "--force-with-lease",
            "--force",
        ),
    ] {
        let it = documented(&[("src/a.py", code)], &format!("{sentence}^[src/a.py#f]"));
        it.replace("src/a.py", old, new);
        it.exits(
            1,
            &format!("{SUBMIT} >&2"),
            &format!("no longer have `{name}`"),
        );
        it.exits(0, "okf-pin --confirm -w wiki", "not confirmed");
        assert_eq!(it.ok(STATES), ["stale"]);
    }
    let it = documented(&[("src/a.py", code)], "It raises `KeyError`.^[src/a.py#f]");
    it.replace("src/a.py", "--force", "--quiet");
    it.ok(SUBMIT);
    assert_eq!(it.ok(STATES), ["fresh"]);
}

#[test]
fn a_repair_names_the_commits_that_changed_the_symbol_and_no_others() {
    let code = "def fee(x):\n    return x * 2\n\n\ndef same(x):\n    return x\n\n\ndef tax(x):\n    return x / 10\n";
    let it = documented(
        &[("src/a.py", code)],
        "`fee` doubles its input.^[src/a.py#fee]",
    );
    let commit = |day: u8, subject: &str| {
        it.ok(&format!(
            "GIT_COMMITTER_DATE=2090-01-0{day}T00:00:00Z git commit -qa --no-verify -m '{subject}'"
        ))
    };
    let named = || {
        it.ok(&format!(
            "{BRIEF} | sed -n 's/^The commits behind that: //p'"
        ))
    };
    it.ok("git branch side");
    it.replace("src/a.py", "x * 2", "x * 3");
    commit(1, "Triple");
    it.ok("git checkout -q side");
    it.replace("src/a.py", "x / 10", "x / 5");
    commit(2, "Tax");
    it.ok("git checkout -q main; git merge -q --no-verify --no-edit side");
    assert_eq!(named(), ["`Triple`."]);
    it.replace(
        "src/a.py",
        "def fee",
        "A = 1\nB = 2\nC = 3\nD = 4\n\n\n\n\ndef fee",
    );
    assert_eq!(named(), ["`Triple`."]);
    it.replace("src/a.py", "def fee(x):\n    return x * 3\n", "");
    commit(3, "Drop");
    assert_eq!(named(), ["`Drop`, `Triple`."]);
    assert!(it.text(BRIEF).contains("is gone"));
}

#[test]
fn a_member_of_a_renamed_class_is_shown_and_confirmed_under_its_new_name() {
    let code = "class Option:\n    def take(self):\n        check(self)\n        mark(self)\n        return self.next\n";
    let other = "class Option:\n    def take(self):\n        pass\n";
    let it = documented(
        &[("src/a.py", code), ("src/b.py", other)],
        "It gives the next.^[src/a.py#Option.take]",
    );
    it.replace("src/a.py", "class Option", "class _Option");
    it.replace("src/a.py", "mark(self)", "mark(self, True)");
    assert!(it.text(BRIEF).contains("is `src/a.py#_Option.take` now"));
    it.ok(SUBMIT);
    it.has(
        "wiki/parts/main.md",
        "[`_Option.take` L2-L5](../../src/a.py#L2-L5)",
    );
    assert!(
        it.text("okf-pack wiki/parts/main.md")
            .contains("next.^[src/a.py#_Option.take]")
    );
}

#[test]
fn the_scan_pairs_sentences_about_one_symbol_and_not_those_about_two() {
    let code = "def save():\n    lock()\n\n\ndef load():\n    pass\n";
    let pairs = |symbol: &str| {
        let other = format!(
            "=== parts/cache\n---\ntype: Component\ntitle: Cache\ndescription: It caches.\n---\nIt never takes the lock of the file.^[src/a.py#{symbol}]"
        );
        let it = documented(
            &[("src/a.py", code)],
            &format!("It takes the lock of the file.^[src/a.py#save]\n\n{other}"),
        );
        it.ok("okf-ls wiki/parts | okf-pairs --budget 10000").len()
    };
    assert_eq!([pairs("save"), pairs("load")], [1, 0]);
}

#[test]
fn a_member_whose_neighbours_change_stays_in_its_type() {
    let (said, more) = ("It is set here.", "// A remark.\n");
    for (extension, code) in [
        (
            "rs",
            "impl<T> K<T>\nwhere\n    T: Copy,\n{\n    // A remark.\n\n    fn f() {}\n}\n",
        ),
        ("go", "package a\n// A remark.\n\nfunc (k *K) f() {}\n"),
        (
            "cpp",
            "class K {\npublic:\n  // A remark.\n\n  void f() {}\n};\n",
        ),
        ("c", "typedef struct {\n  // A remark.\n\n  int f;\n} K;\n"),
    ] {
        let file = format!("src/a.{extension}");
        let it = documented(&[(&file, code)], &format!("{said}^[{file}#K.f]"));
        it.replace(&file, more, "// Another.\n// And more.\n");
        assert_eq!(it.ok(STATES), ["moved"], "{code}");
    }
}

#[test]
fn a_folder_that_was_deleted_is_no_error_though_the_settings_list_it() {
    let it = documented(
        &[("src/a.py", SUM), ("tests/test_a.py", "")],
        "It sums.^[src/a.py#f]",
    );
    it.ok("git rm -qr tests; okf-recall sum wiki; make status");
    it.replace("wiki/okf.yaml", "\"tests\"", "\"tets\"");
    it.exits(2, "okf-recall sum wiki", "tets");
}
