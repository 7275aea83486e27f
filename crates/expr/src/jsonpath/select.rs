//! Walks a document along a query, and stops as soon as the visitor has had enough.

use std::ops::ControlFlow::{self, Continue};

use super::{Query, Segment, Selector};
use crate::json::Node;

type Visit<'v, 'a> = &'v mut dyn FnMut(Node<'a>) -> ControlFlow<()>;

impl Query {
    pub(super) fn each<'a>(&self, current: Node<'a>, root: Node<'a>, visit: Visit<'_, 'a>) -> ControlFlow<()> {
        let start = if self.relative { current } else { root };
        if self.singular {
            return self.follow(start).map_or(Continue(()), visit);
        }
        walk(&self.segments, start, root, visit)
    }

    /// The short way, for a singular query.
    pub(super) fn follow<'a>(&self, start: Node<'a>) -> Option<Node<'a>> {
        self.segments.iter().try_fold(start, |node, segment| segment.selectors[0].child(node))
    }
}

fn walk<'a>(segments: &[Segment], node: Node<'a>, root: Node<'a>, visit: Visit<'_, 'a>) -> ControlFlow<()> {
    let Some((segment, rest)) = segments.split_first() else { return visit(node) };
    for selector in &segment.selectors {
        selector.each(node, root, &mut |child| walk(rest, child, root, visit))?;
    }
    if segment.descends {
        node.children().try_for_each(|child| walk(segments, child, root, visit))?;
    }
    Continue(())
}

impl Selector {
    fn child<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        match self {
            Self::Name(name) => node.member(name),
            Self::Index(index) => node.item(*index),
            _ => None,
        }
    }

    fn each<'a>(&self, node: Node<'a>, root: Node<'a>, visit: Visit<'_, 'a>) -> ControlFlow<()> {
        match self {
            Self::Name(_) | Self::Index(_) => self.child(node).map_or(Continue(()), visit),
            Self::Wildcard => node.children().try_for_each(visit),
            Self::Filter(filter) => node.children().filter(|child| filter.holds(*child, root)).try_for_each(visit),
            Self::Slice { start, end, step } => {
                let items: Vec<_> = node.items().collect();
                slice(items.len() as i64, *start, *end, *step).try_for_each(|index| visit(items[index as usize]))
            }
        }
    }
}

fn slice(length: i64, start: Option<i64>, end: Option<i64>, step: i64) -> impl Iterator<Item = i64> {
    let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let (from, to) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let bound = |index: i64| if index < 0 { index + length } else { index }.clamp(lowest, highest);
    let (from, to) = (start.map_or(from, bound), end.map_or(to, bound));
    std::iter::successors(Some(from), move |index| Some(index + step))
        .take_while(move |index| (to - index).signum() * step.signum() > 0)
}
