//! Puts wanted objects before the transforms that match them.
//!
//! A tenant's run first and the operator's last, so that the operator has the last word.

use std::sync::Arc;

use serde::Deserialize;
use strew_sandbox::{Call, Candidate, Error, ReviewResult, Verdict};

use super::Evaluation;
use crate::modules::{Loaded, Manifest, Mode, Version};
use crate::{Fact, Kind, Metadata, Object};

/// An object that a parent wants.
pub struct Subject {
    pub object: Arc<Object>,
    /// What it was made from, as JSON.
    pub parameters: String,
    pub result: TransformResult,
}

pub enum TransformResult {
    Kept,
    Changed,
    /// It is not wanted after all.
    Dropped,
    /// It must be neither written nor pruned.
    Refused(Error),
}

impl Subject {
    pub fn new(object: Arc<Object>, parameters: String) -> Self {
        Self { object, parameters, result: TransformResult::Kept }
    }

    fn is_pending(&self) -> bool {
        matches!(self.result, TransformResult::Kept | TransformResult::Changed)
    }
}

impl Evaluation {
    /// Whether [`Self::apply_transforms`] may have anything to say.
    pub fn has_transforms(&self) -> Result<bool, Error> {
        Ok(!self.transforms()?.is_empty() || !self.host.engine.modules.required().is_empty())
    }

    /// Decides each subject's result. An error means that none is decided yet.
    pub fn apply_transforms(&self, subjects: &mut [Subject]) -> Result<(), Error> {
        if let Some((name, absence)) = self.missing().next().transpose()? {
            subjects
                .iter_mut()
                .for_each(|it| self.rule(name, Mode::Enforce, it, Err(absence.clone())));
        }
        self.transforms()?.iter().try_for_each(|version| self.put_before(version, subjects))
    }

    /// What becomes of one object. None if it is dropped, and an error if it is refused.
    pub fn apply_transforms_to(
        &self,
        object: Object,
        parameters: String,
    ) -> Result<Option<Object>, Error> {
        let mut subjects = [Subject::new(Arc::new(object), parameters)];
        self.apply_transforms(&mut subjects)?;
        let [Subject { object, result, .. }] = subjects;
        match result {
            TransformResult::Kept | TransformResult::Changed => {
                Ok(Some(Arc::unwrap_or_clone(object)))
            }
            TransformResult::Dropped => Ok(None),
            TransformResult::Refused(refusal) => Err(refusal),
        }
    }

    /// Asks only whether an object is refused, when it is a blend of what was reviewed and what
    /// exists. Changes have been made once already, and are not made again.
    pub fn validate(&self, object: Object) -> Result<(), Error> {
        let object = Arc::new(object);
        for version in self.transforms()? {
            let manifest = version.best_manifest();
            if manifest.mode == Mode::Enforce && manifest.builtin.as_deref() != Some("patch") {
                let mut subjects = [Subject::new(object.clone(), "{}".into())];
                self.put_before(&version, &mut subjects)?;
                if let [Subject { result: TransformResult::Refused(refusal), .. }] = subjects {
                    return Err(refusal);
                }
            }
        }
        self.missing().next().map_or(Ok(()), |missing| Err(missing?.1))
    }

    /// The required transforms that are not there.
    fn missing(&self) -> impl Iterator<Item = Result<(&str, Error), Error>> {
        self.host.engine.modules.required().iter().filter_map(|name| {
            let is_it = |own: &Arc<Version>| own.name == *name && own.tenancy.is_none();
            let message =
                format!("transform {name} is required (--required-transform), and missing");
            let absence =
                |all: Vec<_>| (!all.iter().any(is_it)).then(|| (&**name, Error::invalid(message)));
            self.transforms().map(absence).transpose()
        })
    }

    fn transforms(&self) -> Result<Vec<Arc<Version>>, Error> {
        let host = &self.host;
        let mut found = host.engine.modules.implicit(&host.reader, &host.parent.namespace)?;
        found.retain(|version| version.hints.is_transform);
        found.sort_by_cached_key(|it| {
            (it.tenancy.is_none(), it.best_manifest().order, it.name.clone())
        });
        Ok(found)
    }

    /// Where a version cannot be loaded, the last good one reviews what it matched, and whatever
    /// else the new one would have matched is blocked.
    fn put_before(&self, version: &Version, subjects: &mut [Subject]) -> Result<(), Error> {
        let (host, manifest, last_good) =
            (&self.host, version.best_manifest(), version.last_good());
        let is_covered =
            |it: &Subject| last_good.iter().any(|good| self.concerns(&good.manifest, it));
        if !subjects.iter().any(|it| self.concerns(&manifest, it) || is_covered(it)) {
            return Ok(());
        }
        match host.engine.modules.load(&host.reader, version) {
            Ok(loaded) => self.consult(&loaded, subjects),
            Err(error) if host.reader.is_waiting() => Err(error.into()),
            Err(error) => {
                for subject in &mut *subjects {
                    if self.concerns(&manifest, subject) && !is_covered(subject) {
                        self.rule(&version.name, manifest.mode, subject, Err(error.clone().into()));
                    }
                }
                last_good.iter().try_for_each(|good| self.consult(good, subjects))
            }
        }
    }

    fn concerns(&self, manifest: &Manifest, subject: &Subject) -> bool {
        subject.is_pending() && manifest.matches(&self.host.parent, &subject.object)
    }

    fn consult(&self, loaded: &Arc<Loaded>, subjects: &mut [Subject]) -> Result<(), Error> {
        let (host, manifest) = (&self.host, &loaded.manifest);
        let mut matched: Vec<_> =
            subjects.iter_mut().filter(|it| self.concerns(manifest, it)).collect();
        if matched.is_empty() {
            return Ok(());
        }
        let candidates: Vec<_> = matched.iter().map(|subject| candidate(subject)).collect();
        // A stack of its own, so that a read which fails spoils only this transform's verdicts.
        let call = Call::root(host.clone(), host.reader.window().deadline);
        let replacement =
            manifest.builtin.as_ref().map_or(Ok(None), |name| host.replacement(&call, name));
        let verdicts = replacement.and_then(|replacement| {
            let code = replacement.as_ref().unwrap_or(loaded);
            let verdicts = host.run_transform(&call, code, &manifest.config(), &candidates)?;
            call.failure().cloned().map_or(Ok(verdicts), Err)
        });
        let verdicts = match verdicts {
            Err(error) if host.reader.is_waiting() => return Err(error),
            Err(error) => vec![Err(error); matched.len()],
            Ok(verdicts) => verdicts,
        };
        for (subject, verdict) in matched.iter_mut().zip(verdicts) {
            self.rule(loaded.module.name(), manifest.mode, subject, verdict);
        }
        Ok(())
    }

    fn rule(
        &self,
        module: &str,
        mode: Mode,
        subject: &mut Subject,
        review: Result<ReviewResult, Error>,
    ) {
        let (before, reader) = (subject.object.clone(), &self.host.reader);
        let mut after = before.clone();
        for warning in review.iter().flat_map(|review| &review.warnings) {
            let account =
                format!("transform {module} warns of {} {}: {warning}", before.kind, before.name());
            self.host.engine.metrics.count_verdict(module, mode.name(), "warned");
            tracing::warn!("{}", Error::invalid(reader.secrets.mask(&account)).shortened().message);
        }
        let result = review.and_then(|review| match review.verdict {
            Verdict::Keep => Ok(TransformResult::Kept),
            Verdict::Drop => Ok(TransformResult::Dropped),
            Verdict::Deny(reason) => {
                Ok(TransformResult::Refused(Error::invalid(reader.secrets.mask(&reason))))
            }
            Verdict::Change(json) => {
                after = Arc::new(changed(&before, &json)?);
                Ok(TransformResult::Changed)
            }
        });
        let (verdict, result) = match result {
            Ok(result @ TransformResult::Kept) => ("kept", result),
            Ok(result @ TransformResult::Changed) => ("changed", result),
            Ok(result @ TransformResult::Dropped) => ("dropped", result),
            Ok(result @ TransformResult::Refused(_)) => ("denied", result),
            Err(error) => ("blocked", TransformResult::Refused(error)),
        };
        self.host.engine.metrics.count_verdict(module, mode.name(), verdict);
        let account = |tense: &str| {
            let reason = if let TransformResult::Refused(why) = &result {
                format!(": {}", why.message)
            } else {
                String::new()
            };
            format!("transform {module} {tense}{verdict} {} {}{reason}", before.kind, before.name())
        };
        let tense = if mode == Mode::Audit { "is only auditing, or would have " } else { "" };
        reader.note(|| Fact::Transformed {
            before: before.clone(),
            after: if mode == Mode::Audit { before.clone() } else { after.clone() },
            account: account(tense),
        });
        subject.result = match &result {
            TransformResult::Kept => return,
            _ if mode == Mode::Audit => {
                return tracing::warn!("{}", Error::invalid(account(tense)).shortened().message);
            }
            TransformResult::Refused(why) => TransformResult::Refused(
                Error { kind: why.kind, ..Error::invalid(account("")) }.shortened(),
            ),
            TransformResult::Changed | TransformResult::Dropped => result,
        };
        subject.object = after;
    }
}

/// Without what only a cluster gives an object, so that `render` and `run` show the same.
fn candidate(Subject { object, parameters, .. }: &Subject) -> Candidate {
    Candidate { object: object.definition().to_json(), parameters: parameters.clone() }
}

/// Another name would have the first one pruned.
fn changed(before: &Object, json: &str) -> Result<Object, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Header {
        api_version: String,
        kind: String,
    }
    let malformed = |_| Error::invalid("its result is not a Kubernetes object");
    let Header { api_version, kind } = serde_json::from_str(json).map_err(malformed)?;
    let mut after = Object::parse(Kind::new(&api_version, &kind), json).map_err(malformed)?;
    if after.kind != before.kind || after.key() != before.key() {
        return Err(Error::invalid(
            "a transform cannot change an object's kind, name or namespace",
        ));
    }
    let Metadata { labels, annotations, finalizers, .. } = after.metadata;
    after.metadata = Metadata { labels, annotations, finalizers, ..before.metadata.clone() };
    Ok(after)
}
