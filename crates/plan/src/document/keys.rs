//! What to say of a key that does not belong where it is.

use std::collections::{HashMap, HashSet, VecDeque};

use schemars::Schema;
use serde_json::Value;

const OTHER_PROTOCOLS: [&str; 21] = [
    "grpc",
    "websocket",
    "ws",
    "sse",
    "mqtt",
    "amqp",
    "rabbitmq",
    "kafka",
    "redis",
    "sql",
    "mongodb",
    "mongo",
    "db",
    "database",
    "cli",
    "shell",
    "command",
    "stream",
    "browser",
    "tcp",
    "connection",
];

/// Keys that other products define, and why they cannot run here.
pub(super) fn refusal(key: &str) -> Option<(String, &'static str)> {
    match key {
        "llm" => Some(("`llm` tasks are not supported".into(), "call the model's HTTP API in a request")),
        _ if OTHER_PROTOCOLS.contains(&key) => Some((format!("`{key}` is not supported"), "steps can only speak HTTP")),
        _ => None,
    }
}

/// Keys of another style or tool; a key that tells the mapping in which people write them; and what to write there.
const HABITS: [(&[&str], &str, &str); 15] = [
    (&["get", "post", "put", "patch", "delete", "head"], "request", "here, write `request: {method: GET, url: /path}`"),
    (
        &["get", "post", "put", "patch", "delete", "request"],
        "assertions",
        "here, write `http: {method: GET, url: ...}`",
    ),
    (&["request", "http"], "capture", "here, write the method as the key: `get: /path`"),
    (&["think", "sleep", "wait", "pause"], "thinkTime", "here, a pause is `thinkTime`"),
    (&["thinkTime", "sleep", "wait", "pause"], "capture", "here, a pause is `think`"),
    (&["think", "thinkTime", "sleep", "pause"], "assertions", "here, a pause is `wait`"),
    (&["expect", "assert", "assertions"], "thinkTime", "here, write `checks: [status_code == 200]`"),
    (&["assert", "assertions", "status"], "capture", "here, write `expect: [200]`, or `checks`"),
    (&["expect", "assert", "checks"], "assertions", "here, write `assertions: [status_code == 200]`"),
    (&["capture"], "thinkTime", "here, write `extract: {name: $.path}`"),
    (&["extract"], "capture", "here, write `capture: {name: path}`"),
    (&["capture", "extract"], "assertions", "here, values are taken under `response.variables` inside `http`"),
    (&["data", "rows", "cases", "examples"], "table", "a test's rows are its `table`"),
    (&["json"], "body", "write `body: {type: json, content: ...}`"),
    (&["insecure", "insecureSkipTLSVerify", "insecureSkipVerify"], "tls", "write `tls: {insecure: true}`"),
];

/// What the key is called among `fields`, if it comes from another style or tool.
pub(super) fn translation(key: &str, fields: &[&str]) -> Option<&'static str> {
    HABITS.iter().find(|(keys, beside, _)| keys.contains(&key) && fields.contains(beside)).map(|(.., help)| *help)
}

/// The candidate that `word` is most likely a slip for.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let word = fold(word);
    let distances = candidates.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let allowed = (word.len().max(folded.len()) / 3).clamp(1, 3);
        let distance = (word.len().abs_diff(folded.len()) <= allowed).then(|| strsim::osa_distance(&word, &folded))?;
        (distance <= allowed && distance < word.len()).then_some((distance, candidate))
    });
    distances.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// For each key of a file style, the keys that it may stand under, outermost first. The top level is `""`.
pub(super) struct Homes(HashMap<String, Vec<String>>);

impl Homes {
    pub fn new(schema: &Schema) -> Self {
        let mut homes: HashMap<String, Vec<String>> = HashMap::new();
        let mut queue = VecDeque::from([("", schema.as_value())]);
        let mut followed = HashSet::new();
        while let Some((under, part)) = queue.pop_front() {
            for (key, inner) in part["properties"].as_object().into_iter().flatten() {
                homes.entry(key.clone()).or_default().push(under.to_owned());
                queue.push_back((key, inner));
            }
            let reference = part["$ref"].as_str().filter(|target| followed.insert((under, *target)));
            let target = reference.and_then(|target| schema.pointer(target));
            let choices = part["anyOf"].as_array().into_iter().flatten();
            let inner = choices.chain([&part["items"], &part["additionalProperties"]]).chain(target);
            inner.filter(|part| Value::is_object(part)).for_each(|part| queue.push_front((under, part)));
        }
        Self(homes)
    }

    pub fn of(&self, key: &str) -> &[String] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}
