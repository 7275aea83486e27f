//! A QuickJS runtime with the script API in it. Its globals are frozen, so calls that follow each other in it
//! can leave nothing behind.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use rquickjs::context::EvalOptions;
use rquickjs::{CaughtError, Context, Ctx, FromJs, Function, Object, Persistent, Runtime};

use super::natives::{self, Call, MEMORY_LIMIT, Surroundings};
use super::wire::{self, Head, Outcome, Request, Thrown};
use super::{Host, Input, Reply, ScriptError};
use crate::{Answer, Vars};

/// A quarter of a thread's stack.
const STACK_LIMIT: usize = 512 * 1024;

/// The part of a call between two waits.
#[derive(Clone, Copy)]
pub(super) enum Stretch<'a> {
    Start(&'a Arc<str>, Input<'a>),
    Resume(Reply<'a>),
}

pub(super) struct Realm {
    // Values must be dropped before their context, and fields are dropped in order.
    driver: Persistent<Object<'static>>,
    compiled: HashMap<Arc<str>, Persistent<Function<'static>>>,
    context: Context,
    call: Rc<Call>,
}

impl Realm {
    /// `vars` only lends its shape to the place where a call's variables are kept.
    pub fn new(surroundings: Rc<Surroundings>, vars: &Vars) -> Result<Self, ScriptError> {
        let call = Rc::new(Call::new(surroundings, Vars::new(Arc::new([]), vars.identity, vars.clock)));
        let context = limited_context()?;
        let driver = context.with(|ctx| {
            let set_up = || {
                let api: Function = evaluate(&ctx, "api", include_str!("api.js"))?;
                let driver: Object = api.call((natives::object(&ctx, &call)?,))?;
                evaluate::<()>(&ctx, "freeze", include_str!("freeze.js"))?;
                Ok(Persistent::save(&ctx, driver))
            };
            set_up().map_err(|error| caught(&ctx, error))
        })?;
        let (timed, watched) = (call.clone(), call.clone());
        context.runtime().set_interrupt_handler(Some(Box::new(move || timed.passed_limit().is_some())));
        context.runtime().set_host_promise_rejection_tracker(Some(Box::new(move |_, _, reason, handled| {
            watched.note_rejection((!handled).then(|| thrown(reason).into()));
        })));
        Ok(Self { driver, compiled: HashMap::new(), context, call })
    }

    /// After an error the realm must not be used again.
    pub fn run(&mut self, stretch: Stretch<'_>, mut host: Host<'_>) -> Result<Outcome, ScriptError> {
        self.call.enter(&mut host, matches!(stretch, Stretch::Start(..)));
        let outcome = self.context.clone().with(|ctx| self.drive(&ctx, stretch).map_err(|error| caught(&ctx, error)));
        let limit = self.call.passed_limit();
        self.call.leave(&mut host);
        if let Some(limit) = limit {
            return Err(limit);
        }
        let outcome = outcome.and_then(|json| serde_json::from_str(&json).map_err(|error| plain(&error)));
        match outcome {
            Ok(Outcome::Failed(Thrown { message, .. })) | Err(ScriptError { message, .. })
                if is_out_of_memory(&message) =>
            {
                Err(natives::memory_error())
            }
            Ok(Outcome::Done(_)) if let Some(error) = self.call.unhandled_rejection() => Err(error),
            other => other,
        }
    }

    fn drive<'js>(&mut self, ctx: &Ctx<'js>, stretch: Stretch<'_>) -> rquickjs::Result<String> {
        let driver = self.driver.clone().restore(ctx)?;
        let method = |name| driver.get::<_, Function>(name);
        let head = |answer: &Answer<'_>| serde_json::to_string(&Head::of(answer)).ok();
        match stretch {
            Stretch::Start(source, Input { request, answer }) => {
                if !self.compiled.contains_key(source) {
                    let code = format!("((request, response) => async function () {{{source}\n}})");
                    let function: Function = evaluate(ctx, wire::FILE_NAME, &code)?;
                    self.compiled.insert(source.clone(), Persistent::save(ctx, function));
                }
                let script = self.compiled[source].clone().restore(ctx)?;
                let request = request.and_then(|request| serde_json::to_string(&Request::of(request)).ok());
                method("start")?.call::<_, ()>((script, request, answer.and_then(head), answer.map(Answer::text)))?;
            }
            Stretch::Resume(Reply::Answer(answer)) => method("resolve")?.call((head(answer), answer.text()))?,
            Stretch::Resume(Reply::Slept) => method("resolve")?.call(())?,
            Stretch::Resume(Reply::Failed(reason)) => method("reject")?.call((reason,))?,
        }
        ctx.drain_jobs().map_err(|_| rquickjs::Error::Exception)?;
        method("outcome")?.call(())
    }
}

pub(super) fn check_syntax(source: &str) -> Result<(), ScriptError> {
    limited_context()?.with(|ctx| {
        // The whole is parsed before the `throw` runs. Source that closes the function fits only one of the two.
        [("(", ")"), ("[", "]")].into_iter().try_for_each(|(open, close)| {
            let code = format!("throw 0; {open}async function () {{{source}\n}}{close}");
            let error =
                evaluate::<()>(&ctx, wire::FILE_NAME, &code).err().map(|error| CaughtError::from_error(&ctx, error));
            match error {
                Some(CaughtError::Exception(exception)) => Err(thrown(exception.into_value()).into()),
                Some(CaughtError::Error(error)) => Err(plain(&error)),
                Some(CaughtError::Value(value)) if value.as_int() != Some(0) => Err(natives::memory_error()),
                _ => Ok(()),
            }
        })
    })
}

fn limited_context() -> Result<Context, ScriptError> {
    let runtime = Runtime::new().map_err(|error| plain(&error))?;
    runtime.set_memory_limit(MEMORY_LIMIT);
    runtime.set_max_stack_size(STACK_LIMIT);
    Context::full(&runtime).map_err(|error| plain(&error))
}

/// In strict mode.
fn evaluate<'js, T: FromJs<'js>>(ctx: &Ctx<'js>, file: &str, code: &str) -> rquickjs::Result<T> {
    let mut options = EvalOptions::default();
    options.filename = Some(file.to_owned());
    ctx.eval_with_options(code, options)
}

/// With no memory left even for an error, QuickJS throws null.
fn is_out_of_memory(message: &str) -> bool {
    message.ends_with("out of memory") || message == "null"
}

fn caught(ctx: &Ctx<'_>, error: rquickjs::Error) -> ScriptError {
    if error.is_exception() { thrown(ctx.catch()).into() } else { plain(&error) }
}

fn thrown(value: rquickjs::Value<'_>) -> Thrown {
    match value.as_exception() {
        Some(error) => {
            Thrown { message: error.message().unwrap_or_default(), stack: error.stack().unwrap_or_default() }
        }
        None => {
            let message = value.get::<rquickjs::Coerced<String>>().map_or("null".to_owned(), |text| text.0);
            Thrown { message, stack: String::new() }
        }
    }
}

fn plain(error: &dyn std::error::Error) -> ScriptError {
    ScriptError { message: error.to_string(), line: None }
}
