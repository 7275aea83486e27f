//! Opening a connection, directly or through a proxy, and keeping it for the VU's next request.

use std::rc::Rc;

use futures_util::FutureExt;
use loadline_plan::program::HttpVersion;
use tokio::io::AsyncReadExt;
use tokio_util::either::Either;

use super::message::Response;
use super::origin::Origin;
use super::{Client, http1, http2};
use crate::exchange::{Phase, Stopwatch};
use crate::failure::{Cause, Failure};
use crate::net::{Counted, Stream, Traffic};

const MAX_IDLE: usize = 32;

pub(super) enum Connection {
    Http1(Stream),
    Http2(http2::Sender),
}

impl Connection {
    pub async fn open(
        client: &Client,
        origin: &Origin,
        traffic: &Rc<Traffic>,
        stopwatch: &mut Stopwatch,
    ) -> Result<Self, Failure> {
        stopwatch.enter(Phase::Connecting);
        let first_hop = client.proxy.as_ref().unwrap_or(origin);
        let network = &client.shared.network;
        let mut tcp = network.connect(&first_hop.host, first_hop.port, traffic).await?;
        if let (Some(proxy), None) = (&client.proxy, client.forwarding_proxy(origin)) {
            tunnel(&mut tcp, proxy, origin).await?;
        }
        let (stream, is_http2) = if origin.tls {
            stopwatch.enter(Phase::Tls);
            let tls = network.tls.handshake(&origin.host, tcp).await?;
            let is_http2 = tls.get_ref().1.alpn_protocol() == Some(b"h2");
            if !is_http2 && client.options().version == HttpVersion::Http2 {
                return Err(Cause::Tls.because(format_args!("{} does not offer HTTP/2", origin.host)));
            }
            (Either::Right(tls), is_http2)
        } else {
            (Either::Left(tcp), client.options().version == HttpVersion::Http2)
        };
        Ok(if is_http2 { Self::Http2(http2::handshake(stream).await?) } else { Self::Http1(stream) })
    }
}

async fn tunnel(tcp: &mut Counted, proxy: &Origin, origin: &Origin) -> Result<(), Failure> {
    let Origin { host, port, .. } = origin;
    let target = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let credentials = proxy.authorization.as_ref().map(|value| format!("Proxy-Authorization: {value}\r\n"));
    let request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{}\r\n", credentials.unwrap_or_default());
    let mut response = Response::default();
    let sent = http1::exchange(tcp, &mut request.into_bytes(), false, &mut response, &mut Stopwatch::start()).await;
    sent.map_err(|failure| Cause::Proxy.because(failure.detail))?;
    match response.status {
        200..300 => Ok(()),
        status => Err(Cause::Proxy.because(format_args!("it answered {status} to a tunnel to {target}"))),
    }
}

/// One VU's open connections.
#[derive(Default)]
pub(super) struct Pool(Vec<(Rc<Origin>, Connection)>);

impl Pool {
    /// An HTTP/1.1 connection leaves the pool while it is in use. An HTTP/2 one is shared.
    pub fn take(&mut self, origin: &Origin) -> Option<Connection> {
        loop {
            let index = self.0.iter().rposition(|(known, _)| known.is_same_server(origin))?;
            if let Connection::Http2(sender) = &self.0[index].1 {
                return Some(Connection::Http2(sender.clone()));
            }
            // An idle connection has something to read only if the server has closed it. This takes no system call.
            if let Connection::Http1(mut stream) = self.0.remove(index).1
                && stream.read(&mut [0]).now_or_never().is_none()
            {
                return Some(Connection::Http1(stream));
            }
        }
    }

    pub fn put(&mut self, origin: &Rc<Origin>, connection: Connection) {
        if self.0.len() == MAX_IDLE {
            self.0.remove(0);
        }
        self.0.push((origin.clone(), connection));
    }

    pub fn close(&mut self, origin: &Origin) {
        self.0.retain(|(known, _)| !known.is_same_server(origin));
    }
}
