//! What the node says in its log.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use groundsense::{Error, Notice, Observer};

/// A complaint is repeated so seldom, and only so many different ones are made in that time.
const QUIET: (Duration, usize) = (Duration::from_secs(60), 30);

pub struct Voice<'a> {
    name: String,
    observer: &'a dyn Observer,
    said: RefCell<HashMap<String, Instant>>,
}

impl<'a> Voice<'a> {
    pub fn new(name: String, observer: &'a dyn Observer) -> Self {
        Self { name, observer, said: RefCell::default() }
    }

    pub fn say(&self, what: impl std::fmt::Display) {
        self.observer.notice(Notice::Note(Error::in_file(&self.name, what)));
    }

    /// For what may hold of each message.
    pub fn complain(&self, what: impl ToString) {
        let (mut said, what) = (self.said.borrow_mut(), what.to_string());
        said.retain(|_, when| when.elapsed() < QUIET.0);
        if said.len() < QUIET.1 && !said.contains_key(&what) {
            self.say(&what);
            said.insert(what, Instant::now());
        }
    }
}
