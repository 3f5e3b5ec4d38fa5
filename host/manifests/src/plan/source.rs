//! Finds one source's folder and its type.

use strew_sources::git::Node;

use super::kustomize::KUSTOMIZATIONS;
use super::{Job, Planner, Recipe};
use crate::environment::Environment;
use crate::fetch::{Tree, join, relative};
use crate::inputs::{Digest, Inputs};
use crate::{Application, Capabilities, ChartRepository, Error, Result, Source};

/// One source while it is being planned.
pub(super) struct Planning<'a> {
    pub planner: &'a Planner,
    pub application: &'a Application,
    pub capabilities: &'a Capabilities,
    /// With its override files applied.
    pub source: &'a Source,
    pub tree: &'a Tree,
    /// The source's folder in the tree.
    pub folder: &'a str,
    pub inputs: Inputs,
    pub aliases: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Directory,
    Helm,
    Kustomize,
    Plugin,
}

impl Planning<'_> {
    /// None for a source that is only there to be referred to.
    pub fn job(
        planner: &Planner,
        application: &Application,
        capabilities: &Capabilities,
        source: &Source,
    ) -> Option<Job> {
        let mut inputs = Inputs::default();
        inputs.attempt(application.validate_references());
        let tree = inputs.attempt(fetch(planner, source, &application.project));
        let is_bare =
            application.has_source_list && source.path.is_empty() && source.chart.is_empty();
        if is_bare && inputs.problem.is_none() {
            return None;
        }
        let folder = tree.as_ref().and_then(|tree| inputs.attempt(folder_of(source, tree)));
        let (tree, folder) = tree.zip(folder).unwrap_or((Tree::empty(), String::new()));
        let overridden =
            apply_overrides(planner, source, &application.instance, &tree, &folder, &mut inputs);
        let mut planning = Planning {
            planner,
            application,
            capabilities,
            source: &overridden,
            tree: &tree,
            folder: &folder,
            inputs,
            aliases: Vec::new(),
        };
        let recipe = planning.recipe();
        let Planning { mut inputs, aliases, .. } = planning;
        let recipe = inputs.attempt(recipe).filter(|_| inputs.problem.is_none());
        let (recipe, inputs) = (recipe.unwrap_or(Recipe::None(overridden.into())), inputs.finish());
        let key = Digest::of(&(&recipe, inputs.digest));
        Some(Job { key, recipe, inputs, label: source.label(), aliases })
    }

    /// Substitutes the build environment's variables.
    pub fn expand(&self, text: &str) -> String {
        let Self { application, source, tree, .. } = *self;
        Environment { application, source, revision: &tree.revision }.expand(text)
    }

    fn recipe(&mut self) -> Result<Recipe> {
        match self.source_type()? {
            Type::Directory => self.directory(),
            Type::Helm => self.helm(),
            Type::Kustomize => self.kustomize(),
            Type::Plugin => Err(self.plugin()),
        }
    }

    fn source_type(&self) -> Result<Type> {
        let Source { helm, kustomize, directory, plugin, .. } = self.source;
        let is_enabled = |kind: &Type| match kind {
            Type::Helm => self.planner.settings.enables("helm"),
            Type::Kustomize => self.planner.settings.enables("kustomize"),
            Type::Directory | Type::Plugin => true,
        };
        let explicit = [
            helm.as_ref().map(|_| Type::Helm),
            kustomize.as_ref().map(|_| Type::Kustomize),
            directory.as_ref().map(|_| Type::Directory),
            plugin.as_ref().map(|_| Type::Plugin),
        ];
        let detect = |(name, node): (&str, Node)| match node {
            Node::Directory => None,
            _ if name.ends_with("Chart.yaml") => Some(Type::Helm),
            _ => KUSTOMIZATIONS.contains(&name).then_some(Type::Kustomize),
        };
        let found = match explicit.into_iter().flatten().collect::<Vec<_>>()[..] {
            [] => self.tree.children(self.folder).filter_map(detect).filter(is_enabled).last(),
            [only] => Some(only).filter(is_enabled),
            _ => {
                return Err(Error::invalid(
                    "only one of helm, kustomize, directory and plugin may be given",
                ));
            }
        };
        Ok(found.unwrap_or(Type::Directory))
    }

    /// A plugin may read the whole repository, unless the Application says which paths matter.
    fn plugin(&mut self) -> Error {
        let declared = self.application.generate_paths.as_deref().unwrap_or("/");
        for path in declared.split(';').map(str::trim).chain(["."]) {
            let fixed = path.split(['*', '?', '[']).next().unwrap_or_default();
            let fixed = if fixed == path {
                path
            } else {
                &fixed[..fixed.rfind('/').map_or(0, |it| it + 1)]
            };
            let from = if path.starts_with('/') { "" } else { self.folder };
            let folder = relative(from, fixed).unwrap_or_default();
            self.inputs.include(self.planner.folder(self.tree, &folder));
        }
        Error::unchecked(
            "it is rendered by a config management plugin, which strew does not run",
            "review it with `argocd app diff`; the annotation manifest-generate-paths narrows its inputs",
        )
    }
}

fn fetch(planner: &Planner, source: &Source, project: &str) -> Result<Tree> {
    let Source { repo_url, chart, target_revision, tag_prefix, .. } = source;
    let repository = || planner.chart_repository(repo_url, project);
    if repo_url.starts_with("oci://") {
        planner.downloads.artifact(&repository()?, target_revision)
    } else if !chart.is_empty() {
        let passes_login = source.helm.as_ref().is_some_and(|helm| helm.pass_credentials);
        planner.downloads.chart(
            &ChartRepository { passes_login, ..repository()? },
            chart,
            target_revision,
        )
    } else {
        planner.commit(repo_url, target_revision, tag_prefix, project)
    }
}

fn folder_of(source: &Source, tree: &Tree) -> Result<String> {
    if !source.chart.is_empty() && !source.repo_url.starts_with("oci://") {
        return Ok(String::new());
    }
    let within = relative("", &source.path).filter(|_| !source.path.starts_with('/'));
    match within.map(|path| tree.find(&path)) {
        Some(Some((real, Node::Directory))) => Ok(real),
        Some(Some(_)) => Err(Error::invalid("the path is not a directory")),
        Some(None) => Err(Error::invalid("the path does not exist")),
        None => Err(Error::invalid("the path must lie within the repository")),
    }
}

fn apply_overrides(
    planner: &Planner,
    source: &Source,
    instance: &str,
    tree: &Tree,
    folder: &str,
    inputs: &mut Inputs,
) -> Source {
    let names = [".argocd-source.yaml".to_owned(), format!(".argocd-source-{instance}.yaml")];
    names.iter().fold(source.clone(), |source, name| {
        let Some((path, content)) = tree.file(&join(folder, name)) else { return source };
        inputs.insert_file(format!("overrides/{name}"), tree, &path, content);
        let patch = planner.document(&path, content);
        let patched =
            patch.and_then(|it| source.overridden((*it).clone()).map_err(|it| it.about(&path)));
        inputs.attempt(patched).unwrap_or(source)
    })
}
