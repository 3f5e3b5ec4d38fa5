//! The language of `github.com/expr-lang/expr` 1.17, compiled without a typed environment.
//!
//! Whatever Go evaluates gives the same value here. The words of an error are not Go's, and an
//! expression that Go refuses only for its static types, such as `1 == "a"`, is evaluated.
//!
//! ```
//! let program = go_expr::Program::parse("tags | filter(# startsWith 'v') | len()")?;
//! let variables = serde_json::json!({"tags": ["v1", "latest"]}).into();
//! assert_eq!(program.run(&variables, &go_expr::Bare(0))?.to_json()?, "1");
//! # Ok::<(), go_expr::Error>(())
//! ```

mod builtins;
mod eval;
mod operators;
mod syntax;
mod value;

pub use value::{Map, Marshalled, Object, Value};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// A parsed expression.
pub struct Program(syntax::Node);

/// What an expression may ask of the program that runs it.
pub trait Host {
    /// Nanoseconds since the Unix epoch.
    fn now(&self) -> i64;

    /// None if the host has no function of this name. A variable's method is `variable.method`.
    fn call(&self, _name: &str, _arguments: &[Value]) -> Option<Result<Value>> {
        None
    }
}

/// A host that has only a time.
pub struct Bare(pub i64);

impl Host for Bare {
    fn now(&self) -> i64 {
        self.0
    }
}

impl Program {
    pub fn parse(source: &str) -> Result<Self> {
        syntax::parse(source).map(Self)
    }

    /// `variables` is usually a map, in which a name that is missing is nil.
    pub fn run(&self, variables: &Value, host: &dyn Host) -> Result<Value> {
        eval::Evaluator::new(variables, host).evaluate(&self.0)
    }
}

impl Error {
    pub fn new(message: impl ToString) -> Self {
        Self(message.to_string())
    }
}

fn fail<T>(message: impl ToString) -> Result<T> {
    Err(Error::new(message))
}

/// As in Go, a range or a repetition may have no more items than this.
const BUDGET: i64 = 1_000_000;
