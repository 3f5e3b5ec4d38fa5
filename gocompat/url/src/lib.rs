//! URLs as Go's `net/url` splits and joins them, error texts included.
//!
//! ```
//! let url = go_url::Url::parse(b"HTTPS://me@example.com:8443/a%20b?x=1")?;
//! assert_eq!(url.hostname(), b"example.com");
//! assert_eq!(url.path, b"/a b");
//! # Ok::<(), go_url::Error>(())
//! ```

mod address;
mod error;
mod escape;
mod host;

pub use error::Error;
use error::Problem;
use escape::Part;

/// The parts of a URL. How the path and fragment were escaped is not kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Url {
    /// In lower case.
    pub scheme: Vec<u8>,
    /// All between the scheme and the query, if it does not start with a slash.
    pub opaque: Vec<u8>,
    /// The user and password, escaped in the usual way.
    pub userinfo: Option<Vec<u8>>,
    /// With its port; unescaped.
    pub host: Vec<u8>,
    /// Unescaped.
    pub path: Vec<u8>,
    /// As written.
    pub query: Vec<u8>,
    /// Unescaped.
    pub fragment: Vec<u8>,
}

impl Url {
    /// Go's `Parse`.
    pub fn parse(text: &[u8]) -> Result<Self, Error> {
        let (reference, fragment) = cut(text, b'#').unwrap_or((text, b""));
        let url = Self::parse_reference(reference).map_err(|problem| problem.within(reference))?;
        let fragment = Part::Fragment.unescape(fragment).map_err(|problem| problem.within(text))?;
        Ok(Self { fragment, ..url })
    }

    fn parse_reference(text: &[u8]) -> Result<Self, Problem> {
        if text.iter().any(u8::is_ascii_control) {
            return Err(Problem::ControlCharacter);
        }
        let (text, query) = cut(text, b'?').unwrap_or((text, b""));
        let (scheme, mut path) = match cut(text, b':') {
            Some((b"", _)) => return Err(Problem::MissingScheme),
            Some((scheme, rest)) if is_scheme(scheme) => (scheme.to_ascii_lowercase(), rest),
            _ if looks_like_scheme(text) => return Err(Problem::ColonInFirstSegment),
            _ => (Vec::new(), text),
        };
        let mut url = Self { scheme, query: query.into(), ..Self::default() };
        if !url.scheme.is_empty() && !path.starts_with(b"/") {
            return Ok(Self { opaque: path.into(), ..url });
        }
        let only_a_path = url.scheme.is_empty() && path.starts_with(b"///");
        if let Some(rest) = path.strip_prefix(b"//").filter(|_| !only_a_path) {
            let authority = first_segment(rest);
            path = &rest[authority.len()..];
            let at = authority.iter().rposition(|&byte| byte == b'@');
            url.host = host::parse(&authority[at.map_or(0, |at| at + 1)..], &url.scheme)?;
            url.userinfo = at.map(|at| normal_userinfo(&authority[..at])).transpose()?;
        }
        Ok(Self { path: Part::Path.unescape(path)?, ..url })
    }

    /// The host without its port or brackets.
    pub fn hostname(&self) -> &[u8] {
        let colon = self.host.iter().rposition(|&byte| byte == b':');
        let port = colon.filter(|&colon| host::is_port(&self.host[colon..]));
        match &self.host[..port.unwrap_or(self.host.len())] {
            [b'[', address @ .., b']'] => address,
            name => name,
        }
    }

    /// Go's `String`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = self.scheme.clone();
        text.extend(text.first().map(|_| b':'));
        if self.opaque.is_empty() {
            self.write_authority_and_path(&mut text);
        }
        text.extend(&self.opaque);
        for (mark, part) in [(b'?', &self.query), (b'#', &Part::Fragment.escape(&self.fragment))] {
            text.extend(part.first().map(|_| mark));
            text.extend(part);
        }
        text
    }

    fn write_authority_and_path(&self, text: &mut Vec<u8>) {
        let path =
            if self.path == b"*" { self.path.clone() } else { Part::Path.escape(&self.path) };
        let has_authority = !self.host.is_empty() || self.userinfo.is_some();
        if has_authority || !(self.scheme.is_empty() || path.is_empty()) {
            text.extend(b"//");
        }
        text.extend(self.userinfo.iter().flat_map(|userinfo| userinfo.iter().chain(b"@")));
        text.extend(Part::Host.escape(&self.host));
        if !self.host.is_empty() && !first_segment(&path).is_empty() {
            text.push(b'/');
        }
        if text.is_empty() && looks_like_scheme(&path) {
            text.extend(b"./");
        }
        text.extend(path);
    }
}

fn normal_userinfo(text: &[u8]) -> Result<Vec<u8>, Problem> {
    let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._:~!$&'()*+,;=%@".contains(byte);
    if !text.iter().all(allowed) {
        return Err(Problem::Userinfo);
    }
    let normal = |part| Ok(Part::Userinfo.escape(&Part::Userinfo.unescape(part)?));
    let parts: Result<Vec<_>, _> = text.splitn(2, |&byte| byte == b':').map(normal).collect();
    parts.map(|parts| parts.join(&b':'))
}

fn is_scheme(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_alphabetic)
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
}

fn looks_like_scheme(path: &[u8]) -> bool {
    first_segment(path).contains(&b':')
}

fn first_segment(path: &[u8]) -> &[u8] {
    cut(path, b'/').map_or(path, |(segment, _)| segment)
}

fn cut(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}
