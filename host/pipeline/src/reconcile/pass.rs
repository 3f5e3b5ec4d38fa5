//! What one turn of any of the three controllers works with.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use strew_engine::{
    ApiError, Key, Memo, Next, Object, Reader, Reads, Shadow, Source, Turn, Write, is_paused,
    log_cause,
};
use strew_sandbox::{Error, ErrorKind};

use super::Operator;
use crate::blueprint::Blueprint;
use crate::lookup::Lookup;
use crate::spec::Pipeline;

/// What failed for a reason that no watch would announce the end of is tried at least this often.
const RETRY: Duration = Duration::from_secs(15);

pub struct Pass<'a> {
    pub operator: &'a Operator,
    pub turn: &'a Turn<Key>,
    reader: Arc<Reader>,
    /// When a kept result is next due for a look.
    due: Cell<Option<Instant>>,
}

/// Why a turn ended early.
#[derive(Clone)]
pub enum Halt {
    /// A write met a newer state than it was planned for.
    Outdated,
    /// Something is on its way, and its arrival wakes the unit.
    Waiting,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<'a> Pass<'a> {
    /// Gives `work` the turn's object as it is now. `watching` keeps what it reads until the next.
    pub fn run(
        operator: &'a Operator,
        turn: &'a Turn<Key>,
        source: &Source,
        watching: &mut Option<Reads>,
        work: impl FnOnce(&Self, Arc<Object>) -> Result<(), Halt>,
    ) -> Next {
        let pass = Self::new(operator, turn);
        watching.as_ref().map_or_else(|| log_cause("the first look at it"), Reads::log_cause);
        let outcome = match pass.reader.get(source, turn.key.clone(), Object::same_content) {
            Ok(Some(object)) if is_paused(&object) => Err(Halt::Waiting),
            Ok(Some(object)) => work(&pass, object),
            Ok(None) => return Next::Forget,
            Err(_) => Err(Halt::Waiting),
        };
        *watching = Some(pass.reader.finish());
        match outcome {
            Err(halt) if halt.is_transient() => Next::Retry(Some(Instant::now() + RETRY)),
            _ => Next::Wait(pass.due.get()),
        }
    }

    fn new(operator: &'a Operator, turn: &'a Turn<Key>) -> Self {
        let reader = operator.engine.reader(turn.since, turn.wake());
        Self { operator, turn, reader, due: Cell::new(None) }
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup { reader: &self.reader, territory: &self.operator.territory }
    }

    pub fn blueprint<'p>(&'p self, pipeline: &'p Pipeline) -> Blueprint<'p> {
        let Operator { engine, options, .. } = self.operator;
        Blueprint { engine, options, reader: &self.reader, pipeline }
    }

    /// Does a costly step only if what it read last time has changed, or if it may now succeed.
    /// The step must take all that it depends on from the pass that it is given.
    pub fn once<T: Clone>(
        &self,
        memo: &mut Memo<Result<T, Halt>>,
        step: impl FnOnce(&Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        self.keep(memo, |pass| (step(pass), None))
    }

    /// As [`Self::once`]. A step that says how long its result is good for is not retried sooner.
    pub fn keep<T: Clone>(
        &self,
        memo: &mut Memo<Result<T, Halt>>,
        step: impl FnOnce(&Self) -> (Result<T, Halt>, Option<Duration>),
    ) -> Result<T, Halt> {
        let (result, reads) = memo.refresh(|| {
            let inner = Self::new(self.operator, self.turn);
            let withheld = Shadow::withheld();
            let (result, lifetime) = step(&inner);
            let mut reads = inner.reader.finish();
            // A write that was only noted has to be wanted again, or it would seem to be agreed on.
            if Shadow::withheld() > withheld {
                reads.invalidate();
                reads.expire_after(RETRY);
            }
            match (&result, lifetime) {
                (Err(_), _) if reads.is_waiting() => return (Err(Halt::Waiting), reads),
                (_, Some(lifetime)) => reads.expire_after(lifetime),
                (Err(halt), None) if halt.is_transient() => reads.invalidate(),
                _ => {}
            }
            (result, reads)
        });
        self.due.set(self.due.get().into_iter().chain(reads.next_poll()).min());
        result.clone()
    }

    pub fn write(&self, write: &Write) -> Result<(), Halt> {
        let (verb, object) = (verb(write), write.object());
        match self.operator.writer.write(write) {
            Ok(()) if matches!(write, Write::PatchStatus { .. }) => Ok(()),
            Ok(()) => {
                self.operator.writer.log(format_args!("{verb}d {object}"));
                Ok(())
            }
            Err(error) if error.is_stale_view() => Err(Halt::Outdated),
            Err(error) => Err(Halt::refused(verb, object, error)),
        }
    }

    pub fn create(&self, object: Object) -> Result<(), Halt> {
        self.write(&Write::Create(Arc::new(object)))
    }

    /// Writes nothing if the edit changes nothing.
    pub fn edit(&self, live: &Arc<Object>, edit: impl FnOnce(&mut Object)) -> Result<(), Halt> {
        Write::edit(live, edit).map_or(Ok(()), |write| self.write(&write))
    }
}

impl Halt {
    pub fn refused(verb: &str, object: &Object, error: ApiError) -> Self {
        Self::Failed(Error::unavailable(error).context(format_args!("cannot {verb} {object}")))
    }

    fn is_transient(&self) -> bool {
        match self {
            Self::Outdated => true,
            Self::Waiting => false,
            Self::Failed(error) => error.kind == ErrorKind::Unavailable,
        }
    }
}

fn verb(write: &Write) -> &'static str {
    match write {
        Write::Create(_) => "create",
        Write::Delete(_) => "delete",
        _ => "update",
    }
}

pub fn add_finalizer(object: &mut Object, finalizer: &str) {
    if !has_finalizer(object, finalizer) {
        object.metadata.finalizers.push(finalizer.to_owned());
    }
}

pub fn has_finalizer(object: &Object, finalizer: &str) -> bool {
    object.metadata.finalizers.iter().any(|each| each == finalizer)
}

pub fn remove_finalizer(object: &mut Object, finalizer: &str) {
    object.metadata.finalizers.retain(|each| each != finalizer);
}
