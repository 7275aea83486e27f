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
#[error("the target policy refuses {host}:{port}: {reason}")]
pub struct Refusal {
    pub host: String,
    /// Not the address, which would tell a tenant what an internal name stands for.
    pub port: u16,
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
        Err(Refusal { host: host.to_owned(), port: address.port(), reason })
    }

    /// The permitted addresses of a name or an IP literal (with or without brackets). Never empty.
    pub async fn resolve(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, Error> {
        // A name that is not listed gets the same answer whether or not it exists.
        let is_unlisted = self.reach == Reach::Listed && !self.allow.iter().any(|entry| entry.names(host));
        let mut addresses = match look_up(host, port).await {
            Err(_) if is_unlisted => Err(Refusal { host: host.to_owned(), port, reason: RefusalReason::NotListed })?,
            addresses => addresses?,
        };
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
    let host = host.as_deref().unwrap_or("127.0.0.1");
    let interfaces = if_addrs::get_if_addrs().map_err(|cause| Error::Lookup { host: host.to_owned(), cause })?;
    let own: Vec<_> = interfaces.iter().map(if_addrs::Interface::ip).collect();
    Ok(with_other_interfaces(look_up(host, port).await?, &own))
}

/// A server on this machine may listen on all of the machine's addresses.
fn with_other_interfaces(mut addresses: Vec<SocketAddr>, own: &[IpAddr]) -> Vec<SocketAddr> {
    if let Some(here) = addresses.iter().find(|address| own.iter().any(|ip| is_same_machine(*ip, address.ip()))) {
        let port = here.port();
        addresses.extend(own.iter().map(|ip| SocketAddr::new(*ip, port)));
    }
    addresses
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_database_on_this_machine_is_guarded_at_each_of_its_addresses() {
        let own = ["127.0.0.1".parse().unwrap(), "10.0.0.5".parse().unwrap()];
        let refuses = |database: &str, target: &str| {
            let guard =
                Guard::new(&TargetPolicy::trusted(), with_other_interfaces(vec![database.parse().unwrap()], &own));
            guard.permits("host", target.parse().unwrap()).is_err()
        };
        assert!(refuses("127.0.0.1:5432", "10.0.0.5:5432") && refuses("10.0.0.5:5432", "[::1]:5432"));
        assert!(!refuses("10.0.0.6:5432", "10.0.0.5:5432") && !refuses("127.0.0.1:5432", "10.0.0.5:80"));
    }
}
