//! The vehicle node: sound and perhaps triggers in, an event for each vehicle out.

mod microphone;
mod triggers;

use std::time::{Duration, Instant};

use groundsense::vehicle::{Classifier, Event, LiveCounter, Model, RawFormat};
use groundsense::{Error, Observer, Result};
use serde_json::{Map, Value, json};

use crate::sensor::Troubles;
use crate::{Diagnostics, Draft, Level, Node, Publisher, Qos, RosArguments, Status};
use microphone::Microphone;
use triggers::Triggers;

/// The node's name, unless it is remapped.
const NAME: &str = "vehicle";
const TICK: Duration = Duration::from_millis(100);

/// How the node runs.
pub struct Options<'m> {
    /// Names each vehicle's class.
    pub model: Option<(&'m Model, Classifier<'m>)>,
    /// The format of sound that neither shows its own nor has an `AudioInfo`.
    pub raw: Option<RawFormat>,
    /// With triggers: the seconds from one until its vehicle passes the microphone.
    pub trigger_offset: Option<f64>,
    /// Without a message for this long, the sound has stopped.
    pub timeout: Duration,
}

struct Events<'m> {
    classes: Vec<&'m str>,
    all: Publisher,
    class: Publisher,
    count: u64,
}

impl Events<'_> {
    fn send(&mut self, event: &Event, measures: &[String]) {
        self.count += 1;
        let named = |names: &mut dyn Iterator<Item = &str>, values: &[f32]| -> Map<String, Value> {
            names.zip(values).map(|(name, &value)| (name.into(), value.into())).collect()
        };
        let (answer, trigger) = (event.answer.as_ref(), event.trigger.as_ref());
        let label = answer.map(|own| self.classes[own.label()]);
        let all = json!({
            "number": self.count, "time": event.time, "start": event.start, "end": event.end,
            "status": event.status.name(), "label": label, "confidence": answer.map(|own| own.confidence()),
            "probabilities": answer.map(|own| named(&mut self.classes.iter().copied(), &own.probabilities)),
            "direction": event.direction.map(|own| own.name()), "height_db": event.height,
            "trigger": trigger.map(|own| own.time),
            "measures": trigger.map(|own| named(&mut measures.iter().map(String::as_str), &own.values)),
        });
        self.all.publish(Draft::new().string(&all.to_string()));
        if let Some(label) = label {
            self.class.publish(Draft::new().string(label));
        }
    }
}

/// Runs until `observer` says to stop.
pub fn run(options: Options<'_>, arguments: &RosArguments, observer: &dyn Observer) -> Result<()> {
    let Options { model, raw, trigger_offset, timeout } = options;
    let (model, classifier) = model.unzip();
    let columns = model.map(Model::columns).unwrap_or_default();
    if trigger_offset.is_none() && !columns.is_empty() {
        return Err(Error::new(format!("the model also reads {} from triggers; give --triggers", columns.join(", "))));
    }
    let mut node = Node::new(NAME, arguments, observer)?;
    let mut events = Events {
        classes: model.map(Model::classes).unwrap_or_default(),
        all: node.advertise("~/events", "std_msgs/String", Qos::Reliable(1000))?,
        class: node.advertise("~/class", "std_msgs/String", Qos::Reliable(1000))?,
        count: 0,
    };
    let mut diagnostics = Diagnostics::new(&mut node)?;
    let (mut microphone, mut triggers) = (Microphone::new(&mut node, raw)?, Triggers::new(&node, columns)?);
    let (mut counter, mut troubles) = (LiveCounter::new(classifier, trigger_offset), Troubles::new(observer));
    let (mut found, mut next_look) = (Vec::new(), Instant::now());
    while !observer.should_stop() {
        let waiting = microphone.waiting().map(|own| (true, own)).chain(triggers.waiting().map(|own| (false, own)));
        let mut waiting: Vec<_> = waiting.collect();
        waiting.sort_by_key(|own| own.1.arrived);
        for (is_sound, message) in waiting {
            let (arrival, found) = (node.arrival(&message), |event| found.push(event));
            let outcome = match is_sound {
                true => microphone.hear(&message, arrival, &mut counter, found),
                false => triggers.hear(&message, &mut counter, arrival, found),
            };
            outcome.unwrap_or_else(|error| troubles.reject(error));
        }
        if Instant::now() >= next_look {
            next_look = Instant::now() + TICK;
            if counter.heard_until().is_none() {
                microphone.find(&mut node)?;
            }
            if trigger_offset.is_some() {
                triggers.find(&mut node)?;
            }
            let status = if microphone.sensor.silence() > timeout {
                counter.finish(|event| found.push(event));
                microphone.silent(&node)
            } else if counter.heard_until().is_none() {
                troubles.status(Level::Error).unwrap_or(Status::new(Level::Warn, "waiting for sound"))
            } else {
                let lacks = trigger_offset.and_then(|_| triggers.absence(&node)).or_else(|| microphone.dead());
                lacks.or(troubles.status(Level::Warn)).unwrap_or(Status::new(Level::Ok, "listening"))
            };
            diagnostics.report(&node, observer, status, || {
                let (sensor, left_out) = (&microphone.sensor, troubles.count);
                [("events", events.count), ("messages", sensor.messages), ("lost", sensor.lost), ("left_out", left_out)]
                    .map(|(name, count)| (name, count.to_string()))
                    .into()
            });
        }
        found.drain(..).for_each(|event| events.send(&event, &triggers.measures));
        node.wait(next_look.saturating_duration_since(Instant::now()));
    }
    counter.finish(|event| events.send(&event, &triggers.measures));
    events.all.flush();
    events.class.flush();
    troubles.conclude(&microphone.topic, &microphone.sensor);
    Ok(())
}
