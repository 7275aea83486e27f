use crate::{Error, Result};
use reqwest::{Method, RequestBuilder, redirect};
use serde::{Deserialize, de::DeserializeOwned};
use std::time::{Duration, Instant};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Long enough to send the largest data file over a slow line.
const TIMEOUT: Duration = Duration::from_secs(600);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// One key's view of one organisation.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    server: Url,
    org: String,
    key: String,
}

#[derive(Deserialize)]
struct Page<T> {
    items: Vec<T>,
    next: Option<String>,
}

impl Client {
    pub fn new(server: &str, org: &str, key: &str) -> Result<Self> {
        let url = Url::parse(server).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| Error::Url(server.to_owned()))?;
        let base = url.path().trim_end_matches('/').trim_end_matches("/api/v1").to_owned();
        url.set_path(&base);
        // A redirect would turn a POST into a GET.
        let mut http = reqwest::Client::builder().redirect(redirect::Policy::none());
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            http = http.no_proxy();
        }
        let http = http.connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT).build();
        let http = http.map_err(|error| unreachable(&url, &error))?;
        Ok(Self { http, server: url, org: org.to_owned(), key: key.trim().to_owned() })
    }

    pub fn with_org(&self, org: &str) -> Self {
        Self { org: org.to_owned(), ..self.clone() }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.to_owned(), ..self.clone() }
    }

    /// A request under `/api/v1`. Each part of `path` is escaped.
    pub(crate) fn global(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.server.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().extend(["api", "v1"]).extend(path);
        self.http.request(method, url).bearer_auth(&self.key)
    }

    /// A request under `/api/v1/orgs/{org}`.
    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.global(method, &[&["orgs", self.org.as_str()], path].concat())
    }

    /// An empty answer reads as `()`.
    pub(crate) async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let response = request.send().await.map_err(|error| unreachable(&self.server, &error))?;
        let (status, path) = (response.status(), response.url().path().to_owned());
        let body = response.bytes().await.map_err(|error| unreachable(&self.server, &error))?;
        let body: &[u8] = if body.is_empty() { b"null" } else { &body };
        let unexpected = |error: serde_json::Error| Error::Unexpected {
            url: self.server.origin().ascii_serialization() + &path,
            status: status.as_u16(),
            cause: error.to_string(),
        };
        if status.is_success() {
            serde_json::from_slice(body).map_err(unexpected)
        } else {
            Err(serde_json::from_slice(body).map_or_else(unexpected, Error::Refused))
        }
    }

    /// For a request that is safe to repeat: keeps trying through an outage for up to `patience`.
    pub(crate) async fn send_patiently<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        patience: Duration,
    ) -> Result<T> {
        let mut failing_since = None;
        while let Some(attempt) = request.try_clone() {
            match self.send(attempt).await {
                Err(error) if error.may_pass() && failing_since.get_or_insert(Instant::now()).elapsed() < patience => {
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
                answer => return answer,
            }
        }
        // Only a request that could not be built has no copy, and sending it says why.
        self.send(request).await
    }

    /// Every page of a list.
    pub(crate) async fn list<T: DeserializeOwned>(&self, path: &[&str], filter: &[(&str, &str)]) -> Result<Vec<T>> {
        let (mut items, mut cursor) = (Vec::new(), None);
        loop {
            let request = self.request(Method::GET, path).query(filter).query(&[("cursor", &cursor)]);
            let page: Page<T> = self.send(request).await?;
            items.extend(page.items);
            cursor = page.next;
            if cursor.is_none() {
                return Ok(items);
            }
        }
    }
}

fn unreachable(server: &Url, error: &(dyn std::error::Error + 'static)) -> Error {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Error::Unreachable { server: server.origin().ascii_serialization(), cause: root.to_string() }
}
