//! What a reply may take from a page, and which brief it answers.

use crate::compile::{RETURNS, accept, project, refuse, with_returns};
use crate::scratch::{NONE, Scratch};

fn shop() -> Scratch {
    let it = project();
    it.page(
        "shop",
        "title: Shop",
        "The shop opens early. The owner is away. Tea is sold loose.[^1]\n\n[^1]: Ann says so.\n",
    );
    it
}

#[test]
fn a_retraction_names_exactly_one_sentence_and_takes_that_out() {
    let it = shop();
    for words in [
        "T",
        "The",
        "The sh",
        "Coffee",
        "The shop opens early. The owner is away.",
    ] {
        assert_eq!(
            refuse(&it, "", &format!("=== !retract shop\n{words}\n")),
            ["reply-malformed 2"],
            "{words}"
        );
    }
    accept(&it, "", "=== !retract shop\n- \"The owner…\"\n");
    it.has(
        "wiki/shop.md",
        "The shop opens early. Tea is sold loose.[^1]\n",
    );
}

#[test]
fn a_persons_sentence_stays_theirs_however_it_came_and_wherever_it_goes() {
    let it = shop();
    it.ok(
        "printf '=== kettle\\nAnn gets a discount.\\n' | okf-submit --root wiki --by human:me -w",
    );
    assert_eq!(
        refuse(&it, "", "=== kettle\nIt is new.\n"),
        ["claim-lost 1"]
    );
    accept(
        &it,
        "",
        "=== kettle\nIt is new.\n\n=== offers\nAnn gets a discount.\n",
    );
    accept(&it, "", "=== kettle\nIt is old.\n");
    assert_eq!(
        refuse(&it, "", "=== offers\nThere are none.\n"),
        ["claim-lost 1"]
    );
}

#[test]
fn a_persons_footnote_outlasts_a_reply_that_leaves_it_out() {
    let it = shop();
    accept(
        &it,
        "",
        "=== shop\nThe shop opens early. The owner is away. Tea is sold loose.[^1] It is small.\n",
    );
    it.has(
        "wiki/shop.md",
        "loose.[^1] It is small.\n\n[^1]: Ann says so.\n",
    );
    assert_eq!(
        refuse(&it, "", "=== shop#More\nIt has 9 shelves.[^1]\n"),
        ["citation-unresolved 2"]
    );
}

#[test]
fn a_stored_page_can_be_sent_back_with_its_footnotes() {
    let it = with_returns();
    let stored = format!(
        "=== policies/returns\n{}",
        it.read("wiki/policies/returns.md")
    );
    it.write("../reply", &stored);
    assert_eq!(it.ok("okf-submit --root wiki < ../reply"), NONE);
    assert!(
        refuse(&it, "", &stored.replace("30 days", "99 days"))[0]
            .starts_with("sentence-unsupported")
    );
    accept(&it, "", &stored.replace("Customers have", "Buyers have"));
    it.assert_sound();
}

#[test]
fn claims_that_a_reply_does_not_send_are_not_checked_again() {
    let it = with_returns();
    it.replace(
        "wiki/policies/returns.md",
        "## Exceptions",
        "It takes 99 days.^[handbook.md:5]\n\n## Exceptions",
    );
    let before = it.read("wiki/policies/returns.md");
    accept(
        &it,
        "",
        "=== policies/returns#Post\nA parcel costs $4.50.^[handbook.md:10]\n",
    );
    assert_eq!(
        it.read("wiki/policies/returns.md")
            .replace("## Post\n\nA parcel costs $4.50.[^handbook]\n\n", "")
            .replace(" · [L10](../../sources/handbook.md?plain=1#L10)", ""),
        before
    );
}

#[test]
fn prose_that_only_resembles_a_citation_or_a_head_lands_as_it_is() {
    let it = with_returns();
    let text = "Use `items[1]` and `[^a-z]`, where a === b. The range is [0, 1] and the area 4 m<sup>2</sup>. \
        See [[Handbook]] at https://example.invalid:8080/a.md (opened in May). It is in `handbook.md`. The handbook: 2 copies.\n\n\
        - [ ] Order tins\n- Call Ann\n\n```\n=== not/a/page\n```\n\n- Tea\n- Green tea from the north\n";
    accept(&it, "", &format!("=== notes\n{text}"));
    it.has("wiki/notes.md", text);
}

#[test]
fn a_reply_answers_the_brief_that_its_writer_saw() {
    let it = with_returns();
    it.write("sources/call.txt", "Returns need a receipt.\n");
    let brief = |actor: &str| {
        it.ok(&format!(
            "okf-todo --op read wiki | okf-brief {actor} | sed -n '1s/# Task //p'"
        ))
        .remove(0)
    };
    let (first, task) = (
        brief("--by one"),
        it.ok("okf-todo --op read --map .task wiki").remove(0),
    );
    brief("");
    accept(&it, "", "=== policies/returns#Post\nIt goes by post.\n");
    let second = brief("--by two");
    brief("");
    let reply = format!("{RETURNS}\nA return needs a receipt.^[call.txt:1]\n");
    for id in [
        task.clone(),
        task.clone(),
        first,
        format!("{task} --by one"),
        format!("{task}.000000"),
    ] {
        assert_eq!(refuse(&it, &id, &reply), ["task-outdated 1"], "{id}");
    }
    brief("");
    it.write("../reply", &reply);
    for id in [second, format!("{task} --by two"), task] {
        assert_eq!(
            it.ok(&format!("okf-submit --root wiki --task {id} < ../reply"))
                .len(),
            1,
            "{id}"
        );
    }
}

#[test]
fn a_retraction_takes_no_second_sentence_along() {
    let it = project();
    it.page(
        "p",
        "",
        "**Ann left. Bob came.** End.\n\n## A\n\nClosed today.\n\n## B\n\nClosed today. Call us.\n",
    );
    assert_eq!(
        refuse(&it, "", "=== !retract p\nAnn left.\n"),
        ["reply-malformed 2"]
    );
    assert_eq!(
        refuse(&it, "", "=== !retract p\nClosed today.\n"),
        ["reply-malformed 1"]
    );
    assert_eq!(refuse(&it, "", "=== p#B\nCall us.\n"), ["claim-lost 1"]);
    accept(
        &it,
        "",
        "=== p#B\nCall us.\n\n=== !retract p\nClosed today.\n",
    );
    it.has("wiki/p.md", "## A\n\nClosed today.\n\n## B\n\nCall us.\n");
}

#[test]
fn a_persons_sentence_keeps_its_case_its_links_its_box_and_its_head() {
    let it = project();
    it.page("ann", "title: Ann", "");
    it.page("bob", "title: Bob", "");
    let body = "Use 5 mW. See [the form](https://a.example/form). Ask [the boss](ann.md).\n\n\
        - [ ] Pay rent\n\n| Min | Max |\n|---|---|\n| 1 | 9 |\n";
    it.page("p", "", body);
    for (old, new) in [
        ("mW", "MW"),
        ("a.example", "b.example"),
        ("ann.md", "bob.md"),
        ("[ ]", "[x]"),
        ("Min | Max", "Max | Min"),
    ] {
        let reply = format!("=== p\n{}", body.replace(old, new));
        assert_eq!(refuse(&it, "", &reply), ["claim-lost 1"], "{new}");
    }
    let respelled = body.replace("[the boss](ann.md)", "[[Ann|the boss]]");
    accept(
        &it,
        "",
        &format!("=== p\n{}", respelled.replace("rent", "[[Bob|rent]]")),
    );
}

#[test]
fn what_is_not_meant_for_the_page_is_refused_with_its_line() {
    let it = project();
    for aside in [
        "Let me know if you need anything else!",
        "I’ve updated the page as you asked.",
        "[... rest of the page unchanged ...]",
        "<!-- existing content unchanged -->",
        "...",
        "The rest of the page is unchanged.",
        "[Keep existing text here]",
        "[Remaining sections as before]",
        "Everything else stays the same.",
        "Want me to add a table?",
        "</reply>",
        "<|im_end|>",
        "Next, the shipping page:\n\n=== shipping\nIt is free.",
        "运费是，",
    ] {
        let reply = format!("=== p\nTea is sold.\n\n{aside}\n");
        assert_eq!(refuse(&it, "", &reply), ["reply-malformed 4"], "{aside}");
    }
    for id in [
        "returns.",
        "{returns}",
        "NEW returns",
        "📄 returns",
        "returns\u{200b}",
    ] {
        let reply = format!("=== {id}\nTea is sold.\n");
        assert_eq!(refuse(&it, "", &reply), ["reply-malformed 1"], "{id}");
    }
    for end in [
        "$$E = mc^2$$",
        "Tags: #tea #shop",
        "> — Ann",
        "Write to ann@example.com",
        "The price is unchanged.",
        "The remaining sections use the same terms.",
        "**Existing customers** keep the same plan.",
        "> -- The CEO",
        "It is so (📖 ref).",
    ] {
        accept(&it, "", &format!("=== p\nTea is sold.\n\n{end}\n"));
        it.has("wiki/p.md", end);
    }
}

#[test]
fn a_false_figure_hides_behind_no_abbreviation_and_no_page_number() {
    let it = project();
    it.write(
        "sources/rules.md",
        "# Rules\n\nReturns take 30 days excl. VAT.\n",
    );
    it.write("sources/Old rules (1).md", "Returns take 30 days.\n");
    for tail in [
        "excl. VAT",
        "incl. Sundays and all other holidays",
        "(Sec. Returns of the rules)",
        "at Yahoo! Japan",
    ] {
        let reply = format!("=== p\nReturns take 99 days {tail}.^[rules.md:3]\n");
        assert_eq!(
            refuse(&it, "", &reply),
            ["sentence-unsupported 2"],
            "{tail}"
        );
    }
    for mark in [
        "(Rules, p. 3)",
        "[Rules §2]",
        "\\cite{rules}",
        "[Old rules (1).md:1]",
        "( source: a call)",
    ] {
        let reply = format!("=== p\nReturns take 99 days {mark}.\n");
        assert_eq!(refuse(&it, "", &reply), ["citation-unresolved 2"], "{mark}");
    }
    accept(
        &it,
        "",
        "=== p\n**Shall I return it?**\n\nSee Table 2. Returns take 30 days excl. VAT.^[rules.md:3] So it was.^[Old%20rules%20(1).md:1]\n",
    );
}

#[test]
fn a_paragraph_that_was_read_under_one_heading_is_shown_again_under_a_new_one() {
    let it = project();
    let aspirin = "## Aspirin\n\nIt eases pain.\n\nDo not give it to children.\n";
    crate::compile::read_source(
        &it,
        "drugs.md",
        aspirin,
        "=== aspirin\nIt eases pain.^[drugs.md:3]\n",
    );
    it.write(
        "sources/drugs.md",
        format!("{aspirin}\n## Codeine\n\nIt eases coughs.\n\nDo not give it to children.\n"),
    );
    assert_eq!(
        it.ok("okf-todo --op read --map '.reads[].lines' wiki"),
        ["[[7,11]]"]
    );
}

#[test]
fn a_page_that_a_person_wrote_can_be_sent_back_as_it_is() {
    let it = project();
    it.page(
        "teams/support",
        "title: Support",
        "## Duties\n\nSee [p](../p.md), [p](../p.md), [p](../p.md) and [p](../p.md).\n",
    );
    it.page("p", "", "See [[Support#Duties]]. Or see [[teams/support]].\n\n| C | [[Support]] |\n|---|---|\n| a | b |\n");
    let before = it.read("wiki/p.md");
    it.ok("okf-brief wiki/p.md | okf-submit --root wiki -w");
    assert_eq!(it.read("wiki/p.md"), before);
}
