//! Whether a well-formed message could be true of this run. The core would ignore one that could not, but its sender
//! deserves to be told.

use posse_common::evidence::{CatchUp, Evidence, Patch};
use posse_common::geometry::{PackedPoint, Point};
use posse_common::grid::Grid;
use posse_common::ids::{Identity, TargetId, Tick};
use posse_common::limits::MESSAGE_LIFETIME_TICKS;
use posse_common::message::{Message, Payload, Teaming};
use posse_common::spec::Invalid;
use posse_common::team::Claim;

pub(super) struct Vetting<'a> {
    pub(super) caller: &'a Identity,
    pub(super) grid: &'a Grid,
    pub(super) targets: usize,
    /// The receiver's last tick, once he has had one.
    pub(super) present: Option<Tick>,
}

impl Vetting<'_> {
    pub(super) fn check(&self, message: &Message) -> Result<(), Invalid> {
        if message.from != *self.caller {
            return Err(Invalid::new("is not the caller").under("sender"));
        }
        // A receiver who has fallen behind must still get what was sent meanwhile.
        if let Some(present) =
            self.present.filter(|&present| message.tick.since(present) > MESSAGE_LIFETIME_TICKS)
        {
            return Err(
                Invalid::new(format!("{} is in the future; it is {present}", message.tick)).under("tick")
            );
        }
        match &message.payload {
            Payload::Belief(sample) | Payload::Query(sample) | Payload::CatchUp(CatchUp { sample, .. }) => {
                self.check_target(sample.target).and(self.check_particles(&sample.particles))
            }
            Payload::Evidence(evidence) => self.check_evidence(evidence, message.tick),
            Payload::Answer(reading) => {
                self.check_target(reading.target).and(check_past(
                    "answer.tick",
                    reading.tick,
                    message.tick,
                ))?;
                self.check_whereabouts(Some(reading.pose.position), None)
            }
            Payload::CheckIn(check_in) => {
                check_in
                    .vouches
                    .iter()
                    .try_for_each(|&(_, tick)| check_past("vouches", tick, message.tick))?;
                self.check_whereabouts(Some(check_in.pose.position), check_in.claim)
            }
            Payload::Claim(news) => self.check_whereabouts(Some(news.position), news.claim),
            Payload::Teaming(Teaming::Request(request)) => self.check_whereabouts(request.position, None),
            Payload::Teaming(Teaming::Records(records)) => records
                .iter()
                .try_for_each(|record| check_past("records.tick", record.stamp.tick, message.tick)),
            Payload::Teaming(_) | Payload::CatchUpRequest => Ok(()),
        }
    }

    fn check_evidence(&self, evidence: &Evidence, sent: Tick) -> Result<(), Invalid> {
        self.check_target(evidence.target).and(check_past("sequence", Tick(evidence.sequence), sent))?;
        evidence.patches.iter().try_for_each(|Patch { side, tiles, proposals, .. }| {
            let corners = tiles.iter().map(|(tile, _)| tile.cells(*side).min.centre());
            self.check_places("tiles", corners).and(self.check_particles(proposals))
        })
    }

    fn check_target(&self, target: TargetId) -> Result<(), Invalid> {
        let unknown =
            || Invalid::new(format!("{target} is unknown, since there are {}", self.targets)).under("target");
        (target.index() < self.targets).then_some(()).ok_or_else(unknown)
    }

    fn check_whereabouts(&self, position: Option<Point>, claim: Option<Claim>) -> Result<(), Invalid> {
        self.check_places("position", position).and(self.check_places("claim", claim.map(|claim| claim.goal)))
    }

    fn check_particles(&self, particles: &[PackedPoint]) -> Result<(), Invalid> {
        self.check_places("particles", particles.iter().map(|&packed| packed.into()))
    }

    fn check_places(&self, key: &str, places: impl IntoIterator<Item = Point>) -> Result<(), Invalid> {
        places.into_iter().try_for_each(|place| self.grid.check_inside(place)).map_err(|bad| bad.under(key))
    }
}

fn check_past(key: &str, tick: Tick, sent: Tick) -> Result<(), Invalid> {
    let future = || Invalid::new(format!("{tick} is in the future of a message sent at {sent}")).under(key);
    (tick <= sent).then_some(()).ok_or_else(future)
}
