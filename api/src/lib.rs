//! The REST API: routes, authentication and the OpenAPI document.
//!
//! It holds no SQL and no rule about runs: it checks who is asking and what they sent, and calls `store` or `runs`.

mod auth;
mod docs;
mod extract;
mod openapi;
mod parameters;
mod probes;
mod problem;
mod routes;
mod server;
mod token;

pub use openapi::document;
pub use server::{Service, serve};

const PREFIX: &str = "/api/v1";
