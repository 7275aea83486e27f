//! YAML and JSON files as trees that remember where each value was written, and the way from there into typed
//! values. Unlike a plain serde format, reading goes on after an error, so that one pass finds them all.

mod access;
mod json;
mod keys;
mod located;
mod parse;
mod problems;
mod reader;
mod tree;

pub use json::Json;
pub(crate) use keys::nearest;
pub use located::{Located, Place};
pub(crate) use problems::Problems;
pub(crate) use reader::read;
pub(crate) use tree::{Content, Tree};
