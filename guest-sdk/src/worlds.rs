use serde::de::DeserializeOwned;

use crate::{Dialect, Generated, Metadata, Parent, Result, Row, Value};

/// Turns a spec into parameter sets. Export it with [`generator!`](crate::generator).
pub trait Generator {
    /// For a custom generator, what an ApplicationSet puts under `plugin.input.parameters`.
    type Spec: DeserializeOwned;

    /// Returns every row. An ApplicationSet deletes the Application of a row that is missing, so
    /// return an error when in doubt.
    fn generate(spec: Self::Spec, context: &Context) -> Result<Generated>;
}

/// What a generator knows besides its spec.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The object that the generator acts for.
    pub parent: Parent,
    /// The parent's labels, annotations and UID.
    pub metadata: Metadata,
    /// The parent's template language.
    pub dialect: Dialect,
    /// Parameters of enclosing generators that have not yet been applied to the spec.
    pub inherited: Option<Row>,
    /// The host refuses more rows than this.
    pub row_limit: usize,
}

/// Fills a document with parameter sets. Export it with [`template!`](crate::template).
///
/// ```
/// # use strew_sdk::{Dialect, Result, Row, Template, Value, json, testing::FakeHost};
/// /// Puts the row's `name` in place of `$NAME`.
/// struct Dollars(String);
///
/// impl Template for Dollars {
///     fn parse(document: &str, _: &Dialect) -> Result<Self> {
///         Ok(Self(document.to_owned()))
///     }
///
///     fn render(&mut self, row: &Row) -> Result<String> {
///         Ok(self.0.replace("\"$NAME\"", &row.parse::<Value>()?["name"].to_string()))
///     }
/// }
///
/// let filled = FakeHost::new().render::<Dollars>(json!(["$NAME"]), json!({"name": "web"}));
/// assert_eq!(filled, Ok(json!(["web"])));
/// ```
pub trait Template: Sized {
    /// Prepares a JSON document, once for a whole batch of rows.
    fn parse(document: &str, dialect: &Dialect) -> Result<Self>;

    /// The document for one row, as JSON.
    fn render(&mut self, row: &Row) -> Result<String>;
}

/// A language for users' expressions. Export it with [`expression!`](crate::expression).
pub trait Expression: Sized {
    /// Prepares an expression, once for a whole batch of inputs.
    fn parse(expression: &str) -> Result<Self>;

    /// The values that it yields for one input, all as JSON.
    fn evaluate(&mut self, input: &str) -> Result<Vec<String>>;
}

/// Adds named functions to templates. Export it with [`functions!`](crate::functions).
///
/// ```
/// # use strew_sdk::{Functions, Result, Value, json, testing::FakeHost};
/// struct Ports;
///
/// impl Functions for Ports {
///     const NAMES: &[&str] = &["portOf"];
///
///     fn call(_: &str, given: Vec<Value>) -> Result<Value> {
///         let (address,): (String,) = strew_sdk::arguments(given)?;
///         let (_, port) = address.rsplit_once(':').ok_or("the address has no port")?;
///         Ok(port.parse::<u16>()?.into())
///     }
/// }
///
/// assert_eq!(FakeHost::new().call::<Ports>("portOf", [json!("db:5432")]), Ok(json!(5432)));
/// ```
pub trait Functions {
    /// The names by which templates call the functions.
    const NAMES: &[&str];

    /// Runs the function of that name.
    fn call(name: &str, arguments: Vec<Value>) -> Result<Value>;
}

/// A function's arguments, as a tuple of any types that can hold them.
pub fn arguments<T: DeserializeOwned>(given: Vec<Value>) -> Result<T> {
    Ok(serde_json::from_value(given.into())?)
}

/// Makes a [`Generator`] the module's export.
#[macro_export]
macro_rules! generator {
    ($implementation:ty) => {
        $crate::export!($implementation, generator, export_generator);
    };
}

/// Makes a [`Template`] the module's export.
#[macro_export]
macro_rules! template {
    ($implementation:ty) => {
        $crate::export!($implementation, template, export_template);
    };
}

/// Makes a [`Transform`](crate::Transform) the module's export.
#[macro_export]
macro_rules! transform {
    ($implementation:ty) => {
        $crate::export!($implementation, transform, export_transform);
    };
}

/// Makes an [`Expression`] language the module's export.
#[macro_export]
macro_rules! expression {
    ($implementation:ty) => {
        $crate::export!($implementation, expression, export_expression);
    };
}

/// Makes a set of [`Functions`] the module's export.
#[macro_export]
macro_rules! functions {
    ($implementation:ty) => {
        $crate::export!($implementation, functions, export_functions);
    };
}

/// Makes a [`Gate`](crate::gate::Gate) the module's export.
#[macro_export]
macro_rules! gate {
    ($implementation:ty) => {
        $crate::export!($implementation, gate, export_gate);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export {
    ($implementation:ty, $world:ident, $export:ident) => {
        #[doc(hidden)]
        #[allow(private_interfaces)]
        pub type StrewExport = $crate::contract::Exported<$implementation>;

        // A WIT export does not link natively, where the module's tests run.
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        const _: () = {
    $crate::contract::$world::$export!(StrewExport with_types_in $crate::contract::$world);
        };
    };
}
