//! Reads a JSONPath, with the standard's rules on what a filter may compare.

use super::{Filter, Pattern, Query, Segment, Selector, Term, literal};
use crate::cursor::Cursor;
use crate::json::{self, Node};
use crate::{ExprError, Operator};

/// Selection recurses through the segments.
const MAX_SEGMENTS: usize = 64;

const COMPARISONS: [(&str, Operator); 6] = [
    ("==", Operator::Eq),
    ("!=", Operator::Ne),
    ("<=", Operator::Le),
    (">=", Operator::Ge),
    ("<", Operator::Lt),
    (">", Operator::Gt),
];

/// A piece of a filter, before it is known whether it is tested or compared.
enum Atom {
    Query(Query),
    Term(Term),
    Test(Filter),
}

/// The cursor stands on `$` or `@`.
pub(super) fn query(cursor: &mut Cursor<'_>) -> Result<Query, ExprError> {
    let relative = cursor.bump() == Some('@');
    let mut segments = Vec::new();
    while let Some(segment) = segment(cursor)? {
        segments.push(segment);
        if segments.len() > MAX_SEGMENTS {
            return Err(cursor.error(format!("more than the limit of {MAX_SEGMENTS} segments")));
        }
    }
    let singular = segments
        .iter()
        .all(|segment| !segment.descends && matches!(segment.selectors[..], [Selector::Name(_) | Selector::Index(_)]));
    Ok(Query { relative, segments, singular })
}

fn segment(cursor: &mut Cursor<'_>) -> Result<Option<Segment>, ExprError> {
    let descends = cursor.eat_after_blanks("..");
    let selectors = if if descends { cursor.eat("[") } else { cursor.eat_after_blanks("[") } {
        let selectors = separated(cursor, ",", selector)?;
        cursor.expect("]")?;
        selectors
    } else if descends || cursor.eat_after_blanks(".") {
        vec![shorthand(cursor)?]
    } else {
        return Ok(None);
    };
    Ok(Some(Segment { descends, selectors }))
}

fn separated<T>(
    cursor: &mut Cursor<'_>,
    separator: &str,
    item: fn(&mut Cursor<'_>) -> Result<T, ExprError>,
) -> Result<Vec<T>, ExprError> {
    let mut items = Vec::new();
    while items.is_empty() || cursor.eat_after_blanks(separator) {
        cursor.skip_blanks();
        items.push(item(cursor)?);
    }
    Ok(items)
}

fn shorthand(cursor: &mut Cursor<'_>) -> Result<Selector, ExprError> {
    if cursor.eat("*") {
        return Ok(Selector::Wildcard);
    }
    let start = *cursor;
    // The standard has no `-` in such a name, but people write `$.headers.content-type`, and it can mean nothing else.
    let name = cursor.take_while(|next| next.is_ascii_alphanumeric() || "_-".contains(next) || !next.is_ascii());
    if name.is_empty() || name.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return Err(start
            .expected("a name")
            .help("positions and other names go in brackets: `$.items[0]['unit price']`"));
    }
    Ok(Selector::Name(name.to_owned()))
}

fn selector(cursor: &mut Cursor<'_>) -> Result<Selector, ExprError> {
    if let Some(name) = literal::string(cursor)? {
        return Ok(Selector::Name(name));
    } else if cursor.eat("*") {
        return Ok(Selector::Wildcard);
    } else if cursor.eat("?") {
        return any(cursor).map(Selector::Filter);
    }
    let start = literal::integer(cursor)?;
    if !cursor.eat_after_blanks(":") {
        return start.map(Selector::Index).ok_or_else(|| cursor.expected("a quoted name, a position, `*` or a filter"));
    }
    cursor.skip_blanks();
    let end = literal::integer(cursor)?;
    let mut step = None;
    if cursor.eat_after_blanks(":") {
        cursor.skip_blanks();
        step = literal::integer(cursor)?;
    }
    Ok(Selector::Slice { start, end, step: step.unwrap_or(1) })
}

fn any(cursor: &mut Cursor<'_>) -> Result<Filter, ExprError> {
    cursor.enter()?;
    let alternatives = separated(cursor, "||", |cursor| separated(cursor, "&&", basic).map(Filter::All))?;
    cursor.leave();
    Ok(Filter::Any(alternatives))
}

fn basic(cursor: &mut Cursor<'_>) -> Result<Filter, ExprError> {
    let negated = cursor.eat("!");
    let filter = if cursor.eat_after_blanks("(") {
        let inner = any(cursor)?;
        cursor.expect(")")?;
        inner
    } else {
        let left = atom(cursor)?;
        match (COMPARISONS.iter().find(|(symbol, _)| !negated && cursor.eat_after_blanks(symbol)), left) {
            (Some((_, operator)), left) => Filter::Compare(into_term(left, cursor)?, *operator, term(cursor)?),
            (None, Atom::Query(query)) => Filter::Exists(query),
            (None, Atom::Test(test)) => test,
            (None, Atom::Term(_)) => return Err(cursor.expected("a comparison")),
        }
    };
    Ok(if negated { Filter::Not(Box::new(filter)) } else { filter })
}

fn atom(cursor: &mut Cursor<'_>) -> Result<Atom, ExprError> {
    cursor.skip_blanks();
    let start = *cursor;
    if matches!(cursor.peek(), Some('$' | '@')) {
        return query(cursor).map(Atom::Query);
    } else if let Some(text) = literal::string(cursor)? {
        return Ok(Atom::Term(Term::Literal(json::quote(&text))));
    }
    let word = cursor.take_while(|next| next.is_ascii_alphanumeric() || "_+-.".contains(next));
    if !cursor.eat("(") {
        let literal = Node::parse(word).map(|_| Atom::Term(Term::Literal(word.to_owned())));
        return literal.ok_or_else(|| start.expected("`@`, `$`, a function, a number or a quoted string"));
    }
    cursor.enter()?;
    let call = match word {
        "length" => Atom::Term(Term::Length(Box::new(term(cursor)?))),
        "count" => Atom::Term(Term::Count(nodes(cursor)?)),
        "value" => Atom::Term(Term::Only(nodes(cursor)?)),
        "match" | "search" => Atom::Test(pattern_test(cursor, word == "match")?),
        _ => {
            let known = ["length", "count", "value", "match", "search"];
            return Err(start.error(format!("unknown function `{word}`")).suggesting(word, known.into_iter()));
        }
    };
    cursor.leave();
    cursor.expect(")").map(|()| call)
}

fn pattern_test(cursor: &mut Cursor<'_>, whole: bool) -> Result<Filter, ExprError> {
    let subject = term(cursor)?;
    cursor.expect(",")?;
    let pattern = match term(cursor)? {
        Term::Literal(json) => {
            Pattern::Fixed(Node::of_valid(&json).string().and_then(|source| literal::pattern(&source, whole)))
        }
        source => Pattern::Computed { source, whole },
    };
    Ok(Filter::Matches(subject, pattern))
}

fn term(cursor: &mut Cursor<'_>) -> Result<Term, ExprError> {
    into_term(atom(cursor)?, cursor)
}

fn into_term(atom: Atom, cursor: &Cursor<'_>) -> Result<Term, ExprError> {
    match atom {
        Atom::Term(term) => Ok(term),
        Atom::Query(query) if query.singular => Ok(Term::Only(query)),
        Atom::Query(_) => Err(cursor.error("a path that can match several nodes is no single value")),
        Atom::Test(_) => Err(cursor.error("`match` and `search` are tests, not values")),
    }
}

fn nodes(cursor: &mut Cursor<'_>) -> Result<Query, ExprError> {
    let start = *cursor;
    match atom(cursor)? {
        Atom::Query(query) => Ok(query),
        _ => Err(start.expected("a path")),
    }
}
