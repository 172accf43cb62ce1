//! One JSON line. Values stay as they were spelled until someone asks for them.

use std::fmt;

use anyhow::{Context, Result};
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// A JSON object that keeps its keys in order, including those that this tool does not know.
#[derive(Clone, Debug, Default)]
pub struct Record(Vec<(String, Box<RawValue>)>);

impl Record {
    /// Reads a line of JSON.
    pub fn from_line(line: &str) -> Result<Record> {
        anyhow::Context::context(serde_json::from_str(line), "not a JSON record")
    }

    /// The record that a typed value serialises to.
    pub fn of(value: &impl Serialize) -> Record {
        serde_json::to_string(value)
            .and_then(|json| serde_json::from_str(&json))
            .unwrap_or_default()
    }

    /// The value of `key` as it was spelled. A null counts as absent.
    pub fn raw(&self, key: &str) -> Option<&RawValue> {
        self.fields()
            .find(|(name, value)| *name == key && value.get() != "null")
            .map(|(_, value)| value)
    }

    /// The value of `key`, if it is there and has the type asked for.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    /// The value of `key`, if it is a string.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    /// Why an earlier stage failed on this record, if it did.
    pub fn error(&self) -> Option<String> {
        self.raw("error")
            .map(|raw| self.text("error").unwrap_or_else(|| raw.get().to_owned()))
    }

    /// All keys with their values, in order.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &RawValue)> {
        self.0.iter().map(|(key, value)| (key.as_str(), &**value))
    }

    /// Reads the whole record as a typed one.
    pub fn parse<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        serde_json::from_str(&self.to_string()).with_context(|| format!("not a {kind} record"))
    }

    /// Sets `key`, in its place if it is there already.
    pub fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        if let Ok(value) = to_raw_value(value) {
            self.insert(key.to_owned(), value);
        }
    }

    /// Drops `key`.
    pub fn remove(&mut self, key: &str) {
        self.0.retain(|(name, _)| name != key);
    }

    /// Sets every key of a typed value, and keeps the rest.
    pub fn with(mut self, added: &impl Serialize) -> Record {
        for (key, value) in Record::of(added).0 {
            self.insert(key, value);
        }
        self
    }

    fn insert(&mut self, key: String, value: Box<RawValue>) {
        match self.0.iter_mut().find(|(name, _)| *name == key) {
            Some((_, old)) => *old = value,
            None => self.0.push((key, value)),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields())
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Record, D::Error> {
        deserializer.deserialize_map(Record::default())
    }
}

impl<'de> Visitor<'de> for Record {
    type Value = Record;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Record, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        // JSON readers disagree on which of two values counts, so one record could show two figures.
        let mut keys: Vec<&str> = self.fields().map(|(key, _)| key).collect();
        keys.sort_unstable();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(serde::de::Error::custom(format!(
                "the key \"{}\" is there twice",
                pair[0]
            ))),
            None => Ok(self),
        }
    }
}
