//! A subscription that suits itself to its publishers.

use std::time::{Duration, Instant};

use groundsense::Result;
use groundsense_formats::bag::Message;

use super::Voice;
use crate::{Node, Qos, Subscription};

/// How often the publishers are looked at.
const PERIOD: Duration = Duration::from_millis(250);

pub struct Input {
    pub subscription: Subscription,
    qos: Qos,
    kinds: Vec<&'static str>,
    adapted: Instant,
}

impl Input {
    /// Until a publisher is known, it takes the first of `kinds`, with this `qos`.
    pub fn new(node: &mut Node, topic: &str, kinds: &[&'static str], qos: Qos) -> Result<Self> {
        Ok(Self {
            subscription: node.subscribe(topic, kinds[0], qos)?,
            qos,
            kinds: kinds.into(),
            adapted: Instant::now(),
        })
    }

    pub fn is_latched(&self) -> bool {
        matches!(self.qos, Qos::Latched(_))
    }

    /// Gives `take` the messages that wait, up to as many as are kept. It answers `None` to a malformed one.
    pub fn each(
        &mut self,
        node: &mut Node,
        voice: &Voice<'_>,
        mut take: impl FnMut(&Message<'_>, &str) -> Option<()>,
    ) -> Result<()> {
        let (own @ Subscription { topic, kind, .. }, now) = (&self.subscription, node.now());
        let (Qos::BestEffort(depth) | Qos::Reliable(depth) | Qos::Latched(depth)) = self.qos;
        for (count, received) in std::iter::from_fn(|| own.take()).take(depth).enumerate() {
            if take(&Message::heard(&received.bytes, now), kind).is_none() {
                voice.complain(format!("{topic}: a malformed {kind} was left out"));
            }
            if count + 1 == depth {
                node.waker().wake();
            }
        }
        if self.adapted.elapsed() >= PERIOD {
            self.adapted = Instant::now();
            node.adapt(&mut self.subscription, &mut self.qos, &self.kinds)?;
        }
        Ok(())
    }
}
