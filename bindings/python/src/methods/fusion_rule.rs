//! A Python class as a [`FusionRule`].

use posse_agent_core::SavedState;
use posse_agent_core::behavior::Outlook;
use posse_agent_core::fusion::{
    Belief, FusionContext, FusionRule, GuardModel, OwnReading, Receipt, RuleProperties,
};
use posse_common::ids::Tick;
use posse_common::message::{Message, Payload};
use posse_common::particles::Particles;
use posse_common::spec::Invalid;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::adapter::Adapter;
use super::grid_cache::GridCache;
use crate::arrays::{ArrayLike, Points, floats, raw_pose};
use crate::belief::RawBelief;
use crate::views::raw_reading;

const STATE_KEY: &str = "python";

/// The scores or the weights, the positions if those are new, and whether the message locates the target.
type RawUpdate<'py> = (Option<ArrayLike<'py>>, Option<ArrayLike<'py>>, bool);

#[derive(Debug)]
struct PythonRule {
    adapter: Adapter,
    properties: RuleProperties,
    wants_readings: bool,
    grids: GridCache,
}

pub(super) fn build(adapter: Adapter) -> Box<dyn FusionRule> {
    let (tau, defences, wants_readings) =
        adapter.with(|adapter| adapter.call_method0("properties")?.extract());
    let mut properties = RuleProperties::default();
    properties.default_tau = tau;
    properties.default_defences = defences;
    Box::new(PythonRule { adapter, properties, wants_readings, grids: GridCache::default() })
}

impl PythonRule {
    /// The first arguments of every call: the target's index, the belief and a seed.
    fn about<'py>(
        &self,
        py: Python<'py>,
        belief: &mut Belief,
        context: &FusionContext<'_>,
    ) -> PyResult<(usize, RawBelief<'py>, u64)> {
        // From a copy, so that a rule which changes nothing leaves the run as it would have been.
        let seed = belief.filter_mut().stream().clone().bits();
        let GuardModel { id, grid, settings, .. } = context.guard;
        let outlook = Outlook::new(grid, belief.filter(), &settings.belief);
        Ok((
            belief.target().index(),
            RawBelief::new(self.grids.get(py, grid)?, id, context.tick, &outlook),
            seed,
        ))
    }
}

impl FusionRule for PythonRule {
    fn properties(&self) -> RuleProperties {
        self.properties
    }

    fn start_round(&mut self, _: Tick, _: GuardModel<'_>) {
        self.adapter.notify("start_round");
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        let Some(reason) = belief.poll_trigger(context) else { return };
        let data = self.adapter.with(|adapter| {
            let data = adapter.call_method1("send", (self.about(adapter.py(), belief, context)?,))?;
            Ok(data.cast::<PyBytes>().ok().map(|bytes| bytes.as_bytes().to_vec()))
        });
        if let Some(data) = data {
            context.broadcast(reason, context.opaque(belief.target(), data));
        }
    }

    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt {
        let Payload::Opaque(opaque) = &message.payload else { return Receipt::Dropped };
        let sender = &message.from.guard;
        let trust = context.guard.settings.belief.trust_of(sender);
        if trust == 0.0 {
            return Receipt::Ignored;
        }
        self.adapter.with(|adapter| {
            let about = self.about(adapter.py(), belief, context)?;
            let arguments =
                (about, &opaque.data[..], sender.as_str(), context.tick.since(message.tick), trust);
            let update: Option<RawUpdate<'_>> = adapter.call_method1("fuse", arguments)?.extract()?;
            let Some((weights, positions, has_located)) = update else { return Ok(Receipt::Dropped) };
            let filter = belief.filter_mut();
            match (weights, positions) {
                (None, _) => return Ok(Receipt::Ignored),
                (Some(scores), None) => filter.reweigh(&floats(&scores)),
                (Some(weights), Some(positions)) => {
                    let points = Points::new(&positions)?;
                    let weighted = points.iter().zip(floats(&weights));
                    let in_play: Particles =
                        weighted.filter(|(point, _)| context.guard.grid.is_in_play(point.cell())).collect();
                    filter.resample_from(&in_play);
                }
            }
            if has_located {
                filter.note_lead();
            }
            Ok(if has_located { Receipt::Located } else { Receipt::Used })
        })
    }

    fn on_reading(&mut self, belief: &mut Belief, reading: &OwnReading<'_>, context: &mut FusionContext<'_>) {
        if !self.wants_readings {
            return;
        }
        self.adapter.with(|adapter| {
            let py = adapter.py();
            let about = self.about(py, belief, context)?;
            let pose = raw_pose(reading.vantage.pose);
            let arguments =
                (about, reading.sensor_index, pose, raw_reading(py, reading.values), reading.likelihood);
            adapter.call_method1("on_reading", arguments).map(drop)
        });
    }

    fn save(&self, state: &mut SavedState) {
        state.put(STATE_KEY, &self.adapter.save());
    }

    fn restore(&mut self, state: &SavedState, _: GuardModel<'_>) -> Result<(), Invalid> {
        if let Some(state) = state.get(STATE_KEY)? {
            self.adapter.restore(&state);
        }
        Ok(())
    }
}
