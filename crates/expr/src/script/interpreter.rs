//! Runs scripts as coroutines: a call hands back each request or pause, and the engine resumes it afterwards.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::natives::Surroundings;
use super::realm::{Realm, Stretch};
use super::wire::{self, Outcome};
use super::{Files, Host, Input, Progress, Reply, Script, ScriptError, ScriptRequest};
use crate::Names;

/// One for each thread that runs scripts.
pub struct Interpreter {
    surroundings: Rc<Surroundings>,
    /// A call has a realm to itself until it ends, so the limit on memory is the call's own.
    idle: Rc<RefCell<Vec<Realm>>>,
}

/// A call under way. Dropping it abandons the call.
pub struct Invocation {
    realm: Option<Realm>,
    idle: Rc<RefCell<Vec<Realm>>>,
    request: Option<ScriptRequest>,
}

impl Interpreter {
    /// Costs nothing until a script runs. `cpu_time` gives what the calling thread has used so far.
    pub fn new(names: Names, files: Rc<dyn Files>, cpu_time: fn() -> Duration) -> Self {
        Self { surroundings: Rc::new(Surroundings { names, files, cpu_time }), idle: Rc::default() }
    }

    pub fn start(&self, script: &Script, input: Input<'_>, host: Host<'_>) -> (Invocation, Progress) {
        let mut invocation = Invocation { realm: None, idle: self.idle.clone(), request: input.request.cloned() };
        let idle = self.idle.borrow_mut().pop();
        let progress = match idle.map_or_else(|| Realm::new(self.surroundings.clone(), host.vars), Ok) {
            Ok(realm) => {
                invocation.realm = Some(realm);
                invocation.advance(Stretch::Start(&script.source, input), host)
            }
            Err(error) => Progress::Done(Err(error)),
        };
        (invocation, progress)
    }
}

impl Invocation {
    pub fn resume(&mut self, reply: Reply<'_>, host: Host<'_>) -> Progress {
        self.advance(Stretch::Resume(reply), host)
    }

    fn advance(&mut self, stretch: Stretch<'_>, host: Host<'_>) -> Progress {
        let Some(mut realm) = self.realm.take() else {
            return Progress::Done(Err(ScriptError { message: "the script has ended".to_owned(), line: None }));
        };
        // A realm that was cut off at a limit may hold anything, so it is dropped.
        let progress = match realm.run(stretch, host) {
            Err(error) => return Progress::Done(Err(error)),
            Ok(Outcome::Send(request)) => Progress::Send(request.into_request(None)),
            Ok(Outcome::Sleep(milliseconds)) => Progress::Sleep(wire::duration(milliseconds)),
            Ok(Outcome::Failed(thrown)) => Progress::Done(Err(thrown.into())),
            Ok(Outcome::Done(changed)) => {
                Progress::Done(Ok(changed.map(|request| request.into_request(self.request.take()))))
            }
        };
        match progress {
            Progress::Done(_) => self.idle.borrow_mut().push(realm),
            _ => self.realm = Some(realm),
        }
        progress
    }
}
