//! Paths such as `items.0.id` and `items[0]["unit price"]`, with `length` for the size of what they reach.

use super::Node;
use crate::ExprError;
use crate::cursor::Cursor;
use crate::datum::Datum;

#[derive(Debug, Clone, Default)]
pub(crate) struct DottedPath(Vec<Key>);

/// A name in an object; in an array, the position that it spells.
#[derive(Debug, Clone)]
struct Key {
    name: String,
    index: Option<i64>,
}

impl DottedPath {
    /// A whole path, in which a name is anything up to a dot or a bracket. It may open with `$`.
    pub fn parse(source: &str) -> Result<Self, ExprError> {
        let in_name = |next| !matches!(next, '.' | '[' | ']' | '*');
        let mut cursor = Cursor::new(source);
        let first = cursor.take_while(in_name);
        let rest = Self::read(&mut cursor, in_name).and_then(|rest| cursor.expect_end().map(|()| rest));
        let mut path = rest.map_err(|error| {
            error.help("a dotted path holds only names and positions, as in `items.0.id`; for more, use JSONPath")
        })?;
        if !matches!(first, "" | "$") {
            path.0.insert(0, Key::new(first));
        }
        Ok(path)
    }

    /// Reads `.name`, `[0]` and `["name"]` for as long as they follow each other.
    pub fn read(cursor: &mut Cursor<'_>, in_name: impl Fn(char) -> bool) -> Result<Self, ExprError> {
        let mut keys = Vec::new();
        loop {
            if cursor.eat(".") {
                match cursor.take_while(&in_name) {
                    "" => return Err(cursor.expected("a name")),
                    name => keys.push(Key::new(name)),
                }
            } else if cursor.eat("[") {
                keys.push(Key::read_bracketed(cursor)?);
            } else {
                return Ok(Self(keys));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|key| key.name.as_str())
    }

    pub fn without_first(&self, keys: usize) -> Self {
        Self(self.0[keys..].to_vec())
    }

    pub fn find<'a>(&self, mut node: Node<'a>) -> Option<Datum<'a>> {
        for (position, key) in self.0.iter().enumerate() {
            node = match if node.is_array() {
                key.index.and_then(|index| node.item(index))
            } else {
                node.member(&key.name)
            } {
                Some(child) => child,
                None if position + 1 == self.0.len() && key.name == "length" => return node.length().map(Datum::count),
                None => return None,
            };
        }
        Some(node.into())
    }

    /// Also inside text that is JSON.
    pub fn find_in<'a>(&self, datum: Datum<'a>) -> Option<Datum<'a>> {
        if self.is_empty() {
            return Some(datum);
        }
        let found = datum.read_as_json().and_then(|node| self.find(node)).map(Datum::into_owned);
        found.or_else(|| self.names().eq(["length"]).then(|| datum.length().map(Datum::count))?)
    }
}

impl Key {
    fn new(name: &str) -> Self {
        Self { name: name.to_owned(), index: name.parse().ok() }
    }

    fn read_bracketed(cursor: &mut Cursor<'_>) -> Result<Self, ExprError> {
        cursor.skip_blanks();
        let start = *cursor;
        let key = match cursor.quoted()? {
            Some(name) => Self { name, index: None },
            None => Some(Self::new(cursor.take_while(|next| next.is_ascii_digit() || next == '-')))
                .filter(|key| key.index.is_some())
                .ok_or_else(|| start.expected("a position or a quoted name"))?,
        };
        cursor.expect("]").map(|()| key)
    }
}
