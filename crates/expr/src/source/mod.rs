//! The places in a response that extractors, checks and assertions read.

mod jq;
mod recipe;
pub(crate) mod xpath;

use std::ops::ControlFlow::{self, Break, Continue};

use rand::RngExt;
use regex::Regex;

use self::jq::Jq;
pub(crate) use self::recipe::{Recipe, compile_regex};
use self::xpath::XPath;
use crate::datum::Datum;
use crate::json::DottedPath;
use crate::jsonpath::JsonPath;
use crate::{Answer, Pick, Template, Vars};

pub(crate) type Visit<'v, 'a> = &'v mut dyn FnMut(Datum<'a>) -> ControlFlow<()>;

#[derive(Debug)]
pub(crate) enum Source {
    Status,
    Latency,
    Header(String),
    Cookie(String),
    BodySize,
    BodyText,
    /// A path into the body, which is text unless it is JSON.
    Dotted(DottedPath),
    JsonPath(JsonPath),
    Jq(Jq),
    Regex(Regex, usize),
    /// Empty text stands for the start, or the end, of the body.
    Between(Template, Template),
    XPath(XPath),
    /// With the attribute to take.
    Css(scraper::Selector, Option<String>),
    /// The expression has holes, so it is compiled each time.
    Templated(Recipe, Template),
}

impl Source {
    pub fn reads_body(&self) -> bool {
        !matches!(self, Self::Status | Self::Latency | Self::Header(_) | Self::Cookie(_))
            && !matches!(self, Self::Templated(Recipe::Header | Recipe::Cookie, _))
    }

    /// It can match more than once, by its nature and not only by chance.
    pub fn is_plural(&self) -> bool {
        match self {
            Self::JsonPath(path) => !path.is_singular(),
            _ => false,
        }
    }

    pub fn pick<'a>(&self, pick: Pick, answer: &'a Answer<'_>, vars: &mut Vars) -> Option<Datum<'a>> {
        if let Pick::Index(mut to_skip @ 0..) = pick {
            let mut found = None;
            let _ = self.each(answer, vars, &mut |datum| {
                to_skip -= 1;
                if to_skip >= 0 {
                    return Continue(());
                }
                found = Some(datum);
                Break(())
            });
            return found;
        }
        let mut all = self.all(answer, vars);
        let index = match pick {
            Pick::Count => return Some(Datum::count(all.len())),
            _ if all.is_empty() => return None,
            Pick::All | Pick::Any | Pick::Every => return Some(Datum::array(all)),
            Pick::Random => vars.rng().random_range(0..all.len()),
            Pick::Index(from_end) => all.len().checked_sub(from_end.unsigned_abs() as usize)?,
        };
        Some(all.swap_remove(index))
    }

    pub fn all<'a>(&self, answer: &'a Answer<'_>, vars: &mut Vars) -> Vec<Datum<'a>> {
        let mut all = Vec::new();
        let _ = self.each(answer, vars, &mut |datum| {
            all.push(datum);
            Continue(())
        });
        all
    }

    fn each<'a>(&self, answer: &'a Answer<'_>, vars: &mut Vars, visit: Visit<'_, 'a>) -> ControlFlow<()> {
        let only = match self {
            Self::Status => answer.status.map(|status| Datum::count(status.into())),
            Self::Latency => Some(Datum::float(answer.milliseconds())),
            Self::Header(name) => answer.fields.get(name).map(Datum::text),
            Self::Cookie(name) => answer.fields.cookie(name).map(Datum::text),
            Self::BodySize => Some(Datum::count(answer.body.len())),
            Self::BodyText => Some(Datum::text(answer.text())),
            Self::Dotted(path) => match answer.json() {
                Some(root) => path.find(root),
                None => path.find_in(Datum::text(answer.text())),
            },
            Self::JsonPath(path) => {
                return answer.json().map_or(Continue(()), |root| path.each(root, &mut |node| visit(node.into())));
            }
            Self::Jq(jq) => return jq.outputs(answer).into_iter().try_for_each(visit),
            Self::XPath(xpath) => return xpath.matches(answer).into_iter().try_for_each(visit),
            Self::Regex(regex, group) => {
                let mut groups = regex.captures_iter(answer.text()).filter_map(|captures| captures.get(*group));
                return groups.try_for_each(|group| visit(Datum::text(group.as_str())));
            }
            Self::Css(selector, attribute) => {
                let values = answer.html().select(selector).filter_map(|element| match attribute {
                    Some(name) => element.attr(name).map(Datum::text),
                    None => Some(Datum::text(element.text().collect::<String>().trim().to_owned())),
                });
                return { values }.try_for_each(visit);
            }
            Self::Between(begin, end) => {
                let (Ok(begin), Ok(end)) = (begin.render_value(vars), end.render_value(vars)) else {
                    return Continue(());
                };
                return between(answer.text(), begin.as_str(), end.as_str()).map(Datum::text).try_for_each(visit);
            }
            Self::Templated(recipe, template) => {
                let source = template.render_string(vars).ok().and_then(|expression| recipe.make(&expression).ok());
                return source.map_or(Continue(()), |source| source.each(answer, vars, visit));
            }
        };
        only.map_or(Continue(()), visit)
    }
}

fn between<'a>(text: &'a str, begin: &str, end: &str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (_, opened) = rest.take()?.split_once(begin)?;
        if end.is_empty() {
            return Some(opened);
        }
        let length = opened.find(end)?;
        rest = (!begin.is_empty()).then(|| &opened[length..]);
        Some(&opened[..length])
    })
}
