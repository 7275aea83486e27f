//! When a schedule is due: cron text, read in a time zone.

use chrono::{DateTime, SubsecRound, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule};

const MAX_CRON_BYTES: usize = 500;
const FIELDS: [&str; 6] = [
    "a second (0-59)",
    "a minute (0-59)",
    "an hour (0-23)",
    "a day of the month (1-31)",
    "a month (1-12 or JAN-DEC)",
    "a weekday (0-7 or SUN-SAT)",
];

#[derive(Debug, thiserror::Error)]
pub enum BadTimetable {
    #[error("{0}; write five fields such as `30 2 * * MON-FRI`, or six with seconds first")]
    Cron(String),
    #[error("unknown time zone; write an IANA name such as {suggestion}")]
    Timezone { suggestion: &'static str },
}

#[derive(Debug)]
pub struct Timetable {
    cron: Cron,
    timezone: Tz,
}

impl Timetable {
    pub fn new(cron: &str, timezone: &str) -> Result<Self, BadTimetable> {
        Ok(Self { cron: parse_cron(cron).map_err(BadTimetable::Cron)?, timezone: parse_timezone(timezone)? })
    }

    pub fn timezone(&self) -> &'static str {
        self.timezone.name()
    }

    /// `None` for a date that never comes, such as 30 February.
    pub fn next_after(&self, time: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let local = time.trunc_subsecs(0).with_timezone(&self.timezone);
        self.cron.find_next_occurrence(&local, false).ok().map(|next| next.to_utc())
    }
}

fn parse_cron(text: &str) -> Result<Cron, String> {
    if text.len() > MAX_CRON_BYTES {
        return Err(format!("it is longer than {MAX_CRON_BYTES} bytes"));
    }
    let fields: Vec<_> = text.split_whitespace().collect();
    if !(5..=6).contains(&fields.len()) && !matches!(fields[..], [name] if name.starts_with('@')) {
        return Err(format!("it has {} field{}", fields.len(), if fields.len() == 1 { "" } else { "s" }));
    }
    // `0 2,14 * * *` names times of day, which must happen once on the day of a clock change.
    let parser = CronParser::builder().fixed_time_rule(FixedTimeRule::NoWildcard).sloppy_ranges(true).build();
    parser.parse(text).map_err(|_| {
        // The parser does not say which field it refused, so each is tried among stars.
        let is_refused = |index: &usize| {
            let mut alone = vec!["*"; fields.len()];
            alone[*index] = fields[*index];
            fields.len() > 1 && parser.parse(&alone.join(" ")).is_err()
        };
        match (0..fields.len()).find(is_refused) {
            Some(index) => format!("{:?} is not {}", fields[index], FIELDS[FIELDS.len() - fields.len() + index]),
            None => format!("{text:?} names no times"),
        }
    })
}

fn parse_timezone(text: &str) -> Result<Tz, BadTimetable> {
    let text = text.trim().replace(' ', "_").to_lowercase();
    let find = |fits: &dyn Fn(&str) -> bool| TZ_VARIANTS.into_iter().find(|zone| fits(&zone.name().to_lowercase()));
    find(&|name| name == text).ok_or_else(|| {
        let same_city = find(&|name| name.rsplit('/').next() == text.rsplit('/').next());
        BadTimetable::Timezone { suggestion: same_city.unwrap_or(Tz::Europe__Berlin).name() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use chrono::TimeDelta;

    fn times(cron: &str, timezone: &str, after: &str, count: usize) -> Vec<String> {
        let timetable = Timetable::new(cron, timezone).unwrap();
        let times = std::iter::successors(Some(after.parse().unwrap()), |time| timetable.next_after(*time));
        times.skip(1).take(count).map(|time| time.format("%d %T%.f").to_string()).collect()
    }

    #[test]
    fn five_fields_start_with_minutes_and_six_with_seconds() {
        assert_eq!(times("*/15 * * * *", "UTC", "2027-01-04T10:00:00Z", 2), ["04 10:15:00", "04 10:30:00"]);
        assert_eq!(times("*/15 * * * * *", "utc", "2027-01-04T10:00:14.9Z", 2), ["04 10:00:15", "04 10:00:30"]);
        assert_eq!(times("@daily", "Asia/Kolkata", "2027-01-04T10:00:00Z", 1), ["04 18:30:00"]);
    }

    #[test]
    fn last_days_and_nth_weekdays_are_understood() {
        assert_eq!(times("0 3 L * *", "UTC", "2027-01-04T00:00:00Z", 2), ["31 03:00:00", "28 03:00:00"]);
        assert_eq!(times("0 3 * * sat#1", "UTC", "2027-01-04T00:00:00Z", 1), ["06 03:00:00"]);
    }

    #[test]
    fn a_day_of_the_month_and_a_weekday_are_alternatives() {
        assert_eq!(times("0 0 6 * FRI", "UTC", "2027-01-04T00:00:00Z", 2), ["06 00:00:00", "08 00:00:00"]);
    }

    #[test]
    fn a_time_that_the_clock_skips_runs_at_the_end_of_the_gap() {
        let due = times("30 2 * * *", "Europe/Berlin", "2027-03-27T00:00:00Z", 3);
        assert_eq!(due, ["27 01:30:00", "28 01:00:00", "29 00:30:00"]);
    }

    #[test]
    fn a_time_that_the_clock_repeats_runs_once() {
        let due = times("30 2,14 * * *", "Europe/Berlin", "2027-10-30T20:00:00Z", 3);
        assert_eq!(due, ["31 00:30:00", "31 13:30:00", "01 01:30:00"]);
        assert_eq!(times("30 2 * * *", "Europe/Berlin", "2027-10-31T01:10:00Z", 1), ["01 01:30:00"]);
    }

    #[test]
    fn an_interval_keeps_its_pace_through_every_clock_change_of_a_year() {
        for timezone in ["America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Santiago"] {
            let timetable = Timetable::new("*/30 * * * *", timezone).unwrap();
            let mut time: DateTime<Utc> = "2027-01-01T00:00:00Z".parse().unwrap();
            for _ in 0..365 * 48 {
                assert_eq!(timetable.next_after(time), Some(time + TimeDelta::minutes(30)), "{timezone}");
                time += TimeDelta::minutes(30);
            }
        }
    }

    #[test]
    fn bad_text_is_refused_with_advice() {
        let refusal = |cron, timezone| Timetable::new(cron, timezone).unwrap_err().to_string();
        for cron in ["", "nightly", "* * * *", "0 0 0 * * * 2030", "61 * * * *", "*/0 * * * *", "@reboot", "é * * * *"]
        {
            assert!(refusal(cron, "UTC").contains("write five fields"), "{cron}");
        }
        assert!(refusal("0 24 * * *", "UTC").starts_with("\"24\" is not an hour"));
        assert!(refusal("0 0 0 * * 8", "UTC").starts_with("\"8\" is not a weekday"));
        assert!(refusal("@daily", "new york").ends_with("America/New_York"));
        assert!(times("0 0 30 2 *", "UTC", "2027-01-04T00:00:00Z", 1).is_empty());
    }
}
