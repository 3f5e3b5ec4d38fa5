//! The damper, which slows an update that something else keeps undoing.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::backoff::Backoff;
use crate::{Change, Object};

/// One update may be made this often in a row before it is slowed.
const REPEATS_ALLOWED: u32 = 5;
/// An update that has not been wanted again this long after it was due has stuck.
const QUIET: Duration = Duration::from_secs(10);
const BACKOFF: Backoff =
    Backoff { first: Duration::from_secs(2), longest: Duration::from_secs(300) };

/// The updates that one parent has lately made, by a hash of what each wrote.
#[derive(Default)]
pub(crate) struct Damper(HashMap<u64, Repeats>);

struct Repeats {
    count: u32,
    /// When it may be made again.
    due: Instant,
}

impl Damper {
    /// Takes out the updates that are not due. Gives a contested child, and when the next is due.
    pub(super) fn slow(
        &mut self,
        changes: &mut [Change],
        now: Instant,
    ) -> (Option<Arc<Object>>, Option<Instant>) {
        self.0.retain(|_, repeats| now < repeats.due + QUIET);
        self.0.shrink_to_fit();
        let (mut contested, mut next) = (None, None);
        for change in changes.iter_mut().filter(|_| !self.0.is_empty()) {
            let Change::Update { live, revised } = change else { continue };
            let repeats = self.0.get(&fingerprint(revised));
            let Some(&Repeats { due, .. }) = repeats.filter(|it| it.count >= REPEATS_ALLOWED)
            else {
                continue;
            };
            contested.get_or_insert_with(|| live.clone());
            if now < due {
                next = next.into_iter().chain([due]).min();
                *change = Change::Keep(live.clone());
            }
        }
        (contested, next)
    }

    /// Counts an update that the API server has stored.
    pub(crate) fn count(&mut self, revised: &Object, now: Instant) {
        let repeats = self.0.entry(fingerprint(revised)).or_insert(Repeats { count: 0, due: now });
        repeats.count += 1;
        let excess = repeats.count.checked_sub(REPEATS_ALLOWED);
        repeats.due = now + excess.map_or(Duration::ZERO, |excess| BACKOFF.after(excess));
    }
}

fn fingerprint(revised: &Object) -> u64 {
    let (mut hasher, metadata) = (DefaultHasher::new(), &revised.metadata);
    (&metadata.uid, &metadata.finalizers, revised.raw("spec"), revised.raw("operation"))
        .hash(&mut hasher);
    metadata.labels.iter().chain(metadata.annotations.iter()).for_each(|it| it.hash(&mut hasher));
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    #[test]
    fn an_update_that_is_wanted_again_and_again_is_slowed_until_it_sticks() {
        let (mut damper, start) = (Damper::default(), Instant::now());
        let child = Arc::new(Object::blank(Kind::CONFIG_MAP, "n", "a"));
        let mut want_at = |millis| {
            let now = start + Duration::from_millis(millis);
            let mut changes = [Change::Update { live: child.clone(), revised: child.clone() }];
            let (contested, _) = damper.slow(&mut changes, now);
            let goes = matches!(changes, [Change::Update { .. }]);
            goes.then(|| damper.count(&child, now));
            (goes, contested.is_some())
        };
        assert_eq!([0, 10, 20, 30, 40].map(&mut want_at), [(true, false); 5]);
        let later = [50, 2100, 4500, 60_000].map(want_at);
        assert_eq!(later, [(false, true), (true, true), (false, true), (true, false)]);
    }
}
