//! What Applications render into Argo CD's own cluster, as input for the next iteration.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use strew_engine::{Key, Kind, Object};
use strew_manifests::Manifests;

use super::{is_definition, title};
use crate::apis::{APIS, all_kinds};
use crate::finding::{Finding, Inputs};
use crate::input::{Contents, File, Identity, Origin, identity};

/// By the Application.
pub type Outputs = BTreeMap<Key, Output>;

#[derive(Clone)]
pub struct Output {
    pub application: Arc<Object>,
    /// The object in the files from which the Application descends.
    pub root: Identity,
    /// One for each object.
    pub contents: Arc<[Contents]>,
}

/// The outputs, with each object once.
#[derive(Default)]
pub struct Merged<'a> {
    pub contents: Vec<Contents>,
    pub makers: HashMap<Identity, &'a Output>,
    pub conflicts: Vec<Finding>,
}

/// Reads an Application's manifests as if they were files. None if nothing in them concerns strew.
pub fn read(application: &Object, manifests: &Manifests) -> Option<Arc<[Contents]>> {
    let name = format!("the manifests of {}", title(application));
    let lasting =
        manifests.resources.iter().filter(|it| !it.document.is_hook && !it.id.kind.is_crd());
    let read = |resource: &strew_manifests::Resource| {
        let text = go_yaml::to_string(&resource.placed());
        // A workload's Secret may be a template for another tool to fill.
        let is_argo_cds = text.contains("argocd.argoproj.io/secret-type");
        let mut contents =
            Contents::of(Arc::new(File::new(name.clone(), text.into(), Origin::Found)), None);
        contents.broken.retain(|_| is_argo_cds);
        contents
    };
    let all: Arc<[_]> = lasting.map(read).collect();
    let concerns = |contents: &Contents| {
        !contents.broken_parents.is_empty()
            || contents.manifests.iter().any(|it| is_evaluated(&it.object))
    };
    all.iter().any(concerns).then_some(all)
}

fn is_evaluated(object: &Object) -> bool {
    match [Kind::SECRET, Kind::CONFIG_MAP].contains(&object.kind) {
        true => APIS.iter().any(|api| api.default_namespace(object).is_some()),
        false => {
            is_definition(object) || all_kinds().any(|it| it.inputs.contains(&&*object.kind.name))
        }
    }
}

/// Of two Applications that render one object, the first counts.
pub fn merge(outputs: &Outputs) -> Merged<'_> {
    let (mut merged, mut objects) = (Merged::default(), HashMap::<_, &Object>::new());
    for output in outputs.values() {
        for contents in output.contents.iter() {
            let Some(object) = contents.manifests.first().map(|manifest| &manifest.object) else {
                merged.contents.push(contents.clone());
                continue;
            };
            let maker = merged.makers.entry(identity(object)).or_insert(output);
            match objects.get(&identity(object)) {
                None => {
                    objects.insert(identity(object), object);
                    merged.contents.push(contents.clone());
                }
                Some(first) if first.same_content(object) || !is_evaluated(object) => {}
                Some(_) => merged.conflicts.push(Finding::not_checked(
                    format_args!("{object} of {}", title(&output.application)),
                    format_args!(
                        "{} renders it differently, and that was followed",
                        title(&maker.application)
                    ),
                    "compare one Argo CD at a time, with --root or a narrower PATH",
                    Inputs::Unknown,
                )),
            }
        }
    }
    merged
}

impl PartialEq for Output {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.contents.iter().map(|it| &it.file.bytes));
        self.root == other.root && own.eq(others)
    }
}
