//! Leads runs, and supervises a child process per shard.
//!
//! [`lead`] takes a run through its rounds, for the service and the command line alike. It holds no rule of
//! judging, which is `verdict`'s, and changes no stored state, which is `runs`'.

mod child;
mod control;
mod leader;
mod link;
mod role;
mod shard;
mod tenure;

pub use child::{ChildCommand, shard_main};
pub use control::Control;
pub use leader::{Job, Progress, lead};
pub use link::Launcher;
pub use role::{Settings, work};
pub use tenure::Tenure;
