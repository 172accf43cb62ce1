//! `okf-schema`: each form of a schema, and what a second run keeps.

use crate::scratch::{NONE, Scratch};

const POSTGRES: &str = r#"--
-- PostgreSQL database dump
--
\restrict abc
SET standard_conforming_strings = on;
CREATE TYPE public.state AS ENUM ('paid', 'open');
CREATE FUNCTION public.f() RETURNS void LANGUAGE plpgsql AS $_$ BEGIN
CREATE TABLE inside (a int);
END; $_$;
CREATE TABLE public.people (
    id integer NOT NULL,
    "Full | name" character varying(80) COLLATE pg_catalog."C",
    key text DEFAULT 'a;b'::text
);
COMMENT ON TABLE public.people IS 'Who buys. One row for each [login](x).';
COMMENT ON COLUMN public.people.id IS 'It''s <b>theirs</b>';
CREATE TABLE public.orders (
    id bigint NOT NULL,
    person integer,
    net numeric(10,2) NOT NULL,
    state public.state,
    CONSTRAINT positive CHECK ((net > (0)::numeric))
);
CREATE TABLE archive.orders (reason text) INHERITS (public.orders);
CREATE VIEW public.totals AS SELECT o.person, sum(o.net) AS net FROM public.orders o GROUP BY o.person;
COPY public.people (id) FROM stdin;
1	it's a secret; CREATE TABLE row (a int);
\.
ALTER TABLE ONLY public.orders ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders ADD CONSTRAINT fk FOREIGN KEY (person) REFERENCES public.people(id) ON DELETE CASCADE;
ALTER TABLE public.orders OWNER TO shop;
CREATE UNIQUE INDEX one ON public.people USING btree (key);
-- PostgreSQL database dump complete
"#;

const MYSQL: &str = r"/*M!999999\- enable the sandbox mode */
-- MySQL dump 10.13
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
DROP TABLE IF EXISTS `index`;
CREATE TABLE `index` (
  `id` int unsigned NOT NULL AUTO_INCREMENT COMMENT 'The owner\'s; number',
  `kind` enum('a','b') CHARACTER SET utf8mb4 DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `k` (`kind`(1)) USING BTREE,
  KEY `other` (`kind`),
  CONSTRAINT `fk` FOREIGN KEY (`id`) REFERENCES `elsewhere` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='All of them';
INSERT INTO `index` VALUES (1,'secret\');');
/*!50001 CREATE VIEW `v` AS SELECT 1 AS `n`*/;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`%`*/ /*!50003 TRIGGER t BEFORE INSERT ON `index` FOR EACH ROW BEGIN
  IF 1 THEN SET @a = 1; END IF;
END */;;
DELIMITER ;
/*!50001 DROP VIEW IF EXISTS `v`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
/*!50001 VIEW `v` AS select `index`.`id` AS `n` from `index` */;
-- Dump completed
";

fn catalogued(file: &str, schema: &str) -> Scratch {
    let it = Scratch::wiki(&[]);
    it.write(file, schema);
    it.ok(&format!("okf-schema -w {file}; okf-lint --fail wiki"));
    assert_eq!(
        it.ok(&format!("OKF_NOW=2027-01-01 okf-schema {file}")),
        NONE
    );
    it.exits(1, "grep -r secret wiki", "");
    assert_eq!(it.ok("okf-pairs --duplicates wiki"), NONE);
    it
}

#[test]
fn a_postgres_dump() {
    let it = catalogued("dump.sql", POSTGRES);
    assert_eq!(
        it.ok("okf-front --map '\"\\(.id) \\(.type)\"' wiki")
            .join(", "),
        "tables/archive/orders PostgreSQL Table, tables/orders PostgreSQL Table, tables/people PostgreSQL Table, tables/totals PostgreSQL View"
    );
    it.has("wiki/tables/people.md", "description: Who buys.\n");
    it.has("wiki/tables/people.md", "| `id` | integer | It's \\<b>theirs\\</b> |\n| `Full \\| name` | character varying(80) |  |\n| `key` | text |  |\n");
    it.has(
        "wiki/tables/people.md",
        "One row for each \\[login\\](x).\n\n# Keys\n\n- Unique: `key`\n",
    );
    it.has("wiki/tables/orders.md", "- Primary key: `id`\n- Foreign key: `person` to [people](people.md) (`id`)\n- Never null: `net`\n- `state` is one of `paid`, `open`\n");
    it.has(
        "wiki/tables/archive/orders.md",
        "| `state` | public.state |  |\n| `reason` | text |  |\n",
    );
    it.has(
        "wiki/tables/totals.md",
        "| `person` | integer |  |\n| `net` |  |  |\n",
    );
    it.has("wiki/tables/totals.md", "- Made from [orders](orders.md)");
    it.write(
        "saved.sql",
        format!("\u{feff}{}", POSTGRES.replace('\n', "\r\n")),
    );
    assert_eq!(it.ok("okf-schema saved.sql; okf-schema - <dump.sql"), NONE);
}

#[test]
fn a_mysql_dump() {
    let it = catalogued("dump.sql", MYSQL);
    it.has(
        "wiki/tables/table-index.md",
        "| `id` | int unsigned | The owner's; number |\n| `kind` | enum('a','b') |  |\n\n",
    );
    it.has(
        "wiki/tables/table-index.md",
        "- Foreign key: `id` to `elsewhere` (`id`)\n- Unique: `kind`\n",
    );
    it.has("wiki/tables/table-index.md", "description: All of them\n");
    it.has("wiki/tables/v.md", "| `n` | int unsigned |  |");
    assert_eq!(
        it.ok("LC_ALL=C sed 's/secret/\\xff\\xd8/' dump.sql | okf-schema -"),
        NONE
    );
}

#[test]
fn rows_of_the_information_schema_give_the_same_pages_in_each_form() {
    let csv = "TABLE_SCHEMA,TABLE_NAME,COLUMN_NAME,ORDINAL_POSITION,DATA_TYPE,COMMENT\r\nS,T,b,10,TEXT,\"Two,\nlines\"\r\nS,T,a,9,\"ARRAY<INT64>\",\r\nINFORMATION_SCHEMA,X,y,1,TEXT,\r\n";
    let it = catalogued("columns.csv", csv);
    it.has(
        "wiki/tables/t.md",
        "| `a` | `ARRAY<INT64>` |  |\n| `b` | TEXT | Two, lines |\n",
    );
    let rows = [
        r#"{"table_schema":"S","table_name":"T","column_name":"a","ordinal_position":9,"data_type":"ARRAY<INT64>","comment":null}"#,
        r#"{"table_schema":"S","table_name":"T","column_name":"b","ordinal_position":"10","data_type":"TEXT","comment":"Two, lines"}"#,
    ];
    it.write(
        "saved.csv",
        format!(
            "sep=;\n{}; ;;;;\n",
            csv.replace("Two,\n", "Two# ")
                .replace(',', ";")
                .replace('#', ",")
                .replace(";b", "; b")
        ),
    );
    it.write("lines", rows.join("\n"));
    it.write("array", format!("[{}]", rows.join(",\n")));
    assert_eq!(
        it.ok("okf-schema saved.csv; okf-schema lines; okf-schema array; okf-ls --map .id wiki"),
        ["tables/t"]
    );
    it.exits(
        2,
        "echo '{\"table\": 1}' | okf-schema -",
        "line 1: a row needs `table_name`",
    );
}

#[test]
fn an_sqlite_file_and_a_page_that_a_person_made() {
    let it = Scratch::shop();
    assert_eq!(it.ok("okf-schema -w --map .id shop.db"), ["tables/orders"]);
    it.has("wiki/tables/orders.md", "| `order_id` | integer | The number on the invoice |\n| `placed_on` | TEXT | The day of the order |");
    it.has("wiki/tables/orders.md", "- Primary key: `order_id`");
    assert_eq!(it.ok("okf-schema shop.db"), NONE);
}

#[test]
fn a_second_run_changes_what_the_schema_changed_and_keeps_what_people_wrote() {
    let it = catalogued("monday.sql", POSTGRES);
    it.replace(
        "wiki/tables/orders.md",
        "| `net` | numeric(10,2) |  |",
        "| `net` | numeric(10,2) | Without **VAT** |",
    );
    it.replace(
        "wiki/tables/orders.md",
        "| `person` | integer |  |",
        "| `person` | integer | The buyer |",
    );
    it.replace(
        "wiki/tables/orders.md",
        "# Schema",
        "Ask finance first.\n\n# Schema",
    );
    it.ok("okf-set description=Ours wiki/tables/orders.md -w; okf-mv wiki/tables/orders.md wiki/sales.md -w");
    let view = POSTGRES
        .lines()
        .find(|it| it.starts_with("CREATE VIEW"))
        .unwrap();
    let later = POSTGRES
        .replace("net numeric(10,2)", "net_usd numeric")
        .replace("person integer", "person bigint")
        .replace("It''s", "Now")
        .replace(view, "");
    it.write("tuesday.sql", later);
    it.ok("okf-schema -w tuesday.sql");
    it.has("wiki/sales.md", "Ask finance first.");
    it.has("wiki/sales.md", "description: Ours\n");
    it.has(
        "wiki/sales.md",
        "| `person` | bigint | The buyer |\n| `net_usd` | numeric |  |\n| `state` |",
    );
    it.has(
        "wiki/sales.md",
        "# Former columns\n\n- `net`: Without **VAT**\n",
    );
    it.has("wiki/tables/people.md", "| `id` | integer | Now ");
    it.has("wiki/tables/totals.md", "status: deprecated");
    it.ok("okf-schema -w monday.sql");
    it.lacks("wiki/tables/totals.md", "status");
}

#[test]
fn neither_another_database_nor_a_part_of_this_one_deprecates_a_page() {
    let it = catalogued("dump.sql", POSTGRES);
    it.write(
        "other.sql",
        "CREATE TABLE people (x int); CREATE TABLE orders (x int);",
    );
    it.write("one.sql", "CREATE TABLE public.totals (person integer);");
    it.write(
        "cut.sql",
        &POSTGRES[..POSTGRES.find("CREATE VIEW").unwrap()],
    );
    it.ok("okf-schema -w other.sql; okf-schema -w one.sql");
    it.exits(0, "okf-schema -w cut.sql", "cut short");
    it.exits(
        2,
        ": >dump.sql; okf-schema -w dump.sql",
        "describes no table",
    );
    assert_eq!(
        it.ok("okf-front --where '.status == \"deprecated\"' wiki"),
        NONE
    );
    it.has("wiki/tables/people-2.md", "| `x` | int |");
    it.lacks("wiki/tables/people.md", "`x`");
    assert_eq!(it.ok("okf-pairs --duplicates wiki"), NONE);
}

#[test]
fn a_statement_that_cannot_be_read_is_named_and_costs_only_itself() {
    let it = catalogued(
        "db.sql",
        "CREATE TABLE a (x int);\nCREATE TABLE b (x int);\n",
    );
    for broken in [
        "CREATE TABLE b (x int,, y int);",
        "CREATE TABLE b (x int;",
        "CREATE TABLE b (x int",
        "CREATE TABLE b (x text DEFAULT 'open);",
        "CRAETE TABLE b (x int);",
    ] {
        it.write(
            "db.sql",
            format!("CREATE TABLE a (x int);\n{broken}\nCREATE TABLE c (x text DEFAULT 'z');\n"),
        );
        assert_eq!(
            it.exits(
                2,
                "okf-schema db.sql --map '[.edits[].file | select(endswith(\".md\"))]'",
                "db.sql:2: cannot read `CR"
            ),
            [r#"["tables/c.md"]"#],
            "{broken}"
        );
    }
}

#[test]
fn migrations_are_followed() {
    let it = catalogued(
        "up.sql",
        "create table Users (ID serial primary key, mail\u{a0}text, old int);\ncreate table posts (author int references users);\n\
         alter table users add constraint once unique (mail);\n\
         alter table users rename column mail to email;\nalter table users drop column old, add column born date not null, alter id type bigint;\n\
         alter table users drop constraint once;\n\
         create unique index one on users (email);\ndrop index one;\nalter table posts drop constraint posts_author_fkey;\n\
         alter table users rename to people;\ncreate table scrap (a int);\ndrop table if exists scrap cascade;\n",
    );
    assert_eq!(
        it.ok("okf-ls --map .id wiki"),
        ["tables/people", "tables/posts"]
    );
    it.has(
        "wiki/tables/people.md",
        "| `ID` | bigint |  |\n| `email` | text |  |\n| `born` | date |  |\n\n",
    );
    it.lacks("wiki/tables/people.md", "Unique");
    it.lacks("wiki/tables/posts.md", "Foreign key");
}

#[test]
fn what_an_input_cannot_say_and_what_people_added_to_a_row_stay() {
    let it = catalogued(
        "db.sql",
        "CREATE TABLE t (id int PRIMARY KEY, n int, c int); CREATE MATERIALIZED VIEW v AS SELECT id FROM t;",
    );
    let rows = "| Column | Type | Description | Owner |\n|---|---|---|---|\n| **Keys** | | | |\n| `id` | int |  |\n| `n` | int (in cents) |  |\n";
    it.replace(
        "wiki/tables/t.md",
        "| Column | Type | Description |\n|---|---|---|\n| `id` | int |  |\n| `n` | int |  |\n",
        rows,
    );
    it.replace(
        "wiki/tables/t.md",
        "| `c` | int |  |",
        "| `c` | int | | Finance |",
    );
    it.ok("printf 'table_name,column_name,data_type\\nt,id,int\\nt,n,int\\n' | okf-schema -w -");
    for kept in [rows, "Primary key: `id`", "- `c`: Finance"] {
        it.has("wiki/tables/t.md", kept);
    }
    it.lacks("wiki/tables/v.md", "deprecated");
}
