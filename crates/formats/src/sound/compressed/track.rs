//! Opens a container's packets and its sound's decoder through symphonia.

use std::io::ErrorKind;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::default::formats::{FlacReader, IsoMp4Reader, MpaReader, WavReader};

use crate::sound::container::Container;
use crate::sound::encoding::check_limits;

pub fn packets(container: Container, source: Box<dyn MediaSource>) -> Result<Box<dyn FormatReader>, String> {
    let (stream, options) = (MediaSourceStream::new(source, Default::default()), FormatOptions::default());
    guarded::<Box<dyn FormatReader>>(|| {
        Ok(match container {
            Container::Wav => Box::new(WavReader::try_new(stream, options)?),
            Container::Flac => Box::new(FlacReader::try_new(stream, options)?),
            Container::Ogg => return Err(Fault::Unsupported("Ogg has a reader of its own")),
            Container::Mp3 => Box::new(MpaReader::try_new(stream, options)?),
            Container::Mp4 => Box::new(IsoMp4Reader::try_new(stream, options)?),
        })
    })
    .map_err(|fault| {
        let cause = if is_early_end(&fault) { "it ends before its sound begins".into() } else { fault.to_string() };
        format!("cannot be read as {}: {cause}", container.name())
    })
}

pub struct Track {
    pub id: u32,
    pub decoder: Box<dyn AudioDecoder>,
    pub rate: u32,
    pub channels: usize,
    pub frames_a_tick: f64,
    pub stated_frames: Option<u64>,
    /// The frames that the encoder added after the stated ones.
    pub padding: u64,
}

impl Track {
    pub fn of(packets: &dyn FormatReader) -> Result<Self, String> {
        let (track, codec) = packets
            .default_track(TrackType::Audio)
            .and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)))
            .ok_or("it holds no sound in a known codec; convert it to WAV or FLAC")?;
        let decoder = guarded(|| symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()))
            .map_err(|fault| format!("its codec is not supported ({fault}); convert it to WAV or FLAC"))?;
        let codec = decoder.codec_params();
        let rate = codec.sample_rate.unwrap_or(0);
        let channels = codec.channels.as_ref().map_or(0, |channels| channels.count());
        check_limits(rate, channels)?;
        let frames_a_tick = track
            .time_base
            .map_or(1.0, |tick| f64::from(rate) * f64::from(tick.numer.get()) / f64::from(tick.denom.get()));
        Ok(Self {
            id: track.id,
            decoder,
            rate,
            channels,
            frames_a_tick,
            stated_frames: track.num_frames,
            padding: track.padding.unwrap_or(0).into(),
        })
    }
}

pub fn guarded<T>(call: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    crate::guard::guarded(call).unwrap_or(Err(Fault::DecodeError("the decoder gave up")))
}

pub fn is_early_end(fault: &Fault) -> bool {
    matches!(fault, Fault::IoError(error) if error.kind() == ErrorKind::UnexpectedEof)
}
