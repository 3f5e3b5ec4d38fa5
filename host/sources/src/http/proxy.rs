//! Which proxy a request goes through, by the rules of Go's `httpproxy`.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use super::Error;

/// It has no `Debug`, since a proxy's URL may hold a password.
#[derive(Clone, Default, Hash)]
pub enum Proxy {
    /// What `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` say.
    #[default]
    Environment,
    /// One proxy, and a list like `NO_PROXY` of what goes round it.
    Except { url: String, no_proxy: String },
    /// One proxy, even for this machine.
    Always(String),
}

/// A [`Proxy`], parsed.
pub(super) struct Routes {
    http: Option<Url>,
    https: Option<Url>,
    /// None if nothing goes round the proxy.
    no_proxy: Option<String>,
}

impl Proxy {
    /// From a pair of settings, of which each may be absent.
    pub fn of(url: Option<String>, no_proxy: Option<String>) -> Self {
        let no_proxy = no_proxy.unwrap_or_default();
        url.map_or(Self::Environment, |url| Self::Except { url, no_proxy })
    }

    pub(super) fn routes(&self) -> Result<Routes, Error> {
        let setting =
            |name: &str| super::variable(name).or_else(|| super::variable(&name.to_lowercase()));
        let (http, https, no_proxy) = match self.clone() {
            Self::Environment => {
                let no_proxy = setting("NO_PROXY").unwrap_or_default();
                (setting("HTTP_PROXY"), setting("HTTPS_PROXY"), Some(no_proxy))
            }
            Self::Except { url, no_proxy } => (Some(url.clone()), Some(url), Some(no_proxy)),
            Self::Always(url) => (Some(url.clone()), Some(url), None),
        };
        let [http, https] = [http, https].map(|url| url.as_deref().map(parse).transpose());
        Ok(Routes { http: http?, https: https?, no_proxy })
    }
}

impl Routes {
    pub(super) fn proxies(&self) -> impl Iterator<Item = &Url> {
        self.http.iter().chain(&self.https)
    }

    pub(super) fn proxy_for(&self, target: &Url) -> Option<Url> {
        let (host, port) = (target.host()?, target.port_or_known_default()?);
        let goes_round = |no_proxy: &String| {
            host == Host::Domain("localhost")
                || address(&host).is_some_and(|address| address.is_loopback())
                || no_proxy.split(',').any(|it| covers(&it.trim().to_lowercase(), &host, port))
        };
        let proxy = if target.scheme() == "https" { &self.https } else { &self.http };
        proxy.clone().filter(|_| !self.no_proxy.as_ref().is_some_and(goes_round))
    }
}

fn parse(proxy: &str) -> Result<Url, Error> {
    let url = match proxy.split_once("://") {
        None => format!("http://{proxy}"),
        // Go always leaves it to a SOCKS proxy to resolve names.
        Some(("socks5", rest)) => format!("socks5h://{rest}"),
        Some(_) => proxy.to_owned(),
    };
    let is_known = |url: &Url| matches!(url.scheme(), "http" | "https" | "socks5h");
    // A request must not go direct because its proxy is misspelt.
    (url.parse().ok().filter(is_known))
        .ok_or_else(|| Error::Malformed("its proxy is not an http, https or socks5 URL".into()))
}

/// Whether one entry of `NO_PROXY` covers a host and port.
fn covers(entry: &str, host: &Host<&str>, port: u16) -> bool {
    if let Ok(network) = entry.parse::<IpNet>() {
        return address(host).is_some_and(|address| network.contains(&address));
    }
    let is_bare_address = entry.parse::<IpAddr>().is_ok();
    let name = match entry.rsplit_once(':').filter(|_| !is_bare_address) {
        Some((_, only)) if only != port.to_string() => return false,
        Some((name, _)) => name.trim_matches(['[', ']']),
        None => entry,
    };
    match host {
        _ if entry == "*" => true,
        Host::Domain(domain) => match name.strip_prefix("*.").or(name.strip_prefix('.')) {
            Some(parent) => domain.ends_with(&format!(".{parent}")),
            None => !name.is_empty() && format!(".{domain}").ends_with(&format!(".{name}")),
        },
        _ => name.parse().ok() == address(host),
    }
}

fn address(host: &Host<&str>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_goes_round_the_proxy_where_it_would_in_go() {
        let table = [
            ("", "https://git.corp", true),
            ("", "https://localhost:8443", false),
            ("", "http://127.0.0.2", false),
            ("", "http://[::1]", false),
            ("*", "https://git.corp", false),
            ("*.corp", "https://git.corp", false),
            ("*.corp", "https://corp", true),
            (".corp", "https://corp", true),
            ("a, CORP", "https://corp", false),
            ("corp", "https://git.corp", false),
            ("corp", "https://megacorp", true),
            ("git.corp:443", "https://git.corp", false),
            ("git.corp:443", "https://git.corp:8443", true),
            ("10.0.0.0/8", "https://10.1.2.3", false),
            ("10.1.2.3:80", "http://10.1.2.3", false),
            ("10.1.2.3:80", "https://10.1.2.3", true),
            ("2001:db8::1", "https://[2001:db8::1]", false),
            ("[2001:db8::1]:443", "https://[2001:db8::1]", false),
        ];
        for (no_proxy, target, is_proxied) in table {
            let proxy = Proxy::of(Some("proxy:3128".into()), Some(no_proxy.into()));
            let found = proxy.routes().unwrap().proxy_for(&target.parse().unwrap());
            let expected = is_proxied.then_some("http://proxy:3128/");
            assert_eq!(found.as_ref().map(Url::as_str), expected, "{no_proxy} | {target}");
        }
    }

    #[test]
    fn a_proxy_of_an_unknown_kind_is_an_error() {
        assert!(Proxy::Always("ftp://proxy".into()).routes().is_err());
    }
}
