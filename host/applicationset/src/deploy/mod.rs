//! What Argo CD would deploy for an Application, given the clusters, projects and settings that it has.

mod capabilities;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};
use strew_engine::{Engine, Filter, Key, Kind, Object, Source};
use strew_manifests::{
    Application, Capabilities, Destination, Downloads, Error, Manifests, Plan, Planner, Project,
    Settings,
};

pub use self::capabilities::{capabilities_of, describe_cluster};
use crate::argocd::installation::{ArgoCd, RegistryLogins, unreadable};
use crate::argocd::{self, clusters};
use crate::{APP_PROJECT, APPLICATION};

const GENERATE_PATHS: &str = "argocd.argoproj.io/manifest-generate-paths";

/// Plans and checks the Applications of one Argo CD.
pub struct Deployer {
    namespace: String,
    planner: Arc<Planner>,
    clusters: Clusters,
    /// By a cluster's name or server.
    capabilities: HashMap<String, Arc<Capabilities>>,
    assumed: Arc<Capabilities>,
    /// By name, each with the object that defines it.
    projects: HashMap<String, (Arc<Object>, Result<Project, Error>)>,
}

/// What a deployer takes from its caller, and not from Argo CD.
#[derive(Clone)]
pub struct Surroundings {
    pub downloads: Arc<Downloads>,
    /// Stands for the capabilities of a cluster that has none on record.
    pub assumed: Arc<Capabilities>,
    pub registry_logins: RegistryLogins,
    pub runs_policy_generator: bool,
}

/// Each cluster's name and server, by the other.
#[derive(Default)]
struct Clusters {
    servers: HashMap<String, String>,
    names: HashMap<String, String>,
}

impl Deployer {
    /// `namespace` is Argo CD's.
    pub fn new(engine: &Arc<Engine>, namespace: &str, around: Surroundings) -> Result<Self, Error> {
        let Surroundings { downloads, assumed, registry_logins, runs_policy_generator } = around;
        let argo_cd =
            ArgoCd { engine: engine.clone(), namespace: namespace.into(), registry_logins };
        let reader = argo_cd.reader();
        let settings = Source::new(Kind::CONFIG_MAP, Some(namespace)).named("argocd-cm");
        let settings =
            reader.get(&settings, Key::new(namespace, "argocd-cm"), Object::same_content);
        let settings =
            settings.map_err(unreadable)?.map(|it| it.get("data").map_err(Error::invalid));
        let mut settings = Settings::new(settings.transpose()?)?;
        if runs_policy_generator {
            settings.allow_policy_generator();
        }

        let registered = clusters::identities(&reader, namespace).map_err(unreadable)?;
        let mut clusters = Clusters::default();
        clusters.add(clusters::LOCAL_NAME, Destination::LOCAL_SERVER);
        registered.iter().for_each(|cluster| clusters.add(&cluster.name, &cluster.address()));

        let mut projects = HashMap::new();
        if settings.has_global_projects() {
            tracing::warn!(
                "what projects allow is not checked, since argocd-cm has globalProjects"
            );
        } else if engine.store.is_namespaced(&APP_PROJECT).is_ok() {
            let source = Source::new(APP_PROJECT, Some(namespace));
            let repositories =
                argocd::repositories_of_projects(&reader, namespace).map_err(unreadable)?;
            for object in
                reader.list(&source, Filter::All, Object::same_content).map_err(unreadable)?
            {
                let name = object.name().to_owned();
                let project =
                    Project::new(object.get("spec").unwrap_or(json!({}))).map(|mut project| {
                        let own = repositories.iter().filter(|(owner, _)| *owner == name);
                        own.for_each(|(_, url)| project.add_repository(url.clone()));
                        let own = registered.iter().filter(|cluster| cluster.project == name);
                        own.for_each(|cluster| project.add_cluster(cluster.address()));
                        project
                    });
                projects.insert(name, (object, project));
            }
        }
        Ok(Self {
            namespace: namespace.to_owned(),
            capabilities: capabilities::known(engine, &reader, namespace)?,
            planner: Planner::new(Arc::new(argo_cd), settings, downloads),
            clusters,
            assumed,
            projects,
        })
    }

    /// What an Application asks for, with both the name and the server of its cluster if they are known.
    pub fn read(&self, object: &Object) -> Result<Application, Error> {
        let foreign = Some(object.namespace()).filter(|it| *it != self.namespace && !it.is_empty());
        let spec: Value = object.get("spec").map_err(Error::invalid)?;
        let mut application = Application::new(object.name(), foreign, spec)?;
        application.generate_paths = object.annotation(GENERATE_PATHS).map(str::to_owned);
        self.clusters.complete(&mut application.destination);
        Ok(application)
    }

    pub fn plan(&self, application: Application) -> Plan {
        let destination = &application.destination;
        let known = [destination.address(), &destination.name].map(|it| self.capabilities.get(it));
        let capabilities = known.into_iter().flatten().next().unwrap_or(&self.assumed).clone();
        self.planner.plan(application, capabilities)
    }

    /// The AppProject that an Application names, if it is known.
    pub fn project_of(&self, application: &Application) -> Option<&Arc<Object>> {
        Some(&self.projects.get(&application.project)?.0)
    }

    /// Why its project would refuse an Application, or else the resources that are given.
    pub fn refusals(
        &self,
        application: &Application,
        manifests: Option<&Manifests>,
    ) -> Vec<String> {
        let name = &application.project;
        let project = match self.projects.get(name) {
            Some((_, Ok(project))) => project,
            Some((_, Err(error))) => return vec![format!("project {name} is malformed: {error}")],
            None => return Vec::new(),
        };
        if let Some(refusal) = project.refusal(application) {
            return vec![refusal];
        }
        let resources = manifests.into_iter().flat_map(|manifests| &manifests.resources);
        let refused =
            resources.filter(|it| !project.allows_resource(&it.id, &application.destination));
        refused.map(|it| format!("project {name} does not allow {}", it.id)).collect()
    }
}

impl Clusters {
    fn add(&mut self, name: &str, server: &str) {
        self.servers.insert(name.to_owned(), server.to_owned());
        self.names.insert(server.to_owned(), name.to_owned());
    }

    fn complete(&self, destination: &mut Destination) {
        if destination.server.is_empty() {
            destination.server = self.servers.get(&destination.name).cloned().unwrap_or_default();
        } else if destination.name.is_empty() {
            destination.name = self.names.get(destination.address()).cloned().unwrap_or_default();
        }
    }
}

pub fn is_application(kind: &Kind) -> bool {
    kind.is(&APPLICATION)
}

pub fn is_project(kind: &Kind) -> bool {
    kind.is(&APP_PROJECT)
}

/// Where Applications are listed from: one namespace, or all.
pub fn applications(namespace: Option<&str>) -> Source {
    Source::new(APPLICATION, namespace)
}

/// An Application as its author wrote it, without what Argo CD has added since.
pub fn as_written(application: &Object) -> Object {
    let mut written = crate::application::live::definition(application);
    let mut spec: Value = written.get("spec").unwrap_or_default();
    crate::application::normalize(&mut spec);
    written.set("spec", &spec);
    written
}

/// An Application for a kustomization that someone applies to Argo CD's own cluster by hand. It has
/// no namespace, which tells it from any real one.
pub fn applied_by_hand(url: &str, path: &str, namespace: &str) -> Object {
    let mut application = Object::blank(APPLICATION, "", path);
    let destination = json!({"server": Destination::LOCAL_SERVER, "namespace": namespace});
    let source = json!({"repoURL": url, "path": path});
    application
        .set("spec", &json!({"project": "(none)", "source": source, "destination": destination}));
    application
}
