//! Renders the parents whose two sides share their work.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;

use super::Sources;
use crate::apis::RenderOptions;
use crate::fleet::Fleet;
use crate::input::identity;
use crate::parallel::in_parallel;

impl Sources {
    /// Adds to the fleets before and after a change the renderings that they have left for this.
    pub fn predict_pairs(&self, fleets: &mut [Fleet; 2]) -> Result<()> {
        let mut pairs = BTreeMap::<_, [_; 2]>::new();
        for (side, fleet) in fleets.iter().enumerate() {
            for parent in fleet.input.parents.iter().filter(|it| RenderOptions::is_paired(it)) {
                pairs.entry(identity(parent)).or_default()[side] = Some(parent);
            }
        }
        if pairs.is_empty() {
            return Ok(());
        }
        let render = self.apis.value.pair_renderer(fleets.each_ref().map(|it| &it.context));
        let (pairs, since) = (Vec::from_iter(pairs.into_values()), Instant::now());
        for sides in in_parallel("evaluating", &pairs, |pair| render(*pair, since))? {
            fleets.iter_mut().zip(sides).for_each(|(fleet, side)| fleet.renderings.extend(side));
        }
        Ok(())
    }
}
