//! Finds what the scheduler's type checker would refuse, which `cel` would only fail to run.
//!
//! A field of the cluster may be of any type, so few types are known beforehand. Only those are
//! checked: the literals' and the functions' results.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};

use super::VARIABLE;
use super::library;

pub enum Fault {
    Invalid(String),
    /// The scheduler has this function, and strew does not.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Any,
    Bool,
    Int,
    Uint,
    Double,
    String,
    List,
    Map,
    /// One of the libraries' own, such as a quantity.
    Opaque,
}

/// The functions that `cel` has itself, by their results.
const STANDARD: [(Type, &str); 7] = [
    (Type::Bool, "bool contains endsWith hasValue matches startsWith"),
    (Type::Int, "indexOf int lastIndexOf size"),
    (Type::Uint, "uint"),
    (Type::Double, "double"),
    (
        Type::String,
        "charAt format join lowerAscii replace reverse string strings.quote substring trim \
         upperAscii",
    ),
    (Type::List, "split"),
    (
        Type::Any,
        "bytes dyn optional.none optional.of optional.ofNonZeroValue or orValue type value",
    ),
];

/// Functions of the scheduler's that strew lacks, besides those of the namespace `format`.
const UNSUPPORTED: &str = "duration first getDate getDayOfMonth getDayOfWeek getDayOfYear \
    getEscapedPath getFullYear getHours getMilliseconds getMinutes getMonth getQuery getSeconds \
    ip.isCanonical last optional.unwrap timestamp unwrapOpt validate";
const NAMESPACES: [&str; 4] = ["format", "ip", "optional", "strings"];
const TYPE_NAMES: &str = "bool bytes double int list map null_type optional_type string type uint";

pub fn check(expression: &IdedExpr) -> Result<(), Fault> {
    Scope(vec![VARIABLE]).infer(expression).map(drop)
}

/// The variables that are declared.
struct Scope<'a>(Vec<&'a str>);

impl<'a> Scope<'a> {
    fn infer(&self, expression: &'a IdedExpr) -> Result<Type, Fault> {
        Ok(match &expression.expr {
            Expr::Literal(LiteralValue::Boolean(_)) => Type::Bool,
            Expr::Literal(LiteralValue::Int(_)) => Type::Int,
            Expr::Literal(LiteralValue::UInt(_)) => Type::Uint,
            Expr::Literal(LiteralValue::Double(_)) => Type::Double,
            Expr::Literal(LiteralValue::String(_)) => Type::String,
            Expr::Literal(_) | Expr::Unspecified => Type::Any,
            Expr::Ident(name) if self.0.contains(&&**name) || is_among(name, TYPE_NAMES) => {
                Type::Any
            }
            Expr::Ident(name) => return Err(undeclared(name)),
            Expr::Struct(message) => return Err(undeclared(&message.type_name)),
            Expr::Select(select) => {
                self.infer(&select.operand)?;
                if select.test { Type::Bool } else { Type::Any }
            }
            Expr::List(list) => self.infer_all(&list.elements).map(|_| Type::List)?,
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.infer_all([&entry.key, &entry.value])?;
                    }
                }
                Type::Map
            }
            Expr::Comprehension(it) => {
                self.infer_all([&it.iter_range, &it.accu_init])?;
                let own = [&it.iter_var, &it.accu_var].into_iter().chain(&it.iter_var2);
                let inner = Self(self.0.iter().copied().chain(own.map(String::as_str)).collect());
                inner.infer_all([&it.loop_cond, &it.loop_step])?;
                inner.infer(&it.result)?
            }
            Expr::Call(call) => self.infer_call(call)?,
        })
    }

    fn infer_all(&self, all: impl IntoIterator<Item = &'a IdedExpr>) -> Result<Vec<Type>, Fault> {
        all.into_iter().map(|expression| self.infer(expression)).collect()
    }

    fn infer_call(
        &self,
        CallExpr { func_name, target, args }: &'a CallExpr,
    ) -> Result<Type, Fault> {
        let (name, target) = match target.as_deref() {
            Some(IdedExpr { expr: Expr::Ident(space), .. })
                if NAMESPACES.contains(&&**space) && !self.0.contains(&&**space) =>
            {
                (format!("{space}.{func_name}"), None)
            }
            target => (func_name.clone(), target),
        };
        let operands = self.infer_all(target.into_iter().chain(args))?;
        if name.starts_with(['_', '!', '-', '@']) {
            return operation(&name, &operands);
        }
        let prints_opaque = name == "string" && operands == [Type::Opaque];
        if is_among(&name, UNSUPPORTED) || name.starts_with("format.") || prints_opaque {
            return Err(Fault::Unsupported(name));
        }
        // This scheduler's version of the library cannot normalise a version.
        if matches!((&*name, operands.len()), ("semver" | "isSemver", 2..)) {
            return Err(Fault::Invalid(format!("{name} takes one argument")));
        }
        let mut known = STANDARD.iter().chain(&library::FUNCTIONS);
        let (result, _) =
            known.find(|(_, names)| is_among(&name, names)).ok_or(undeclared(&name))?;
        Ok(*result)
    }
}

fn operation(operator: &str, operands: &[Type]) -> Result<Type, Fault> {
    use operators::*;
    let known: Vec<_> = operands.iter().copied().filter(|it| *it != Type::Any).collect();
    let are_alike = known.iter().all(|it| *it == known[0]);
    let (fits, result) = match operator {
        EQUALS | NOT_EQUALS => (are_alike, Type::Bool),
        LESS | LESS_EQUALS | GREATER | GREATER_EQUALS => {
            (are_alike && !known.contains(&Type::Opaque), Type::Bool)
        }
        LOGICAL_AND | LOGICAL_OR | LOGICAL_NOT => {
            (known.iter().all(|it| *it == Type::Bool), Type::Bool)
        }
        ADD | SUBSTRACT | MULTIPLY | DIVIDE | MODULO | NEGATE => {
            (are_alike, known.first().copied().unwrap_or(Type::Any))
        }
        IN => (matches!(operands, [_, Type::Any | Type::List | Type::Map]), Type::Bool),
        _ => (true, Type::Any),
    };
    let symbol = operator.trim_matches(['_', '@']);
    let misfit = || format!("{symbol} cannot be applied to {operands:?}").to_lowercase();
    if fits { Ok(result) } else { Err(Fault::Invalid(misfit())) }
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

fn undeclared(name: &str) -> Fault {
    Fault::Invalid(format!("{name} is not declared"))
}
