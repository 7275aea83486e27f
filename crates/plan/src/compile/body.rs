//! Request bodies, each escaped as its type needs.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use loadline_expr::{Escape, Template};
use serde::de::IgnoredAny;

use super::Compiler;
use crate::Severity;
use crate::bundle::file_name;
use crate::document::read;
use crate::model::{self, BodyType, Json, Located, Pair, Pairs, Text};
use crate::program::{Body, Part, PartContent};

impl Compiler<'_, '_> {
    /// The body, and the `Content-Type` to send with it in place of a default header.
    /// `declared` is the one that the request's or the test's headers give.
    pub(super) fn body(
        &mut self,
        written: Option<&Located<model::Body>>,
        declared: Option<&Text>,
    ) -> (Body, Option<Template>) {
        let Some(written) = written else { return (Body::Empty, None) };
        let kind = self.body_type(written);
        let declared = written.content_type.as_ref().or(declared);
        let body = match (kind, &written.file, &written.content) {
            (BodyType::None, ..) => Body::Empty,
            (_, Some(file), _) => self.step_file(file).map_or(Body::Empty, |(_, bytes)| Body::Bytes(bytes)),
            (BodyType::Form, _, content) => {
                let fields = content.as_ref().map(|content| self.form_fields(content));
                Body::Form(self.pairs(fields.as_ref().unwrap_or(&written.fields)))
            }
            (BodyType::Multipart, _, content) => {
                let parts: Option<Vec<_>> = content.as_ref().and_then(|content| read(content.place, self.problems));
                Body::Multipart(
                    parts.as_ref().unwrap_or(&written.parts).iter().filter_map(|part| self.part(part)).collect(),
                )
            }
            (_, _, Some(content)) => self.text_body(kind, content, declared),
            _ => Body::Empty,
        };
        let (usual, word) = match kind {
            BodyType::Json => ("application/json", "json"),
            BodyType::Xml => ("application/xml", "xml"),
            BodyType::Form => ("application/x-www-form-urlencoded", "urlencoded"),
            _ => ("", ""),
        };
        // A default header stays if it names this kind of body, such as application/vnd.api+json.
        let is_settled = usual.is_empty() || declared.is_some_and(|declared| declared.to_lowercase().contains(word));
        let own = written.content_type.as_ref().map(|own| self.header_value(own));
        (body, own.or_else(|| (!is_settled).then(|| Template::constant(usual))))
    }

    fn body_type(&mut self, body: &Located<model::Body>) -> BodyType {
        let sources = [
            ("content", body.content.is_some()),
            ("file", body.file.is_some()),
            ("fields", !body.fields.0.is_empty()),
            ("parts", !body.parts.is_empty()),
        ];
        let given: Vec<_> = sources.iter().filter(|(_, is_given)| *is_given).map(|(key, _)| *key).collect();
        let is_structured = body.content.as_ref().is_some_and(|content| content.as_json().starts_with(['{', '[']));
        let kind = match (body.kind, given.as_slice()) {
            (None | Some(BodyType::Raw), _) if is_structured => BodyType::Json,
            (Some(kind), _) => kind,
            (None, ["fields"]) => BodyType::Form,
            (None, ["parts"]) => BodyType::Multipart,
            (None, _) => BodyType::Raw,
        };
        let (key, message, help) = match (kind, given.as_slice()) {
            (_, [first, second, ..]) => (*second, format!("a body has `{first}` or `{second}`, not both"), "keep one"),
            (BodyType::Form, ["fields"]) | (BodyType::Multipart, ["parts"]) => return kind,
            (_, ["fields"]) => (
                "fields",
                "`fields` is for a body of the type `form`".to_owned(),
                "change the type; a multipart body has `parts`",
            ),
            (_, ["parts"]) => (
                "parts",
                "`parts` is for a body of the type `multipart`".to_owned(),
                "change the type; a form has `fields`",
            ),
            (BodyType::Multipart, ["file"]) => {
                ("file", "a multipart body has `parts`".to_owned(), "write `parts: [{name: upload, file: ...}]`")
            }
            (BodyType::Xml, _) if is_structured => {
                ("content", "an XML body is text".to_owned(), "write the XML itself")
            }
            _ => return kind,
        };
        self.problems.error(self.problems.field(body.place, key), message, help);
        BodyType::None
    }

    fn text_body(&mut self, kind: BodyType, content: &Located<Json>, declared: Option<&Text>) -> Body {
        let declares = |word| declared.is_some_and(|declared| declared.to_lowercase().contains(word));
        let text = content.place.holding(content.text().into_owned());
        let escape = match kind {
            BodyType::Json => Escape::Json,
            BodyType::Xml => Escape::Xml,
            _ if declares("json") => Escape::Json,
            _ if declares("xml") => Escape::Xml,
            _ if declares("urlencoded") && text.contains('{') => {
                let fields = self.form_fields(content);
                return Body::Form(self.pairs(&fields));
            }
            _ if declared.is_none() => escape_by_shape(&text),
            _ => Escape::Text,
        };
        let Some(template) = self.prefixed_template("", &text, escape) else { return Body::Empty };
        if kind == BodyType::Json
            && let Err(error) = serde_json::from_str::<IgnoredAny>(&template.filled_with("1"))
        {
            let (severity, message) = match template.literal() {
                Some(_) => (Severity::Error, format!("the body is not valid JSON: {error}")),
                None => (Severity::Warning, "the body does not look like valid JSON".to_owned()),
            };
            self.problems.report(severity, text.place, None, message, Some("mend it, or send it as a raw body".into()));
        }
        Body::Text(template)
    }

    /// From a mapping, a list, or text such as `a=1&b=2`.
    fn form_fields(&mut self, content: &Located<Json>) -> Pairs {
        if !content.is_string() {
            return read(content.place, self.problems).unwrap_or_default();
        }
        let text = content.text();
        let fields = url::form_urlencoded::parse(text.trim().as_bytes());
        Pairs(
            fields
                .map(|(key, value)| Pair {
                    key: content.place.holding(key.into()),
                    value: content.place.holding(value.into()),
                })
                .collect(),
        )
    }

    fn part(&mut self, Located { value: part, place }: &Located<model::Part>) -> Option<Part> {
        if part.name.is_empty() {
            self.problems.missing(*place, "name", "name the form field");
        }
        if let Some(kind) = part.content_type.as_ref().filter(|kind| kind.contains(char::is_control)) {
            self.problems.error(kind.place, "a content type cannot hold a line break", "write it on one line");
        }
        let content = match (&part.value, &part.file) {
            (Some(_), Some(file)) => {
                self.problems.error(file.place, "a part has a `value` or a `file`, not both", "keep one");
                return None;
            }
            (_, Some(file)) => PartContent::Bytes(self.step_file(file)?.1),
            (Some(value), _) if part.base64 => {
                let decoded = BASE64_STANDARD.decode(value.replace(char::is_whitespace, ""));
                let refuse = |error| {
                    self.problems.error(
                        value.place,
                        format!("the value is not base64: {error}"),
                        "encode it again, or name a `file`",
                    )
                };
                PartContent::Bytes(decoded.map_err(refuse).ok()?.into())
            }
            (value, _) => PartContent::Text(self.template(&value.clone().unwrap_or_default(), Escape::Text)),
        };
        let given_name =
            part.file_name.as_ref().filter(|name| !name.is_empty()).map(|name| self.template(name, Escape::Text));
        let file_name = given_name.or_else(|| Some(Template::constant(file_name(part.file.as_ref()?))));
        Some(Part {
            name: part.name.clone(),
            file_name,
            content_type: part.content_type.clone().map(|kind| kind.value),
            content,
        })
    }
}

/// Text that nothing gives a type, and that opens as JSON or XML does, must stay JSON or XML with values in it.
fn escape_by_shape(text: &str) -> Escape {
    let text = text.trim_start();
    let inside = text.trim_start_matches(|c: char| c == '{' || c == '[' || c.is_whitespace());
    match text.chars().next() {
        Some('{' | '[') if inside.starts_with('"') => Escape::Json,
        Some('<') if text.trim_end().ends_with('>') => Escape::Xml,
        _ => Escape::Text,
    }
}
