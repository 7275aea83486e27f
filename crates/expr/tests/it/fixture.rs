//! A VU and a response to try expressions on.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use loadline_expr::{
    Answer, Check, CheckSpec, Escape, ExprError, ExtractorSpec, Fields, Identity, Names, RenderError, Syntax, Template,
    Value, Vars,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub struct Vu {
    pub names: Names,
    pub vars: Vars,
}

impl Vu {
    pub fn with(texts: &[(&str, &str)]) -> Self {
        Self::seeded(1, 3, texts)
    }

    pub fn seeded(seed: u64, vu: u64, texts: &[(&str, &str)]) -> Self {
        let mut names = Names::default();
        let initial = texts.iter().map(|(name, text)| (names.slot(name), Some(Value::text(*text))).1).collect();
        let clock = || SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_123);
        Self { names, vars: Vars::new(initial, Identity { vu, shard: 1, shards: 2, seed }, clock) }
    }

    pub fn and_json(mut self, name: &str, json: &str) -> Self {
        self.vars.set(self.names.slot(name), Value::json(json).unwrap());
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.vars.get(self.names.get(name)?).map(Value::as_str)
    }

    pub fn template(&mut self, source: &str, escape: Escape) -> Result<Template, ExprError> {
        let syntax = if source.contains("${") { Syntax::Dollar } else { Syntax::Braces };
        Template::compile(source, syntax, escape, &mut self.names)
    }

    pub fn try_render(&mut self, source: &str, escape: Escape) -> Result<String, RenderError> {
        self.template(source, escape).unwrap().render_string(&mut self.vars)
    }

    pub fn render(&mut self, source: &str, escape: Escape) -> String {
        self.try_render(source, escape).unwrap()
    }

    /// Tells whether the extractor found a value.
    pub fn apply(&mut self, spec: &ExtractorSpec, answer: Option<&Answer<'_>>) -> Result<bool, ExprError> {
        let extractor = spec.compile(self.names.slot(&spec.var), Syntax::Braces, &mut self.names)?;
        Ok(extractor.apply(answer, &mut self.vars))
    }

    /// `spec` needs no `var`.
    pub fn extract(&mut self, mut spec: serde_json::Value, body: &str) -> Result<Option<String>, ExprError> {
        spec["var"] = "found".into();
        let found = self.apply(&serde_json::from_value(spec).unwrap(), Some(&answer(body)))?;
        Ok(found.then(|| self.get("found").unwrap().to_owned()))
    }

    pub fn check(&mut self, spec: serde_json::Value) -> Result<Check, ExprError> {
        serde_json::from_value::<CheckSpec>(spec).unwrap().compile(Syntax::Braces, &mut self.names)
    }
}

pub struct Headers(pub &'static [(&'static str, &'static str)]);

impl Fields for Headers {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| Cow::Borrowed(*value))
    }

    fn cookie(&self, name: &str) -> Option<String> {
        (name == "session").then(|| "s-1".to_owned())
    }

    fn all(&self) -> Vec<(String, String)> {
        self.0.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    }
}

/// A 201 after 120 ms.
pub fn answer(body: &str) -> Answer<'_> {
    let headers =
        &Headers(&[("content-type", "application/json"), ("X-Total", "42"), ("set-cookie", "session=s-1; Path=/")]);
    Answer::new(Some(201), Duration::from_millis(120), headers, body.as_bytes())
}

pub const ORDER: &str = r#"{"id": 9007199254740993123, "state": "PAID", "code": "007", "note": null, "paid": true,
    "total": 12.50, "tags": [], "buyer": {"name": "Ada \"L\"", "first-seen": "2024-02-01"},
    "items": [{"id": 15, "sku": "A-1", "price": 2.5}, {"id": 7, "sku": "B-2", "price": 10}]}"#;

pub fn seeded_cases(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
