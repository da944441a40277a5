//! Light, lockers and vents, and how guards search a level that has them.

mod support;

use posse_common::geometry::Point;
use posse_common::reply::Action;
use posse_common::sensor::{Outline, Sound};
use posse_common::team::Alert;
use posse_lab::Lab;
use posse_world_core::{Event, Order};
use support::*;

/// A corridor, with a guard who stands at its western end and a target that stands at `x`.
fn corridor(x: f32, more: &str) -> Lab {
    let text = format!(
        "version = 2
        map.text = '{}'
        belief.particles = 2000
        belief.motion = {{ kind = 'walk', sigma = 0 }}
        guards = [{{ at = [0.5, 0.5], heading = 0, speed = 0, layers = [], sensors = [{{ kind = 'cone', range = 30 }}] }}]
        targets = [{{ at = [{x}, 0.5], motion = {{ kind = 'walk', sigma = 0 }} }}]
        {more}",
        ".".repeat(30)
    );
    written(&text, &[]).checked()
}

fn is_seen(lab: &mut Lab) -> bool {
    within(lab, 40, |lab| lab.referee().summary().first_detection_tick.is_some())
}

const DARK_MIDDLE: &str = "light_regions = [{ at = [1.5, 0.5], to = [19.5, 0.5] }]";

#[test]
fn darkness_hides_whoever_stands_in_it_and_not_the_lit_room_behind() {
    assert!(is_seen(&mut corridor(25.5, DARK_MIDDLE)));
    assert!(is_seen(&mut corridor(2.5, DARK_MIDDLE)), "he is within arm's length");
    let mut lab = corridor(15.5, DARK_MIDDLE);
    assert!(!is_seen(&mut lab));
    assert!(belief(&lab, "guard-1").mass_where(|point| (3.0..20.0).contains(&point.x)) > 0.95);
}

#[test]
fn a_lamp_shows_him_until_it_is_switched_off() {
    let lit = "light.ambient = 0\nlamps = [{ name = 'bulb', at = [16.5, 0.5] }]";
    assert!(is_seen(&mut corridor(15.5, lit)));
    assert!(!is_seen(&mut corridor(25.5, lit)));
    let mut lab = corridor(15.5, lit);
    lab.obey(Order::Lamp { name: "bulb".to_owned(), is_lit: false }).unwrap();
    assert!(!is_seen(&mut lab));
}

#[test]
fn a_closed_door_casts_a_shadow() {
    let mut lab = corridor(
        25.5,
        "light.ambient = 0\nlamps = [{ at = [16.5, 0.5] }]\ndoors = [{ name = 'door', at = [15.5, 0.5], swings = [5] }]",
    );
    let light = |lab: &Lab| lab.referee().world().grid().light(Point::new(14.5, 0.5).cell());
    play(&mut lab, 4);
    assert_eq!(light(&lab), 0.0);
    play(&mut lab, 1);
    assert_eq!(light(&lab), 0.89, "1 - (2 / 6)²");
}

#[test]
fn a_torch_is_lit_for_a_search_and_finds_whom_the_dark_hides() {
    let text = "version = 2
        map.text = '..............................'
        light.ambient = 0
        belief.particles = 500
        targets = [{ at = [20.5, 0.5], motion = { kind = 'walk', sigma = 0 } }]
        [[guards]]
        at = [0.5, 0.5]
        speed = 0.2
        sensors = [{ kind = 'cone' }, { kind = 'torch', range = 12 }]
        layers = [{ kind = 'hold', at = [0.5, 0.5] }, { kind = 'investigate', range = 30 }]";
    let seen_from = |sets: &[&str]| {
        let mut lab = written(text, sets);
        let is_lit = |lab: &Lab| {
            lab.referee()
                .world()
                .guard_views()
                .flat_map(|guard| guard.sensors)
                .any(|outline| matches!(outline, Outline::Torch(_)))
        };
        assert!(!within(&mut lab, 20, is_lit));
        let at = Point::new(20.5, 0.5);
        lab.obey(Order::Tip {
            guard: "guard-1".to_owned(),
            target: None,
            at,
            radius: None,
            confidence: None,
        })
        .unwrap();
        assert!(within(&mut lab, 200, |lab| lab.referee().summary().first_detection_tick.is_some()));
        pose(&lab, "guard-1").position.distance(at)
    };
    assert!(seen_from(&[]) > 10.0);
    assert!(seen_from(&["guards.0.sensors=[{kind='cone'}]"]) < 3.0);
}

#[test]
fn a_closed_door_muffles_a_noise() {
    let heard = |door: &str| {
        let text = format!(
            "version = 2
            map.text = '..............................'
            belief.particles = 50
            doors = [{door}]
            guards = [{{ at = [0.5, 0.5], speed = 0, layers = [], sensors = [{{ kind = 'hearing', range = 12, detection = 0, false_alarm = 0 }}] }}]
            targets = [{{ at = [25.5, 0.5], motion = {{ kind = 'walk', sigma = 0 }} }}]"
        );
        let mut lab = written(&text, &[]);
        let is_heard = |_: &u32| {
            let sound = Sound { at: Point::new(8.5, 0.5), loudness: Sound::STONE };
            lab.obey(Order::Noise { sound, target: None }).unwrap();
            lab.open_tick();
            let is_heard = lab
                .observation(&id("guard-1"))
                .unwrap()
                .readings
                .iter()
                .any(|reading| !reading.values.is_empty());
            lab.step();
            is_heard
        };
        (0..200).filter(is_heard).count()
    };
    let (open, closed) =
        (heard("{ name = 'd', at = [4.5, 0.5], open = true }"), heard("{ name = 'd', at = [4.5, 0.5] }"));

    assert!(closed < open / 2, "{closed} against {open}");
}

/// A hall that is lit in the north and dark in the south, with a locker round a corner on the way in.
const HALL: &str = "
    version = 2
    map.text = '''
        ##############..................
        ##############..................
        ##############..................
        ##############..................
        ................................
        ##############..................
        ##############..................
        ##############..................
        ##############..................
    '''
    light_regions = [{ at = [14.5, 5.5], to = [31.5, 8.5], level = 0.05 }]
    lockers = [{ name = 'near', at = [13.5, 2.5] }, { name = 'far', at = [31.5, 0.5] }]
    belief.particles = 3000
    belief.motion = { kind = 'walk', sigma = 0.4 }
    targets = [{ at = [14.5, 4.5], speed = 0.5, objective = [30.5, 8.5], linger = 1000 }]
    guards = [{ at = [0.5, 4.5], heading = 0, speed = 0.25, sensors = [{ kind = 'cone', range = 16 }] }]";

/// The intruder is seen at the end of the corridor, and then takes these steps out of sight.
fn lost_chase(seed: u32, steps: &[(f32, usize)]) -> Lab {
    let mut lab = written(HALL, &[&format!("seed={seed}")]).checked();
    lab.obey(Order::Play(None)).unwrap();
    assert!(within(&mut lab, 20, |lab| lab.agent(&id("guard-1")).unwrap().alert() == Alert::Chasing));
    for &(heading, ticks) in steps {
        lab.obey(Order::Steer { heading: Some(heading), running: true }).unwrap();
        play(&mut lab, ticks);
    }
    lab.obey(Order::Steer { heading: None, running: false }).unwrap();
    lab
}

#[test]
fn after_a_lost_chase_belief_pools_in_the_dark() {
    for seed in 1..=10 {
        let mut lab = lost_chase(seed, &[(90.0, 9), (0.0, 30)]);
        assert!(within(&mut lab, 200, |lab| pose(lab, "guard-1").position.x > 14.0));
        play(&mut lab, 10);
        // The two halves have the same number of cells.
        let mass = |is_dark: bool| {
            let is_inside =
                |point: Point| point.x >= 14.0 && if is_dark { point.y >= 5.0 } else { point.y < 4.0 };
            belief(&lab, "guard-1").mass_where(is_inside)
        };

        assert!(mass(true) > 5.0 * mass(false), "seed {seed}: {} against {}", mass(true), mass(false));
    }
}

#[test]
fn the_locker_beside_the_last_sighting_is_opened_first_and_gives_him_up() {
    for seed in 1..=10 {
        let mut lab = lost_chase(seed, &[(270.0, 3), (180.0, 2)]);
        assert!(lab.referee().world().grid().is_hiding_place(truth(&lab).cell()), "{}", truth(&lab));
        let mut opened = Vec::new();
        for _ in 0..300 {
            for (_, event) in lab.step().world {
                if let Event::LockerOpened { locker, .. } = event {
                    opened.push(locker);
                }
            }
            if lab.referee().summary().captures > 0 {
                break;
            }
        }
        assert_eq!((opened, lab.referee().summary().captures), (vec!["near".to_owned()], 1), "seed {seed}");
        assert_eq!(lab.findings().unwrap().violation, None);
    }
}

#[test]
fn a_guard_with_short_arms_opens_a_locker_too() {
    let mut lab = written(HALL, &["guards.0.reach=0.2", "targets.0.absent=true", "belief.particles=500"]);
    assert!((0..1000).any(|_| lab.step().world.iter().any(|(_, event)| event.name() == "locker.opened")));
}

#[test]
fn a_guard_with_no_hands_never_finds_whoever_is_in_a_locker() {
    let sets = [
        "guards.0.actions=['walk']",
        "targets=[{at=[13.5,2.5], motion={kind='walk', sigma=0}}]",
        "belief.particles=300",
    ];
    let mut lab = written(HALL, &sets).checked();
    lab.obey(Order::Play(None)).unwrap();
    assert!(!within(&mut lab, 400, |lab| lab.referee().summary().first_detection_tick.is_some()));
    assert_eq!((lab.referee().summary().captures, lab.findings().unwrap().violation), (0, None));
}

/// The only way to the loot is a vent.
const DUCT: &str = "
    version = 2
    map.text = '''
        ............#######...
        ............#######...
        ............#######...
    '''
    vents = [{ at = [12.5, 1.5], to = [18.5, 1.5] }]
    belief.particles = 500";

#[test]
fn an_intruder_crosses_a_vent_and_a_guard_cannot() {
    let sets = [
        "guards=[{at=[0.5,0.5], sensors=[], layers=[]}]",
        "targets=[{at=[9.5,1.5], objective=[21.5,2.5], linger=1}]",
    ];
    let mut lab = written(DUCT, &sets).checked();
    assert!(within(&mut lab, 200, |lab| lab.referee().summary().escapes == 1));
    let onwards = Action::new(Some(Point::new(20.5, 1.5)), None);
    for _ in 0..100 {
        lab.open_tick();
        lab.close_tick(&[(id("guard-1"), onwards.clone())].into());
    }
    assert!((11.0..12.0).contains(&pose(&lab, "guard-1").position.x));
}

#[test]
fn a_guard_watches_the_mouth_of_the_vent_that_belief_has_gone_into() {
    let sets = ["guards=[{at=[0.5,0.5]}]", "targets=[{at=[20.5,1.5], motion={kind='walk', sigma=0}}]"];
    let mut lab = written(DUCT, &sets).checked();
    play(&mut lab, 60);
    let mouth = Point::new(12.0, 1.5);
    let is_watching = |_: &u32| {
        lab.step();
        let pose = pose(&lab, "guard-1");
        pose.position.distance(mouth) < 6.0 && (pose.heading < 30.0 || pose.heading > 330.0)
    };
    let ticks = (0..200).filter(is_watching).count();

    assert!(ticks > 180, "{ticks}");
    assert_eq!(reason(&lab, "guard-1", "search"), "watching a way out");
    assert_eq!(lab.findings().unwrap().violation, None);
}

#[test]
fn only_one_guard_watches_a_mouth() {
    let sets = [
        "guards=[{at=[0.5,0.5]}, {at=[0.5,2.5]}]",
        "targets=[{at=[20.5,1.5], motion={kind='walk', sigma=0}}]",
    ];
    let mut lab = written(DUCT, &sets);
    play(&mut lab, 60);
    let is_crowded = |_: &u32| {
        lab.step();
        ["guard-1", "guard-2"]
            .iter()
            .all(|guard| pose(&lab, guard).position.distance(Point::new(11.5, 1.5)) < 1.5)
    };
    let ticks = (0..300).filter(is_crowded).count();
    assert!(ticks < 30, "{ticks}");
}
