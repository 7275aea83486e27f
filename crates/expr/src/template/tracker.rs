//! Follows a template's text as it is compiled, to tell in what kind of place each hole stands.

use super::filter::Name;
use super::place::Place;
use super::{Escape, Hole, Syntax};
use crate::cursor::Cursor;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tracker {
    Text,
    Url(UrlPart),
    Json {
        in_string: bool,
    },
    Xml {
        in_cdata: bool,
    },
    /// A regular expression.
    Pattern,
    /// JSONPath, jq, XPath or a CSS selector, and the quote that is open.
    Query(Option<char>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum UrlPart {
    Start,
    AfterBase,
    Host,
    Path,
    Query,
}

impl From<Escape> for Tracker {
    fn from(escape: Escape) -> Self {
        match escape {
            Escape::Text => Self::Text,
            Escape::Url => Self::Url(UrlPart::Start),
            Escape::Json => Self::Json { in_string: false },
            Escape::Xml => Self::Xml { in_cdata: false },
        }
    }
}

impl Tracker {
    /// `before` is the text since the last hole. Quotes around a hole that asks for a JSON type are taken away.
    pub(super) fn place(&mut self, before: &mut String, hole: &Hole, after: &mut Cursor<'_>, syntax: Syntax) -> Place {
        let last_filter = hole.filters.last();
        let place = match self {
            Self::Text => Place::Text,
            Self::Pattern => Place::Pattern,
            Self::Url(part) => url_place(part, before, after.rest(), last_filter.map(|filter| filter.name)),
            Self::Xml { in_cdata } => {
                if let last @ (Some(_), _) | last @ (_, Some(_)) = (before.rfind("<![CDATA["), before.rfind("]]>")) {
                    *in_cdata = last.0 > last.1;
                }
                if *in_cdata { Place::XmlCdata } else { Place::Xml }
            }
            Self::Query(quote) => {
                follow_quotes(quote, before, &['"', '\'']);
                quote.map_or(Place::QueryWord, Place::QueryString)
            }
            Self::Json { in_string } => {
                let mut quote = in_string.then_some('"');
                let just_opened = follow_quotes(&mut quote, before, &['"']);
                let is_name = after.rest().get(1..).is_some_and(|rest| rest.trim_start().starts_with(':'));
                if just_opened && !is_name && last_filter.is_some_and(|filter| filter.gives_json()) && after.eat("\"") {
                    before.pop();
                    *in_string = false;
                    return Place::JsonTyped;
                }
                *in_string = quote.is_some();
                match last_filter.map(|filter| filter.name) {
                    _ if *in_string => Place::JsonString,
                    Some(Name::String) => Place::JsonTyped,
                    _ => bare_json_place(before, after.rest(), syntax),
                }
            }
        };
        let raw = hole.is_quoted_text() || last_filter.is_some_and(|filter| filter.name == Name::Raw);
        if raw { Place::Text } else { place }
    }
}

/// Tells whether the last character opened a string.
fn follow_quotes(open: &mut Option<char>, text: &str, quotes: &[char]) -> bool {
    let mut just_opened = false;
    let mut characters = text.chars();
    while let Some(next) = characters.next() {
        just_opened = open.is_none() && quotes.contains(&next);
        match *open {
            None => *open = just_opened.then_some(next),
            Some(_) if next == '\\' => drop(characters.next()),
            Some(quote) => *open = (next != quote).then_some(quote),
        }
    }
    just_opened
}

fn bare_json_place(before: &str, after: &str, syntax: Syntax) -> Place {
    let in_number = |next: char| next.is_ascii_digit() || "+-.eE".contains(next);
    let follows_hole = before.is_empty() && !after.trim().is_empty();
    if before.ends_with(in_number)
        || after.starts_with(in_number)
        || after.starts_with(syntax.delimiters().0)
        || follows_hole
    {
        Place::JsonDigits
    } else if after.trim_start().starts_with(':') {
        Place::JsonName
    } else {
        Place::JsonValue
    }
}

fn url_place(part: &mut UrlPart, before: &str, after: &str, filter: Option<Name>) -> Place {
    let after_scheme = before.split_once("://").map_or(before, |(_, rest)| rest);
    *part = match *part {
        UrlPart::Start if before.is_empty() => {
            *part = UrlPart::AfterBase;
            return Place::UrlBase;
        }
        UrlPart::AfterBase | UrlPart::Host if before.is_empty() => {
            *part = UrlPart::Path;
            return Place::UrlAfterBase;
        }
        _ if before.contains(['?', '#']) => UrlPart::Query,
        UrlPart::Path | UrlPart::Query => *part,
        _ if after_scheme.contains('/') => UrlPart::Path,
        _ if after.split('/').next().is_some_and(|host| host.contains('@')) => {
            *part = UrlPart::Host;
            return Place::UrlComponent;
        }
        _ => UrlPart::Host,
    };
    match part {
        _ if filter == Some(Name::UrlEncode) => Place::Text,
        UrlPart::Host => Place::UrlHost,
        UrlPart::Path if before.ends_with('/') && (after.is_empty() || after.starts_with(['/', '?', '#'])) => {
            Place::UrlSegment
        }
        _ => Place::UrlComponent,
    }
}
