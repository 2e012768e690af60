//! The units in a header, or in a row of their own below it.

use groundsense_data::{GRAVITY, Sensor, key};

use crate::values;

const DEGREE: f64 = std::f64::consts::PI / 180.0;
/// In bytes, with its punctuation.
const LONGEST_UNIT: usize = 40;
/// Units that only show a row to be one of units, or that another reader converts.
const OTHERS: &str =
    "m cm mm km ft rad deg degc c k min h kmh mph ms1 mps rpm nm a ma v mv w μt ut pa hpa hz unit units";

/// What a unit measures (`None` is time) and its factor to SI.
pub type Unit = (Option<Sensor>, f64);

pub fn unit(text: &str) -> Option<Unit> {
    let (accelerometer, gyroscope) = (Some(Sensor::Accelerometer), Some(Sensor::Gyroscope));
    Some(match key(&text.replace(['°', 'º'], "deg")).as_str() {
        "s" | "sec" | "secs" | "seconds" => (None, 1.0),
        "ms" if text.contains('/') => return None,
        "ms" | "msec" | "millis" | "milliseconds" => (None, 1e-3),
        "us" | "μs" | "usec" | "micros" | "microseconds" => (None, 1e-6),
        "ns" | "nsec" | "nanos" | "nanoseconds" => (None, 1e-9),
        "ms2" | "mps2" | "mss" | "msec2" => (accelerometer, 1.0),
        "g" => (accelerometer, GRAVITY),
        "mg" => (accelerometer, GRAVITY / 1000.0),
        "rads" | "rads1" | "radps" | "radsec" => (gyroscope, 1.0),
        "degs" | "degs1" | "dps" | "degsec" | "degps" | "degreess" => (gyroscope, DEGREE),
        "mdps" => (gyroscope, DEGREE / 1000.0),
        _ => return None,
    })
}

/// Parts a header at the bracket that opens its unit. `[0]` is an index, and part of the name.
pub fn bracketed(header: &str) -> Option<(&str, &str)> {
    let is_index = |rest: &str| rest.split_once(']').is_some_and(|(inner, _)| inner.parse::<u32>().is_ok());
    let (at, _) = header.match_indices(['(', '[']).find(|&(at, _)| !is_index(&header[at + 1..]))?;
    Some((header[..at].trim(), &header[at + 1..]))
}

/// Parts `ax (g)`, `ax [g]`, `ax_g`, `ax_m_s2` and `ax / g` into a name and a unit.
pub fn name_and_unit(header: &str) -> (&str, Option<Unit>) {
    if let Some((name, rest)) = bracketed(header) {
        return (name, unit(rest));
    }
    let suffix = |(at, _): (usize, &str)| {
        let (name, rest) = (header[..at].trim_end_matches([' ', '/']), &header[at + 1..]);
        // In `vx_m_s` and `vx m/s`, the last letter is no unit of its own.
        let is_speed = key(rest) == "s" && (name.ends_with("_m") || name.ends_with(" m"))
            || key(rest) == "ms" && rest.contains('_');
        Some((name, Some(unit(rest).filter(|_| !is_speed && !key(name).is_empty())?)))
    };
    // A whole line may be taken for one name, and only its end can be a unit.
    header
        .match_indices(['_', ' ', '/'])
        .filter(|(at, _)| header.len() - at <= LONGEST_UNIT)
        .find_map(suffix)
        .unwrap_or((header, None))
}

fn is_unit(cell: &str) -> bool {
    let own = key(&cell.replace('°', "deg"));
    unit(cell).is_some()
        || own == "ms"
        || OTHERS.split(' ').any(|other| other == own)
        || own.contains("mmss")
        || own.contains("yyyy")
}

/// Whether `cells` are a row of units.
pub fn is_row(cells: &[String]) -> bool {
    let filled: Vec<_> = cells.iter().filter(|cell| cell.contains('°') || !key(cell).is_empty()).collect();
    let has_units = filled.first().is_some_and(|first| is_unit(first))
        && 2 * filled.iter().filter(|cell| is_unit(cell)).count() > filled.len()
        && filled.iter().all(|cell| values::number(cell.as_bytes()).is_none());
    // A dash says that a column has no unit.
    has_units || (filled.is_empty() && cells.iter().any(|cell| cell.contains('-')))
}

/// Adds a row of units to those names in the `header` that do not end in theirs already.
pub fn add_row(header: &mut [String], units: &[String]) {
    for (name, unit) in header.iter_mut().zip(units).filter(|(_, unit)| is_unit(unit)) {
        let mut endings = name.rmatch_indices(['_', ' ', '/']).take_while(|(at, _)| name.len() - at <= LONGEST_UNIT);
        if key(unit).is_empty() || !endings.any(|(at, _)| key(&name[at..]) == key(unit)) {
            *name += &format!(" ({})", unit.trim_matches(['(', ')', '[', ']', '#', ' ']));
        }
    }
}

/// The seconds in the unit that the header of a list's times ends in; 1 if there is none.
pub fn seconds_in(header: &str) -> f64 {
    let stated = header.rsplit_once(['(', '[', '_', ' ']).map_or("", |(_, unit)| unit);
    let stated = [header, &format!("time ({stated})")].into_iter().find_map(|own| super::columns::time_column(own)?.1);
    stated.unwrap_or(1.0)
}
