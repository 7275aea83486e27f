//! Keeps secrets out of traces and error samples.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use loadline_expr::Vars;
use loadline_metrics::MessageTrace;
use loadline_plan::program::Program;
use regex::Regex;

use crate::http;

pub(crate) const HIDDEN: &str = "***";

/// Hiding every `1` in a text would hide no secret and make the rest unreadable.
const SHORTEST_SECRET: usize = 3;
/// A cookie or header value is hidden where it stands, and elsewhere only if it is long enough to be a credential.
const SHORTEST_CREDENTIAL: usize = 8;
const CREDENTIAL_HEADERS: [&str; 6] = ["authorization", "api-key", "apikey", "token", "secret", "password"];

/// A field of a query, a form or JSON whose name says that it is a credential. What comes before the value is captured.
static CREDENTIAL_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let name = "(?i-u:password|passwd|secret|token|api[_-]?key)";
    Regex::new(&format!(r#"({name}=)[^&;"'= \r\n][^&;"' \r\n]*|({name}" *: *")(?:[^"\\]|\\.)+"#)).expect("it is valid")
});

#[derive(Default)]
pub(crate) struct Mask(BTreeSet<String>);

impl Mask {
    pub fn learn_variables(&mut self, program: &Program, vars: &Vars) {
        let initial = program.secrets.iter().filter_map(|slot| program.initial.get(slot.index())?.as_ref());
        for value in program.secrets.iter().filter_map(|&slot| vars.get(slot)).chain(initial) {
            self.learn(value.as_str(), SHORTEST_SECRET);
        }
    }

    /// Hides the credentials in a message's URL and headers, and learns them in case a body repeats them.
    pub fn hide_credentials(&mut self, message: &mut MessageTrace) {
        if let Some((start, rest)) = message.line.split_once("://")
            && let Some((user, _)) = rest.split('/').next().and_then(|authority| authority.rsplit_once('@'))
        {
            message.line = format!("{start}://{HIDDEN}{}", &rest[user.len()..]);
        }
        for (name, value) in &mut message.headers {
            let name = name.to_ascii_lowercase();
            if name == "cookie" {
                *value = value.split(';').map(|pair| self.hide_after('=', pair)).collect::<Vec<_>>().join(";");
            } else if name == "set-cookie" {
                let (pair, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
                *value = self.hide_after('=', pair) + attributes;
            } else if CREDENTIAL_HEADERS.iter().any(|ending| name.ends_with(ending)) {
                *value = self.hide_after(if name.ends_with("authorization") { ' ' } else { '\n' }, value);
            }
        }
    }

    pub fn apply(&self, text: &mut String) {
        let mut found: Vec<_> = self.0.iter().filter(|secret| text.contains(*secret)).collect();
        // Longest first, or a secret inside another would leave the rest of that one showing.
        found.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        for secret in found {
            *text = text.replace(secret, HIDDEN);
        }
        *text = CREDENTIAL_FIELD.replace_all(text, format!("${{1}}${{2}}{HIDDEN}")).into_owned();
        // A text that was shortened before it came here may end inside a secret.
        if let Some(kept) = text.strip_suffix('…') {
            let starts = self.0.iter().flat_map(|secret| {
                (SHORTEST_SECRET..secret.len().min(kept.len() + 1)).filter_map(|end| secret.get(..end))
            });
            if let Some(length) = starts.filter(|start| kept.ends_with(start)).map(str::len).max() {
                *text = format!("{}{HIDDEN}…", &kept[..kept.len() - length]);
            }
        }
    }

    /// Hides what follows the separator, or all of it if there is none.
    fn hide_after(&mut self, separator: char, text: &str) -> String {
        let (shown, secret) = text.split_at(text.find(separator).map_or(0, |at| at + 1));
        self.learn(secret, SHORTEST_CREDENTIAL);
        // That a credential is missing is the very thing that a reader needs to see.
        if secret.is_empty() || secret == "Bearer" { text.to_owned() } else { format!("{shown}{HIDDEN}") }
    }

    /// Learns the secret as it stands in plain text, a URL, a JSON string and XML.
    fn learn(&mut self, secret: &str, shortest: usize) {
        if secret.len() >= shortest && !self.0.contains(secret) {
            let mut encoded = Vec::new();
            http::encode(secret.as_bytes(), &mut encoded);
            let json = serde_json::Value::from(secret).to_string();
            let xml = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let quoted_xml = xml.replace('"', "&quot;").replace('\'', "&apos;");
            let in_json = json[1..json.len() - 1].to_owned();
            self.0.extend([
                secret.to_owned(),
                String::from_utf8_lossy(&encoded).into_owned(),
                in_json,
                xml,
                quoted_xml,
            ]);
        }
    }
}
