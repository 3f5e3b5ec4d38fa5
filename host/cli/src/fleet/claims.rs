//! Which of the files are not taken as they lie, since an Application renders them.
//!
//! An Application that renders parents claims each folder that it reads. What it renders then stands
//! for all that lies there, so a file that its kustomization does not list is not deployed. Both
//! sides of a comparison share the claims. So a file that a change stops reading is a deletion.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{ManifestOptions, is_by_hand, is_definition};
use crate::input::{Files, Identity, Manifest, Origin, identity};

/// The claimed folders, by the root from which the claimant descends.
#[derive(Default)]
pub struct Claims(BTreeMap<Identity, BTreeSet<PathBuf>>);

/// Objects that are left out, each as the index of its file and its index in that.
pub type LeftOut = BTreeSet<(usize, usize)>;

impl Claims {
    pub fn add<'a>(&mut self, root: &Identity, files: impl Iterator<Item = &'a Path>) {
        let folders = files.filter_map(Path::parent).map(Path::to_owned);
        self.0.entry(root.clone()).or_default().extend(folders);
    }

    pub fn covers(&self, folder: &Path) -> bool {
        self.claimants(folder).next().is_some()
    }

    /// Whether a real Application, and not a kustomization that is applied by hand, reads a folder.
    pub(super) fn is_deployed(&self, folder: &Path) -> bool {
        self.claimants(folder).any(|root| !is_by_hand(&root.1))
    }

    pub(super) fn left_out(&self, files: &Files, options: &ManifestOptions) -> LeftOut {
        let mut homes = HashMap::new();
        let all = files.contents.iter().flat_map(|contents| &contents.manifests);
        homes.extend(all.filter_map(|it| Some((identity(&it.object), folder_of(it)?))));
        homes.retain(|identity, _| self.0.contains_key(identity));

        let is_left_out = |manifest: &Manifest| {
            let Manifest { object, place } = manifest;
            match (is_definition(object), place.file.origin) {
                (true, _) if options.names(object) => false,
                (true, _) if !options.roots.is_empty() && super::deploys(object) => true,
                (false, Origin::Found) | (true, _) => folder_of(manifest)
                    .is_some_and(|it| self.displace(&identity(object), it, &homes)),
                (false, _) => false,
            }
        };
        let each = files.contents.iter().enumerate().flat_map(|(file, contents)| {
            let manifests = contents.manifests.iter().enumerate();
            manifests.filter(|(_, it)| is_left_out(it)).map(move |(index, _)| (file, index))
        });
        each.collect()
    }

    /// Whether an object's folder is claimed from above it. A root may well render its own file.
    /// `homes` has the folder of each claimant that is among the files.
    fn displace(&self, object: &Identity, folder: &Path, homes: &HashMap<Identity, &Path>) -> bool {
        let (mut below, mut pending) = (HashSet::from([object]), vec![object]);
        while let Some(root) = pending.pop() {
            let folders = self.0.get(root);
            let claimed =
                homes.iter().filter(|(_, home)| folders.is_some_and(|it| it.contains(**home)));
            pending.extend(claimed.map(|(other, _)| other).filter(|other| below.insert(other)));
        }
        let renders_itself = self.claimants(folder).any(|root| below.contains(root));
        // A claimant that only the other side has may be this very root, under another name.
        let counts = |root: &&Identity| !renders_itself || homes.contains_key(*root);
        self.claimants(folder).filter(counts).any(|root| !below.contains(root))
    }

    fn claimants(&self, folder: &Path) -> impl Iterator<Item = &Identity> {
        self.0.iter().filter(move |(_, folders)| folders.contains(folder)).map(|(root, _)| root)
    }
}

fn folder_of(manifest: &Manifest) -> Option<&Path> {
    manifest.place.file.path.as_deref()?.parent()
}
