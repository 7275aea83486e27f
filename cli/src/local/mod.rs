//! The commands that work on test files: `run`, `test`, `try`, `validate` and `init`.

mod args;
mod consent;
mod database;
mod faults;
mod files;
mod init;
mod interrupts;
mod live;
mod once;
mod reports;
mod run;
mod server;
mod status;
mod validate;

pub use args::{RunArgs, SharedArgs, TestArgs, ValidateArgs};
pub use init::{InitArgs, init};
pub use run::{run, test, try_once};
pub use status::Status;
pub use validate::validate;
