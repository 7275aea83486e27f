//! The binary, used as people use it.

mod service;
mod story;
