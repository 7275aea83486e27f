//! Loops: a number of times, while a condition holds, or for each item or row.

use loadline_expr::Template;

use super::Compiler;
use super::scenarios::Findings;
use super::scope::ColumnUses;
use super::steps::Surroundings;
use crate::model::{self, Json, Located, Text};
use crate::program::{Loop, Repeat};

const MOST_TURNS_OF_WHILE: u64 = 1000;

impl Compiler<'_, '_> {
    pub(super) fn repeat(
        &mut self,
        written: &Located<model::Loop>,
        around: Surroundings<'_>,
        found: &mut Findings,
    ) -> Option<Loop> {
        self.check_loop(written);
        let times = written.times.as_ref().map(|times| self.times(times));
        let list = written.each.as_ref().map(|list| self.list(list));
        let item_name = written.item.clone().unwrap_or_else(|| Text::from("item".to_owned()));
        let item = (list.is_some() || written.file.is_some()).then(|| self.assign(&item_name));
        let index = written.index.as_ref().map(|index| self.assign(index));
        self.scope.rows.extend(item.map(|_| (item_name.value, ColumnUses::new())));
        let steps = self.steps(&written.steps, around, found);
        let columns = item.and_then(|_| self.scope.rows.pop()).map(|(_, columns)| columns).unwrap_or_default();
        let over = match (times, &written.condition, &written.file) {
            (Some(times), ..) => Repeat::Times(times),
            // It comes after the steps, as it may use what they set.
            (_, Some(condition), _) => Repeat::While {
                condition: self.condition(condition, false)?,
                limit: written.limit.unwrap_or(MOST_TURNS_OF_WHILE),
            },
            (.., Some(file)) => {
                Repeat::Each { list: Template::value(self.rows(file, &columns)?), item: item?, required: written.cases }
            }
            _ => Repeat::Each { list: list?, item: item?, required: written.cases },
        };
        Some(Loop { over, index, independent_turns: written.cases, steps })
    }

    fn check_loop(&mut self, written: &Located<model::Loop>) {
        if written.steps.is_empty() {
            self.problems.missing(written.place, "steps", "put the steps to repeat inside `loop`");
        }
        let has_items = written.each.is_some() || written.file.is_some();
        let ways =
            [written.times.is_some(), written.condition.is_some(), written.each.is_some(), written.file.is_some()];
        let (key, message, help) = match ways.iter().filter(|is_given| **is_given).count() {
            _ if self.problems.has_unread_part(written.place) => return,
            0 | 2.. => ("", "a loop has exactly one of `times`, `while`, `each` and `file`", "give one"),
            _ if written.limit.is_some() && written.condition.is_none() => {
                ("limit", "`limit` is for a loop with `while`", "remove it")
            }
            _ if written.item.is_some() && !has_items => {
                ("as", "`as` is for a loop with `each` or `file`", "use `index` for the number of the turn")
            }
            _ => return,
        };
        self.problems.error(self.problems.field(written.place, key), message, help);
    }

    fn times(&mut self, written: &Located<Json>) -> Template {
        let times = self.value(written);
        if times.literal().is_some_and(|text| text.parse::<u64>().is_err()) {
            self.problems.error(
                written.place,
                "`times` must be a whole number",
                "write one, or a template that gives one",
            );
        }
        times
    }

    fn list(&mut self, written: &Located<Json>) -> Template {
        let list = self.value(written);
        if !written.as_json().starts_with('[') && (list.literal().is_some() || !written.is_string()) {
            self.problems.error(
                written.place,
                "expected a list",
                "write one, or a template that gives one, such as \"{{items}}\"",
            );
        }
        list
    }
}
