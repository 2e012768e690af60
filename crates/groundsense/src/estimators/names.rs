//! A name for each feature, in the order in which `core` writes them.

use groundsense_core::features::{Features, Recipe};
use groundsense_core::sound::{self, RATE, spectral};

fn numbered(stem: &str, count: usize) -> impl Iterator<Item = String> {
    (0..count).map(move |at| format!("{stem}{at}"))
}

fn words(list: &str) -> impl Iterator<Item = String> {
    list.split(' ').map(String::from)
}

/// A frequency, with enough decimals to tell bins of `step` hertz apart.
fn hertz(bin: usize, step: f64) -> String {
    format!("{:.*}", (1.0 - step.log10().floor()).clamp(0.0, 9.0) as usize, bin as f64 * step)
}

fn bands(edges: impl Iterator<Item = usize>, step: f64) -> Vec<String> {
    let edges: Vec<String> = edges.map(|bin| hertz(bin, step)).collect();
    edges.windows(2).map(|ends| format!("{}-{}hz", ends[0], ends[1])).collect()
}

/// Each of `features` of each of `channels`.
fn of_each(channels: &[String], features: impl Iterator<Item = String>) -> Vec<String> {
    let features: Vec<String> = features.collect();
    channels.iter().flat_map(|channel| features.iter().map(move |own| format!("{channel}_{own}"))).collect()
}

pub fn of_vibration(recipe: &Recipe<'_>, channels: &[String], rate: f64) -> Vec<String> {
    let (bins, (fast, slow)) = (Recipe::bins(recipe.samples), channels.split_at(recipe.layout.vibration()));
    let step = rate / (2 * bins) as f64;
    let Features::Bands { energy_edges, coherence_edges, .. } = recipe.features else {
        return of_each(fast, (0..bins).map(|bin| format!("amplitude_{}hz", hertz(bin, step))));
    };
    let bands = |edges: &[u32]| bands(edges.iter().map(|&bin| bin as usize), step).into_iter();
    let floors: Vec<u32> = energy_edges[..energy_edges.len() - 1].iter().step_by(2).copied().collect();
    let own = words("variance range mean_step kurtosis step_kurtosis skewness zero_crossings")
        .chain(numbered("envelope", 4))
        .chain(bands(energy_edges).map(|band| format!("energy_{band}")))
        .chain(bands(&[&floors, &energy_edges[energy_edges.len() - 1..]].concat()).map(|band| format!("floor_{band}")))
        .chain(numbered("flatness", 3))
        .chain(numbered("autocorrelation", 4));
    let mut names = of_each(fast, own);
    let pairs = fast.iter().enumerate().flat_map(|(at, a)| fast[at + 1..].iter().map(move |b| format!("{a}_{b}")));
    let pairs: Vec<String> = pairs.collect();
    for band in bands(coherence_edges).filter(|_| fast.len() > 1) {
        names.extend(of_each(fast, words(&format!("independence_{band}"))));
        names.extend(of_each(&pairs, words(&format!("coherence_real_{band} coherence_imaginary_{band}"))));
    }
    names.extend(of_each(slow, words("mean_size largest smallest deviation mean_step")));
    let twins: Vec<String> = slow.chunks(2).take(recipe.layout.pairs).map(|pair| pair.join("_")).collect();
    names.extend(of_each(&twins, words("sum difference sum_deviation difference_deviation steering grip")));
    names
}

pub fn of_sound(recipe: sound::Recipe) -> Vec<String> {
    let sound::Recipe::Spectral { bins, .. } = recipe else {
        return words("energy bandwidth roll_off cepstrum middle_band high_band").collect();
    };
    let (edges, step) = (spectral::band_edges(bins), f64::from(RATE) / spectral::FRAME as f64);
    // Each kind has a value for every run of so many bands.
    let in_bands =
        |(kinds, run): (Vec<String>, usize)| of_each(&kinds, bands(edges.into_iter().step_by(run), step).into_iter());
    let kinds = [
        (words("level").collect(), 1),
        (words("peak_share").collect(), 2),
        (words("at_peak near_peak off_peak flux").collect(), 3),
        (numbered("ripple", 3).collect(), 6),
        (numbered("modulation", 6).collect(), 12),
        (words("tonality fine_structure").collect(), 3),
    ];
    kinds.into_iter().flat_map(in_bands).collect()
}
