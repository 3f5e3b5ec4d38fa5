//! Starts, follows and aborts the verification of a Stage's current Freight.

use std::sync::Arc;

use go_kargo::go_structs;
use go_labels::Selector;
use serde_json::json;
use strew_engine::{Halt, Key, Object, Source, Write, now};
use strew_sandbox::{Error, ErrorKind};

use super::Round;
use crate::conditions::ConditionStatus;
use crate::lookup::everywhere;
use crate::model::{
    HISTORY, Request, RunReference, Verification, VerificationPhase, created, status_of,
};
use crate::{ANALYSIS_RUN, keys, names};

go_structs! {
    struct RunStatus { phase: VerificationPhase, message: String, completed_at: Option<String> }
}

impl Round<'_> {
    pub(super) fn verify(&mut self) -> Result<(), Halt> {
        if self.status.freight_history.is_empty() {
            self.status.conditions.set(
                "Verified",
                ConditionStatus::Unknown,
                "NoFreight",
                "Stage has no current Freight to verify",
            );
        } else if self.status.current_promotion.is_none() {
            if let Some(verification) = self.next_state()? {
                self.keep(verification)?;
            }
            self.state_verdict();
        }
        Ok(())
    }

    fn next_state(&self) -> Result<Option<Verification>, Halt> {
        let latest = self.status.verification();
        let asked = |key| {
            Request::on(self.stage, key)
                .filter(|request| latest.is_some_and(|it| it.id == request.id))
        };
        match (latest, asked(keys::REVERIFY)) {
            (Some(running), _) if !running.phase.is_final() => {
                self.follow(running.clone(), asked(keys::ABORT)).map(Some)
            }
            (Some(_), None) => Ok(None),
            (_, request) => self.status.is_healthy().then(|| self.start(request)).transpose(),
        }
    }

    fn start(&self, request: Option<Request>) -> Result<Verification, Halt> {
        let actor = request.map(|request| request.actor).unwrap_or_default();
        let new = Verification {
            id: uuid::Uuid::new_v4().to_string(),
            start_time: now(),
            actor,
            ..Verification::default()
        };
        let Some(spec) = &self.stage.spec.verification else {
            return Ok(ended(new, VerificationPhase::Successful, ""));
        };
        if !self.pass.operator.has_rollouts {
            return Ok(ended(
                new,
                VerificationPhase::Error,
                "Rollouts integration is disabled on this controller: cannot start verification",
            ));
        }
        let run = match self.unrecorded_run()? {
            Some(run) => Ok(Arc::new(run)),
            None => {
                self.analysis_run(spec).map_err(Halt::from).and_then(|run| self.create_run(run))
            }
        };
        match run {
            Ok(run) => Ok(reflect(new, &run)?),
            Err(Halt::Failed(error)) if error.kind != ErrorKind::Unavailable => Ok(ended(
                new,
                VerificationPhase::Error,
                &format!("error building AnalysisRun: {}", error.message),
            )),
            Err(halt) => Err(halt),
        }
    }

    /// One that was made for this Freight since it came, by a turn that did not get to say so.
    fn unrecorded_run(&self) -> Result<Option<Object>, Halt> {
        let Some(current) = self.status.freight_history.first() else { return Ok(None) };
        let source = Source::new(ANALYSIS_RUN, Some(self.stage.namespace()))
            .labelled(Selector::equals(keys::FREIGHT_COLLECTION, &current.id));
        let runs = self.pass.operator.writer.list_live(&source).map_err(Error::unavailable)?;
        let recorded = || {
            self.status
                .freight_history
                .iter()
                .flat_map(|it| &it.verification_history)
                .flat_map(|it| &it.analysis_run)
        };
        let since = self.status.last_promotion.as_ref().map_or("", |last| &last.finished_at);
        let newest = runs
            .into_iter()
            .filter(|run| run.label(keys::STAGE) == Some(&names::label_value(self.stage.name())))
            .max_by_key(Object::key);
        Ok(newest.filter(|run| {
            created(run) >= since && recorded().all(|known| known.name != run.name())
        }))
    }

    fn create_run(&self, run: Object) -> Result<Arc<Object>, Halt> {
        self.pass.operator.writer.write_and_read(&Write::Create(Arc::new(run))).map_err(|error| {
            match error {
                strew_engine::ApiError::Refused { code: 400 | 422, .. } => {
                    Error::invalid(error).into()
                }
                _ => Error::unavailable(error).context("cannot create an AnalysisRun").into(),
            }
        })
    }

    fn follow(
        &self,
        mut running: Verification,
        abort: Option<Request>,
    ) -> Result<Verification, Halt> {
        let Some(RunReference { namespace, name, .. }) =
            running.analysis_run.clone().filter(|_| self.pass.operator.has_rollouts)
        else {
            return Ok(ended(
                running,
                VerificationPhase::Error,
                "Rollouts integration is disabled on this controller: cannot get verification result",
            ));
        };
        let key = Key::new(&namespace, &name);
        let run =
            match self.pass.reader.get(&everywhere(ANALYSIS_RUN), key.clone(), |old, new| {
                status_of::<RunStatus>(old) == status_of(new)
            })? {
                None => self
                    .pass
                    .operator
                    .writer
                    .get_live(&ANALYSIS_RUN, &key)
                    .map_err(Error::unavailable)?
                    .map(Arc::new),
                cached => cached,
            };
        match (run, abort) {
            (None, _) => Ok(ended(
                running,
                VerificationPhase::Error,
                &format!("AnalysisRun {name:?} in namespace {namespace:?} no longer exists"),
            )),
            (Some(run), None) => Ok(reflect(running, &run)?),
            (Some(live), Some(abort)) => {
                self.pass
                    .write(&Write::Patch { live, patch: json!({"spec": {"terminate": true}}) })?;
                running.actor = abort.actor;
                Ok(ended(running, VerificationPhase::Failed, "Verification aborted by user"))
            }
        }
    }

    fn keep(&mut self, verification: Verification) -> Result<(), Halt> {
        if verification.phase.is_final() {
            for freight in self.current_freight()? {
                self.announce(&freight, &verification)
                    .send_verification(&self.pass.operator.events, &verification);
            }
        }
        if let Some(current) = self.status.freight_history.first_mut() {
            current.verification_history.retain(|earlier| earlier.id != verification.id);
            current.verification_history.insert(0, verification);
            current.verification_history.truncate(HISTORY);
        }
        Ok(())
    }

    /// One success is enough, whatever later verifications of the same Freight say.
    fn state_verdict(&mut self) {
        let all = self
            .status
            .freight_history
            .first()
            .map_or(&[][..], |current| &current.verification_history);
        let Some(decisive) =
            all.iter().find(|it| it.phase == VerificationPhase::Successful).or(all.first())
        else {
            return;
        };
        let reason = format!("Verification{:?}", decisive.phase);
        let (truth, reason, message) = match decisive.phase {
            VerificationPhase::Successful => {
                (ConditionStatus::True, "Verified", "Freight has been verified")
            }
            VerificationPhase::New | VerificationPhase::Pending => {
                (ConditionStatus::Unknown, "VerificationPending", "Freight is pending verification")
            }
            VerificationPhase::Running => {
                (ConditionStatus::Unknown, &*reason, "Freight is currently being verified")
            }
            VerificationPhase::Inconclusive => {
                (ConditionStatus::Unknown, &*reason, &*decisive.message)
            }
            VerificationPhase::Failed | VerificationPhase::Error | VerificationPhase::Aborted => {
                (ConditionStatus::False, &*reason, &*decisive.message)
            }
        };
        self.status.conditions.set("Verified", truth, reason, message);
    }
}

fn ended(verification: Verification, phase: VerificationPhase, message: &str) -> Verification {
    Verification { phase, message: message.to_owned(), finish_time: now(), ..verification }
}

fn reflect(verification: Verification, run: &Object) -> crate::Result<Verification> {
    let RunStatus { phase, message, completed_at } = status_of(run)?;
    Ok(Verification {
        analysis_run: Some(RunReference {
            namespace: run.namespace().to_owned(),
            name: run.name().to_owned(),
            phase,
        }),
        phase: if phase == VerificationPhase::New { VerificationPhase::Pending } else { phase },
        finish_time: completed_at.or_else(|| phase.is_final().then(now)).unwrap_or_default(),
        message,
        ..verification
    })
}
