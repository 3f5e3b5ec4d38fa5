use std::time::Duration;

/// What WebAssembly may use of the native stack, in each instance.
pub(crate) const WASM_STACK: usize = 2 << 20;

/// The stack that a thread needs to run calls nested as deeply as any [`Limits`] allow.
/// Only what is used of it takes memory.
pub const THREAD_STACK: usize = (Limits::MAX_DEPTH as usize + 2) * (WASM_STACK + (1 << 20));

/// What a module may use. Breaking a limit fails the parent that it was working for, and no other.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Bytes of memory for one instance.
    pub memory: usize,
    /// CPU time for one call, not counting the modules that it calls.
    pub cpu: Duration,
    /// Time for all the calls of one evaluation, waiting included.
    pub deadline: Duration,
    /// The same for one run of a promotion step.
    pub step_deadline: Duration,
    /// Bytes that a call may return, or pass to the host at once.
    pub output: usize,
    /// How deeply modules may call one another. At most [`Self::MAX_DEPTH`].
    pub depth: u32,
    /// Rows from one generator, and objects from one parent.
    pub objects: u32,
    /// Bytes of JSON in all the objects that one parent makes at once.
    pub parent_size: usize,
    /// Bytes in a module, once decompressed.
    pub module_size: usize,
}

impl Limits {
    pub const MAX_DEPTH: u32 = 64;

    /// Each read is remembered, so their number needs a bound too.
    pub(crate) fn reads(&self) -> u64 {
        u64::from(self.objects) * 2 + 1000
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory: 256 << 20,
            cpu: Duration::from_secs(10),
            deadline: Duration::from_secs(120),
            step_deadline: Duration::from_secs(30 * 60),
            output: 64 << 20,
            depth: 16,
            objects: 100_000,
            parent_size: 256 << 20,
            module_size: 64 << 20,
        }
    }
}

/// A limit that a running module broke. Each names the flag that raises it.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Exceeded {
    #[error("needs more than {} of memory (--max-memory)", size(*.0))]
    Memory(usize),
    #[error("used more than {0:?} of CPU time (--max-cpu)")]
    Cpu(Duration),
    #[error("was still running when its parent had taken {0:?} (--max-time)")]
    Deadline(Duration),
    #[error("was still running after {0:?} (--max-step-time)")]
    StepDeadline(Duration),
    #[error("returned more than {} (--max-output)", size(*.0))]
    Output(usize),
    #[error("sent more than {0} requests in one batch")]
    Requests(usize),
    #[error("the replies to one batch of requests are more than {} (--max-output)", size(*.0))]
    Replies(usize),
    #[error("is nested more than {0} calls deep (--max-depth)")]
    Depth(u32),
    #[error("returned more than {0} rows (--max-objects)")]
    Rows(u32),
    #[error("made more than {0} reads for one parent (twice --max-objects, and 1000)")]
    Reads(u64),
}

pub(crate) fn size(bytes: usize) -> bytesize::ByteSize {
    bytesize::ByteSize(bytes as u64)
}
