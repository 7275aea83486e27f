//! Tests in every style, from their text to the program and the outline.

mod bundles;
mod compact;
mod data;
mod identity;
mod limits;
mod load;
mod properties;
mod requests;
mod schema;
mod suite;
mod variables;
mod wording;
mod written;
