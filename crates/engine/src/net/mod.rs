//! Byte streams to a target, for any protocol: names, the target policy, TCP and TLS.

mod counted;
mod dns;
mod tls;

use std::net::SocketAddr;
use std::rc::Rc;

use loadline_egress::Guard;
use loadline_plan::program::HttpOptions;
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use tokio_util::either::Either;

pub(crate) use self::counted::{Counted, Traffic};
use self::dns::Resolver;
pub(crate) use self::tls::Tls;
use crate::Error;
use crate::failure::{Cause, Failure};

pub(crate) type Stream = Either<Counted, Box<TlsStream<Counted>>>;

/// Shared by all threads of a shard.
pub(crate) struct Network {
    resolver: Resolver,
    pub tls: Tls,
}

impl Network {
    pub fn new(options: &HttpOptions, guard: Guard) -> Result<Self, Error> {
        Ok(Self { resolver: Resolver::new(guard, options), tls: Tls::new(&options.tls, options.version)? })
    }

    /// Tries each of the host's permitted addresses, starting with a different one each time.
    pub async fn connect(&self, host: &str, port: u16, traffic: &Rc<Traffic>) -> Result<Counted, Failure> {
        let mut failures: Vec<(SocketAddr, Failure)> = Vec::new();
        for address in self.resolver.addresses(host, port).await? {
            match TcpStream::connect(address).await.and_then(|tcp| tcp.set_nodelay(true).map(|()| tcp)) {
                Ok(tcp) => return Ok(Counted::new(tcp, traffic.clone())),
                Err(error) => failures.push((address, Failure::of_connecting(&error, address))),
            }
        }
        // On a machine without IPv6, what an IPv6 address says hides the real cause.
        let telling = failures.into_iter().min_by_key(|(address, _)| address.is_ipv6());
        Err(telling.map_or_else(|| Cause::Dns.because(format_args!("{host} has no address")), |(_, failure)| failure))
    }
}
