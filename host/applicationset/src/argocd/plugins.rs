//! The ConfigMaps that describe HTTP plugins.

use std::time::Duration;

use serde::Deserialize;
use strew_engine::Reader;
use strew_sandbox::Error;
use strew_sources::http::{Login, Service};

use super::{resolve_reference, setting};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
pub struct Reference {
    name: String,
}

/// None if the ConfigMap is not a plugin's, for then it may be a module's.
pub fn service(
    reader: &Reader,
    namespace: &str,
    Reference { name }: &Reference,
) -> Result<Option<Service>, Error> {
    let field = |key| setting(reader, namespace, name, key);
    let faulty = |what: &str| Error::invalid(format_args!("ConfigMap {name}: {what}"));
    let Some(url) = field("baseUrl")?.filter(|url| !url.is_empty()) else { return Ok(None) };
    let reference = field("token")?.filter(|token| token.starts_with('$'));
    let reference = reference
        .ok_or_else(|| faulty("token must name a Secret's key, as $KEY or $SECRET:KEY"))?;
    let token = resolve_reference(reader, namespace, &reference)?;
    let token =
        token.ok_or_else(|| faulty("the Secret or key that its token names does not exist"))?;
    let seconds = field("requestTimeout")?.map_or(Ok(0), |text| text.parse());
    let timeout = match seconds.map_err(|_| faulty("requestTimeout is not a number of seconds"))? {
        0 => DEFAULT_TIMEOUT,
        seconds => Duration::from_secs(seconds),
    };
    let url = url.trim().trim_end_matches('/').to_owned();
    Ok(Some(Service {
        url,
        login: Login::bearer(&token),
        timeout: Some(timeout),
        ..Service::default()
    }))
}
