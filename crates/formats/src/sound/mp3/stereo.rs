//! Left and right, from the two ways in which they are coded jointly.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use super::granule::{Factors, Granule, MOST_BANDS, fourth_root_of_two_to};
use super::{Header, LINES};

/// The gains of left and right in each band that has only one channel, and a place between the two.
fn pans(header: &Header, granule: &Granule, places: &Factors, second: &[f32]) -> [Option<[f32; 2]>; MOST_BANDS] {
    let (layout, mut pans) = (granule.layout, [None; _]);
    let (bands, mut has_ended): (Vec<_>, _) = (layout.bands().collect(), [false; 3]);
    let blocks = if layout.long_bands == bands.len() { 1 } else { 3 };
    // Those bands lie above the second channel's last sound, in each short block by itself.
    for (band, lines) in bands.iter().enumerate().rev() {
        let own = band.checked_sub(layout.long_bands).map_or(0..3, |short| short % 3..short % 3 + 1);
        has_ended[own.start] |= second[lines.clone()].iter().any(|&line| line != 0.0);
        // The top band has no scale factor, and takes the place of the one below.
        let from = if band + blocks >= bands.len() { band - blocks } else { band };
        let place = places.values[from];
        pans[band] = if has_ended[own].contains(&true) {
            None
        } else if header.is_mpeg1 {
            let (sine, cosine) = (f32::from(place) * PI / 12.0).sin_cos();
            (place < 7).then(|| [sine, cosine].map(|side| side / (sine + cosine)))
        } else {
            let less = fourth_root_of_two_to(-(i32::from(place.div_ceil(2)) << (granule.compression & 1)));
            (place == 0 || place != places.limits[from]).then_some(if place % 2 == 1 {
                [less, 1.0]
            } else {
                [1.0, less]
            })
        };
    }
    pans
}

/// `granule` and `factors` are the second channel's.
#[inline(always)]
pub(super) fn part(header: &Header, granule: &Granule, factors: &Factors, [left, right]: &mut [[f32; LINES]; 2]) {
    let pans = if header.has_intensity { pans(header, granule, factors, right) } else { [None; _] };
    for (lines, pan) in granule.layout.bands().zip(pans) {
        let [[a, b], [c, d]] = match pan {
            Some([left, right]) => [[left, 0.0], [right, 0.0]],
            None if header.has_mid_side => [[FRAC_1_SQRT_2; 2], [FRAC_1_SQRT_2, -FRAC_1_SQRT_2]],
            None => continue,
        };
        for (left, right) in left[lines.clone()].iter_mut().zip(&mut right[lines]) {
            (*left, *right) = (a * *left + b * *right, c * *left + d * *right);
        }
    }
}
