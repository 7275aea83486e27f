//! Names and ids for steps that give none.

use std::collections::{HashMap, HashSet};

use crate::document::Problems;
use crate::model::{Definition, Request, Step, StepIds};

pub(super) struct StepIdentifiers {
    policy: StepIds,
    taken: HashSet<String>,
    /// The number last tried after each stem.
    numbers: HashMap<String, usize>,
}

impl StepIdentifiers {
    pub fn new(definition: &Definition, problems: &mut Problems<'_>) -> Self {
        let mut taken = HashSet::new();
        for id in definition.all_steps().filter_map(|step| step.id.as_ref()).filter(|id| !id.is_empty()) {
            if id.as_str() == crate::criteria::EACH_STEP {
                problems.error(id.place, format!("`{id}` stands for every step in a filter"), "choose another id");
            } else if !taken.insert(id.value.clone()) {
                problems.error(
                    id.place,
                    format!("another step has the id `{id}`"),
                    "an id must be unique within the test",
                );
            }
        }
        Self { policy: definition.options.step_ids.unwrap_or_default(), taken, numbers: HashMap::new() }
    }

    pub fn id_and_name(&mut self, step: &Step) -> (String, String) {
        let id = step.id.as_ref().map(|id| &id.value).filter(|id| !id.is_empty());
        let name = step
            .name
            .as_ref()
            .filter(|name| !name.trim().is_empty())
            .or(id)
            .cloned()
            .unwrap_or_else(|| derived_name(step));
        let id = match self.policy {
            _ if let Some(id) = id => id.clone(),
            StepIds::Names => name.clone(),
            StepIds::Unique => self.unused(slug(&name)),
        };
        (id, name)
    }

    fn unused(&mut self, stem: String) -> String {
        let number = self.numbers.entry(stem.clone()).or_insert(1);
        let mut id = stem.clone();
        while !self.taken.insert(id.clone()) {
            *number += 1;
            id = format!("{stem}_{number}");
        }
        id
    }
}

fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "step".to_owned() } else { words.join("_") }
}

fn derived_name(step: &Step) -> String {
    let word = match step {
        Step { request: Some(request), .. } => return format!("{} {}", method(request), path_pattern(&request.url)),
        Step { script: Some(_), .. } => "script",
        Step { repeat: Some(_), .. } => "loop",
        _ if !step.set.is_empty() => "set",
        _ if !step.parallel.is_empty() => "parallel",
        _ if !step.steps.is_empty() => "group",
        _ if !step.checks.is_empty() => "check",
        _ if !step.record.is_empty() => "record",
        _ => "think",
    };
    word.to_owned()
}

pub(super) fn method(request: &Request) -> String {
    let has_body = request.body.as_ref().is_some_and(|body| body.kind != Some(crate::model::BodyType::None));
    request.method.as_ref().map_or(if has_body { "POST" } else { "GET" }, |method| method.trim()).to_ascii_uppercase()
}

/// The URL's path, with `*` for each segment that differs from one request to the next.
fn path_pattern(url: &str) -> String {
    let before_query = url.split(['?', '#']).next().unwrap_or_default();
    let after_scheme = before_query.split_once("://").map_or(before_query, |(_, rest)| rest);
    let segments = after_scheme.split('/').skip(1).map(|segment| if is_identifier(segment) { "*" } else { segment });
    format!("/{}", segments.collect::<Vec<_>>().join("/"))
}

fn is_identifier(segment: &str) -> bool {
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = segment.len() >= 8 && segment.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_template = segment.contains("{{") || segment.contains("${");
    is_template || (digits > 0 && (digits == segment.len() || is_hex)) || digits >= 4 && segment.len() >= 8
}
