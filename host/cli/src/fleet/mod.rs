//! One version of the files, evaluated as Argo CD would deploy it.
//!
//! Parents make Applications, and an Application may render more of both. [`Evaluation::follow`]
//! iterates until nothing new appears. The result is a [`Fleet`].

mod by_hand;
mod claims;
mod earlier;
mod follow;
mod output;
mod toolbox;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use strew_applicationset::{Deployer, Surroundings, is_application, is_project};
use strew_engine::{Key, Object, Purpose, Rendering};
use strew_manifests::{Error, Plan, Reach};

pub use self::by_hand::{OWN_FILES, checkouts};
pub use self::claims::Claims;
use self::claims::LeftOut;
pub use self::follow::{Evaluation, LiveParents};
use self::output::Outputs;
pub use self::toolbox::{ManifestOptions, Toolbox, is_called};
use crate::apis::RenderContext;
use crate::finding::Finding;
use crate::input::{Identity, Input, Manifest, identity};
use crate::logging::remarks::Held;
use crate::predict::{Sources, is_parent, report_nothing};

pub struct Fleet {
    /// The files that count, with what Applications have rendered.
    pub input: Input,
    pub context: RenderContext,
    pub renderings: Vec<Rendering>,
    /// The parents, projects and plain Applications of the input.
    pub definitions: BTreeMap<Identity, Arc<Object>>,
    /// Applications that exist though the input does not make them: those of the cluster, and those
    /// that an earlier fleet has left.
    pub standing: Vec<Arc<Object>>,
    /// An Application for each kustomization that holds parents, and that no root renders.
    pub by_hand: Vec<Arc<Object>>,
    /// The Application that has rendered each object which was followed.
    pub makers: HashMap<Identity, Arc<Object>>,
    /// Definitions in the files that no root deploys.
    pub undeployed: Vec<Manifest>,
    /// The earlier fleet's parents that this one no longer has.
    pub removed: HashSet<Identity>,
    /// What could not be followed.
    pub findings: Vec<Finding>,
    surroundings: Surroundings,
    deployer: OnceLock<Result<Deployer, Error>>,
    left_out: LeftOut,
    outputs: Outputs,
    remarks: Held,
}

impl Fleet {
    /// Reads and follows the files that the user named. None if they cannot be used, which has been
    /// reported.
    pub fn open(
        sources: &Sources,
        options: &ManifestOptions,
        reach: Reach,
        purpose: Purpose,
    ) -> Result<Option<(Self, Toolbox)>> {
        let (files, toolbox) =
            (sources.files()?, Toolbox::new(options, &sources.engine.limiting, reach)?);
        let git = sources.git(checkouts(sources)?)?;
        let (earlier, live) = (None, LiveParents::IfFilesHaveNone);
        let mut claims = Claims::default();
        let fleet = Evaluation {
            sources,
            toolbox: &toolbox,
            files: &files,
            git,
            purpose,
            earlier,
            live,
            is_paired: false,
        }
        .follow(&mut claims)?;
        fleet.remark(sources);
        Self::check_roots(options, &[&fleet])?;
        fleet.input.all_broken().for_each(|diagnostic| diagnostic.print());
        if fleet.is_empty() && !sources.live && fleet.input.all_broken().next().is_none() {
            fleet.report_emptiness();
        }
        let is_usable = fleet.input.broken.is_empty() && (sources.live || !fleet.is_empty());
        Ok(is_usable.then_some((fleet, toolbox)))
    }

    /// A root that none of the fleets has is a mistake, which would leave everything out.
    pub fn check_roots(options: &ManifestOptions, fleets: &[&Self]) -> Result<()> {
        let all = || fleets.iter().flat_map(|it| it.definitions.values().chain(&it.standing));
        match options.roots.iter().find(|name| !all().any(|it| deploys(it) && is_called(it, name)))
        {
            Some(name) => {
                bail!("--root {name}: the input has no Application or parent of that name")
            }
            None => Ok(()),
        }
    }

    /// Whether it has neither a parent nor an Application.
    pub fn is_empty(&self) -> bool {
        self.renderings.is_empty() && self.applications().is_empty()
    }

    pub fn report_emptiness(&self) {
        report_nothing(&self.input, &["Application"]);
    }

    /// Every Application. Where a parent makes one that is also written, the parent's counts.
    pub fn applications(&self) -> BTreeMap<Key, &Arc<Object>> {
        let generated = self.renderings.iter().flat_map(|rendering| &rendering.objects);
        let all = (self.standing.iter().chain(self.definitions.values()))
            .chain(generated)
            .chain(&self.by_hand);
        all.filter(|it| is_application(&it.kind)).map(|it| (it.key(), it)).collect()
    }

    /// It is made when it is first needed, since a fleet of Policies may have no Argo CD to read.
    pub fn deployer(&self) -> Result<&Deployer, Error> {
        let RenderContext { engine, namespace, .. } = &self.context;
        let new = || Deployer::new(engine, namespace, self.surroundings.clone());
        self.deployer.get_or_init(new).as_ref().map_err(Error::clone)
    }

    pub fn plan(&self, application: &Object) -> Result<Plan, Error> {
        let deployer = self.deployer()?;
        Ok(deployer.plan(deployer.read(application)?))
    }

    /// The name of an Application's cluster, or else its server.
    pub fn cluster_of(&self, application: &Object) -> Option<String> {
        let destination = self.deployer().ok()?.read(application).ok()?.destination;
        Some(strew_sources::git::redact(destination.cluster()))
    }

    /// What the following started from.
    pub fn roots(&self) -> BTreeSet<String> {
        let name =
            |(kind, key): &Identity| title(&Object::blank(kind.clone(), &key.namespace, &key.name));
        self.outputs.values().map(|output| name(&output.root)).collect()
    }

    /// Prints the notes and warnings of its evaluation.
    pub fn remark(&self, sources: &Sources) {
        self.remarks.release();
        sources.remark_on_reads(&self.context.engine, &self.input);
        if !self.outputs.is_empty() {
            tracing::info!("followed from {}", Vec::from_iter(self.roots()).join(", "));
        }
        if let Some(Manifest { object, place }) = self.undeployed.first() {
            let others = match self.undeployed.len() - 1 {
                0 => String::new(),
                more => format!(", or {more} more"),
            };
            tracing::info!("no root deploys {object} in {}{others}", place.file.name);
        }
    }
}

/// What a message calls an object.
pub fn title(object: &Object) -> String {
    match is_application(&object.kind) && is_by_hand(&object.key()) {
        true => format!("kustomization {}", object.name()),
        false => object.to_string(),
    }
}

/// Whether an object is a parent or an Application.
pub fn deploys(object: &Object) -> bool {
    is_parent(object) || is_application(&object.kind)
}

/// Whether a change to an object is reported, even if nothing follows from it.
pub fn is_definition(object: &Object) -> bool {
    deploys(object) || is_project(&object.kind)
}

/// Whether an Application only stands for a kustomization.
fn is_by_hand(application: &Key) -> bool {
    application.namespace.is_empty()
}

fn by_identity<'a>(objects: impl Iterator<Item = &'a Object>) -> BTreeMap<Identity, Arc<Object>> {
    objects.map(|object| (identity(object), Arc::new(object.clone()))).collect()
}

/// The name that is most like one that was asked for.
pub fn nearest<'a>(asked: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    names.min_by_key(|name| strsim::damerau_levenshtein(asked, name))
}
