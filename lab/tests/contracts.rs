//! A user's kind that breaks its contract stops the run with a message that names it, and never gives figures.

use std::panic::{AssertUnwindSafe, catch_unwind};

use posse_agent_core::SavedState;
use posse_agent_core::fusion::{Belief, FusionContext, FusionRule, Receipt};
use posse_agent_core::planning::{PlanStatus, SearchPlanner};
use posse_agent_core::prelude::*;
use posse_common::motion::MotionModel;
use posse_common::particles::Particles;
use posse_common::random::SimdRng;
use posse_lab::{ScenarioSource, Simulation, panic_text};

/// Every sort of kind at once. It makes the named mistake, if that is one of its sort.
#[derive(Debug)]
struct Faulty(&'static str);

impl Sensor for Faulty {
    fn read(&self, _: Vantage<'_>, _: &Quarry, _: &mut Stream) -> Sensed {
        if self.0 == "empty detection" { Sensed::Genuine(Vec::new()) } else { Sensed::Nothing }
    }

    fn score(&self, _: Vantage<'_>, _: &[f32], _: &[f32], _: &[f32], out: &mut [f32]) {
        out.fill(match self.0 {
            "log-likelihood" => -0.5,
            "small footprint" => 0.2,
            _ => 1.0,
        });
    }

    fn footprint(&self, vantage: Vantage<'_>, _: &[f32]) -> Footprint {
        Footprint { bounds: CellBox::around(vantage.pose.position, 2.0), background: 1.0 }
    }
}

impl MotionModel for Faulty {
    fn advance(&self, _: &Grid, particles: &mut Particles, _: &mut SimdRng) {
        match self.0 {
            "off the map" => particles.columns_mut(0).xs[0] = -3.0,
            "NaN position" => particles.columns_mut(0).xs[0] = f32::NAN,
            _ => {}
        }
    }

    fn pace(&self) -> f32 {
        1.0
    }
}

impl SearchPlanner for Faulty {
    fn plan(&mut self, _: &Situation<'_>, _: usize, _: &mut Stream) -> PlanStatus {
        if self.0 == "goal in a wall" { PlanStatus::Goal(Point::new(0.5, 0.5)) } else { PlanStatus::NoGoal }
    }
}

impl FusionRule for Faulty {
    fn fuse(&mut self, belief: &mut Belief, _: &Message, _: &mut FusionContext<'_>) -> Receipt {
        let filter = belief.filter_mut();
        let count = filter.particles().len();
        match self.0 {
            "NaN score" => filter.reweigh(&vec![f32::NAN; count]),
            "few scores" => filter.reweigh(&[1.0]),
            "unnormalised" => {
                *filter.particles_mut() = filter.particles().iter().map(|(at, _)| (at, 1.0)).collect()
            }
            "sample in a wall" => filter.resample_from(&Particles::at([Point::new(0.5, 0.5)])),
            _ => {}
        }
        Receipt::Used
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        context.broadcast(
            posse_common::message::SendReason::Period,
            context.opaque(belief.target(), Vec::new()),
        );
    }

    fn save(&self, state: &mut SavedState) {
        state.put("sum", &if self.0 == "infinite state" { f32::INFINITY } else { 0.0 });
    }
}

fn simulation(mistake: &'static str, assignments: &[&str]) -> Simulation {
    let mut registries = Registries::default();
    registries.sensors.register("mine", move |_| Ok(Box::new(Faulty(mistake))));
    registries.motion_models.register("mine", move |_| Ok(Box::new(Faulty(mistake))));
    registries.planners.register("mine", move |_| Ok(Box::new(Faulty(mistake))));
    registries.fusion_rules.register("mine", move |_| Ok(Box::new(Faulty(mistake))));
    let common = [
        "ticks=3",
        "particles=50",
        "planner=mine",
        "belief.motion=mine",
        "roles.blank.sensors=[{kind='mine'}]",
    ];
    let source = ScenarioSource::new("search").with_registries(registries).with("fusion=mine");
    Simulation::new(common.iter().chain(assignments).fold(source, |source, text| source.with(text))).unwrap()
}

fn crash(mistake: &'static str) -> Option<String> {
    let mut simulation = simulation(mistake, &[]);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        simulation.run().unwrap();
        simulation.agent("guard-1").unwrap().snapshot();
    }));
    outcome.err().map(|panic| panic_text(&*panic).to_owned())
}

#[test]
fn each_mistake_is_named() {
    assert_eq!(crash("no mistake"), None);
    for (mistake, message) in [
        ("empty detection", "the sensor `mine` read []"),
        ("log-likelihood", "the sensor `mine` scored -0.5"),
        ("small footprint", "its footprint says that the score there is 1"),
        ("off the map", "the motion model `mine`, a particle is at [-3"),
        ("NaN position", "the motion model `mine`, a particle is at [NaN"),
        ("goal in a wall", "the planner `mine` sent guard-1 to [0.5, 0.5]"),
        ("NaN score", "`reweigh` got the score NaN"),
        ("few scores", "`reweigh` got 1 scores for 50 particles"),
        ("unnormalised", "the fusion rule `mine` changed the belief of guard-1, the weights sum to 50"),
        (
            "sample in a wall",
            "the fusion rule `mine` changed the belief of guard-1, a particle is at [0.5, 0.5]",
        ),
        ("infinite state", "would not read back"),
    ] {
        let said = crash(mistake).unwrap_or_default();
        assert!(said.contains(message), "{mistake}: {said}");
    }
}

#[test]
fn a_message_for_another_rule_is_counted_as_dropped() {
    let mut simulation =
        simulation("no mistake", &["guards=[{}, {}]", "guards=2", "guards.1.belief.fusion=evidence"]);
    assert_eq!(simulation.run().unwrap().summary.counters.dropped_messages, 2);
}
