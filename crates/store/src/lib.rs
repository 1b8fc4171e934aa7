//! What a workspace remembers, in one SQLite file: objects, approvals, runs and their journals.

mod approvals;
mod attempts;
mod evidence;
mod journal;
mod keys;
mod lock;
mod objects;
mod places;
mod pruning;
mod runs;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, Row, Transaction, TransactionBehavior};
use rusqlite_migration::{M, Migrations};

pub use approvals::{Grant, Rejection};
pub use evidence::EvidenceRow;
pub use journal::{Entry, RunJournal};
pub use keys::SubmissionKey;
pub use lock::RunLock;
pub use objects::SubmissionRow;
pub use places::{Custody, Place};
pub use pruning::{Keep, Lineage};
pub use runs::{RunId, RunRow, RunStatus};

const SCHEMAS: [&str; 5] = [
    include_str!("schema-1.sql"),
    include_str!("schema-2.sql"),
    include_str!("schema-3.sql"),
    include_str!("schema-4.sql"),
    include_str!("schema-5.sql"),
];

/// How long a process waits for another's transaction.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Store {
    connection: Connection,
    folder: PathBuf,
    syncing: Syncing,
}

/// Whether what concerns a write is forced to the disk before going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syncing {
    On,
    /// Safe against a crash of the process, but not of the machine.
    Off,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0}")]
    Database(#[from] rusqlite::Error),
    #[error("{0}")]
    Migration(#[from] rusqlite_migration::Error),
    #[error("{0}")]
    Disk(#[from] std::io::Error),
    #[error("a record cannot be read: {0}")]
    Record(#[from] serde_json::Error),
    #[error("the store has format version {0}, which is newer than this intentc knows; upgrade intentc")]
    Newer(usize),
}

pub type Stored<T> = Result<T, StoreError>;

impl Store {
    /// Opens the store in `folder`, making or migrating it if need be.
    pub fn open(folder: &Path, syncing: Syncing) -> Stored<Store> {
        std::fs::create_dir_all(folder.join("locks"))?;
        // Neither the switch to WAL nor a migration waits for another process, so they take turns.
        let turn = std::fs::File::create(folder.join("locks/open"))?;
        turn.lock()?;
        let has_log = folder.join("store.db-wal").exists();
        let mut connection = Connection::open(folder.join("store.db"))?;
        connection.busy_timeout(PATIENCE)?;
        let version: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version > SCHEMAS.len() {
            // Closing would otherwise move the log into the file.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
            return Err(StoreError::Newer(version));
        }
        if version == 0 {
            // So that pruning can give space back a little at a time. It must be chosen before anything is written.
            connection.pragma_update(None, "auto_vacuum", "incremental")?;
        }
        connection.pragma_update(None, "journal_mode", "wal")?;
        if version < SCHEMAS.len() {
            Migrations::from_iter(SCHEMAS.map(M::up)).to_latest(&mut connection).map_err(|fault| match fault {
                rusqlite_migration::Error::RusqliteError { err, .. } => StoreError::Database(err),
                other => other.into(),
            })?;
        }
        connection.set_prepared_statement_cache_capacity(64);
        connection.pragma_update(None, "foreign_keys", true)?;
        connection.pragma_update(None, "synchronous", if syncing == Syncing::On { "normal" } else { "off" })?;
        Ok(Store { connection, folder: folder.to_owned(), syncing })
    }

    /// SQLite's own verdict on the file: `ok`, or what is wrong.
    pub fn integrity(&self) -> Stored<String> {
        Ok(self.connection.pragma_query_value(None, "quick_check", |row| row.get(0))?)
    }

    /// What `write` commits is on the disk when this returns, and so is all that went before.
    fn synced<T>(&self, write: impl FnOnce() -> Stored<T>) -> Stored<T> {
        if self.syncing == Syncing::Off {
            return write();
        }
        self.connection.pragma_update(None, "synchronous", "full")?;
        let outcome = write();
        self.connection.pragma_update(None, "synchronous", "normal")?;
        outcome
    }

    /// It takes the right to write at once, so that what it reads stays true until it commits.
    fn transaction(&self) -> Stored<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?)
    }

    fn execute(&self, sql: &str, params: impl rusqlite::Params) -> Stored<()> {
        self.connection.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Stored<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}

/// The present in RFC 3339, to the millisecond.
pub fn now() -> String {
    written(jiff::Timestamp::now())
}

/// The time that was `age` before the present.
pub fn ago(age: Duration) -> String {
    written(jiff::Timestamp::now().checked_sub(age).unwrap_or(jiff::Timestamp::MIN))
}

/// Times in this form sort as text.
fn written(time: jiff::Timestamp) -> String {
    format!("{time:.3}")
}

fn random_id(prefix: &str, digits: usize) -> Stored<String> {
    let random = getrandom::u64().map_err(|fault| std::io::Error::other(fault.to_string()))?;
    Ok(format!("{prefix}-{}", &format!("{random:016x}")[..digits]))
}

fn parsed<T: FromStr<Err = String>>(row: &Row, column: &str) -> rusqlite::Result<T> {
    parsed_option(row, column)?.ok_or(rusqlite::Error::QueryReturnedNoRows)
}

fn parsed_option<T: FromStr<Err = String>>(row: &Row, column: &str) -> rusqlite::Result<Option<T>> {
    let unreadable =
        |why: String| rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, why.into());
    row.get::<_, Option<String>>(column)?.map(|text| text.parse().map_err(unreadable)).transpose()
}
