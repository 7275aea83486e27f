//! The sample shop that the demo, the examples and the tests put under load.
//!
//! It knows nothing of Loadline. Each [`Route`] can be slowed down or made to fail, in process or
//! through `/_shop`, and counts its requests.

mod catalogue;
mod control;
mod tools;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::thread::JoinHandle;
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::{App, HttpServer, middleware, web};

use control::State;
pub use control::{Behaviour, Route};
pub use tools::Received;

/// A running shop, on threads of its own. It stops when dropped.
pub struct Shop {
    address: SocketAddr,
    state: web::Data<State>,
    handle: ServerHandle,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Shop {
    /// On a free loopback port.
    pub fn start() -> Self {
        Self::listen((Ipv4Addr::LOCALHOST, 0).into()).expect("a free loopback port")
    }

    pub fn listen(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        let address = listener.local_addr()?;
        let state = web::Data::new(State::default());
        let shared = state.clone();
        let app = move || {
            App::new()
                .app_data(shared.clone())
                .app_data(web::PayloadConfig::new(32 << 20))
                .wrap(middleware::from_fn(control::behave))
                .configure(catalogue::routes)
                .configure(tools::routes)
                .configure(control::routes)
        };
        let server = HttpServer::new(app).workers(1).disable_signals().keep_alive(Duration::from_secs(75));
        let server = server.client_request_timeout(Duration::ZERO).tcp_nodelay(true).listen(listener)?.run();
        let handle = server.handle();
        let thread = std::thread::spawn(|| actix_web::rt::System::new().block_on(server));
        Ok(Self { address, state, handle, thread: Some(thread) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Without a trailing slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Each answer waits for `delay`, and for a random part of `jitter` more.
    pub fn set_delay(&self, route: Route, delay: Duration, jitter: Duration) {
        self.state.change(route, |behaviour| {
            behaviour.delay_ms = delay.as_secs_f64() * 1e3;
            behaviour.jitter_ms = jitter.as_secs_f64() * 1e3;
        });
    }

    /// Answers at once with this status, or works again.
    pub fn set_failure(&self, route: Route, status: Option<u16>) {
        self.state.change(route, |behaviour| behaviour.fail_with = status);
    }

    /// [`Self::set_failure`] for every route but [`Route::Hooks`], so that the alert still arrives.
    pub fn set_outage(&self, status: Option<u16>) {
        Route::STOREFRONT.into_iter().for_each(|route| self.set_failure(route, status));
    }

    /// Counted on arrival, failed ones too.
    pub fn requests(&self, route: Route) -> u64 {
        self.state.requests(route)
    }

    /// On every route but [`Route::Hooks`].
    pub fn total_requests(&self) -> u64 {
        Route::STOREFRONT.into_iter().map(|route| self.requests(route)).sum()
    }

    /// What `/hooks/…` has accepted, oldest first.
    pub fn hooks(&self) -> Vec<Received> {
        self.state.hooks.received()
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        // The command is sent at once: the future only reports its completion, as the join does.
        drop(self.handle.stop(false));
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
