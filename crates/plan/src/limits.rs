//! How large a test may be.

use serde::{Deserialize, Serialize};

const MEBIBYTE: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Limits {
    pub test_file_bytes: usize,
    pub nesting: usize,
    pub steps: usize,
    /// Also for the other files that a test names.
    pub data_file_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { test_file_bytes: 8 * MEBIBYTE, nesting: 64, steps: 5_000, data_file_bytes: 256 * MEBIBYTE }
    }
}

impl Limits {
    /// Hooks are copied into each test and default headers into each request. This bounds the copies.
    pub(crate) fn written_out_bytes(&self) -> usize {
        self.test_file_bytes.saturating_mul(4)
    }

    pub(crate) fn written_out_message(&self) -> String {
        format!(
            "with what its steps share written out, the test is larger than the limit of {}",
            in_mebibytes(self.written_out_bytes())
        )
    }
}

pub(crate) fn in_mebibytes(bytes: usize) -> String {
    format!("{} MiB", bytes as f64 / MEBIBYTE as f64)
}
