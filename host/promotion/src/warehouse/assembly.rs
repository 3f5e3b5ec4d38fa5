//! Makes Freight of artifacts that a person has picked from what a Warehouse has discovered.

use go_kargo::{Origin, urls};
use strew_engine::Object;
use strew_sandbox::Error;

use super::freight::newest;
use crate::model::{Freight, Warehouse};
use crate::{Result, names};

impl Warehouse {
    /// Each pick is a repository's URL or a chart's name, with a tag, a version or the start of a
    /// commit's ID. A subscription without one gives its newest artifact.
    pub fn assemble(
        &self,
        picks: &[(String, String)],
        alias: Option<&str>,
        is_taken: impl Fn(&str) -> bool,
    ) -> Result<Object> {
        let mut discovered = self.status.discovered_artifacts.clone();
        for (subject, wanted) in picks {
            let is_wanted = |name: &str| name == wanted;
            let git = discovered
                .git
                .iter_mut()
                .filter(|it| urls::git(&it.repo_url) == urls::git(subject));
            let mut left = Vec::from_iter(git.map(|found| {
                found.commits.retain(|it| {
                    is_wanted(&it.tag) || (wanted.len() >= 7 && it.id.starts_with(wanted))
                });
                found.commits.len()
            }));
            let images = discovered
                .images
                .iter_mut()
                .filter(|it| urls::image(&it.repo_url) == urls::image(subject));
            left.extend(images.map(|found| {
                found.references.retain(|it| is_wanted(&it.tag) || is_wanted(&it.digest));
                found.references.len()
            }));
            let charts = discovered
                .charts
                .iter_mut()
                .filter(|it| [&it.name, &it.repo_url].contains(&subject));
            left.extend(charts.map(|found| {
                found.versions.retain(|version| is_wanted(version));
                found.versions.len()
            }));
            let fault = match left[..] {
                [1] => continue,
                [] => format!("has discovered nothing from {subject}"),
                [0] => format!("has not discovered {wanted} among the newest of {subject}"),
                _ => format!("has more than one artifact that {subject}={wanted} could mean"),
            };
            return Err(Error::invalid(format_args!("Warehouse {} {fault}", self.name())));
        }
        let contents = newest(&discovered).map_err(|obstacle| Error::invalid(obstacle.message))?;
        let alias = alias.map_or_else(|| names::alias(is_taken), str::to_owned);
        Ok(Freight::compose(self.namespace(), &Origin::warehouse(self.name()), &contents, &alias))
    }
}
