//! Live sound from an input device.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, FromSample, InputCallbackInfo, SampleFormat, SizedSample, StreamConfig, StreamInstant};
use groundsense_data::{Error, Result};

use super::encoding::check_limits;
use super::log::Log;
use super::reader::{SoundInfo, SoundReader, Source, Step};

const QUEUED_SECONDS: usize = 10;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

enum Delivery {
    Sound(Vec<f32>),
    Lost(u64),
}

#[derive(Default)]
struct Backlog {
    deliveries: VecDeque<Delivery>,
    samples: usize,
    has_overrun: bool,
    failure: Option<cpal::Error>,
}

/// Neighbouring deliveries are joined, so that a slow reader gets long stretches and few gaps.
impl Backlog {
    fn add_sound(&mut self, samples: impl ExactSizeIterator<Item = f32>) {
        self.samples += samples.len();
        match self.deliveries.back_mut() {
            Some(Delivery::Sound(sound)) => sound.extend(samples),
            _ => self.deliveries.push_back(Delivery::Sound(samples.collect())),
        }
    }

    fn add_loss(&mut self, frames: u64) {
        match self.deliveries.back_mut() {
            Some(Delivery::Lost(lost)) => *lost += frames,
            _ => self.deliveries.push_back(Delivery::Lost(frames)),
        }
    }
}

#[derive(Default)]
struct Queue {
    backlog: Mutex<Backlog>,
    changed: Condvar,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Backlog> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Backlog)) {
        change(&mut self.lock());
        self.changed.notify_one();
    }
}

struct Microphone {
    queue: Arc<Queue>,
    channels: usize,
    /// Records until it is dropped.
    _stream: cpal::Stream,
}

/// Records from the default input, or from the one with `device` in its name, at that input's own rate.
pub fn microphone(device: Option<&str>) -> Result<SoundReader> {
    let device = find(device)?;
    let log = Log::new(format!("microphone \"{device}\""));
    let supported = device.default_input_config().map_err(|error| log.error(format!("{error}; {}", choices())))?;
    let config = supported.config();
    let (rate, channels) = (config.sample_rate, usize::from(config.channels));
    check_limits(rate, channels).map_err(|cause| log.error(cause))?;
    let queue = Arc::new(Queue::default());
    let record = match supported.sample_format() {
        SampleFormat::U8 => record::<u8>,
        SampleFormat::I8 => record::<i8>,
        SampleFormat::U16 => record::<u16>,
        SampleFormat::I16 => record::<i16>,
        SampleFormat::I24 => record::<cpal::I24>,
        SampleFormat::I32 => record::<i32>,
        SampleFormat::F32 => record::<f32>,
        SampleFormat::F64 => record::<f64>,
        other => return Err(log.error(format!("its samples are {other}, which is not supported"))),
    };
    let stream = record(&device, config, Arc::clone(&queue)).map_err(|error| log.error(error))?;
    let source = Microphone { queue, channels, _stream: stream };
    Ok(SoundReader::new((SoundInfo::new(rate, channels, None), Box::new(source)), log))
}

fn inputs() -> impl Iterator<Item = (Device, [String; 2])> {
    cpal::default_host().input_devices().into_iter().flatten().map(|device| {
        let names = [device.to_string(), device.id().map(|id| id.to_string()).unwrap_or_default()];
        (device, names)
    })
}

fn choices() -> String {
    let inputs: Vec<_> = inputs().map(|(_, [name, id])| format!("\"{name}\" ({id})")).collect();
    if inputs.is_empty() { "no input was found".into() } else { format!("the inputs are {}", inputs.join(", ")) }
}

fn find(wanted: Option<&str>) -> Result<Device> {
    let Some(wanted) = wanted else {
        let device = cpal::default_host().default_input_device();
        return device.ok_or_else(|| Error::new(format!("there is no default microphone; {}", choices())));
    };
    let part = wanted.to_lowercase();
    inputs()
        .filter(|(_, names)| names.iter().any(|name| name.to_lowercase().contains(&part)))
        .min_by_key(|(_, names)| !names.iter().any(|name| name.to_lowercase() == part))
        .map(|(device, _)| device)
        .ok_or_else(|| Error::new(format!("no microphone has \"{wanted}\" in its name; {}", choices())))
}

fn record<T: SizedSample>(
    device: &Device,
    config: StreamConfig,
    queue: Arc<Queue>,
) -> std::result::Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let (rate, channels) = (f64::from(config.sample_rate), usize::from(config.channels));
    let most_samples = QUEUED_SECONDS * config.sample_rate as usize * channels;
    let errors = Arc::clone(&queue);
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun => errors.change(|backlog| backlog.has_overrun = true),
        ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        _ => errors.change(|backlog| backlog.failure = Some(error)),
    };
    let mut due = None::<StreamInstant>;
    let on_sound = move |samples: &[T], info: &InputCallbackInfo| {
        let (frames, captured) = (samples.len() / channels, info.timestamp().capture);
        queue.change(|backlog| {
            // The device's time stamps jitter, so they only measure a loss that it has reported.
            if let (true, Some(due)) = (std::mem::take(&mut backlog.has_overrun), due) {
                backlog
                    .add_loss(((captured.saturating_duration_since(due).as_secs_f64() * rate).round() as u64).max(1));
            }
            if backlog.samples < most_samples {
                backlog.add_sound(samples.iter().map(|sample| sample.to_sample()));
            } else {
                backlog.add_loss(frames as u64);
            }
        });
        due = captured.checked_add(Duration::from_secs_f64(frames as f64 / rate));
    };
    let stream = device.build_input_stream(config, on_sound, on_error, None)?;
    stream.play()?;
    Ok(stream)
}

impl Source for Microphone {
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step> {
        let is_idle = |backlog: &mut Backlog| backlog.deliveries.is_empty() && backlog.failure.is_none();
        let waited = self.queue.changed.wait_timeout_while(self.queue.lock(), LONGEST_WAIT, is_idle);
        let (mut backlog, _) = waited.unwrap_or_else(PoisonError::into_inner);
        match backlog.deliveries.pop_front() {
            Some(Delivery::Sound(sound)) => {
                backlog.samples -= sound.len();
                drop(backlog);
                *samples = sound;
                log.zero_non_finite(samples, self.channels);
                Ok(Step::Frames(samples.len() / self.channels))
            }
            Some(Delivery::Lost(frames)) => {
                log.damage_here(format!("{} of sound was lost, as it was not read in time", log.seconds(frames)));
                Ok(Step::Skipped(frames))
            }
            None => Err(match &backlog.failure {
                Some(failure) => log.error_here(failure),
                None => log.error_here("the device has stopped delivering sound"),
            }),
        }
    }
}
