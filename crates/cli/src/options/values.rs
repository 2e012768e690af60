//! Reads the values of options.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use groundsense::Footprint;

type Parsed<T> = Result<T, &'static str>;

pub fn finite(text: &str) -> Parsed<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or("must be a number")
}

pub fn positive(text: &str) -> Parsed<f64> {
    finite(text).ok().filter(|&value| value > 0.0).ok_or("must be a number above 0")
}

pub fn positive_up_to(most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| positive(text).ok().filter(|&value| value <= most).ok_or(format!("must be above 0, and at most {most}"))
}

pub fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let value = finite(text).ok().filter(|value| range.contains(value));
        value.ok_or(format!("must be from {} to {}", range.start(), range.end()))
    }
}

fn numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[f64; N]> {
    text.split(separators).map(|part| finite(part).ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn point(text: &str) -> Parsed<[f64; 2]> {
    numbers(text, &[',']).ok_or("give metres east and north, such as 12.5,-3")
}

pub fn mount(text: &str) -> Parsed<[f64; 6]> {
    numbers(text, &[',']).ok_or("give six numbers, such as 0.2,0,0.5,0,0.26,0")
}

pub fn footprint(text: &str) -> Parsed<Footprint> {
    let [length, width] = numbers(text, &['x', 'X', '×']).ok_or("give a length and a width, such as 1.0x0.7")?;
    Ok(Footprint { length, width })
}

pub fn yaw(text: &str) -> Parsed<f64> {
    let radians = match text.strip_suffix("deg").or(text.strip_suffix('°')) {
        Some(degrees) => finite(degrees).map(f64::to_radians),
        None => finite(text),
    };
    radians.ok().filter(|yaw| yaw.abs() <= TAU + 0.01).ok_or("give radians from east, or degrees as 90deg")
}

pub fn bytes(text: &str) -> Parsed<usize> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(1),
        "m" | "mb" | "mib" => Some(2),
        _ => None,
    };
    let bytes = positive(number).ok().zip(power).map(|(number, power)| number * 1024_f64.powi(power));
    bytes.map(|bytes| bytes as usize).ok_or("give bytes, such as 65536, 64k or 1m")
}

pub fn name_and_header(text: &str) -> Parsed<(String, String)> {
    let pair = text.split_once('=').map(|(name, header)| (name.trim().to_owned(), header.trim().to_owned()));
    pair.filter(|(name, header)| !name.is_empty() && !header.is_empty())
        .ok_or("must be NAME=HEADER, such as az=Vertical")
}
