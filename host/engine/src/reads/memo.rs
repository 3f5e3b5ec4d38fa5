use super::Reads;

/// A result, kept for as long as the reads behind it hold.
pub struct Memo<T>(Option<(T, Reads)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Memo<T> {
    /// The kept result if it still holds, or else a new one.
    pub fn refresh(&mut self, compute: impl FnOnce() -> (T, Reads)) -> (&T, &Reads) {
        // The old reads outlive the computing, so that their watches are reused, not reopened.
        let mut old = self.0.take();
        let kept = old.take_if(|(_, reads)| reads.still_hold());
        old.iter().for_each(|(_, reads)| reads.log_cause());
        let (value, reads) = self.0.insert(kept.unwrap_or_else(compute));
        reads.log_citations();
        (value, reads)
    }

    pub fn invalidate(&mut self) {
        if let Some((_, reads)) = &self.0 {
            reads.invalidate();
        }
    }
}
