//! The parts of dates and times as recorders write them, taken from the front of some text.

use std::ops::RangeInclusive;

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

#[derive(Clone, Copy)]
pub struct Scan<'a>(pub &'a [u8]);

impl Scan<'_> {
    pub fn one_of(&mut self, choices: &[u8]) -> Option<u8> {
        self.0.first().filter(|byte| choices.contains(byte))?;
        self.0.split_off_first().copied()
    }

    pub fn word(&mut self, word: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(word.as_bytes())?;
        Some(())
    }

    pub fn digits_ahead(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    /// Exactly `digits` digits, of at most nine.
    pub fn number(&mut self, digits: usize) -> Option<i32> {
        let (number, rest) = self.0.split_at_checked(digits)?;
        number.iter().all(u8::is_ascii_digit).then(|| {
            self.0 = rest;
            number.iter().fold(0, |value, digit| 10 * value + i32::from(digit - b'0'))
        })
    }

    /// Three numbers, with the same one of `separators` or nothing between them.
    pub fn triple(&mut self, digits: [usize; 3], separators: &[u8]) -> Option<[i32; 3]> {
        let (first, separator) = (self.number(digits[0])?, self.one_of(separators));
        let second = self.number(digits[1])?;
        (self.one_of(separators) == separator).then_some([first, second, self.number(digits[2])?])
    }

    /// Year first.
    pub fn date(&mut self) -> Option<Date> {
        date(self.triple([4, 2, 2], b"-_./:")?, 1970..=2099)
    }

    /// With seconds, and any fraction of them.
    pub fn time(&mut self) -> Option<Time> {
        let [hour, minute, second] = self.triple([2, 2, 2], b":-_.")?;
        if self.digits_ahead() > 0 {
            return None;
        }
        let mut nanoseconds = 0;
        if self.one_of(b".").is_some() {
            let digits = self.digits_ahead().min(9);
            nanoseconds = self.number(digits)? * 10i32.pow(9 - digits as u32);
            self.0 = &self.0[self.digits_ahead()..];
        }
        Time::new(hour as i8, minute as i8, second as i8, nanoseconds).ok()
    }

    /// `Z`, or a sign and `H`, `HH`, `HHMM`, `H:MM` or `HH:MM`.
    pub fn offset(&mut self) -> Option<Offset> {
        if self.one_of(b"Z").is_some() {
            return Some(Offset::UTC);
        }
        let sign = if self.one_of(b"+-")? == b'-' { -1 } else { 1 };
        let digits = Some(self.digits_ahead()).filter(|digits| matches!(digits, 1 | 2 | 4))?;
        let hours = self.number(digits.min(2))?;
        let minutes = if digits == 4 || self.one_of(b":").is_some() { self.number(2)? } else { 0 };
        Offset::from_seconds(sign * (3600 * hours + 60 * minutes)).ok().filter(|_| hours <= 14 && minutes < 60)
    }
}

pub fn date([year, month, day]: [i32; 3], years: RangeInclusive<i32>) -> Option<Date> {
    Date::new(year as i16, month as i8, day as i8).ok().filter(|_| years.contains(&year))
}
