//! Dates as people and their programs spell them.

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// Which of two small numbers before a year is the day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    #[default]
    Unknown,
    DayFirst,
    MonthFirst,
}

impl Order {
    /// What a header such as `date (dd/mm/yyyy)` says.
    pub fn stated_in(header: &str) -> Self {
        let pattern = groundsense_data::key(header.split_once(['(', '[']).unwrap_or_default().1);
        match () {
            () if pattern.starts_with("ddmm") || pattern.starts_with("dmy") => Self::DayFirst,
            () if pattern.starts_with("mmdd") || pattern.starts_with("mdy") => Self::MonthFirst,
            () => Self::Unknown,
        }
    }
}

/// A date, perhaps with a time and an offset from UTC. A date that shows its `order` settles it for later ones.
pub fn dated(text: &str, order: &mut Order) -> Option<(DateTime, Option<Offset>)> {
    let whole = |text: &str| {
        let pieces = Pieces::parse(text).ok()?;
        Some((pieces.date().to_datetime(pieces.time().unwrap_or_default()), pieces.to_numeric_offset()))
    };
    whole(text).or_else(|| whole(&in_iso_8601(&text.to_lowercase(), order)?))
}

/// The seconds since midnight of a time such as `8:15 pm`.
pub fn time_of_day(text: &str) -> Option<f64> {
    let (time, None) = dated(&format!("1970-01-01 {text}"), &mut Order::Unknown)? else { return None };
    text.contains(':').then(|| time.time().duration_since(jiff::civil::Time::MIN).as_secs_f64())
}

/// What `text` is, since it is no time.
pub fn fault(text: &str) -> &'static str {
    match dated(text, &mut Order::DayFirst).or(dated(text, &mut Order::MonthFirst)) {
        Some(_) => {
            "a date whose day could be its month; put the year first, or \
             \"(dd/mm/yyyy)\" or \"(mm/dd/yyyy)\" in the header"
        }
        None => "not seconds, h:m:s or a date",
    }
}

fn in_iso_8601(text: &str, order: &mut Order) -> Option<String> {
    let Some(colon) = text.find(':') else {
        // A file's name cannot hold colons.
        return match text.split(['-', '_', ' ', 't']).collect::<Vec<_>>()[..] {
            [year, month, day, hour, minute, second] => Some(format!("{year}-{month}-{day}T{hour}:{minute}:{second}")),
            _ => date(text, order),
        };
    };
    let (before, rest) = text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (clock, after) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(rest.len()));
    let (hour, clock) = clock.split_once(':')?;
    let (mut hour, mut day, mut zone) =
        (hour.parse::<u8>().ok()?, before.trim_end_matches('t').to_owned(), String::new());
    for word in after.split_whitespace() {
        match word.replace('.', "").as_str() {
            half @ ("am" | "pm") if (1..=12).contains(&hour) => hour = hour % 12 + if half == "pm" { 12 } else { 0 },
            year if year.len() == 4 && year.bytes().all(|byte| byte.is_ascii_digit()) => day += &format!(" {year}"),
            "utc" | "gmt" | "z" if !zone.is_empty() => {}
            other => zone = offset(other)?,
        }
    }
    // Some loggers put a colon before the milliseconds.
    let clock = match clock.rsplit_once(':') {
        Some((whole, millis)) if whole.contains(':') && millis.len() == 3 => format!("{whole}.{millis}"),
        _ => clock.to_owned(),
    };
    Some(format!("{}T{hour:02}:{clock}{zone}", date(&day, order)?))
}

/// A word in lower case, such as `utc-5`, as ISO 8601 spells an offset.
pub fn offset(word: &str) -> Option<String> {
    let rest = ["utc", "gmt", "z"].iter().find_map(|name| word.strip_prefix(name)).unwrap_or(word);
    match rest.split_at_checked(1) {
        None if rest.is_empty() => Some("Z".into()),
        Some((sign @ ("+" | "-"), hours)) if hours.split(':').next()?.len() == 1 => Some(format!("{sign}0{hours}")),
        Some(("+" | "-", _)) => Some(rest.into()),
        _ => None,
    }
}

fn date(text: &str, order: &mut Order) -> Option<String> {
    let among = |names: &str, word: &str| names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word));
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && *word != "at") {
        if let Some(index) = among(MONTHS, word) {
            month = Some(index as u16 + 1);
        } else if among(WEEKDAYS, word).is_none() {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
            numbers.push(digits.parse::<u16>().ok()?);
        }
    }
    let [year, month, day] = match (month, &numbers[..]) {
        (Some(month), &[year @ 1000..=9999, day] | &[day, year @ 1000..=9999])
        | (None, &[year @ 1000..=9999, month, day]) => [year, month, day],
        (None, &[first, second, year @ 1000..=9999]) => {
            // No country that parts its dates with full stops puts the month first.
            let shown = match (first, second) {
                (13.., _) => Order::DayFirst,
                (_, 13..) => Order::MonthFirst,
                _ if text.contains('.') => Order::DayFirst,
                _ => Order::Unknown,
            };
            *order = if *order == Order::Unknown { shown } else { *order };
            match *order {
                Order::DayFirst => [year, second, first],
                Order::Unknown if first != second => return None,
                _ => [year, first, second],
            }
        }
        _ => return None,
    };
    Some(format!("{year:04}-{month:02}-{day:02}"))
}
