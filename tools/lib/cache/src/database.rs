//! The SQLite file behind a shelf. No failure of it is an error: a row that cannot be had is worked out again.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, params};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const SETUP: &str = "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS kept (first TEXT, slot INTEGER, seal INTEGER, bytes BLOB, PRIMARY KEY (first, slot));";

/// Another process holds the lock only while it stores one run.
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Database {
    connection: Connection,
    path: PathBuf,
}

/// Ties bytes to the files that they were made from, and shows damage that SQLite does not notice.
fn seal(stamp: u64, slot: u32, bytes: &[u8]) -> i64 {
    xxh3_64_with_seed(bytes, stamp ^ u64::from(slot)).cast_signed()
}

/// Makes way for a new database if this one is damaged.
fn discard_if_corrupt(path: &Path, error: &rusqlite::Error) {
    if let Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) = error.sqlite_error_code() {
        for ending in ["sqlite", "sqlite-wal", "sqlite-shm"] {
            let _ = std::fs::remove_file(path.with_extension(ending));
        }
    }
}

impl Database {
    pub fn open(path: PathBuf) -> Option<Database> {
        // It holds the words of the pages, which may be private.
        std::fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path.parent()?)
            .ok()?;
        let open = || {
            let connection = Connection::open(&path)?;
            connection.busy_timeout(PATIENCE)?;
            connection.execute_batch(SETUP)?;
            Ok(connection)
        };
        let connection = open()
            .map_err(|error| discard_if_corrupt(&path, &error))
            .ok()?;
        Some(Database { connection, path })
    }

    /// The rows in these slots of the run that starts at `first`, if all were stored under this stamp.
    pub fn get(&self, first: &str, stamp: u64, slots: &[u32]) -> Option<Vec<Vec<u8>>> {
        let read = || {
            // One lock for all the slots.
            let _reading = self.connection.unchecked_transaction()?;
            let mut select = self
                .connection
                .prepare("SELECT seal, bytes FROM kept WHERE first = ? AND slot = ?")?;
            let mut rows = Vec::with_capacity(slots.len());
            for &slot in slots {
                let (sealed, bytes): (i64, Vec<u8>) =
                    select.query_row(params![first, slot], |row| Ok((row.get(0)?, row.get(1)?)))?;
                if sealed != seal(stamp, slot, &bytes) {
                    return Ok(None);
                }
                rows.push(bytes);
            }
            Ok(Some(rows))
        };
        read()
            .map_err(|error| discard_if_corrupt(&self.path, &error))
            .ok()?
    }

    /// Stores the rows of a run, in place of all runs that started among its files.
    pub fn put(&mut self, (first, last): (&str, &str), stamp: u64, rows: &[(u32, Vec<u8>)]) {
        let mut write = || {
            let transaction = self.connection.transaction()?;
            transaction.execute(
                "DELETE FROM kept WHERE first BETWEEN ? AND ?",
                [first, last],
            )?;
            let mut insert =
                transaction.prepare("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?)")?;
            for (slot, bytes) in rows {
                insert.execute(params![first, slot, seal(stamp, *slot, bytes), bytes])?;
            }
            drop(insert);
            transaction.commit()
        };
        if let Err(error) = write() {
            discard_if_corrupt(&self.path, &error);
        }
    }
}
