use microfft::real;

/// The longest transform, and so the longest window, in samples.
pub const MAX_FFT: usize = 4096;

/// Transforms `samples` in place into pairs of real and imaginary parts, from 0 Hz to one bin
/// below half the sample rate. The length must be a power of two from 8 to [`MAX_FFT`].
pub fn real_fft(samples: &mut [f32]) {
    macro_rules! by_length {
        ($($transform:ident)*) => {
            $(if let Ok(array) = (&mut *samples).try_into() {
                // microfft packs the bin at half the rate into this part.
                real::$transform(array)[0].im = 0.0;
                return;
            })*
        };
    }
    by_length!(rfft_8 rfft_16 rfft_32 rfft_64 rfft_128 rfft_256 rfft_512 rfft_1024 rfft_2048 rfft_4096);
    unreachable!("no transform of {} samples", samples.len());
}
