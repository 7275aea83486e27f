//! Steps that hold other steps: loops and parallel groups.

use futures_util::future::join_all;
use loadline_expr::Value;
use loadline_plan::program::{Loop, Repeat, Step};
use tokio::task::coop::consume_budget;

use super::{Halt, Walk, Walked};

impl<'a> Walk<'a> {
    pub(super) async fn parallel(&mut self, steps: &'a [Step]) -> Walked {
        let (vu, scenario, measured, lateness) = (self.vu, self.scenario, self.measured, self.lateness);
        let branches = join_all(steps.chunks(1).map(|step| async move {
            let mut branch = Walk::new(vu, scenario, measured, lateness);
            (branch.steps(step).await, branch)
        }));
        let (mut result, mut paused) = (Ok(()), self.paused);
        for (ending, branch) in branches.await {
            result = result.and(ending);
            paused = paused.max(self.paused + branch.paused);
            self.owed = self.owed.max(branch.owed);
            self.has_waited |= branch.has_waited;
            self.failures += branch.failures;
            self.pardoned += branch.pardoned;
            self.setbacks += branch.setbacks;
        }
        self.paused = paused;
        result
    }

    pub(super) async fn repeat(&mut self, step: &'a Step, repeated: &'a Loop) -> Walked {
        match self.turns(repeated).await {
            Ok(None) => {}
            Ok(Some(problem)) => self.fail_alone(step, "loop failed", problem),
            Err(halt) => return Err(halt),
        }
        Ok(())
    }

    /// Answers what was wrong with the loop itself, if anything.
    async fn turns(&mut self, repeated: &'a Loop) -> Result<Option<String>, Halt> {
        let vars = &self.vu.vars;
        match &repeated.over {
            Repeat::Times(times) => {
                let text = times.render_string(&mut vars.borrow_mut()).unwrap_or_default();
                let Ok(times) = text.trim().parse::<u64>() else {
                    return Ok(Some(format!("the number of turns must be a whole number, not {text:?}")));
                };
                for turn in 0..times {
                    self.turn(repeated, turn).await?;
                }
            }
            Repeat::While { condition, limit } => {
                let mut turn = 0;
                while condition.holds(None, &mut vars.borrow_mut()) {
                    if turn == *limit {
                        return Ok(Some(format!("`{}` still holds after {limit} turns", condition.source())));
                    }
                    self.turn(repeated, turn).await?;
                    turn += 1;
                }
            }
            Repeat::Each { list, item, required } => {
                let list = list.render_value(&mut vars.borrow_mut()).unwrap_or_else(|_| Value::text(""));
                let Some(items) = list.items() else {
                    return Ok(Some(format!("a list is needed, not {:?}", list.as_str())));
                };
                if *required && items.is_empty() {
                    return Ok(Some("there are no rows, so nothing was tested".into()));
                }
                for (turn, value) in (0..).zip(items) {
                    vars.borrow_mut().set(*item, value);
                    self.turn(repeated, turn).await?;
                }
            }
        }
        Ok(None)
    }

    async fn turn(&mut self, repeated: &'a Loop, turn: u64) -> Walked {
        if let Some(slot) = repeated.index {
            self.vu.vars.borrow_mut().set(slot, turn.into());
        }
        // A loop that sends nothing must still let other VUs run, and be cut off at the end.
        consume_budget().await;
        match self.steps(&repeated.steps).await {
            Err(Halt::Failed) if repeated.independent_turns => Ok(()),
            result => result,
        }
    }
}
