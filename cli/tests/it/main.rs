//! The binary, used as people use it.

mod commands;
mod language;
mod service;
mod story;
