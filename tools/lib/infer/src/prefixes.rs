//! What an embedding model wants to have before a text.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::folder;

/// The file in which sentence-transformers keeps a model's prompts.
pub const PROMPTS_FILE: &str = "config_sentence_transformers.json";
/// The model's card.
pub const CARD_FILE: &str = "README.md";
/// The E5 models are older than the file of prompts, and ask for theirs in these words of their cards.
const E5_REQUEST: &str = r#"should start with "query: " or "passage: ""#;

/// What a text is embedded as.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Query,
    #[default]
    Document,
}

/// The prefix for each role; empty where the model wants none.
#[derive(Default)]
pub struct Prefixes {
    query: String,
    document: String,
}

#[derive(Default, Deserialize)]
struct Prompts {
    prompts: Option<BTreeMap<String, Option<String>>>,
    default_prompt_name: Option<String>,
}

impl Prefixes {
    /// Fails for a model that wants what cannot be given: its vectors would be poor, and nothing would show it.
    pub fn read(folder: &Path) -> Result<Prefixes> {
        let stated = folder::optional_json(folder, PROMPTS_FILE)?;
        let stated: Option<Prompts> = serde_json::from_value(stated).context(PROMPTS_FILE)?;
        let prefixes = match Prefixes::of_prompts(stated.unwrap_or_default())? {
            Some(prefixes) => prefixes,
            None => Prefixes::of_card(folder)?,
        };
        let pooling = folder::optional_json(folder, "1_Pooling/config.json")?;
        ensure!(
            pooling["include_prompt"] != false || prefixes.are_empty(),
            "it leaves its prompt out of the pooling (`include_prompt`), which cannot be done here"
        );
        Ok(prefixes)
    }

    /// The names are those of `encode_query` and `encode_document`. The library saves an empty prompt for each that is unset.
    fn of_prompts(stated: Prompts) -> Result<Option<Prefixes>> {
        let mut prompts = stated.prompts.unwrap_or_default();
        let default = stated.default_prompt_name;
        ensure!(
            default.iter().all(|name| prompts.contains_key(name)),
            "{PROMPTS_FILE} has no prompt of its `default_prompt_name`"
        );
        prompts.retain(|_, prompt| prompt.as_ref().is_some_and(|it| !it.is_empty()));
        let first = |names: &[&str]| {
            let mut names = names.iter().copied().chain(default.as_deref());
            let prompt = names.find_map(|name| prompts.get(name)?.clone());
            prompt.unwrap_or_default()
        };
        let prefixes = Prefixes {
            query: first(&["query"]),
            document: first(&["document", "passage", "corpus"]),
        };
        ensure!(
            prompts.is_empty() || default.is_some() || !prefixes.are_empty(),
            "{PROMPTS_FILE} has the prompts {}, and does not say which is for a query; \
             in a copy of the model, call them `query` and `document`",
            Vec::from_iter(prompts.keys().map(String::as_str)).join(", ")
        );
        Ok((!prompts.is_empty()).then_some(prefixes))
    }

    fn of_card(folder: &Path) -> Result<Prefixes> {
        let has_card = folder.join(CARD_FILE).try_exists()?;
        let card = has_card.then(|| folder::read(folder, CARD_FILE));
        if !String::from_utf8_lossy(&card.transpose()?.unwrap_or_default()).contains(E5_REQUEST) {
            return Ok(Prefixes::default());
        }
        Ok(Prefixes {
            query: "query: ".into(),
            document: "passage: ".into(),
        })
    }

    fn are_empty(&self) -> bool {
        self.query.is_empty() && self.document.is_empty()
    }

    pub fn of(&self, role: Role) -> &str {
        match role {
            Role::Query => &self.query,
            Role::Document => &self.document,
        }
    }
}
