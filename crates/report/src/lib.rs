//! Terminal, Markdown, HTML and JUnit views of a run.
//!
//! Each is a function of the run document alone: it opens nothing, and judges nothing. Names and error texts come
//! from users and targets, so every view escapes them for its own medium.

mod html;
mod junit;
mod markdown;
mod overview;
mod table;
mod tables;
mod terminal;
mod text;
mod trace;

pub use html::html;
pub use junit::junit;
pub use markdown::markdown;
pub use terminal::terminal;
pub use text::printable;
pub use trace::{TraceDetail, trace};
