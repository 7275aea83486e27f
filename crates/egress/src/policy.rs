//! The target policy as the operator writes it.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Host;
use utoipa::ToSchema;

/// What an organisation's runs and webhooks may reach.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetPolicy {
    pub policy: Policy,
    /// Hosts (`shop.example.com`, `*.example.com`), addresses and ranges (`10.0.0.0/8`). A host or
    /// an address may name a port.
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    pub allow: Vec<Allowed>,
}

impl TargetPolicy {
    pub fn trusted() -> Self {
        Self { policy: Policy::Trusted, allow: Vec::new() }
    }

    pub fn verified() -> Self {
        Self::default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Policy {
    /// Anything but link-local addresses and the service's own database and Redis.
    Trusted,
    /// What the operator listed. Webhooks may also reach any public host.
    #[default]
    Verified,
}

/// One entry of the operator's list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Allowed {
    place: Place,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    Address(IpAddr),
    Range(IpNet),
    Name(String),
    Subdomains(String),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not a host, an address or a range: write it like shop.example.com, *.example.com, 10.0.0.5:8080 or 10.0.0.0/8"
)]
pub struct InvalidEntry(String);

impl Allowed {
    pub(crate) fn covers(&self, host: &str, address: SocketAddr) -> bool {
        let ip = address.ip().to_canonical();
        self.port.is_none_or(|port| port == address.port())
            && match &self.place {
                Place::Address(listed) => *listed == ip,
                Place::Range(range) => range.contains(&ip),
                Place::Name(_) | Place::Subdomains(_) => self.names(host),
            }
    }

    pub(crate) fn names(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        match &self.place {
            Place::Name(name) => host == *name,
            Place::Subdomains(domain) => host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.')),
            Place::Address(_) | Place::Range(_) => false,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        if let Ok(range) = text.parse::<IpNet>() {
            return Some(Self { place: Place::Range(range.trunc()), port: None });
        }
        if let Ok(ip) = text.trim_matches(['[', ']']).parse::<IpAddr>() {
            return Some(Self { place: Place::Address(ip.to_canonical()), port: None });
        }
        if let Ok(address) = text.parse::<SocketAddr>() {
            return Some(Self { place: Place::Address(address.ip().to_canonical()), port: Some(address.port()) });
        }
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) => (host, Some(port.parse().ok()?)),
            None => (text, None),
        };
        let place = match host.strip_prefix("*.") {
            Some(domain) => Place::Subdomains(domain_name(domain)?),
            None => Place::Name(domain_name(host)?),
        };
        Some(Self { place, port })
    }
}

/// Lower case and punycode, as a URL's host is. `10.1` and the like are refused, not guessed at.
fn domain_name(text: &str) -> Option<String> {
    let Host::Domain(name) = Host::parse(text.trim_end_matches('.')).ok()? else { return None };
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    name.split('.').all(is_label).then_some(name)
}

impl FromStr for Allowed {
    type Err = InvalidEntry;

    fn from_str(text: &str) -> Result<Self, InvalidEntry> {
        Self::parse(text.trim()).ok_or_else(|| InvalidEntry(text.to_owned()))
    }
}

impl TryFrom<String> for Allowed {
    type Error = InvalidEntry;

    fn try_from(text: String) -> Result<Self, InvalidEntry> {
        text.parse()
    }
}

impl From<Allowed> for String {
    fn from(allowed: Allowed) -> Self {
        allowed.to_string()
    }
}

impl fmt::Display for Allowed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Address(IpAddr::V6(ip)) if self.port.is_some() => write!(f, "[{ip}]"),
            Place::Address(ip) => write!(f, "{ip}"),
            Place::Range(range) => write!(f, "{range}"),
            Place::Name(name) => f.write_str(name),
            Place::Subdomains(domain) => write!(f, "*.{domain}"),
        }?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}
