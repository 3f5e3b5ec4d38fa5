//! Records what an evaluation asks of the world, or answers it from a recording.

mod redact;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use strew_recording::{Call, Exchange, Question, Recording, decode, encode};
use strew_sandbox::{Error, Usage};

pub use self::redact::redact;
use crate::{Object, Source};

pub struct Recorder {
    /// The answers to give. Without them the world is asked.
    script: Option<HashMap<Question, serde_json::Value>>,
    time: i64,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    recording: Recording,
    asked: HashSet<Question>,
    costs: Vec<Cost>,
}

/// What one call of a module took.
pub struct Cost {
    pub module: String,
    pub time: Duration,
    pub memory: usize,
}

impl Recorder {
    pub fn blank() -> Arc<Self> {
        Arc::new(Self { script: None, time: now(), log: Mutex::default() })
    }

    pub fn playing(recording: &Recording) -> Arc<Self> {
        let answers = recording.exchanges.iter().map(|it| (it.question.clone(), it.answer.clone()));
        Arc::new(Self {
            script: Some(answers.collect()),
            time: recording.time,
            log: Mutex::default(),
        })
    }

    /// The time, exchanges, calls and sources so far.
    pub fn recording(&self) -> Recording {
        Recording { time: self.time, ..self.log.lock().recording.clone() }
    }

    pub fn take_costs(&self) -> Vec<Cost> {
        std::mem::take(&mut self.log.lock().costs)
    }

    pub(crate) fn time(&self) -> i64 {
        self.time
    }

    pub(crate) fn exchange<T: Serialize + DeserializeOwned>(
        &self,
        question: Question,
        read: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let answer = match self.script.as_ref().map(|script| script.get(&question)) {
            None => read(),
            Some(Some(answer)) => decode(answer.clone()).map_err(Error::invalid).flatten(),
            Some(None) => Err(Error::unavailable(format_args!(
                "the recording has no answer for {question}: record it again"
            ))),
        };
        self.log(question, &answer);
        answer
    }

    pub(crate) fn log(&self, question: Question, answer: &impl Serialize) {
        let mut log = self.log.lock();
        if log.asked.insert(question.clone()) {
            log.recording.exchanges.push(Exchange { question, answer: encode(answer) });
        }
    }

    pub(crate) fn log_call(&self, module: &str, input: &impl Serialize, output: &impl Serialize) {
        let call = Call { module: module.into(), input: encode(input), output: encode(output) };
        self.log.lock().recording.calls.push(call);
    }

    pub(crate) fn log_usage(&self, &Usage { module, time, memory, .. }: &Usage) {
        self.log.lock().costs.push(Cost { module: module.into(), time, memory });
    }

    pub(crate) fn log_source(&self, source: &Source, described: bool, objects: &[Arc<Object>]) {
        let mut log = self.log.lock();
        let entry = log.recording.sources.entry(source.identity()).or_default();
        entry.described |= described;
        let as_value = |object: &Arc<Object>| {
            Some((object.key().to_string(), serde_json::to_value(object).ok()?))
        };
        entry.objects.extend(objects.iter().filter_map(as_value));
    }
}

/// Nanoseconds since the Unix epoch.
pub(crate) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().try_into().unwrap_or(i64::MAX)
}

/// A parent is evaluated on a thread of its own, so each replay draws the same.
pub(crate) fn fill_predictably(bytes: &mut [u8]) {
    thread_local!(static DRAWN: Cell<u64> = const { Cell::new(0) });
    bytes.fill_with(|| strew_recording::predictable_byte(DRAWN.replace(DRAWN.get() + 1)));
}
