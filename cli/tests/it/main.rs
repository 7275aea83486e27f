//! The binary, used as people use it.

mod commands;
mod service;
mod story;
