//! The vehicle node's triggers, from a laser, loop or radar.

use groundsense::vehicle::{Event, LiveCounter, Trigger};
use groundsense::{Error, Result};
use groundsense_formats::sound::live::{TRIGGER_KINDS, trigger_in};

use crate::{Node, Qos, Received, Status, Subscription};

const MOST_MEASURES: usize = 64;

pub struct Triggers<'m> {
    topic: String,
    subscription: Option<Subscription>,
    /// What the model reads.
    columns: Vec<&'m str>,
    /// The names of a trigger's values: those, and then all others that were seen.
    pub measures: Vec<String>,
    is_high: bool,
}

impl<'m> Triggers<'m> {
    pub fn new(node: &Node, columns: Vec<&'m str>) -> Result<Self> {
        let measures = columns.iter().map(|&name| name.into()).collect();
        Ok(Self { topic: node.resolve("trigger")?, subscription: None, columns, measures, is_high: false })
    }

    /// Subscribes once the topic's type is known.
    pub fn find(&mut self, node: &mut Node) -> Result<()> {
        let fits = |own: &(String, String)| own.0 == self.topic && TRIGGER_KINDS.contains(&&*own.1);
        if self.subscription.is_none()
            && let Some((topic, kind)) = node.published().into_iter().find(fits)
        {
            self.subscription = Some(node.subscribe_to(topic, &kind, Qos::BestEffort(512))?);
        }
        Ok(())
    }

    pub fn waiting(&self) -> impl Iterator<Item = Received> {
        self.subscription.iter().flat_map(Subscription::drain)
    }

    /// An empty road sends no triggers either, so only the lack of a publisher is a fault.
    pub fn absence(&self, node: &Node) -> Option<Status> {
        self.subscription.is_none().then(|| Status::unheard(node, &self.topic, &TRIGGER_KINDS[..1]))
    }

    pub fn hear(
        &mut self,
        message: &Received,
        counter: &mut LiveCounter<'_>,
        arrival: f64,
        found: impl FnMut(Event),
    ) -> Result<()> {
        let kind = self.subscription.as_ref().map_or("", |own| &own.kind);
        let signal = trigger_in(kind, message.cursor(), &self.columns).ok_or_else(|| {
            Error::in_file(&self.topic, "a trigger was left out: it fits neither its type nor the model's columns")
        })?;
        if signal.level.is_some_and(|level| std::mem::replace(&mut self.is_high, level) || !level) {
            return Ok(());
        }
        for (name, _) in &signal.values {
            if self.measures.len() < MOST_MEASURES && !self.measures.iter().any(|own| own.eq_ignore_ascii_case(name)) {
                self.measures.push(name.clone());
            }
        }
        let value = |name: &String| signal.values.iter().find(|own| own.0.eq_ignore_ascii_case(name));
        let values = self.measures.iter().map(|name| value(name).map_or(f32::NAN, |own| own.1 as f32)).collect();
        // Without a stamp, it belongs to the sound that has just arrived, whatever the clock of that.
        let time = signal.stamp.filter(|&stamp| stamp > 0.0).or(counter.heard_until()).unwrap_or(arrival);
        counter.expect(Trigger { time, values }, found).map_err(|error| Error::in_file(&self.topic, error.cause))
    }
}
