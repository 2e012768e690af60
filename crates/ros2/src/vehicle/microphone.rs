//! The vehicle node's sound, in whichever type and format its topic has.

use groundsense::vehicle::{Event, LiveCounter, RawFormat, Stamp};
use groundsense::{Error, Result};
use groundsense_formats::sound::live::{self, Frames, PushedSound};

use crate::sensor::{Sensor, Turn};
use crate::{Level, Node, Qos, Received, Status, Subscription};

const INFO: &str = "audio_common_msgs/AudioInfo";
const QOS: Qos = Qos::BestEffort(512);
/// So many seconds of zeros in a row are a dead signal.
const DEAD: f64 = 10.0;

pub struct Microphone {
    pub topic: String,
    pub sensor: Sensor,
    subscription: Option<Subscription>,
    /// audio_capture sends its format once and latches it, and others repeat it.
    infos: [Subscription; 2],
    given: Option<RawFormat>,
    stated: Option<RawFormat>,
    decoder: Option<PushedSound>,
    /// The stamp of the first message whose sound has not come out yet.
    pending: Option<f64>,
    zeros: f64,
}

impl Microphone {
    pub fn new(node: &mut Node, given: Option<RawFormat>) -> Result<Self> {
        let topic = node.resolve("audio")?;
        // Unless it is remapped itself, the format is beside the sound.
        let beside = format!("{}/audio_info", topic.rsplit_once('/').unwrap_or_default().0);
        let info = Some(node.resolve("audio_info")?).filter(|_| node.is_remapped("audio_info")).unwrap_or(beside);
        let [latched, repeated] =
            [Qos::Latched(1), Qos::BestEffort(1)].map(|qos| node.subscribe_to(info.clone(), INFO, qos));
        let (subscription, stated, decoder, pending, zeros) = Default::default();
        let (sensor, infos) = (Sensor::new(), [latched?, repeated?]);
        Ok(Self { topic, sensor, subscription, infos, given, stated, decoder, pending, zeros })
    }

    /// Subscribes once the topic's type is known. audio_capture sends a stamped copy, which is the better.
    pub fn find(&mut self, node: &mut Node) -> Result<()> {
        let (all, twin) = (node.published(), format!("{}_stamped", self.topic));
        let fits = |kind| all.iter().find(|own| own.1 == kind && [&self.topic, &twin].contains(&&own.0));
        if let Some((topic, kind)) = live::sound_kinds().find_map(fits)
            && self.subscription.as_ref().is_none_or(|own| own.kind != *kind)
        {
            self.subscription = Some(node.subscribe_to(topic.clone(), kind, QOS)?);
        }
        Ok(())
    }

    pub fn waiting(&self) -> impl Iterator<Item = Received> {
        self.subscription.iter().flat_map(Subscription::drain)
    }

    fn decode(&mut self, kind: &str, bytes: &[u8]) -> Result<Vec<Frames>> {
        let refused = |cause| Error::in_file(&self.topic, cause);
        if let Some(info) = self.infos.iter().flat_map(Subscription::drain).last() {
            let stated = live::format_in(info.cursor()).transpose().map_err(refused)?;
            if std::mem::replace(&mut self.stated, stated) != stated && self.given.is_none() {
                self.decoder = None;
            }
        }
        let format = self.given.or(self.stated);
        if let Some(own) = live::encoding_of(kind).filter(|&own| format.is_none_or(|format| format.encoding != own)) {
            let name = format!("{own:?}").to_lowercase();
            return Err(refused(format!("carries {kind}; give its rate and channels, as in --raw {name}:48000:1")));
        }
        let frames = match &mut self.decoder {
            Some(decoder) => decoder.push(bytes),
            none => {
                let (decoder, frames) = PushedSound::new(self.topic.clone(), format, bytes);
                *none = Some(decoder);
                frames
            }
        };
        frames.inspect_err(|_| self.decoder = None)
    }

    pub fn hear(
        &mut self,
        message: &Received,
        arrival: f64,
        counter: &mut LiveCounter<'_>,
        mut found: impl FnMut(Event),
    ) -> Result<()> {
        let lost = match self.sensor.hear(message) {
            Turn::Next(lost) => lost,
            Turn::Rival => return Err(Turn::rivalry(&self.topic)),
            Turn::New => {
                (self.decoder, self.pending) = (None, None);
                counter.finish(&mut found);
                0
            }
        };
        let kind = self.subscription.as_ref().map(|own| own.kind.clone()).unwrap_or_default();
        let (stamp, bytes) = live::sound_in(&kind, message.cursor())
            .ok_or_else(|| Error::in_file(&self.topic, "a message was left out: it does not fit its type"))?;
        let began = self.pending.take().or(stamp.filter(|&stamp| stamp > 0.0));
        let joined = self.decode(&kind, &bytes)?.into_iter().reduce(|mut all, next| {
            all.samples.extend(next.samples);
            all
        });
        let Some(block) = joined else {
            self.pending = began;
            return Ok(());
        };
        let seconds = (block.samples.len() / block.channels) as f64 / f64::from(block.rate);
        self.zeros = if block.samples.iter().all(|&sample| sample == 0.0) { self.zeros + seconds } else { 0.0 };
        let pushed = counter.push(began.map_or(Stamp::Arrival(arrival), Stamp::Given), &block, lost, found);
        pushed.map_err(|error| Error::in_file(&self.topic, error.cause))
    }

    pub fn silent(&self, node: &Node) -> Status {
        match &self.subscription {
            Some(subscription) => Status::silent(node, subscription),
            None => Status::unheard(node, &self.topic, &live::sound_kinds().take(2).collect::<Vec<_>>()),
        }
    }

    /// A dead microphone must not pass for an empty road.
    pub fn dead(&self) -> Option<Status> {
        (self.zeros >= DEAD)
            .then(|| Status::new(Level::Error, "the sound is exactly zero; is the microphone connected?"))
    }
}
