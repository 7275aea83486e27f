//! Values that need no variable: who the VU is, the time, and random data from the VU's own generator.

use chrono::{DateTime, SecondsFormat, Utc};
use rand::RngExt;
use rand::distr::{Alphanumeric, SampleString};

use super::Fake;
use crate::cursor::Cursor;
use crate::datum::Datum;
use crate::spelling::same_word;
use crate::{ExprError, Vars};

const MAX_RANDOM_STRING: i64 = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub(super) enum Builtin {
    Vu,
    Iteration,
    Shard,
    Shards,
    Uuid,
    /// Both ends included.
    Integer(i64, i64),
    Letters(usize),
    UnixSeconds,
    UnixMilliseconds,
    Rfc3339,
    Fake(Fake),
}

const PLAIN: [(&str, Builtin); 15] = [
    ("__VU", Builtin::Vu),
    ("__vu", Builtin::Vu),
    ("__ITER", Builtin::Iteration),
    ("__iteration", Builtin::Iteration),
    ("__shard", Builtin::Shard),
    ("__shards", Builtin::Shards),
    // The largest that every JSON reader takes exactly.
    ("__random", Builtin::Integer(0, (1 << 53) - 1)),
    ("__uuid", Builtin::Uuid),
    ("__timestamp", Builtin::Rfc3339),
    ("__unixMilli", Builtin::UnixMilliseconds),
    ("$uuid", Builtin::Uuid),
    ("$guid", Builtin::Uuid),
    ("$timestamp", Builtin::UnixSeconds),
    ("$timestampMs", Builtin::UnixMilliseconds),
    ("$isoTimestamp", Builtin::Rfc3339),
];

/// Room for a number or a UUID, which so need no allocation.
pub(super) struct Scratch {
    number: itoa::Buffer,
    uuid: [u8; uuid::fmt::Hyphenated::LENGTH],
}

impl Default for Scratch {
    fn default() -> Self {
        Self { number: itoa::Buffer::new(), uuid: [0; _] }
    }
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        PLAIN.iter().find(|(known, _)| *known == name).map(|(_, builtin)| *builtin)
    }

    /// Moves only if a built-in value stands there.
    pub fn read(cursor: &mut Cursor<'_>) -> Result<Option<Self>, ExprError> {
        let mut ahead = *cursor;
        let name = ahead.take_while(|next| next.is_alphanumeric() || "$_.".contains(next));
        let fake = name.trim_start_matches('$').strip_prefix("fake.");
        let is = |words: &[&str]| words.iter().any(|word| same_word(word, name));
        let builtin = if let Some(builtin) = Self::named(name) {
            builtin
        } else if is(&["$randInt", "$randomInt", "fake.int", "fake.number"]) {
            match arguments(&mut ahead)?[..] {
                [] if fake.is_some() => Self::Integer(1, 1000),
                [min, max] if min <= max => Self::Integer(min, max),
                [min, max] => return Err(cursor.error(format!("in `{name}`, max {max} is below min {min}"))),
                _ => {
                    return Err(cursor
                        .error(format!("`{name}` takes two whole numbers"))
                        .help("write `$randInt 1 100`"));
                }
            }
        } else if is(&["$randString", "$randomString"]) {
            match arguments(&mut ahead)?[..] {
                [length @ 0..=MAX_RANDOM_STRING] => Self::Letters(length as usize),
                _ => return Err(cursor.error(format!("`{name}` takes a length of at most {MAX_RANDOM_STRING}"))),
            }
        } else if let Some(kind) = fake {
            Self::Fake(Fake::named(kind)?)
        } else if name.starts_with('$') {
            let known = PLAIN.iter().map(|(known, _)| *known).filter(|known| known.starts_with('$'));
            let error = cursor.error(format!("unknown function `{name}`"));
            return Err(error.suggesting(name, known.chain(["$randInt", "$randString"])));
        } else {
            return Ok(None);
        };
        *cursor = ahead;
        Ok(Some(builtin))
    }

    pub fn value<'a>(self, vars: &mut Vars, scratch: &'a mut Scratch) -> Datum<'a> {
        let clock = vars.clock;
        let now = || DateTime::<Utc>::from(clock());
        let number = &mut scratch.number;
        match self {
            Self::Vu => Datum::json(number.format(vars.identity.vu)),
            Self::Iteration => Datum::json(number.format(vars.iteration)),
            Self::Shard => Datum::json(number.format(vars.identity.shard)),
            Self::Shards => Datum::json(number.format(vars.identity.shards)),
            Self::Integer(min, max) => Datum::json(number.format(vars.rng().random_range(min..=max))),
            Self::UnixSeconds => Datum::json(number.format(now().timestamp())),
            Self::UnixMilliseconds => Datum::json(number.format(now().timestamp_millis())),
            Self::Rfc3339 => Datum::text(now().to_rfc3339_opts(SecondsFormat::Secs, true)),
            Self::Uuid => Datum::text(&*super::fake::uuid(vars.rng()).hyphenated().encode_lower(&mut scratch.uuid)),
            Self::Letters(length) => Datum::text(Alphanumeric.sample_string(vars.rng(), length)),
            Self::Fake(fake) => fake.value(vars.rng()),
        }
    }
}

/// `1 100` or `(1, 100)`.
fn arguments(cursor: &mut Cursor<'_>) -> Result<Vec<i64>, ExprError> {
    let start = *cursor;
    let written = cursor.take_while(|next| !matches!(next, '|' | '}'));
    let words = written.split([' ', ',', '(', ')']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().map_err(|_| start.error(format!("`{word}` is no whole number")))).collect()
}
