//! HTTP requests, with the test's defaults filled in.

use std::collections::HashSet;
use std::time::Duration;

use loadline_expr::{Escape, Template};

use super::Compiler;
use super::naming::method;
use super::scope::Reach;
use super::variables::{BASE, is_http_url};
use crate::document::nearest;
use crate::model::{Located, Pair, Place, Request, Text};
use crate::program::{Body, HttpRequest};

const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: u32 = 10;
const USUAL_METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
/// Of WebDAV, caches and newer standards.
const OTHER_METHODS: [&str; 12] =
    ["QUERY", "SEARCH", "REPORT", "PROPFIND", "PROPPATCH", "MKCOL", "COPY", "MOVE", "LOCK", "UNLOCK", "PURGE", "BAN"];

impl Compiler<'_, '_> {
    pub(super) fn request(&mut self, request: &Located<Request>) -> HttpRequest {
        let options = self.options;
        let (url, query) = (self.url(&request.url, request.place, "url"), self.pairs(&request.query));
        let mut headers: Vec<_> = request.headers.0.iter().map(|header| self.header(header)).collect();
        let own_type = request.headers.header("content-type");
        let (body, body_type) = self.body(request.body.as_ref(), own_type.or(options.headers.header("content-type")));
        if let (Some(own), Some(_)) = (own_type, request.body.as_ref().filter(|_| matches!(body, Body::Multipart(_)))) {
            self.problems.error(
                own.place,
                "a multipart body sets its own `Content-Type`, with its boundary",
                "remove the header",
            );
        }
        headers.extend(body_type.filter(|_| own_type.is_none()).map(|value| ("Content-Type".to_owned(), value)));
        let own_auth = request.auth.as_ref().map(|auth| self.auth(auth));

        self.scope.reach = Reach::WholeTest;
        let agent = options.user_agent.clone().map(|value| Pair { key: "User-Agent".to_owned().into(), value });
        let mut taken: HashSet<_> = headers.iter().map(|(name, _)| name.to_ascii_lowercase()).collect();
        taken.extend(own_auth.is_some().then(|| "authorization".to_owned()));
        taken.extend(matches!(body, Body::Multipart(_)).then(|| "content-type".to_owned()));
        let defaults =
            options.headers.0.iter().chain(&agent).filter(|header| !taken.contains(&header.key.to_ascii_lowercase()));
        headers.extend(defaults.map(|header| self.header(header)).collect::<Vec<_>>());
        let default_auth = options.auth.as_ref().filter(|_| request.headers.header("authorization").is_none());
        let auth = own_auth.unwrap_or_else(|| self.auth(default_auth?));
        self.scope.reach = Reach::Earlier;

        let follows = request
            .follow_redirects
            .or(request.max_redirects.map(|_| true))
            .or(options.follow_redirects)
            .unwrap_or(true);
        HttpRequest {
            method: self.method(request),
            url,
            query,
            headers,
            body,
            auth,
            timeout: self.positive(request.timeout.as_ref()).unwrap_or_else(|| self.timeout()),
            max_redirects: if follows {
                request.max_redirects.or(options.max_redirects).unwrap_or(MOST_REDIRECTS)
            } else {
                0
            },
            expected_statuses: vec![(100, 399)],
        }
    }

    pub(super) fn timeout(&mut self) -> Duration {
        self.positive(self.options.timeout.as_ref()).unwrap_or(TIMEOUT)
    }

    fn method(&mut self, request: &Request) -> String {
        let method = method(request);
        if let Some(written) = request
            .method
            .as_ref()
            .filter(|_| !USUAL_METHODS.iter().chain(&OTHER_METHODS).any(|known| *known == method))
        {
            let help = nearest(&method, USUAL_METHODS).map_or_else(
                || format!("use one of: {}", USUAL_METHODS.join(", ")),
                |near| format!("did you mean `{near}`?"),
            );
            self.problems.error(written.place, format!("unknown method `{written}`"), help);
        }
        method
    }

    pub(super) fn url(&mut self, written: &Text, owner: Place, key: &str) -> Template {
        let (opening, closing) = self.syntax.delimiters();
        let url = written.place.holding(written.trim().to_owned());
        let is_relative = url.starts_with('/');
        let prefix = if is_relative { format!("{opening}{BASE}{closing}") } else { String::new() };
        let is_usable =
            self.require(written, owner, key, "give the address, such as https://shop.example.com/api/products");
        if is_relative && !self.scope.knows(BASE) {
            self.problems.error(
                url.place,
                "a URL that starts with `/` needs the variable `base`",
                "add `base` to the variables, or write the whole address",
            );
            return Template::constant("");
        }
        let Some(template) = is_usable.then(|| self.prefixed_template(&prefix, &url, Escape::Url)).flatten() else {
            return Template::constant("");
        };
        self.has_relative_urls |= is_relative;
        let opener = if is_relative {
            Some((BASE, "/"))
        } else {
            url.strip_prefix(opening).and_then(|rest| rest.split_once(closing))
        };
        match opener {
            Some((name, rest)) if rest.is_empty() || rest.starts_with(['/', '?']) => {
                self.url_openers.insert(name.trim().to_owned());
            }
            None if !["1", "a"].iter().any(|filler| is_http_url(&template.filled_with(filler))) => {
                let help = "start it with http:// or https://, or with a variable that holds the address";
                self.problems.error(url.place, "this is not an HTTP address", help);
            }
            _ => {}
        }
        // A link from a response, or a path in a table, may be relative.
        let variable = opener.and_then(|(name, _)| name.trim().split(['.', '[', ' ', '|']).next());
        let is_link = variable.is_some_and(|name| {
            name != BASE && (self.scope.assigned_somewhere.contains(name) || self.scope.columns.contains_key(name))
        });
        match self.scope.names.get(BASE).filter(|_| is_link) {
            Some(base) => template.relative_to(BASE, base),
            None => template,
        }
    }

    fn header(&mut self, Pair { key, value }: &Pair) -> (String, Template) {
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
        {
            self.problems.error(key.place, format!("`{key}` cannot be a header's name"), "use letters, digits and `-`");
        }
        self.spend(key.len(), key.place);
        (key.value.clone(), self.header_value(value))
    }

    pub(super) fn header_value(&mut self, written: &Text) -> Template {
        // A YAML block ends with a line break that nobody means to send.
        let value = written.place.holding(written.trim_end().to_owned());
        if value.contains(|c: char| c.is_control() && c != '\t') {
            self.problems.error(
                value.place,
                "a header cannot hold a line break or another control character",
                "write it on one line",
            );
        }
        self.template(&value, Escape::Text)
    }
}
