//! Which columns of a table tell a row's time, and what time that is.

use std::collections::HashMap;

use groundsense_data::{Moment, Reading, key};

use crate::columns::time_column;
use crate::table::units::bracketed;
use crate::time::dates::Order;
use crate::values;

const SECONDS: [&str; 4] = ["seconds", "secs", "sec", "s"];
const FRACTIONS: [(&str, f64); 2] = [("nanoseconds nanosecs nanosec nsecs nsec nanos ns", 1e-9), ("usecs usec", 1e-6)];
const DAY: f64 = 86_400.0;

#[derive(Clone)]
pub struct TimeColumns {
    pub main: usize,
    /// The column of nanoseconds or microseconds beside whole seconds, and its unit.
    pub fraction: Option<(usize, f64)>,
    pub date: Option<usize>,
    seconds_per_tick: Option<f64>,
    order: Order,
    /// The last date and time in ISO 8601, without its seconds, and the time that this stands for.
    minute: (Vec<u8>, f64),
}

/// Whether each row holds one topic's message and leaves the other cells empty, as PlotJuggler's do.
pub fn is_sparse(header: &[String]) -> bool {
    header.first().is_some_and(|first| first == "__time")
}

fn name_of(header: &str) -> String {
    key(bracketed(header).map_or(header, |parts| parts.0))
}

/// The column of whole seconds, and that of their fraction with its unit.
pub fn pair(header: &[String]) -> Option<(usize, (usize, f64))> {
    let names: Vec<String> = header.iter().map(|own| name_of(own)).collect();
    let places: HashMap<&str, usize> = names.iter().enumerate().rev().map(|(place, name)| (&**name, place)).collect();
    let is_stem = |stem: &&str| ["", "t", "tv"].contains(stem) || stem.ends_with("stamp") || stem.ends_with("time");
    names.iter().enumerate().find_map(|(seconds, name)| {
        let (word, stem) = SECONDS.iter().find_map(|&word| Some((word, name.strip_suffix(word).filter(is_stem)?)))?;
        // `time_s` and `time_ns` may each be the whole time.
        let fraction = FRACTIONS.iter().filter(|_| word != "s").find_map(|&(words, unit)| {
            Some((*words.split(' ').filter_map(|word| places.get(&*format!("{stem}{word}"))).min()?, unit))
        })?;
        Some((seconds, fraction))
    })
}

impl TimeColumns {
    /// A ROS header's stamp is nearer to the sensor than the time of arrival, unless the `first_row` shows it unset.
    pub fn find(header: &[String], first_row: &[String]) -> Option<Self> {
        let date = header.iter().position(|own| ["date", "datum", "fecha"].contains(&&*name_of(own)));
        let date_order = date.map(|date| Order::stated_in(&header[date]));
        let columns = |main: usize, fraction, seconds_per_tick| {
            let order = date_order.unwrap_or_else(|| Order::stated_in(&header[main]));
            Self {
                main,
                fraction,
                date: date.filter(|&date| date != main),
                seconds_per_tick,
                order,
                minute: Default::default(),
            }
        };
        let paired = pair(header).map(|(main, fraction)| columns(main, Some(fraction), Some(1.0)));
        let mut named: Vec<_> =
            header.iter().enumerate().filter_map(|(place, own)| Some((time_column(own)?, place))).collect();
        named.sort_by_key(|((rank, _), _)| *rank);
        let named = named.into_iter().map(|((_, unit), place)| columns(place, None, unit));
        let is_zero = |place: usize| first_row.get(place).and_then(|cell| values::number(cell.as_bytes())) == Some(0.0);
        let is_unset = |own: &Self| key(&header[own.main]).contains("headerstamp") && is_zero(own.main);
        let found = paired.into_iter().chain(named).chain(date.map(|date| columns(date, None, None)));
        found.min_by_key(|own| (is_sparse(header) && own.main != 0, is_unset(own)))
    }

    /// The places of all its columns.
    pub fn places(&self) -> impl Iterator<Item = usize> + use<> {
        [Some(self.main), self.fraction.map(|fraction| fraction.0), self.date].into_iter().flatten()
    }

    /// The seconds of a row whose time is a number.
    #[inline]
    pub fn of_numbers(&mut self, ticks: f64, fraction: f64) -> f64 {
        let seconds = ticks * *self.seconds_per_tick.get_or_insert_with(|| values::seconds_per_tick(ticks));
        seconds + fraction * self.fraction.map_or(0.0, |(_, unit)| unit)
    }

    /// The seconds in a tick, if they are known, and a row's time is one number that cannot overflow.
    pub fn settled_unit(&self) -> Option<f64> {
        self.seconds_per_tick.filter(|&unit| unit <= 1.0 && self.fraction.is_none())
    }

    /// Thousands of rows share a minute, so the calendar is consulted only when that changes.
    #[inline]
    fn of_iso_8601(&mut self, cell: &[u8]) -> Option<f64> {
        let (start, rest) = cell
            .split_first_chunk::<17>()
            .filter(|(start, _)| start[4] == b'-' && start[13] == b':' && start[16] == b':')?;
        let (seconds, len): (f64, _) =
            fast_float2::parse_partial(rest).ok().filter(|own| (0.0..60.0).contains(&own.0))?;
        let zone = Some(&rest[len..]).filter(|zone| matches!(zone, [] | [b'Z' | b'+' | b'-', ..]))?;
        if self.minute.0.strip_prefix(start).is_none_or(|known| !known.iter().eq(zone)) {
            let minute = values::moment(&[start, &b"00"[..], zone].concat(), &mut self.order)?;
            self.minute = ([start, zone].concat(), minute.seconds());
        }
        Some(self.minute.1 + seconds)
    }

    /// The seconds of any row, whose cells are not empty.
    pub fn of_cells<'a>(&mut self, header: &[String], cell: impl Fn(usize) -> &'a [u8]) -> Result<f64, String> {
        let complaint = |place: usize| values::not_a_time(&header[place], cell(place));
        if let Some(seconds) = self.of_iso_8601(cell(self.main)) {
            return Ok(seconds);
        }
        if let Some(ticks) = values::number(cell(self.main)) {
            let fraction = self.fraction.map(|(place, _)| values::number(cell(place)).ok_or_else(|| complaint(place)));
            let seconds = self.of_numbers(ticks, fraction.transpose()?.unwrap_or(0.0));
            return Some(seconds).filter(|seconds| seconds.is_finite()).ok_or_else(|| complaint(self.main));
        }
        let mut moment = |place| values::moment(cell(place), &mut self.order).ok_or_else(|| complaint(place));
        match (moment(self.main)?, self.date) {
            (Moment::TimeOfDay(seconds), Some(date)) => match moment(date)?.seconds() {
                midnight if midnight % DAY == 0.0 => Ok(midnight + seconds),
                _ => Err(format!("{} is {}, not a day", header[date], crate::table::quote(cell(date)))),
            },
            (moment, _) => Ok(moment.seconds()),
        }
    }
}

/// Where the times of a table's rows come from.
pub enum Clock {
    Columns(TimeColumns),
    Rate { rate: f64, rows: u64 },
}

impl Clock {
    /// The table's own columns, or else the rate that the user gave.
    pub fn find(header: &[String], first_row: &[String], reading: &Reading) -> Option<Self> {
        let rate = reading.rate.filter(|rate| *rate > 0.0 && rate.is_finite()).map(|rate| Self::Rate { rate, rows: 0 });
        TimeColumns::find(header, first_row).map(Self::Columns).or(rate)
    }

    /// The time of the next row, from the numbers in its time columns.
    #[inline]
    pub fn tick(&mut self, ticks: f64, fraction: f64) -> f64 {
        match self {
            Self::Columns(columns) => columns.of_numbers(ticks, fraction),
            Self::Rate { rate, rows } => std::mem::replace(rows, *rows + 1) as f64 / *rate,
        }
    }
}
