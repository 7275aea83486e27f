//! The check on the address of every connection.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{is_link_local, is_public, is_same_machine};
use crate::{Allowed, Policy, TargetPolicy};

/// A policy, ready to be asked. Cheap to clone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    reach: Reach,
    allow: Arc<[Allowed]>,
    service_addresses: Arc<[SocketAddr]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Reach {
    Unrestricted,
    Trusted,
    PublicOrListed,
    Listed,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the target policy refuses {host}:{}: {reason}", address.port())]
pub struct Refusal {
    pub host: String,
    /// Left out of the message, which would otherwise tell a tenant what an internal name stands for.
    pub address: SocketAddr,
    pub reason: RefusalReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RefusalReason {
    #[error("link-local addresses are not allowed")]
    LinkLocal,
    #[error("the service's own database and Redis are not allowed")]
    Service,
    #[error("it is not a public address, and the operator has not allowed it for this organisation")]
    NotPublic,
    #[error("the operator has not allowed it for this organisation")]
    NotListed,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("cannot resolve {host}: {cause}")]
    Lookup { host: String, cause: io::Error },
}

impl Guard {
    /// For the command line, where the user reaches whatever their machine does.
    pub fn unrestricted() -> Self {
        Self { reach: Reach::Unrestricted, allow: Arc::default(), service_addresses: Arc::default() }
    }

    /// For an organisation's runs. `service_addresses` are those of the database and Redis.
    pub fn new(policy: &TargetPolicy, service_addresses: Vec<SocketAddr>) -> Self {
        let reach = match policy.policy {
            Policy::Trusted => Reach::Trusted,
            Policy::Verified => Reach::Listed,
        };
        Self { reach, allow: policy.allow.as_slice().into(), service_addresses: service_addresses.into() }
    }

    /// For the same organisation's webhooks, which may also reach any public host.
    #[must_use]
    pub fn for_webhooks(&self) -> Self {
        let reach = if self.reach == Reach::Listed { Reach::PublicOrListed } else { self.reach };
        Self { reach, ..self.clone() }
    }

    /// Whether `address` may be reached. `host` is the name that DNS turned into it: where a test
    /// chose the address itself, pass the address, or a listed name would open every door.
    pub fn permits(&self, host: &str, address: SocketAddr) -> Result<(), Refusal> {
        let is_service = |own: &SocketAddr| own.port() == address.port() && is_same_machine(own.ip(), address.ip());
        let reason = match self.reach {
            Reach::Unrestricted => return Ok(()),
            _ if is_link_local(address.ip()) => RefusalReason::LinkLocal,
            _ if self.service_addresses.iter().any(is_service) => RefusalReason::Service,
            Reach::Trusted => return Ok(()),
            _ if self.allow.iter().any(|entry| entry.covers(host, address)) => return Ok(()),
            Reach::PublicOrListed if is_public(address.ip()) => return Ok(()),
            Reach::PublicOrListed => RefusalReason::NotPublic,
            Reach::Listed => RefusalReason::NotListed,
        };
        Err(Refusal { host: host.to_owned(), address, reason })
    }

    /// The permitted addresses of a name or an IP literal (with or without brackets). Never empty.
    pub async fn resolve(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, Error> {
        let mut addresses = look_up(host, port).await?;
        let mut refusal = None;
        addresses.retain(|address| self.permits(host, *address).map_err(|refused| refusal = Some(refused)).is_ok());
        match refusal {
            Some(refusal) if addresses.is_empty() => Err(refusal.into()),
            _ => Ok(addresses),
        }
    }
}

/// The addresses behind a `postgres://` or `redis://` URL, for [`Guard::new`]. Any other URL has none.
pub async fn addresses_of(url: &str) -> Result<Vec<SocketAddr>, Error> {
    let Ok(url) = Url::parse(url) else { return Ok(Vec::new()) };
    let default_port = match url.scheme() {
        "postgres" | "postgresql" => 5432,
        "redis" | "rediss" => 6379,
        _ => return Ok(Vec::new()),
    };
    let parameter = |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
    let port = parameter("port").and_then(|port| port.parse().ok()).or(url.port()).unwrap_or(default_port);
    let host = parameter("hostaddr").or(parameter("host")).or(url.host_str().map(str::to_owned));
    // A server behind a socket file usually listens on loopback too.
    let host = host.filter(|host| !host.is_empty() && !host.starts_with(['/', '%']));
    look_up(host.as_deref().unwrap_or("127.0.0.1"), port).await
}

async fn look_up(host: &str, port: u16) -> Result<Vec<SocketAddr>, Error> {
    if let Ok(ip) = host.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok(vec![SocketAddr::new(ip, port)]);
    }
    let failed = |cause| Error::Lookup { host: host.to_owned(), cause };
    let addresses: Vec<_> = tokio::net::lookup_host((host, port)).await.map_err(failed)?.collect();
    if addresses.is_empty() {
        return Err(failed(io::Error::other("the name has no address")));
    }
    Ok(addresses)
}
