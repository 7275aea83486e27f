//! Rust types kept in the few column types that both databases share.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sqlx::{Any, Database, Decode, Encode, Type, any::AnyTypeInfo, encode::IsNull, error::BoxDynError};
use std::{ops::Add, time::Duration};
use utoipa::ToSchema;

/// Keeps a type in a column of a plainer one, given the conversion each way.
macro_rules! stored_as {
    ($type:ty, $plain:ty, $encode:expr, $decode:expr) => {
        impl sqlx::Type<sqlx::Any> for $type {
            fn type_info() -> sqlx::any::AnyTypeInfo {
                <$plain as sqlx::Type<sqlx::Any>>::type_info()
            }

            fn compatible(other: &sqlx::any::AnyTypeInfo) -> bool {
                <$plain as sqlx::Type<sqlx::Any>>::compatible(other)
            }
        }

        impl sqlx::Encode<'_, sqlx::Any> for $type {
            fn encode_by_ref(
                &self,
                buffer: &mut <sqlx::Any as sqlx::Database>::ArgumentBuffer,
            ) -> std::result::Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                let encode: fn(&$type) -> $plain = $encode;
                <$plain as sqlx::Encode<sqlx::Any>>::encode(encode(self), buffer)
            }
        }

        impl<'r> sqlx::Decode<'r, sqlx::Any> for $type {
            fn decode(
                value: <sqlx::Any as sqlx::Database>::ValueRef<'r>,
            ) -> std::result::Result<Self, sqlx::error::BoxDynError> {
                let decode: fn($plain) -> std::result::Result<$type, sqlx::error::BoxDynError> = $decode;
                decode(<$plain as sqlx::Decode<sqlx::Any>>::decode(value)?)
            }
        }
    };
}
pub(crate) use stored_as;

/// Keeps a type with `Display` and `FromStr` in a TEXT column.
macro_rules! stored_as_text {
    ($type:ty) => {
        $crate::column::stored_as!($type, String, |value| value.to_string(), |text| Ok(text.parse()?));
    };
}
pub(crate) use stored_as_text;

/// A moment, kept as milliseconds since 1970 and shown in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Timestamp(pub DateTime<Utc>);

stored_as!(Timestamp, i64, |time| time.0.timestamp_millis(), |millis| {
    Ok(Timestamp(DateTime::from_timestamp_millis(millis).ok_or("a time is out of range")?))
});

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration)
    }
}

/// A document in a TEXT column. JSON escapes NUL, which PostgreSQL refuses in text, so any user's text is safe in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json<T>(pub T);

impl<T> Type<Any> for Json<T> {
    fn type_info() -> AnyTypeInfo {
        <String as Type<Any>>::type_info()
    }
}

impl<T: Serialize> Encode<'_, Any> for Json<T> {
    fn encode_by_ref(&self, buffer: &mut <Any as Database>::ArgumentBuffer) -> Result<IsNull, BoxDynError> {
        <String as Encode<Any>>::encode(serde_json::to_string(&self.0)?, buffer)
    }
}

impl<'r, T: DeserializeOwned> Decode<'r, Any> for Json<T> {
    fn decode(value: <Any as Database>::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self(serde_json::from_str(<&str as Decode<Any>>::decode(value)?)?))
    }
}

/// The word that JSON has for a variant without fields, so that SQL can name it: `status = 'queued'`.
pub(crate) fn word(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}
