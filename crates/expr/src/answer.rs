//! A response of any protocol, as expressions see it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::time::Duration;

use crate::json::Node;
use crate::source::xpath;

/// The headers of a response.
pub trait Fields {
    /// By a name in any letter case, with repeats joined by `, `.
    fn get(&self, name: &str) -> Option<Cow<'_, str>>;
    fn cookie(&self, name: &str) -> Option<String>;
    fn all(&self) -> Vec<(String, String)>;
}

/// Cheap to make. The body is read as JSON, XML or HTML when an expression first needs that, and only once.
pub struct Answer<'a> {
    pub(crate) status: Option<u16>,
    pub(crate) duration: Duration,
    pub(crate) fields: &'a dyn Fields,
    pub(crate) body: &'a [u8],
    mended_text: OnceCell<String>,
    json: OnceCell<Option<Range<usize>>>,
    xml: OnceCell<Option<Box<sxd_document::Package>>>,
    html: OnceCell<Box<scraper::Html>>,
}

impl<'a> Answer<'a> {
    pub fn new(status: Option<u16>, duration: Duration, fields: &'a dyn Fields, body: &'a [u8]) -> Self {
        let (mended_text, json, xml, html) = Default::default();
        Self { status, duration, fields, body, mended_text, json, xml, html }
    }

    /// To the microsecond.
    pub(crate) fn milliseconds(&self) -> f64 {
        self.duration.as_micros() as f64 / 1000.0
    }

    pub(crate) fn text(&self) -> &str {
        let text = str::from_utf8(self.body).unwrap_or_else(|_| self.mended_text.get_or_init(|| self.mend_text()));
        text.strip_prefix('\u{feff}').unwrap_or(text)
    }

    fn mend_text(&self) -> String {
        let content_type = self.fields.get("content-type").unwrap_or_default().to_ascii_lowercase();
        if content_type.contains("iso-8859-1") {
            self.body.iter().copied().map(char::from).collect()
        } else {
            String::from_utf8_lossy(self.body).into_owned()
        }
    }

    /// `None` unless the whole body is JSON: nothing is found in one that was cut short.
    pub(crate) fn json(&self) -> Option<Node<'_>> {
        let text = self.text();
        let span = self.json.get_or_init(|| {
            let start = text.len() - text.trim_ascii_start().len();
            Node::parse(text).map(|node| start..start + node.source().len())
        });
        span.clone().map(|span| Node::of_valid(&text[span]))
    }

    pub(crate) fn xml(&self) -> Option<&sxd_document::Package> {
        self.xml.get_or_init(|| xpath::parse_document(self.text()).map(Box::new)).as_deref()
    }

    pub(crate) fn html(&self) -> &scraper::Html {
        self.html.get_or_init(|| Box::new(scraper::Html::parse_document(self.text())))
    }
}
