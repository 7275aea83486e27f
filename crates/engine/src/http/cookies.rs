//! One VU's cookies.

use cookie_store::{CookieStore, RawCookie};

use super::headers::Headers;
use super::origin;

/// Empty, and free, until a server sets a cookie.
#[derive(Default)]
pub(super) struct Jar(Option<Box<CookieStore>>);

impl Jar {
    pub fn store(&mut self, url: &[u8], headers: &Headers) {
        if headers.first("set-cookie").is_some()
            && let Ok(url) = origin::parse(url)
        {
            self.0.get_or_insert_default().store_response_cookies(set_by(headers), &url);
        }
    }

    /// The `Cookie` header to send in place of the request's own, whose cookies win. `None` if the jar adds nothing.
    pub fn header_for(&self, url: &[u8], headers: &Headers) -> Option<String> {
        let store = self.0.as_ref()?;
        let own = headers.values("cookie").map(String::from_utf8_lossy).collect::<Vec<_>>().join("; ");
        let is_overridden = |name: &str| own.split(';').any(|pair| pair.split('=').next().map(str::trim) == Some(name));
        let url = origin::parse(url).ok()?;
        let stored = store.get_request_values(&url).filter(|(name, _)| !is_overridden(name));
        let mut pairs: Vec<String> = stored.map(|(name, value)| format!("{name}={value}")).collect();
        if pairs.is_empty() {
            return None;
        }
        pairs.extend((!own.is_empty()).then_some(own));
        Some(pairs.join("; "))
    }
}

pub(super) fn last_set(headers: &Headers, name: &str) -> Option<String> {
    set_by(headers).filter(|cookie| cookie.name() == name).last().map(|cookie| cookie.value().to_owned())
}

fn set_by(headers: &Headers) -> impl Iterator<Item = RawCookie<'static>> {
    headers.values("set-cookie").filter_map(|line| RawCookie::parse(String::from_utf8_lossy(line).into_owned()).ok())
}
