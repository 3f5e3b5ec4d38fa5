use std::rc::Rc;

use go_expr::{Error, Marshalled, Object, Result, Value};
use go_semver::Version;

struct Semver(Version);

pub fn call(name: &str, arguments: &[Value]) -> Option<Result<Value>> {
    match (name, arguments) {
        ("semverParse", [Value::Text(text)]) => Some(
            Version::parse(text)
                .map(wrap)
                .map_err(|error| Error(format!("invalid semantic version: {error}"))),
        ),
        ("semverDiff", [Value::Text(left), Value::Text(right)]) => {
            let both = Version::parse(left).ok().zip(Version::parse(right).ok());
            Some(Ok(both.map_or("Incomparable", |(left, right)| difference(&left, &right)).into()))
        }
        _ => None,
    }
}

fn difference(left: &Version, right: &Version) -> &'static str {
    let parts = [
        ("Major", left.major() != right.major()),
        ("Minor", left.minor() != right.minor()),
        ("Patch", left.patch() != right.patch()),
        ("Metadata", left.metadata() != right.metadata()),
    ];
    parts.into_iter().find(|(_, differs)| *differs).map_or("None", |(part, _)| part)
}

fn wrap(version: Version) -> Value {
    Value::Object(Rc::new(Semver(version)))
}

impl Object for Semver {
    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let Self(version) = self;
        let number = |number: u64| Value::Int(number as i64);
        let order = || Some(version.cmp(&Version::parse(&arguments.first()?.to_string()).ok()?));
        Some(Ok(match (method, arguments.len()) {
            ("Major", 0) => number(version.major()),
            ("Minor", 0) => number(version.minor()),
            ("Patch", 0) => number(version.patch()),
            ("Prerelease", 0) => version.prerelease().into(),
            ("Metadata", 0) => version.metadata().into(),
            ("Original", 0) => version.original().into(),
            ("String", 0) => version.to_string().into(),
            ("IncMajor", 0) => wrap(version.next_major()),
            ("IncMinor", 0) => wrap(version.next_minor()),
            ("IncPatch", 0) => wrap(version.next_patch()),
            ("Compare", 1) => Value::Int(order()? as i64),
            ("Equal", 1) => order()?.is_eq().into(),
            ("LessThan", 1) => order()?.is_lt().into(),
            ("LessThanEqual", 1) => order()?.is_le().into(),
            ("GreaterThan", 1) => order()?.is_gt().into(),
            ("GreaterThanEqual", 1) => order()?.is_ge().into(),
            ("SetPrerelease", 1) => {
                return Some(
                    version
                        .with_prerelease(arguments[0].text().ok()?)
                        .map(wrap)
                        .map_err(Error::new),
                );
            }
            ("SetMetadata", 1) => {
                return Some(
                    version.with_metadata(arguments[0].text().ok()?).map(wrap).map_err(Error::new),
                );
            }
            _ => return None,
        }))
    }

    fn marshalled(&self) -> Marshalled {
        Marshalled::Text(self.0.to_string())
    }
}
