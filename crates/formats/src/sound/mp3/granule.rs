//! How the 576 lines of one channel are coded, banded and scaled.

use std::sync::LazyLock;

use super::huffman::Bits;
use super::tables::{EMPHASIS, FACTOR_BITS, FACTOR_GROUPS, LONG_BANDS, SHORT_BANDS};
use super::{Header, LINES, SLOTS, SUBBANDS};

/// The shape of window that has three short blocks.
pub const SHORT: usize = 2;
pub const MOST_BANDS: usize = 39;

/// The bands of a granule, in the order of its bits: first any long ones, and then each short one three times.
pub struct Layout {
    pub widths: Vec<u8>,
    pub long_bands: usize,
    pub long_subbands: usize,
    /// Where each line of each subband lies in that order.
    pub places: [[u16; SUBBANDS]; SLOTS],
}

impl Layout {
    fn new(rate: usize, long_bands: usize, first_short: usize) -> Self {
        let mut widths = LONG_BANDS[rate][..long_bands].to_vec();
        let mut order: Vec<u16> = (0..widths.iter().copied().map(u16::from).sum()).collect();
        let long_subbands = order.len() / SLOTS;
        for &width in &SHORT_BANDS[rate][first_short..] {
            widths.extend([width; 3]);
            let (start, width) = (order.len() as u16, u16::from(width));
            order.extend((0..3 * width).map(|at| start + at % 3 * width + at / 3));
        }
        let places = std::array::from_fn(|line| std::array::from_fn(|subband| order[subband * SLOTS + line]));
        Self { widths, long_bands, long_subbands, places }
    }

    fn lines_in(&self, bands: usize) -> usize {
        self.widths.iter().take(bands).copied().map(usize::from).sum()
    }

    /// The lines of each band.
    pub fn bands(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.widths.iter().scan(0, |end, &width| Some(std::mem::replace(end, *end + usize::from(width))..*end))
    }
}

/// Of long, short and mixed blocks, at each rate.
static LAYOUTS: LazyLock<Vec<[Layout; 3]>> = LazyLock::new(|| {
    let kinds = |rate| [(22, 13), (0, 0), (if rate < 3 { 8 } else { 6 }, 3)];
    (0..9).map(|rate| kinds(rate).map(|(long, short)| Layout::new(rate, long, short))).collect()
});

/// The scale factors of one channel, and the largest that each could be.
#[derive(Clone, Copy)]
pub struct Factors {
    pub values: [u8; MOST_BANDS],
    pub limits: [u8; MOST_BANDS],
}

/// One channel's side information.
#[derive(Clone, Copy)]
pub struct Granule {
    pub bits: usize,
    /// The end and the Huffman code of each stretch of pairs.
    pub regions: [(usize, usize); 3],
    pub code_of_fours: usize,
    /// Normal, start, short or stop.
    pub shape: usize,
    pub layout: &'static Layout,
    /// Gives the bits of the scale factors.
    pub compression: usize,
    /// Long, short or mixed.
    kind: usize,
    gain: i32,
    block_gains: [usize; 3],
    has_emphasis: bool,
    /// Quarters of a doubling in one step of a scale factor.
    step: usize,
}

impl Granule {
    /// `None` if no encoder could have written it.
    pub(super) fn read(bits: &mut Bits<'_>, header: &Header) -> Option<Self> {
        let [len, pairs, gain, compression] = [12, 9, 8, if header.is_mpeg1 { 4 } else { 9 }].map(|len| bits.take(len));
        let (layouts, has_switched) = (&LAYOUTS[header.rate], bits.flag());
        let (shape, is_mixed) = if has_switched { (bits.take(2), bits.flag()) } else { (0, false) };
        let kind = if shape == SHORT { 1 + usize::from(is_mixed) } else { 0 };
        let codes = [5, 5, if has_switched { 0 } else { 5 }].map(|len| bits.take(len));
        let (block_gains, ends) = if has_switched {
            let first = if shape == SHORT { layouts[1].lines_in(9) } else { layouts[0].lines_in(8) };
            ([3; 3].map(|len| bits.take(len)), [first, LINES, LINES])
        } else {
            let first = bits.take(4) + 1;
            ([0; 3], [first, first + bits.take(3) + 1, MOST_BANDS].map(|bands| layouts[0].lines_in(bands)))
        };
        let granule = Self {
            bits: len,
            regions: std::array::from_fn(|at| (ends[at].min(2 * pairs), codes[at])),
            has_emphasis: header.is_mpeg1 && bits.flag(),
            step: 2 << bits.take(1),
            code_of_fours: bits.take(1),
            layout: &layouts[kind],
            gain: gain as i32 - 210,
            shape,
            compression,
            kind,
            block_gains,
        };
        (2 * pairs <= LINES && !(has_switched && shape == 0)).then_some(granule)
    }

    /// Its row of [`FACTOR_GROUPS`], and the bits of each group's scale factors.
    fn scheme(&self, header: &Header, channel: usize) -> (usize, [usize; 4]) {
        let is_panned = header.has_intensity && channel == 1;
        match (is_panned, self.compression >> usize::from(is_panned)) {
            _ if header.is_mpeg1 => (0, [0, 0, 1, 1].map(|half| FACTOR_BITS[half][self.compression].into())),
            (false, n @ ..400) => (1, [n / 80, n / 16 % 5, n / 4 % 4, n % 4]),
            (false, n @ ..500) => (2, [(n - 400) / 20, n / 4 % 5, n % 4, 0]),
            (false, n) => (3, [(n - 500) / 3, (n - 500) % 3, 0, 0]),
            (true, n @ ..180) => (4, [n / 36, n / 6 % 6, n % 6, 0]),
            (true, n @ ..244) => (5, [(n - 180) / 16, (n - 180) / 4 % 4, n % 4, 0]),
            (true, n) => (6, [(n - 244) / 3, (n - 244) % 3, 0, 0]),
        }
    }

    /// `kept` has a bit for each group that is as in the granule before, the first group's highest.
    pub(super) fn read_factors(
        &mut self,
        bits: &mut Bits<'_>,
        header: &Header,
        channel: usize,
        kept: usize,
        to: &mut Factors,
    ) {
        let ((scheme, lens), mut start) = (self.scheme(header, channel), 0);
        self.has_emphasis |= scheme == 3;
        for (group, (count, len)) in FACTOR_GROUPS[scheme][self.kind].into_iter().zip(lens).enumerate() {
            let own = start..start + usize::from(count);
            if self.kind > 0 || kept & 8 >> group == 0 {
                to.values[own.clone()].fill_with(|| bits.take(len as u32) as u8);
                to.limits[own.clone()].fill((1 << len) - 1);
            }
            start = own.end;
        }
        to.values[start..].fill(0);
    }

    #[inline(always)]
    pub fn scale(&self, factors: &Factors, lines: &mut [f32; LINES]) {
        for (band, (own, &factor)) in self.layout.bands().zip(&factors.values).enumerate() {
            let cut = match band.checked_sub(self.layout.long_bands) {
                Some(short) => self.step * usize::from(factor) + 8 * self.block_gains[short % 3],
                None => self.step * usize::from(factor + u8::from(self.has_emphasis) * EMPHASIS[band]),
            };
            let gain = fourth_root_of_two_to(self.gain - cut as i32);
            lines[own].iter_mut().for_each(|line| *line *= gain);
        }
    }
}

/// No less than 2^-80, which is silence, and clear of subnormal numbers, which are slow.
#[inline(always)]
pub fn fourth_root_of_two_to(power: i32) -> f32 {
    let roots = [1.0, 1.189_207_1, std::f32::consts::SQRT_2, 1.681_792_9];
    roots[(power & 3) as usize] * f32::from_bits((((power >> 2).max(-80) + 127) as u32) << 23)
}
