//! A caller of the REST API, who sees plain HTTP and JSON as an outside program would.

use reqwest::{Method, header::HeaderMap};
use serde_json::{Value, json};
use std::{sync::LazyLock, time::Duration};
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

// Without idle connections, a restarted service is never asked over a dead one.
static HTTP: LazyLock<reqwest::Client> = LazyLock::new(|| {
    reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).timeout(Duration::from_secs(120)).build().unwrap()
});

/// A path such as `tests/shop` is under the user's organisation, `/orgs` is under `/api/v1`, and a URL stands alone.
#[derive(Clone)]
pub struct User {
    server: String,
    pub org: String,
    pub key: String,
    headers: Vec<(String, String)>,
}

impl User {
    pub fn new(server: &str, org: &str, key: &str) -> Self {
        Self { server: server.into(), org: org.into(), key: key.into(), headers: Vec::new() }
    }

    pub fn in_org(&self, org: &str) -> Self {
        Self { org: org.into(), ..self.clone() }
    }

    /// An empty key sends no `Authorization`.
    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut user = self.clone();
        user.headers.push((name.into(), value.into()));
        user
    }

    pub fn new_user(&self, role: &str) -> Self {
        self.with_key(self.post("keys", json!({"name": role, "role": role})).expect(201)["key"].as_str().unwrap())
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, "")
    }

    pub fn delete(&self, path: &str) -> Answer {
        self.send("DELETE", path, "")
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.send("POST", path, body.to_string())
    }

    pub fn put(&self, path: &str, body: Value) -> Answer {
        self.send("PUT", path, body.to_string())
    }

    pub fn send(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Answer {
        let url = match path {
            url if url.starts_with("http://") => url.to_owned(),
            path if path.starts_with('/') => format!("{}/api/v1{path}", self.server),
            path => format!("{}/api/v1/orgs/{}/{path}", self.server, self.org),
        };
        let mut request = HTTP.request(Method::from_bytes(method.as_bytes()).unwrap(), &url).body(body.into());
        if !self.key.is_empty() {
            request = request.bearer_auth(&self.key);
        }
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        RUNTIME.block_on(async {
            let response = request.send().await.unwrap();
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Answer { call: format!("{method} {url}"), status, headers, text: response.text().await.unwrap() }
        })
    }

    /// The `items` of a list.
    #[track_caller]
    pub fn list(&self, path: &str) -> Vec<Value> {
        self.get(path).expect(200)["items"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn save_test(&self, name: &str, definition: Value) {
        let answer = self.put(&format!("tests/{name}"), definition);
        assert!(matches!(answer.status, 200 | 201), "{}", answer.text);
    }

    /// Answers the run's id.
    #[track_caller]
    pub fn start_run(&self, test: &str, options: Value) -> String {
        self.post(&format!("tests/{test}/runs"), options).expect(202)["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn finished_run(&self, id: &str) -> Value {
        let run = self.get(&format!("runs/{id}?wait=90s")).expect(200);
        assert_eq!(run["status"], "finished", "{run}");
        run
    }

    /// Starts a run and waits for its verdict.
    #[track_caller]
    pub fn run(&self, test: &str, options: Value) -> Value {
        self.finished_run(&self.start_run(test, options))
    }
}

pub struct Answer {
    call: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    /// Asserts the status, and answers the body if that is JSON.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}: {}", self.call, self.text);
        if status >= 400 {
            assert_eq!(self.header("content-type"), "application/problem+json", "{}", self.call);
        }
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// Asserts a 422 with a fault at `path`, and answers that fault's message.
    #[track_caller]
    pub fn expect_invalid(&self, path: &str) -> String {
        let problem = self.expect(422);
        let fault = problem["errors"].as_array().unwrap().iter().find(|fault| fault["path"] == path);
        fault.unwrap_or_else(|| panic!("no fault at {path:?}: {problem}"))["message"].as_str().unwrap().to_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
