//! Prompt files: text with `{{jq}}` holes, under frontmatter that may hold `system`, `schema` and `skip`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use okf_bundle::{Page, files};
use okf_stream::jq::Filter;
use okf_stream::note;
use okf_text::{limits, text};
use serde_json::Value;

use crate::Task;

pub(crate) struct Schema {
    pub json: Value,
    validator: jsonschema::Validator,
}

impl Schema {
    pub fn new(json: Value) -> Result<Schema> {
        let validator = jsonschema::validator_for(&json);
        let validator = validator.map_err(|error| anyhow!("not a JSON Schema: {error}"))?;
        Ok(Schema { json, validator })
    }
}

/// A prompt file, compiled.
pub struct Prompt {
    system: String,
    pub(crate) schema: Option<Schema>,
    /// True for a record that needs no call.
    skip: Option<Filter>,
    /// Each run of text, with the hole after it.
    pieces: Vec<(String, Option<Hole>)>,
}

struct Hole {
    code: String,
    filter: Filter,
    told_empty: std::sync::Once,
}

/// A prompt, filled for one record.
pub struct Question<'a> {
    pub system: String,
    pub user: String,
    pub(crate) schema: Option<&'a Schema>,
}

impl Prompt {
    /// The user's prompt, or else the task's own.
    pub fn load(task: Task, own: Option<&Path>, schema: Option<&Path>) -> Result<Prompt> {
        let read = |path: &Path| files::read_stream(path, limits::FRONTMATTER);
        let mut prompt = match own {
            Some(path) => read(path)
                .and_then(|text| Prompt::parse(&text))
                .with_context(|| path.display().to_string())?,
            None => Prompt::parse(
                task.prompt_file()
                    .context("this task needs --prompt FILE")?,
            )?,
        };
        if let Some(path) = schema {
            let schema = read(path).and_then(|json| Schema::new(serde_json::from_str(&json)?));
            prompt.schema = Some(schema.with_context(|| path.display().to_string())?);
        }
        Ok(prompt)
    }

    /// Compiles the text of a prompt file.
    pub fn parse(file: &str) -> Result<Prompt> {
        let page = Page::parse(text::with_newline(file, "\n"));
        if let Some(error) = &page.error {
            bail!("{}", error.message);
        }
        let (mut pieces, mut rest) = (Vec::new(), page.body_text().trim());
        while let Some((before, after)) = rest.split_once("{{") {
            let at = page.text.trim_end().len() - after.len();
            let line = || format!("line {}", page.line_of(at));
            let (code, after) = after
                .split_once("}}")
                .with_context(|| format!("{}: `{{{{` is never closed", line()))?;
            let hole = Hole::new(code).with_context(line)?;
            pieces.push((before.to_owned(), Some(hole)));
            rest = after;
        }
        pieces.push((rest.to_owned(), None));
        let compile = |node| Schema::new(serde_json::from_str(&serde_json::to_string(node)?)?);
        let front = &page.front;
        Ok(Prompt {
            system: front.text_of("system").unwrap_or_default().to_owned(),
            schema: front.get("schema").map(compile).transpose()?,
            skip: front.text_of("skip").map(Filter::compile).transpose()?,
            pieces,
        })
    }

    /// The question about a record, given as JSON; none if the prompt skips it.
    pub fn question(&self, record: &str) -> Result<Option<Question<'_>>> {
        if let Some(skip) = &self.skip
            && skip.accepts(record.as_bytes())?
        {
            return Ok(None);
        }
        let mut user = String::new();
        for (text, hole) in &self.pieces {
            user += text;
            if let Some(hole) = hole {
                user += &hole.fill(record)?;
            }
        }
        // Not every server enforces a schema, and none of the local ones shows it to the model.
        let form = self
            .schema
            .as_ref()
            .map_or(String::new(), |Schema { json, .. }| {
                format!("\nReply with JSON alone, valid against this schema: {json}")
            });
        Ok(Some(Question {
            system: format!("{}{form}", self.system).trim().to_owned(),
            user: okf_text::secrets::masked(user),
            schema: self.schema.as_ref(),
        }))
    }
}

impl Hole {
    fn new(code: &str) -> Result<Hole> {
        Ok(Hole {
            code: code.to_owned(),
            filter: Filter::compile(code)?,
            told_empty: std::sync::Once::new(),
        })
    }

    fn fill(&self, record: &str) -> Result<String> {
        let shown = || format!("{{{{{}}}}}", self.code);
        let results = self.filter.results(record.as_bytes()).with_context(shown)?;
        if results == ["null"] {
            let tell = || note(shown() + " is null in some records, and is left empty there");
            self.told_empty.call_once(tell);
            return Ok(String::new());
        }
        let unquoted = |json: String| serde_json::from_str(&json).unwrap_or(json);
        let lines: Vec<String> = results.into_iter().map(unquoted).collect();
        Ok(lines.join("\n"))
    }
}

impl Question<'_> {
    /// The answer in a reply, or what is wrong with it.
    pub fn read(&self, reply: &str) -> Result<Value, String> {
        let reply = if reply.trim_start().starts_with("<think>") {
            reply.split_once("</think>").map_or(reply, |it| it.1)
        } else {
            reply
        }
        .trim();
        let Some(schema) = self.schema else {
            return if reply.is_empty() {
                Err("it was empty".into())
            } else {
                Ok(reply.into())
            };
        };
        // Where nothing enforces the schema, models put words or a code fence around the JSON.
        let within = || {
            let json = &reply[reply.find(['{', '['])?..];
            let mut values = serde_json::Deserializer::from_str(json).into_iter();
            values.next()?.ok()
        };
        let answer: Value = serde_json::from_str(reply)
            .or_else(|error| within().ok_or(format!("it is not JSON ({error})")))?;
        schema.validator.validate(&answer).map_err(|error| {
            let place = error.instance_path().as_str().trim_start_matches('/');
            format!("at `/{place}`: {error}")
        })?;
        Ok(answer)
    }
}
