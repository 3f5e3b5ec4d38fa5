//! Argo CD's build environment: the variables that some of a source's fields may use.

use crate::{Application, Source};

pub struct Environment<'a> {
    pub application: &'a Application,
    pub source: &'a Source,
    /// The commit, chart version or digest.
    pub revision: &'a str,
}

impl Environment<'_> {
    /// Substitutes as Go's `os.Expand` does. An unknown name gives nothing, and `$$` gives `$`.
    pub fn expand(&self, text: &str) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let (name, following) = split_name(after);
            expanded += name.map_or("$", |name| self.value(name));
            rest = following;
        }
        expanded + rest
    }

    fn value(&self, name: &str) -> &str {
        let Self { application, source, revision } = self;
        let short = |length| revision.get(..length).unwrap_or(revision);
        match name {
            "$" => "$",
            "ARGOCD_APP_NAME" => &application.instance,
            "ARGOCD_APP_NAMESPACE" => &application.destination.namespace,
            "ARGOCD_APP_PROJECT_NAME" => &application.project,
            "ARGOCD_APP_REVISION" => revision,
            "ARGOCD_APP_REVISION_SHORT" => short(7),
            "ARGOCD_APP_REVISION_SHORT_8" => short(8),
            "ARGOCD_APP_SOURCE_REPO_URL" => &source.repo_url,
            "ARGOCD_APP_SOURCE_PATH" => &source.path,
            "ARGOCD_APP_SOURCE_TARGET_REVISION" => &source.target_revision,
            _ => "",
        }
    }
}

/// Cuts what follows a `$` into a name and the rest. With no name, the `$` is only a character.
fn split_name(text: &str) -> (Option<&str>, &str) {
    if let Some(braced) = text.strip_prefix('{') {
        let (name, rest) = braced.split_once('}').unwrap_or(("", braced));
        return (Some(name), rest);
    }
    let is_special = |first: char| first.is_ascii_digit() || "*#$@!?-".contains(first);
    let length = match text.starts_with(is_special) {
        true => 1,
        false => text.bytes().take_while(|it| it.is_ascii_alphanumeric() || *it == b'_').count(),
    };
    ((length > 0).then(|| &text[..length]), &text[length..])
}
