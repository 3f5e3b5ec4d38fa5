use std::collections::BTreeMap;

use go_kargo::FreightReference;
use go_yaml::{Body, Node};
use strew_sdk::step::workspace::{self, Kind};
use strew_sdk::step::{Outcome, StepContext};
use strew_sdk::{Error, Result};

use crate::config::{Text, exactly_one, fault_among, given};
use crate::documents::{read_yaml, write_yaml};
use crate::{Perform, edited};

/// An entry of a kustomization's `images` has these, in this order.
const FIELDS: [&str; 5] = ["name", "newName", "tagSuffix", "newTag", "digest"];
/// In place of a value, keeps the one that is there.
const KEEP: &str = "*";

type Entry = [String; FIELDS.len()];

configs! {
    pub struct KustomizeSetImage { path: Text } + { images: Vec<Image> }
    struct Image { image: Text } + { name: String, new_name: String, tag: String, digest: String }
}

impl Perform for KustomizeSetImage {
    fn fault(&self) -> Option<String> {
        fault_among("images", &self.images, |it| {
            exactly_one([("tag", !it.tag.is_empty()), ("digest", !it.digest.is_empty())])
        })
    }

    fn perform(self, context: &StepContext) -> Result<Outcome> {
        let path = self.kustomization()?;
        let mut root = read_yaml(&path)?;
        let mut entries = BTreeMap::new();
        if let Some(Body::List(items)) = root.get("images").map(|images| &images.body) {
            let read = |item: &Node| {
                FIELDS.map(|field| {
                    item.get(field).and_then(Node::text).unwrap_or_default().to_owned()
                })
            };
            entries.extend(items.iter().rev().map(read).map(|entry| (entry[0].clone(), entry)));
        }
        let mut changes = Vec::new();
        for (name, wanted) in self.wanted(context)? {
            let entry = entries.entry(name).or_default();
            entry
                .iter_mut()
                .zip(wanted)
                .filter(|(_, new)| new != KEEP)
                .for_each(|(old, new)| *old = new);
            let [name, new_name, _, tag, digest] = &*entry;
            let after = |mark: char, text: &str| {
                given(text).map(|text| format!("{mark}{text}")).unwrap_or_default()
            };
            changes.push(format!(
                "{}{}{}",
                given(new_name).unwrap_or(name),
                after(':', tag),
                after('@', digest)
            ));
        }
        root.set("images", Body::List(entries.values().map(node).collect()).into());
        write_yaml(&path, &root)?;
        match changes.len() {
            0 => Ok(Outcome::succeeded()),
            1 => edited(format!("Updated {} to use new image\n", self.path), changes),
            _ => edited(format!("Updated {} to use new images\n", self.path), changes),
        }
    }
}

impl KustomizeSetImage {
    fn kustomization(&self) -> Result<String> {
        let mut files = workspace::list(&self.path)?;
        files.retain(|(name, kind)| {
            *kind == Kind::File
                && ["kustomization.yaml", "kustomization.yml", "Kustomization"].contains(&&**name)
        });
        match &files[..] {
            [(name, _)] => Ok(format!("{}/{name}", self.path)),
            _ => Err(Error::invalid(format_args!(
                "expected one Kustomization file in {}, and found {}",
                self.path,
                files.len()
            ))),
        }
    }

    /// By name. Without a list, all of the Freight's images are wanted.
    fn wanted(&self, context: &StepContext) -> Result<BTreeMap<String, Entry>> {
        let entry = |fields: [&str; 5]| (fields[0].to_owned(), fields.map(str::to_owned));
        if !self.images.is_empty() {
            let wanted = |it: &Image| {
                entry([given(&it.name).unwrap_or(&it.image), &it.new_name, "", &it.tag, &it.digest])
            };
            return Ok(self.images.iter().map(wanted).collect());
        }
        let freight: Vec<FreightReference> = serde_json::from_str(&context.freight)?;
        let mut wanted = BTreeMap::new();
        for image in freight.iter().flat_map(|freight| &freight.contents.images) {
            let (name, entry) = entry([&image.repo_url, "", "", &image.tag, &image.digest]);
            if wanted.insert(name, entry).is_some() {
                return Err(Error::invalid(format_args!(
                    "several pieces of Freight have an image from {}: list the images",
                    image.repo_url
                )));
            }
        }
        Ok(wanted)
    }
}

fn node(entry: &Entry) -> Node {
    let fields = FIELDS.iter().zip(entry).filter(|(_, value)| !value.is_empty());
    Body::Map(fields.map(|(name, value)| (Node::string(name), Node::string(value))).collect())
        .into()
}
