//! Durations as Go writes them, and calendar days.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

const SECOND: i64 = 1_000_000_000;

/// A Go duration, such as `2160h` or `1h30m`. There is no unit for days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Duration {
    pub nanoseconds: i64,
}

impl Duration {
    pub const fn hours(hours: i64) -> Self {
        Self { nanoseconds: hours * 3600 * SECOND }
    }

    pub fn seconds(self) -> i64 {
        self.nanoseconds / SECOND
    }

    /// Accepts what Go's `time.ParseDuration` accepts.
    pub fn parse(text: &str) -> Option<Self> {
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
        let mut total = 0i64;
        if rest == "0" {
            return Some(Self { nanoseconds: 0 });
        }
        loop {
            let in_number = |c: char| c.is_ascii_digit() || c == '.';
            let (number, tail) = rest.split_at_checked(rest.find(|c| !in_number(c))?)?;
            let (unit, tail) = tail.split_at_checked(tail.find(in_number).unwrap_or(tail.len()))?;
            let unit = match unit {
                "ns" => 1,
                "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
                "ms" => 1_000_000,
                "s" => SECOND,
                "m" => 60 * SECOND,
                "h" => 3600 * SECOND,
                _ => return None,
            };
            let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
            if whole.is_empty() && fraction.is_empty() || fraction.contains('.') {
                return None;
            }
            let whole: i64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
            let fraction =
                fraction.bytes().rev().fold(0, |sum, digit| (sum + i64::from(digit - b'0') * unit) / 10);
            total = total.checked_add(whole.checked_mul(unit)?)?.checked_add(fraction)?;
            if tail.is_empty() {
                return Some(Self { nanoseconds: sign * total });
            }
            rest = tail;
        }
    }
}

impl TryFrom<String> for Duration {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text)
            .filter(|duration| duration.nanoseconds >= 0)
            .ok_or("not a Go duration; use the units h, m and s, as in 2160h for 90 days")
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.seconds() {
            _ if self.nanoseconds % SECOND != 0 => write!(f, "{}ns", self.nanoseconds),
            seconds if seconds % 3600 == 0 => write!(f, "{}h", seconds / 3600),
            seconds => write!(f, "{}h{}m{}s", seconds / 3600, seconds / 60 % 60, seconds % 60),
        }
    }
}

/// A Go duration, or a share of the certificate's life such as `30%`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Renewal {
    Before(Duration),
    Share { per_million: i64 },
}

impl Renewal {
    pub fn seconds(self, life: i64) -> i64 {
        match self {
            Self::Before(duration) => duration.seconds(),
            Self::Share { per_million } => life.saturating_mul(per_million) / 1_000_000,
        }
    }
}

impl TryFrom<String> for Renewal {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let Some(percent) = text.strip_suffix('%') else { return text.try_into().map(Self::Before) };
        match percent.parse::<f64>() {
            Ok(percent) if percent > 0.0 && percent < 100.0 => {
                Ok(Self::Share { per_million: (percent * 1e4).round().clamp(1.0, 999_999.0) as i64 })
            }
            _ => Err("a share lies between 0% and 100%"),
        }
    }
}

impl fmt::Display for Renewal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Before(duration) => duration.fmt(f),
            Self::Share { per_million } => write!(f, "{}%", *per_million as f64 / 1e4),
        }
    }
}

/// The UTC day of a Unix time. `{:#}` leaves out the dashes.
pub struct Date(pub i64);

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let date = time::OffsetDateTime::from_unix_timestamp(self.0)
            .map_or(time::Date::MAX, time::OffsetDateTime::date);
        let dash = if f.alternate() { "" } else { "-" };
        write!(f, "{:04}{dash}{:02}{dash}{:02}", date.year().max(0), u8::from(date.month()), date.day())
    }
}

/// A day in UTC, written `YYYY-MM-DD`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Day {
    /// Unix time of its first second.
    pub start: i64,
}

impl Day {
    pub fn parse(text: &str) -> Option<Self> {
        // Some YAML tools rewrite a bare date as a timestamp.
        let (year, rest) = text.strip_suffix("T00:00:00Z").unwrap_or(text).split_once('-')?;
        let (month, day) = rest.split_once('-').filter(|_| year.len() == 4 && rest.len() == 5)?;
        let month = month.parse::<u8>().ok()?.try_into().ok()?;
        let date = time::Date::from_calendar_date(year.parse().ok()?, month, day.parse().ok()?).ok()?;
        Some(Self { start: date.midnight().assume_utc().unix_timestamp() })
    }

    pub fn is_over(self, now: i64) -> bool {
        now >= self.start + 24 * 3600
    }
}

impl TryFrom<String> for Day {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a date; write YYYY-MM-DD")
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Date(self.start).fmt(f)
    }
}

macro_rules! serialize_as_text {
    ($($type:ty),+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}
serialize_as_text!(Duration, Renewal, Day);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_in_go() {
        for (text, seconds) in [
            ("0", 0),
            ("2160h", 7_776_000),
            ("1h30m", 5400),
            ("1.5h", 5400),
            (".5m", 30),
            ("+2s", 2),
            ("-2s", -2),
            ("3000ms", 3),
        ] {
            assert_eq!(Duration::parse(text).map(Duration::seconds), Some(seconds), "{text}");
        }
        for text in ["", "90d", "5", "h", ".h", "1h ", "1h5", "1.2.3h", "3000000h", "1H"] {
            assert_eq!(Duration::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_day_holds_until_its_last_second() {
        let day = Day::parse("1970-01-02").unwrap();
        assert!(!day.is_over(2 * 86_400 - 1));
        assert!(day.is_over(2 * 86_400));
        assert!(["2027-02-30", "27-01-01", "2027-1-1", "soon"].iter().all(|text| Day::parse(text).is_none()));
    }
}
