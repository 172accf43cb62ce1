//! Wikis in other languages than English: search, recall, the scan, briefs, reports and the site.

use crate::scratch::Scratch;

/// A tag, a page, and a form of one of its words that the page lacks.
const PAGES: [(&str, &str, &str); 14] = [
    (
        "de",
        "Wir haben die Verträge mit den Lieferanten unterschrieben.",
        "Vertrag",
    ),
    ("fr", "Les journaux sont livrés dans la matinée.", "journal"),
    ("es", "Las canciones se grabaron en el estudio.", "canción"),
    (
        "pt",
        "Os funcionários não trabalharam nas férias.",
        "trabalhar",
    ),
    (
        "it",
        "I clienti hanno ricevuto le fatture della settimana.",
        "fattura",
    ),
    (
        "nl",
        "De boeken worden niet door het personeel verkocht.",
        "boek",
    ),
    (
        "ru",
        "Мы подписали договор на поставку красивой бумаги.",
        "красивый",
    ),
    (
        "sv",
        "Bilarna står i garaget och är inte till salu.",
        "bilar",
    ),
    (
        "fi",
        "Kirjat ovat talossa, mutta ne eivät ole myynnissä.",
        "talo",
    ),
    (
        "tr",
        "Işıklar her gün bu saatte ve otomatik olarak söner.",
        "ışık",
    ),
    (
        "pl",
        "Umowy zostały podpisane przez zarząd i są ważne.",
        "umowa",
    ),
    (
        "el",
        "Οι συμβάσεις υπογράφηκαν από τους διευθυντές.",
        "διευθυντής",
    ),
    ("ar", "وقعت الشركة العقود مع الموردين", "شركة"),
    ("en", "The deliveries arrive in the morning.", "delivery"),
];

fn of_many_languages() -> Scratch {
    Scratch::wiki(&PAGES.map(|(tag, text, _)| (tag, text)))
}

#[test]
fn each_page_is_searched_in_its_own_language_with_or_without_a_cache() {
    let it = of_many_languages();
    it.write("queries", PAGES.map(|it| it.2).join("\n"));
    let search = "okf-search --queries queries --map .id wiki";
    assert_eq!(it.ok(search), PAGES.map(|it| it.0));
    let it = it.with("OKF_INDEX_FROM", "1");
    it.ok("touch -d '1 hour ago' wiki/*.md; sleep 2");
    for _ in 0..2 {
        for (tag, _, query) in PAGES {
            assert_eq!(it.ok(&format!("okf-search --map .id {query} wiki")), [tag]);
        }
    }
}

#[test]
fn recall_finds_other_forms_in_pages_and_in_sources() {
    let it = of_many_languages();
    it.write(
        "sources/notiz.md",
        "Die Häuser am Fluss wurden im Jahr 1920 gebaut.\n",
    );
    assert!(
        it.text("okf-recall 'Wann wurde das Haus gebaut?' wiki")
            .contains("1920")
    );
    assert!(
        it.text("okf-recall 'Какой договор о поставке подписан?' wiki")
            .contains("бумаги")
    );
}

#[test]
fn letters_are_folded_as_their_language_folds_them() {
    let it = Scratch::wiki(&[
        ("sheep", "Det finns ett får på ängen, och det är vitt."),
        ("father", "Min far är inte hemma, och han kommer sent."),
        (
            "miller",
            "Der Vertrag mit Herrn Müller ist noch nicht unterschrieben.",
        ),
        (
            "safety",
            "La sécurité du bâtiment est assurée par le gardien.",
        ),
    ]);
    for (query, id) in [
        ("får", "sheep"),
        ("Mueller", "miller"),
        ("securite", "safety"),
    ] {
        assert_eq!(it.ok(&format!("okf-search --map .id {query} wiki")), [id]);
    }
}

#[test]
fn a_tag_says_what_so_few_words_cannot() {
    let it = Scratch::wiki(&[("a", "Kindern.")]).with("OKF_INDEX_FROM", "1");
    it.ok("touch -d '1 hour ago' wiki/a.md; sleep 2");
    let finds = || {
        it.run("okf-search --map .id Kinder wiki")
            .out
            .contains("\"a\"")
    };
    assert!(!finds());
    it.write("wiki/okf.yaml", "root: true\nlanguage: de-AT\n");
    assert!(finds());
    it.page("a", "lang: en", "Kindern.");
    assert!(!finds());
    it.write("wiki/okf.yaml", "root: true\nlanguage: German please\n");
    it.exits(
        2,
        "okf-search Kinder wiki",
        "line 2: `language` must be a tag",
    );
}

#[test]
fn a_country_has_its_own_decimal_mark() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/a.md",
        "---\nlang: es-MX\n---\nLa renta es de 1,500 pesos.\n",
    );
    it.page("a", "", "The rent is 1500 pesos.^[a.md:4]");
    assert_eq!(
        it.ok("okf-claims --support --map .support wiki"),
        ["passes"]
    );
}

#[test]
fn the_scan_reads_figures_dates_and_negations() {
    for (one, other, signal) in [
        (
            "Der Tunnel kostet 4 Millionen Euro.",
            "Der Tunnel kostet 4 Milliarden Euro.",
            "number",
        ),
        (
            "La tienda abre el 3 de marzo de 2021.",
            "La tienda abre el 3 de abril de 2021.",
            "date",
        ),
        (
            "Die Gutscheine werden erstattet.",
            "Die Gutscheine werden nicht erstattet.",
            "negation",
        ),
        (
            "Les chiens sont admis.",
            "Les chiens ne sont pas admis.",
            "negation",
        ),
        ("退款在三十天内处理。", "退款在14天内处理。", "number"),
        ("礼品卡可以退款。", "礼品卡不可以退款。", "negation"),
        (
            "Die Miete beträgt 1.500 Euro.",
            "Die Miete beträgt 1500 Euro.",
            "",
        ),
        ("退款在三十天内处理。", "退款在30天内处理。", ""),
    ] {
        let it = Scratch::wiki(&[("a", one), ("b", other)]);
        let found = it.run("okf-pairs --map '.signals | join(\" \")' wiki").out;
        let is_conflict = found.contains(&format!("{signal} near-identical"));
        assert_eq!(is_conflict, !signal.is_empty(), "{one} {other} {found}");
    }
}

#[test]
fn a_source_has_the_date_that_its_language_spells() {
    let it = Scratch::wiki(&[]);
    it.write("sources/protokoll-3-märz-2021.md", "Der Tee ist da.\n");
    it.write(
        "sources/b.md",
        "# Réunion du 1er août 2022\n\nLe Tee est là.\n",
    );
    it.write("sources/2023年4月5日会议.md", "Tee 到了。\n");
    let mut dates = it.ok("okf-recall --map .date Tee wiki");
    dates.sort();
    assert_eq!(dates, ["2021-03-03", "2022-08-01", "2023-04-05"]);
}

#[test]
fn a_brief_asks_for_the_language_of_the_wiki() {
    let it = Scratch::new();
    it.ok("git init -q; okf-init .");
    it.write("sources/a.md", "退款在三十天内处理，不收手续费。\n");
    let asked = |language: &str| {
        let brief = it.text("okf-todo --for writer --limit 1 wiki | okf-brief");
        assert!(brief.contains(&format!("Write in {language}")), "{brief}");
    };
    asked("Chinese");
    it.ok("okf-init . --purpose 'Für das Team: alles, was wir über die Kunden wissen.'");
    asked("German");
    it.page("a", "", "The shop is in the old town.");
    asked("English");
    it.write("wiki/okf.yaml", "root: true\nlanguage: fr\n");
    asked("French");
}

#[test]
fn the_history_has_a_heading_in_the_language_of_its_page() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/2025-01-10.md",
        "Die Miete für das Lager beträgt 900 Euro.\n",
    );
    it.write(
        "reply",
        "=== lager\nDie Miete für das Lager beträgt 900 Euro.^[2025-01-10.md:1]\n",
    );
    it.ok("okf-submit --root wiki -w < reply");
    it.write(
        "sources/2025-06-01.md",
        "Die Miete für das Lager beträgt 950 Euro.\n",
    );
    let task = it
        .ok("okf-todo --op read --map .task wiki | tail -1")
        .concat();
    it.ok("okf-todo --op read wiki | tail -1 | okf-brief");
    it.write(
        "reply",
        "=== !overtaken 1\nDie Miete für das Lager beträgt 950 Euro.^[2025-06-01.md:1]\n",
    );
    it.ok(&format!("okf-submit --root wiki --task {task} -w < reply"));
    it.has(
        "wiki/lager.md",
        "## Verlauf\n\n### 2025-01-10 → 2025-06-01\n\n- Die Miete",
    );
    it.page("b", "", "Die Miete für das Lager beträgt 950 Euro.");
    for heading in ["Historie", "历史", "История"] {
        it.ok(&format!("sed -i 's/^## .*/## {heading}/' wiki/lager.md"));
        assert!(!it.run("okf-pairs wiki").out.contains("900"), "{heading}");
    }
}

#[test]
fn a_report_is_read_in_its_language() {
    let it = Scratch::wiki(&[]);
    let shop = rusqlite::Connection::open(it.path("shop.db")).unwrap();
    shop.execute_batch("create table sales(amount); insert into sales values (3100000000)")
        .unwrap();
    it.write(
        "wiki/sales.md",
        "---\ntype: Attested Computation\nruntime: sqlite\nunit: EUR\n---\n# Computation\n\n    SELECT SUM(amount) FROM sales\n",
    );
    for (report, is_right) in [
        ("Der Umsatz lag bei [3,1 Mrd. €](@).", true),
        ("Der Umsatz lag bei [3.100](@) Millionen Euro.", true),
        ("Der Umsatz lag bei [3,100](@) Millionen Euro.", false),
        ("Der Umsatz lag bei [3,1 Billion](@) Euro.", false),
        ("Der Umsatz lag bei [3,1](@) Milliarden Dollar.", false),
        ("Der Umsatz sank um [3,1](@) Milliarden Euro.", false),
        (
            "La facturación fue de [3,1](@) mil millones de euros.",
            true,
        ),
        ("Выручка составила [3,1](@) млн евро.", false),
        ("销售额为[31](@)亿欧元。", true),
        ("销售额为[31亿欧元](@)。", true),
        ("销售额为[3,100,000,000](@)万欧元。", false),
    ] {
        it.write("report.md", report.replace('@', "wiki/sales.md") + "\n");
        let ran = it.run("set -o pipefail; okf-bind --root wiki --report report.md | okf-run --sqlite shop.db | okf-attest");
        assert_eq!(ran.code == 0, is_right, "{report} {ran:?}");
    }
}

#[test]
#[cfg(feature = "site")]
fn the_site_declares_its_languages_and_shows_bold_beside_any_punctuation() {
    let it = Scratch::wiki(&[
        (
            "a",
            "**注意：**周日不营业。这是**「重点」**内容，`**不是：**粗体`。",
        ),
        ("b", "商店在老城区，每天九点开门。"),
        ("c", "Der Laden ist in der Altstadt und öffnet um neun."),
    ]);
    it.page("d", "lang: pt-BR", "Loja.");
    it.ok("okf-site --out public wiki");
    for (file, tag) in [("index", "zh"), ("a", "zh"), ("c", "de"), ("d", "pt-BR")] {
        it.has(
            &format!("public/{file}.html"),
            &format!("<html lang=\"{tag}\">"),
        );
    }
    it.has("public/a.html", "<strong>注意：</strong>周日不营业。这是<strong>「重点」</strong>内容，<code>**不是：**粗体</code>");
}

#[test]
fn a_budget_holds_for_chinese() {
    let text = String::from_iter(
        (0..400).map(|at| format!("第{at}号仓库的退款在{at}天内处理，龘靐齉爩。\n\n")),
    );
    let it = Scratch::wiki(&[("a", &text), ("b", &text.replace('\n', ""))]);
    it.write("sources/a.md", &text);
    let tokenizer = tiktoken_rs::cl100k_base_singleton();
    for (script, budget) in [
        ("okf-recall --budget 300 '仓库的退款' wiki", 300),
        ("okf-search 退款 wiki | okf-pack --budget 500", 500),
        (
            "okf-todo --op read --limit 1 wiki | okf-brief --budget 3000",
            3000,
        ),
    ] {
        let used = tokenizer.encode_ordinary(&it.text(script)).len();
        assert!((budget / 4..=budget).contains(&used), "{script}: {used}");
    }
}

#[test]
fn a_claim_that_was_stored_when_its_sentence_was_cut_otherwise_keeps_it() {
    let it = Scratch::wiki(&[]);
    it.write("sources/a.md", "Der Laden öffnete am 3. März 2021.\n");
    it.write(
        "reply",
        "=== a\nDer Laden öffnete am 3. März 2021.^[a.md:1]\n",
    );
    it.ok("okf-submit --root wiki -w < reply");
    it.replace(
        "wiki/.claims/a.json",
        "Der Laden öffnete am 3. März",
        "März",
    );
    let problems =
        "okf-claims --where '.statement == \"März 2021.\"' --map '.problem // .state' wiki";
    assert_eq!(it.ok(problems), ["fresh"]);
    it.replace("wiki/a.md", "März", "April");
    assert_ne!(it.ok(problems), ["fresh"]);
}
