//! What the terrain node publishes.

use std::time::{Duration, Instant};

use groundsense::Result;
use groundsense::terrain::{Answer, Governor, Model};
use serde_json::{Map, Value, json};

use crate::{Draft, Node, Publisher, Qos};

/// A controller forgets its limit when it is restarted or reconfigured.
const REPEAT: Duration = Duration::from_millis(200);
/// Nothing is latched, since a late subscriber would be sent stale limits too.
const QOS: Qos = Qos::Reliable(100);

struct Limit {
    governor: Governor,
    publisher: Publisher,
    sent: Option<(Instant, f64)>,
}

pub struct Outputs<'m> {
    classes: Vec<&'m str>,
    class: Publisher,
    probabilities: Publisher,
    answer: Publisher,
    status: Publisher,
    sent_status: (Instant, &'static str),
    limit: Option<Limit>,
}

impl<'m> Outputs<'m> {
    pub fn new(node: &mut Node, model: &'m Model, governor: Option<Governor>) -> Result<Self> {
        let limit = governor.map(|governor| {
            let publisher = node.advertise("speed_limit", "nav2_msgs/SpeedLimit", QOS);
            publisher.map(|publisher| Limit { governor, publisher, sent: None })
        });
        Ok(Self {
            classes: model.classes(),
            class: node.advertise("~/class", "std_msgs/String", QOS)?,
            probabilities: node.advertise("~/probabilities", "std_msgs/Float32MultiArray", QOS)?,
            answer: node.advertise("~/answer", "std_msgs/String", QOS)?,
            status: node.advertise("~/status", "std_msgs/String", QOS)?,
            sent_status: (Instant::now(), ""),
            limit: limit.transpose()?,
        })
    }

    pub fn limit(&self) -> Option<f64> {
        self.limit.as_ref().map(|own| own.governor.limit())
    }

    /// Sends the limit if it has changed, or is due again.
    pub fn repeat_limit(&mut self, node: &Node) {
        let Some(Limit { governor, publisher, sent }) = &mut self.limit else { return };
        if sent.is_none_or(|(at, limit)| limit != governor.limit() || at.elapsed() >= REPEAT) {
            let head = Draft::new().header(node.now(), "").u8(governor.speeds().are_percentages.into());
            *sent = publisher.publish(head.f64s(&[governor.limit()])).then(|| (Instant::now(), governor.limit()));
        }
    }

    fn send_status(&mut self, status: &'static str) {
        self.status.publish(Draft::new().string(status));
        self.sent_status = (Instant::now(), status);
    }

    pub fn answer(&mut self, node: &Node, answer: &Answer<'_>) {
        self.limit.iter_mut().for_each(|own| own.governor.see(answer));
        self.repeat_limit(node);
        let (classes, count) = (&self.classes, self.classes.len());
        self.class.publish(Draft::new().string(classes[answer.label]));
        let layout = Draft::new().count(1).string(&classes.join(",")).count(count).count(count).count(0);
        self.probabilities.publish(layout.numbers(answer.probabilities.iter().map(|own| own.to_le_bytes())));
        let by_class: Map<String, Value> =
            classes.iter().zip(answer.probabilities).map(|(&class, &own)| (class.into(), own.into())).collect();
        let all = json!({
            "start": answer.start, "end": answer.end, "label": classes[answer.label], "confidence": answer.confidence(),
            "raw_label": classes[answer.raw_label], "status": answer.status.name(), "probabilities": by_class,
            "speed_limit": self.limit(),
        });
        self.answer.publish(Draft::new().string(&all.to_string()));
        self.send_status(answer.status.name());
    }

    /// The ground is unknown, for the reason that `status` names.
    pub fn no_answer(&mut self, node: &Node, status: &'static str) {
        self.limit.iter_mut().for_each(|own| own.governor.lose_track());
        self.repeat_limit(node);
        if status != self.sent_status.1 || self.sent_status.0.elapsed() >= REPEAT {
            self.send_status(status);
        }
    }

    /// Nav2 keeps the last limit, so the last is the lowest.
    pub fn conclude(&mut self, node: &Node) {
        self.no_answer(node, "stopped");
        self.limit.iter().for_each(|own| own.publisher.flush());
        self.status.flush();
    }
}
