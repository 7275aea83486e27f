//! Compiles what `loadline-expr` understands, and gives its errors their place in the file.

use std::time::Duration;

use loadline_expr::{
    Check, Condition, Escape, ExprError, Extractor, ExtractorSpec, Scope as _, Script, Slot, Syntax, Template,
    is_variable_name,
};

use super::Compiler;
use super::scope::Reach;
use crate::document::nearest;
use crate::model::{self, Assignments, Code, Json, Located, Pairs, Place, Text, UnknownVariables};
use crate::{Severity, Span};

/// About what a compiled one takes beside its text.
const BYTES_OF_AN_EXPRESSION: usize = 32;

impl Compiler<'_, '_> {
    /// Reports text that is absent from the mapping at `owner`, or empty.
    pub(super) fn require(&mut self, text: &Text, owner: Place, key: &str, help: &str) -> bool {
        let is_missing = text.trim().is_empty();
        if is_missing && text.place == Place::default() {
            self.problems.missing(owner, key, help);
        } else if is_missing {
            self.problems.error(text.place, format!("`{key}` is required"), help);
        }
        !is_missing
    }

    /// A length of time that must be more than none.
    pub(super) fn positive(&mut self, span: Option<&Located<Span>>) -> Option<Duration> {
        let span = span?;
        if span.0.is_zero() {
            self.problems.error(span.place, "it must be longer than 0", "write a length of time such as 30s");
        }
        Some(span.0).filter(|length| !length.is_zero())
    }

    /// Counts text that may be compiled many times over. Past the limit, nothing more is compiled.
    pub(super) fn spend(&mut self, bytes: usize, place: Place) -> Option<()> {
        let limits = self.bundle.limits();
        if self.written_out > limits.written_out_bytes() {
            return None;
        }
        self.written_out += bytes + BYTES_OF_AN_EXPRESSION;
        if self.written_out > limits.written_out_bytes() {
            self.problems.error(
                place,
                limits.written_out_message(),
                "use fewer steps, or shorter default headers and scripts",
            );
        }
        self.scope.place = place;
        Some(())
    }

    /// After an error it is empty, so that compiling can go on.
    pub(super) fn template(&mut self, text: &Text, escape: Escape) -> Template {
        self.prefixed_template("", text, escape).unwrap_or_else(|| Template::constant(""))
    }

    pub(super) fn prefixed_template(&mut self, prefix: &str, text: &Text, escape: Escape) -> Option<Template> {
        self.spend(text.len(), text.place)?;
        self.check_spelling_of_holes(text);
        let reach = self.scope.reach;
        if self.options.unknown_variables == Some(UnknownVariables::Empty) && reach == Reach::Earlier {
            self.scope.reach = Reach::Anything;
        }
        let compiled = Template::compile(&format!("{prefix}{text}"), self.syntax, escape, &mut self.scope);
        self.scope.reach = reach;
        for name in std::mem::take(&mut self.scope.unknown) {
            let help = self.help_for_unknown(&name);
            self.problems.warning(text.place, format!("unknown variable `{name}`, which will be empty"), help);
        }
        let in_text =
            |error: ExprError| ExprError { offset: error.offset.map(|at| at.saturating_sub(prefix.len())), ..error };
        self.or_report(compiled.map_err(in_text), text.place)
    }

    /// Whether the text has what would be a hole in `syntax`, around a name that means something here.
    pub(super) fn has_hole(&self, text: &str, syntax: Syntax) -> bool {
        let (opening, closing) = syntax.delimiters();
        let mut holes = text.split(opening).skip(1).filter_map(|rest| Some(rest.split_once(closing)?.0.trim()));
        holes.any(|hole| {
            let name = hole.split(['.', '[', ' ', '|']).next().unwrap_or(hole);
            self.scope.knows(name)
                || self.scope.columns.contains_key(name)
                || ["$", "__", "fake."].iter().any(|start| hole.starts_with(start))
        })
    }

    fn check_spelling_of_holes(&mut self, text: &Text) {
        let (other, message, help) = match self.syntax {
            Syntax::Braces => (Syntax::Dollar, "`${…}` is sent as it is written", "in this style, write `{{name}}`"),
            Syntax::Dollar => (Syntax::Braces, "`{{…}}` is sent as it is written", "in this style, write `${name}`"),
        };
        if self.has_hole(text, other) {
            self.problems.warning(text.place, message, help);
        }
    }

    /// A value of any JSON type, with templates in its text.
    pub(super) fn value(&mut self, json: &Located<Json>) -> Template {
        let escape = if json.is_string() { Escape::Text } else { Escape::Json };
        let template = self.template(&json.place.holding(json.text().into_owned()), escape);
        if template.literal().is_some() { Template::value(json.value()) } else { template }
    }

    pub(super) fn pairs(&mut self, pairs: &Pairs) -> Vec<(Template, Template)> {
        let mut text = |text| self.template(text, Escape::Text);
        pairs.0.iter().map(|pair| (text(&pair.key), text(&pair.value))).collect()
    }

    pub(super) fn assignments(&mut self, assignments: &Assignments) -> Vec<(Slot, Template)> {
        let compiled = assignments.iter().map(|(name, value)| {
            let value = self.value(value);
            (self.assign(name), value)
        });
        compiled.collect()
    }

    pub(super) fn check_name(&mut self, name: &Text) {
        if !is_variable_name(name) {
            let help = "use letters, digits and `_`, and do not start with a digit";
            self.problems.error(name.place, format!("`{name}` cannot be a name"), help);
        }
    }

    pub(super) fn assign(&mut self, name: &Text) -> Slot {
        self.check_name(name);
        self.scope.assign(name)
    }

    pub(super) fn condition(&mut self, text: &Text, has_response: bool) -> Option<Condition> {
        self.spend(text.len(), text.place)?;
        let compiled = Condition::compile(text, &mut self.scope);
        let condition = self.or_report(compiled, text.place)?;
        self.refuse_without_response(condition.reads_answer() && !has_response, text.place);
        Some(condition)
    }

    pub(super) fn check(&mut self, model::Check(spec): &model::Check, has_response: bool) -> Option<Check> {
        self.scope.place = spec.place;
        let compiled = spec.compile(self.syntax, &mut self.scope);
        let check = self.or_report(compiled, spec.place)?;
        self.refuse_without_response(check.reads_answer() && !has_response, spec.place);
        Some(check)
    }

    fn refuse_without_response(&mut self, is_wrong: bool, place: Place) {
        if is_wrong {
            self.problems.error(
                place,
                "there is no response to look at here",
                "extract the value in the step that makes the request, and use the variable",
            );
        }
    }

    pub(super) fn extractor(&mut self, spec: &Located<ExtractorSpec>) -> Option<Extractor> {
        self.scope.place = spec.place;
        let slot = self.scope.names.slot(&spec.var);
        let compiled = spec.compile(slot, self.syntax, &mut self.scope);
        self.assign(&self.problems.field(spec.place, "var").holding(spec.var.clone()));
        self.or_report(compiled, spec.place)
    }

    pub(super) fn script(&mut self, Code(code): &Code, step: &str) -> Option<Script> {
        let (name, source) = match (&code.source, &code.file) {
            (Some(source), None) => (step, source.clone()),
            (None, Some(file)) => (file.as_str(), file.place.holding(self.text_file(file)?)),
            _ => {
                self.problems.error(code.place, "a script has either `source` or a `file`", "give one of the two");
                return None;
            }
        };
        self.spend(source.len(), source.place)?;
        for name in Script::assigned_names(&source) {
            self.scope.assign(&name);
        }
        let files = Script::file_names(&source);
        for file in &files {
            self.script_file(&source.place.holding(file.clone()));
        }
        // A script looks variables up by name as it runs, so any that it mentions may be read.
        for word in source.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
            if let Some(slot) = self.scope.names.get(word) {
                self.scope.section.read.insert(slot);
                self.scope.mentioned.insert(slot);
            }
        }
        for quoted in source.split(['"', '\'', '`']).filter(|quoted| !files.iter().any(|file| file == quoted)) {
            if quoted.split_once('.').is_some_and(|(_, column)| is_variable_name(column)) {
                self.scope.resolve(quoted);
            }
        }
        self.or_report(Script::compile(name, &source), source.place)
    }

    fn or_report<T>(&mut self, compiled: Result<T, ExprError>, place: Place) -> Option<T> {
        let error = match compiled {
            Ok(compiled) => return Some(compiled),
            Err(error) => error,
        };
        if !self.problems.has_unread_part(place) {
            let place = error.field.map_or(place, |field| self.problems.field(place, field));
            let help = error.help.or_else(|| Some(self.help_for_unknown(error.unknown_variable.as_deref()?)));
            self.problems.report(Severity::Error, place, error.offset, error.message, help);
        }
        None
    }

    fn help_for_unknown(&self, written: &str) -> String {
        let name = written.split('.').next().unwrap_or(written);
        let near = self.problems.wants_help().then(|| nearest(name, self.scope.known())).flatten();
        match near {
            _ if self.scope.columns.contains_key(name) => format!("name a column of the data, as in `{name}.email`"),
            _ if self.scope.assigned_somewhere.contains(name) => "it is set only later, or in another scenario; set it in an earlier step, or give it a value under `variables`".to_owned(),
            Some(near) => format!("did you mean `{near}`?"),
            None => match self.scope.rows.last() {
                Some((row, _)) => format!("if it is a column, write `{row}.{name}`; or else give it a value under `variables`"),
                None => "give it a value under `variables` or in an env file, or extract it in an earlier step".to_owned(),
            },
        }
    }
}
