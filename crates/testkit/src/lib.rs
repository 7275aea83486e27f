//! Real servers on loopback, for tests and benchmarks.
//!
//! It knows nothing of Loadline. Each server has its own folder and a free port, and stops when it
//! is dropped or its process dies. One that cannot start panics with its log: no test is skipped.

mod apt;
mod certificates;
mod mail;
mod nginx;
mod port;
mod postgres;
mod program;
mod redis;
mod server;

pub use certificates::{Certificates, Identity};
pub use mail::{Mail, MailServer, Mailbox};
pub use nginx::{Nginx, NginxOptions};
pub use port::free_port;
pub use postgres::Postgres;
pub use program::Program;
pub use redis::Redis;
