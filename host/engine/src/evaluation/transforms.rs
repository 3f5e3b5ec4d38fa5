//! Puts wanted objects before the transforms that match them.
//!
//! A tenant's run first and the operator's last, so that the operator has the last word.

use std::sync::Arc;

use serde::Deserialize;
use strew_sandbox::{Call, Candidate, Error, Verdict};

use super::Evaluation;
use crate::modules::{Loaded, Manifest, Mode, Version};
use crate::{Fact, Kind, Metadata, Object};

/// An object that a parent wants.
pub struct Subject {
    pub object: Arc<Object>,
    /// What it was made from, as JSON.
    pub parameters: String,
    pub fate: Fate,
}

pub enum Fate {
    Kept,
    Changed,
    /// It is not wanted after all.
    Dropped,
    /// It must be neither written nor pruned.
    Refused(Error),
}

impl Subject {
    pub fn new(object: Arc<Object>, parameters: String) -> Self {
        Self { object, parameters, fate: Fate::Kept }
    }

    fn is_pending(&self) -> bool {
        matches!(self.fate, Fate::Kept | Fate::Changed)
    }
}

impl Evaluation {
    /// Whether [`Self::judge`] may have anything to say.
    pub fn has_transforms(&self) -> Result<bool, Error> {
        Ok(!self.transforms()?.is_empty() || !self.host.engine.modules.required().is_empty())
    }

    /// Decides each subject's fate. An error means that none is decided yet.
    pub fn judge(&self, subjects: &mut [Subject]) -> Result<(), Error> {
        if let Some((name, absence)) = self.missing().next().transpose()? {
            subjects
                .iter_mut()
                .for_each(|it| self.rule(name, Mode::Enforce, it, Err(absence.clone())));
        }
        self.transforms()?.iter().try_for_each(|version| self.put_before(version, subjects))
    }

    /// What becomes of one object. None if it is dropped, and an error if it is refused.
    pub fn judge_one(&self, object: Object, parameters: String) -> Result<Option<Object>, Error> {
        let mut subjects = [Subject::new(Arc::new(object), parameters)];
        self.judge(&mut subjects)?;
        let [Subject { object, fate, .. }] = subjects;
        match fate {
            Fate::Kept | Fate::Changed => Ok(Some(Arc::unwrap_or_clone(object))),
            Fate::Dropped => Ok(None),
            Fate::Refused(refusal) => Err(refusal),
        }
    }

    /// Asks only whether an object is refused, when it is a blend of what was judged and what
    /// exists. Changes have been made once already, and are not made again.
    pub fn vet(&self, object: Object) -> Result<(), Error> {
        let object = Arc::new(object);
        for version in self.transforms()? {
            let manifest = version.best_manifest();
            if manifest.mode == Mode::Enforce && manifest.builtin.as_deref() != Some("patch") {
                let mut subjects = [Subject::new(object.clone(), "{}".into())];
                self.put_before(&version, &mut subjects)?;
                if let [Subject { fate: Fate::Refused(refusal), .. }] = subjects {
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
        let mut found = host.engine.modules.unbidden(&host.reader, &host.parent.namespace)?;
        found.retain(|version| version.hints.is_transform);
        found.sort_by_cached_key(|it| {
            (it.tenancy.is_none(), it.best_manifest().order, it.name.clone())
        });
        Ok(found)
    }

    /// Where a version cannot be loaded, the last good one judges what it matched, and whatever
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
            Err(error) if host.reader.is_waiting() => Err(error),
            Err(error) => {
                for subject in &mut *subjects {
                    if self.concerns(&manifest, subject) && !is_covered(subject) {
                        self.rule(&version.name, manifest.mode, subject, Err(error.clone()));
                    }
                }
                last_good.iter().try_for_each(|good| self.consult(good, subjects))
            }
        }
    }

    fn concerns(&self, manifest: &Manifest, subject: &Subject) -> bool {
        subject.is_pending() && manifest.matcher.matches(&self.host.parent, &subject.object)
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
        verdict: Result<Verdict, Error>,
    ) {
        let (before, reader) = (subject.object.clone(), &self.host.reader);
        let mut after = before.clone();
        let fate = verdict.and_then(|verdict| match verdict {
            Verdict::Keep => Ok(Fate::Kept),
            Verdict::Drop => Ok(Fate::Dropped),
            Verdict::Deny(reason) => {
                Ok(Fate::Refused(Error::invalid(reader.secrets.mask(&reason))))
            }
            Verdict::Change(json) => {
                after = Arc::new(changed(&before, &json)?);
                Ok(Fate::Changed)
            }
        });
        let (verdict, fate) = match fate {
            Ok(fate @ Fate::Kept) => ("kept", fate),
            Ok(fate @ Fate::Changed) => ("changed", fate),
            Ok(fate @ Fate::Dropped) => ("dropped", fate),
            Ok(fate @ Fate::Refused(_)) => ("denied", fate),
            Err(error) => ("blocked", Fate::Refused(error)),
        };
        self.host.engine.metrics.count_verdict(module, mode.name(), verdict);
        let account = |tense: &str| {
            let reason = if let Fate::Refused(why) = &fate {
                format!(": {}", why.message)
            } else {
                String::new()
            };
            format!("transform {module} {tense}{verdict} {} {}{reason}", before.kind, before.name())
        };
        let tense = if mode == Mode::Audit { "is only auditing, or would have " } else { "" };
        reader.note(|| Fact::Judged {
            before: before.clone(),
            after: if mode == Mode::Audit { before.clone() } else { after.clone() },
            account: account(tense),
        });
        subject.fate = match &fate {
            Fate::Kept => return,
            _ if mode == Mode::Audit => {
                return tracing::warn!("{}", Error::invalid(account(tense)).shortened().message);
            }
            Fate::Refused(why) => {
                Fate::Refused(Error { kind: why.kind, ..Error::invalid(account("")) }.shortened())
            }
            Fate::Changed | Fate::Dropped => fate,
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
