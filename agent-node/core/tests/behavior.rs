//! The stack and its layers.

mod support;

use std::sync::atomic::{AtomicU32, Ordering};

use posse_agent_core::behavior::{Layer, Proposal, Situation};
use posse_agent_core::{Agent, Registries, Step};
use posse_common::ability::Ability;
use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::layer::{Effector, HolderRecord, LayerSpec, Stamp, Transfer};
use posse_common::message::{Payload, Teaming};
use posse_common::random::Stream;
use posse_common::spec::{Spec, parse};
use posse_common::team::{Announcement, Claim, Intent};
use serde_json::{Value, json};
use support::{Bench, belief_at, kit, message, open_map};

const TWO_ROOMS: &str = "
    ............#........
    ............#........
    ............#........";

/// A guard at [1.5, 1.5] with `layers`, lowest first, who hunts a target that stands still.
fn guard(map: &str, layers: Value) -> Bench {
    let settings = json!({
        "belief": { "fusion": "mixture", "motion": { "kind": "walk", "sigma": 0 } },
        "alert": { "chasing_for": 100, "searching_for": 10 },
    });
    let mut kit = kit(settings, &[Spec::new("cone").with("range", 6)]);
    for mut behavior in parse::<Vec<Spec>>(layers).unwrap() {
        let name = behavior.params.remove("name").map_or(behavior.kind.clone(), |name| parse(name).unwrap());
        kit.layers.push(LayerSpec::new(behavior));
        kit.layers.last_mut().unwrap().name = name;
    }
    kit.abilities.actions.insert(Ability::Speak);
    kit.body.turn_rate = 180.0;
    Bench::new(map, [1.5, 1.5], kit)
}

/// Peers tell him, until he is sure, that the target is at one of `places`.
fn convince(bench: &mut Bench, places: &[[f32; 2]]) -> Step {
    let chorus: Vec<_> = (0..30).map(|peer| belief_at(&format!("peer-{peer}"), bench.tick, places)).collect();
    bench.step(&[], &chorus)
}

fn outcome<'a>(step: &'a Step, layer: &str) -> (&'a [Effector], &'a str) {
    let report =
        step.reply.report.as_ref().unwrap().layers.iter().find(|report| report.name == layer).unwrap();
    (&report.won, &report.reason)
}

/// The order in which he comes to `places` within `ticks`.
fn visits(bench: &mut Bench, places: &[[f32; 2]], ticks: usize) -> Vec<usize> {
    let mut visited: Vec<usize> = (0..ticks)
        .filter_map(|_| {
            bench.idle(1);
            places.iter().position(|&place| bench.observation.pose.position.distance(place.into()) <= 1.0)
        })
        .collect();
    visited.dedup();
    visited
}

#[test]
fn a_layer_subsumes_only_the_effectors_that_it_uses() {
    let mut bench = guard(
        &open_map(30, 9),
        json!([{ "kind": "wander" }, { "kind": "search" }, { "kind": "patrol", "route": [[28.5, 1.5]] }]),
    );
    let step = bench.step(&[], &[]);
    assert_eq!(outcome(&step, "patrol").0, [Effector::Legs]);
    assert_eq!(outcome(&step, "search").0, [Effector::Gaze]);
    assert_eq!(outcome(&step, "wander"), (&[][..], "legs subsumed by patrol"));
}

#[test]
fn a_pre_empted_layer_stops_moving_him_in_that_tick() {
    let mut bench =
        guard(&open_map(60, 3), json!([{ "kind": "patrol", "route": [[58.5, 1.5]] }, { "kind": "pursue" }]));
    bench.idle(40);
    let before = bench.observation.pose.position.x;
    let step = convince(&mut bench, &[[2.5, 1.5]]);
    assert!(step.reply.action.move_to.unwrap().x < before);
    assert_eq!(outcome(&step, "patrol").1, "legs subsumed by pursue");
}

#[test]
fn a_peak_in_an_unreachable_room_lets_patrol_run() {
    let mut bench =
        guard(TWO_ROOMS, json!([{ "kind": "patrol", "route": [[9.5, 1.5]] }, { "kind": "pursue" }]));
    bench.idle(1);
    let step = convince(&mut bench, &[[17.5, 1.5]]);
    assert_eq!(outcome(&step, "pursue"), (&[][..], "the chase is left to others"));
    assert_eq!(outcome(&step, "patrol").0, [Effector::Legs]);
}

#[test]
fn midway_between_two_equal_peaks_he_reaches_one() {
    for layer in [json!({ "kind": "search" }), json!({ "kind": "investigate" })] {
        let mut bench = guard(&open_map(61, 3), json!([layer]));
        bench.observation.pose.position = Point::new(30.5, 1.5);
        let peaks = [[4.5, 1.5], [56.5, 1.5]];
        bench.idle(1);
        convince(&mut bench, &peaks);
        let arrived = (0..150).any(|_| {
            bench.idle(1);
            (bench.observation.pose.position.x - 30.5).abs() > 19.0
        });
        assert!(arrived, "{layer}");
    }
}

#[test]
fn of_two_equal_peaks_he_claims_the_one_that_nobody_has_and_relays_the_other_claim() {
    let peaks = [[4.5, 1.5], [56.5, 1.5]];
    for (taken, free) in [(peaks[0], peaks[1]), (peaks[1], peaks[0])] {
        let mut bench = guard(&open_map(61, 3), json!([{ "kind": "search", "commit": 1 }]));
        bench.observation.pose.position = Point::new(30.5, 1.5);
        bench.idle(1);
        let claim = Some(Claim { intent: Intent::Search, goal: taken.into() });
        let news = Announcement { origin: None, age: 0, hops_left: 1, position: taken.into(), claim };
        let relayed =
            Payload::Claim(Announcement { origin: "cy".parse().ok(), age: 1, hops_left: 0, ..news.clone() });
        let step = bench.step(&[], &[message("cy", 1, Payload::Claim(news))]);
        assert!(step.outbox[0].messages.iter().any(|message| message.payload == relayed));

        let mine = convince(&mut bench, &peaks).reply.report.unwrap().claim.unwrap();
        assert!(mine.intent == Intent::Search && mine.goal.distance(free.into()) < 2.0, "{mine:?}");
    }
}

#[test]
fn a_patrol_goes_round_and_several_take_turns() {
    let places = [[1.5, 1.5], [6.5, 1.5], [12.5, 7.5], [18.5, 7.5]];
    let mut bench = guard(
        &open_map(20, 9),
        json!([
            { "kind": "patrol", "name": "far", "route": places[2..] },
            { "kind": "patrol", "name": "near", "route": places[..2] },
        ]),
    );
    assert_eq!(visits(&mut bench, &places, 140)[..7], [0, 1, 0, 2, 3, 2, 1]);
}

#[test]
fn a_sweep_swings_across_the_seam_and_gives_way_to_a_suspicion() {
    let mut bench = guard(
        &open_map(9, 30),
        json!([{ "kind": "sweep", "between": [340, 20], "turn_rate": 10 }, { "kind": "look-at", "confidence": 0.5 }]),
    );
    let headings: Vec<f32> = bench.idle(8).iter().map(|step| step.reply.action.face.unwrap()).collect();
    assert_eq!(headings, [10.0, 20.0, 10.0, 0.0, 350.0, 340.0, 350.0, 0.0]);
    let action = convince(&mut bench, &[[1.5, 8.5]]).reply.action;
    assert!(action.move_to.is_none() && (action.face.unwrap() - 90.0).abs() < 1.0);
}

#[test]
fn he_investigates_and_then_goes_back_to_his_route() {
    let mut bench = guard(
        &open_map(100, 9),
        json!([{ "kind": "patrol", "route": [[1.5, 1.5]] }, { "kind": "investigate", "confidence": 0.4 }]),
    );
    bench.idle(1);
    convince(&mut bench, &[[25.5, 4.5]]);
    let columns: Vec<f32> =
        bench.idle(200).iter().filter_map(|step| step.reply.action.move_to).map(|to| to.x).collect();
    assert!(columns.iter().any(|&x| x > 19.0) && bench.observation.pose.position.x < 2.0, "{columns:?}");
}

#[test]
fn a_wanderer_gets_about() {
    let mut bench = guard(&open_map(24, 8), json!([{ "kind": "wander" }]));
    let columns: Vec<f32> =
        bench.idle(600).iter().filter_map(|step| step.reply.action.move_to).map(|to| to.x).collect();
    assert!(columns.len() > 500 && columns.iter().any(|&x| x > 18.0));
}

#[test]
fn a_guard_saved_and_restored_carries_on_exactly() {
    let layers = json!([{ "kind": "wander" }, { "kind": "patrol", "route": [[9.5, 1.5], [25.5, 7.5]] }, { "kind": "search" }, { "kind": "pursue" }]);
    let (mut original, mut copy) = (guard(&open_map(30, 9), layers.clone()), guard(&open_map(30, 9), layers));
    original.observation.wanted.digest = true;
    for _ in 0..12 {
        original.idle(5);
        let saved = serde_json::to_string(&original.agent.snapshot()).unwrap();
        copy.agent = Agent::new(original.agent.briefing().clone(), Default::default()).unwrap();
        copy.agent.restore(serde_json::from_str(&saved).unwrap()).unwrap();
        (copy.tick, copy.observation) = (original.tick, original.observation.clone());
        assert_eq!(copy.idle(8), original.idle(8));
    }
}

#[test]
fn a_group_arbitrates_within_itself_and_reports_its_parts() {
    let inner =
        json!({ "kind": "group", "name": "eyes", "layers": [{ "kind": "sweep" }, { "kind": "look-at" }] });
    let mut bench = guard(
        &open_map(60, 30),
        json!([{ "kind": "group", "layers": [{ "kind": "wander" }, inner, { "kind": "patrol", "route": [[28.5, 1.5]] }] }]),
    );
    let step = bench.step(&[], &[]);
    assert_eq!(outcome(&step, "group"), (&[Effector::Legs, Effector::Gaze][..], "walking the route"));
    let parts = step.reply.report.unwrap().layers.remove(0).parts;
    assert_eq!(
        parts.iter().map(|part| format!("{}: {}", part.name, part.reason)).collect::<Vec<_>>(),
        [
            "wander: legs subsumed by group/patrol",
            "eyes/sweep: sweeping",
            "eyes/look-at: nothing has happened",
            "patrol: walking the route"
        ]
    );
}

#[test]
fn groups_with_a_pastime_inside_take_turns_too() {
    let places = [[1.5, 1.5], [18.5, 7.5]];
    let beat = |name, place| json!({ "kind": "group", "name": name, "layers": [{ "kind": "search" }, { "kind": "hold", "at": place, "watch": 5 }] });
    let mut bench = guard(&open_map(20, 9), json!([beat("far", places[1]), beat("near", places[0])]));
    assert_eq!(visits(&mut bench, &places, 140)[..4], [0, 1, 0, 1]);
}

#[test]
fn a_sweep_over_a_whole_circle_keeps_turning() {
    let mut bench =
        guard(&open_map(9, 9), json!([{ "kind": "sweep", "between": [0, 360], "turn_rate": 100 }]));
    let headings: Vec<f32> = bench.idle(4).iter().map(|step| step.reply.action.face.unwrap()).collect();
    assert_eq!(headings, [100.0, 200.0, 300.0, 40.0]);
}

#[test]
fn a_post_and_a_route_take_turns() {
    let places = [[1.5, 1.5], [8.5, 1.5], [8.5, 7.5]];
    let mut bench = guard(
        &open_map(10, 9),
        json!([{ "kind": "patrol", "route": places[1..] }, { "kind": "hold", "at": places[0], "heading": 90, "watch": 20 }]),
    );
    assert!(
        bench
            .idle(20)
            .iter()
            .all(|step| (step.reply.action.move_to, step.reply.action.face) == (None, Some(90.0)))
    );
    assert_eq!(visits(&mut bench, &places, 70), [0, 1, 2, 1, 0]);
}

#[test]
fn after_a_detour_he_goes_back_to_where_he_left_off() {
    let mut bench =
        guard(&open_map(100, 9), json!([{ "kind": "return" }, { "kind": "investigate", "confidence": 0.4 }]));
    bench.idle(1);
    convince(&mut bench, &[[25.5, 4.5]]);
    let steps = bench.idle(220);
    assert!(steps.iter().filter_map(|step| step.reply.action.move_to).any(|to| to.x > 19.0));
    assert!(steps.iter().any(|step| step.reply.action.bark.as_deref() == Some("back-to-work")));
    assert!(bench.observation.pose.position.x < 4.0);
}

#[test]
fn he_cuts_off_the_way_that_leads_somewhere() {
    // To the east there is a dead end, and to the west the rest of the map.
    let mut bench = guard(&open_map(64, 3), json!([{ "kind": "cut-off" }]));
    bench.idle(1);
    convince(&mut bench, &[[59.5, 1.5]]);
    bench.idle(90);
    assert!((40.0..51.0).contains(&bench.observation.pose.position.x), "{}", bench.observation.pose.position);
}

static SUPPRESSED: AtomicU32 = AtomicU32::new(0);
static REMOVED: AtomicU32 = AtomicU32::new(0);

#[derive(Debug)]
struct March;

impl Layer for March {
    fn effectors(&self) -> &'static [Effector] {
        &[Effector::Legs]
    }

    fn propose(&mut self, _: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        Proposal::new("marching").walk_to(Point::new(50.5, 1.5))
    }

    fn on_suppressed(&mut self) {
        SUPPRESSED.fetch_add(1, Ordering::Relaxed);
    }

    fn on_removed(&mut self) {
        REMOVED.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn an_embedders_layer_is_told_of_its_fate_and_stops_in_the_tick_that_it_is_handed_over() {
    let (mut registries, mut kit, mut march) =
        (Registries::default(), kit(json!({}), &[]), LayerSpec::new(Spec::new("march")));
    registries.layers.register("march", |_, _| Ok(Box::new(March)));
    march.transfer = Transfer::Move;
    kit.layers.push(march.clone());
    let mut bench = Bench::with_registries(&open_map(60, 3), [1.5, 1.5], kit, registries);
    let told = || [&SUPPRESSED, &REMOVED].map(|count| count.load(Ordering::Relaxed));
    bench.idle(2);
    bench.observation.knocked_out = true;
    assert!(bench.idle(2).iter().all(|step| step.reply.action.move_to.is_none() && step.outbox.is_empty()));
    bench.observation.knocked_out = false;
    assert!(bench.step(&[], &[]).reply.action.move_to.is_some() && told() == [1, 0]);

    let bob = || "bob".parse().unwrap();
    let record = HolderRecord {
        layer: march,
        holder: bob(),
        stamp: Stamp { tick: Tick(5), author: bob() },
        vacant: false,
    };
    let step = bench.step(&[], &[message("bob", 5, Payload::Teaming(Teaming::Records(vec![record])))]);
    assert!(step.reply.action.move_to.is_none() && told() == [1, 1]);
}
