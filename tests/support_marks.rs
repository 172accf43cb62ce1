//! What struck, raised and oddly signed figures bear out.

use crate::scratch::Scratch;

/// Each case is the support, the source and the statement. `¶` ends a line, and the last line is the one cited.
pub fn judge(cases: &str) {
    let it = Scratch::wiki(&[]);
    let cases = Vec::from_iter(cases.lines().map(|it| Vec::from_iter(it.split(" :: "))));
    for (at, case) in cases.iter().enumerate() {
        let source = case[1].replace('¶', "\n") + "\n";
        let name = format!("{}.md", "x".repeat(at + 1));
        it.write(&format!("sources/{name}"), &source);
        let (statement, line) = (case[2], source.lines().count());
        it.write(
            &format!("wiki/{at}.md"),
            format!("---\ntype: Note\n---\n{statement}^[{name}:{line}]\n"),
        );
    }
    let found = it.json("okf-claims --support wiki");
    assert_eq!(found.len(), cases.len());
    let case_of =
        |claim: &serde_json::Value| &cases[claim["id"].as_str().unwrap().parse::<usize>().unwrap()];
    let wrong = found
        .iter()
        .filter(|claim| claim["support"] != case_of(claim)[0]);
    let shown = |claim| {
        format!(
            "{}\n    {}\n",
            case_of(claim).join(" :: "),
            claim["support"]
        )
    };
    let wrong = String::from_iter(wrong.map(shown));
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_struck_figure_bears_out_nothing() {
    judge(
        r#"unsupported :: The rent is ~~900~~ 950 euros. :: The rent is 900 euros.
passes :: The rent is ~~900~~ 950 euros. :: The rent is 950 euros.
unsupported :: The rent is ~~900~~950 euros. :: The rent is 900,950 euros.
passes :: The rent is ~~$900~~$950. :: The rent is $950.
unsupported :: The rent is~~$900~~950. :: The rent is $900.
unsupported :: The rent is $~~900~~ 950. :: The rent is €950.
unsupported :: The rent is ~~800~~~~900~~ 950. :: The rent is 900.
unsupported :: The rent is ~~~900~~ 950. :: The rent is 900.
unsupported :: The rent is **~~900~~** 950. :: The rent is 900.
passes :: The rent is ~~900~~ 950, and the deposit 900. :: The deposit is 900.
unsupported :: The rent is <del>900</del> 950. :: The rent is 900.
unsupported :: The rent is <S class="old">900</S> 950. :: The rent is 900.
unsupported :: The rent is <span style="text-decoration: line-through"><span>now</span> 900</span> 950. :: The rent is 900.
passes :: The rent is <span><span style="text-decoration:line-through">900</span> 950</span>. :: The rent is 950.
passes :: The rent is <strike>900</strike> <ins>950</ins>. :: The rent is 950.
unsupported :: The rent is ~~as agreed¶900~~ 950. :: The rent is 900.
passes :: The rent is ~~as agreed¶900~~ 950 and ~~more~~. :: The rent is 950.
unsupported :: > The rent is ~~as agreed¶> 900~~ 950. :: The rent is 900.
unsupported :: <del>¶¶Old terms.¶¶The rent is 900.</del> :: The rent is 900.
unsupported :: | Flat | Rent |¶|---|---|¶| top | ~~900~~ | :: The top flat is 900.
unsupported :: | Flat | Rent ~~2024~~ 2025 |¶|---|---|¶| top | 950 | :: The top flat was 950 in 2024.
unsupported :: # Rents of ~~2024~~ 2025¶¶The rent is 950. :: The rent was 950 in 2024.
unsupported :: # Flats¶¶## Rents of <del>2024</del> 2025¶¶The rent is 950. :: The rent was 950 in 2024.
passes :: # Rents of ~~2024~~ 2025¶¶The rent is 950. :: The rent was 950 in 2025.
unsupported :: It opens on ~~3 March~~ 5 March 2026. :: It opens on 3 March 2026.
passes :: The rent is ~~900~~ 950 euros. :: The rent is ~~900~~ 950 euros.
unsupported :: The rent is ~~900~~ 950 euros. :: The rent is ~~800~~ 950 euros.
unsupported :: The rent is ~~900~~ 950 euros. :: The rent is ~~950~~ 900 euros."#,
    );
}

#[test]
fn struck_words_bear_out_nothing() {
    judge(
        r#"unsupported :: We meet in ~~Leeds~~ Bristol. :: We meet in Leeds.
passes :: We meet in ~~Leeds~~ Bristol. :: We meet in Bristol.
passes :: We meet in ~~Leeds~~ Bristol. :: We meet in ~~Leeds~~ Bristol.
unsupported :: The door is ~~red~~ blue. :: The door is red.
unsupported :: ~~Delivery is free on weekdays.~~ Ask at the desk. :: Delivery is free.
doubtful :: ~~The price is 900.~~ It costs 950. :: The price is 950.
unsupported :: Dogs are ~~not~~ allowed on the beach. :: Dogs are not allowed on the beach.
passes :: Dogs are ~~not~~ allowed on the beach. :: Dogs are allowed on the beach.
unsupported :: She called it a ~~slow~~ good start, slow or not. :: She called it "a slow good start".
passes :: She called it a ~~slow~~ good start. :: She called it "a good start"."#,
    );
}

#[test]
fn other_tildes_and_tags_strike_nothing() {
    judge(
        r#"passes :: It takes ~5 days, or ~7~ at most. :: It takes 5 to 7 days.
passes :: It takes ~~5 days, or ~~7. :: It takes 5 days.
passes :: It takes ~~5 days.¶¶Or 7~~ at most. :: It takes 7 at most.
passes :: - it takes ~~5 days¶- or 7~~ at most :: It takes 7 at most.
passes :: ~~~¶limit = 5¶~~~¶The limit is 7. :: The limit is 7.
passes :: ~~~¶the limit is ~~5~~ now :: The limit is 5.
passes :: Write `~~5~~` for it. :: Write 5 for it.
passes :: It is \~\~5\~\~ now. :: It is 5 now.
passes :: Give <s> as 5 seconds. :: Give 5 seconds.
passes :: The floor <span style="text-decoration:none">is $10</span>. :: The floor is $10.
unsupported :: It is <span style="width:50%">most</span> now. :: It is 50%.
passes :: It is <span>5</span> now. :: It is 5 now."#,
    );
}

#[test]
fn a_raised_figure_is_a_power_or_a_note() {
    judge(
        r#"passes :: It holds 10^5 cells. :: It holds 10⁵ cells.
passes :: It holds 10⁵ cells. :: It holds 10^5 cells.
passes :: It holds 10^5 cells. :: It holds 100,000 cells.
passes :: It holds 100,000 cells. :: It holds 10⁵ cells.
passes :: It holds 10<sup>5</sup> cells. :: It holds 10^5 cells.
passes :: It holds 100,000 cells. :: It holds 10<sup>5</sup> cells.
unsupported :: It holds 105 cells. :: It holds 10<sup>5</sup> cells.
passes :: The error is 10⁻³. :: The error is **10**<sup>−3</sup>.
unsupported :: The mask is 1012. :: The mask is 101<sub>2</sub>.
passes :: It came 1st with 40 t of CO2. :: It came 1<sup>st</sup> with 40 t of CO<sub>2</sub>.
unsupported :: It holds 10^5 cells. :: It holds 105 cells.
unsupported :: It holds 10⁵ cells. :: It holds 10⁶ cells.
unsupported :: It holds 10^5 cells in 6 rows. :: It holds 10^6 cells.
unsupported :: It holds 10^5 cells. :: It holds 5 cells.
unsupported :: It holds 10⁵ cells. :: It holds 10 cells.
unsupported :: It holds 2^16 cells. :: It holds 2 cells.
passes :: It holds 2¹⁶ cells. :: It holds 65,536 cells.
passes :: It holds 2.5 × 10^6 cells. :: It holds 2.5 million cells.
passes :: It holds 2.5*10^6 cells. :: It holds 2.5×10⁶ cells.
passes :: It holds 2.5E+06 cells. :: It holds 2,500,000 cells.
unsupported :: It holds 2.5 × 10^6 cells. :: It holds 2.5 cells.
unsupported :: It holds 2.5 × 10^6 cells. :: It holds 10^6 cells.
passes :: The error is 10^-3. :: The error is 10⁻³.
passes :: The error is 10^−3. :: The error is 0.001.
unsupported :: The error is 10^-3. :: The error is 10^3.
passes :: The odds are 10^999999. :: The odds are 10⁹⁹⁹⁹⁹⁹.
passes :: The fee is 40^1 euros. :: The fee is 40 euros.
passes :: The fee is 40^2. :: The fee is 40.
passes :: The fee is $5^2. :: The fee is $5.
passes :: The fee rose in 2019^3,4. :: The fee rose in 2019.
unsupported :: The fee is 40^1 euros. :: The fee is 401 euros.
unsupported :: The fee is 40^2. :: The fee is 40^3.
unsupported :: It takes 40 days.^3 :: It takes 3 days.
unsupported :: The energy is mc^2, in 3 steps. :: The energy is mc^3.
passes :: The energy is mc². :: The energy is mc^2.
passes :: It is sold by the square metre. :: It is sold by the m^2.
passes :: It needs serde ^1.2 now. :: It needs serde 1.2.
unsupported :: The mask is 101_2. :: The mask is 1012.
passes :: The hall has 40 m^2. :: The hall has 40 m².
passes :: The hall has 40m². :: The hall has 40 m^2.
passes :: The hall has 40 m². :: The hall has 40 square metres.
unsupported :: The hall has 40 m^2. :: The hall has 40 m³.
unsupported :: The hall has 40 m^2. :: The hall has 2 floors.
passes :: She wrote of 10⁵ living cells. :: She wrote of "10^5 living cells".
unsupported :: She wrote of 10⁵ living cells, 105 in all. :: She wrote of "105 living cells"."#,
    );
}

#[test]
fn signs_and_units_are_read_however_they_are_typed() {
    judge(
        "passes :: The dose is 50 \u{b5}g. :: The dose is 50 \u{3bc}g.
passes :: The dose is 50\u{3bc}g. :: The dose is 50 micrograms.
passes :: The dose is 50 \u{b5}g. :: The dose is 0.05 mg.
unsupported :: The dose is 50 \u{b5}g. :: The dose is 50 g.
unsupported :: The dose is 50 \u{3bc}g. :: The dose is 50 mg.
unsupported :: It takes 50 ms. :: It takes 50 \u{b5}s.
passes :: It takes 3\u{2011}5 days. :: It takes 3-5 days.
passes :: It takes 3\u{2011}5 days. :: It takes 3 to 5 days.
unsupported :: It takes 3\u{2011}5 days. :: It takes 35 days.
unsupported :: It has a 30\u{2011}day term. :: The term is 30 months.
passes :: It opened on 2021\u{2011}03\u{2011}04. :: It opened on 4 March 2021.
passes :: Keep it at −18 °C. :: Keep it at -18 °C.
unsupported :: Keep it at −18 °C. :: Keep it at 18 °C.
unsupported :: Keep it at\u{a0}−18 °C. :: Keep it at 18 °C.
passes :: | Net | (640.00) | :: The net is -640.
passes :: | Net | (640) | :: The net is -640.
passes :: The net was ($1,640). :: The net was -$1,640.
passes :: | Net | (640.00) | :: The net is a loss of 640.
unsupported :: | Net | 640.00 | :: The net is -640.
unsupported :: The team (12) is new. :: The team has -12.",
    );
}

#[test]
fn words_give_a_figure_its_sign() {
    judge(
        "passes :: | Bergen | -640.00 | :: Bergen lost 640.
passes :: | Bergen | -640.00 | :: Bergen made a loss of about $640.
passes :: | Bergen | -640.00 | :: Bergen had a 640 deficit.
unsupported :: | Bergen | -640.00 | :: Bergen made a profit of 640.
unsupported :: | Bergen | -640.00 | :: Bergen gained 640.
unsupported :: | Bergen | -640.00 | :: Bergen had +640.
unsupported :: | Bergen | -640.00 | :: Bergen fell to 640.
passes :: The margin changed by −3.5%. :: The margin fell by 3.5%.
unsupported :: The margin changed by −3.5%. :: The margin rose by 3.5%.
passes :: Keep it at −18 degrees. :: Keep it at 18 degrees below zero.
passes :: Keep it at −18 °C. :: Keep it at 18 °C below freezing.
passes :: Bergen lost 640. :: Bergen had -640.
doubtful :: | Bergen | (75.00) | :: Bergen made a profit of 75.
doubtful :: | Bergen | (75.00) | :: Bergen had +75.
passes :: | Bergen | (75.00) | 75 | :: Bergen gained 75.
passes :: | Bergen | 300- | :: Bergen had -300.
doubtful :: | Bergen | 300- | :: Bergen gained 300.
unsupported :: It has 300- and 400-level courses. :: It has -300.
doubtful :: | Bergen | +5% | :: Bergen fell by 5%.
doubtful :: The margin was up 5%. :: The margin fell by 5%.
passes :: | Bergen | -3.2% | :: Bergen had a negative margin of 3.2%.
doubtful :: The margin rose by 5%. :: The margin fell by 5%.
passes :: Sales rose by 5%, and costs fell by 5%. :: Costs fell by 5%.
unsupported :: The balance is € -1.234,56 now. :: The balance is €1,234.56.
passes :: The balance is € -1.234,56 now. :: The balance is -€1,234.56.
unsupported :: The balance is EUR -1.234,56 now. :: The balance is €1,234.56.
unsupported :: Balance in 2024 € -1.234,56 now. :: The balance is €1,234.56.
passes :: The play is ±0.5 mm. :: The play is plus or minus 0.5 mm.
unsupported :: The dose is ≤ 5 mg. :: The dose is ≥ 5 mg.
unsupported :: The dose is <5 mg. :: The dose is > 5 mg.
doubtful :: The dose is ≤ 5 mg. :: A dose > 5 mg is high.
passes :: The dose is ≤ 5 mg. :: The dose is <= 5 mg.
passes :: > 5 mg is the limit. :: The limit is < 5 mg.",
    );
}

#[test]
fn a_unit_counts_wherever_it_stands() {
    judge(
        r"unsupported :: | Drug | Dose (µg) |¶|---|---|¶| a | 50 | :: The dose is 50 g.
unsupported :: | | Dose in µg |¶|---|---|¶| | 50 | :: The dose is 50 mg.
doubtful :: | Drug | Dose (µg) |¶|---|---|¶| a | 50 | :: The dose is 50 ml.
passes :: | Drug | Dose [µg/day] |¶|---|---|¶| a | 50 | :: The dose is 0.05 mg.
passes :: | Drug | Dose (µg) |¶|---|---|¶| a | 50 | :: The dose is 50.
passes :: | Pack (g) | Dose (µg) |¶|---|---|¶| 50 | 50 | :: The pack is 50 g.
unsupported :: The cap has 10 µF. :: The cap has 10 F.
unsupported :: The cap has 10 µF. :: The cap has 10 mF.
passes :: Keep it at 70 °F. :: Keep it at 70 F.
unsupported :: It has 47 kΩ. :: It has 47 Ω.
passes :: It has 47 kΩ. :: It has 47,000 ohms.
unsupported :: The hall has 40 m^2. :: The hall has 40 m.
unsupported :: The hall has 40m. :: The hall has 40 m².
passes :: The hall is 40 metres long. :: The hall is 40 m long.
passes :: The hall has 40 m^2. :: The hall has 40 m2.
passes :: It costs $9 per m². :: It costs $9 per m2.
unsupported :: The bolt is 2½ inches. :: The bolt is 2 inches.
passes :: The bolt is 2½ inches. :: The bolt is 2.5 inches.
passes :: The bolt is 2½ inches. :: The bolt is 2 1/2 inches.
passes :: The bolt is 1-1/2 inch. :: The bolt is 1.5 inches.
unsupported :: The bolt is 1-1/2 inch. :: The bolt is 2 inches.
passes :: The bolt is 2½ inches. :: The bolt is two and a half inches.
passes :: It holds 10^5 cells. :: It holds 1e5 cells.
passes :: It holds 10^5 cells. :: It holds $10^5$ cells.
passes :: It holds $2^{16}$ cells. :: It holds 65,536 cells.
passes :: It holds 2 million cells. :: It holds $2 \times 10^{6}$ cells.
doubtful :: It runs 8^2 shops. :: It runs 8 shops.
doubtful :: It runs 8^2 shops. :: It runs 64 shops.
passes :: It runs 8^2 shops. :: It runs 8² shops.
passes :: It runs 8^1 shops. :: It runs 8 shops.",
    );
}

#[test]
fn the_ends_of_a_range_share_what_is_said_once() {
    judge(
        "unsupported :: The dose is 5–10 mg. :: The dose starts at 5 g.
unsupported :: The dose is 5 to 10 mg. :: The dose starts at 5 g.
passes :: The dose is 5–10 mg. :: The dose is from 5 mg to 10 mg.
passes :: The dose is from 5 mg to 10 mg. :: The dose is 5-10 mg.
unsupported :: The dose is from 5 g to 10 mg. :: The dose is 5-10 mg.
unsupported :: It costs $5-10 million. :: It costs at least $5.
unsupported :: It costs $5-10 million. :: It costs up to €10 million.
passes :: It costs $5-10 million. :: It costs $5 million to $10 million.
passes :: It costs between $5 and $10 million. :: It costs $5–10 million.
passes :: Option 2 – 30 million euros. :: Option 2 costs 30 million euros.
passes :: It fell from 10 to 5 million. :: It fell from 10 million.
passes :: Add 1/2-3/4 cup. :: Add 1/2 to 3/4 cup.
passes :: It costs $500–2 million. :: It costs at least $500.
passes :: It holds 2–5 × 10^6 cells. :: It holds at least 2 million cells.
unsupported :: It holds 2–5 × 10^6 cells. :: It holds at least 2 cells.
passes :: It is open 2-4pm. :: It opens at 2pm.
unsupported :: It is open 2-4pm. :: It opens at 2am.
passes :: It is open 11–1 p.m. :: It opens at 11am.
passes :: It is open from 2pm to 4pm. :: It is open 2–4pm.
passes :: On 3 March 2019 it rose to 5%. :: It rose in 2019 to 5%.",
    );
}

#[test]
fn a_head_gives_its_numbers_a_scale() {
    judge(
        "passes :: | Shop | Sales (€k) |¶|---|---|¶| a | 201 | :: It sold for €201,000.
passes :: | Shop | Sales (€k) |¶|---|---|¶| a | 201 | :: It sold for €201k.
passes :: | Shop | Sales (€k) |¶|---|---|¶| a | 201 | :: The sales are given as 201.
doubtful :: | Shop | Sales (€k) |¶|---|---|¶| a | 201 | :: It sold for €201.
unsupported :: | Shop | Sales (€k) |¶|---|---|¶| a | 201 | :: It sold for €201 million.
passes :: | Shop | Sales ($ in millions) |¶|---|---|¶| a | $2.5 | :: It sold for $2,500,000.
doubtful :: | Shop | Sales ($ millions) |¶|---|---|¶| a | $2.5 | :: It sold for $2.5.
passes :: | Shop | Sales £'000 |¶|---|---|¶| a | -64 | :: It lost £64,000.
passes :: | Town | People (thousands) |¶|---|---|¶| a | 16 | :: It has 16,000 people.
unsupported :: | Well | Depth (m) |¶|---|---|¶| a | 16 | :: Its depth is 16,000,000.
unsupported :: | Well | Depth (m) |¶|---|---|¶| a | 16 | :: It is 16 feet deep.
passes :: | Well | Depth (m) |¶|---|---|¶| a | 16 | :: It is 16 m deep.
passes :: | Town | People (m) |¶|---|---|¶| a | 16 | :: It has 16 million people.
unsupported :: | | People (millions) | GDP ($bn) |¶|---|---|---|¶| a | 34 | 268 | :: It makes $268 million.
unsupported :: | | Cases per million |¶|---|---|¶| a | 320 | :: It has 320 million cases.
passes :: | | Salt (mg/100 g) |¶|---|---|¶| a | 6 | :: It has 6 mg of salt.
unsupported :: | | Salt (mg/100 g) |¶|---|---|¶| a | 6 | :: It has 6 g of salt.
passes :: | | 2024 ($m) |¶|---|---|¶| margin % | 41.5 | :: The margin was 41.5%.
passes :: | | 2024 ($m) |¶|---|---|¶| profit per share | 3.10 | :: It made $3.10 per share.
passes :: | | low ($m) | high ($m) |¶|---|---|---|¶| costs | 300 | 340 | :: The costs were between $300 and $340 million.
passes :: | Tea | Price per kg |¶|---|---|¶| a | 16 | :: It costs $16.
passes :: | Tea | Price (500 g) |¶|---|---|¶| a | 16 | :: It costs $16.
passes :: | Tea | Plan V |¶|---|---|¶| a | 16 | :: It costs $16.",
    );
}

/// The support of each statement by one line of a file.
fn supports(name: &str, source: &str, line: usize, statements: &[&str]) -> Vec<String> {
    let it = Scratch::wiki(&[]);
    it.write(&format!("sources/{name}"), source);
    let cited = statements
        .iter()
        .map(|it| format!("{it}^[{name}:{line}]\n\n"));
    it.write("reply", format!("=== page\n{}", String::from_iter(cited)));
    it.ok("okf-submit -w --root wiki < reply");
    it.ok("okf-claims --support --map .support wiki/page.md")
}

#[test]
fn a_comment_stands_apart() {
    judge(
        "doubtful :: - Comment on Costs!B2 by Ann: It should be 290. :: It is 290.
passes :: - Comment on Costs!B2 by Ann Lee: It should be 290. :: Ann wants 290.
passes :: - Comment on Costs!B2: Ann: It should be 290. :: Ann wants 290.
doubtful :: - Comment by Bob: It is ~~280~~ **290**. :: It is 290.
passes :: - Comment by Bob: It is 290. :: A comment has 290.
passes :: ## Comments¶¶- It is 290. :: It is 290.",
    );
    let page = "<h1>Plan</h1><p>It is 4.</p><h2>Comments</h2><ul><li>Mira: It is 6.</li></ul>";
    let said = supports(
        "plan.html",
        page,
        7,
        &["It is 6.", "Mira says that it is 6."],
    );
    assert_eq!(said, ["doubtful", "passes"]);
}

#[test]
fn the_head_of_a_csv_file_has_units() {
    let said = supports(
        "doses.csv",
        "drug,dose_mg,packs\nzinc,50,120\n",
        2,
        &["The dose is 0.05 g.", "It is 50 ml."],
    );
    assert_eq!(said, ["passes", "doubtful"]);
}

#[test]
fn the_cells_of_a_csv_file_stand_apart() {
    let file = "month,net,staff,orders,note\nMarch,-640,5,120,\"slow, cold\"\n";
    let said = [
        "The net was -640.",
        "It had 120 orders.",
        "It was \"slow, cold\".",
    ];
    assert_eq!(supports("a.csv", file, 2, &said), ["passes"; 3]);
    let it = Scratch::wiki(&[]);
    it.write("sources/a.csv", file);
    it.write(
        "sources/b.csv",
        "drug,Pack,Dose\n,kg,µg\nzinc,2,50\niron,3,70\n",
    );
    it.write("sources/c.md", "It had 5,120 orders.\n");
    for wrong in [
        "The net was 640.^[a.csv:2]",
        "It had 5,120 orders.^[a.csv:2]",
        "The dose is 50 mg.^[b.csv:3]",
        "It had 120 orders.^[c.md:1]",
    ] {
        it.write("reply", format!("=== page\n{wrong}\n"));
        let said = it.exits(1, "okf-submit --root wiki < reply", "").concat();
        assert!(said.contains("does not say"), "{said}");
    }
}

#[test]
fn one_tilde_strikes_only_in_whatsapp() {
    let it = Scratch::wiki(&[]);
    let said = "It is ~80~ 60, in ~5 to ~8 days\n";
    it.write(
        "sources/chat.txt",
        format!("13/05/2026, 14:30 - Ida: {said}or ~90~ 70\n"),
    );
    it.write("sources/note.txt", said);
    for (figure, place, code) in [
        (80, "chat.txt:1", 1),
        (90, "chat.txt:2", 1),
        (60, "chat.txt:1", 0),
        (8, "chat.txt:1", 0),
        (80, "note.txt:1", 0),
    ] {
        it.write("reply", format!("=== page\nIt is {figure}.^[{place}]\n"));
        it.exits(code, "okf-submit --root wiki < reply", "");
    }
}

#[test]
fn a_reply_and_a_pin_cannot_rest_on_what_is_struck() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/lease.md",
        "The rent is ~~900 euros\nin cash~~ 950 euros.\n",
    );
    it.write("reply", "=== rent\nThe rent is 900 euros.^[lease.md:1]\n");
    let said = it.exits(1, "okf-submit --root wiki < reply", "").concat();
    assert!(
        said.contains("does not say 900") && !said.contains("it stands in"),
        "{said}"
    );
    it.write(
        "reply",
        "=== rent\nThe rent is ~~900~~ 950 euros.^[lease.md:1-2]\n",
    );
    it.ok("okf-submit --root wiki < reply");
    it.page("cash", "", "It is paid in cash.\n");
    let pin = "okf-pin wiki/cash.md --statement 'It is paid in cash.' --evidence sources/lease.md --quote 'in cash'";
    it.exits(1, pin, "the quotation is not there");
}

#[test]
fn what_is_struck_in_a_title_bears_out_nothing() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/fees.md",
        "# Fees <del>2024</del> 2025\n\nThe fee is 5.\n",
    );
    it.write(
        "sources/fees.html",
        "<h1>Fees <s>2024</s> 2025</h1><p>The fee is 5.</p>",
    );
    for file in ["fees.md", "fees.html"] {
        for (year, code) in [(2024, 1), (2025, 0)] {
            it.write(
                "reply",
                format!("=== fee\nThe fee was 5 in {year}.^[{file}:3]\n"),
            );
            it.exits(code, "okf-submit --root wiki < reply", "");
        }
    }
    it.ok("okf-submit -w --root wiki < reply; sed -i s/'in 2025'/'in 2024'/ wiki/fee.md wiki/.claims/fee.json");
    assert_eq!(
        it.ok("okf-claims --support --map .support wiki/fee.md"),
        ["unsupported"]
    );
}
