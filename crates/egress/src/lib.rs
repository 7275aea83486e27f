//! Which addresses an organisation may reach, and the only way out to one.
//!
//! It knows nothing of protocols, runs or storage. Whoever opens a connection for an organisation
//! gets the address from [`Guard::resolve`] and connects to that address, never to the name again.

mod address;
mod guard;
mod policy;

pub use guard::{Error, Guard, Refusal, RefusalReason, addresses_of};
pub use policy::{Allowed, InvalidEntry, Policy, TargetPolicy};
