//! All SQL, each query written once for SQLite and PostgreSQL.
//!
//! It knows nothing of HTTP or of the queue, and decides nothing about a run's life.
//! An organisation's data is reached only through its [`Tenant`], which opens a [`Reader`] or a [`Writer`];
//! each module adds its queries to those two. The few queries that span organisations are on [`Store`].

mod alerts;
mod bundles;
mod channels;
mod column;
mod counts;
mod database;
mod default_criteria;
mod deliveries;
mod error;
mod id;
mod keys;
mod leases;
mod name;
mod notices;
mod orgs;
mod outbox;
mod page;
mod public_url;
mod records;
mod reminders;
mod runs;
mod schedules;
mod tenant;
mod test_versions;
mod vault;

pub use alerts::AlertFilter;
pub use bundles::HashedBundle;
pub use channels::{Address, Channel, ChannelId, ChannelSettings, Destination, Routing};
pub use column::{Json, Timestamp};
pub use counts::Counts;
pub use database::{Location, Store};
pub use deliveries::{Attempt, Delivery, DeliveryId, DeliveryState};
pub use error::{Error, Result};
pub use id::{AlertId, BadId, KeyId, NoticeId, OrgId, RunId, TestId, VersionId};
pub use keys::{Caller, Key, KeySecret, Role};
pub use leases::RunState;
pub use loadline_egress::TargetPolicy;
pub use name::{BadName, Name, Slug};
pub use notices::GivenNotice;
pub use orgs::Org;
pub use page::{Page, Paging};
pub use records::{BaselineSummary, StoredRecord};
pub use runs::{Fingerprint, NewRun, Pinned, RunFilter};
pub use schedules::{Schedule, ScheduleId, ScheduledRun};
pub use tenant::{Reader, Tenant, Writer};
pub use test_versions::{Test, TestVersion};
pub use vault::{Sealed, SecretKey, Vault};
