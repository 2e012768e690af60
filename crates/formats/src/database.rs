//! An SQLite database of vehicles. `docs/commands/vehicle-count.md` describes its tables.
//!
//! Events and the progress through their recordings are written in one transaction, so the two agree
//! wherever the program is killed.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use groundsense_data::{Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension, params};

/// "GSEV", in the header of the file.
const APPLICATION_ID: i32 = 0x4753_4556;
const VERSION: i32 = 1;
/// Seconds. With other files before it, a vehicle's time comes out a little different.
const SAME_VEHICLE: f64 = 0.4;
const SCHEMA: &str = "
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, fingerprint INTEGER NOT NULL, began TEXT,
    heard_s REAL NOT NULL DEFAULT 0);
CREATE INDEX by_fingerprint ON recordings (fingerprint);
CREATE TABLE events (
    file TEXT NOT NULL, time REAL NOT NULL, start REAL NOT NULL, \"end\" REAL NOT NULL, status TEXT NOT NULL,
    label TEXT, confidence REAL, direction TEXT, clock TEXT, trigger_time REAL, height_db REAL,
    recording INTEGER NOT NULL REFERENCES recordings);
CREATE INDEX by_time ON events (recording, coalesce(trigger_time, time));";

/// Whether `path` is named like a database.
pub fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["sqlite", "sqlite3", "db"].iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// What the database knows of a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// Its row.
    pub id: i64,
    /// The seconds from its start that have been listened to, into the next recording if that goes on from it.
    pub heard: f64,
}

/// A row of the `events` table.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct StoredEvent<'a> {
    pub recording: i64,
    /// The nearer of the recordings beside that one, and the event's time there. It may have been stored there.
    pub neighbour: Option<(i64, f64)>,
    pub file: &'a str,
    pub time: f64,
    pub start: f64,
    pub end: f64,
    pub status: &'a str,
    pub label: Option<&'a str>,
    pub confidence: Option<f64>,
    pub direction: Option<&'a str>,
    pub clock: Option<String>,
    pub trigger: Option<f64>,
    pub height: Option<f64>,
}

/// A stored recording's row, path and start.
type Known = (i64, String, Option<String>);

/// The stored recordings of one fingerprint that no recording has been taken for yet.
struct Alike {
    /// The rows of those at the paths that are being counted.
    here: HashMap<String, i64>,
    elsewhere: Vec<Known>,
}

impl Alike {
    fn read(
        work: &Connection,
        fingerprint: u32,
        may_be: impl Fn(&Known) -> bool,
        is_here: impl Fn(&str) -> bool,
    ) -> rusqlite::Result<Self> {
        let mut query = work.prepare_cached("SELECT id, path, began FROM recordings WHERE fingerprint = ?")?;
        let all: Vec<Known> = query.query_map([fingerprint], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
        let (here, elsewhere): (Vec<_>, _) = all.into_iter().filter(may_be).partition(|own| is_here(&own.1));
        Ok(Self { here: here.into_iter().rev().map(|(id, path, _)| (path, id)).collect(), elsewhere })
    }
}

/// An open database.
pub struct Database {
    connection: Connection,
    name: String,
    is_live: bool,
}

/// Why a database with these numbers in its header cannot be added to, if it cannot.
fn refusal(application: i32, version: i32) -> Option<&'static str> {
    match (application, version) {
        (APPLICATION_ID, ..=VERSION) => None,
        (APPLICATION_ID, _) => Some("was written by a newer groundsense, and will not be changed"),
        _ => Some("is another program's database or file, and will not be changed"),
    }
}

/// The same for the file at `path`. SQLite is not asked, since merely opening a file may make it apply a journal.
fn refusal_by_header(path: &Path) -> io::Result<Option<&'static str>> {
    let mut header = Vec::new();
    if path.is_file() {
        File::open(path)?.take(100).read_to_end(&mut header)?;
    }
    let number = |at: usize| header.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |own| i32::from_be_bytes(*own));
    Ok(refusal(number(68), number(60)).filter(|_| !header.is_empty()))
}

/// Makes the tables of an empty database. Otherwise says why it cannot be added to, if it cannot.
fn prepare(connection: &mut Connection, settings: &[(&str, String)]) -> rusqlite::Result<Option<String>> {
    let work = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    let number = |query| work.query_row(query, [], |row| row.get::<_, i32>(0));
    if number("SELECT count(*) FROM sqlite_schema")? == 0 {
        work.execute_batch(SCHEMA)?;
        work.pragma_update(None, "application_id", APPLICATION_ID)?;
        work.pragma_update(None, "user_version", VERSION)?;
    } else if let Some(cause) = refusal(number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        // Its write-ahead log had a later header than the file.
        work.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        return Ok(Some(cause.into()));
    }
    let is_unused =
        number("SELECT NOT EXISTS (SELECT 1 FROM recordings WHERE heard_s > 0) AND NOT EXISTS (SELECT 1 FROM events)")?
            == 1;
    for (name, value) in settings {
        let stored: Option<String> =
            work.query_row("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0)).optional()?;
        if let Some(stored) = stored.filter(|stored| stored != value && !is_unused) {
            return Ok(Some(format!("was counted with another {name} ({stored}, now {value}); use a new database")));
        }
        work.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", params![name, value])?;
    }
    work.commit().map(|()| None)
}

impl Database {
    /// Opens or creates it. Events that were counted with other `settings` are not added to.
    ///
    /// Where it `is_live` it keeps a write-ahead log, so that a reader cannot hold up the sound.
    pub fn open(path: &Path, settings: &[(&str, String)], is_live: bool) -> Result<Self> {
        let name = path.display().to_string();
        if let Some(cause) = refusal_by_header(path).map_err(|error| Error::in_file(&name, error))? {
            return Err(Error::in_file(name, cause));
        }
        let open = || {
            // An absolute path is never read as a URI.
            let mut connection = Connection::open(std::path::absolute(path).unwrap_or_else(|_| path.into()))?;
            connection.busy_timeout(Duration::from_secs(60))?;
            let refusal = prepare(&mut connection, settings)?;
            if is_live && refusal.is_none() {
                connection.pragma_update(None, "journal_mode", "wal")?;
            }
            Ok((connection, refusal))
        };
        match open().map_err(|error: rusqlite::Error| Error::in_file(&name, error))? {
            (connection, None) => Ok(Self { connection, name, is_live }),
            (_, Some(cause)) => Err(Error::in_file(name, cause)),
        }
    }

    fn transact<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let transaction = self.connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate);
        let done = transaction.and_then(|open| work(&open).and_then(|done| open.commit().map(|()| done)));
        done.map_err(|error| Error::in_file(&self.name, error))
    }

    /// Finds or adds each recording, by its path, the fingerprint of its first sound, and its start.
    ///
    /// One with the same fingerprint at another path has been moved or copied, if its name or start is the
    /// same too, or the old path is gone. No two of `recordings` are taken for one.
    pub fn progress(&mut self, recordings: &[(&Path, u32, Option<String>)]) -> Result<Vec<Progress>> {
        let paths: HashSet<_> = recordings.iter().map(|own| own.0.to_string_lossy()).collect();
        let (is_live, mut by_fingerprint) = (self.is_live, HashMap::new());
        let mut find = |work: &Connection, (path, fingerprint, began): &(&Path, u32, Option<String>)| {
            // A dead microphone gives thousands of files one fingerprint, so its rows are read once.
            let Alike { here, elsewhere } = match by_fingerprint.entry(*fingerprint) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    // All streams have one path, and only their starts tell them apart.
                    let may_be = |own: &Known| !is_live || own.2 == *began;
                    place.insert(Alike::read(work, *fingerprint, may_be, |old| paths.contains(old))?)
                }
            };
            let is_copy = |(_, old, old_start): &Known| {
                let old = Path::new(old);
                old.file_name() == path.file_name() || (old_start == began && (began.is_some() || !old.exists()))
            };
            let text = path.to_string_lossy();
            let found = here.remove(&*text).or_else(|| Some(elsewhere.remove(elsewhere.iter().position(is_copy)?).0));
            let mut keep = work.prepare_cached(
                "INSERT INTO recordings (id, path, fingerprint, began) VALUES (?, ?, ?, ?)
                 ON CONFLICT (id) DO UPDATE SET path = excluded.path RETURNING id, heard_s",
            )?;
            let (id, heard) = keep.query_row(params![found, text, fingerprint, began], |row| row.try_into())?;
            Ok(Progress { id, heard })
        };
        self.transact(|work| recordings.iter().map(|recording| find(work, recording)).collect())
    }

    /// Adds the `events` that it lacks, and notes how far each recording has been `heard`: all of it, or none.
    pub fn commit(&mut self, events: &[StoredEvent<'_>], heard: &[(i64, f64)]) -> Result<()> {
        self.transact(|work| {
            let mut insert = work.prepare_cached(
                "INSERT INTO events SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12 WHERE NOT EXISTS (
                     SELECT 1 FROM events WHERE recording = ?12 AND coalesce(trigger_time, time) BETWEEN ?13 - ?14 AND ?13 + ?14)
                 AND NOT EXISTS (
                     SELECT 1 FROM events WHERE recording = ?15 AND coalesce(trigger_time, time) BETWEEN ?16 - ?14 AND ?16 + ?14)",
            )?;
            for own in events {
                let (key, reach) = own.trigger.map_or((own.time, SAME_VEHICLE), |trigger| (trigger, 1e-4));
                let (neighbour, there) = own.neighbour.unzip();
                let when = params![own.file, own.time, own.start, own.end];
                let what = params![own.status, own.label, own.confidence, own.direction];
                let rest = params![own.clock, own.trigger, own.height, own.recording, key, reach, neighbour, there];
                insert.execute(&*[when, what, rest].concat())?;
            }
            let mut advance = work.prepare_cached("UPDATE recordings SET heard_s = max(heard_s, ?2) WHERE id = ?1")?;
            heard.iter().try_for_each(|own| advance.execute(*own).map(drop))
        })
    }
}
