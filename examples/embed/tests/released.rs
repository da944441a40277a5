//! A game that owns its world, and borrows only the guards' minds.

use std::{error::Error, sync::Arc};

use posse_agent_core::prelude::*;

const MAP: &str = "........#...........\n........#....####...\n........#....#......\n........#....#......";
const DOOR: Cell = Cell { x: 8, y: 1 };
const THIEF: Point = Point::new(15.5, 3.5);
const SQUAD: [&str; 2] = ["ada", "bob"];

/// A sensor that tells whether somebody is in its light, and not where.
#[derive(Debug)]
struct Lantern;

impl Sensor for Lantern {
    fn read(&self, from: Vantage<'_>, quarry: &Quarry, _: &mut Stream) -> Sensed {
        if lights(from, quarry.position) { Sensed::Genuine(vec![1.0]) } else { Sensed::Nothing }
    }

    fn score(&self, from: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        for ((&x, &y), score) in xs.iter().zip(ys).zip(out) {
            *score = f32::from(lights(from, Point::new(x, y)) != reading.is_empty());
        }
    }

    fn footprint(&self, from: Vantage<'_>, reading: &[f32]) -> Footprint {
        Footprint { bounds: CellBox::around(from.pose.position, 3.0), background: reading.is_empty().into() }
    }
}

fn lights(from: Vantage<'_>, place: Point) -> bool {
    from.pose.position.distance(place) < 3.0 && from.grid.is_clear(from.pose.position, place)
}

/// A layer that waits by the door while it is closed, and otherwise leaves the legs to those below.
#[derive(Debug)]
struct Lurk;

impl Layer for Lurk {
    fn effectors(&self) -> &'static [Effector] {
        &[Effector::Legs]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let waiting = Proposal::new("waiting by the door").walk_to(DOOR.shifted(-1, 0).centre());
        if situation.grid.is_walkable(DOOR) { Proposal::new("the door is open") } else { waiting }
    }
}

fn guard(name: &str, map: &Arc<Grid>) -> Result<Agent, Invalid> {
    let (mut registries, mut kit) = (Registries::default(), Kit::default());
    registries.sensors.register("lantern", |_| Ok(Box::new(Lantern)));
    registries.layers.register("lurk", |_, _| Ok(Box::new(Lurk)));
    kit.sensors.push(Spec::new("lantern"));
    kit.layers.extend(["search", "lurk"].map(|kind| LayerSpec::new(Spec::new(kind))));
    let identity = Identity { run: RunId(1), guard: name.parse()?, incarnation: Incarnation(1) };
    let mut briefing = Briefing::new(identity, map.clone(), kit);
    briefing.seed = Seed(7).derive(name);
    Agent::new(briefing, registries)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (map, mut dice) = (Arc::new(MAP.parse::<Grid>()?), Seed(7).stream("game"));
    let mut squad = [guard(SQUAD[0], &map)?, guard(SQUAD[1], &map)?];
    let mut poses = [0.5, 3.5].map(|y| Pose { position: Point::new(0.5, y), heading: 0.0 });
    let (mut changed_cells, mut air) = (Vec::new(), Vec::<Batch>::new());
    for tick in 1..=500 {
        changed_cells.extend((tick == 20).then_some((DOOR, Terrain::FLOOR)));
        let (level, arrived) = (map.with_changes(&changed_cells), std::mem::take(&mut air));
        for ((name, agent), pose) in SQUAD.into_iter().zip(&mut squad).zip(&mut poses) {
            if tick == 30 {
                let save = serde_json::to_string(&agent.snapshot())?;
                *agent = guard(name, &map)?;
                agent.restore(serde_json::from_str(&save)?)?;
            }
            let mut seen = Observation::new(Round(1), *pose);
            let values = Lantern.read(Vantage::new(&level, *pose), &Quarry::at(THIEF), &mut dice);
            seen.readings.push(Reading { sensor: 0, target: TargetId(0), values: values.into_reading() });
            seen.reach.nearest =
                SQUAD.iter().filter(|&&peer| peer != name).flat_map(|peer| peer.parse()).collect();
            seen.changed_cells = changed_cells.clone();
            let inbox = arrived.iter().filter(|batch| batch.to.as_str() == name);
            let step =
                agent.step(Tick(tick), &seen, inbox.flat_map(|batch| batch.messages.clone()).collect());
            step.events.iter().for_each(|event| println!("{tick} {name} {}", event.name()));
            air.extend(step.outbox);
            pose.position = step.reply.action.move_to.unwrap_or(pose.position);
            if pose.position.distance(THIEF) <= Body::ARM {
                println!("{tick} {name} catches the thief");
                return Ok(());
            }
        }
    }
    Err("the thief was never found".into())
}
