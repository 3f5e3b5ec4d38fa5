use std::sync::Arc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use wasmtime::ResourceLimiter;

use crate::limits::Exceeded;
use crate::model::LogLevel as Level;
use crate::wasi::SealedWasi;
use crate::{Call, Limits, Module, Session};

const LOG_LINES: usize = 100;
const LOG_LINE_BYTES: usize = 2000;

/// What the host keeps for one running module.
pub(crate) struct Instance {
    /// In a batch, that of the item which the module has begun.
    pub(crate) call: Call,
    items: Vec<Call>,
    /// The objects that a transform has been handed, as JSON.
    pub(crate) candidates: Vec<String>,
    pub(crate) sessions: Vec<Session>,
    pub(crate) limits: Limits,
    pub(crate) wasi: Option<SealedWasi>,
    module: Arc<str>,
    /// The reading of the thread's CPU clock at which the module has had its share.
    cpu_deadline: Duration,
    pub(crate) memory: usize,
    lines_logged: usize,
}

/// A module stopped itself, as Rust does on a panic.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Aborted(String);

impl Instance {
    pub(crate) fn new(module: &Module, caller: &Call) -> Self {
        let limits = module.sandbox.limits().clone();
        Self {
            call: caller.enter(module),
            items: caller.items().iter().map(|item| item.enter(module)).collect(),
            candidates: Vec::new(),
            sessions: Vec::new(),
            cpu_deadline: thread_cpu_time().saturating_add(limits.cpu),
            limits,
            wasi: None,
            module: module.name.clone(),
            memory: 0,
            lines_logged: 0,
        }
    }

    /// It changes nothing in a batch whose items share one evaluation.
    pub(crate) fn begin_item(&mut self, index: u32) -> wasmtime::Result<()> {
        if !self.items.is_empty() {
            let lacking = || wasmtime::format_err!("its batch has no item {index}");
            self.call = self.items.get(index as usize).ok_or_else(lacking)?.clone();
            self.lines_logged = 0;
        }
        Ok(())
    }

    pub(crate) fn aborted(&self, message: String) -> wasmtime::Error {
        Aborted(clip(&self.mask(message)).replace('\n', " ")).into()
    }

    pub(crate) fn check_time(&self) -> Result<(), Exceeded> {
        if thread_cpu_time() > self.cpu_deadline {
            Err(Exceeded::Cpu(self.limits.cpu))
        } else if self.call.is_over() {
            Err(match self.call.host().step_host() {
                Some(_) => Exceeded::StepDeadline(self.limits.step_deadline),
                None => Exceeded::Deadline(self.limits.deadline),
            })
        } else {
            Ok(())
        }
    }

    /// Runs another module, whose CPU time is its own.
    pub(crate) fn nested<T>(&mut self, run: impl FnOnce(&Call) -> T) -> T {
        self.call.note_nested();
        let before = thread_cpu_time();
        let outcome = run(&self.call);
        self.cpu_deadline = self.cpu_deadline.saturating_add(thread_cpu_time() - before);
        outcome
    }

    pub(crate) fn log(&mut self, level: Level, message: &str) {
        self.lines_logged += 1;
        if self.lines_logged > LOG_LINES {
            return;
        }
        let message = self.mask(message.to_owned());
        let (module, message) = (&*self.module, clip(&message));
        match level {
            Level::Debug => tracing::debug!(module, "{message}"),
            Level::Info => tracing::info!(module, "{message}"),
            Level::Warn => self.call.host().warn(module, message),
            Level::Error => tracing::error!(module, "{message}"),
        }
    }

    /// Built-ins mask their own words, since upstream's have to be kept.
    pub(crate) fn mask(&self, text: String) -> String {
        if self.call.is_restricted() { self.call.host().mask(&text) } else { text }
    }

    pub(crate) fn log_standard_error(&mut self) {
        if let Some(wasi) = self.wasi.take() {
            wasi.standard_error().lines().for_each(|line| self.log(Level::Info, line));
        }
    }

    /// A component may have many memories and tables. They share the limit.
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(bytes);
        if self.memory > self.limits.memory {
            return Err(Exceeded::Memory(self.limits.memory).into());
        }
        Ok(true)
    }
}

impl ResourceLimiter for Instance {
    fn memory_growing(
        &mut self,
        from: usize,
        to: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(to - from)
    }

    fn table_growing(
        &mut self,
        from: usize,
        to: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow((to - from).saturating_mul(size_of::<usize>()))
    }

    /// Each one reserves gigabytes of address space.
    fn memories(&self) -> usize {
        8
    }
}

fn clip(message: &str) -> &str {
    &message[..message.floor_char_boundary(LOG_LINE_BYTES)]
}

fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
