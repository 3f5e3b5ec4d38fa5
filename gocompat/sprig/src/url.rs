//! URLs.

use go_template::{CallResult, Function, Map, NIL_DEREFERENCE, Str, Value};
use go_url::Url;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "urlParse" => Function::new(parse),
        "urlJoin" => Function::new(join),
        _ => return None,
    })
}

fn parse(text: Str) -> CallResult<Map> {
    let url = Url::parse(&text).map_err(|error| format!("unable to parse url: {error}"))?;
    let parts = [
        ("scheme", &url.scheme[..]),
        ("userinfo", url.userinfo.as_deref().unwrap_or_default()),
        ("host", &url.host),
        ("hostname", url.hostname()),
        ("path", &url.path),
        ("query", &url.query),
        ("opaque", &url.opaque),
        ("fragment", &url.fragment),
    ];
    Ok(parts.into_iter().map(|(name, part)| (name, part.into())).collect())
}

fn join(parts: Map) -> CallResult<Vec<u8>> {
    let part = |name: &str| -> CallResult<Vec<u8>> {
        match parts.get(name) {
            None => Ok(Vec::new()),
            Some(Value::String(text)) => Ok(text.to_vec()),
            Some(Value::Nil) => Err(NIL_DEREFERENCE.into()),
            Some(other) => {
                let kind = other.kind().name();
                Err(format!("unable to parse {name} key, must be of type string, but {kind} found")
                    .into())
            }
        }
    };
    let url = Url {
        scheme: part("scheme")?,
        host: part("host")?,
        path: part("path")?,
        query: part("query")?,
        opaque: part("opaque")?,
        fragment: part("fragment")?,
        userinfo: userinfo(&part("userinfo")?)?,
    };
    Ok(url.to_bytes())
}

/// Sprig reads it as part of a made-up URL, which its errors quote.
fn userinfo(text: &[u8]) -> CallResult<Option<Vec<u8>>> {
    if text.is_empty() {
        return Ok(None);
    }
    let url = Url::parse(&[b"proto://", text, b"@host"].concat());
    Ok(url.map_err(|error| format!("unable to parse userinfo in dict: {error}"))?.userinfo)
}
