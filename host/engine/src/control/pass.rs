//! What one turn of a controller whose units are objects works with.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use strew_sandbox::{Error, ErrorKind};

use super::{Next, Shadow, Turn, log_cause};
use crate::{ApiError, Engine, Key, Memo, Object, Reader, Reads, Source, Write, Writer, is_paused};

/// What failed for a reason that no watch would announce the end of is tried at least this often.
const RETRY: Duration = Duration::from_secs(15);

/// What an API's controllers share.
pub trait Operating {
    fn engine(&self) -> &Engine;
    fn writer(&self) -> &Writer;
}

pub struct Pass<'a, O> {
    pub operator: &'a O,
    pub turn: &'a Turn<Key>,
    pub reader: Arc<Reader>,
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

impl<'a, O: Operating> Pass<'a, O> {
    /// Gives `work` the turn's object as it is now. `watching` keeps what it reads until the next.
    pub fn run(
        operator: &'a O,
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

    fn new(operator: &'a O, turn: &'a Turn<Key>) -> Self {
        let reader = operator.engine().reader(turn.since, turn.wake());
        Self { operator, turn, reader, due: Cell::new(None) }
    }

    /// Asks for another turn, at the latest after this long.
    pub fn revisit_in(&self, delay: Duration) {
        self.revisit_at(Instant::now().checked_add(delay));
    }

    fn revisit_at(&self, due: Option<Instant>) {
        self.due.set(self.due.get().into_iter().chain(due).min());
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
        self.revisit_at(reads.next_poll());
        result.clone()
    }

    pub fn write(&self, write: &Write) -> Result<(), Halt> {
        self.write_and_read(write).map(drop)
    }

    /// Gives the object as it was stored.
    pub fn write_and_read(&self, write: &Write) -> Result<Arc<Object>, Halt> {
        let (verb, object) = (verb(write), write.object());
        match self.operator.writer().write_and_read(write) {
            Ok(stored) if matches!(write, Write::PatchStatus { .. }) => Ok(stored),
            Ok(stored) => {
                self.operator.writer().log(format_args!("{verb}d {stored}"));
                Ok(stored)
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
        Write::Delete(_) | Write::DeleteLike(_) => "delete",
        _ => "update",
    }
}
