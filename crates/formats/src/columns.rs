//! What a column's header says: its role, its sensor and its unit.

use groundsense_data::{Channel, GRAVITY, Sensor, key};

const DEGREE: f64 = std::f64::consts::PI / 180.0;

const TIMES: [&str; 9] =
    ["time", "t", "timestamp", "stamp", "secondselapsed", "seconds", "elapsed", "datetime", "elapsedtime"];
const LABELS: [&str; 4] = ["label", "class", "terrain", "surface"];
const ACCELEROMETERS: [&str; 7] =
    ["a", "acc", "accel", "acceleration", "accelerometer", "linearacceleration", "linacc"];
const GYROSCOPES: [&str; 8] = ["w", "g", "gyr", "gyro", "gyroscope", "omega", "angularvelocity", "angvel"];
/// Where one word begins another, the longer comes first.
const DRIVES: [&str; 12] =
    ["velocity", "vel", "speed", "current", "curr", "cur", "wheels", "wheel", "motor", "torque", "rpm", "effort"];
const PLACES: [&str; 6] = ["left", "right", "front", "rear", "back", "mean"];

/// Whether a key is made of words for wheels and motors, and at most two letters that say which.
fn names_a_drive(key: &str) -> bool {
    let rest = DRIVES.iter().chain(&PLACES).fold(key.to_owned(), |rest, word| rest.replace(word, ""));
    let letters = rest.trim_matches(|c: char| c.is_ascii_digit());
    DRIVES.iter().any(|word| key.contains(word)) && letters.len() <= 2 && letters.chars().all(|c| "lrfbxyz".contains(c))
}

/// What a unit measures (`None` is time) and its factor to SI.
fn unit(text: &str) -> Option<(Option<Sensor>, f64)> {
    let (accelerometer, gyroscope) = (Some(Sensor::Accelerometer), Some(Sensor::Gyroscope));
    Some(match key(&text.replace('°', "deg")).as_str() {
        "s" | "sec" | "secs" | "seconds" => (None, 1.0),
        "ms" | "msec" | "millis" => (None, 1e-3),
        "us" | "μs" | "usec" | "micros" => (None, 1e-6),
        "ns" | "nsec" => (None, 1e-9),
        "ms2" | "mps2" | "mss" => (accelerometer, 1.0),
        "g" => (accelerometer, GRAVITY),
        "mg" => (accelerometer, GRAVITY / 1000.0),
        "rads" | "rads1" | "radps" | "radsec" => (gyroscope, 1.0),
        "degs" | "dps" | "degsec" | "degps" => (gyroscope, DEGREE),
        _ => return None,
    })
}

/// Parts `ax (g)`, `ax [g]` and `ax_g` into a name and a unit.
fn name_and_unit(header: &str) -> (&str, Option<(Option<Sensor>, f64)>) {
    if let Some((name, rest)) = header.split_once(['(', '[']) {
        return (name.trim(), unit(rest));
    }
    let suffixed = header.rsplit_once(['_', ' ']).and_then(|(name, suffix)| Some((name, Some(unit(suffix)?))));
    suffixed.unwrap_or((header, None))
}

/// If `header` names a time column: its rank among several (the least wins), and the seconds in
/// its unit where it gives one.
pub fn time_column(header: &str) -> Option<(usize, Option<f64>)> {
    let (name, stated) = name_and_unit(header);
    match TIMES.iter().position(|&time| time == key(name)) {
        Some(rank) => Some((rank, stated.filter(|unit| unit.0.is_none()).map(|unit| unit.1))),
        // An Arduino sketch often names the column after the function that filled it.
        None => unit(header)
            .filter(|_| ["millis", "micros"].contains(&&*key(header)))
            .map(|unit| (TIMES.len(), Some(unit.1))),
    }
}

/// If `header` names a label column: its rank among several.
pub fn label_column(header: &str) -> Option<usize> {
    LABELS.iter().position(|&label| label == key(header))
}

/// The channel that a column of this header holds. The usual spellings of an IMU's axes get one name.
pub fn channel_named(header: &str) -> Channel {
    let (name, unit) = name_and_unit(header);
    let name_key = key(name);
    for axis in ['x', 'y', 'z'] {
        let Some(stem) = name_key.strip_suffix(axis).or_else(|| name_key.strip_prefix(axis)) else { continue };
        let sensors = [(Sensor::Accelerometer, 'a', &ACCELEROMETERS[..]), (Sensor::Gyroscope, 'w', &GYROSCOPES[..])];
        for (sensor, letter, stems) in sensors {
            let to_si = unit.filter(|unit| unit.0 == Some(sensor)).map(|unit| unit.1);
            if stems.contains(&stem) || (stem.is_empty() && to_si.is_some()) {
                return Channel {
                    name: format!("{letter}{axis}"),
                    header: header.into(),
                    sensor,
                    to_si: to_si.unwrap_or(1.0),
                };
            }
        }
    }
    let sensor = if names_a_drive(&name_key) { Sensor::Drive } else { Sensor::Unknown };
    Channel { name: name.to_owned(), header: header.into(), sensor, to_si: unit.map_or(1.0, |unit| unit.1) }
}
