//! Repositories' URLs in the forms that Kargo compares, and hashes into the names of Freight.
//! One that cannot be parsed is left as it is.

use go_url::Url;

pub fn git(url: &str) -> String {
    let clean = sanitized(url);
    let normal = match clean.split_once("://") {
        Some((scheme @ ("http" | "https" | "ssh"), _)) => with_scheme(&clean, scheme),
        _ => scp(&clean),
    };
    normal.unwrap_or_else(|| url.to_owned())
}

pub fn image(url: &str) -> String {
    ImageName::parse_loosely(&sanitized(url)).filter(ImageName::has_long_path).map_or_else(
        || url.to_owned(),
        |name| match name.is_on_docker_hub() {
            true => name.path.strip_prefix("library/").unwrap_or(&name.path).to_owned(),
            false => format!("{}/{}", name.registry, name.path),
        },
    )
}

pub fn chart(url: &str) -> String {
    let clean = sanitized(url);
    Url::parse(clean.as_bytes())
        .map_or_else(|_| url.to_owned(), |_| image(clean.strip_prefix("oci://").unwrap_or(&clean)))
}

/// A reference to an image, with Docker's defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageName {
    pub registry: String,
    pub path: String,
    /// A tag or a digest.
    pub version: Option<String>,
}

impl ImageName {
    const DOCKER_HUB: &str = "index.docker.io";

    /// Its path is safe to put in a request.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_as_registries_do(text).filter(Self::has_long_path)
    }

    /// The same, but a path may have a single letter, which Kargo's library refuses.
    pub fn parse_as_registries_do(text: &str) -> Option<Self> {
        let is_plain = |part: &str| !matches!(part, "" | "." | "..");
        Self::parse_loosely(text).filter(|name| name.path.split('/').all(is_plain))
    }

    fn has_long_path(&self) -> bool {
        let prefix = if self.registry == Self::DOCKER_HUB { "library/" } else { "" };
        self.path.strip_prefix(prefix).unwrap_or(&self.path).len() > 1
    }

    /// This takes `https://host:8443` for a name too, and its port for a tag.
    fn parse_loosely(text: &str) -> Option<Self> {
        let (name, digest) =
            text.split_once('@').map_or((text, None), |(name, digest)| (name, Some(digest)));
        let tagged = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
        let name = tagged.map_or(name, |(name, _)| name);
        let hosted = name
            .split_once('/')
            .filter(|(first, _)| first.contains(['.', ':']) || *first == "localhost");
        let (registry, path) = match hosted {
            Some(("docker.io", path)) => (Self::DOCKER_HUB, path),
            hosted => hosted.unwrap_or((Self::DOCKER_HUB, name)),
        };
        let version = digest.or(tagged.map(|(_, tag)| tag));
        let has_only = |text: &str, marks: &str| {
            text.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it))
        };
        let is_valid = (1..=255).contains(&path.len())
            && has_only(path, "_-./")
            && !path.contains(char::is_uppercase)
            && has_only(registry, "_-.:[]")
            && version.is_none_or(|version| has_only(version, "_-.:"));
        let prefix =
            if registry == Self::DOCKER_HUB && !path.contains('/') { "library/" } else { "" };
        is_valid.then(|| Self {
            registry: registry.into(),
            path: format!("{prefix}{path}"),
            version: version.map(Into::into),
        })
    }

    fn is_on_docker_hub(&self) -> bool {
        matches!(&*self.registry, Self::DOCKER_HUB | "registry-1.docker.io")
    }
}

fn sanitized(url: &str) -> String {
    let lower = url.chars().map(go_strconv::unicode::to_lower);
    lower.filter(|letter| go_strconv::unicode::is_print(*letter)).collect::<String>().trim().into()
}

fn with_scheme(url: &str, scheme: &str) -> Option<String> {
    let mut url = Url::parse(url.as_bytes()).ok().filter(|url| url.query.is_empty())?;
    if scheme != "ssh" {
        url.userinfo = None;
    }
    without_suffix(url)
}

/// `user@host:path`
fn scp(url: &str) -> Option<String> {
    let (authority, path) = url.split_once(':').unwrap_or((url, ""));
    let (user, host) = authority.split_once('@').unwrap_or(("_", authority));
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it))
    };
    let path = without_suffix(Url::parse(path.as_bytes()).ok()?)?;
    let slash = if path.is_empty() { "" } else { "/" };
    (is_word(user) && host.split('.').all(is_word))
        .then(|| format!("ssh://{authority}{slash}{path}"))
}

fn without_suffix(mut url: Url) -> Option<String> {
    let path = url.path.strip_suffix(b"/").unwrap_or(&url.path);
    url.path = path.strip_suffix(b".git").unwrap_or(path).to_vec();
    String::from_utf8(url.to_bytes()).ok()
}
