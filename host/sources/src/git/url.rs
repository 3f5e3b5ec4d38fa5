//! Comparing and showing repository URLs.

use url::Url;

/// The form in which Argo CD matches credentials: lower case, no `.git`, and scp's form as SSH's.
pub fn normalize(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let url = match url.strip_prefix("ssh://") {
        Some(rest) => rest.to_owned(),
        None if is_scp(&url) => url.replacen(':', "/", 1),
        None => url,
    };
    url.strip_suffix(".git").unwrap_or(&url).to_owned()
}

/// Whether two URLs name one repository, whatever protocol, user and port each goes by.
pub fn same_repository(left: &str, right: &str) -> bool {
    let identity = |url: &str| match parse(&url.trim().to_lowercase()) {
        Some(url) => format!("{}/{}", url.host_str().unwrap_or(""), url.path().trim_matches('/')),
        None => url.to_owned(),
    };
    let (left, right) = (identity(left), identity(right));
    left.trim_end_matches(".git") == right.trim_end_matches(".git")
}

pub fn host_of(url: &str) -> Option<String> {
    parse(url)?.host_str().map(str::to_owned)
}

/// The URL without the password or token that someone wrote into it.
pub fn redact(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    match rest.split('/').next().and_then(|authority| authority.rfind('@')) {
        Some(at) if scheme != "ssh" || rest[..at].contains(':') => {
            format!("{scheme}://{}", &rest[at + 1..])
        }
        _ => url.to_owned(),
    }
}

/// The same for each URL in a text.
pub fn redact_within(text: &str) -> String {
    let is_boundary = |mark: char| mark.is_whitespace() || matches!(mark, '"' | '\'' | '\\' | ',');
    let redact_word = |word: &str| {
        let scheme = word.split_once("://").map_or(word, |(scheme, _)| scheme);
        let start = scheme.trim_end_matches(|mark: char| mark.is_ascii_alphabetic()).len();
        format!("{}{}", &word[..start], redact(&word[start..]))
    };
    match text.contains('@') {
        true => text.split_inclusive(is_boundary).map(redact_word).collect(),
        false => text.to_owned(),
    }
}

/// `scheme://host:port`, for a URL that is read over HTTP.
pub(super) fn http_origin(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}

/// A submodule's URL, which may be relative to its parent's.
pub(super) fn resolve(parent: &str, mut url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.to_owned();
    }
    let mut base = format!("{}/", parent.trim_end_matches('/'));
    loop {
        if let Some(rest) = url.strip_prefix("./") {
            url = rest;
        } else if let Some(rest) = url.strip_prefix("../") {
            let kept = base.trim_end_matches('/').rfind(['/', ':']).map_or(0, |end| end + 1);
            base.truncate(kept);
            url = rest;
        } else {
            return base + url;
        }
    }
}

fn parse(url: &str) -> Option<Url> {
    if is_scp(url) {
        return Url::parse(&format!("ssh://{}", url.replacen(':', "/", 1))).ok();
    }
    Url::parse(url).ok()
}

/// `user@host:path`.
fn is_scp(url: &str) -> bool {
    url.split_once('@')
        .is_some_and(|(user, rest)| !user.contains(['/', ':']) && !rest.contains('@'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_match_across_case_suffix_and_scp_form_but_not_protocol() {
        assert_eq!(
            normalize("git@Host.test:Team/Apps.git"),
            normalize("ssh://git@host.test/team/apps")
        );
        assert_eq!(normalize(" https://HOST.test/apps.git\n"), normalize("https://host.test/apps"));
        assert_ne!(normalize("https://host.test/apps"), normalize("git@host.test:apps"));
    }

    #[test]
    fn a_checkout_cloned_over_ssh_answers_the_https_url() {
        assert!(same_repository("git@host.test:team/apps.git", "https://host.test/Team/apps/"));
        assert!(!same_repository("git@host.test:team/apps.git", "https://host.test/team/apps2"));
    }

    #[test]
    fn a_token_in_a_url_is_not_shown() {
        assert_eq!(redact("https://ci:t0k@en@host.test/a@b"), "https://host.test/a@b");
        assert_eq!(redact("ssh://git@host.test/apps"), "ssh://git@host.test/apps");
    }

    #[test]
    fn relative_submodules_are_beside_their_parent() {
        assert_eq!(resolve("https://host.test/a/b.git", "../c.git"), "https://host.test/a/c.git");
        assert_eq!(resolve("git@host.test:a/b.git", "../../c/d.git"), "git@host.test:c/d.git");
    }
}
