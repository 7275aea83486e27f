//! JSONPath (RFC 9535) on JSON text.
//!
//! The libraries for this need a tree of the whole body, compare numbers as floats, and compile a filter's
//! pattern for each node.

mod filter;
mod literal;
mod parse;
mod select;

use std::ops::ControlFlow;

use regex::Regex;

use crate::cursor::Cursor;
use crate::json::Node;
use crate::{ExprError, Operator};

#[derive(Debug)]
pub(crate) struct JsonPath(Query);

#[derive(Debug)]
struct Query {
    /// It opens with `@`, not `$`.
    relative: bool,
    segments: Vec<Segment>,
    /// It holds only single names and positions, so it matches one node at most.
    singular: bool,
}

#[derive(Debug)]
struct Segment {
    descends: bool,
    selectors: Vec<Selector>,
}

#[derive(Debug)]
enum Selector {
    Name(String),
    Index(i64),
    Wildcard,
    Slice { start: Option<i64>, end: Option<i64>, step: i64 },
    Filter(Filter),
}

#[derive(Debug)]
enum Filter {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Box<Filter>),
    Exists(Query),
    Compare(Term, Operator, Term),
    Matches(Term, Pattern),
}

/// Gives one value, or none.
#[derive(Debug)]
enum Term {
    /// As JSON.
    Literal(String),
    /// The node of a query that matches exactly one.
    Only(Query),
    Length(Box<Term>),
    Count(Query),
}

#[derive(Debug)]
enum Pattern {
    /// One that is not valid matches nothing.
    Fixed(Option<Regex>),
    Computed {
        source: Term,
        whole: bool,
    },
}

impl JsonPath {
    pub fn parse(source: &str) -> Result<Self, ExprError> {
        let mut cursor = Cursor::new(source);
        Self::read(&mut cursor)
            .and_then(|path| cursor.expect_end().map(|()| path))
            .map_err(|error| ExprError { message: format!("invalid JSONPath: {error}"), ..error })
    }

    pub fn read(cursor: &mut Cursor<'_>) -> Result<Self, ExprError> {
        if cursor.peek() != Some('$') {
            return Err(cursor.expected("`$`").help("a JSONPath opens with `$`, as in `$.items[0].id`"));
        }
        parse::query(cursor).map(Self)
    }

    pub fn is_singular(&self) -> bool {
        self.0.singular
    }

    /// The node of a singular path.
    pub fn only<'a>(&self, root: Node<'a>) -> Option<Node<'a>> {
        self.0.follow(root)
    }

    pub fn each<'a>(&self, root: Node<'a>, visit: &mut dyn FnMut(Node<'a>) -> ControlFlow<()>) -> ControlFlow<()> {
        self.0.each(root, root, visit)
    }
}
