//! Ids that say what they name (`run_0193…`) and sort by age.

#[derive(Debug, thiserror::Error)]
#[error("expected an id that starts with {0}_")]
pub struct BadId(pub(crate) &'static str);

macro_rules! typed_id {
    ($name:ident, $prefix:literal) => {
        #[derive(
            Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, utoipa::ToSchema,
        )]
        #[serde(try_from = "String", into = "String")]
        #[schema(value_type = String)]
        pub struct $name(uuid::Uuid);

        impl $name {
            pub fn generate() -> Self {
                Self(uuid::Uuid::now_v7())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!($prefix, "_{}"), self.0.simple())
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::BadId;

            fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
                let uuid = text.strip_prefix(concat!($prefix, "_")).and_then(|rest| rest.parse().ok());
                uuid.map(Self).ok_or($crate::BadId($prefix))
            }
        }

        impl TryFrom<String> for $name {
            type Error = $crate::BadId;

            fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.to_string()
            }
        }

        $crate::column::stored_as_text!($name);
    };
}
pub(crate) use typed_id;

typed_id!(OrgId, "org");
typed_id!(KeyId, "key");
typed_id!(TestId, "test");
typed_id!(VersionId, "version");
typed_id!(RunId, "run");
typed_id!(AlertId, "alert");
typed_id!(NoticeId, "notice");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_ids_sort_later_as_text() {
        let ids: Vec<String> = (0..1000).map(|_| RunId::generate().to_string()).collect();
        assert!(ids.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn an_id_parses_only_as_its_own_kind() {
        let id = RunId::generate();
        assert_eq!(id.to_string().parse::<RunId>().unwrap(), id);
        assert!(id.to_string().parse::<AlertId>().is_err());
    }
}
