//! The names that a certificate is for.

use std::net::IpAddr;

use go_strconv::utf8::lossy;

use super::{Error, Request, write};
use crate::der;

/// An item of a template's list.
pub enum Item {
    String(Vec<u8>),
    /// Any other value, as Go prints it.
    Other(Vec<u8>),
}

pub struct Names<'a> {
    common: &'a [u8],
    dns: Vec<&'a [u8]>,
    addresses: Vec<IpAddr>,
}

impl<'a> Names<'a> {
    pub fn check(request: &'a Request) -> Result<Self, Error> {
        let string = |item: &'a Item, wrong_type: fn(String) -> Error| match item {
            Item::String(text) => Ok(&text[..]),
            Item::Other(printed) => Err(wrong_type(lossy(printed).into())),
        };
        let addresses = request.addresses.iter().map(|item| {
            let text = lossy(string(item, Error::AddressType)?);
            text.parse().map_err(|_| Error::Address(text.into()))
        });
        let addresses = addresses.collect::<Result<_, _>>()?;
        let dns = request.dns_names.iter().map(|item| string(item, Error::DnsNameType));
        Ok(Self { common: &request.common_name, dns: dns.collect::<Result<_, _>>()?, addresses })
    }

    pub fn subject(&self) -> Result<Vec<u8>, write::Error> {
        const PRINTABLE_STRING: u8 = 0x13;
        const UTF8_STRING: u8 = 0x0C;
        const COMMON_NAME: &[u8] = &[0x55, 0x04, 0x03];

        let printable = |byte: &u8| byte.is_ascii_alphanumeric() || b" '()+,-./:=?".contains(byte);
        let tag = match str::from_utf8(self.common) {
            Ok("") => return Ok(der::sequence(&[])),
            Ok(_) if self.common.iter().all(printable) => PRINTABLE_STRING,
            Ok(_) => UTF8_STRING,
            Err(_) => return Err(write::Error::CommonName),
        };
        let attribute = der::sequence(&[&der::oid(COMMON_NAME), &der::element(tag, self.common)]);
        Ok(der::sequence(&[&der::element(der::SET, &attribute)]))
    }

    /// The subject's alternative names, if it has any.
    pub fn alternatives(&self) -> Result<Option<Vec<u8>>, write::Error> {
        if let Some(name) = self.dns.iter().find(|name| !name.is_ascii()) {
            return Err(write::Error::DnsName(go_strconv::quote(name)));
        }
        let dns = self.dns.iter().flat_map(|name| der::element(der::IMPLICIT + 2, name));
        let addresses = self.addresses.iter().flat_map(|address| match address.to_canonical() {
            IpAddr::V4(address) => der::element(der::IMPLICIT + 7, &address.octets()),
            IpAddr::V6(address) => der::element(der::IMPLICIT + 7, &address.octets()),
        });
        let names: Vec<u8> = dns.chain(addresses).collect();
        Ok((!names.is_empty()).then(|| der::sequence(&[&names])))
    }
}
