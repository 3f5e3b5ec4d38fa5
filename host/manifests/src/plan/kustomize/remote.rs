//! Reads the URLs that a kustomization may list among its resources.

#[derive(Debug, PartialEq, Eq)]
pub enum Remote {
    /// One file, over HTTP.
    File,
    Git {
        url: String,
        path: String,
        revision: String,
    },
}

impl Remote {
    pub fn is_web(entry: &str) -> bool {
        entry.starts_with("https://") || entry.starts_with("http://")
    }

    /// None if the entry can only be a local path.
    pub fn parse(entry: &str) -> Option<Self> {
        let (address, query) = entry.split_once('?').unwrap_or((entry, ""));
        let parameter =
            |name| url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name);
        let revision =
            parameter("ref").or_else(|| parameter("version")).map(|(_, it)| it.into_owned());
        let (host, rest) = split_host(address.strip_prefix("git::").unwrap_or(address))?;
        let marked = split_at_mark(rest);
        let is_manifest = [".yaml", ".yml", ".json"].iter().any(|ending| rest.ends_with(ending));
        // Kustomize tries any web address as a file first. Only a forge's has an owner and a name.
        let is_forge =
            ["github.com/", "gitlab.com/", "bitbucket.org/"].iter().any(|it| host.ends_with(it));
        if Self::is_web(entry)
            && (is_manifest || (marked.is_none() && revision.is_none() && !is_forge))
        {
            return Some(Self::File);
        }
        let after_name =
            || rest.match_indices('/').nth(1).map_or((rest, ""), |(at, _)| rest.split_at(at));
        let (repository, path) = marked.unwrap_or_else(after_name);
        Some(Self::Git {
            url: format!("{host}{repository}"),
            path: path.trim_matches('/').to_owned(),
            revision: revision.unwrap_or("HEAD".into()),
        })
    }
}

/// The first part ends with the `/` or `:` that follows the host.
fn split_host(address: &str) -> Option<(String, &str)> {
    if let Some(rest) = address.strip_prefix("github.com/").or(address.strip_prefix("github.com:"))
    {
        return Some(("https://github.com/".into(), rest));
    }
    let end = match address.find("://") {
        Some(scheme) => scheme + 3 + address[scheme + 3..].find('/')?,
        None => address.find(':').filter(|&colon| address[..colon].contains('@'))?,
    };
    Some((address[..=end].to_owned(), &address[end + 1..]))
}

/// Cuts a repository from the path within it, where the URL shows the place.
fn split_at_mark(rest: &str) -> Option<(&str, &str)> {
    let azure =
        rest.find("_git/").map(|at| rest[at + 5..].find('/').map_or(rest.len(), |it| at + 5 + it));
    let suffix = || format!("{rest}/").find(".git/").map(|at| at + 4);
    azure.or_else(|| rest.find("//")).or_else(suffix).map(|end| rest.split_at(end))
}

#[cfg(test)]
mod tests {
    use super::Remote;

    #[test]
    fn each_form_in_kustomizes_manual_gives_its_repository_path_and_revision() {
        let git = |url: &str, path: &str, revision: &str| {
            Some(Remote::Git { url: url.into(), path: path.into(), revision: revision.into() })
        };
        let cases = [
            (
                "https://github.com/o/r//a/b/?timeout=120&ref=v3",
                git("https://github.com/o/r", "a/b", "v3"),
            ),
            ("github.com/o/r/a?version=v1", git("https://github.com/o/r", "a", "v1")),
            ("git@host.test:o/r.git/a", git("git@host.test:o/r.git", "a", "HEAD")),
            ("ssh://git@host.test:22/g/s/r//a", git("ssh://git@host.test:22/g/s/r", "a", "HEAD")),
            (
                "git::https://host.test/o/p/_git/r/a",
                git("https://host.test/o/p/_git/r", "a", "HEAD"),
            ),
            ("https://github.com/o/r/releases/download/v1/install.yaml", Some(Remote::File)),
            ("https://host.test/manifests/latest", Some(Remote::File)),
            ("../base", None),
        ];
        for (entry, expected) in cases {
            assert_eq!(Remote::parse(entry), expected, "{entry}");
        }
    }
}
