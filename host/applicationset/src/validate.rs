//! Which Applications must not be written. They are not pruned either.

use std::collections::{BTreeMap, HashMap, HashSet};

use strew_engine::{Object, Reader};
use strew_sandbox::Error;

use crate::application::{Target, Wanted};
use crate::argocd::{clusters, projects};

/// Why each invalid Application is so, by name. The words are Argo CD's, as tools match on them.
#[derive(Default)]
pub struct Invalid(pub BTreeMap<String, Error>);

impl Invalid {
    /// `wanted` is sorted by name.
    pub fn among(
        wanted: &[Wanted],
        set: &Object,
        reader: &Reader,
        namespace: &str,
    ) -> Result<Self, Error> {
        let mut verdicts: HashMap<&Target, Option<Error>> = HashMap::new();
        // Each read is kept for as long as the verdict, so a project is read only once.
        let mut known_projects = HashSet::new();
        let mut invalid = BTreeMap::new();
        for namesakes in wanted.chunk_by(|left, right| left.object.name() == right.object.name()) {
            let (name, target) = (namesakes[0].object.name(), &namesakes[0].target);
            let misnamed = |what: &str| {
                let error =
                    Error::invalid(format_args!("ApplicationSet {} contains {what}", set.name()));
                Some(error.at("/spec/template/metadata/name"))
            };
            let fault = if name.is_empty() {
                misnamed(
                    "an application with no name; a name must be set in the template's \
                     metadata.name or via a templatePatch (generateName is not supported)",
                )
            } else if namesakes.len() > 1 {
                misnamed(&format!("applications with duplicate name: {name}"))
            } else if let Some(refusal) = &namesakes[0].refusal {
                Some(Error::clone(refusal))
            } else if let Some(verdict) = verdicts.get(target) {
                verdict.clone()
            } else {
                let verdict = check(target, reader, namespace, &mut known_projects)?;
                verdicts.entry(target).or_insert(verdict).clone()
            };
            invalid.extend(fault.map(|fault| (name.to_owned(), fault)));
        }
        Ok(Self(invalid))
    }

    pub fn includes(&self, wanted: &Wanted) -> bool {
        self.0.contains_key(wanted.object.name())
    }

    /// One line for a condition: the last fault by name, and how many more there are.
    pub fn summary(&self) -> Option<String> {
        Some(and_more(&self.0.values().next_back()?.message, self.0.len() - 1))
    }
}

pub fn and_more(message: &str, more: usize) -> String {
    if more == 0 { message.to_owned() } else { format!("{message} (and {more} more)") }
}

fn check<'a>(
    Target { project, destination }: &'a Target,
    reader: &Reader,
    namespace: &str,
    known_projects: &mut HashSet<&'a str>,
) -> Result<Option<Error>, Error> {
    if !known_projects.contains(&**project) && !projects::exists(reader, namespace, project)? {
        let error = Error::invalid(format_args!(
            "application references project {project} which does not exist"
        ));
        return Ok(Some(error.at("/spec/template/spec/project")));
    }
    known_projects.insert(project);
    Ok(clusters::fault(reader, namespace, destination)?.map(|fault| {
        let error =
            Error::invalid(format_args!("application destination spec is invalid: {fault}"));
        error.at("/spec/template/spec/destination")
    }))
}
