//! Sets of code points.

pub const MAX_RUNE: u32 = char::MAX as u32;

/// Inclusive ranges, sorted, of which no two touch.
#[derive(Clone, Debug)]
pub struct Class(Vec<(u32, u32)>);

impl Class {
    pub fn new(mut ranges: Vec<(u32, u32)>) -> Self {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }

    /// From the ends of each range in turn, as in `09AFaf`.
    pub fn ascii(ends: &[u8]) -> Self {
        Self(ends.as_chunks().0.iter().map(|&[low, high]| (low.into(), high.into())).collect())
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn contains(&self, rune: u32) -> bool {
        self.overlaps(rune, rune)
    }

    pub fn overlaps(&self, low: u32, high: u32) -> bool {
        let next = self.0.partition_point(|range| range.1 < low);
        self.0.get(next).is_some_and(|range| range.0 <= high)
    }

    pub fn negated(&self) -> Self {
        let starts = [0].into_iter().chain(self.0.iter().map(|range| range.1 + 1));
        let ends = self.0.iter().map(|range| range.0).chain([MAX_RUNE + 1]);
        let gaps = starts.zip(ends).filter(|(start, end)| start < end);
        Self(gaps.map(|(start, end)| (start, end - 1)).collect())
    }
}
