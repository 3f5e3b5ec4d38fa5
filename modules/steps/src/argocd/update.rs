use go_kargo::application::{Application, Operation, PROMOTION_INFO, refresh_patch};
use go_kargo::urls;
use strew_sdk::step::{self, Outcome, StepContext};
use strew_sdk::{Error, LabelSelector, Result, ResultExt, Value, json};

use super::Choice;
use crate::Perform;
use crate::config::{Several, Text, at_most_one, fault_among, given};

configs! {
    pub struct Update { apps: Several<App> }
    struct App {} + { name: Text, namespace: Text, selector: Option<LabelSelector>, sources: Several<Source> }
    struct Source {
        #[serde(rename = "repoURL")]
        repo_url: Text,
    } + { chart: Text, desired_revision: Text, update_target_revision: bool, helm: Helm, kustomize: Kustomize }
    #[derive(Default)]
    struct Helm { images: Several<Parameter> }
    struct Parameter { key: Text, value: String }
    #[derive(Default)]
    struct Kustomize {} + { images: Several<Image> }
    struct Image {
        #[serde(rename = "repoURL")]
        repo_url: Text,
    } + { new_name: Text, tag: String, digest: String }
}

/// Where an Application stands with this Promotion.
enum Progress {
    Unsynced,
    Busy(String),
    Synced,
}

impl Perform for Update {
    fn fault(&self) -> Option<String> {
        fault_among("apps", &self.apps, |app| {
            app.choice().fault().or(fault_among("sources", &app.sources, Source::fault))
        })
    }

    fn perform(self, context: &StepContext) -> Result<Outcome> {
        let (mut applications, mut waits) = (Vec::new(), Vec::new());
        for app in self.apps.iter() {
            // An ApplicationSet may be about to make it, from what an earlier step has pushed.
            let found = match app.choice().look_for()? {
                Ok(found) => authorized(found, context)?,
                Err(absent) => {
                    waits.push(format!("Argo CD Application {absent} to exist"));
                    continue;
                }
            };
            // None is changed unless all can be.
            let sources =
                found.iter().map(|it| app.desired_sources(it)).collect::<Result<Vec<_>>>()?;
            for (application, sources) in found.iter().zip(sources) {
                let revisions = app.desired_revisions(application);
                match progress(application, &revisions, context)? {
                    Progress::Unsynced => {
                        sync(application, sources, context)
                            .context(format_args!("error syncing {application}"))?;
                        waits.push(format!("{application} to sync"));
                    }
                    Progress::Busy(operation) => {
                        waits.push(format!("{application} to {operation}"))
                    }
                    Progress::Synced => {}
                }
                let (namespace, name) =
                    (application.metadata.namespace.clone(), application.metadata.name.clone());
                applications.push(step::Application { namespace, name, revisions });
            }
        }
        Ok(match waits.first() {
            Some(first) => Outcome::waiting(format_args!("waiting for {first}")),
            None => Outcome { applications, ..Outcome::succeeded() },
        })
    }
}

impl App {
    fn choice(&self) -> Choice<'_> {
        Choice { name: &self.name, namespace: &self.namespace, selector: &self.selector }
    }

    fn desired_revisions(&self, application: &Application) -> Vec<String> {
        let revision = |source: &Value| {
            let update = self.sources.iter().find(|it| it.concerns(source));
            update.map(|it| it.desired_revision.to_string()).unwrap_or_default()
        };
        application.sources().iter().map(revision).collect()
    }

    fn desired_sources(&self, application: &Application) -> Result<Vec<Value>> {
        let (mut sources, revisions) =
            (application.sources().to_vec(), self.desired_revisions(application));
        for update in self.sources.iter() {
            let unmatched = || {
                format!(
                    "no source of {application} matched update for source with repoURL {}",
                    update.repo_url
                )
            };
            let index =
                sources.iter().position(|source| update.concerns(source)).ok_or_else(unmatched)?;
            update.apply(&mut sources[index], &revisions[index]);
        }
        Ok(sources)
    }
}

impl Source {
    fn fault(&self) -> Option<String> {
        if self.update_target_revision && self.desired_revision.is_empty() {
            return Some("updateTargetRevision needs a desiredRevision".into());
        }
        fault_among("kustomize.images", &self.kustomize.images, |it| {
            at_most_one([("tag", !it.tag.is_empty()), ("digest", !it.digest.is_empty())])
        })
    }

    fn concerns(&self, source: &Value) -> bool {
        let url = source["repoURL"].as_str().unwrap_or_default();
        match (chart(source), &*self.chart) {
            ("", "") => urls::git(url) == urls::git(&self.repo_url),
            (own, wanted) => own == wanted && url == &*self.repo_url,
        }
    }

    /// Edits JSON, so that the fields which strew does not know survive.
    fn apply(&self, source: &mut Value, revision: &str) {
        if self.update_target_revision && !revision.is_empty() {
            source["targetRevision"] = revision.into();
        }
        if !self.kustomize.images.is_empty() {
            source["kustomize"]["images"] =
                self.kustomize.images.iter().map(Image::spelt).collect();
        }
        for Parameter { key, value } in self.helm.images.iter() {
            let mut all = source["helm"]["parameters"].as_array().cloned().unwrap_or_default();
            match all.iter_mut().find(|parameter| parameter["name"] == **key) {
                Some(parameter) => parameter["value"] = value.as_str().into(),
                None => all.push(json!({"name": key, "value": value})),
            }
            source["helm"]["parameters"] = all.into();
        }
    }
}

impl Image {
    fn spelt(&self) -> String {
        let renamed = self.new_name.given().map(|name| format!("={name}")).unwrap_or_default();
        let version =
            given(&self.digest).map_or(format!(":{}", self.tag), |digest| format!("@{digest}"));
        format!("{}{renamed}{version}", self.repo_url)
    }
}

fn authorized(found: Vec<Application>, context: &StepContext) -> Result<Vec<Application>> {
    let (project, stage) = (&context.project, &context.stage);
    let (allowed, refused): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|it| it.authorizes(project, stage));
    match (&allowed[..], &refused[..]) {
        ([], [first, ..]) => Err(Error::invalid(format_args!(
            "{first} is not authorized: its annotation kargo.akuity.io/authorized-stage must list {project}:{stage}"
        ))),
        _ => Ok(allowed),
    }
}

fn chart(source: &Value) -> &str {
    source["chart"].as_str().unwrap_or_default()
}

fn progress(
    application: &Application,
    desired: &[String],
    context: &StepContext,
) -> Result<Progress> {
    let is_ours = |operation: &Operation| operation.promotion() == Some(&context.promotion);
    let Some(state) = &application.status.operation_state else {
        let is_asked = application.operation.as_ref().is_some_and(is_ours);
        return Ok(if is_asked { Progress::Busy("sync".into()) } else { Progress::Unsynced });
    };
    let is_at_revisions =
        state.sync_result.as_ref().is_some_and(|result| result.mismatch(desired).is_none());
    Ok(match (state.is_complete(), is_ours(&state.operation)) {
        (false, true) => Progress::Busy("sync".into()),
        (false, false) => Progress::Busy(format!(
            "finish an operation of {:?}",
            state.operation.initiated_by.username
        )),
        (true, true) if is_at_revisions && state.phase == "Succeeded" => Progress::Synced,
        (true, true) if is_at_revisions => {
            return Err(Error::invalid(format_args!(
                "{application} failed with: {}",
                state.message
            )));
        }
        (true, _) => Progress::Unsynced,
    })
}

fn sync(application: &Application, sources: Vec<Value>, context: &StepContext) -> Result<()> {
    let (mut patch, policy) = (refresh_patch(), &application.spec.sync_policy);
    match &sources[..] {
        unchanged if unchanged == application.sources() => {}
        [only] if application.spec.sources.is_empty() => patch["spec"]["source"] = only.clone(),
        _ => patch["spec"]["sources"] = sources.into(),
    }
    patch["operation"] = json!({
        "initiatedBy": {"username": given(&context.actor).unwrap_or("kargo-controller"), "automated": context.actor.is_empty().then_some(true)},
        "info": [
            {"name": "Reason", "value": "Promotion triggered a sync of this Application resource."},
            {"name": PROMOTION_INFO, "value": context.promotion},
        ],
        "sync": {"syncOptions": policy["syncOptions"]},
        "retry": policy.get("retry").unwrap_or(&json!({})),
    });
    if application.status.operation_state.is_some() {
        patch["status"]["operationState"] = Value::Null;
    }
    super::patch(application, &patch)
}
