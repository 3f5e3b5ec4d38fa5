//! Clouds serve a machine's credentials at link-local addresses, so tenants must not reach them.

use std::net::{IpAddr, SocketAddr};

use reqwest::dns::{Name, Resolve, Resolving};

use super::Error;

const REFUSAL: &str = "connections to link-local addresses are not permitted";

/// The addresses that it lets through are the ones connected to, so a name cannot change between.
pub(super) struct Resolver;

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?;
            let allowed: Vec<SocketAddr> =
                found.filter(|address| !is_link_local(address.ip())).collect();
            if allowed.is_empty() {
                Err(REFUSAL.into())
            } else {
                Ok(Box::new(allowed.into_iter()) as _)
            }
        })
    }
}

/// Checks a URL whose address is written out, and so is never resolved.
pub(super) fn refuse(url: &str) -> Result<(), Error> {
    if is_named_by(url) { Err(Error::Malformed(REFUSAL.into())) } else { Ok(()) }
}

fn is_named_by(url: &str) -> bool {
    match url::Url::parse(url).as_ref().map(url::Url::host) {
        Ok(Some(url::Host::Ipv4(address))) => is_link_local(address.into()),
        Ok(Some(url::Host::Ipv6(address))) => is_link_local(address.into()),
        _ => false,
    }
}

fn is_link_local(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_a_link_local_address_is_known() {
        for host in ["169.254.1.1", "0xa9fe0101", "2851995905", "[fe80::1]", "[::ffff:169.254.1.1]"]
        {
            assert!(super::is_named_by(&format!("http://{host}/")), "{host}");
        }
        assert!(!super::is_named_by("http://127.0.0.1/"));
    }
}
