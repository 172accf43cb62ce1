//! Secrets stay in their source. All of these are made up, and are put together here so that no scanner finds one.

use okf_text::secrets;
use proptest::prelude::*;

use crate::scratch::{IMPORT, NONE, Scratch, seeded};

const RANDOM: &str = "q7Lm2Xv9Tb4Rz8Kc1Wd6Hy3Nf5Gs0Pj7Ue2A";

fn private_key() -> String {
    let fence = |word: &str| format!("-----{word} RSA PRIVATE KEY-----");
    format!(
        "{}\n{RANDOM}{RANDOM}\n{RANDOM}{RANDOM}\nq7Lm==\n{}\n",
        fence("BEGIN"),
        fence("END")
    )
}

#[test]
fn a_secret_is_masked_and_the_words_around_it_stay() {
    let issued = [
        "ghp_",
        "ghp\\_",
        "glpat-",
        "sk-ant-api03-",
        "sk_live_",
        "xoxb-",
        "hf_",
        "AIza",
        "npm_",
    ];
    let issued = issued.map(|prefix| ("Use @, as in x\\n@.", format!("{prefix}{RANDOM}")));
    let labelled = [
        ("@", format!("AKIA{}", "Q7LM2XV5TB4RZ3KC")),
        ("(@)", format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}")),
        ("{\"api_key\": \"@\"}", RANDOM.into()),
        ("MAPS_KEY=@", RANDOM.into()),
        ("API_KEY_PROD=@", RANDOM.into()),
        ("api_key: str = \"@\"", RANDOM.into()),
        ("{\"key\":\"api_key\",\"value\":\"@\"}", RANDOM.into()),
        ("SECRET_KEY = '@'", "django-k2$f!x9(7q@3z#8w)1e".into()),
        ("- name: DB_PASSWORD\n  value: @\n", "Tr46PDhg4x9".into()),
        (
            "Password:\n@\n\nPassword:\u{a0}@\n\nThe password is\n@",
            "Tr46PDhg4x9".into(),
        ),
        (
            "setPassword(\"@\"); define('DB_PASSWORD', '@'); DB_PW=@ mysql -p@",
            "Tr46PDhg4x9".into(),
        ),
        ("setting,value\npassword,@\n", "Tr46PDhg4x9".into()),
        (
            "Logins\nhost,user,Password (prod)\na,b,@\n",
            "swordfish".into(),
        ),
        (
            "| | |\n|-|-|\n| Host | Password |\n| a | @ |\n\n| Password: | @ |\n",
            "Tr46PDhg4x9".into(),
        ),
        ("- pw: @", "Short7zork".into()),
        ("password: @\n", "Hello1;x(y".into()),
        ("My access key is @.", RANDOM.into()),
        ("-H 'Authorization: Bearer @'", RANDOM.into()),
        (
            "https://hooks.slack.com/services/@",
            format!("T01/B03/{RANDOM}"),
        ),
        ("https://example.com/?token=@&page=2", RANDOM.into()),
        ("postgres://app:@@db:5432/app", "pw4ever".into()),
        ("The wifi password is @.", "Tr0ub4dor&3".into()),
        (
            "The password for the router is @, for now.",
            "hunter22".into(),
        ),
        ("The safe's password is @.", "marmalade".into()),
        ("**Password:** @", "swordfish".into()),
        (
            "export DB\\_PASSWORD=\"@\"",
            "blue monkey dishwasher".into(),
        ),
        ("Server=x;Password=@;Encrypt=true", "Passw0rd123".into()),
        ("PGPASSWORD=@ psql", "letmein".into()),
        ("curl -u admin:@ https://example.com", "S3cretPw9".into()),
        ("CREATE USER a WITH PASSWORD '@';", "x9y8z7w6".into()),
        ("密码是@，请保存", "abc12345".into()),
        (
            "| Host | Password |\n|---|---|\n| db | @ |\n",
            "swordfish".into(),
        ),
        ("name,api_key\n\"a, b\",@\n", RANDOM.into()),
    ];
    for (text, secret) in issued.into_iter().chain(labelled) {
        let fill = |with: &str| {
            text.replace("@@", "@\0")
                .replace('@', with)
                .replace('\0', "@")
        };
        assert_eq!(secrets::mask(&fill(&secret)), fill(secrets::MASK));
    }
    assert_eq!(
        secrets::mask(&private_key())
            .lines()
            .skip(1)
            .take(3)
            .collect::<Vec<_>>(),
        [secrets::MASK; 3]
    );
}

#[test]
fn what_only_speaks_of_a_secret_is_left_alone() {
    for text in [
        "The password is incorrect. The password is case-sensitive. Enter the password to continue.",
        "The password is SHA-256 hashed, and the password for ann@example.com is in the vault.",
        "password: <your-password>\npassword: str\nPassword: required\nself.password = password",
        "password = os.environ[\"PW\"]\nprint(\"Password: \" + name + \" done\")",
        "token: ${{ secrets.GITHUB_TOKEN }}\napi_key = \"YOUR_API_KEY\"\nmax_tokens: 4096",
        "https://user:password@host/db https://example.com:8080/@ann ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "cache key: 9f8e7d6c5b4a39281706f5e4d3c2b1a0, in sk-learn-is-a-Library-For-Python-3",
        "user.password = password1\nlogin(password=password2)\npassword: Buffer\ntoken: OAuth2AccessTokenV2",
        "secret: k8s-tls-cert-2024-v2\nThe first-pass Q3-2024 review of 1Password v8.10.2, sk-hynix-Q3-2024-HBM3E-results-12Hi",
        "password_policy: nist800-63b\npassword:\n  min_length8: 1\n\n# Password\n\nVersion2 has more.",
        "description: \"Note: the password is case-sensitive.\"\nsource: sources/a1.md\n",
        "A key starts with -----BEGIN PRIVATE KEY----- and goes on.",
    ] {
        assert_eq!(secrets::mask(text), text);
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn masking_keeps_the_lines_and_never_panics(pieces in prop::collection::vec(prop::sample::select(vec![
        "password", "Passwort", "mysql", "hooks", "_PROD", "value:", "(", "\u{a0}", " = ", "*", "token", "api_key", "ghp_", "curl", " -u ", " is ", ": ", "=", "\"", "\\", "`", "|", ",", "\n", "\r\n", "|---|\n",
        " ", "é", "密码", "：", "“", "a://b:", "@", "&sig=", RANDOM, "x9y8z7", "-----BEGIN PRIVATE KEY-----", "-----END ", "<", ">", "</",
    ]), 0..14)) {
        let text = pieces.concat();
        prop_assert_eq!(secrets::mask(&text).matches('\n').count(), text.matches('\n').count());
    }
}

#[test]
fn nothing_that_is_made_from_a_source_has_its_secret() {
    let it = Scratch::wiki(&[]);
    let token = format!("ghp_{RANDOM}");
    it.write(
        "sources/ops.md",
        format!(
            "# With {token}\n\nThe job uses {token} on Mondays.\n\n{}\nBackups run daily.\n",
            private_key()
        ),
    );
    it.write(
        "sources/chat.jsonl",
        format!("{{\"role\":\"user\",\"content\":\"It fails with {token}.\"}}\n"),
    );
    it.write(
        "sources/page.html",
        format!("<title>{token}</title><p>Use {token} here.</p>"),
    );
    it.write(
        "sources/client.py",
        format!("def call(token=\"{token}\"):\n    \"\"\"Uses {token}.\"\"\"\n"),
    );
    it.write(
        "schema.sql",
        format!("CREATE TABLE jobs (token TEXT DEFAULT '{token}');"),
    );
    it.ok(&format!(
        "{IMPORT}; okf-schema --root wiki --dialect sqlite -w schema.sql"
    ));
    it.write("reply", "=== job\nThe job runs on Mondays.^[ops.md:3] It has a key.^[ops.md:7] Backups run daily.^[ops.md:11]\n");
    it.ok("okf-submit --root wiki -w < reply");
    it.assert_sound();
    it.commit();
    it.replace("sources/ops.md", "Mondays", "Fridays");
    it.write("wiki/okf.yaml", "root: true\npublish_sources: ['**']\n");
    let printed = it.text(
        "okf-chunk --root wiki --force sources; okf-todo --for writer wiki | okf-brief; okf-claims --evidence wiki; okf-pack wiki
         okf-search --sources sources job wiki; okf-code sources; okf-site --review --imports --out public wiki",
    );
    assert!(
        printed.contains("3 The job uses REDACTED on Fridays.")
            && printed.contains("REDACTED on Mondays.")
    );
    let all = format!("{printed}{:?}{:?}", it.tree("wiki"), it.tree("public"));
    assert!(!all.contains("q7Lm"));
}

#[test]
fn a_page_with_a_secret_is_refused_and_is_masked_on_its_way_out() {
    let it = Scratch::new();
    it.ok("okf-init .");
    it.commit();
    it.page("ops", "", &format!("One.\n\nThe token is ghp_{RANDOM}.\n"));
    assert_eq!(
        it.exits(
            1,
            "okf-lint --only secret --map '[.line, .message]' wiki",
            ""
        ),
        [r#"[6,"it has a GitHub token"]"#]
    );
    it.exits(1, "git add -A; git commit -qm Add", "The commit is held");
    let printed = it.text(
        "okf-pack wiki; okf-brief wiki/ops.md; echo '{{.body}}' > ask.md
        okf-ls wiki/ops.md | okf-llm run --prompt ask.md --exec cat --map .answer",
    );
    assert_eq!(
        (
            printed.matches("is REDACTED").count(),
            printed.contains(RANDOM)
        ),
        (3, false)
    );
    it.write("reply", "=== wifi\nWords.\nThe password is hunter22.\n");
    assert_eq!(
        it.exits(
            1,
            "okf-submit --root wiki -w --map '[.line, .rule]' < reply",
            ""
        ),
        [r#"[3,"secret"]"#]
    );
}

#[test]
fn an_import_that_holds_a_secret_is_made_again() {
    let it = Scratch::wiki(&[]);
    it.write(
        "sources/page.html",
        format!("<p>Use ghp_{RANDOM} here.</p>"),
    );
    it.ok(&format!(
        "{IMPORT}; sed -i 's/REDACTED/ghp_{RANDOM}/' wiki/references/page.*"
    ));
    it.exits(0, IMPORT, "the wiki's text of it has a secret");
    assert!(!format!("{:?}", it.tree("wiki")).contains(RANDOM));
    assert_eq!(it.ok("okf-chunk --root wiki sources"), NONE);
}

#[test]
fn an_export_of_passwords_is_skipped_and_cannot_be_cited() {
    let it = Scratch::wiki(&[("bank", "The bank is open.^[chrome.csv:2]\n")]);
    it.write(
        "sources/chrome.csv",
        "name,url,username,password,note\r\nbank,https://example.com,ann,plum,quokka\r\n",
    );
    it.write(
        "sources/keepass.csv",
        "\u{feff}\"Group\";\"Title\";\"Username\";\"Password\"\n\"a\";\"b\";\"c\";\"quokka\"\n",
    );
    it.write(
        "sources/vault.json",
        r#"{"encrypted": false, "items": [{"notes": "quokka"}]}"#,
    );
    it.write(
        "sources/vault.xml",
        "<KeePassFile><Value>quokka</Value></KeePassFile>",
    );
    assert_eq!(
        it.exits(
            0,
            "okf-chunk --root wiki sources",
            "chrome.csv: skipped, it is a list of passwords"
        ),
        NONE
    );
    assert!(!it.text("okf-claims --evidence wiki").contains("quokka"));
}

#[test]
fn what_a_converter_made_belongs_to_its_project() {
    let it = Scratch::new();
    for project in ["one", "two"] {
        it.write(&format!("{project}/wiki/okf.yaml"), "root: true\n");
        it.write(&format!("{project}/sources/prices.txt"), "Tea is cheap.\n");
    }
    let brief = |project: &str| {
        it.text(&format!(
            "cd {project}; okf-todo --op read wiki | okf-brief"
        ))
    };
    it.ok("cd one; okf-chunk --root wiki --convert '*.txt=tr a-z A-Z' sources");
    assert!(brief("one").contains("TEA IS CHEAP") && brief("two").contains("Tea is cheap"));
    it.ok(&format!("cd one; {IMPORT}"));
    it.has("one/wiki/references/prices.md", "Tea is cheap");
}

#[test]
fn a_source_that_has_become_a_list_of_passwords_is_withdrawn() {
    let it = Scratch::wiki(&[]);
    it.write("sources/logins.csv", "name,word\nbank,quokka\n");
    it.ok(IMPORT);
    it.replace("sources/logins.csv", "word", "password");
    it.ok(IMPORT);
    assert!(!format!("{:?}", it.tree("wiki")).contains("quokka"));
}
