//! Every rule, with its stable name, its usual level and its hint.

use serde::Serialize;

use self::Severity::{Error, Note, Warning};

/// How much a finding matters, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// A kind of finding.
#[derive(Debug, PartialEq)]
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub hint: &'static str,
}

impl Rule {
    /// What it reports, in the words of the manual.
    pub fn description(&self) -> String {
        const MANUAL: &str = include_str!("../../../../man/okf-rules.7.md");
        let entry = MANUAL
            .split_once(&format!("- **{}** ", self.name))
            .unwrap_or_default()
            .1;
        let mut lines = entry.split_once(": ").unwrap_or_default().1.lines();
        let first = lines.next().into_iter();
        let all: Vec<&str> = first
            .chain(lines.take_while(|it| it.starts_with("  ")))
            .collect();
        okf_text::markdown::plain_text(&all.join(" "))
    }
}

/// The usual message of `type-missing`.
pub(crate) const NO_TYPE: &str = "the page has no `type`";

macro_rules! rules {
    ($($constant:ident $name:literal $severity:ident $hint:literal;)*) => {
        $(pub(crate) static $constant: Rule = Rule { name: $name, severity: $severity, hint: $hint };)*
        /// All the rules of `okf-lint` and `okf-stale`.
        pub static ALL: &[&Rule] = &[$(&$constant),*];
    };
}

rules! {
    PAGE_UNREADABLE "page-unreadable" Error "save it as UTF-8 within the size limit, or list it in .okfignore";
    FRONTMATTER_MISSING "frontmatter-missing" Error "okf-set type=Note PAGE -w adds frontmatter";
    FRONTMATTER_INVALID "frontmatter-invalid" Error "frontmatter is YAML between two lines of ---, at the very top";
    TYPE_MISSING "type-missing" Error "okf-set type=Note PAGE -w";
    INDEX_STRUCTURE "index-structure" Error "only the root index has frontmatter, with okf_version, title, description and license";
    LOG_STRUCTURE "log-structure" Error "head each day with ## YYYY-MM-DD";
    SCHEMA_FAILED "schema-failed" Error "see `schemas` in the okf.yaml named";
    CONTRADICTION_UNRESOLVED "contradiction-unresolved" Error "correct a page, then: okf-flag --resolve PAGE OTHER --because TEXT -w";
    SECRET "secret" Error "take it out, and revoke it; make import mends the page of a source";
    KEY_DUPLICATE "key-duplicate" Warning "keep one; the later value is the one that counts";
    FRONTMATTER_REPEATED "frontmatter-repeated" Warning "join the two blocks; the second is read as body text";
    BODY_FENCED "body-fenced" Warning "remove the fence, or links in it do not count";
    LINK_MISSING "link-missing" Warning "write the page, or correct the link";
    ANCHOR_MISSING "anchor-missing" Warning "link to a heading that the page has";
    ORPHAN "orphan" Warning "link to it from a related page, or remove it";
    NAME_COLLISION "name-collision" Warning "rename one with okf-mv, or join them with okf-mv --merge";
    SOURCE_MALFORMED "source-malformed" Warning "write each source as { id, resource }";
    TRUST_MALFORMED "trust-malformed" Warning "write { by: human:NAME, at: 2030-01-05T09:00:00Z }";
    LIFECYCLE_MALFORMED "lifecycle-malformed" Warning "status is draft, stable or deprecated; times are like 2030-01-05T00:00:00Z";
    FOOTNOTE_UNSOURCED "footnote-unsourced" Warning "add a `sources` entry whose id is the label";
    COMPUTATION_INCOMPLETE "computation-incomplete" Warning "see okf-attestation(7) for the contract";
    PARAMETER_UNDECLARED "parameter-undeclared" Warning "declare it under `parameters`, or mend its name in the query";
    TABLE_UNKNOWN "table-unknown" Warning "mend the query, or bring the catalogue up to date with okf-schema";
    COLUMN_UNKNOWN "column-unknown" Warning "mend the query, or bring the catalogue up to date with okf-schema";
    FIGURE_INVALID "figure-invalid" Warning "see okf-reports(7) for the form of a figure";
    INDEX_INCOMPLETE "index-incomplete" Warning "okf-index -w writes the indexes";
    LOG_ORDER "log-order" Warning "put the newest day first";
    MERGE_MARKER "merge-marker" Warning "finish the merge";
    CONTRADICTION_LINGERING "contradiction-lingering" Warning "review them with okf-pairs --flagged";
    CLAIM_DETACHED "claim-detached" Warning "pin the new sentence, and drop the old claim with okf-pin --retract";
    CLAIM_UNSUPPORTED "claim-unsupported" Warning "reword the statement or pin better evidence, then audit again";
    WITHDRAWAL_UNFINISHED "withdrawal-unfinished" Warning "okf-todo --op repair WIKI | okf-brief shows what to look at";
    SIDECAR_ORPHAN "sidecar-orphan" Warning "move pages with okf-mv; drop these claims with okf-pin --retract";
    SIDECAR_INVALID "sidecar-invalid" Warning "restore it from git";
    EXPIRED "expired" Warning "check the page, then set a new stale_after";
    REVIEW_OUTDATED "review-outdated" Warning "review it again: okf-set --verify --by ACTOR PAGE -w";
    SELF_VERIFIED "self-verified" Note "have someone else verify it";
    SOURCE_CHANGED "source-changed" Warning "reread the source; okf-claims --evidence shows what changed";
    NAME_GONE "name-gone" Warning "name what is there now, or take the code marks off";
    DIFF_OUTDATES "diff-outdates" Warning "okf-todo --op repair WIKI | okf-brief shows what to mend";
    CODE_UNCOVERED "code-uncovered" Note "cite it on the page of its part, as ^[FILE#NAME]";
    STATEMENT_OVERTAKEN "statement-overtaken" Warning "okf-todo --op repair WIKI | okf-brief shows what has replaced it";
    REVIEW_UNCHECKED "review-unchecked" Warning "git fetch --unshallow, or review it again with okf-set --verify";
    DISPUTED "disputed" Warning "okf-pairs --flagged shows both sides";
    SUPERSEDED "superseded" Warning "okf-set status=deprecated PAGE -w";
    RELIES_ON_DEPRECATED "relies-on-deprecated" Warning "point to its successor";
    RETIRED_TERM "retired-term" Warning "describe what is live now, or say that it is retired";
    CHANGELOG_DRIFT "changelog-drift" Warning "bring this section in line with the page's own changelog";
}
