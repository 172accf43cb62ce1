//! The claim: a statement with its citations, its date, its author and its verdicts.

use okf_text::hash::sha256;
use okf_text::text;
use okf_text::yaml::Node;
use serde::{Deserialize, Serialize};

use crate::Resource;
use crate::ledger::{self, Successor};

/// Keys that a later version of the sidecar's format added. They are written back as they came.
pub(crate) type Others = serde_json::Map<String, serde_json::Value>;

/// The sidecar has no key for an author or a [`Placement`], so the first digits of an id say them.
const IMPORTED_SENTENCE: &str = "claim_0cfd2af7";
const SENTENCE: &str = "claim_0cf91ace";
const EXCERPT: &str = "claim_0cfe8ce2";
const LOOSE: &str = "claim_";
/// OpenWiki wants this many digits in an id.
const ID_DIGITS: usize = 32;

/// One statement of a page, with all that is known of it. The fields that serde sees are its entry in the sidecar, and
/// [`Claims`](crate::Claims) fills in the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub id: String,
    pub statement: String,
    /// Only those that are pinned. A sentence with none is a claim too, and has no entry in the sidecar.
    #[serde(rename = "evidence")]
    pub citations: Vec<Citation>,
    #[serde(skip)]
    pub author: Author,
    /// Whether it is worked out from its lines, as a sum is, and so need not stand in them.
    #[serde(skip)]
    pub is_derived: bool,
    #[serde(skip)]
    pub verdicts: Verdicts,
    #[serde(flatten)]
    others: Others,
}

/// Lines of a file, pinned by their hashes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    pub resource: Resource,
    pub version: String,
    /// The name of the symbol of code as which the lines were cited.
    #[serde(skip)]
    pub symbol: Option<String>,
    /// Whether nobody cited them: they are a constant or a function that the cited code uses, and that bears on the claim.
    #[serde(skip)]
    pub is_implied: bool,
    /// Their page, slide, sheet or time, in a source that was converted.
    #[serde(skip)]
    pub place: Option<String>,
    /// The date that their source gives itself.
    #[serde(skip)]
    pub date: Option<String>,
    #[serde(flatten)]
    others: Others,
}

/// Who wrote a sentence, which decides who may change it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    /// A reply may drop it only by retracting it. Whatever nobody else is known to have written is a person's.
    #[default]
    Person,
    /// A later reply may reword it.
    Agent,
    /// It is its source's own words, and the import replaces it when those change.
    Import,
}

/// What checks and judges have made of a claim.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdicts {
    /// Code doubts that its lines bear it out, and no judge has looked yet.
    pub is_doubtful: bool,
    /// What the judge of that doubt said.
    pub judged: Option<String>,
    /// The entry under `audit` in which a judge found its evidence wanting.
    pub failed_audit: Option<Node>,
    /// The later statement that has overtaken it.
    pub successor: Option<Successor>,
}

/// How a statement stood in its page when it was pinned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Sentence,
    /// As a part of a sentence, or as several.
    Excerpt,
    /// It need not stand in the page at all.
    Loose,
}

impl Claim {
    /// A claim of `page` with no citation yet. Its id is the same each time, and different on every other page.
    pub fn new(page: &str, statement: &str, author: Author, placement: Placement) -> Claim {
        let prefix = match placement {
            Placement::Sentence if author == Author::Import => IMPORTED_SENTENCE,
            Placement::Sentence => SENTENCE,
            Placement::Excerpt => EXCERPT,
            Placement::Loose => LOOSE,
        };
        let mut id = format!("{prefix}{}", sha256(format!("{page}\0{statement}")));
        id.truncate(LOOSE.len() + ID_DIGITS);
        Claim {
            id,
            statement: statement.to_owned(),
            author,
            ..Claim::default()
        }
    }

    /// What it has in common with every other spelling of its statement.
    pub fn key(&self) -> String {
        text::statement_key(&self.statement)
    }

    /// How it stood in its page when it was pinned.
    pub fn placement(&self) -> Placement {
        if self.id.starts_with(SENTENCE) || self.was_imported() {
            Placement::Sentence
        } else if self.id.starts_with(EXCERPT) {
            Placement::Excerpt
        } else {
            Placement::Loose
        }
    }

    pub(crate) fn was_imported(&self) -> bool {
        self.id.starts_with(IMPORTED_SENTENCE)
    }

    /// When it was said: the date of its newest source, if one gives a date.
    pub fn date(&self) -> Option<&str> {
        let dates = self.citations.iter().map(|it| it.date.as_deref());
        dates.flatten().max()
    }

    /// Whether one of its citations lies in the file with this address.
    pub fn cites(&self, file: &str) -> bool {
        self.citations.iter().any(|it| it.resource.file == file)
    }

    /// Records that a judge has found its evidence wanting. An earlier such verdict stands.
    pub fn fail_audit(&mut self, verdict: &str, reason: &str, by: &str) {
        let fields = [
            ("statement", self.statement.trim()),
            ("verdict", verdict),
            ("reason", reason),
            ("by", by),
        ];
        let entry = Node::mapping(fields);
        self.verdicts.failed_audit.get_or_insert(entry);
    }

    /// Adds a citation, unless it has those lines already.
    pub fn cite(&mut self, citation: Citation) {
        if !self.citations.iter().any(|own| own.is_same_pin(&citation)) {
            self.citations.push(citation);
        }
    }
}

impl Citation {
    /// A resource, with the token that pins it.
    pub fn new(resource: Resource, version: String) -> Citation {
        Citation {
            resource,
            version,
            symbol: None,
            is_implied: false,
            place: None,
            date: None,
            others: Others::new(),
        }
    }

    /// The same citation, on the lines that `pin` has.
    pub fn repinned(&self, pin: Citation) -> Citation {
        Citation {
            resource: pin.resource,
            version: pin.version,
            ..self.clone()
        }
    }

    /// Whether the two have the same entry in a sidecar.
    pub fn is_same_pin(&self, other: &Citation) -> bool {
        self.resource == other.resource && self.version == other.version
    }

    /// What its lines are known by, wherever they move.
    pub fn key(&self) -> String {
        ledger::key(self.version.split(':').nth(2).unwrap_or_default())
    }
}
