//! Pairs triggers with pass-bys, in order and as they come.

use std::collections::VecDeque;

use groundsense_core::sound::Detector;

use crate::vehicle::{Event, Status, Trigger};

/// Seconds between a trigger and its pass-by's loudest moment, at most. Closer triggers overlap.
pub const TOLERANCE: f64 = 1.5;

/// Until it is given a trigger, it passes pass-bys on as they are.
#[derive(Default)]
pub struct Matcher {
    pub expects_triggers: bool,
    triggers: VecDeque<Trigger>,
    /// Each with whether a trigger has claimed it.
    heard: VecDeque<(Event, bool)>,
    last_trigger: Option<f64>,
}

/// Seconds from `time` to the part of `event` in which a trigger may lie: its middle, or all of a long vehicle.
fn distance(event: &Event, time: f64) -> f64 {
    let away = (event.time - time).abs();
    if (event.start..event.end).contains(&time) { away.min(TOLERANCE * away / (away + 0.1)) } else { away }
}

impl Matcher {
    pub fn expect(&mut self, trigger: Trigger) {
        self.expects_triggers = true;
        self.triggers.insert(self.triggers.partition_point(|own| own.time <= trigger.time), trigger);
    }

    pub fn hear(&mut self, event: Event) {
        self.heard.push_back((event, false));
    }

    /// The next event that is settled, where sound has been heard up to `now`, and perhaps `has_ended` there.
    pub fn next(&mut self, now: f64, has_ended: bool) -> Option<Event> {
        let next_trigger = self.triggers.front().map(|trigger| trigger.time);
        let is_left_behind = |(event, _): &mut (Event, bool)| {
            next_trigger.is_none_or(|time| time > event.time && distance(event, time) > TOLERANCE)
        };
        while let Some((event, is_claimed)) = self.heard.pop_front_if(is_left_behind) {
            if !is_claimed {
                return Some(if self.expects_triggers { Event { status: Status::NoTrigger, ..event } } else { event });
            }
        }
        let (time, has_later) = (next_trigger?, |time| self.heard.iter().any(|(event, _)| event.time >= time));
        let patience = if has_ended { 0.0 } else { TOLERANCE + Detector::LONGEST_DELAY };
        (has_later(time) || now >= time + patience).then(|| self.triggers.pop_front())?.map(|own| self.pair(own))
    }

    fn pair(&mut self, trigger: Trigger) -> Event {
        let (time, next) = (trigger.time, self.triggers.front().map(|next| next.time));
        let is_crowded =
            [self.last_trigger.replace(time), next].iter().flatten().any(|own| (own - time).abs() < TOLERANCE);
        let is_near = |event: &Event| distance(event, time) <= TOLERANCE;
        let status = if self.heard.iter().any(|own| is_near(&own.0)) { Status::Overlap } else { Status::NoSound };
        let is_the_nexts = |event: &Event| next.is_some_and(|next| distance(event, next) < distance(event, time));
        let free =
            self.heard.iter_mut().filter(|(event, is_claimed)| !is_claimed && is_near(event) && !is_the_nexts(event));
        let Some((event, is_claimed)) = free.min_by(|a, b| distance(&a.0, time).total_cmp(&distance(&b.0, time)))
        else {
            return Event { trigger: Some(trigger), ..Event::bare(time, status) };
        };
        *is_claimed = true;
        Event {
            status: if is_crowded { Status::Overlap } else { event.status },
            trigger: Some(trigger),
            ..event.clone()
        }
    }
}
