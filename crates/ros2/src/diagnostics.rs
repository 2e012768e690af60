//! How a node is doing: on `/diagnostics` each second, and at once, and as a notice too, when it changes.

use std::time::{Duration, Instant};

use groundsense::{Error, Notice, Observer, Result};

use crate::{Draft, Node, Publisher, Qos, Subscription};

const PERIOD: Duration = Duration::from_secs(1);

/// As in `diagnostic_msgs/DiagnosticStatus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Ok,
    Warn,
    Error,
}

/// A node's state.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub level: Level,
    /// Holds no figure that keeps changing, since each change is told.
    pub message: String,
}

impl Status {
    pub fn new(level: Level, message: impl ToString) -> Self {
        Self { level, message: message.to_string() }
    }

    /// Nothing arrives on `subscription`. It names the likely cause.
    pub fn silent(node: &Node, subscription: &Subscription) -> Self {
        Self::unheard(node, &subscription.topic, &[&subscription.kind])
    }

    /// The same for the full name of a `topic` that should have one of these `kinds`.
    pub fn unheard(node: &Node, topic: &str, kinds: &[&str]) -> Self {
        let (all, kind) = (node.published(), kinds.join(" or "));
        let alike: Vec<&str> = all.iter().filter(|own| kinds.contains(&&*own.1)).map(|own| &*own.0).collect();
        let message = match all.iter().find(|own| own.0 == topic) {
            _ if alike.contains(&topic) => format!("{topic} is silent"),
            Some((_, other)) => format!("{topic} is silent: it carries {other}, not {kind}"),
            None if alike.is_empty() => format!("{topic} is silent: nobody publishes it"),
            None => format!("{topic} is silent: nobody publishes it, but there is {kind} on {}", alike.join(", ")),
        };
        Self::new(Level::Error, message)
    }
}

/// Publishes a node's status.
pub struct Diagnostics {
    publisher: Publisher,
    last: Option<(Instant, Status)>,
}

impl Diagnostics {
    pub fn new(node: &mut Node) -> Result<Self> {
        let publisher = node.advertise("/diagnostics", "diagnostic_msgs/DiagnosticArray", Qos::Reliable(10))?;
        Ok(Self { publisher, last: None })
    }

    /// Call it as often as you like: `values` is asked only when a message is due.
    pub fn report(
        &mut self,
        node: &Node,
        observer: &dyn Observer,
        status: Status,
        values: impl FnOnce() -> Vec<(&'static str, String)>,
    ) {
        let is_new = self.last.as_ref().is_none_or(|last| last.1 != status);
        if !is_new && self.last.as_ref().is_some_and(|last| last.0.elapsed() < PERIOD) {
            return;
        }
        if is_new {
            observer.notice(Notice::Note(Error::in_file(node.name(), &status.message)));
        }
        let head = Draft::new().header(node.now(), "").count(1).u8(status.level as u8);
        let named = head.string(&node.name()).string(&status.message).string("groundsense");
        self.publisher.publish(named.each(values().iter(), |draft, (key, value)| draft.string(key).string(value)));
        self.last = Some((Instant::now(), status));
    }
}
