//! Each variable's value at the start: the test's, under the environment's, under the run's.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use loadline_expr::{Slot, Value, is_variable_name};
use url::Url;

use super::{Compiler, Purpose};
use crate::bundle::CHOSEN_ENV;
use crate::document::nearest;
use crate::model::{Definition, Environment, Json, Located, Place};
use crate::{Diagnostic, Severity};

/// The variable that a URL which starts with `/` is relative to.
pub(super) const BASE: &str = "base";

const SECRET_PARTS: [&str; 9] =
    ["password", "passwd", "passphrase", "secret", "token", "apikey", "credential", "authorization", "privatekey"];
const SECRET_WORDS: [&str; 6] = ["key", "pwd", "pass", "jwt", "auth", "bearer"];
/// As the last word of a name, these say that the variable is only about a secret.
const PLAIN_ENDINGS: [&str; 7] = ["url", "uri", "endpoint", "host", "type", "count", "ttl"];

type Values<'a> = IndexMap<&'a str, Located<Option<Json>>>;

impl<'a> Compiler<'a, '_> {
    pub(super) fn starting_values(&mut self) -> Vec<Option<Value>> {
        let definition = self.definition;
        for name in definition.variables.keys().chain(&self.options.shared) {
            self.check_name(name);
        }
        self.check_environments();
        self.check_run_variables();
        self.check_secret_names();
        let values = self.values(self.environment());
        self.check_values(&values);
        self.check_env_file(&values);
        if self.purpose == Purpose::Validate {
            for environment in definition.environments.values() {
                for (name, value) in given(environment) {
                    self.check_base(name, &value);
                }
            }
        }
        let mut initial = vec![None; self.scope.names.len()];
        for (name, value) in values {
            if let (Some(slot), Some(json)) = (self.scope.names.get(name), &value.value) {
                let is_prefix = name == BASE && self.has_relative_urls;
                initial[slot.index()] =
                    Some(if is_prefix { Value::text(json.text().trim_end_matches('/')) } else { json.value() });
            }
        }
        initial
    }

    pub(super) fn environment(&self) -> Option<&'a Environment> {
        self.definition.environments.get(self.run.environment.as_deref()?)
    }

    /// Whether the environment or the run gives the variable its value.
    pub(super) fn is_overridden(&self, name: &str) -> bool {
        let in_environment = self.environment().and_then(|environment| environment.variables.get(name));
        self.run.variables.contains_key(name) || in_environment.is_some_and(is_given)
    }

    fn values(&self, environment: Option<&'a Environment>) -> Values<'a> {
        let own =
            self.definition.variables.iter().map(|(name, value)| (name.as_str(), name.place.holding(value.clone())));
        let of_run = self
            .run
            .variables
            .iter()
            .map(|(name, value)| (self.variable_meant_by(name), Some(Json::string(value)).into()));
        own.chain(environment.into_iter().flat_map(given)).chain(of_run).collect()
    }

    /// A run may call `base` by the compact style's key for it.
    fn variable_meant_by(&self, name: &'a str) -> &'a str {
        let declared = &self.definition.variables;
        if ["baseURL", "baseUrl"].contains(&name) && !declared.contains_key(name) && declared.contains_key(BASE) {
            BASE
        } else {
            name
        }
    }

    fn check_environments(&mut self) {
        let Definition { environments, variables, .. } = &self.definition.value;
        if let Some(name) = self.run.environment.as_ref().filter(|_| self.environment().is_none()) {
            self.refuse_choice("environment", name, environments.keys().map(|name| name.as_str()));
        }
        for (name, environment) in environments {
            for unknown in environment.variables.keys().filter(|variable| !variables.contains_key(*variable)) {
                let near = self
                    .problems
                    .wants_help()
                    .then(|| nearest(unknown, variables.keys().map(|name| name.as_str())))
                    .flatten();
                let help = near.map_or_else(
                    || "add it to the test's `variables`".to_owned(),
                    |near| format!("did you mean `{near}`?"),
                );
                self.problems.error(
                    unknown.place,
                    format!("an environment can only replace the test's variables, and `{unknown}` is not one"),
                    help,
                );
            }
            if !environment.connections.is_empty() {
                self.problems.warning(name.place, "no step uses a saved connection", "remove `connections`");
            }
        }
    }

    /// Reports a run's option that names something which the test does not have.
    pub(super) fn refuse_choice<'n>(&mut self, option: &str, name: &str, choices: impl Iterator<Item = &'n str>) {
        let noun = option.trim_end_matches('s');
        let choices: indexmap::IndexSet<_> = choices.collect();
        let help = match choices.is_empty() {
            true => "it has none".to_owned(),
            false => format!("it has: {}", choices.into_iter().take(30).collect::<Vec<_>>().join(", ")),
        };
        self.problems.add(Diagnostic::error(option, format!("the test has no {noun} `{name}`")).with_help(help));
    }

    /// A misspelt name would leave the real variable as it is, and could aim the load at the wrong host.
    fn check_run_variables(&mut self) {
        let (declared, run) = (&self.definition.variables, self.run);
        for name in run
            .variables
            .keys()
            .filter(|name| !declared.contains_key(self.variable_meant_by(name)))
            .take(1000)
            .collect::<Vec<_>>()
        {
            let is_used = self.is_used(name);
            let others =
                declared.keys().map(|other| other.as_str()).filter(|other| !run.variables.contains_key(*other));
            let unused = Diagnostic::error(format!("variables.{name}"), format!("the test has no variable `{name}`"));
            match nearest(name, others) {
                _ if is_used => {}
                Some(near) => self.problems.add(unused.with_help(format!("did you mean `{near}`?"))),
                None if !is_variable_name(name) => {
                    self.problems.add(unused.with_help("a name has only letters, digits and `_`"))
                }
                None => self
                    .problems
                    .add(Diagnostic { severity: Severity::Warning, ..unused.with_help("the value is not used") }),
            }
        }
    }

    fn check_values(&mut self, values: &Values<'_>) {
        let mut giving: HashMap<&str, Vec<&str>> = HashMap::new();
        for (environment_name, environment) in &self.definition.environments {
            given(environment).for_each(|(name, _)| giving.entry(name).or_default().push(environment_name));
        }
        for (&name, value) in values {
            self.check_base(name, value);
            self.check_plain(value);
            let read_at = self.scope.names.get(name).and_then(|slot| self.scope.reads.get(&slot).copied());
            if let Some(place) = read_at.filter(|_| value.is_none() && !self.scope.assigned_somewhere.contains(name)) {
                self.refuse_no_value(name, place, giving.remove(name).unwrap_or_default());
            }
        }
    }

    /// An env file whose names are all misspelt would leave the load aimed at the test's own host.
    fn check_env_file(&mut self, values: &Values<'_>) {
        let tree = self.problems.tree;
        let mut given =
            values.iter().filter(|(_, value)| tree.file(value.place).is_some_and(|file| file.starts_with(CHOSEN_ENV)));
        if let Some((_, first)) = given.clone().next()
            && !given.any(|(name, _)| self.is_used(name))
        {
            let help = "compare its names with those of the test's variables";
            self.problems.warning(first.place, "the test uses no value of this env file", help);
        }
    }

    fn is_used(&self, name: &str) -> bool {
        let slot = self.scope.names.get(name);
        slot.is_some_and(|slot| self.scope.reads.contains_key(&slot) || self.scope.mentioned.contains(&slot))
    }

    /// Someone who writes `{{base}}/v1` as a value expects it to be filled in.
    fn check_plain(&mut self, value: &Located<Option<Json>>) {
        let Some(text) = value.as_ref().map(Json::text) else { return };
        if self.has_hole(&text, self.syntax) {
            let help =
                "give it to a scenario or a suite's test, whose variables may hold templates, or use a `set` step";
            self.problems.warning(value.place, "the template in this value is not filled in", help);
        }
    }

    /// `giving` are the environments that have a value for it.
    fn refuse_no_value(&mut self, name: &str, place: Place, giving: Vec<&str>) {
        let help = match giving.as_slice() {
            [] if name == BASE => "set `baseURL` or the variable `base`, or run with `--var base=URL`".to_owned(),
            [] => format!("run with `--var {name}=VALUE`"),
            _ if self.purpose != Purpose::Run => return,
            _ => format!("choose an environment that gives it one: {}", giving.join(", ")),
        };
        self.problems.report(
            self.severity_of_open_choice(),
            place,
            None,
            format!("the variable `{name}` has no value"),
            Some(help),
        );
    }

    /// Of something that is missing now, and that a run can still give.
    pub(super) fn severity_of_open_choice(&self) -> Severity {
        if self.purpose == Purpose::Run { Severity::Error } else { Severity::Warning }
    }

    fn check_base(&mut self, name: &str, value: &Located<Option<Json>>) {
        let Some(text) = value.as_ref().map(Json::text).filter(|_| !self.scope.assigned_somewhere.contains(name))
        else {
            return;
        };
        if self.url_openers.contains(name) && !is_http_url(&text) {
            let message =
                format!("`{name}` opens a URL, so it must be an address that starts with http:// or https://");
            let help = "write it like https://shop.example.com";
            match value.place == Place::default() {
                true => self.problems.add(Diagnostic::error(format!("variables.{name}"), message).with_help(help)),
                false if text.is_empty() => {
                    self.problems.report(self.severity_of_open_choice(), value.place, None, message, Some(help.into()))
                }
                false => self.problems.error(value.place, message, help),
            }
        }
    }

    fn check_secret_names(&mut self) {
        for name in self.definition.secrets.iter().filter(|name| self.scope.names.get(name).is_none()) {
            self.problems.error(
                name.place,
                format!("there is no variable `{name}` to keep secret"),
                "name a variable, an extracted value or a column such as `users.pin`",
            );
        }
    }

    pub(super) fn secrets(&self) -> Vec<Slot> {
        let declared: HashSet<_> = self.definition.secrets.iter().map(|name| name.as_str()).collect();
        let secret = self.scope.names.iter().filter(|(_, name)| declared.contains(name) || sounds_secret(name));
        secret.map(|(slot, _)| slot).collect()
    }
}

fn is_given(value: &Option<Json>) -> bool {
    value.as_ref().is_some_and(|value| *value != Json::default())
}

fn given(environment: &Environment) -> impl Iterator<Item = (&str, Located<Option<Json>>)> {
    let given = environment.variables.iter().filter(|(_, value)| is_given(value));
    given.map(|(name, value)| (name.as_str(), name.place.holding(value.clone())))
}

pub(super) fn is_http_url(text: &str) -> bool {
    text.contains("://") && Url::parse(text).is_ok_and(|url| ["http", "https"].contains(&url.scheme()))
}

fn sounds_secret(name: &str) -> bool {
    let name = name.rsplit('.').next().unwrap_or(name);
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some('_'));
        spaced.extend(letter.to_lowercase());
    }
    let words: Vec<_> = spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let joined = words.concat();
    let has_sign =
        SECRET_PARTS.iter().any(|part| joined.contains(part)) || words.iter().any(|word| SECRET_WORDS.contains(word));
    has_sign && !words.last().is_some_and(|last| PLAIN_ENDINGS.contains(last))
}
