//! Live sound from an input device.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, FromSample, InputCallbackInfo, SampleFormat, SizedSample, StreamConfig, StreamInstant};
use groundsense_data::{Error, Result};

use super::encoding::check_limits;
use super::log::Log;
use super::reader::{SoundInfo, SoundReader, Source, Step};

/// About ten seconds, at the 10 ms that devices usually deliver at a time.
const QUEUED_DELIVERIES: usize = 1024;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

enum Delivery {
    Sound(Vec<f32>),
    Lost(u64),
    Failure(cpal::Error),
}

struct Microphone {
    deliveries: Receiver<Delivery>,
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
    let (queue, deliveries) = sync_channel(QUEUED_DELIVERIES);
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
    let stream = record(&device, config, queue).map_err(|error| log.error(error))?;
    let source = Microphone { deliveries, channels, _stream: stream };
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
    queue: SyncSender<Delivery>,
) -> std::result::Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let (rate, channels) = (f64::from(config.sample_rate), usize::from(config.channels));
    let has_overrun = Arc::new(AtomicBool::new(false));
    let on_error = {
        let (queue, has_overrun) = (queue.clone(), Arc::clone(&has_overrun));
        move |error: cpal::Error| match error.kind() {
            ErrorKind::Xrun => has_overrun.store(true, Ordering::Relaxed),
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            _ => drop(queue.try_send(Delivery::Failure(error))),
        }
    };
    let (mut lost, mut due) = (0, None::<StreamInstant>);
    let on_sound = move |samples: &[T], info: &InputCallbackInfo| {
        let (frames, captured) = (samples.len() / channels, info.timestamp().capture);
        // The device's time stamps jitter, so they are used only to measure a loss that it has reported.
        if let (true, Some(due)) = (has_overrun.swap(false, Ordering::Relaxed), due) {
            lost += ((captured.saturating_duration_since(due).as_secs_f64() * rate).round() as u64).max(1);
        }
        due = captured.checked_add(Duration::from_secs_f64(frames as f64 / rate));
        if lost > 0 && queue.try_send(Delivery::Lost(lost)).is_ok() {
            lost = 0;
        }
        let sound = || Delivery::Sound(samples.iter().map(|sample| sample.to_sample()).collect());
        if lost > 0 || queue.try_send(sound()).is_err() {
            lost += frames as u64;
        }
    };
    let stream = device.build_input_stream(config, on_sound, on_error, None)?;
    stream.play()?;
    Ok(stream)
}

impl Source for Microphone {
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step> {
        match self.deliveries.recv_timeout(LONGEST_WAIT) {
            Ok(Delivery::Sound(sound)) => {
                *samples = sound;
                log.zero_non_finite(samples, self.channels);
                Ok(Step::Frames(samples.len() / self.channels))
            }
            Ok(Delivery::Lost(frames)) => {
                log.damage_here(format!("{} of sound was lost, as it was not read in time", log.seconds(frames)));
                Ok(Step::Skipped(frames))
            }
            Ok(Delivery::Failure(error)) => Err(log.error_here(error)),
            Err(_) => Err(log.error_here("the device has stopped delivering sound")),
        }
    }
}
