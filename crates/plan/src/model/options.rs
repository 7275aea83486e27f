//! Settings for the whole test. Every difference between the file styles is one of them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Auth, Located, Many, Pairs, Pause, Text, mappings};
use crate::Span;

mappings! {
    pub struct Options {
        /// For a whole request, with connecting and redirects: 30s unless given.
        pub timeout: Option<Located<Span>>,
        /// Sent with every request that does not set them itself.
        pub headers: Pairs,
        pub user_agent: Option<Text>,
        /// For every request that has no `auth` or `Authorization` header of its own.
        pub auth: Option<Located<Auth>>,
        pub follow_redirects: Option<bool>,
        /// 10 unless given.
        pub max_redirects: Option<u32>,
        pub http_version: Option<HttpVersion>,
        /// How long a VU keeps a connection.
        #[serde(alias = "keepAlive")]
        pub connection_reuse: Option<Lifetime>,
        /// How long a VU keeps cookies.
        pub cookies: Option<Lifetime>,
        /// Every VU starts with the cookies that setup was given.
        pub share_setup_cookies: Option<bool>,
        /// Steps that read a body still get it.
        #[serde(alias = "discardBodies")]
        pub discard_response_bodies: bool,
        pub tls: Located<Tls>,
        /// An `http://` proxy.
        pub proxy: Option<Text>,
        /// Addresses to use for a `host` or `host:port`, in place of looking it up.
        pub hosts: IndexMap<Text, Many<Text>>,
        /// How long a name's addresses are used for new connections: 1m unless given.
        pub dns_ttl: Option<Span>,
        /// The pause after every request.
        #[serde(alias = "betweenRequests")]
        pub pacing: Option<Pause>,
        /// What ends an iteration early.
        pub end_iteration_on: Option<StopOn>,
        /// How long an extracted value lives.
        pub extracted_values: Option<ValueLifetime>,
        /// Variables that every scenario may use, and that live as long as the VU.
        pub shared: Vec<Text>,
        pub unknown_variables: Option<UnknownVariables>,
        pub templates: Option<Templates>,
        /// How scenarios share a population.
        pub mix: Option<Mix>,
        /// What a step's id is, unless it gives one.
        pub step_ids: Option<StepIds>,
    }

    /// Each certificate and key is a PEM file's name, or its text.
    pub struct Tls {
        /// Trusted beside the machine's own authorities.
        pub ca: Option<Text>,
        /// The client's certificate.
        #[serde(alias = "cert")]
        pub certificate: Option<Text>,
        /// The key of the client's certificate.
        pub key: Option<Text>,
        /// Accepts any certificate from the server.
        #[serde(alias = "insecureSkipVerify")]
        pub insecure: bool,
    }
}

macro_rules! choices {
    ($($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        pub enum $name { #[default] $($variants)* }
    )*};
}

choices! {
    pub enum HttpVersion {
        /// HTTP/2 where TLS negotiates it, else HTTP/1.1.
        Auto,
        #[serde(alias = "1.1", alias = "1")]
        Http1,
        /// Also without TLS.
        #[serde(alias = "2", alias = "h2")]
        Http2,
    }

    pub enum Lifetime {
        #[serde(alias = "true", alias = "on")]
        Vu,
        Iteration,
        #[serde(alias = "false")]
        Off,
    }

    pub enum StopOn {
        Nothing,
        /// A failed check or script.
        FailedCheck,
        /// Those, and a failed request that has no check.
        AnyFailure,
    }

    pub enum ValueLifetime {
        Vu,
        Iteration,
    }

    pub enum UnknownVariables {
        Error,
        /// Empty, with a warning.
        Empty,
    }

    pub enum Templates {
        /// `{{name}}`
        Braces,
        /// `${name}`
        Dollar,
    }

    pub enum Mix {
        /// A VU keeps one scenario for life, and the weights split the population.
        ByWeight,
        /// Each iteration is the next scenario in turn.
        InTurn,
    }

    pub enum StepIds {
        /// Made from the name, and numbered if that is taken.
        Unique,
        /// The name itself, so that steps of one name are measured as one.
        Names,
    }
}
