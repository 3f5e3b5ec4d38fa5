//! Kubernetes objects, as modules are shown them.

use go_labels::Selector;
use strew_sandbox::{Error, Query, SecretData};

use crate::{CacheTransform, Filter, Index, Kind, Object, Reader, Source};

static BY_NAME: Index = Index { name: "name", values: |object| vec![object.name().to_owned()] };

/// The data never enters the cache, so its changes wake nobody either.
static WITHOUT_SECRET_DATA: CacheTransform = CacheTransform {
    name: "without secret data",
    apply: |secret, _| {
        secret.remove_copies();
        secret.retain(|field| field == "type");
    },
};

pub(super) fn get(
    reader: &Reader,
    query: &Query,
    name: &str,
    data: SecretData,
) -> Result<Option<String>, Error> {
    let mut found = read(reader, &source(query, data), Filter::Indexed(&BY_NAME, name.to_owned()))?;
    match found.len() {
        0 | 1 => Ok(found.pop()),
        _ => Err(Error::invalid(format_args!(
            "say which namespace's {} {name} is meant",
            query.kind
        ))),
    }
}

pub(super) fn list(
    reader: &Reader,
    query: &Query,
    selector: Selector,
    data: SecretData,
) -> Result<Vec<String>, Error> {
    read(reader, &source(query, data), Filter::Labels(selector))
}

fn source(query: &Query, data: SecretData) -> Source {
    let source =
        Source::new(Kind::new(&query.api_version, &query.kind), query.namespace.as_deref());
    match data {
        SecretData::Hidden if source.kind.names(&Kind::SECRET) => {
            source.transformed(&WITHOUT_SECRET_DATA)
        }
        _ => source,
    }
}

fn read(reader: &Reader, source: &Source, filter: Filter) -> Result<Vec<String>, Error> {
    if source.namespace.as_deref() == Some("") {
        return Err(Error::invalid("a query's namespace is empty"));
    }
    reader.expect(source, format_args!("a module read {source}, of which the files have none"))?;
    let objects = reader.list(source, filter, Object::same_content)?;
    let shown = objects.iter().map(|object| {
        // A change to nothing but these wakes nobody, so nothing may depend on them.
        let mut shown = Object::clone(object);
        (shown.metadata.resource_version, shown.metadata.generation) = (None, None);
        shown.to_json()
    });
    Ok(shown.collect())
}
