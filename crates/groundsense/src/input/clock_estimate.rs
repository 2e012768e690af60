//! Estimates a sample clock from the first stamps of a run.

/// The line that the stamps follow, and how closely.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub period: f64,
    /// The first sample's time.
    pub start: f64,
    /// The furthest that a stamp lies from the line.
    pub jitter: f64,
    /// Whether stamps are so even that one that is a period late means a lost sample.
    pub is_regular: bool,
}

/// The longest silence that is bridged; a longer one is a gap.
pub fn longest_bridge(period: f64) -> f64 {
    (3.5 * period).max(0.03)
}

/// How far stamps may run behind the clock, as they do within a burst, before they count as a jump back.
pub const LONGEST_LAG: f64 = 0.25;

/// The clock of `stamps`, or the place of the first stamp after a break in them.
pub fn estimate(stamps: &[f64]) -> Result<Estimate, usize> {
    let steps: Vec<f64> = stamps.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let mut sorted = steps.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let (median, long_step) = (sorted[sorted.len() / 2], sorted[sorted.len().saturating_sub(4)]);
    let even = steps.iter().filter(|&step| (step - median).abs() <= 0.15 * median).count();
    // A driver that delivers in bursts stamps evenly within each, but the pauses take most of the time.
    let pauses = steps.iter().filter(|&&step| step > 3.0 * median && step < 3.0 * long_step).sum::<f64>();
    let is_regular =
        median > 0.0 && even * 10 >= steps.len() * 7 && (long_step < 3.0 * median || pauses < even as f64 * median);
    let longest = if is_regular { median + longest_bridge(median) } else { longest_bridge(0.0) + 2.5 * long_step };
    if let Some(at) = steps.iter().position(|&step| step > longest || step < -LONGEST_LAG - longest) {
        return Err(at + 1);
    }

    let mut places = vec![0.0];
    for step in steps {
        places.push(places[places.len() - 1] + if is_regular { (step / median).round() } else { 1.0 });
    }
    let points = || places.iter().zip(stamps).map(|(&place, stamp)| (place, stamp - stamps[0]));
    let mean_place = places.iter().sum::<f64>() / places.len() as f64;
    let mean_time = points().map(|(_, time)| time).sum::<f64>() / places.len() as f64;
    let period = points().map(|(place, time)| (place - mean_place) * time).sum::<f64>()
        / points().map(|(place, _)| (place - mean_place).powi(2)).sum::<f64>();
    let offset = mean_time - period * mean_place;
    let jitter = points().map(|(place, time)| (time - offset - period * place).abs()).fold(0.0, f64::max);
    if period > 0.0 && period.is_finite() {
        Ok(Estimate { period, start: stamps[0] + offset, jitter, is_regular })
    } else {
        Err(1)
    }
}

/// If the logger repeats each of a slower sensor's samples: the rows at which the values change.
pub fn fresh_rows(rows: usize, is_repeat: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    let fresh: Vec<usize> = (1..rows).filter(|&row| !is_repeat(row)).collect();
    let runs = || fresh.windows(2).map(|pair| pair[1] - pair[0]);
    let (shortest, longest) = (runs().min()?, runs().max()?);
    // A coarse sensor at rest repeats values too, but at random.
    let is_steady = fresh.len() >= 12 && longest - shortest <= (shortest / 2).max(1) + usize::from(shortest > 1);
    (is_steady && runs().sum::<usize>() * 5 >= runs().count() * 6).then_some(fresh)
}
