//! From a file's bytes to nodes. JSON is read as the YAML that it is.

use std::collections::{HashMap, HashSet};

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Span, options};

use super::tree::{Layout, Node, Under};
use super::{Content, Place, Tree};
use crate::text::decode;
use crate::{Diagnostic, Limits, limits::in_mebibytes};

const QUOTE_TEMPLATES: &str = "put quotes around a value that starts with {{";

/// How much a node holds once its aliases are written out.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    depth: usize,
}

/// A list or mapping whose end has not come yet. A mapping's children are keys and values in turn.
struct Open {
    place: Place,
    anchor: usize,
    children: Vec<Place>,
    extent: Extent,
}

struct Builder<'a> {
    tree: &'a mut Tree,
    limits: &'a Limits,
    open: Vec<Open>,
    anchors: HashMap<usize, (Place, Extent)>,
    root: Option<Place>,
}

impl Tree {
    /// Adds a file and gives its root, which is null if the file is empty.
    pub fn add(&mut self, name: &str, bytes: &[u8], limits: &Limits) -> Result<Place, Box<Diagnostic>> {
        if bytes.len() > limits.test_file_bytes {
            let message = format!("the file is larger than the limit of {}", in_mebibytes(limits.test_file_bytes));
            return Err(Diagnostic::error("", message)
                .in_file(name)
                .with_help("move large bodies and tables into files of their own")
                .into());
        }
        if [".js", ".ts"].iter().any(|ending| name.ends_with(ending)) {
            let error = Diagnostic::error("", "a test is a YAML or JSON file, not a script").in_file(name);
            return Err(error.with_help("`loadline init` writes one, whose steps may run JavaScript").into());
        }
        let text = decode(name, bytes)?;
        self.files.push(name.to_owned());
        let mut builder = Builder { tree: self, limits, open: Vec::new(), anchors: HashMap::new(), root: None };
        for event in Parser::new_from_str_with_options(&text, options! { emit_comments: false }) {
            let (event, span) = event.map_err(|error| syntax_error(&error, &text, limits).in_file(name))?;
            builder.take(event, span).map_err(|error| error.in_file(name))?;
        }
        let root = builder.root;
        Ok(root.unwrap_or_else(|| builder.push(Content::default(), &Marker::new(0, 1, 0), Layout::Reworded)))
    }
}

impl Builder<'_> {
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), Box<Diagnostic>> {
        let start = &span.start;
        if event.tag().is_some_and(|tag| !tag.is_yaml_core_schema()) {
            return Err(error_at(start, "YAML tags are not supported")
                .with_help("put quotes around a value that starts with !")
                .into());
        }
        let is_text = event.tag().is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let implied = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let text = if implied { String::new() } else { value.into_owned() };
                let (layout, extent) = (layout(&text, style, span), Extent { bytes: text.len() + 1, depth: 0 });
                let place = self.push(Content::Scalar { text, plain: plain && !is_text }, start, layout);
                self.finish(place, anchor_id, extent, start)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(Content::List(Vec::new()), anchor_id, start),
            Event::MappingStart { anchor_id, .. } => self.begin(Content::Map(Vec::new()), anchor_id, start),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(start),
            Event::Alias { anchor_id, .. } => {
                let anchor = self.anchors.get(&anchor_id).copied();
                let (place, extent) =
                    anchor.ok_or_else(|| error_at(start, "an alias cannot be part of its own anchor"))?;
                self.attach(place, extent, start)
            }
            _ => Ok(()),
        }
    }

    fn push(&mut self, content: Content, at: &Marker, layout: Layout) -> Place {
        let place = Place(self.tree.nodes.len() as u32);
        let under = self.open.last().map_or(Under::Nothing, |open| match self.tree.content(open.place) {
            Content::List(_) => Under::Index(open.children.len() as u32),
            _ if open.children.len().is_multiple_of(2) => Under::Key(place),
            _ => Under::Key(open.children[open.children.len() - 1]),
        });
        let parent = self.open.last().map(|open| open.place).unwrap_or_default();
        let (file, line, column) = (self.tree.files.len() as u32 - 1, at.line() as u32, at.col() as u32 + 1);
        self.tree.nodes.push(Node { file, line, column, layout, parent, under, content });
        place
    }

    fn begin(&mut self, content: Content, anchor: usize, at: &Marker) -> Result<(), Box<Diagnostic>> {
        if self.open.len() >= self.limits.nesting {
            return Err(too_deep(at, self.limits).into());
        }
        let place = self.push(content, at, Layout::Reworded);
        self.open.push(Open { place, anchor, children: Vec::new(), extent: Extent { bytes: 1, depth: 1 } });
        Ok(())
    }

    fn end(&mut self, at: &Marker) -> Result<(), Box<Diagnostic>> {
        let Some(Open { place, anchor, children, extent }) = self.open.pop() else { return Ok(()) };
        self.tree.nodes[place.0 as usize].content = match self.tree.content(place) {
            Content::List(_) => Content::List(children),
            _ => Content::Map(self.entries(&children)?),
        };
        self.finish(place, anchor, extent, at)
    }

    /// Pairs keys with values, and brings in the mappings named by `<<` for the keys that are not given.
    fn entries(&self, children: &[Place]) -> Result<Vec<(Place, Place)>, Box<Diagnostic>> {
        let tree = &*self.tree;
        let (mut entries, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for &[key, value] in children.as_chunks().0 {
            let refuse = |message: String, help| Err(Box::new(tree.error(key, None, message).with_help(help)));
            match tree.content(key) {
                Content::Scalar { text, plain: true } if text == "<<" => {
                    let sources =
                        if let Content::List(sources) = tree.content(value) { sources.clone() } else { vec![value] };
                    if !sources.iter().all(|source| matches!(tree.content(*source), Content::Map(_))) {
                        return refuse("only a mapping can be merged".into(), "give `<<` the alias of a mapping");
                    }
                    merged.extend(sources.into_iter().flat_map(|source| tree.entries(source)));
                }
                Content::Scalar { text, .. } if seen.insert(text.as_str()) => entries.push((key, value)),
                Content::Scalar { text, .. } => {
                    return refuse(
                        format!("`{text}` is given twice"),
                        "remove one, or start a new list item with `- `",
                    );
                }
                _ => return refuse("a key must be text".into(), QUOTE_TEMPLATES),
            }
        }
        entries.extend(merged.into_iter().filter(|(key, _): &(Place, Place)| seen.insert(tree.text(*key))));
        Ok(entries)
    }

    fn finish(&mut self, place: Place, anchor: usize, extent: Extent, at: &Marker) -> Result<(), Box<Diagnostic>> {
        if anchor != 0 {
            self.anchors.insert(anchor, (place, extent));
        }
        self.attach(place, extent, at)
    }

    fn attach(&mut self, place: Place, extent: Extent, at: &Marker) -> Result<(), Box<Diagnostic>> {
        if self.open.len() + extent.depth > self.limits.nesting {
            return Err(too_deep(at, self.limits).into());
        }
        let Some(open) = self.open.last_mut() else {
            // A closing `---` starts a document with nothing in it.
            let is_empty = matches!(self.tree.content(place), Content::Scalar { text, .. } if text.is_empty());
            if !is_empty && self.root.replace(place).is_some() {
                let error = self.tree.error(place, None, "the file holds a second document".into());
                return Err(error.with_help("remove the `---`, or make two files").into());
            }
            return Ok(());
        };
        open.children.push(place);
        open.extent =
            Extent { bytes: open.extent.bytes + extent.bytes, depth: open.extent.depth.max(extent.depth + 1) };
        if open.extent.bytes > self.limits.test_file_bytes {
            let limit = in_mebibytes(self.limits.test_file_bytes);
            return Err(error_at(
                at,
                format!("with its aliases written out, the file is larger than the limit of {limit}"),
            )
            .into());
        }
        Ok(())
    }
}

fn layout(text: &str, style: ScalarStyle, span: Span) -> Layout {
    let quotes = match style {
        ScalarStyle::Literal { .. } => return Layout::Verbatim(0),
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => 1,
        _ => 0,
    };
    let is_verbatim = span.start.line() == span.end.line() && span.len() == text.chars().count() + 2 * quotes;
    if is_verbatim { Layout::Verbatim(quotes as u8) } else { Layout::Reworded }
}

fn error_at(at: &Marker, message: impl Into<String>) -> Diagnostic {
    Diagnostic { line: Some(at.line() as u32), column: Some(at.col() as u32 + 1), ..Diagnostic::error("", message) }
}

fn too_deep(at: &Marker, limits: &Limits) -> Diagnostic {
    error_at(at, format!("the nesting is deeper than the limit of {}", limits.nesting))
}

fn syntax_error(error: &ScanError, text: &str, limits: &Limits) -> Diagnostic {
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return too_deep(error.marker(), limits);
    }
    let number = error.marker().line();
    let line = text.lines().nth(number.saturating_sub(1)).unwrap_or_default();
    // The parser often notices a fault only on the line after it.
    let nearby: Vec<_> = text.lines().take(number).skip(number.saturating_sub(2)).map(str::trim_start).collect();
    let help = match () {
        () if line.starts_with("```") => "remove the Markdown fences around the text",
        () if text.lines().take(number).any(|line| line.contains(":\u{a0}") || line.starts_with('\u{a0}')) => {
            "replace the no-break spaces, which come with text from a web page, by plain ones"
        }
        () if line.contains(": {{") || line.contains("- {{") => QUOTE_TEMPLATES,
        () if nearby.iter().any(|line| line.starts_with("//")) || text.starts_with("//") => "a comment starts with #",
        () if text.trim_start().starts_with('{') => "look for a missing comma, quote or bracket here or just before",
        () if line.trim_start_matches(' ').starts_with('\t') => "indent with spaces, not tabs",
        () => "check the indentation, and put quotes around a value that holds `: `, ` #` or braces",
    };
    error_at(error.marker(), format!("not valid YAML or JSON: {}", error.info())).with_help(help)
}
