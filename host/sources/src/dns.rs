//! Host names, as the system resolves them.

use std::io;

use dns_lookup::LookupErrorKind::{NoData, NoName};

/// The addresses, IPv4 first. A name that does not exist has none, and an outage is an error.
pub fn resolve(name: &str) -> io::Result<Vec<String>> {
    let mut addresses: Vec<_> = match dns_lookup::lookup_host(name) {
        Ok(addresses) => addresses.collect(),
        Err(error) if matches!(error.kind(), NoName | NoData) => Vec::new(),
        Err(error) => return Err(error.into()),
    };
    addresses.sort();
    addresses.dedup();
    Ok(addresses.iter().map(ToString::to_string).collect())
}
