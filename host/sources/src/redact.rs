//! Takes credentials out of what a server says.
//!
//! Some servers quote the request in their errors, and an error goes on to a status, a log and a
//! recording.

use std::cmp::Reverse;

use base64::prelude::*;
use url::form_urlencoded;

const PLACEHOLDER: &[u8] = b"<redacted>";
/// Masking a shorter credential would only garble the text.
const SHORTEST: usize = 4;
/// A credential this long is in no text by chance.
const DISTINCTIVE: usize = 16;

/// The credentials that went to a server, in each form in which it may repeat them.
#[derive(Default)]
pub struct Redactor {
    /// The longest first, since one may be a part of another.
    forms: Vec<String>,
}

impl Redactor {
    /// Adds a token or a password.
    pub fn add(&mut self, credential: &str) {
        let credential = credential.trim();
        if credential.len() >= SHORTEST {
            let in_url = form_urlencoded::byte_serialize(credential.as_bytes()).collect();
            let in_json = serde_json::Value::from(credential).to_string();
            let in_json = in_json[1..in_json.len() - 1].to_owned();
            self.forms.extend([
                credential.to_owned(),
                in_url,
                in_json.replace('/', r"\/"),
                in_json,
            ]);
            self.forms.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
            self.forms.dedup();
        }
    }

    /// Adds a password, and its form in an `Authorization` header.
    pub fn add_login(&mut self, username: &str, password: &str) {
        let password = password.trim_end_matches(['\r', '\n']);
        self.add(password);
        // Some providers take the token as the user's name.
        if username.len() >= DISTINCTIVE {
            self.add(username);
        }
        if !username.is_empty() || !password.is_empty() {
            self.add(&BASE64_STANDARD.encode(format!("{username}:{password}")));
        }
    }

    /// Adds the login that is written into a URL, if there is one.
    pub fn add_url(&mut self, url: &str) {
        let Some(url) = url::Url::parse(url).ok().filter(|url| url.scheme() != "ssh") else {
            return;
        };
        let [username, password] =
            [url.username(), url.password().unwrap_or_default()].map(|part| {
                let query = format!("={}", part.replace('+', "%2B").replace('&', "%26"));
                form_urlencoded::parse(query.as_bytes()).map(|(_, value)| value).collect::<String>()
            });
        self.add_login(&username, &password);
    }

    /// Adds what a request's header holds, if it is one that carries a credential.
    pub fn add_header(&mut self, name: &str, value: &str) {
        if !matches!(
            &*name.to_lowercase(),
            "authorization" | "private-token" | "x-amz-security-token"
        ) {
            return;
        }
        let (scheme, token) = value.split_once(' ').unwrap_or(("", value));
        let pair = BASE64_STANDARD.decode(token).ok().filter(|_| scheme == "Basic");
        match String::from_utf8_lossy(&pair.unwrap_or_default()).split_once(':') {
            Some((username, password)) => self.add_login(username, password),
            None => self.add(token),
        }
    }

    /// Forgets the credentials that an honest answer may hold by chance.
    pub(crate) fn keep_distinctive(&mut self) {
        self.forms.retain(|form| form.len() >= DISTINCTIVE);
    }

    pub fn redact(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.redact_bytes(text.into())).into_owned()
    }

    pub(crate) fn redact_bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        // Most replies hold none, and a search of text is much the faster.
        let text = String::from_utf8_lossy(&bytes);
        if !self.forms.iter().any(|form| text.contains(form)) {
            return bytes;
        }
        let (mut redacted, mut rest) = (Vec::new(), &bytes[..]);
        while let [first, after @ ..] = rest {
            match self.forms.iter().find_map(|form| rest.strip_prefix(form.as_bytes())) {
                Some(after) => {
                    redacted.extend(PLACEHOLDER);
                    rest = after;
                }
                None => {
                    redacted.push(*first);
                    rest = after;
                }
            }
        }
        redacted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_is_found_in_each_form_that_a_server_may_give_it() {
        let mut redactor = Redactor::default();
        redactor.add_url("https://ci:p%40ss%2F%22word@host.test/apps");
        for echo in [r#"p@ss/"word"#, "p%40ss%2F%22word", r#"p@ss\/\"word"#, "Y2k6cEBzcy8id29yZA=="]
        {
            assert_eq!(redactor.redact(&format!("ci sent {echo}.")), "ci sent <redacted>.");
        }
    }
}
