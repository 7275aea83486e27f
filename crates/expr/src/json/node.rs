//! A value inside a JSON text. The text is validated once, so walking it needs only quotes and brackets.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Decimal;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

/// Exactly one valid JSON value, without blanks around it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Node<'a>(&'a str);

impl<'a> Node<'a> {
    /// Refuses more than 200 levels, which bounds every recursion over a node.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut reader = jiter::Jiter::new(text.as_bytes());
        reader.next_skip().and_then(|()| reader.finish()).ok().map(|()| Self(text.trim_ascii()))
    }

    pub fn of_valid(json: &'a str) -> Self {
        Self(json)
    }

    pub fn source(self) -> &'a str {
        self.0
    }

    pub fn kind(self) -> Kind {
        match self.0.as_bytes().first() {
            Some(b'"') => Kind::String,
            Some(b'[') => Kind::Array,
            Some(b'{') => Kind::Object,
            Some(b't' | b'f') => Kind::Boolean,
            Some(b'n') | None => Kind::Null,
            Some(_) => Kind::Number,
        }
    }

    pub fn is_array(self) -> bool {
        self.kind() == Kind::Array
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') { serde_json::from_str(self.0).ok().map(Cow::Owned) } else { Some(inner.into()) }
    }

    pub fn number(self) -> Option<Decimal<'a>> {
        Decimal::parse(self.0)
    }

    /// None, unless it is an array.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> {
        self.inside('[')
    }

    /// None, unless it is an object.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Node<'a>)> {
        let mut inside = self.inside('{');
        std::iter::from_fn(move || Some((inside.next()?.string()?, inside.next()?)))
    }

    /// The items of an array, or the values of an object.
    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.items().chain(self.inside('{').skip(1).step_by(2))
    }

    /// Of a name that is there twice the last counts, as in JavaScript.
    pub fn member(self, name: &str) -> Option<Node<'a>> {
        self.members().filter(|(key, _)| key == name).last().map(|(_, value)| value)
    }

    /// From the end, if negative.
    pub fn item(self, index: i64) -> Option<Node<'a>> {
        let index = if index < 0 { index + self.items().count() as i64 } else { index };
        self.items().nth(usize::try_from(index).ok()?)
    }

    /// In characters, items or members.
    pub fn length(self) -> Option<usize> {
        match self.kind() {
            Kind::Array | Kind::Object => Some(self.children().count()),
            _ => self.string().map(|text| text.chars().count()),
        }
    }

    /// Whatever the blanks, escapes, notation of numbers and order of members.
    pub fn same_as(self, other: Node<'_>) -> bool {
        match self.kind() {
            _ if self.0 == other.0 => true,
            kind if kind != other.kind() => false,
            Kind::Null | Kind::Boolean => false,
            Kind::Number => self.number() == other.number(),
            Kind::String => self.string() == other.string(),
            Kind::Array => {
                self.length() == other.length() && self.items().zip(other.items()).all(|(a, b)| a.same_as(b))
            }
            Kind::Object => {
                let (ours, theirs): (HashMap<_, _>, HashMap<_, _>) =
                    (self.members().collect(), other.members().collect());
                ours.len() == theirs.len()
                    && ours.iter().all(|(name, a)| theirs.get(name.as_ref()).is_some_and(|b| a.same_as(*b)))
            }
        }
    }

    fn inside(self, opening: char) -> Values<'a> {
        Values(self.0.strip_prefix(opening).unwrap_or_default())
    }
}

/// The values, names too, up to the closing bracket.
struct Values<'a>(&'a str);

impl<'a> Iterator for Values<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let start = self.0.bytes().position(|byte| !is_separator(byte))?;
        let rest = &self.0[start..];
        let bytes = rest.as_bytes();
        let length = match bytes[0] {
            b']' | b'}' => return None,
            b'"' => string_length(bytes)?,
            b'[' | b'{' => container_length(bytes)?,
            _ => bytes.iter().position(|&byte| is_separator(byte) || matches!(byte, b']' | b'}'))?,
        };
        let (value, after) = rest.split_at(length);
        self.0 = after;
        Some(Node(value))
    }
}

fn is_separator(byte: u8) -> bool {
    byte <= b' ' || byte == b',' || byte == b':'
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn container_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match bytes.get(at)? {
            b'"' => at += string_length(&bytes[at..])? - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 => return Some(at + 1),
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
