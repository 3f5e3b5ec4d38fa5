//! Kargo's built-in promotion steps.

#[macro_use]
mod config;
mod argocd;
mod documents;
mod files;
mod git;
mod project;
mod render;
mod web;

use serde::de::DeserializeOwned;
use strew_sdk::step::{Outcome, Step, StepContext};
use strew_sdk::{Error, ErrorKind, Result};

use crate::documents::Format;

/// A step's `config`, which knows how to carry itself out.
trait Perform: DeserializeOwned {
    /// What is wrong with a combination of fields, if anything.
    fn fault(&self) -> Option<String> {
        None
    }

    fn perform(self, context: &StepContext) -> Result<Outcome>;
}

struct Steps;

impl Step for Steps {
    type Config = serde_json::Value;

    fn perform(_: Self::Config, _: &StepContext) -> Result<Outcome> {
        Err(Error::invalid("this module has many steps, and must be told which to perform"))
    }

    fn perform_as(uses: &str, config: &str, context: &StepContext) -> Result<Outcome> {
        let step = match uses {
            "argocd-update" => run::<argocd::Update>,
            "argocd-wait" => run::<argocd::Wait>,
            "compose-output" => run::<project::ComposeOutput>,
            "copy" => run::<files::Copy>,
            "delete" => run::<files::Delete>,
            "fail" => run::<project::Fail>,
            "file-write" => run::<files::Write>,
            "git-clear" => run::<git::Clear>,
            "git-clone" => run::<git::Clone>,
            "git-commit" => run::<git::Commit>,
            "git-merge-pr" => run::<git::MergePullRequest>,
            "git-open-pr" => run::<git::OpenPullRequest>,
            "git-push" => run::<git::Push>,
            "git-tag" => run::<git::Tag>,
            "git-wait-for-pr" => run::<git::AwaitPullRequest>,
            "github-push" => run::<git::GitHubPush>,
            "helm-template" => run::<render::HelmTemplate>,
            "helm-update-chart" => run::<render::HelmUpdateChart>,
            "http" => run::<web::Http>,
            "http-download" => run::<web::HttpDownload>,
            "json-parse" => run::<documents::Parse<{ Format::JSON }>>,
            "json-update" => run::<documents::Update<{ Format::JSON }>>,
            "kustomize-build" => run::<render::KustomizeBuild>,
            "kustomize-set-image" => run::<render::KustomizeSetImage>,
            "oci-download" => run::<web::OciDownload>,
            "oci-push" => run::<web::OciPush>,
            "set-freight-alias" => run::<project::SetFreightAlias>,
            "set-metadata" => run::<project::SetMetadata>,
            "toml-parse" => run::<documents::Parse<{ Format::TOML }>>,
            "toml-update" => run::<documents::Update<{ Format::TOML }>>,
            "untar" => run::<files::Untar>,
            "yaml-merge" => run::<documents::MergeYaml>,
            "yaml-parse" => run::<documents::Parse<{ Format::YAML }>>,
            "yaml-update" => run::<documents::Update<{ Format::YAML }>>,
            _ => return Err(Error::invalid(format_args!("there is no built-in step {uses:?}"))),
        };
        step(uses, config, context)
    }
}

fn run<T: Perform>(uses: &str, config: &str, context: &StepContext) -> Result<Outcome> {
    let invalid = |fault: String| Error::invalid(format_args!("invalid {uses} config: {fault}"));
    // By way of a tree, so that no error ends in a line and column of text that nobody wrote.
    let config: serde_json::Value = serde_json::from_str(config)?;
    let step: T = serde_path_to_error::deserialize(config).map_err(|it| invalid(it.to_string()))?;
    step.fault().map_or(Ok(()), |fault| Err(invalid(fault)))?;
    // As in Kargo, whatever goes wrong after that counts against the step's `retry`.
    step.perform(context).map_err(|error| Error { kind: ErrorKind::Unavailable, ..error })
}

/// The outcome of a step that edits files, and suggests what to call the commit.
fn edited(title: String, changes: impl IntoIterator<Item = String>) -> Result<Outcome> {
    let message =
        changes.into_iter().fold(title, |message, change| format!("{message}\n- {change}"));
    Outcome::succeeded().with_output(&strew_sdk::json!({"commitMessage": message}))
}

strew_sdk::step!(Steps);
