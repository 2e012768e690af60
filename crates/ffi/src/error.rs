use core::ffi::c_char;

use groundsense_core::model::ModelError;
use groundsense_core::stream::StreamError;

/// `gs_error`
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum Error {
    Argument = -1,
    Alignment = -2,
    Memory = -3,
    NotAModel = -4,
    Version = -5,
    OtherJob = -6,
    Damaged = -7,
    NotFinite = -8,
    ShortClip = -9,
    Pending = -10,
    LeftOut = -11,
}

#[unsafe(no_mangle)]
pub extern "C" fn gs_error_text(error: i32) -> *const c_char {
    let texts = [
        c"a pointer is null, a count is impossible, or the stream was not started",
        c"a pointer is misaligned; use GS_ALIGNED",
        c"the memory is too small for the model",
        c"there is no groundsense model",
        c"the model is in the format of another release of groundsense",
        c"the model was trained for another job",
        c"the model is cut short or damaged",
        c"a sample is not a finite number",
        c"a clip must be at least half a second long",
        c"poll for the results before the gap first",
        c"the model has knn, pnn or svm-knn; build the library with --features neighbours",
    ];
    texts.get(!error as usize).unwrap_or(&c"not an error of groundsense").as_ptr()
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::NotAModel => Self::NotAModel,
            ModelError::Version(_) => Self::Version,
            ModelError::OtherJob => Self::OtherJob,
            ModelError::LeftOut => Self::LeftOut,
            ModelError::Misaligned => Self::Alignment,
            ModelError::Cut { .. } | ModelError::TooLarge | ModelError::Checksum | ModelError::Malformed(_) => {
                Self::Damaged
            }
        }
    }
}

impl From<StreamError> for Error {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::Memory => Self::Memory,
            StreamError::NotFinite => Self::NotFinite,
            StreamError::PartFrame => Self::Argument,
            StreamError::ShortClip => Self::ShortClip,
            StreamError::NoModel => Self::NotAModel,
            StreamError::Pending => Self::Pending,
        }
    }
}

/// A call's count, or its error, as C gets it.
#[inline(always)]
pub fn code(call: impl FnOnce() -> Result<usize, Error>) -> isize {
    call().map_or_else(|error| error as isize, |count| count as isize)
}
