//! Why a request got no usable answer.

use std::fmt::Display;
use std::io;

use rustix::io::Errno;

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub cause: Cause,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The request could not be put together, so nothing was sent.
    Invalid,
    Blocked,
    Dns,
    Refused,
    Unreachable,
    Tls,
    Proxy,
    /// The server said that it did not act on the request.
    Unprocessed,
    /// The connection ended before any of the answer came.
    Unanswered,
    Truncated,
    Timeout,
    Malformed,
    TooManyRedirects,
    Token,
    /// This machine ran out of something. The target is not at fault.
    Generator,
}

impl Cause {
    pub fn because(self, detail: impl Display) -> Failure {
        Failure { cause: self, detail: detail.to_string() }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Invalid => "invalid request",
            Self::Blocked => "blocked by the target policy",
            Self::Dns => "name not found",
            Self::Refused => "connection refused",
            Self::Unreachable => "host unreachable",
            Self::Tls => "TLS failed",
            Self::Proxy => "proxy refused",
            Self::Unprocessed | Self::Unanswered => "connection closed without an answer",
            Self::Truncated => "answer cut short",
            Self::Timeout => "timeout",
            Self::Malformed => "malformed answer",
            Self::TooManyRedirects => "too many redirects",
            Self::Token => "no OAuth token",
            Self::Generator => "generator out of resources",
        }
    }
}

impl Failure {
    pub fn of_connecting(error: &io::Error, to: impl Display) -> Self {
        match Errno::from_io_error(error) {
            Some(Errno::MFILE | Errno::NFILE) => {
                Cause::Generator.because("out of file descriptors: raise the limit (ulimit -n) or use fewer VUs")
            }
            Some(Errno::ADDRNOTAVAIL | Errno::ADDRINUSE) => Cause::Generator
                .because(format_args!("no local port or address is left to reach {to}: reuse connections")),
            Some(Errno::NOBUFS | Errno::NOMEM) => Cause::Generator.because("out of memory for sockets"),
            Some(Errno::CONNREFUSED) => Cause::Refused.because(format_args!("nothing listens on {to}")),
            Some(Errno::TIMEDOUT) => Cause::Timeout.because(format_args!("{to} did not accept the connection")),
            _ => Cause::Unreachable.because(format_args!("{to}: {error}")),
        }
    }
}
