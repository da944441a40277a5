//! What a guard knows of doors, lamps and loot, and what he makes of finding one amiss.

mod support;

use posse_agent_core::Event;
use posse_common::geometry::Point;
use posse_common::stimulus::StimulusKind;
use posse_lab::Lab;
use posse_world_core::Order;
use support::*;

/// A yard with a room at its eastern end. `far` is round a corner, and sees none of it.
const YARD: &str = "
    version = 2
    map.text = '''
        ..#..............................#......
        ..#.....................................
        .................................#......
    '''
    doors = [{ name = 'door', at = [33.5, 1.5] }]
    light.ambient = 0.3
    lamps = [{ name = 'lamp', at = [30.5, 0.5] }]
    belief.particles = 3000
    belief.motion = { kind = 'walk', sigma = 0.3 }
    roles.blank = { layers = [], sensors = [{ kind = 'cone', range = 10, detection = 0 }] }
    guards = [{ name = 'near', at = [27.5, 1.5], heading = 0 }, { name = 'far', at = [0.5, 0.5], heading = 180 }]
    targets = [{ absent = true }]";

fn alarms(lab: &mut Lab, ticks: usize) -> Vec<(String, StimulusKind)> {
    let alarm = |(guard, event): (posse_common::ids::GuardId, Event)| match event {
        Event::AlarmRaised { stimulus, .. } => Some((guard.to_string(), stimulus)),
        _ => None,
    };
    play(lab, ticks).into_iter().filter_map(alarm).collect()
}

fn believes_on(lab: &Lab, guard: &str, fixture: &str) -> bool {
    let grid = lab.agent(&id(guard)).unwrap().grid();
    grid.is_on(grid.fixture_named(fixture).unwrap())
}

fn swing(lab: &mut Lab, open: bool) {
    lab.obey(Order::Door { name: "door".to_owned(), open }).unwrap();
}

#[test]
fn a_door_a_lamp_or_a_body_raises_one_alarm_and_draws_the_squads_belief() {
    let cases = [
        (Order::Door { name: "door".to_owned(), open: true }, StimulusKind::Door),
        (Order::Lamp { name: "lamp".to_owned(), is_lit: false }, StimulusKind::Lamp),
        (Order::KnockOut { guard: "guard-3".to_owned(), ticks: 500 }, StimulusKind::Body),
    ];
    for (order, kind) in cases {
        let third = "{ name = 'guard-3', at = [32.5, 2.5], heading = 90 }";
        let text = YARD.replace("heading = 180 }", &format!("heading = 180 }}, {third}"));
        let mut lab = written(&text, &[]).checked();
        assert_eq!(alarms(&mut lab, 20), []);
        let before = mass_near(&lab, "far", [32.0, 1.5], 6.0);
        lab.obey(order).unwrap();
        let raised: Vec<_> = alarms(&mut lab, 12).into_iter().map(|(_, kind)| kind).collect();
        let after = mass_near(&lab, "far", [32.0, 1.5], 6.0);
        assert_eq!(raised, [kind]);
        assert!(after > 1.5 * before && after < 0.98, "{kind:?}: {before}, then {after}");
        assert_eq!(lab.findings().unwrap().violation, None);
    }
}

#[test]
fn missing_loot_is_noticed_when_a_guard_next_looks() {
    let sets = [
        "targets=[{at=[3.5,1.5], objective=[15.5,1.5], loot='cup', linger=1, speed=0.2}]",
        "guards.near.layers=[{kind='hold', at=[27.5,1.5]}]",
        "guards.near.speed=0.5",
    ];
    let mut lab = written(YARD, &sets);

    assert!(within(&mut lab, 200, |lab| {
        let grid = lab.referee().world().grid();
        !grid.is_on(grid.fixture_named("cup").unwrap())
    }));
    assert!(believes_on(&lab, "near", "cup"));
    let face = posse_common::reply::Action::new(Some(Point::new(22.5, 1.5)), Some(180.0));
    let mut raised = Vec::new();
    for _ in 0..40 {
        lab.open_tick();
        raised.extend(lab.close_tick(&[(id("near"), face.clone())].into()).guards);
    }
    assert!(
        raised
            .iter()
            .any(|(_, event)| matches!(event, Event::AlarmRaised { stimulus: StimulusKind::Theft, .. }))
    );
    assert!(!believes_on(&lab, "far", "cup"));
}

/// `walker` goes through the door while `near` is too far to see it, and `near` then comes to look.
#[test]
fn a_door_that_a_comrade_opened_is_a_clue_only_to_a_guard_who_has_not_heard_of_it() {
    let text = YARD.replace(
        "{ name = 'near', at = [27.5, 1.5], heading = 0 }, { name = 'far', at = [0.5, 0.5], heading = 180 }",
        "{ name = 'near', at = [5.5, 1.5], speed = 0.3, layers = [{ kind = 'hold', at = [28.5, 1.5] }] }, \
         { name = 'walker', at = [31.5, 1.5], layers = [{ kind = 'hold', at = [33.5, 1.5] }] }",
    );
    let doors_amiss = |sets: &[&str]| {
        let mut lab = written(&text, sets);
        play(&mut lab, 10);
        // He is gone from the doorway before he can shut the door, and before anybody sees him in it.
        let away = posse_common::reply::Action::new(Some(Point::new(39.5, 0.5)), None);
        let mut raised = Vec::new();
        for _ in 0..120 {
            lab.open_tick();
            raised.extend(lab.close_tick(&[(id("walker"), away.clone())].into()).guards);
        }
        assert!(believes_on(&lab, "near", "door"));
        let is_alerted =
            |(guard, event): &&(_, Event)| *guard == id("near") && event.name() == "alert.changed";
        raised.iter().filter(is_alerted).count()
    };
    assert_eq!(doors_amiss(&[]), 0);
    assert_eq!(doors_amiss(&["radio.loss=0.5", "radio.delay=3"]), 0);
    assert!(doors_amiss(&["belief.fusion=silent"]) > 0);
}

#[test]
fn a_guard_learns_of_a_door_by_sight_or_radio_and_in_no_other_way() {
    for (fusion, is_told) in [("belief.fusion=evidence", true), ("belief.fusion=silent", false)] {
        let mut lab = written(YARD, &[fusion]);
        play(&mut lab, 5);
        swing(&mut lab, true);
        play(&mut lab, 5);
        assert_eq!([believes_on(&lab, "near", "door"), believes_on(&lab, "far", "door")], [true, is_told]);
    }
}

#[test]
fn the_newest_news_wins_however_the_radio_loses_and_delays_it() {
    for seed in 1..=10 {
        let sets = [&format!("seed={seed}"), "radio.loss=0.5", "radio.delay=4", "belief.particles=20"];
        let mut lab = written(YARD, &sets);
        for open in [true, false, true, seed % 2 == 0] {
            swing(&mut lab, open);
            play(&mut lab, 2);
        }
        play(&mut lab, 400);
        assert_eq!(believes_on(&lab, "far", "door"), seed % 2 == 0, "seed {seed}");
    }
}

#[test]
fn a_guard_walks_to_a_door_that_has_closed_and_then_goes_round() {
    let text = "version = 2
        map.text = '''
            ....................
            #.################.#
            #..................#
        '''
        doors = [{ name = 'shutter', at = [15.5, 0.5], by_hand = false }]
        belief.particles = 20
        guards = [{ at = [0.5, 0.5], sensors = [{ kind = 'cone', range = 3 }], notice = 3, layers = [{ kind = 'hold', at = [19.5, 0.5] }] }]
        targets = [{ absent = true }]";
    let mut lab = written(text, &[]).checked();
    let at = |lab: &Lab| pose(lab, "guard-1").position;
    assert!(within(&mut lab, 30, |lab| at(lab).x > 10.0 && at(lab).y < 1.0));
    assert!(within(&mut lab, 40, |lab| at(lab).y > 2.0));
    assert!(within(&mut lab, 40, |lab| at(lab).x > 19.0));
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn a_calm_guard_shuts_a_door_behind_him() {
    let mut lab =
        written(YARD, &["guards.near.layers=[{kind='hold', at=[39.5,1.5]}]", "guards.near.speed=0.3"])
            .checked();
    let is_open = |lab: &Lab| lab.referee().world().grid().is_on(0);
    assert!(within(&mut lab, 40, is_open));
    assert!(within(&mut lab, 20, |lab| !is_open(lab) && pose(lab, "near").position.x > 34.0));
    assert_eq!(alarms(&mut lab, 50), []);
}

#[test]
fn a_route_behind_a_locked_door_goes_to_whoever_holds_the_key() {
    let route = "{kind='patrol', name='strongroom', transfer='move', route=[[36.5,0.5],[38.5,2.5]]}";
    let sets = [
        "doors.door.key=brass",
        "belief.particles=20",
        &format!(
            "guards=[{{name='chief', at=[30.5,1.5], layers=[{route}]}}, {{name='idle', at=[28.5,1.5]}}, {{name='warden', at=[0.5,0.5], items=['brass']}}]"
        ),
    ];
    let mut lab = written(YARD, &sets).checked();
    assert!(within(&mut lab, 300, |lab| pose(lab, "warden").position.x > 36.0));
    assert_eq!(holders(&lab, "strongroom"), ["warden"]);
    assert!(["chief", "idle"].iter().all(|guard| pose(&lab, guard).position.x < 33.0));
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn a_locked_door_stops_an_intruder_who_has_no_key() {
    for (items, escapes) in [("[]", 0), ("['brass']", 1)] {
        let thief = format!(
            "targets=[{{at=[25.5,2.5], objective=[38.5,1.5], linger=1, evades=true, items={items}}}]"
        );
        let sets = [
            "doors.door.key=brass",
            "belief.particles=20",
            "guards=[{at=[0.5,0.5], heading=180, items=['brass']}]",
            &thief,
        ];
        let mut lab = written(YARD, &sets);
        within(&mut lab, 400, |lab| lab.referee().summary().escapes > 0);
        assert_eq!(lab.referee().summary().escapes, escapes);
    }
}

#[test]
fn the_start_of_a_round_locks_no_guard_in() {
    let sets = ["doors.door.key=brass", "belief.particles=20", "guards.far.items=['brass']"];
    let mut lab = written(YARD, &sets).checked();
    let walk = |lab: &mut Lab, x: f32, ticks: usize| {
        let action = posse_common::reply::Action::new(Some(Point::new(x, 1.5)), None);
        for _ in 0..ticks {
            lab.open_tick();
            lab.close_tick(&[(id("near"), action.clone())].into());
        }
    };
    play(&mut lab, 2);
    swing(&mut lab, true);
    walk(&mut lab, 38.5, 20);
    lab.obey(Order::Restart).unwrap();
    assert!(within(&mut lab, 50, |lab| lab.referee().world().round().0 == 2));
    assert_eq!(alarms(&mut lab, 30), []);
    walk(&mut lab, 27.5, 20);
    assert!(pose(&lab, "near").position.x < 28.0 && !lab.referee().world().grid().is_on(0));
}

#[test]
fn a_key_holder_shuts_his_door_on_a_comrade_who_belongs_outside() {
    let text = "version = 2
        map.text = '...................................'
        doors = [{ name = 'door', at = [4.5, 0.5], key = 'brass' }]
        belief.particles = 20
        guards = [{ at = [0.5, 0.5], layers = [] }, { at = [2.5, 0.5], items = ['brass'], speed = 0.2, layers = [{ kind = 'hold', at = [20.5, 0.5] }] }]
        targets = [{ absent = true }]";
    let mut lab = written(text, &[]);
    let is_open = |lab: &Lab| lab.referee().world().grid().is_on(0);
    assert!(within(&mut lab, 40, is_open) && within(&mut lab, 40, |lab| !is_open(lab)));
}

#[test]
fn the_start_of_a_round_opens_no_locked_door_that_is_not_in_a_guards_way() {
    let text = "version = 2
        map.text = '....................'
        run.round_ticks = 50
        doors = [{ name = 'vault', at = [15.5, 0.5], key = 'brass' }, { name = 'gate', at = [5.5, 0.5], by_hand = false, swings = [5] }]
        belief.particles = 20
        guards = [{ at = [0.5, 0.5], sensors = [{ kind = 'cone' }], layers = [{ kind = 'hold', at = [10.5, 0.5] }] }]
        targets = [{ absent = true, items = ['brass'] }]";
    let mut lab = written(text, &[]);
    assert!(!within(&mut lab, 120, |lab| lab.referee().world().grid().is_on(0)));
    assert!(pose(&lab, "guard-1").position.x > 10.0);
}

#[test]
fn a_device_with_no_eyes_does_not_notice_a_lamp() {
    let mut lab = written(YARD, &["guards.near.speed=0", "guards.near.sensors=[{kind='pad'}]"]);
    lab.obey(Order::Lamp { name: "lamp".to_owned(), is_lit: false }).unwrap();
    assert_eq!(alarms(&mut lab, 20), []);
    assert!(believes_on(&lab, "near", "lamp"));
}

#[test]
fn a_body_that_two_guards_find_together_counts_once() {
    let belief_at_the_body = |second: &str| {
        let more = format!("heading = 180 }}, {{ name = 'victim', at = [29.5, 1.5] }}, {{ at = {second} }}");
        let mut lab = written(&YARD.replace("heading = 180 }", &more), &["light.ambient=1"]);
        play(&mut lab, 20);
        lab.obey(Order::KnockOut { guard: "victim".to_owned(), ticks: 500 }).unwrap();
        play(&mut lab, 8);
        mass_near(&lab, "far", [29.5, 1.5], 4.0)
    };
    let (alone, together) = (belief_at_the_body("[5.5, 1.5]"), belief_at_the_body("[26.5, 0.5]"));
    assert!(alone > 0.3 && (together - alone).abs() < 0.06, "{alone} and {together}");
}

#[test]
fn a_body_in_the_dark_is_noticed_with_night_vision() {
    let text = "version = 1\nmap.text = '....................'\nlight.ambient = 0\ntargets = [{ absent = true }]
        guards = [{ at = [0.5, 0.5], heading = 0, layers = [] }, { name = 'victim', at = [12.5, 0.5], layers = [] }]";
    for (kind, has_night_vision) in [("cone", true), ("camera", true), ("cone", false)] {
        let sensors = format!("guards.0.sensors=[{{kind='{kind}', night_vision={has_night_vision}}}]");
        let mut lab = written(text, &[&sensors]);
        lab.obey(Order::KnockOut { guard: "victim".to_owned(), ticks: 500 }).unwrap();
        let is_noticed = alarms(&mut lab, 10).iter().any(|(_, kind)| *kind == StimulusKind::Body);
        assert_eq!(is_noticed, has_night_vision, "{kind}");
    }
}
