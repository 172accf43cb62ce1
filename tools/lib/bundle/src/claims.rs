//! The claims of one page, as one value.
//!
//! On disk they lie in three places: the sidecar has what OpenWiki's format can hold, the page's `audit` what a judge
//! has refused, and the ledger the rest. Only this file knows which is where.

use anyhow::Result;
use okf_text::text;
use okf_text::yaml::Node;
use rustc_hash::FxHashSet;

use crate::claim::{Author, Claim, Placement, Verdicts};
use crate::sidecar::Sidecar;
use crate::{Bundle, Ledger, Page, Statement, ledger};

/// The frontmatter key that lists the claims which a judge has found wanting.
pub const AUDIT: &str = "audit";

/// The claims of one page. An editor gets them from its `Plan`, changes `all`, and gives them back.
pub struct Claims {
    pub page: String,
    pub all: Vec<Claim>,
    sidecar: Sidecar,
    ledger: Ledger,
    audits: Vec<Node>,
}

/// The statement of an entry under `audit`, if it is one of ours.
pub fn audited_statement(entry: &Node) -> Option<&str> {
    entry.text_of("verdict").and(entry.text_of("statement"))
}

impl Claims {
    /// The pinned claims of a page, for reading. `page` is none if it is gone.
    pub fn load(bundle: &Bundle, file: &str, page: Option<&Page>) -> Result<Claims> {
        let sidecar = Sidecar::load(bundle, file)?;
        // The states of claims do not rest on the ledger, so they can be told even if that is damaged.
        let ledger = Ledger::load(bundle, file).map_err(okf_stream::trouble);
        Ok(Claims::of(file, page, sidecar, ledger.unwrap_or_default()))
    }

    /// The pinned claims that a page, its sidecar and its ledger hold between them.
    pub fn of(file: &str, page: Option<&Page>, sidecar: Sidecar, ledger: Ledger) -> Claims {
        let audits = page.map_or(&[][..], |page| page.front.list(AUDIT));
        let mut claims = Claims {
            page: file.to_owned(),
            all: Vec::new(),
            audits: audits.to_vec(),
            sidecar,
            ledger,
        };
        // Format 0.1 gave what a model extracted the ids of the import. Those pages name the model, and no reply has
        // written in them. Saving them moves that into the ledger.
        let is_extracted = claims.ledger.written.is_empty()
            && page.is_some_and(|page| page.is_drafted() && !page.is_section_page());
        let complete = |entry: &Claim| {
            let mut claim = claims.completed(entry.clone());
            if claim.author == Author::Import && is_extracted {
                claim.author = Author::Agent;
            }
            claim
        };
        claims.all = claims.sidecar.claims.iter().map(complete).collect();
        claims
    }

    /// The claim of a sentence that has no pinned citation.
    pub fn unpinned(&self, sentence: &str) -> Claim {
        let claim = Claim::new(&self.page, sentence, Author::Person, Placement::Sentence);
        self.completed(claim)
    }

    /// The same with a claim for every other sentence and code block of the page, as saving them needs.
    pub fn with_unpinned(mut self, sentences: &[Statement]) -> Claims {
        let mut listed: FxHashSet<String> = self.all.iter().map(Claim::key).collect();
        for sentence in sentences {
            if listed.insert(text::statement_key(&sentence.text)) {
                self.all.push(self.unpinned(&sentence.text));
            }
        }
        self
    }

    fn completed(&self, mut claim: Claim) -> Claim {
        let ledger = &self.ledger;
        let key = ledger::statement_key(&claim.statement);
        if ledger.written.contains(&key) {
            claim.author = Author::Agent;
        } else if claim.was_imported() {
            claim.author = Author::Import;
        }
        claim.is_derived = ledger.derived.contains(&key);
        let is_its_audit = |entry: &&Node| audited_statement(entry) == Some(claim.statement.trim());
        claim.verdicts = Verdicts {
            is_doubtful: ledger.doubtful.contains(&key),
            judged: ledger.verdicts.get(&key).cloned(),
            failed_audit: self.audits.iter().find(is_its_audit).cloned(),
            successor: ledger.superseded.get(&key).cloned(),
        };
        for citation in &mut claim.citations {
            citation.is_implied = ledger
                .implied
                .contains(&format!("{key} {}", citation.key()));
            let key = citation.key();
            let symbol = ledger.symbols.get(&format!("{key} {}", citation.resource));
            citation.symbol = symbol.or(ledger.symbols.get(&key)).cloned();
            citation.place = ledger.places.get(&key).cloned();
            citation.date = ledger.dates.get(&key).cloned();
        }
        claim
    }

    /// Whether anything speaks against a sentence of the page, pinned or not, or has overtaken one.
    pub fn has_verdicts(&self) -> bool {
        let Ledger {
            doubtful,
            superseded,
            ..
        } = &self.ledger;
        !(doubtful.is_empty() && superseded.is_empty() && self.audits.is_empty())
    }

    /// The claim with this statement, however that is marked up.
    pub fn find(&mut self, statement: &str) -> Option<&mut Claim> {
        let key = text::statement_key(statement);
        self.all.iter_mut().find(|claim| claim.key() == key)
    }

    /// Takes in claims of another page, with what that page knows of the pairs that they are in and the code it covers.
    pub fn take_in(&mut self, claims: Vec<Claim>, from: &Claims) {
        self.all.extend(claims);
        self.ledger.verdicts.extend(from.ledger.verdicts.clone());
        self.ledger.covers.extend(from.ledger.covers.clone());
        self.ledger.names.extend(from.ledger.names.clone());
    }

    /// The sidecar as it is to be stored. None if that is as it was, and so keeps its bytes.
    pub fn changed_sidecar(&self) -> Option<Sidecar> {
        let pinned = self.all.iter().filter(|claim| !claim.citations.is_empty());
        self.sidecar.with_claims(&self.page, pinned.collect())
    }

    /// The ledger as it is to be stored, which has forgotten the claims that are gone.
    pub fn ledger(&self) -> Ledger {
        let mut ledger = self.ledger.without_claims();
        let mut of_people = Vec::new();
        for claim in &self.all {
            let key = ledger::statement_key(&claim.statement);
            let keyed = |holds: bool| holds.then(|| key.clone());
            of_people.extend(keyed(claim.author == Author::Person));
            ledger.written.extend(keyed(claim.author == Author::Agent));
            ledger.derived.extend(keyed(claim.is_derived));
            let implied = claim.citations.iter().filter(|it| it.is_implied);
            ledger
                .implied
                .extend(implied.map(|it| format!("{key} {}", it.key())));
            ledger.doubtful.extend(keyed(claim.verdicts.is_doubtful));
            if let Some(verdict) = &claim.verdicts.judged {
                ledger.verdicts.insert(key.clone(), verdict.clone());
            }
            if let Some(successor) = &claim.verdicts.successor {
                ledger.superseded.insert(key, successor.clone());
            }
        }
        // After a merge, a person and an agent may both have written one sentence.
        for key in &of_people {
            ledger.written.remove(key);
        }
        for citation in self.all.iter().flat_map(|claim| &claim.citations) {
            let keyed = |value: &Option<String>| value.clone().map(|it| (citation.key(), it));
            if let Some(symbol) = &citation.symbol {
                ledger
                    .symbols
                    .entry(citation.key())
                    .or_insert_with(|| symbol.clone());
            }
            ledger.places.extend(keyed(&citation.place));
            ledger.dates.extend(keyed(&citation.date));
        }
        // Two symbols may have the very same lines, and are then told apart by where they stand.
        for citation in self.all.iter().flat_map(|claim| &claim.citations) {
            let own = citation.symbol.as_ref();
            if own.is_some() && ledger.symbols.get(&citation.key()) != own {
                let key = format!("{} {}", citation.key(), citation.resource);
                ledger.symbols.extend(own.map(|it| (key, it.clone())));
            }
        }
        ledger
    }
}
