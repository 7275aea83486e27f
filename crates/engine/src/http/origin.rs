//! Splits a URL into its server and its path, without parsing the same server twice.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use url::{Host, Position, Url};

use crate::failure::{Cause, Failure};

const REMEMBERED: usize = 32;

/// What may not stand in a request line. All else goes out as the test wrote it.
const FORBIDDEN: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}');

#[derive(Debug)]
pub(crate) struct Origin {
    /// As the URL has it, up to the path.
    written: Vec<u8>,
    pub tls: bool,
    /// A name in ASCII, or an IP address without brackets.
    pub host: String,
    pub port: u16,
    /// For the `Host` header.
    pub authority: String,
    /// From a `user:password@` in the URL.
    pub authorization: Option<String>,
}

impl Origin {
    pub fn of(url: &Url) -> Result<Self, Failure> {
        let (tls, host, port) = match (url.scheme(), url.host(), url.port_or_known_default()) {
            (scheme @ ("http" | "https"), Some(host), Some(port)) => (scheme == "https", host, port),
            _ => return Err(Cause::Invalid.because("the URL must start with http:// or https://")),
        };
        let decoded = |text| percent_decode_str(text).collect::<Vec<u8>>();
        let has_user = !url.username().is_empty() || url.password().is_some();
        Ok(Self {
            written: url[..Position::BeforePath].into(),
            tls,
            host: if let Host::Ipv6(ip) = host { ip.to_string() } else { host.to_string() },
            port,
            authority: url[Position::BeforeHost..Position::AfterPort].to_owned(),
            authorization: has_user
                .then(|| basic(&decoded(url.username()), &decoded(url.password().unwrap_or_default()))),
        })
    }

    pub fn is_same_server(&self, other: &Self) -> bool {
        self.port == other.port && self.tls == other.tls && self.host == other.host
    }

    /// The path and query of a URL that [`Origins::locate`] gave this origin for.
    pub fn target<'a>(&self, url: &'a [u8]) -> &'a [u8] {
        &url[self.written.len()..]
    }
}

/// The value of an `Authorization` header.
pub(crate) fn basic(username: &[u8], password: &[u8]) -> String {
    format!("Basic {}", BASE64_STANDARD.encode([username, b":", password].concat()))
}

pub(crate) fn parse(url: &[u8]) -> Result<Url, Failure> {
    Url::parse(&String::from_utf8_lossy(url)).map_err(|error| Cause::Invalid.because(format_args!("bad URL: {error}")))
}

/// One thread's most recent origins.
#[derive(Default)]
pub(crate) struct Origins(Vec<Rc<Origin>>);

impl Origins {
    /// Finds the URL's origin, and makes the rest fit for a request line.
    pub fn locate(&mut self, url: &mut Vec<u8>) -> Result<Rc<Origin>, Failure> {
        let is_its_origin =
            |origin: &&Rc<Origin>| url.get(origin.written.len()) == Some(&b'/') && url.starts_with(&origin.written);
        let origin = match self.0.iter().find(is_its_origin) {
            Some(origin) => origin.clone(),
            None => self.learn(url)?,
        };
        let needs_care =
            |byte: u8| !byte.is_ascii_graphic() | matches!(byte, b'#' | b'"' | b'<' | b'>' | b'`' | b'{' | b'}');
        if origin.target(url).iter().fold(false, |found, &byte| found | needs_care(byte)) {
            let target = url.split_off(origin.written.len());
            let before_fragment = target.split(|&byte| byte == b'#').next().unwrap_or_default();
            url.extend(percent_encode(before_fragment.trim_ascii_end(), FORBIDDEN).flat_map(str::bytes));
        }
        Ok(origin)
    }

    fn learn(&mut self, url: &mut Vec<u8>) -> Result<Rc<Origin>, Failure> {
        let Some(scheme_end) = memchr::memmem::find(url, b"://") else {
            return Err(Cause::Invalid.because("the URL must start with http:// or https://"));
        };
        let authority = &url[scheme_end + 3..];
        let length = authority.iter().position(|byte| b"/?#\\".contains(byte)).unwrap_or(authority.len());
        let end = scheme_end + 3 + length;
        if url.get(end) != Some(&b'/') {
            url.insert(end, b'/');
        }
        if let Some(known) = self.0.iter().find(|origin| origin.written == url[..end]) {
            return Ok(known.clone());
        }
        let origin = Rc::new(Origin { written: url[..end].into(), ..Origin::of(&parse(&url[..end])?)? });
        self.0.truncate(REMEMBERED - 1);
        self.0.insert(0, origin.clone());
        Ok(origin)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn locate(origins: &mut Origins, url: &str) -> Option<(String, u16, String)> {
        let mut url = url.as_bytes().to_vec();
        let origin = origins.locate(&mut url).ok()?;
        Some((origin.host.clone(), origin.port, String::from_utf8(origin.target(&url).to_vec()).unwrap()))
    }

    #[test]
    fn splits_urls_as_people_write_them() {
        let mut origins = Origins::default();
        for (url, host, port, target) in [
            ("http://shop.test", "shop.test", 80, "/"),
            ("http://shop.test:81?a=1", "shop.test", 81, "/?a=1"),
            ("http://shop.test.other/x", "shop.test.other", 80, "/x"),
            ("HTTPS://Shop.Test/a b/é#top", "shop.test", 443, "/a%20b/%C3%A9"),
            ("http://[::1]:8080/a%2Fb", "::1", 8080, "/a%2Fb"),
            ("http://bücher.test/", "xn--bcher-kva.test", 80, "/"),
        ] {
            assert_eq!(locate(&mut origins, url), Some((host.into(), port, target.into())), "{url}");
        }
        for url in ["/relative", "ftp://shop.test/", "http:///path", "http://shop.test:99999/"] {
            assert_eq!(locate(&mut origins, url), None, "{url}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_path_can_break_the_request_line(path in "(?s).{0,40}") {
            let (host, _, target) = locate(&mut Origins::default(), &format!("http://shop.test/{path}")).unwrap();
            prop_assert_eq!(host, "shop.test");
            prop_assert!(target.starts_with('/') && target.bytes().all(|byte| byte.is_ascii_graphic()));
        }
    }
}
