//! `Simulation`: seeds, outside controllers and observers.

use std::fs::File;

use posse_common::geometry::Point;
use posse_common::ids::TargetId;
use posse_common::reply::Action;
use posse_lab::{
    Actions, Directive, IntruderCommand, Recorder, ScenarioSource, Scorer, Simulation, SimulationBuilder,
    SimulationError, Tracer,
};

fn search() -> ScenarioSource {
    ScenarioSource::new("search").with("particles=200").with("ticks=40")
}

/// `ada` faces a wall, `bob` is in another room, and both intruders are behind `ada`.
fn rooms() -> SimulationBuilder {
    let assignments = [
        r#"map={text="..........#.....\n..........#.....\n..........#.....\n................"}"#,
        "guards=[{name='ada', at=[8.5,0.5], heading=0}, {name='bob', at=[14.5,0.5], heading=0, layers=[]}]",
        "targets=[{name='fox', at=[1.5,0.5]}, {name='vixen', at=[1.5,2.5]}]",
        "guards=2",
    ];
    SimulationBuilder::new(assignments.iter().fold(search(), |source, assignment| source.with(assignment)))
}

#[test]
fn a_run_repeats_from_its_seed_however_it_is_watched() {
    let mut simulation = Simulation::new(search()).unwrap();
    let mut hash = |seed, is_watched| {
        simulation.reset(seed).unwrap();
        if is_watched {
            simulation.attach(Scorer::default()).unwrap();
            simulation.attach(Tracer::new(std::io::sink()).with_particles()).unwrap();
        }
        while is_watched && !simulation.is_over() {
            assert_eq!(simulation.observe(), simulation.observe());
            simulation.step(&Actions::default()).unwrap();
        }
        simulation.run().unwrap().summary.state_hash
    };
    assert_eq!(hash(3, false), hash(3, true));
    assert_ne!(hash(3, false), hash(4, false));
}

#[test]
fn a_run_with_no_limit_is_one_round_and_takes_no_step_after_it() {
    let mut simulation = Simulation::new(ScenarioSource::new("search").with("particles=200")).unwrap();
    let summary = simulation.run().unwrap().summary;
    assert_eq!(summary.rounds, 1);
    assert_eq!(simulation.observe().tick.0, summary.ticks);
    assert!(matches!(simulation.step(&Actions::default()), Err(SimulationError::Over)));
    assert!(matches!(simulation.attach(Scorer::default()), Err(SimulationError::Started)));
}

#[test]
fn a_controlled_guard_does_as_it_is_told_and_still_filters() {
    let mut simulation =
        Simulation::new(rooms().control_guard("ada").control_intruder("fox").checked()).unwrap();
    let walk = Actions::default().guard("ada", Action::new(Some(Point::new(8.5, 3.5)), Some(180.0)));
    for _ in 0..2 {
        simulation.step(&walk).unwrap();
    }
    for _ in 0..10 {
        simulation.step(&Actions::default()).unwrap();
    }
    let pose = simulation.observe().guards["ada"].pose;
    assert_eq!((pose.position, pose.heading.abs()), (Point::new(8.5, 2.5), 180.0));
    let belief = simulation.agent("ada").unwrap().belief(TargetId(0)).unwrap();
    assert!(belief.mass_where(|point| point.distance(Point::new(1.5, 0.5)) < 3.0) > 0.9);
    assert_eq!(simulation.lab().findings().unwrap().violation, None);
}

#[test]
fn controlled_intruders_move_separately_see_only_what_is_in_sight_and_can_strike() {
    let builder = rooms().control_guard("ada").control_intruder("fox").control_intruder("vixen");
    let mut simulation = Simulation::new(builder).unwrap();
    let seen: Vec<_> =
        simulation.observe().intruders["fox"].guards.iter().map(|guard| guard.id.to_string()).collect();
    assert_eq!(seen, ["ada"]);

    while simulation.observe().intruders["fox"].victim.is_none() {
        simulation.step(&Actions::default().intruder("fox", IntruderCommand::sneak(0.0))).unwrap();
    }
    let mut strike = IntruderCommand::default();
    strike.strike = true;
    simulation.step(&Actions::default().intruder("fox", strike).intruder("vixen", strike)).unwrap();

    let observations = simulation.observe();
    assert!(observations.guards["ada"].knocked_out);
    assert_eq!(observations.intruders["vixen"].position, Point::new(1.5, 2.5));
    assert_eq!(["fox", "vixen"].map(|name| observations.intruders[name].knock_outs), [1, 2]);
}

#[test]
fn a_wrong_name_or_number_is_refused_and_plays_no_tick() {
    let refusal = |builder| Simulation::new(builder).err().unwrap().to_string();
    assert_eq!(refusal(rooms().control_guard("adda")), "unknown guard `adda`; did you mean `ada`?");
    assert_eq!(refusal(rooms().control_intruder("fix")), "unknown target `fix`; did you mean `fox`?");

    let mut simulation = Simulation::new(rooms().control_guard("ada").control_intruder("fox")).unwrap();
    for (actions, cause) in [
        (Actions::default().guard("bob", Action::default()), "`bob` is not controlled"),
        (Actions::default().guard("ada", Action::new(None, Some(f32::NAN))), "ada.face: NaN"),
        (Actions::default().intruder("fox", IntruderCommand::run(f32::INFINITY)), "fox.heading: must be"),
    ] {
        let error = simulation.step(&actions).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{error}");
    }
    assert_eq!(simulation.observe().tick.0, 1);
}

#[test]
fn a_recording_and_a_trace_are_whole_even_if_the_simulation_is_only_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let [recording, trace] = ["run.mcap", "run.jsonl"].map(|name| folder.path().join(name));
    let mut simulation = Simulation::new(search()).unwrap();
    simulation
        .attach(Recorder::new(File::create(&recording).unwrap(), simulation.scenario()).unwrap())
        .unwrap();
    simulation.attach(Tracer::new(File::create(&trace).unwrap())).unwrap();
    for _ in 0..13 {
        simulation.step(&Actions::default()).unwrap();
    }
    drop(simulation);

    let mut recording = posse_recording::Recording::open(File::open(recording).unwrap()).unwrap();
    assert_eq!(recording.ticks(), 1..=13);
    assert!(!recording.frame(13).unwrap().unwrap().guards[0].report.as_ref().unwrap().beliefs.is_empty());
    assert_eq!(std::fs::read_to_string(trace).unwrap().lines().count(), 13);
}

#[test]
fn a_move_shows_in_the_next_observation_and_its_capture_in_the_next_step() {
    let mut simulation = Simulation::new(rooms().control_guard("ada").control_intruder("fox")).unwrap();
    let is_capture = |(_, event): &(_, posse_world_core::Event)| event.name() == "target.captured";
    while simulation.observe().intruders["fox"].at_large {
        let events = simulation.step(&Actions::default().intruder("fox", IntruderCommand::run(0.0))).unwrap();
        assert!(!events.world.iter().any(is_capture));
    }
    // A binding may hand the simulation to another thread, or share it with one.
    std::thread::scope(|scope| scope.spawn(|| simulation.is_over()).join().unwrap());
    assert!(simulation.step(&Actions::default()).unwrap().world.iter().any(is_capture));
}

#[test]
fn a_directed_guard_finds_its_path_and_radios_only_when_it_is_told_to() {
    let messages = |radio| {
        let source = ScenarioSource::new("search")
            .with("particles=50")
            .with("guards=2")
            .with("targets=[{absent=true}]");
        let builder = SimulationBuilder::new(source).direct_guard("guard-1").checked();
        let mut simulation = Simulation::new(builder).unwrap();
        let mut directive = Directive::walk_to(Point::new(31.5, 21.5));
        directive.radio = Some(radio);
        for _ in 0..90 {
            simulation.step(&Actions::default().direct("guard-1", directive)).unwrap();
        }
        assert_eq!(Some(simulation.observe().guards["guard-1"].pose.position), directive.goal);
        assert!(simulation.lab().findings().unwrap().violation.is_none());
        simulation.agent("guard-1").unwrap().counters().belief_messages
    };
    assert_eq!(messages(false), 0);
    // One in each `min_interval` of 3 ticks.
    assert_eq!(messages(true), 30);
}
