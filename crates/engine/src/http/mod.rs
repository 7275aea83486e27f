//! HTTP as a kind of step.

mod connection;
mod cookies;
mod headers;
mod http1;
mod http2;
mod message;
mod oauth;
mod origin;
mod render;
mod session;

use std::cell::RefCell;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use loadline_expr::Answer;
use loadline_metrics::MessageTrace;
use loadline_plan::program::{HttpOptions, HttpVersion};
use tokio::time::Sleep;

use self::cookies::Jar;
pub(crate) use self::cookies::SetCookie;
use self::message::Response;
pub(crate) use self::message::{MAX_BODY, Request, SAMPLE_BODY};
pub(crate) use self::oauth::Tokens;
use self::origin::{Origin, Origins};
pub(crate) use self::render::{encode, render};
pub(crate) use self::session::{Limits, Session};
use crate::Shared;
use crate::exchange::{Exchange, Stopwatch};
use crate::failure::Failure;

/// An exchange whose buffers grew past this is freed rather than kept.
const MAX_SPARE_BYTES: usize = 1 << 20;

/// What the VUs of one thread share.
pub(crate) struct Client {
    shared: Arc<Shared>,
    proxy: Option<Origin>,
    starting_jar: Jar,
    origins: RefCell<Origins>,
    /// Only a VU with a request under way holds buffers, so idle VUs are small.
    #[expect(clippy::vec_box, reason = "an exchange moves in and out for every request")]
    spare: RefCell<Vec<Box<HttpExchange>>>,
}

impl Client {
    pub fn new(shared: Arc<Shared>, cookies: &[SetCookie]) -> Result<Self, Failure> {
        let proxy = shared.program.http.proxy.as_ref().map(Origin::of).transpose()?;
        Ok(Self {
            shared,
            proxy,
            starting_jar: Jar::holding(cookies),
            origins: RefCell::default(),
            spare: RefCell::default(),
        })
    }

    /// A blank exchange. Hand it to [`Self::recycle`] when it has been read.
    pub fn exchange(&self) -> Box<HttpExchange> {
        self.spare.borrow_mut().pop().unwrap_or_else(|| {
            let timer = Box::pin(tokio::time::sleep(Duration::ZERO));
            Box::new(HttpExchange { transfer: Transfer::default(), failure: None, traffic: (0, 0), timer })
        })
    }

    pub fn recycle(&self, mut exchange: Box<HttpExchange>) {
        let Transfer { request, response, wire, .. } = &mut exchange.transfer;
        if wire.capacity() + response.body.capacity() <= MAX_SPARE_BYTES {
            request.clear();
            response.clear();
            self.spare.borrow_mut().push(exchange);
        }
    }

    fn options(&self) -> &HttpOptions {
        &self.shared.program.http
    }

    /// The proxy, if it reads the requests to this origin. All others go through a tunnel.
    fn forwarding_proxy(&self, origin: &Origin) -> Option<&Origin> {
        self.proxy.as_ref().filter(|_| !origin.tls && self.options().version != HttpVersion::Http2)
    }
}

#[derive(Default)]
pub(crate) struct Transfer {
    /// After redirects, the last one.
    pub request: Request,
    response: Response,
    wire: Vec<u8>,
    stopwatch: Stopwatch,
}

pub(crate) struct HttpExchange {
    pub transfer: Transfer,
    failure: Option<Failure>,
    traffic: (u64, u64),
    timer: Pin<Box<Sleep>>,
}

impl HttpExchange {
    pub fn fail_unsent(&mut self, failure: Failure) {
        self.transfer.stopwatch = Stopwatch::start();
        self.failure = Some(failure);
        self.traffic = (0, 0);
    }
}

impl Exchange for HttpExchange {
    fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    fn status(&self) -> Option<u16> {
        self.failure.is_none().then_some(self.transfer.response.status)
    }

    fn stopwatch(&self) -> &Stopwatch {
        &self.transfer.stopwatch
    }

    fn traffic(&self) -> (u64, u64) {
        self.traffic
    }

    fn answer(&self) -> Option<Answer<'_>> {
        let Transfer { response, stopwatch, .. } = &self.transfer;
        self.status().map(|status| Answer::new(Some(status), stopwatch.duration(), &response.headers, &response.body))
    }

    fn messages(&self) -> (MessageTrace, Option<MessageTrace>) {
        (self.transfer.request.trace(), self.failure.is_none().then(|| self.transfer.response.trace()))
    }
}
