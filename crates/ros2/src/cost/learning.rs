//! The topics of `--learn`, and its rounds of training.

use std::sync::Arc;

use groundsense::cost::live::{Learner, Odometry, Outcome, Recorder, Scene, learned_path};
use groundsense::cost::{CostKind, Model};
use groundsense::{Error, Result};
use groundsense_formats::robot::live;

use super::background::Background;
use super::input::Input;
use super::{CostOptions, Voice, messages};
use crate::{Node, Publisher, Qos};

/// One topic for all robots, whatever their namespaces.
const MODELS: (&str, &str) = ("/groundsense/cost_models", "std_msgs/UInt8MultiArray");

pub struct Learning {
    learner: Learner,
    recorder: Recorder,
    commands: Input,
    imu: Option<Input>,
    offers: Option<(Input, Publisher)>,
    work: Background<Outcome>,
    has_odometry: bool,
    /// Why the latest driving gave no samples, and why the latest model is not saved.
    lacks: [Option<Error>; 2],
    rounds: u64,
    adopted: u64,
}

impl Learning {
    pub fn new(node: &mut Node, original: &Model, options: &CostOptions, voice: &Voice<'_>) -> Result<Self> {
        let path = learned_path(&options.model, original, &node.name(), options.save_in.as_deref());
        let verb = if path.exists() { "goes on from" } else { "saves what it learns in" };
        let (recorder, learner) = (Recorder::new(original)?, Learner::open(original.clone(), path)?);
        voice.say(format!("{verb} {}", learner.path().display()));
        let commands = Input::new(node, "cmd_vel", &live::COMMAND_KINDS, Qos::BestEffort(1000))?;
        let imu = (*original.kind() == CostKind::Vibration)
            .then(|| Input::new(node, "imu", &["sensor_msgs/Imu"], Qos::BestEffort(2000)));
        let (imu, work) = (imu.transpose()?, Background::new(node, 1)?);
        let mut join = || {
            Ok((
                Input::new(node, MODELS.0, &[MODELS.1], Qos::Latched(16))?,
                node.advertise(MODELS.0, MODELS.1, Qos::Latched(1))?,
            ))
        };
        let offers = options.share.then(&mut join).transpose()?;
        let (has_odometry, lacks, rounds, adopted) = Default::default();
        let own = Self { learner, recorder, commands, imu, offers, work, has_odometry, lacks, rounds, adopted };
        own.offer(node);
        Ok(own)
    }

    pub fn model(&self) -> &Arc<Model> {
        self.learner.model()
    }

    fn offer(&self, node: &Node) {
        if let Some((_, publisher)) = &self.offers {
            publisher.publish(messages::offer(&node.name(), self.model().bytes()));
        }
    }

    fn record(&mut self, node: &mut Node, odometry: &[Odometry], scene: &mut Scene, voice: &Voice<'_>) -> Result<()> {
        if let Some(imu) = &mut self.imu {
            imu.each(node, voice, |message, _| {
                live::acceleration(message).map(|(time, axes)| self.recorder.acceleration(time, axes))
            })?;
        }
        let mut commands = Vec::new();
        self.commands.each(node, voice, |message, kind| live::command(message, kind).map(|own| commands.push(own)))?;
        for (at, pose) in odometry.iter().enumerate() {
            // A Twist has no stamp, so those that waited are spread evenly over the poses that waited with them.
            let [before, due] = [at, at + 1].map(|poses| (poses * commands.len()).div_ceil(odometry.len()));
            commands[before..due].iter().for_each(|&command| self.recorder.command(command));
            match self.recorder.odometry(pose, scene) {
                Ok(gathered) if gathered.costs().is_empty() => {}
                gathered => self.lacks[0] = gathered.map(|own| self.learner.add(own)).err(),
            }
        }
        commands.last().filter(|_| odometry.is_empty()).into_iter().for_each(|&own| self.recorder.command(own));
        self.has_odometry |= !odometry.is_empty();
        Ok(())
    }

    pub fn step(&mut self, node: &mut Node, odometry: &[Odometry], scene: &mut Scene, voice: &Voice<'_>) -> Result<()> {
        self.record(node, odometry, scene, voice)?;
        if let Some((offers, _)) = &mut self.offers {
            offers.each(node, voice, |message, _| {
                let (name, bytes) = live::labelled_bytes(message).filter(|own| own.0.len() <= 255)?;
                match self.learner.offer(name, bytes) {
                    Ok(None) => {}
                    Ok(Some(teacher)) => voice.complain(format!("{name:?} offers a teacher: {}", teacher.describe())),
                    Err(error) => voice.complain(format!("the model that {name:?} offers is refused: {error}")),
                }
                Some(())
            })?;
        }
        match self.work.finished(voice) {
            Some(Ok(outcome)) => {
                let verdict = outcome.to_string();
                self.rounds += 1;
                if let Some(model) = outcome.better {
                    (self.lacks[1], self.adopted) = (self.learner.adopt(model).err(), self.adopted + 1);
                    self.lacks[1].iter().for_each(|error| voice.say(format!("the new model is not saved: {error}")));
                    self.offer(node);
                }
                voice.say(verdict);
            }
            Some(Err(error)) => {
                voice.complain(format!("a round of training failed, and its teachers are forgotten: {error}"));
                self.learner.dismiss_teachers();
            }
            None => {}
        }
        if let Some(round) = self.work.is_idle().then(|| self.learner.round()).flatten() {
            self.work.start(move |_| round.run());
        }
        Ok(())
    }

    /// What keeps it from learning, or from saving.
    pub fn lack(&self) -> Option<String> {
        let silence = (!self.has_odometry).then(|| "nothing is learned: no odometry has come".into());
        silence.or_else(|| self.lacks.iter().rev().flatten().next().map(Error::to_string))
    }

    pub fn values(&self) -> [(&'static str, String); 3] {
        let counts =
            [("driven_seconds", self.learner.seconds() as u64), ("rounds", self.rounds), ("adopted", self.adopted)];
        counts.map(|(name, count)| (name, count.to_string()))
    }
}
