//! The functions that Kubernetes and Open Cluster Management add to CEL.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use cel::common::types::{DYN_TYPE, LIST_TYPE};
use cel::common::value::{CowVal, Val};
use cel::objects::Opaque;
use cel::{Context, DeclarationError, Env, ExecutionError, FunctionContext, Value, extensions};
use go_regexp::Regexp;
use go_semver::Version;
use ipnet::IpNet;

use super::check::Type;
use super::{fractional, from_json};
use crate::fleet::Score;
use crate::quantity::Quantity;

/// By their results.
pub const FUNCTIONS: [(Type, &str); 7] = [
    (
        Type::Bool,
        "containsCIDR containsIP isCIDR isGlobalUnicast isGreaterThan isIP isInteger isLessThan \
         isLinkLocalMulticast isLinkLocalUnicast isLoopback isQuantity isSemver isSorted isURL \
         isUnspecified",
    ),
    (Type::Int, "asInteger compareTo family major minor patch prefixLength sign"),
    (Type::Double, "asApproximateFloat"),
    (Type::String, "find getHost getHostname getPort getScheme"),
    (Type::List, "findAll scores"),
    (Type::Opaque, "add cidr ip masked quantity semver sub url"),
    (Type::Any, "max min parseJSON sum"),
];

/// A value of one of the libraries' own types.
#[derive(Debug, PartialEq, Eq)]
enum Special {
    Quantity(Quantity),
    Version(Version),
    Address(IpAddr),
    Network(IpNet),
    Url { scheme: String, host: String, hostname: String },
}

/// The rows of each AddOnPlacementScore, by its cluster and its name.
type Scores = HashMap<[String; 2], Value>;

pub fn language() -> Result<Env, DeclarationError> {
    let mut language = Env::stdlib();
    language.add_extension(extensions::strings)?;
    // Strings have functions of these names too, so they must be overloads.
    language.add_member_overload(
        "indexOf",
        "list.indexOf",
        LIST_TYPE,
        vec![DYN_TYPE],
        |given| index_of(&given, |items, wanted| items.iter().position(|item| item == wanted)),
    )?;
    language.add_member_overload(
        "lastIndexOf",
        "list.lastIndexOf",
        LIST_TYPE,
        vec![DYN_TYPE],
        |given| index_of(&given, |items, wanted| items.iter().rposition(|item| item == wanted)),
    )?;
    Ok(language)
}

pub fn functions(
    language: Arc<Env>,
    scores: &[Score],
) -> Result<Context<'static, 'static>, DeclarationError> {
    let scores = scores.iter().map(|Score { metadata, status }| {
        let rows = status.scores.iter().map(|score| {
            HashMap::from([("name", score.name.clone().into()), ("value", Value::Int(score.value))])
        });
        ([metadata.namespace.clone(), metadata.name.clone()], Vec::from_iter(rows).into())
    });
    let scores = Arc::new(Scores::from_iter(scores));
    let mut context = Context::with_env(language);
    for name in FUNCTIONS.iter().flat_map(|(_, names)| names.split(' ')) {
        let scores = scores.clone();
        context.add_function(name, move |call: &FunctionContext| {
            let given = call.this.iter().chain(&call.args).map(|it| Value::try_from(it.as_ref()));
            let given = given.collect::<Result<Vec<_>, _>>()?;
            let result = apply(name, &given, &scores);
            result.ok_or_else(|| ExecutionError::function_error(name, "its arguments do not fit"))
        })?;
    }
    Ok(context)
}

/// A method's receiver is its first argument.
fn apply(name: &str, given: &[Value], scores: &Scores) -> Option<Value> {
    match given {
        [Value::String(text), rest @ ..] => of_text(name, text, rest),
        [Value::List(items)] => of_list(name, items),
        [Value::Opaque(own), rest @ ..] => own.downcast_ref::<Special>()?.method(name, rest),
        [cluster, Value::String(resource)] if name == "scores" => {
            let Value::String(cluster) = field(field(cluster, "metadata")?, "name")? else {
                return None;
            };
            scores.get(&[cluster.to_string(), resource.to_string()]).cloned()
        }
        _ => None,
    }
}

fn of_text(name: &str, text: &str, rest: &[Value]) -> Option<Value> {
    let matches = |pattern: &str, limit: i64| {
        let (pattern, limit) = (Regexp::new(pattern).ok()?, limit.try_into().unwrap_or(usize::MAX));
        let found = pattern.find_iter(text.as_bytes()).take(limit);
        found.map(|range| Some(Value::from(text.get(range)?))).collect::<Option<Vec<_>>>()
    };
    Some(match (name, rest) {
        ("parseJSON", []) => from_json(serde_json::from_str(text).ok()?, fractional),
        ("find", [Value::String(pattern)]) => matches(pattern, 1)?.pop().unwrap_or("".into()),
        ("findAll", [Value::String(pattern)]) => matches(pattern, -1)?.into(),
        ("findAll", [Value::String(pattern), Value::Int(limit)]) => {
            matches(pattern, *limit)?.into()
        }
        ("isCIDR" | "isIP" | "isQuantity" | "isSemver" | "isURL", []) => {
            Special::parse(&name["is".len()..].to_lowercase(), text).is_some().into()
        }
        (_, []) => Special::parse(name, text)?.into(),
        _ => return None,
    })
}

fn of_list(name: &str, items: &[Value]) -> Option<Value> {
    let extreme = |wanted: Ordering| {
        items.iter().skip(1).try_fold(items.first()?, |best, item| {
            Some(if item.partial_cmp(best)? == wanted { item } else { best })
        })
    };
    match name {
        "isSorted" => Some(items.is_sorted().into()),
        "min" => extreme(Ordering::Less).cloned(),
        "max" => extreme(Ordering::Greater).cloned(),
        "sum" => {
            let first = items.first().cloned().unwrap_or(Value::Int(0));
            items.iter().skip(1).try_fold(first, |sum, item| (sum + item.clone()).ok())
        }
        _ => None,
    }
}

fn index_of<'b, 'v>(
    given: &[CowVal<'b, 'v>],
    search: fn(&[Value], &Value) -> Option<usize>,
) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let given = given.iter().map(|it| Value::try_from(it.as_ref()));
    let [Value::List(items), wanted] = &given.collect::<Result<Vec<_>, _>>()?[..] else {
        return Err(ExecutionError::MissingArgumentOrTarget);
    };
    let index = Value::Int(search(items, wanted).map_or(-1, |index| index as i64));
    Ok(CowVal::Owned(Box::<dyn Val>::try_from(index)?))
}

fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Map(fields) = object else { return None };
    fields.map.get(&cel::objects::Key::from(name))
}

impl Special {
    /// `kind` is the name of the function that makes one.
    fn parse(kind: &str, text: &str) -> Option<Self> {
        // An IPv4 address that is written as IPv6 is refused.
        let is_plain = |address: &IpAddr| address.to_canonical() == *address;
        Some(match kind {
            "quantity" => Self::Quantity(Quantity::parse(text)?),
            "semver" => Self::Version(Version::parse_strict(text).ok()?),
            "ip" => Self::Address(text.parse().ok().filter(is_plain)?),
            "cidr" => Self::Network(text.parse().ok().filter(|it: &IpNet| is_plain(&it.addr()))?),
            "url" => {
                let url = go_url::Url::parse(text.as_bytes()).ok();
                let url = url.filter(|url| !url.scheme.is_empty() || text.starts_with('/'))?;
                let [scheme, host, hostname] = [&url.scheme[..], &url.host, url.hostname()]
                    .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
                Self::Url { scheme, host, hostname }
            }
            _ => return None,
        })
    }

    fn method(&self, name: &str, rest: &[Value]) -> Option<Value> {
        let parsed;
        let other = match (name, rest) {
            (_, []) => return self.property(name),
            (_, [Value::Opaque(other)]) => other.downcast_ref::<Self>()?,
            ("add" | "sub", [Value::Int(number)]) => &Self::Quantity(Quantity::of_integer(*number)),
            ("containsIP" | "containsCIDR", [Value::String(text)]) => {
                parsed = Self::parse(&name["contains".len()..].to_lowercase(), text)?;
                &parsed
            }
            _ => return None,
        };
        let quantity = |nanos: Option<i128>| Some(Self::Quantity(Quantity(nanos?)).into());
        let order = match (name, self, other) {
            ("add", Self::Quantity(own), Self::Quantity(it)) => {
                return quantity(own.0.checked_add(it.0));
            }
            ("sub", Self::Quantity(own), Self::Quantity(it)) => {
                return quantity(own.0.checked_sub(it.0));
            }
            ("containsIP", Self::Network(own), Self::Address(it)) => {
                return Some(own.contains(it).into());
            }
            ("containsCIDR", Self::Network(own), Self::Network(it)) => {
                return Some(own.contains(it).into());
            }
            (_, Self::Quantity(own), Self::Quantity(other)) => own.cmp(other),
            (_, Self::Version(own), Self::Version(other)) => own.cmp(other),
            _ => return None,
        };
        match name {
            "isGreaterThan" => Some(order.is_gt().into()),
            "isLessThan" => Some(order.is_lt().into()),
            "compareTo" => Some(Value::Int(order as i64)),
            _ => None,
        }
    }

    fn property(&self, name: &str) -> Option<Value> {
        Some(match (self, name) {
            (Self::Quantity(it), "sign") => Value::Int(it.0.signum() as i64),
            (Self::Quantity(it), "isInteger") => it.as_integer().is_some().into(),
            (Self::Quantity(it), "asInteger") => it.as_integer()?.into(),
            (Self::Quantity(it), "asApproximateFloat") => it.as_float().into(),
            (Self::Version(it), "major") => it.major().cast_signed().into(),
            (Self::Version(it), "minor") => it.minor().cast_signed().into(),
            (Self::Version(it), "patch") => it.patch().cast_signed().into(),
            (Self::Address(it), "family") => Value::Int(if it.is_ipv4() { 4 } else { 6 }),
            (Self::Address(it), _) => has_scope(*it, name)?.into(),
            (Self::Network(it), "ip") => Self::Address(it.addr()).into(),
            (Self::Network(it), "masked") => Self::Network(it.trunc()).into(),
            (Self::Network(it), "prefixLength") => Value::Int(it.prefix_len().into()),
            (Self::Url { scheme, .. }, "getScheme") => scheme.as_str().into(),
            (Self::Url { host, .. }, "getHost") => host.as_str().into(),
            (Self::Url { hostname, .. }, "getHostname") => hostname.as_str().into(),
            (Self::Url { host, .. }, "getPort") => {
                let port = host.rsplit_once(':').map(|(_, port)| port);
                port.filter(|port| !port.ends_with(']')).unwrap_or_default().into()
            }
            _ => return None,
        })
    }
}

fn has_scope(address: IpAddr, test: &str) -> Option<bool> {
    let (is_link_local, is_link_local_multicast, is_broadcast) = match address {
        IpAddr::V4(it) => (it.is_link_local(), it.octets()[..3] == [224, 0, 0], it.is_broadcast()),
        IpAddr::V6(it) => (it.is_unicast_link_local(), it.segments()[0] & 0xff0f == 0xff02, false),
    };
    let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
    Some(match test {
        "isUnspecified" => address.is_unspecified(),
        "isLoopback" => address.is_loopback(),
        "isLinkLocalUnicast" => is_link_local,
        "isLinkLocalMulticast" => is_link_local_multicast,
        "isGlobalUnicast" => !(is_special || is_link_local || is_broadcast),
        _ => return None,
    })
}

impl Opaque for Special {
    fn runtime_type_name(&self) -> &str {
        match self {
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Version(_) => "kubernetes.Semver",
            Self::Address(_) => "net.IP",
            Self::Network(_) => "net.CIDR",
            Self::Url { .. } => "kubernetes.URL",
        }
    }
}

impl From<Special> for Value {
    fn from(special: Special) -> Self {
        Self::Opaque(Arc::new(special))
    }
}
