//! Templates, extractors, checks, conditions and scripts: compiled once, for validation and for the engine.
//!
//! Pure: it opens nothing and reads no clock but those it is handed. It knows nothing of file styles, of how
//! a request is sent, or of metrics.

mod answer;
mod assertion;
mod check;
mod cursor;
mod datum;
mod error;
mod extractor;
mod json;
mod jsonpath;
mod names;
mod pick;
mod script;
mod source;
mod spelling;
mod template;
mod value;
mod vars;

pub use answer::{Answer, Fields};
pub use assertion::{Condition, Operator};
pub use check::{Check, CheckSpec, CheckType};
pub use error::{ExprError, RenderError};
pub use extractor::{ExtractFrom, Extractor, ExtractorSpec, Group};
pub use names::{Names, Scope, Slot, is_variable_name};
pub use pick::Pick;
pub use script::{
    Effect, Files, Host, Input, Interpreter, Invocation, Progress, Reply, SampleKind, Script, ScriptError,
    ScriptRequest,
};
pub use template::{Escape, Syntax, Template};
pub use value::Value;
pub use vars::{Identity, Vars};
