//! What a column's header says: its role, its sensor and its unit.

use groundsense_data::{Channel, GRAVITY, Reading, Sensor, key};

use crate::table::units::{bracketed, name_and_unit, unit};
use crate::time_columns::pair;

/// The best first.
const TIMES: &str = "headerstamp time t timestamp stamp secondselapsed seconds elapsed datetime elapsedtime secs sec \
                     unixtime epochtime epoch sampletime systemtime rostime logtime timeelapsed timet \
                     zeit temps tiempo tempo tijd czas čas aika tid zaman время 时间 時間";
const LABELS: [&str; 4] = ["label", "class", "terrain", "surface"];
const ACCELEROMETERS: &str = "a acc accel acceleration accelerometer linearacceleration linacc linaccel linearaccel \
                              linearacc linearaccelerometer totalacceleration accelerationwithg accelerationwithoutg \
                              accelerometeracceleration arss accl beschleunigung linearebeschleunigung accélération \
                              aceleración accelerazione aceleração versnelling ускорение 加速度";
const GYROSCOPES: &str = "w g gyr gyro gyroscope omega angularvelocity angvel angularvel angularrate rotationrate \
                          gyrorotation gyrorad wrss gyroskop drehrate giroscopio giroscópio gyroscoop гироскоп 陀螺仪";
/// Where one word begins another, the longer comes first.
const DRIVES: [&str; 12] =
    ["velocity", "vel", "speed", "current", "curr", "cur", "wheels", "wheel", "motor", "torque", "rpm", "effort"];
const PLACES: [&str; 6] = ["left", "right", "front", "rear", "back", "mean"];
const COORDINATES: [(&str, &str); 2] =
    [("latitude", "lat latitude breitengrad latitud"), ("longitude", "lon lng long longitude längengrad longitud")];
const AXES: [char; 3] = ['x', 'y', 'z'];

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own == word)
}

/// Whether a key is made of words for wheels and motors, and at most two letters that say which.
fn names_a_drive(key: &str) -> bool {
    let rest = DRIVES.iter().chain(&PLACES).fold(key.to_owned(), |rest, word| rest.replace(word, ""));
    let letters = rest.trim_matches(|c: char| c.is_ascii_digit());
    DRIVES.iter().any(|word| key.contains(word)) && letters.len() <= 2 && letters.chars().all(|c| "lrfbxyz".contains(c))
}

/// The keys of a name, and of its last two steps and its last if it is a path such as `/imu/linear_acceleration/x`.
fn endings(name: &str) -> impl Iterator<Item = String> {
    let steps = name.rmatch_indices(['.', '/']).take(2).map(|(at, _)| key(&name[at..]));
    std::iter::once(key(name)).chain(steps)
}

/// If `header` names a time column: its rank among several (the least wins), and the seconds in
/// its unit where it gives one.
pub fn time_column(header: &str) -> Option<(usize, Option<f64>)> {
    let rank = |name: &str| TIMES.split(' ').position(|time| time == name);
    let seconds = |text: &str| unit(text).filter(|unit| unit.0.is_none()).map(|unit| unit.1);
    let (name, stated) = name_and_unit(header);
    let stated = match bracketed(header).map(|parts| key(parts.1)).as_deref() {
        Some("min" | "mins" | "minutes") => Some(60.0),
        Some("h" | "hours") => Some(3600.0),
        // `rostopic echo -p` counts nanoseconds, also on a simulator's clock, where their size does not show it.
        _ if header == "%time" || header == "field.header.stamp" => Some(1e-9),
        _ => stated.filter(|unit| unit.0.is_none()).map(|unit| unit.1),
    };
    let own = key(name);
    if let Some(rank) = rank(&own).or(own.ends_with("headerstamp").then_some(0)) {
        return Some((rank, stated));
    }
    // An Arduino sketch often names the column after the function that filled it, and others write `timeMs`.
    let joined = ["timestamp", "time", "t", ""].iter().find_map(|stem| match own.strip_prefix(stem)? {
        "s" if !stem.is_empty() => Some(stated),
        unit if !stem.is_empty() || is_among("millis micros", unit) => seconds(unit).map(Some),
        _ => None,
    });
    joined.map(|unit| (usize::MAX, unit))
}

/// If `header` names a label column: its rank among several.
pub fn label_column(header: &str) -> Option<usize> {
    LABELS.iter().position(|&label| label == key(header))
}

/// The sensor that a word such as `gyro` stands for.
pub fn sensor_named(word: &str) -> Option<Sensor> {
    let word = word.strip_prefix("imu").unwrap_or(word);
    let sensors = [(Sensor::Accelerometer, ACCELEROMETERS), (Sensor::Gyroscope, GYROSCOPES)];
    sensors.into_iter().find(|(_, words)| is_among(words, word)).map(|found| found.0)
}

/// The channel that a column of this header holds. The usual spellings of an IMU's axes get one name.
pub fn channel_named(header: &str) -> Channel {
    let (name, unit) = name_and_unit(header);
    let channel = |name: &str, sensor, to_si| Channel { name: name.into(), header: header.into(), sensor, to_si };
    let indexed =
        (0..3).find_map(|index| Some(format!("{}{}", name.strip_suffix(&format!("[{index}]"))?, AXES[index])));
    for (ending, axis) in
        endings(indexed.as_deref().unwrap_or(name)).flat_map(|own| AXES.map(|axis| (own.clone(), axis)))
    {
        let ending = ending.replace("axis", "");
        let Some(stem) = ending.strip_suffix(axis).or_else(|| ending.strip_prefix(axis)) else { continue };
        // Physics Toolbox calls the acceleration in g a g-force.
        let unit = unit.or((stem == "gf").then_some((Some(Sensor::Accelerometer), GRAVITY)));
        let is_bare = (stem.is_empty() || stem == "gf") && !name.contains(['.', '/']);
        if let Some(sensor) = sensor_named(stem).or(unit.filter(|_| is_bare).and_then(|unit| unit.0)) {
            let letter = if sensor == Sensor::Accelerometer { 'a' } else { 'w' };
            let to_si = unit.filter(|unit| unit.0 == Some(sensor)).map_or(1.0, |unit| unit.1);
            return channel(&format!("{letter}{axis}"), sensor, to_si);
        }
    }
    for ending in endings(name) {
        let word = ["gps", "location"].iter().find_map(|prefix| ending.strip_prefix(prefix)).unwrap_or(&ending);
        if let Some((name, _)) = COORDINATES.iter().find(|own| is_among(own.1, word.trim_end_matches("deg"))) {
            return channel(name, Sensor::Unknown, 1.0);
        }
    }
    let name = name.strip_prefix("field.").unwrap_or(name);
    let sensor = if names_a_drive(&key(name)) { Sensor::Drive } else { Sensor::Unknown };
    channel(name, sensor, unit.map_or(1.0, |unit| unit.1))
}

/// The header with the names that the user gave. A column that one of them displaces loses its name, and is not read.
pub fn renamed(header: &[String], reading: &Reading) -> Vec<String> {
    let (mut names, mut given) = (header.to_vec(), Vec::new());
    // A row of data may hold the number that a column was asked for by.
    let is_data = header
        .first()
        .is_some_and(|first| first.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit()));
    for (name, wanted) in reading.columns.iter().filter(|own| !is_data || own.1.parse::<u32>().is_err()) {
        let find = |is_it: &dyn Fn(&String) -> bool| header.iter().position(is_it);
        let is_like = |own: &str| !key(wanted).is_empty() && key(own) == key(wanted);
        let found = find(&|own| own == wanted)
            .or_else(|| find(&|own| is_like(own) || own.strip_prefix("column ").is_some_and(is_like)))
            .or_else(|| find(&|own| is_like(name_and_unit(own).0)));
        let Some(place) = found else { continue };
        let (own, unit) = (&header[place], name_and_unit(&header[place]).0.len());
        let keeps_unit = bracketed(name).is_none() && name_and_unit(name).1.is_none() && label_column(name).is_none();
        names[place] = format!("{name}{}", if keeps_unit { own.get(unit..).unwrap_or_default() } else { "" });
        given.push(place);
    }
    if given.is_empty() {
        return names;
    }
    let pair = pair(&names);
    let is_of_pair = |place: usize| pair.is_some_and(|(seconds, fraction)| place == seconds || place == fraction.0);
    let meaning = |place: usize| match &names[place] {
        own if time_column(own).is_some() || is_of_pair(place) => "time".to_owned(),
        own if label_column(own).is_some() => "label".to_owned(),
        own => key(&channel_named(own).name),
    };
    let taken: Vec<String> = given.iter().map(|&place| meaning(place)).collect();
    let keeps_pair = given.iter().any(|&place| is_of_pair(place));
    let is_kept = |place: usize| given.contains(&place) || (keeps_pair && is_of_pair(place));
    let is_displaced = |place: usize| !is_kept(place) && taken.contains(&meaning(place));
    (0..names.len()).map(|place| if is_displaced(place) { String::new() } else { names[place].clone() }).collect()
}
