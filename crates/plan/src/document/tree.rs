//! The nodes of every file that was read.

use super::Place;
use crate::Diagnostic;

#[derive(Debug)]
pub(crate) struct Tree {
    pub(super) files: Vec<String>,
    /// The first one stands for [`Place::default`].
    pub(super) nodes: Vec<Node>,
}

#[derive(Debug, Default)]
pub(super) struct Node {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub layout: Layout,
    pub parent: Place,
    pub under: Under,
    pub content: Content,
}

/// How a node hangs from its parent.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Under {
    #[default]
    Nothing,
    Key(Place),
    Index(u32),
}

/// Whether a position in a scalar's text can be found in the file.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Layout {
    #[default]
    Reworded,
    /// Character for character, after this many quotes.
    Verbatim(u8),
}

#[derive(Debug)]
pub(crate) enum Content {
    /// Only a plain one, without quotes, can be a number, a truth value or null.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Place>),
    Map(Vec<(Place, Place)>),
}

impl Default for Content {
    fn default() -> Self {
        Self::Scalar { text: String::new(), plain: true }
    }
}

impl Default for Tree {
    fn default() -> Self {
        Self { files: Vec::new(), nodes: vec![Node::default()] }
    }
}

impl Tree {
    pub(super) fn node(&self, place: Place) -> &Node {
        &self.nodes[place.0 as usize]
    }

    pub fn content(&self, place: Place) -> &Content {
        &self.node(place).content
    }

    /// Empty for anything but a scalar.
    pub fn text(&self, place: Place) -> &str {
        if let Content::Scalar { text, .. } = self.content(place) { text } else { "" }
    }

    /// Empty for anything but a list.
    pub fn items(&self, place: Place) -> &[Place] {
        if let Content::List(items) = self.content(place) { items } else { &[] }
    }

    /// Keys and values. Empty for anything but a mapping.
    pub fn entries(&self, place: Place) -> &[(Place, Place)] {
        if let Content::Map(entries) = self.content(place) { entries } else { &[] }
    }

    pub fn get(&self, map: Place, key: &str) -> Option<Place> {
        self.entries(map).iter().find(|(name, _)| self.text(*name) == key).map(|(_, value)| *value)
    }

    /// Of all scalars, in all files.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.nodes.len() as u32).map(|index| self.text(Place(index)))
    }

    /// The text under every `key`, in all files.
    pub fn values_of(&self, key: &str) -> impl Iterator<Item = &str> {
        (0..self.nodes.len() as u32).filter_map(move |index| self.get(Place(index), key)).map(|value| self.text(value))
    }

    pub fn file(&self, place: Place) -> Option<&str> {
        (place != Place::default()).then(|| self.files[self.node(place).file as usize].as_str())
    }

    pub(super) fn path(&self, place: Place) -> String {
        let node = self.node(place);
        match node.under {
            Under::Nothing => String::new(),
            Under::Index(index) => format!("{}[{index}]", self.path(node.parent)),
            Under::Key(key) => join(&self.path(node.parent), self.text(key)),
        }
    }

    /// An error at `place`, or `offset` bytes into its text.
    pub fn error(&self, place: Place, offset: Option<usize>, message: String) -> Diagnostic {
        let error = Diagnostic::error(self.path(place), message);
        let Some(file) = self.file(place) else { return error };
        let node = self.node(place);
        let (mut line, mut column) = (node.line, node.column);
        if let (Layout::Verbatim(quotes), Some(before)) =
            (node.layout, offset.and_then(|at| self.text(place).get(..at)))
        {
            line += before.matches('\n').count() as u32;
            column += u32::from(quotes) + before.chars().rev().take_while(|c| *c != '\n').count() as u32;
        }
        Diagnostic { line: Some(line), column: Some(column), ..error.in_file(file) }
    }
}

pub(super) fn join(path: &str, key: &str) -> String {
    if path.is_empty() || key.is_empty() { [path, key].concat() } else { format!("{path}.{key}") }
}
