//! The named files of one test version.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use crate::Limits;

/// The folders that hold the files given with `--env-file` and `--profiles`. As the choice is in the file's name,
/// a bundle means the same on a service as it did on the command line.
pub(crate) const CHOSEN_ENV: &str = "--env-file/";
pub(crate) const CHOSEN_PROFILES: &str = "--profiles/";

/// A test file or a suite's files, with the data, scripts and certificates that they name.
/// Which file is the test follows from what the files hold. A name is only a key: nothing opens it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    files: Arc<Named>,
    #[serde(default)]
    limits: Limits,
}

type Named = BTreeMap<String, Arc<[u8]>>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BundleError {
    #[error("a test needs at least one file")]
    Empty,
    #[error("{0:?} is not a file name")]
    BadName(String),
    #[error("two files are named {0:?}")]
    SameName(String),
}

impl Bundle {
    pub fn new<N: AsRef<str>, B: Into<Arc<[u8]>>>(
        files: impl IntoIterator<Item = (N, B)>,
    ) -> Result<Self, BundleError> {
        let mut named = BTreeMap::new();
        for (given, bytes) in files {
            let name = normalise(given.as_ref());
            if name.is_empty() || name.contains(char::is_control) {
                return Err(BundleError::BadName(given.as_ref().to_owned()));
            }
            if named.insert(name.clone(), bytes.into()).is_some() {
                return Err(BundleError::SameName(name));
            }
        }
        if named.is_empty() {
            Err(BundleError::Empty)
        } else {
            Ok(Self { files: Arc::new(named), limits: Limits::default() })
        }
    }

    pub fn single(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { files: Arc::new(BTreeMap::from([(normalise(name), bytes.into())])), limits: Limits::default() }
    }

    /// Reads it under other limits than the usual. They are no part of its hash.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Adds the env file to use in place of any that would be discovered.
    pub fn with_env_file(self, name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.with(format!("{CHOSEN_ENV}{}", file_name(&normalise(name))), bytes.into())
    }

    /// Adds the file of load profiles to use in place of any beside the tests.
    pub fn with_profiles(self, name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.with(format!("{CHOSEN_PROFILES}{}", file_name(&normalise(name))), bytes.into())
    }

    pub(crate) fn with(mut self, name: String, bytes: Arc<[u8]>) -> Self {
        Arc::make_mut(&mut self.files).insert(name, bytes);
        self
    }

    pub fn get(&self, path: &str) -> Option<&Arc<[u8]>> {
        self.files.get(&normalise(path))
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Arc<[u8]>)> {
        self.files.iter().map(|(name, bytes)| (name.as_str(), bytes))
    }

    /// SHA-256 of all names and contents, in hex.
    pub fn hash(&self) -> String {
        hash_parts(self.iter().flat_map(|(name, bytes)| [name.as_bytes(), &bytes[..]]))
    }
}

/// Each part goes in with its length, so that moving a byte from one to the next changes the hash.
pub(crate) fn hash_parts<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}

/// One spelling for each path: forward slashes, and no `.` or inner `..`.
fn normalise(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with('/') && !parts.is_empty() { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// With its closing slash, or empty at the top.
pub(crate) fn folder_of(path: &str) -> &str {
    path.trim_end_matches(|c| c != '/')
}

/// The bundle's name for `path`, as written in the file `from`.
pub(crate) fn beside(from: &str, path: &str) -> String {
    let folder = if path.starts_with('/') { "" } else { folder_of(from) };
    normalise(&format!("{folder}{path}"))
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(name, bytes)| (name, bytes.len()))).finish()
    }
}

fn to_base64<S: Serializer>(files: &Arc<Named>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(files.iter().map(|(name, bytes)| (name, BASE64_STANDARD.encode(bytes))))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Named>, D::Error> {
    let encoded = BTreeMap::<String, String>::deserialize(deserializer)?;
    let files = encoded.into_iter().map(|(name, text)| BASE64_STANDARD.decode(text).map(|bytes| (name, bytes.into())));
    files.collect::<Result<_, _>>().map(Arc::new).map_err(serde::de::Error::custom)
}
