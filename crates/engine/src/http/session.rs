//! One VU's dealings with servers. Redirects, cookies and timeouts are here once, above both versions of HTTP.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use loadline_plan::program::{Cookies, Reuse};

use super::connection::{Connection, Pool};
use super::cookies::{Jar, SetCookie};
use super::headers::Headers;
use super::message::{Request, Response};
use super::origin::{self, Origin};
use super::{Client, HttpExchange, Transfer, http1, http2};
use crate::exchange::{Phase, Stopwatch};
use crate::failure::{Cause, Failure};
use crate::net::Traffic;

const USER_AGENT: &str = concat!("loadline/", env!("CARGO_PKG_VERSION"));

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub timeout: Duration,
    pub max_redirects: u32,
    /// How much of the response's body to keep.
    pub body: usize,
}

pub(crate) struct Session {
    pool: RefCell<Pool>,
    jar: RefCell<Jar>,
    traffic: Rc<Traffic>,
}

impl Session {
    pub fn new(client: &Client) -> Self {
        Self { pool: RefCell::default(), jar: client.starting_jar.clone().into(), traffic: Rc::default() }
    }

    pub fn keep_cookies_for_handover(&self) {
        self.jar.borrow_mut().received = Some(Vec::new());
    }

    pub fn cookies_for_handover(&self) -> Vec<SetCookie> {
        self.jar.borrow_mut().received.take().unwrap_or_default()
    }

    /// Sends the exchange's request, and leaves the response or the failure in it.
    pub async fn send(&self, client: &Client, exchange: &mut HttpExchange, limits: Limits) {
        let HttpExchange { transfer, timer, .. } = exchange;
        transfer.response.room = limits.body;
        transfer.stopwatch = Stopwatch::start();
        // Moving one timer later is far cheaper than making one for each request.
        timer.as_mut().reset(transfer.stopwatch.started + limits.timeout);
        let result = tokio::select! {
            biased;
            result = self.follow(client, transfer, limits.max_redirects) => result,
            () = timer => Err(Cause::Timeout.because(format_args!("no whole answer within {:?}", limits.timeout))),
        };
        transfer.stopwatch.stop();
        exchange.failure = result.and_then(|()| transfer.response.decompress()).err();
        exchange.traffic = self.traffic.take();
    }

    pub fn end_iteration(&self, client: &Client) {
        let options = client.options();
        if options.reuse != Reuse::Always {
            self.disconnect();
        }
        if options.cookies == Cookies::PerIteration {
            self.jar.replace(client.starting_jar.clone());
        }
    }

    pub fn disconnect(&self) {
        self.pool.take();
    }

    async fn follow(&self, client: &Client, transfer: &mut Transfer, max_redirects: u32) -> Result<(), Failure> {
        let mut origin = client.origins.borrow_mut().locate(&mut transfer.request.url)?;
        if transfer.request.headers.first("user-agent").is_none() {
            transfer.request.headers.push("User-Agent", USER_AGENT)?;
        }
        if client.options().reuse == Reuse::Never {
            // The side that closes first holds the port for a minute, and the generator has fewer to spare.
            transfer.request.headers.push("Connection", "close")?;
        }
        let mut cookies_on_the_way = Headers::default();
        for _ in 0..=max_redirects {
            let own_headers = self.add_credentials(&mut transfer.request, &origin)?;
            self.round_trip(client, &origin, transfer).await?;
            let Transfer { request, response, .. } = transfer;
            if client.options().cookies != Cookies::Off {
                self.jar.borrow_mut().store(&request.url, &response.headers);
            }
            let is_redirect = max_redirects > 0 && matches!(response.status, 301..=303 | 307 | 308);
            let Some(location) = is_redirect.then(|| response.headers.first("location")).flatten() else {
                // An extractor looks for a login's cookie in the last answer, though a redirect set it.
                if !cookies_on_the_way.as_bytes().is_empty() {
                    cookies_on_the_way.extend(response.headers.as_bytes());
                    response.headers = cookies_on_the_way;
                }
                return Ok(());
            };
            response
                .headers
                .values("set-cookie")
                .try_for_each(|cookie| cookies_on_the_way.push("Set-Cookie", cookie))?;
            if let Some(own_headers) = own_headers {
                request.headers = own_headers;
            }
            origin = redirect(client, request, &origin, response, location)?;
        }
        Err(Cause::TooManyRedirects.because(format_args!("more than {max_redirects}")))
    }

    /// Adds what belongs to this hop alone. If there is any, answers the headers as they were.
    fn add_credentials(&self, request: &mut Request, origin: &Origin) -> Result<Option<Headers>, Failure> {
        let cookies = self.jar.borrow().header_for(&request.url, &request.headers);
        let user = origin.authorization.as_ref().filter(|_| request.headers.first("authorization").is_none());
        let own_headers = (cookies.is_some() || user.is_some()).then(|| request.headers.clone());
        if let Some(cookies) = cookies {
            request.headers.remove(&["cookie"]);
            request.headers.push("Cookie", cookies)?;
        }
        if let Some(user) = user {
            request.headers.push("Authorization", user)?;
        }
        Ok(own_headers)
    }

    /// A server may close an idle connection just as it is used again. That is no failure of the target,
    /// so the request goes once more, unless the server may have acted on it.
    async fn round_trip(&self, client: &Client, origin: &Rc<Origin>, transfer: &mut Transfer) -> Result<(), Failure> {
        let mut idle = self.pool.borrow_mut().take(origin);
        loop {
            let was_idle = idle.is_some();
            let connection = match idle.take() {
                Some(connection) => connection,
                None => Box::pin(self.connect(client, origin, &mut transfer.stopwatch)).await?,
            };
            let Err(failure) = self.exchange(client, origin, connection, transfer).await else { return Ok(()) };
            self.pool.borrow_mut().close(origin);
            let is_harmless = failure.cause == Cause::Unprocessed
                || (failure.cause == Cause::Unanswered && transfer.request.is_safe());
            if !(was_idle && is_harmless) {
                return Err(failure);
            }
        }
    }

    async fn connect(
        &self,
        client: &Client,
        origin: &Rc<Origin>,
        stopwatch: &mut Stopwatch,
    ) -> Result<Connection, Failure> {
        let connection = Connection::open(client, origin, &self.traffic, stopwatch).await?;
        if let Connection::Http2(sender) = &connection {
            self.keep(client, origin, Connection::Http2(sender.clone()));
        }
        Ok(connection)
    }

    async fn exchange(
        &self,
        client: &Client,
        origin: &Rc<Origin>,
        connection: Connection,
        transfer: &mut Transfer,
    ) -> Result<(), Failure> {
        let Transfer { request, response, wire, stopwatch } = transfer;
        stopwatch.enter(Phase::Waiting);
        match connection {
            Connection::Http1(mut stream) => {
                http1::encode(request, origin, client.forwarding_proxy(origin), wire);
                if http1::exchange(&mut stream, wire, request.method != "HEAD", response, stopwatch).await? {
                    self.keep(client, origin, Connection::Http1(stream));
                }
                Ok(())
            }
            Connection::Http2(sender) => Box::pin(http2::exchange(sender, request, origin, response, stopwatch)).await,
        }
    }

    fn keep(&self, client: &Client, origin: &Rc<Origin>, connection: Connection) {
        if client.options().reuse != Reuse::Never {
            self.pool.borrow_mut().put(origin, connection);
        }
    }
}

/// Turns the request into the next hop's, as a browser would.
fn redirect(
    client: &Client,
    request: &mut Request,
    from: &Origin,
    response: &Response,
    location: &[u8],
) -> Result<Rc<Origin>, Failure> {
    let next = origin::parse(&request.url)?.join(&String::from_utf8_lossy(location));
    request.url =
        String::from(next.map_err(|error| Cause::Malformed.because(format_args!("bad Location: {error}")))?).into();
    let to = client.origins.borrow_mut().locate(&mut request.url)?;
    if !to.is_same_server(from) {
        request.headers.remove(&["authorization", "cookie", "proxy-authorization", "host"]);
    }
    if matches!((response.status, request.method.as_str()), (301 | 302, "POST") | (303, _)) && request.method != "HEAD"
    {
        "GET".clone_into(&mut request.method);
        request.body.clear();
        request.headers.remove(&["content-type", "content-encoding", "content-language"]);
    }
    Ok(to)
}
