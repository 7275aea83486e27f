//! The functions that `api.js` calls in Rust, and the account of what a call has used. Bytes cross as base64.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{KeyInit, Mac, SimpleHmac};
use rand::RngExt;
use rquickjs::{Ctx, Exception, Function, Object};
use sha2::Digest;
use sha2::digest::common::BlockSizeUser;

use super::{Effect, Files, Host, SampleKind, ScriptError};
use crate::spelling::words;
use crate::template::Fake;
use crate::{Names, Value, Vars};

const CPU_LIMIT: Duration = Duration::from_secs(1);
pub(super) const MEMORY_LIMIT: usize = 64 << 20;

/// What the realms of one thread share.
pub(super) struct Surroundings {
    pub names: Names,
    pub files: Rc<dyn Files>,
    pub cpu_time: fn() -> Duration,
}

/// The call that a realm is running.
pub(super) struct Call {
    surroundings: Rc<Surroundings>,
    /// Swapped with the VU's own for each stretch, since a native function can hold no borrow.
    vars: RefCell<Vars>,
    effects: RefCell<Vec<Effect>>,
    /// The thread's CPU time at which the call's runs out. Between stretches, how much the call has left.
    cpu_mark: Cell<Duration>,
    /// Bytes that the call has put outside the runtime, whose own limit does not see them.
    handed_out: Cell<usize>,
    rejections: RefCell<Vec<ScriptError>>,
}

impl Call {
    pub fn new(surroundings: Rc<Surroundings>, stand_in: Vars) -> Self {
        let (effects, handed_out, rejections) = Default::default();
        Self { surroundings, vars: stand_in.into(), effects, cpu_mark: Duration::MAX.into(), handed_out, rejections }
    }

    pub fn enter(&self, host: &mut Host<'_>, is_start: bool) {
        if is_start {
            self.cpu_mark.set(CPU_LIMIT);
            self.handed_out.set(0);
            self.rejections.take();
        }
        self.cpu_mark.update(|left| (self.surroundings.cpu_time)() + left);
        std::mem::swap(host.vars, &mut self.vars.borrow_mut());
    }

    pub fn leave(&self, host: &mut Host<'_>) {
        self.cpu_mark.update(|deadline| deadline.saturating_sub((self.surroundings.cpu_time)()));
        std::mem::swap(host.vars, &mut self.vars.borrow_mut());
        host.effects.append(&mut self.effects.borrow_mut());
    }

    pub fn passed_limit(&self) -> Option<ScriptError> {
        if self.handed_out.get() > MEMORY_LIMIT {
            return Some(memory_error());
        }
        ((self.surroundings.cpu_time)() > self.cpu_mark.get()).then(|| ScriptError {
            message: format!("the script passed its limit of {} s of CPU time", CPU_LIMIT.as_secs()),
            line: None,
        })
    }

    /// A promise was rejected with nobody waiting for it, or (`None`) somebody now waits for one.
    pub fn note_rejection(&self, rejection: Option<ScriptError>) {
        match rejection {
            Some(error) if self.hand_out(error.message.len()) => self.rejections.borrow_mut().push(error),
            Some(_) => {}
            None => drop(self.rejections.borrow_mut().pop()),
        }
    }

    pub fn unhandled_rejection(&self) -> Option<ScriptError> {
        self.rejections.borrow_mut().pop()
    }

    /// Tells whether there is room.
    fn hand_out(&self, bytes: usize) -> bool {
        self.handed_out.update(|total| total.saturating_add(bytes + size_of::<Effect>()));
        self.handed_out.get() <= MEMORY_LIMIT
    }

    fn record(&self, bytes: usize, effect: Effect) {
        if self.hand_out(bytes) {
            self.effects.borrow_mut().push(effect);
        }
    }

    fn get(&self, name: &str) -> Option<String> {
        let vars = self.vars.borrow();
        self.surroundings
            .names
            .get(name)
            .map_or_else(|| vars.unslotted.get(name), |slot| vars.get(slot))
            .map(Value::to_json)
    }

    fn set(&self, name: String, json: Option<String>) -> Result<(), String> {
        let json = json.filter(|json| self.hand_out(name.len() + json.len()));
        let value = json.map(|json| Value::json(&json)).transpose().map_err(|_| "the value cannot be kept as JSON")?;
        let mut vars = self.vars.borrow_mut();
        match (self.surroundings.names.get(&name), value) {
            (Some(slot), Some(value)) => vars.set(slot, value),
            (Some(slot), None) => vars.reset(slot),
            (None, Some(value)) => drop(vars.unslotted.insert(name, value)),
            (None, None) => drop(vars.unslotted.remove(&name)),
        }
        Ok(())
    }

    fn file(&self, name: &str) -> Result<std::sync::Arc<[u8]>, String> {
        self.surroundings.files.bytes(name).ok_or_else(|| format!("`{name}` is not among the test's files"))
    }

    /// For work that is long beside the few instructions that ask for it, between which no limit is looked at.
    fn costly<T>(&self, ctx: &Ctx<'_>, work: impl FnOnce() -> Result<T, String>) -> rquickjs::Result<T> {
        let result = self.passed_limit().map_or_else(work, |limit| Err(limit.message));
        result.map_err(|message| Exception::throw_message(ctx, &message))
    }
}

pub(super) fn memory_error() -> ScriptError {
    ScriptError { message: format!("the script passed its limit of {} MiB of memory", MEMORY_LIMIT >> 20), line: None }
}

pub(super) fn object<'js>(ctx: &Ctx<'js>, shared: &Rc<Call>) -> rquickjs::Result<Object<'js>> {
    let natives = Object::new(ctx.clone())?;
    macro_rules! define {
        ($name:literal, $call:ident, $function:expr) => {{
            let $call = shared.clone();
            natives.set($name, Function::new(ctx.clone(), $function)?)?;
        }};
    }
    define!("get", call, move |name: String| call.get(&name));
    define!("set", call, move |ctx: Ctx<'_>, name: String, json: Option<String>| {
        call.set(name, json).map_err(|message| Exception::throw_type(&ctx, &message))
    });
    define!("identity", call, move || {
        let vars = call.vars.borrow();
        vec![vars.identity.vu as f64, vars.iteration as f64, vars.identity.shard.into(), vars.identity.shards.into()]
    });
    define!("random", call, move || call.vars.borrow_mut().rng().random::<f64>());
    define!("fake", call, move |ctx: Ctx<'_>, kind: String| match Fake::named(&kind) {
        Ok(fake) => Ok(fake.value(call.vars.borrow_mut().rng()).to_json().into_owned()),
        Err(error) => Err(Exception::throw_type(&ctx, &error.with_help())),
    });
    define!("log", call, move |line: String| call.record(line.len(), Effect::Log(line)));
    define!("check", call, move |name: String, passed: bool| call.record(name.len(), Effect::Check { name, passed }));
    for (name, kind) in [
        ("counter", SampleKind::Counter),
        ("gauge", SampleKind::Gauge),
        ("rate", SampleKind::Rate),
        ("timing", SampleKind::Timing),
    ] {
        let call = shared.clone();
        let record =
            move |metric: String, value: f64| call.record(metric.len(), Effect::Sample { metric, kind, value });
        natives.set(name, Function::new(ctx.clone(), record)?)?;
    }
    define!("fileText", call, move |ctx: Ctx<'_>, name: String| {
        call.costly(&ctx, || Ok(String::from_utf8_lossy(&call.file(&name)?).trim_start_matches('\u{feff}').to_owned()))
    });
    define!("fileBytes", call, move |ctx: Ctx<'_>, name: String| {
        call.costly(&ctx, || Ok(BASE64_STANDARD.encode(call.file(&name)?)))
    });
    define!("fileRows", call, move |ctx: Ctx<'_>, name: String| call
        .costly(&ctx, || call.surroundings.files.rows(&name)));
    define!("encode", call, move |ctx: Ctx<'_>, text: String| call.costly(&ctx, || Ok(BASE64_STANDARD.encode(text))));
    define!("decode", call, move |ctx: Ctx<'_>, bytes: String| {
        call.costly(&ctx, || Ok(String::from_utf8_lossy(&decode(&bytes)?).into_owned()))
    });
    define!("digest", call, move |ctx: Ctx<'_>, algorithm: String, data: String, key: Option<String>| {
        call.costly(&ctx, || {
            let algorithm: Algorithm = algorithm.parse().map_err(|error: crate::ExprError| error.with_help())?;
            let key = key.as_deref().map(decode).transpose()?;
            Ok(BASE64_STANDARD.encode(algorithm.digest(&decode(&data)?, key.as_deref())))
        })
    });
    Ok(natives)
}

fn decode(base64: &str) -> Result<Vec<u8>, String> {
    BASE64_STANDARD.decode(base64).map_err(|error| error.to_string())
}

words! {
    enum Algorithm as "hash algorithm" {
        Md5 = "md5",
        Sha1 = "sha1",
        Sha256 = "sha256",
        Sha384 = "sha384",
        Sha512 = "sha512",
    }
}

impl Algorithm {
    /// An HMAC if there is a key.
    fn digest(self, data: &[u8], key: Option<&[u8]>) -> Vec<u8> {
        fn with<D: Digest + BlockSizeUser>(data: &[u8], key: Option<&[u8]>) -> Vec<u8> {
            let Some(key) = key else { return D::digest(data).to_vec() };
            let mac = SimpleHmac::<D>::new_from_slice(key).expect("an HMAC takes a key of any length");
            mac.chain_update(data).finalize().into_bytes().to_vec()
        }
        match self {
            Self::Md5 => with::<md5::Md5>(data, key),
            Self::Sha1 => with::<sha1::Sha1>(data, key),
            Self::Sha256 => with::<sha2::Sha256>(data, key),
            Self::Sha384 => with::<sha2::Sha384>(data, key),
            Self::Sha512 => with::<sha2::Sha512>(data, key),
        }
    }
}
