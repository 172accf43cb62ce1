//! The statements that change or drop what an earlier one made.

use super::cursor::{Cursor, split_list};
use super::{Reader, definition};
use crate::model::{ForeignKey, Name, schema_of};

impl Reader {
    /// The foreign keys that lead to a table.
    fn keys_to(&mut self, name: &Name) -> impl Iterator<Item = &mut ForeignKey> {
        let keys = self
            .tables
            .iter_mut()
            .flatten()
            .flat_map(|it| &mut it.foreign_keys);
        keys.filter(|key| name.ends_with(&key.table) || key.table.ends_with(name))
    }

    pub(super) fn rename(&mut self, from: Name, to: Name) {
        let Some(mut table) = self.remove(from) else {
            return;
        };
        let new = [
            &table.name[..table.name.len().saturating_sub(to.len())],
            &to,
        ]
        .concat();
        let old = std::mem::replace(&mut table.name, new.clone());
        self.insert(table);
        self.keys_to(&old)
            .for_each(|key| key.table.clone_from(&new));
    }

    pub(super) fn alter(&mut self, mut cursor: Cursor) -> Option<()> {
        cursor.take("IF EXISTS");
        cursor.take("ONLY");
        let name = cursor.name()?;
        if cursor.take("RENAME TO") {
            self.rename(name, cursor.name()?);
        } else if cursor.take("SET SCHEMA") {
            self.rename(name.clone(), vec![cursor.word()?, name.last()?.clone()]);
        } else if cursor.take("ATTACH PARTITION") {
            self.table(&cursor.name()?)
                .into_iter()
                .for_each(|part| part.parents = vec![name.clone()]);
        } else if let Some(table) = self.table(&name) {
            split_list(cursor.rest())
                .into_iter()
                .try_for_each(|action| {
                    definition::alter(table, Cursor::new(action, cursor.dialect))
                })?;
            if (cursor.take("RENAME COLUMN") || cursor.take("RENAME"))
                && let Some(old) = cursor.word()
                && cursor.take("TO")
            {
                let new = cursor.word()?;
                self.keys_to(&name)
                    .flat_map(|key| &mut key.its_columns)
                    .filter(|it| **it == old)
                    .for_each(|it| it.clone_from(&new));
            }
        }
        Some(())
    }

    pub(super) fn alter_type(&mut self, mut cursor: Cursor) -> Option<()> {
        let values = self
            .enumerations
            .get_mut(&cursor.name()?.join(".").to_lowercase())?;
        if cursor.take("ADD VALUE") {
            cursor.take("IF NOT EXISTS");
            values.extend(cursor.text().filter(|it| !values.contains(it)));
        } else if cursor.take("RENAME VALUE") {
            let (old, new) = (cursor.text()?, cursor.take("TO").then(|| cursor.text())??);
            *values.iter_mut().find(|it| **it == old)? = new;
        }
        Some(())
    }

    pub(super) fn drop(&mut self, mut cursor: Cursor) -> Option<()> {
        let kinds = [
            "TABLE",
            "VIEW",
            "MATERIALIZED VIEW",
            "FOREIGN TABLE",
            "INDEX",
            "SCHEMA",
        ];
        let Some(kind) = kinds.into_iter().find(|it| cursor.take(it)) else {
            return Some(());
        };
        cursor.take("CONCURRENTLY");
        cursor.take("IF EXISTS");
        for item in split_list(cursor.rest()) {
            let name = Cursor::new(item, cursor.dialect).name()?;
            let (own, tables) = (name.last()?, self.tables.iter_mut().flatten());
            let dropped: Vec<Name> = match kind {
                "INDEX" => {
                    tables.for_each(|table| definition::drop_constraint(table, own));
                    Vec::new()
                }
                "SCHEMA" => tables
                    .filter(|it| schema_of(&it.name) == Some(own))
                    .map(|it| it.name.clone())
                    .collect(),
                _ => vec![name],
            };
            dropped.into_iter().for_each(|name| _ = self.remove(name));
        }
        Some(())
    }
}
