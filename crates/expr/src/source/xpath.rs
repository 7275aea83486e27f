//! XPath 1.0 that ignores namespaces, so that `//Price` finds `<m:Price>` with nothing to declare.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use sxd_document::Package;
use sxd_xpath::{Context, Factory};

use crate::datum::Datum;
use crate::{Answer, ExprError};

/// The library recurses over documents.
const MAX_DEPTH: usize = 200;

const FUNCTIONS: &str = "last position count local-name name string concat starts-with contains substring-before \
    substring-after substring string-length normalize-space translate boolean not true false number sum floor \
    ceiling round text node comment processing-instruction and or div mod";

/// Quoted text, an axis, or a name with its prefix and the bracket of a call.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"'[^']*'|"[^"]*"|[\w-]+::|(?<prefix>[\w.-]+:)|(?<call>[a-zA-Z][\w-]*)\s*\("#)
        .expect("the pattern is valid")
});

/// Kept as text: the library's compiled form cannot be shared by threads.
#[derive(Debug)]
pub(crate) struct XPath(String);

impl XPath {
    pub fn compile(expression: &str) -> Result<Self, ExprError> {
        let mut calls = TOKEN.captures_iter(expression).filter_map(|token| token.name("call"));
        if let Some(unknown) = calls.find(|call| FUNCTIONS.split(' ').all(|known| known != call.as_str())) {
            let error = ExprError::new(format!("unknown XPath function `{}`", unknown.as_str())).at(unknown.start());
            return Err(error.help("XPath 1.0 is supported, and namespaces are ignored"));
        }
        let unprefixed = TOKEN.replace_all(expression, |token: &Captures<'_>| {
            if token.name("prefix").is_some() { String::new() } else { token[0].to_owned() }
        });
        match Factory::new().build(&unprefixed) {
            Ok(Some(_)) => Ok(Self(unprefixed.into_owned())),
            Ok(None) => Err(ExprError::new("the XPath is empty")),
            Err(error) => Err(ExprError::new(format!("invalid XPath: {error}"))),
        }
    }

    pub fn matches(&self, answer: &Answer<'_>) -> Vec<Datum<'static>> {
        let (Some(package), Ok(Some(xpath))) = (answer.xml(), Factory::new().build(&self.0)) else { return Vec::new() };
        match xpath.evaluate(&Context::new(), package.as_document().root()) {
            Ok(sxd_xpath::Value::Nodeset(nodes)) => {
                nodes.document_order().iter().map(|node| Datum::text(node.string_value().trim().to_owned())).collect()
            }
            Ok(sxd_xpath::Value::String(text)) => vec![Datum::text(text)],
            Ok(sxd_xpath::Value::Boolean(truth)) => vec![Datum::boolean(truth)],
            Ok(sxd_xpath::Value::Number(number)) if number.is_finite() => vec![Datum::float(number)],
            Ok(sxd_xpath::Value::Number(_)) | Err(_) => Vec::new(),
        }
    }
}

pub(crate) fn parse_document(text: &str) -> Option<Package> {
    let package = sxd_document::parser::parse(text.trim_start()).ok()?;
    let top = package.as_document().root().children();
    let mut pending: Vec<_> = top.iter().filter_map(|child| Some((child.element()?, 1))).collect();
    while let Some((element, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return None;
        }
        element.set_name(element.name().local_part());
        for attribute in element.attributes() {
            let name = attribute.name();
            if name.namespace_uri().is_some() && element.attribute(name.local_part()).is_none() {
                element.set_attribute_value(name.local_part(), attribute.value());
                element.remove_attribute(name);
            }
        }
        pending.extend(element.children().iter().filter_map(|child| Some((child.element()?, depth + 1))));
    }
    Some(package)
}
