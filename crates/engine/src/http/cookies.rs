//! One VU's cookies.

use std::rc::Rc;

use cookie_store::{CookieStore, RawCookie};
use serde::{Deserialize, Serialize};
use url::Url;

use super::headers::Headers;
use super::origin;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SetCookie {
    from: Url,
    line: String,
}

#[derive(Default, Clone)]
pub(super) struct Jar {
    /// None until a server sets a cookie. VUs share the one that they start with until they change it.
    store: Option<Rc<CookieStore>>,
    /// Kept only where the cookies are handed on.
    pub received: Option<Vec<SetCookie>>,
}

impl Jar {
    pub fn holding(cookies: &[SetCookie]) -> Self {
        let mut jar = Self::default();
        cookies.iter().for_each(|SetCookie { from, line }| jar.insert(from, line));
        jar
    }

    pub fn store(&mut self, url: &[u8], headers: &Headers) {
        if headers.first("set-cookie").is_some()
            && let Ok(url) = origin::parse(url)
        {
            headers.values("set-cookie").for_each(|line| self.insert(&url, &String::from_utf8_lossy(line)));
        }
    }

    fn insert(&mut self, from: &Url, line: &str) {
        // Like a browser, it passes over a cookie that is malformed, expired or for another domain.
        let _ = Rc::make_mut(self.store.get_or_insert_default()).parse(line, from);
        if let Some(received) = &mut self.received {
            received.push(SetCookie { from: from.clone(), line: line.to_owned() });
        }
    }

    /// The `Cookie` header to send in place of the request's own, whose cookies win. `None` if the jar adds nothing.
    pub fn header_for(&self, url: &[u8], headers: &Headers) -> Option<String> {
        let store = self.store.as_ref()?;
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
    let cookies = headers.values("set-cookie").filter_map(|line| RawCookie::parse(String::from_utf8_lossy(line)).ok());
    cookies.filter(|cookie| cookie.name() == name).last().map(|cookie| cookie.value().to_owned())
}
