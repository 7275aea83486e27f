//! Compiled HTTP requests, and the options that hold for all of them.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use loadline_expr::Template;
use url::Url;

#[derive(Debug)]
pub struct HttpRequest {
    pub method: String,
    /// Escaped as a URL. It renders to an absolute one.
    pub url: Template,
    /// Appended to the URL. Names and values are plain text, which the engine percent-encodes.
    pub query: Vec<(Template, Template)>,
    /// With the test's default headers and the body's `Content-Type` (but for multipart) already in place.
    /// Names are valid tokens. Values are plain text, which the engine refuses if it would break the header.
    pub headers: Vec<(String, Template)>,
    pub body: Body,
    pub auth: Option<Auth>,
    /// For the whole request, with connecting and redirects.
    pub timeout: Duration,
    /// With 0, a redirect is the answer.
    pub max_redirects: u32,
    /// The statuses that are no failure, as inclusive ranges.
    pub expected_statuses: Vec<(u16, u16)>,
}

#[derive(Debug)]
pub enum Body {
    Empty,
    /// JSON, XML or raw text, escaped to suit.
    Text(Template),
    Bytes(Arc<[u8]>),
    /// Plain text, which the engine percent-encodes.
    Form(Vec<(Template, Template)>),
    Multipart(Vec<Part>),
}

#[derive(Debug)]
pub struct Part {
    pub name: String,
    pub file_name: Option<Template>,
    pub content_type: Option<String>,
    pub content: PartContent,
}

#[derive(Debug)]
pub enum PartContent {
    Text(Template),
    Bytes(Arc<[u8]>),
}

/// Sets `Authorization`. All templates are plain text.
#[derive(Debug)]
pub enum Auth {
    Basic { username: Template, password: Template },
    Bearer(Template),
    OAuth2(Box<ClientCredentials>),
}

/// VUs share a token, which is fetched again before it expires, or after a 401.
#[derive(Debug)]
pub struct ClientCredentials {
    /// Escaped as a URL.
    pub token_url: Template,
    pub client_id: Template,
    pub client_secret: Template,
    /// More form fields, such as `scope` and `audience`.
    pub parameters: Vec<(String, Template)>,
    /// Send the id and secret as form fields, not as basic authentication.
    pub credentials_in_body: bool,
}

#[derive(Debug, Clone)]
pub struct HttpOptions {
    pub version: HttpVersion,
    pub reuse: Reuse,
    pub cookies: Cookies,
    /// VUs start with the cookies that setup was given. Teardown always does.
    pub shares_setup_cookies: bool,
    /// Traces and error samples go without bodies too. Steps that read a body still get it.
    pub discard_bodies: bool,
    pub tls: TlsOptions,
    /// An `http://` proxy, which may hold a user and a password.
    pub proxy: Option<Url>,
    pub hosts: Vec<HostOverride>,
    /// How long a name's addresses are used for new connections before it is looked up again.
    pub dns_ttl: Duration,
    /// For requests that scripts send.
    pub timeout: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HttpVersion {
    /// HTTP/2 where TLS negotiates it, else HTTP/1.1.
    Auto,
    Http1,
    /// Also without TLS.
    Http2,
}

/// How long a VU keeps a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Always,
    WithinIteration,
    Never,
}

/// How long a VU keeps cookies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cookies {
    PerVu,
    PerIteration,
    Off,
}

/// Certificates and keys are PEM.
#[derive(Debug, Clone, Default)]
pub struct TlsOptions {
    /// Trusted beside the machine's own authorities.
    pub ca: Option<Arc<[u8]>>,
    pub identity: Option<TlsIdentity>,
    pub insecure: bool,
}

#[derive(Debug, Clone)]
pub struct TlsIdentity {
    pub certificate: Arc<[u8]>,
    pub key: Arc<[u8]>,
}

/// Connects to `addresses` in place of looking up `host`, which is in lower case.
#[derive(Debug, Clone)]
pub struct HostOverride {
    pub host: String,
    /// Only for this port, if given.
    pub port: Option<u16>,
    /// Each with a port of its own, or the URL's.
    pub addresses: Vec<(IpAddr, Option<u16>)>,
}
