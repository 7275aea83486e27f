//! jq, with no way out to the machine and a bound on its steps.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::LazyLock;

use jaq_core::data::HasLut;
use jaq_core::load::parse::Def;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, DataT, Lut};
use jaq_json::Val;
use regex::Regex;

use crate::datum::Datum;
use crate::json::{self, Node};
use crate::jsonpath::JsonPath;
use crate::{Answer, ExprError};

const MAX_STEPS: usize = 1_000_000;
const MAX_STACK_BYTES: usize = 512 * 1024;

/// These reach the process, its environment or its terminal.
const WITHHELD: [&str; 7] = ["env", "halt", "halt_error", "debug", "debug_empty", "stderr", "stderr_empty"];

/// The library's own `range` runs outside the count of steps.
const COUNTED_RANGE: &str = "def range($from; $to; $by): def next: \
    if (if $by < 0 then . > $to else . < $to end) then ., (. + $by | next) else {}[] end; $from | next;";

static DEFINITIONS: LazyLock<Vec<Def<&'static str>>> = LazyLock::new(|| {
    let range = load::parse(COUNTED_RANGE, |parser| parser.defs()).expect("the definition is valid");
    let all = range.into_iter().chain(jaq_core::defs()).chain(jaq_std::defs()).chain(jaq_json::defs());
    all.filter(|definition| !WITHHELD.contains(&definition.name)).collect()
});

static PLAIN_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\.[a-zA-Z_][a-zA-Z0-9_]*|\.?\[-?[0-9]+\])*$").expect("the pattern is valid"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    Body,
    /// `{response, status_code, headers, duration_ms}`
    Envelope,
}

pub(crate) enum Jq {
    /// Only names and positions, which need no tree.
    Path(JsonPath),
    Program(Box<jaq_core::Filter<Counted>>, Input),
}

impl Jq {
    pub fn compile(source: &str, input: Input) -> Result<Self, ExprError> {
        let source = source.trim();
        let in_body = if input == Input::Body { Some(source) } else { source.strip_prefix(".response") };
        let plain = in_body.filter(|path| source.starts_with('.') && !path.is_empty() && PLAIN_PATH.is_match(path));
        if let Some(Ok(path)) = plain.map(|path| JsonPath::parse(&format!("${}", path.replace(".[", "[")))) {
            return Ok(Self::Path(path));
        }
        let arena = Arena::default();
        let modules = Loader::new(DEFINITIONS.iter().cloned())
            .load(&arena, File { code: source, path: () })
            .map_err(|errors| invalid(errors.first().and_then(|(_, error)| syntax_fault(error))))?;
        let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        let functions = functions.filter(|(name, ..)| !WITHHELD.contains(name) && *name != "range");
        let program = Compiler::default().with_funs(functions).compile(modules).map_err(|errors| {
            let undefined = errors.first().and_then(|(_, undefined)| undefined.first());
            invalid(undefined.map(|(name, kind)| format!("unknown {} `{name}`", kind.as_str())))
        })?;
        Ok(Self::Program(Box::new(program), input))
    }

    /// Without nulls, which is how jq says that nothing is there. An error or a passed limit leaves none at all.
    pub fn outputs<'a>(&self, answer: &'a Answer<'_>) -> Vec<Datum<'a>> {
        let mut outputs = match self {
            Self::Path(path) => answer.json().and_then(|root| path.only(root)).map(Datum::from).into_iter().collect(),
            Self::Program(program, input) => run(program, *input, answer).unwrap_or_default(),
        };
        outputs.retain(|output| output.kind() != json::Kind::Null);
        outputs
    }
}

impl std::fmt::Debug for Jq {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Jq")
    }
}

fn invalid(cause: Option<String>) -> ExprError {
    ExprError::new(format!("invalid jq: {}", cause.as_deref().unwrap_or("it cannot be read")))
}

fn syntax_fault(error: &load::Error<&str>) -> Option<String> {
    match error {
        load::Error::Io(_) => Some("modules are not supported".to_owned()),
        load::Error::Lex(errors) => errors.first().map(|(wanted, _)| format!("expected {}", wanted.as_str())),
        load::Error::Parse(errors) => errors.first().map(|(wanted, _)| format!("expected {}", wanted.as_str())),
    }
}

fn run(program: &jaq_core::Filter<Counted>, input: Input, answer: &Answer<'_>) -> Option<Vec<Datum<'static>>> {
    let input = match input {
        Input::Body => jaq_json::read::parse_single(answer.json()?.source().as_bytes()),
        Input::Envelope => jaq_json::read::parse_single(envelope(answer).as_bytes()),
    };
    let input = input.ok()?;
    let steps = Cell::new(0);
    let context = Ctx::<Counted>::new(Meter { table: &program.lut, steps: &steps }, jaq_core::Vars::new([]));
    let to_datum = |output: Val| Node::parse(&output.to_string()).map(|node| Datum::from(node).into_owned());
    catch_unwind(AssertUnwindSafe(|| program.id.run((context, input)).map(|output| to_datum(output.ok()?)).collect()))
        .ok()?
}

fn envelope(answer: &Answer<'_>) -> String {
    let response = answer.json().map_or_else(|| json::quote(answer.text()), |root| root.source().to_owned());
    let status = serde_json::Value::from(answer.status);
    // jq knows no other letter case, so each header is there as `content-type` and as `Content-Type`.
    let mut headers = serde_json::Map::new();
    for (name, _) in answer.fields.all() {
        let value = answer.fields.get(&name).unwrap_or_default();
        let lower = name.to_ascii_lowercase();
        let capitalised: String = lower
            .split_inclusive('-')
            .flat_map(|word| word.chars().take(1).map(|first| first.to_ascii_uppercase()).chain(word.chars().skip(1)))
            .collect();
        headers.extend([lower, capitalised, name.clone()].map(|name| (name, value.as_ref().into())));
    }
    let (headers, duration) = (serde_json::Value::Object(headers), answer.milliseconds());
    format!(r#"{{"response":{response},"status_code":{status},"headers":{headers},"duration_ms":{duration}}}"#)
}

pub(crate) struct Counted;

impl DataT for Counted {
    type V<'a> = Val;
    type Data<'a> = Meter<'a>;
}

/// The library has no limits, but asks for its table at each step: that is where steps are counted.
#[derive(Clone)]
pub(crate) struct Meter<'a> {
    table: &'a Lut<Counted>,
    /// It lives on the stack of [`run`], so its address also marks where the program's stack begins.
    steps: &'a Cell<usize>,
}

impl<'a> HasLut<'a, Counted> for Meter<'a> {
    fn lut(&self) -> &'a Lut<Counted> {
        let steps = self.steps.get() + 1;
        self.steps.set(steps);
        let stack = std::ptr::from_ref(self.steps).addr().abs_diff(std::ptr::from_ref(&steps).addr());
        if steps > MAX_STEPS || stack > MAX_STACK_BYTES {
            // Unlike a panic this prints nothing, and jq's `try` cannot catch it.
            resume_unwind(Box::new(()));
        }
        self.table
    }
}
