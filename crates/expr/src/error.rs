//! What can go wrong when an expression is compiled, and when a template is rendered.

/// A fault in what the user wrote.
#[derive(Debug, Clone, Default, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ExprError {
    pub message: String,
    /// In bytes, from the start of the expression.
    pub offset: Option<usize>,
    /// The name that the scope did not know, if that is the fault.
    pub unknown_variable: Option<String>,
    /// The key of a check or an extractor that holds the fault.
    pub field: Option<&'static str>,
    pub help: Option<String>,
}

impl ExprError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub(crate) fn unknown_variable(name: &str) -> Self {
        Self { unknown_variable: Some(name.to_owned()), ..Self::new(format!("unknown variable `{name}`")) }
    }

    pub(crate) fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    pub(crate) fn in_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    pub(crate) fn or_in_field(self, field: &'static str) -> Self {
        Self { field: self.field.or(Some(field)), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// For where only one line of text can be shown.
    pub(crate) fn with_help(&self) -> String {
        self.help.as_ref().map_or_else(|| self.message.clone(), |help| format!("{self}; {help}"))
    }

    /// Names the nearest of `known`, or all of them if none is near.
    pub(crate) fn suggesting<'a>(self, written: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let written: String = written.chars().take(64).flat_map(char::to_lowercase).collect();
        let nearest = known
            .clone()
            .map(|name| (strsim::damerau_levenshtein(&written, &name.to_lowercase()), name))
            .filter(|(distance, name)| *distance <= name.len().div_ceil(4))
            .min_by_key(|(distance, _)| *distance);
        self.help(match nearest {
            Some((_, name)) => format!("did you mean `{name}`?"),
            None => format!("use one of: {}", known.collect::<Vec<_>>().join(", ")),
        })
    }
}

/// A value does not fit the place that a template gives it. The message never holds the value, which may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the value of {hole} {problem}")]
pub struct RenderError {
    /// As written, with its braces.
    pub hole: String,
    pub problem: &'static str,
}
