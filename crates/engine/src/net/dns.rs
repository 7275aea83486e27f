//! From a host name to the addresses that new connections should use.

use std::net::SocketAddr;
use std::time::Duration;

use loadline_egress::Guard;
use loadline_plan::program::{HostOverride, HttpOptions};
use tokio::net::TcpSocket;
use tokio::time::Instant;

use crate::failure::{Cause, Failure};
use crate::keyed::Keyed;

/// A failed lookup is remembered this long, so that a load test does not become one of the name server.
const FAILURE_TTL: Duration = Duration::from_secs(1);

type Lookup = Result<Vec<SocketAddr>, Failure>;

pub(super) struct Resolver {
    guard: Guard,
    overrides: Vec<HostOverride>,
    ttl: Duration,
    names: Keyed<(String, u16), Name>,
}

#[derive(Default)]
struct Name {
    known: Option<(Lookup, Instant)>,
    turn: usize,
}

impl Resolver {
    pub fn new(guard: Guard, options: &HttpOptions) -> Self {
        Self { guard, overrides: options.hosts.clone(), ttl: options.dns_ttl, names: Keyed::default() }
    }

    pub async fn addresses(&self, host: &str, port: u16) -> Lookup {
        let name = self.names.entry((host.to_owned(), port)).await;
        name.lock().await.addresses(Instant::now(), self.ttl, self.look_up(host, port)).await
    }

    async fn look_up(&self, host: &str, port: u16) -> Lookup {
        let matching =
            self.overrides.iter().filter(|entry| entry.host == host && entry.port.is_none_or(|only| only == port));
        let Some(entry) = matching.max_by_key(|entry| entry.port.is_some()) else {
            return self.guard.resolve(host, port).await.map_err(failure_of);
        };
        let addresses = entry.addresses.iter().map(|&(ip, own_port)| SocketAddr::new(ip, own_port.unwrap_or(port)));
        // The test chose these addresses, so the policy judges them and not the name that they stand in for.
        let permitted =
            addresses.map(|address| self.guard.permits(&address.ip().to_string(), address).map(|()| address));
        permitted.collect::<Result<_, _>>().map_err(|refusal| Cause::Blocked.because(refusal))
    }
}

fn failure_of(error: loadline_egress::Error) -> Failure {
    if matches!(error, loadline_egress::Error::Refused(_)) {
        return Cause::Blocked.because(error);
    }
    // The system's resolver reports a lack of descriptors as an unknown name.
    match TcpSocket::new_v4() {
        Err(lack) => Failure::of_connecting(&lack, "the name server"),
        Ok(_) => Cause::Dns.because(error),
    }
}

impl Name {
    /// Awaits `look_up` only when what is known has expired.
    async fn addresses(&mut self, now: Instant, ttl: Duration, look_up: impl Future<Output = Lookup>) -> Lookup {
        let is_fresh = |(lookup, at): &(Lookup, Instant)| now - *at < if lookup.is_ok() { ttl } else { FAILURE_TTL };
        let known = match self.known.take().filter(is_fresh) {
            Some(known) => known,
            None => (look_up.await, now),
        };
        let mut addresses = self.known.insert(known).0.clone()?;
        let first = self.turn % addresses.len().max(1);
        addresses.rotate_left(first);
        self.turn += 1;
        Ok(addresses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TTL: Duration = Duration::from_secs(30);

    async fn first_port(name: &mut Name, now: Instant, ports: &[u16]) -> u16 {
        let answer = ports.iter().map(|&port| SocketAddr::from(([127, 0, 0, 1], port))).collect();
        name.addresses(now, TTL, async { Ok(answer) }).await.unwrap()[0].port()
    }

    #[tokio::test]
    async fn new_connections_take_each_address_in_turn_and_follow_a_change() {
        let (mut name, start) = (Name::default(), Instant::now());
        for expected in [1, 2, 3, 1] {
            assert_eq!(first_port(&mut name, start, &[1, 2, 3]).await, expected);
        }
        assert_eq!(first_port(&mut name, start + TTL / 2, &[9]).await, 2);
        assert_eq!(first_port(&mut name, start + TTL, &[9]).await, 9);
    }

    #[tokio::test]
    async fn a_failed_lookup_is_tried_again_after_a_second() {
        let (mut name, start) = (Name::default(), Instant::now());
        assert!(name.addresses(start, TTL, async { Err(Cause::Dns.because("gone")) }).await.is_err());
        assert!(name.addresses(start, TTL, async { Ok(Vec::new()) }).await.is_err());
        assert_eq!(first_port(&mut name, start + FAILURE_TTL, &[7]).await, 7);
    }
}
