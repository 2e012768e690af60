//! Estimates a sample clock from the first stamps of a run.

use super::late::spread_bunches;

/// A clock takes this many steps forward to be estimated.
pub const LEAST_STEPS: usize = 7;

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

/// The steps between `stamps`, in order and sorted.
fn steps(stamps: &[f64]) -> [Vec<f64>; 2] {
    let steps: Vec<f64> = stamps.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let mut sorted = steps.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    [steps, sorted]
}

/// Whether `stamps` show their clock: by even steps over `lookahead` seconds, or by several bursts.
pub fn suffice(stamps: &[f64], lookahead: f64) -> bool {
    let [_, sorted] = steps(stamps);
    let usual = sorted[sorted.len() / 2].max(sorted.iter().sum::<f64>().abs() / sorted.len() as f64 / 2.0);
    let (even, pauses) = sorted.split_at(sorted.partition_point(|&step| step <= 3.0 * usual));
    let covered: f64 = even.iter().filter(|&&step| step > 0.0).sum();
    pauses.len() >= LEAST_STEPS || (covered >= 0.6 * lookahead && even.len() >= LEAST_STEPS)
}

/// The slope of the least-squares line through `points`.
fn slope(points: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let middle = points.clone().map(|(x, _)| x).sum::<f64>() / points.clone().count() as f64;
    points.clone().map(|(x, y)| (x - middle) * y).sum::<f64>() / points.map(|(x, _)| (x - middle).powi(2)).sum::<f64>()
}

/// The clock of `stamps`, or the place of the first stamp after a break in them.
pub fn estimate(stamps: &[f64]) -> Result<Estimate, usize> {
    let ([raw_steps, sorted], mut stamps) = (steps(stamps), stamps.to_vec());
    let (median, long_step) = (sorted[sorted.len() / 2], sorted[sorted.len().saturating_sub(4)]);
    let even = sorted.iter().filter(|&step| (step - median).abs() <= 0.15 * median).count();
    // A driver that delivers in bursts may stamp evenly within each, but the pauses take most of the time.
    let is_pause = |step: f64| step > 3.0 * median.max(0.1 * long_step) && step < 3.0 * long_step;
    let in_bursts =
        long_step > 3.0 * median && sorted.iter().filter(|&&step| is_pause(step)).sum::<f64>() > even as f64 * median;
    let is_regular = median > 0.0 && even * 10 >= sorted.len() * 7 && !in_bursts;
    if is_regular {
        spread_bunches(&mut stamps, median);
    }
    let longest = if is_regular { median + longest_bridge(median) } else { longest_bridge(0.0) + 2.5 * long_step };
    let mut places = vec![0.0];
    for (at, step) in stamps.windows(2).map(|pair| pair[1] - pair[0]).enumerate() {
        if step > longest || step < -LONGEST_LAG - longest {
            return Err(at + 1);
        }
        places.push(places[at] + if is_regular { (step / median).round() } else { 1.0 });
    }

    let points = places.iter().zip(&stamps).map(|(&place, stamp)| (place, stamp - stamps[0]));
    // Stamps in bursts form a staircase, whose slope only like corners give: the rows that end a burst.
    let corners = points.clone().zip(&raw_steps).filter(|&(_, &step)| is_pause(step)).map(|(point, _)| point);
    let is_staircase = in_bursts && corners.clone().count() * 4 < stamps.len() && corners.clone().count() > 2;
    let period = if is_staircase { slope(corners) } else { slope(points.clone()) };
    let offset = points.clone().map(|(place, time)| time - period * place).sum::<f64>() / stamps.len() as f64;
    let jitter = points.map(|(place, time)| (time - offset - period * place).abs()).fold(0.0, f64::max);
    let estimate = Estimate { period, start: stamps[0] + offset, jitter, is_regular };
    if period > 0.0 && period.is_finite() { Ok(estimate) } else { Err(1) }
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
