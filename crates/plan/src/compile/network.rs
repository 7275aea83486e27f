//! How connections are made: TLS, the proxy, host overrides and reuse.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::Compiler;
use crate::model::{self, Lifetime, Text};
use crate::program::{Cookies, HostOverride, HttpOptions, HttpVersion, Reuse, TlsIdentity, TlsOptions};

const DNS_TTL: Duration = Duration::from_secs(60);

impl Compiler<'_, '_> {
    pub(super) fn http_options(&mut self) -> HttpOptions {
        let options = self.options;
        HttpOptions {
            version: match options.http_version.unwrap_or_default() {
                model::HttpVersion::Auto => HttpVersion::Auto,
                model::HttpVersion::Http1 => HttpVersion::Http1,
                model::HttpVersion::Http2 => HttpVersion::Http2,
            },
            reuse: match options.connection_reuse.unwrap_or_default() {
                Lifetime::Vu => Reuse::Always,
                Lifetime::Iteration => Reuse::WithinIteration,
                Lifetime::Off => Reuse::Never,
            },
            cookies: match options.cookies.unwrap_or_default() {
                Lifetime::Vu => Cookies::PerVu,
                Lifetime::Iteration => Cookies::PerIteration,
                Lifetime::Off => Cookies::Off,
            },
            shares_setup_cookies: options.share_setup_cookies.unwrap_or_default(),
            discard_bodies: options.discard_response_bodies,
            tls: self.tls(),
            proxy: options.proxy.as_ref().and_then(|proxy| self.proxy(proxy)),
            hosts: options.hosts.iter().map(|(host, addresses)| self.host_override(host, addresses)).collect(),
            dns_ttl: options.dns_ttl.map_or(DNS_TTL, |ttl| ttl.0),
            timeout: self.timeout(),
        }
    }

    fn tls(&mut self) -> TlsOptions {
        let tls = &self.options.tls;
        match (&tls.certificate, &tls.key) {
            (Some(_), None) => self.problems.missing(tls.place, "key", "a client certificate needs its key"),
            (None, Some(_)) => self.problems.missing(tls.place, "certificate", "a key needs its client certificate"),
            _ => {}
        }
        let mut pem = |written: &Option<Text>, label| self.pem(written.as_ref()?, label);
        let (ca, certificate, key) =
            (pem(&tls.ca, "CERTIFICATE"), pem(&tls.certificate, "CERTIFICATE"), pem(&tls.key, "PRIVATE KEY"));
        let identity = certificate.zip(key).map(|(certificate, key)| TlsIdentity { certificate, key });
        TlsOptions { ca, identity, insecure: tls.insecure }
    }

    fn pem(&mut self, written: &Text, label: &str) -> Option<Arc<[u8]>> {
        let bytes = if written.contains("-----BEGIN") { written.as_bytes().into() } else { self.file(written)? };
        let text = crate::text::decode("", &bytes).unwrap_or_default();
        if !text.contains(&format!("{label}-----")) || text.contains("ENCRYPTED") {
            let help = "convert it with openssl to PEM, without a password";
            self.problems.error(written.place, format!("this is not a PEM {}", label.to_lowercase()), help);
        }
        Some(text.as_bytes().into())
    }

    fn proxy(&mut self, written: &Text) -> Option<Url> {
        let url = Url::parse(written).ok().filter(|url| url.scheme() == "http" && !written.contains('{'));
        if url.is_none() {
            self.problems.error(
                written.place,
                "a proxy is an http:// address, without templates",
                "write it like http://proxy.example.com:3128",
            );
        }
        url
    }

    fn host_override(&mut self, written: &Text, addresses: &[Text]) -> HostOverride {
        let with_port = written.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
        let (host, port) = with_port.unwrap_or((written, None));
        let host = url::Host::parse(host).ok().filter(|_| !host.contains(['*', '{']));
        if host.is_none() || addresses.is_empty() {
            self.problems.error(
                written.place,
                "expected a host or host:port, with its addresses",
                "write it like `shop.example.com: 10.0.0.5`",
            );
        }
        let addresses = addresses.iter().filter_map(|address| {
            let with_port = address.parse::<SocketAddr>().map(|address| (address.ip(), Some(address.port())));
            let parsed = with_port.or_else(|_| address.parse::<IpAddr>().map(|ip| (ip, None)));
            let help = "write it like 10.0.0.5, 10.0.0.5:8443 or [::1]:8443";
            parsed
                .map_err(|_| self.problems.error(address.place, format!("`{address}` is not an IP address"), help))
                .ok()
        });
        HostOverride {
            host: host.map(|host| host.to_string()).unwrap_or_default(),
            port,
            addresses: addresses.collect(),
        }
    }
}
