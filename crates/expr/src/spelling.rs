//! Words that users may spell in several ways: `jsonPath`, `jsonpath` and `json_path` are one word.

/// Equal but for letter case, `_`, `-` and spaces.
pub(crate) fn same_word(a: &str, b: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// Defines an enum that is read from any of its spellings and written with the first.
macro_rules! words {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident as $what:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $first:literal $(| $other:literal)*,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            const SPELLINGS: &[(&str, Self)] = &[$(($first, Self::$variant), $(($other, Self::$variant),)*)+];

            pub(crate) fn spelled(written: &str) -> Option<Self> {
                let known = Self::SPELLINGS.iter().find(|(word, _)| $crate::spelling::same_word(word, written));
                known.map(|(_, variant)| *variant)
            }

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $first,)+
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::ExprError;

            fn from_str(written: &str) -> Result<Self, Self::Err> {
                Self::spelled(written).ok_or_else(|| {
                    $crate::ExprError::new(format!("unknown {} `{written}`", $what))
                        .suggesting(written, [$($first),+].into_iter())
                })
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(|error: $crate::ExprError| {
                    serde::de::Error::custom(error.with_help())
                })
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let spellings: Vec<_> = Self::SPELLINGS.iter().map(|(word, _)| *word).collect();
                schemars::json_schema!({ "type": "string", "enum": spellings })
            }
        }
    };
}

pub(crate) use words;
