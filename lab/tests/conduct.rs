//! How guards notice, react and calm down, as a player would see it.

mod support;

use std::collections::BTreeSet;

use posse_common::geometry::{Point, turn_between};
use posse_common::stimulus::StimulusKind;
use posse_common::team::Alert;
use posse_lab::Lab;
use posse_world_core::{GuardTrace, Order, TraceLine};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{pose, written};

/// An open field of 60 by 20 cells, whose guards see 12 cells and hear 10.
fn field(rest: &str, sets: &[&str]) -> Lab {
    let map = format!("{}\n", ".".repeat(60)).repeat(20);
    let text = format!(
        "version = 1
        preset = 'normal'
        map.text = '''\n{map}'''
        run.round_ticks = 5000
        belief = {{ particles = 300, motion = {{ kind = 'walk', sigma = 0.3 }} }}
        [roles.blank]
        speed = 0.2
        turn_rate = 20
        sensors = [{{ kind = 'cone', range = 12 }}, {{ kind = 'hearing', range = 10, detection = 0.01, false_alarm = 0 }}]
        {rest}"
    );
    written(&text, sets)
}

/// A guard who holds a post facing +x, and has all the usual reflexes.
fn sentry(name: &str, [x, y]: [f32; 2], extra: &str) -> String {
    format!(
        "[[guards]]
        name = '{name}'
        at = [{x}, {y}]
        heading = 0
        layers = [{{ kind = 'hold', at = [{x}, {y}], heading = 0 }}, {{ kind = 'revive' }}, {{ kind = 'investigate' }}, {{ kind = 'pursue' }}]
        {extra}\n"
    )
}

/// Sentries `s0` to `s5`, 8 cells apart along the top of the field.
fn six_sentries() -> String {
    (0..6).map(|index| sentry(&format!("s{index}"), [4.5 + 8.0 * index as f32, 2.5], "")).collect()
}

fn still_target([x, y]: [f32; 2]) -> String {
    format!("[[targets]]\nat = [{x}, {y}]\nmotion = {{ kind = 'walk', sigma = 0.001 }}\n")
}

const NOBODY: &str = "[[targets]]\nabsent = true\n";

fn stone(tick: u64, [x, y]: [f32; 2]) -> String {
    format!("[[noises]]\ntick = {tick}\nat = [{x}, {y}]\nloudness = 1000\n")
}

fn film(lab: &mut Lab, ticks: usize) -> Vec<TraceLine> {
    let frame = |_| {
        lab.step();
        lab.referee().trace_line()
    };
    (0..ticks).map(frame).collect()
}

fn of<'a>(film: &'a [TraceLine], name: &'a str) -> impl Iterator<Item = &'a GuardTrace> + Clone {
    film.iter().flat_map(|line| &line.guards).filter(move |guard| guard.id.as_str() == name)
}

/// The guards of which `holds` is ever true.
fn who(film: &[TraceLine], holds: impl Fn(&GuardTrace) -> bool) -> Vec<&str> {
    let guards = film.iter().flat_map(|line| &line.guards).filter(|guard| holds(guard));
    guards.map(|guard| guard.id.as_str()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn levels(film: &[TraceLine], name: &str) -> Vec<Alert> {
    let mut levels: Vec<Alert> = of(film, name).map(|guard| guard.alert).collect();
    levels.dedup();
    levels
}

fn barks<'a>(film: &'a [TraceLine], name: &'a str) -> Vec<&'a str> {
    of(film, name).filter_map(|guard| guard.bark.as_deref()).collect()
}

fn runs(guard: &GuardTrace, layer: &str) -> bool {
    guard.active.iter().any(|active| active == layer)
}

fn place(guard: &GuardTrace) -> Point {
    Point::new(guard.x, guard.y)
}

fn ticks_to_spot(target: [f32; 2], sets: &[&str]) -> usize {
    let watcher = "[[guards]]\nname = 'a'\nat = [4.5, 10.5]\nheading = 0\nlayers = []\n";
    let film = film(&mut field(&(watcher.to_owned() + &still_target(target)), sets), 200);
    assert_eq!(levels(&film, "a").last(), Some(&Alert::Chasing));
    of(&film, "a").position(|guard| guard.alert == Alert::Chasing).unwrap()
}

#[test]
fn noticing_takes_the_same_time_on_every_seed_and_less_when_near_central_or_on_hard() {
    let far = ticks_to_spot([13.5, 10.5], &["seed=1"]);
    for seed in 2..6 {
        assert!(ticks_to_spot([13.5, 10.5], &[&format!("seed={seed}")]).abs_diff(far) <= 1);
    }
    assert!(ticks_to_spot([6.0, 10.5], &[]) <= 3 && far > 20);
    assert!(ticks_to_spot([11.5, 16.0], &[]) > far + 10);
    assert!(
        ticks_to_spot([12.5, 10.5], &["preset=easy"]) > far
            && ticks_to_spot([13.5, 10.5], &["preset=hard"]) < far
    );
}

#[test]
fn a_glimpse_turns_his_head_and_comes_before_the_sighting() {
    let watcher = "[[guards]]\nname = 'a'\nat = [4.5, 10.5]\nheading = 0\nlayers = [{ kind = 'hold', at = [4.5, 10.5], heading = 0 }]\n";
    let film = film(&mut field(&(watcher.to_owned() + &still_target([11.5, 16.0])), &[]), 80);
    assert_eq!(levels(&film, "a"), [Alert::Calm, Alert::Suspicious, Alert::Chasing]);
    assert_eq!(barks(&film, "a"), ["who-is-there", "spotted"]);
    let last_suspicious = of(&film, "a").filter(|guard| guard.alert == Alert::Suspicious).last().unwrap();
    assert!(turn_between(last_suspicious.heading, 38.0).abs() < 12.0 && last_suspicious.awareness < 1.0);
    assert!(of(&film, "a").map(|guard| guard.awareness).is_sorted());
}

#[test]
fn one_stone_draws_the_two_nearest_and_is_forgotten() {
    for radio in ["radio.delay=0", "radio.delay=3"] {
        let film = film(&mut field(&(six_sentries() + NOBODY + &stone(30, [2.5, 8.5])), &[radio]), 350);
        assert_eq!(who(&film, |guard| guard.alert != Alert::Calm), ["s0", "s1"]);
        assert_eq!(who(&film, |guard| runs(guard, "investigate")), ["s0", "s1"]);
        assert_eq!(levels(&film, "s0"), [Alert::Calm, Alert::Suspicious, Alert::Calm]);
        assert_eq!(barks(&film, "s0"), ["what-was-that", "never-mind"]);
        assert_eq!(barks(&film, "s1"), ["on-my-way", "never-mind"]);
        assert!(
            of(&film, "s0").zip(of(&film, "s1")).all(|(one, other)| place(one).distance(place(other)) > 0.5)
        );
        assert!(film[349].guards.iter().all(|guard| runs(guard, "hold") && (guard.y - 2.5).abs() < 0.01));
    }
}

#[test]
fn three_stones_start_a_search_and_a_wary_guard_needs_only_two() {
    let stones: String = [30, 60, 90, 500, 530].map(|tick| stone(tick, [4.5, 4.5])).concat();
    let listener = "[[guards]]\nname = 'a'\nat = [4.5, 2.5]\nlayers = []\n";
    let rest = [listener, NOBODY, &stones].concat();
    let searches = |sets| {
        levels(&film(&mut field(&rest, sets), 560), "a")
            .iter()
            .filter(|&&level| level == Alert::Searching)
            .count()
    };
    assert_eq!(
        [searches(&[]), searches(&["alert.wary_for=0"]), searches(&["alert.weights.noise=0"])],
        [2, 1, 0]
    );
}

#[test]
fn a_sighting_draws_a_set_number_and_only_the_eyewitness_says_so() {
    for (responders, chasers) in [(1, &["s5"][..]), (3, &["s3", "s4", "s5"])] {
        let set = format!("alert.responders={responders}");
        let mut film = film(&mut field(&(six_sentries() + &still_target([55.5, 2.5])), &[&set]), 200);
        film.retain(|line| line.round.0 == 1);
        assert_eq!(who(&film, |guard| guard.bark.as_deref() == Some("spotted")), ["s5"]);
        assert_eq!(who(&film, |guard| runs(guard, "pursue")), chasers);
        assert_eq!(who(&film, |guard| guard.alert >= Alert::Searching).len(), 6);
        assert!(of(&film, "s0").all(|guard| runs(guard, "hold")));
        let strides: Vec<f32> = of(&film, "s5")
            .zip(of(&film, "s5").skip(1))
            .map(|(from, to)| place(from).distance(place(to)))
            .collect();
        assert!((strides.iter().copied().fold(0.0, f32::max) - 0.3).abs() < 0.01, "he runs");
    }
}

#[test]
fn a_responder_who_falls_is_replaced_and_a_leashed_guard_is_passed_over() {
    let squad = [
        sentry("hearer", [4.5, 2.5], ""),
        sentry("leashed", [14.5, 2.5], "alert.leash.radius = 3"),
        sentry("second", [20.5, 2.5], ""),
        sentry("spare", [30.5, 2.5], ""),
    ];
    let mut lab = field(&(squad.concat() + NOBODY + &stone(30, [2.5, 8.5])), &["teaming.silent_after=500"]);
    assert_eq!(who(&film(&mut lab, 60), |guard| guard.responding), ["hearer", "second"]);
    lab.obey(Order::KnockOut { guard: "second".into(), ticks: 500 }).unwrap();
    assert_eq!(who(&film(&mut lab, 50)[45..], |guard| guard.responding), ["hearer", "spare"]);
}

#[test]
fn a_leashed_guard_chases_no_further_than_his_leash() {
    for (leash, furthest) in [("radius = 3", 7.5), ("at = [0, 0], to = [9, 20]", 9.0)] {
        let guard = sentry("a", [4.5, 10.5], &format!("alert.leash = {{ {leash} }}"));
        let film = film(&mut field(&(guard + &still_target([13.5, 10.5])), &[]), 150);
        let reached = of(&film, "a").map(|guard| guard.x).fold(0.0, f32::max);
        assert!((furthest - 0.4..=furthest + 0.01).contains(&reached), "{reached}");
    }
}

#[test]
fn a_player_who_strikes_during_the_call_keeps_the_squad_ignorant() {
    for strikes in [true, false] {
        let squad = sentry("witness", [4.5, 10.5], "") + &sentry("other", [40.5, 2.5], "");
        let mut lab = field(&(squad + &still_target([8.3, 10.5])), &["teaming.silent_after=500"]);
        lab.step();
        lab.obey(Order::Play(None)).unwrap();
        assert!(
            support::within(&mut lab, 30, |lab| lab.referee().trace_line().guards[0].alert == Alert::Chasing)
        );
        if strikes {
            let stood = pose(&lab, "witness").position;
            lab.obey(Order::Steer { heading: Some(180.0), running: true }).unwrap();
            assert!(
                of(&film(&mut lab, 9), "witness").all(|guard| guard.call.is_some() && place(guard) == stood)
            );
            lab.obey(Order::Strike).unwrap();
            lab.obey(Order::Steer { heading: None, running: false }).unwrap();
        }
        let film = film(&mut lab, 20);
        assert_eq!(of(&film, "other").all(|guard| guard.alert == Alert::Calm), strikes);
        assert_eq!(support::mass_near(&lab, "other", [9.5, 10.5], 6.0) < 0.3, strikes);
    }
}

#[test]
fn a_body_sets_the_squad_searching_once_and_its_finder_revives_him() {
    let mut lab = field(&(six_sentries() + NOBODY), &[]);
    film(&mut lab, 20);
    lab.obey(Order::KnockOut { guard: "s0".into(), ticks: 5000 }).unwrap();
    let film = film(&mut lab, 700);
    assert_eq!(barks(&film, "s1")[..2], ["report-in", "man-down"]);
    assert_eq!(who(&film, |guard| guard.stimulus == Some(StimulusKind::Silence)), ["s1"]);
    assert_eq!(levels(&film, "s5"), [Alert::Calm, Alert::Searching, Alert::Calm]);
    assert!(
        barks(&film, "s0").contains(&"i-was-hit")
            && who(&film[699..], |guard| !runs(guard, "hold")).is_empty()
    );
}

#[test]
fn standing_still_is_silent() {
    let listener = "[[guards]]\nname = 'a'\nat = [4.5, 10.5]\nspeed = 0\nlayers = []\nsensors = [{ kind = 'hearing', detection = 0.5, false_alarm = 0 }]\n";
    let rest = listener.to_owned() + &still_target([7.5, 10.5]);
    assert_eq!(levels(&film(&mut field(&rest, &[]), 200), "a"), [Alert::Calm]);
    let moving = rest.replace("0.001", "0.2");
    assert!(levels(&film(&mut field(&moving, &[]), 200), "a").contains(&Alert::Suspicious));
}

#[test]
fn a_timed_search_is_handed_over_runs_for_its_time_and_gives_way() {
    let squad = "[[guards]]
        name = 'giver'
        at = [50.5, 2.5]
        layers = [{ kind = 'search', name = 'hunt', when = 'searching', time_limit = '8 s', transfer = 'copy' }]
        [[guards]]
        name = 'taker'
        at = [4.5, 2.5]
        alert.weights.noise = 3
        layers = [{ kind = 'wander', radius = 0 }]\n";
    let film = film(
        &mut field(&[squad, NOBODY, &stone(40, [4.5, 4.5]), &stone(450, [4.5, 4.5])].concat(), &[]),
        400,
    );
    for name in ["giver", "taker"] {
        assert_eq!(of(&film, name).filter(|guard| runs(guard, "hunt")).count(), 80);
        assert!(of(&film, name).all(|guard| !runs(guard, "hunt") || guard.alert == Alert::Searching));
    }
}

#[test]
fn those_who_stay_behind_can_close_on_the_objective() {
    let reserve = "[[guards]]
        name = 'reserve'
        at = [10.5, 15.5]
        layers = [
            { kind = 'hold', at = [10.5, 15.5] },
            { kind = 'hold', name = 'vault', at = [2.5, 18.5], when = ['searching', 'chasing'], responding = false },
            { kind = 'pursue' },
        ]\n";
    let witness = sentry("witness", [44.5, 2.5], "alert.leash.radius = 30\nrun_speed = 0.01\nspeed = 0.01");
    let mut lab = field(&[&witness, reserve, &still_target([53.5, 2.5])].concat(), &["alert.responders=1"]);
    film(&mut lab, 120);
    assert!(pose(&lab, "reserve").position.distance(Point::new(2.5, 18.5)) < 0.1);
}

#[test]
fn a_calm_guard_looks_where_he_goes_and_waits_facing_the_way_he_is_told() {
    let patroller = "[[guards]]
        name = 'a'
        at = [4.5, 4.5]
        layers = [{ kind = 'search' }, { kind = 'patrol', route = [[4.5, 4.5], { at = [30.5, 15.5], wait = '3 s', heading = 270 }, [50.5, 3.5]] }]\n";
    let film = film(&mut field(&[patroller, NOBODY].concat(), &[]), 500);
    let frames: Vec<&GuardTrace> = of(&film, "a").collect();
    let waiting: Vec<_> = frames.iter().filter(|guard| guard.reasons[1] == "waiting at a waypoint").collect();
    assert_eq!((waiting.len(), waiting[29].heading, place(waiting[29])), (30, 270.0, Point::new(30.5, 15.5)));
    for pair in frames.windows(2).filter(|pair| place(pair[0]).distance(place(pair[1])) > 0.1) {
        assert!(turn_between(pair[1].heading, place(pair[0]).bearing(place(pair[1]))).abs() <= 66.0);
    }
    let turn = |pair: &[&GuardTrace]| turn_between(pair[0].heading, pair[1].heading);
    let reversals = frames.windows(3).filter(|three| turn(three) * turn(&three[1..]) < -25.0).count();
    assert!(reversals <= 3, "{reversals}");
}

#[test]
fn guards_on_one_route_pass_each_other_at_a_distance() {
    let walker = |name, from, to| {
        format!(
            "[[guards]]\nname = '{name}'\nat = {from}\nlayers = [{{ kind = 'patrol', route = [{from}, {to}] }}]\n"
        )
    };
    let (west, east) = ("[4.5, 10.5]", "[30.5, 10.5]");
    let film = film(&mut field(&(walker("a", west, east) + &walker("b", east, west) + NOBODY), &[]), 400);
    assert!(of(&film, "a").zip(of(&film, "b")).all(|(one, other)| place(one).distance(place(other)) > 0.6));
    assert!(of(&film, "a").any(|guard| guard.x > 30.0) && of(&film, "b").any(|guard| guard.x < 5.0));
}

#[test]
fn a_restart_puts_the_guards_back_as_they_were_written() {
    let mut lab = field(&(six_sentries() + NOBODY + &stone(30, [2.5, 8.5])), &[]);
    let first = film(&mut lab, 80).remove(0);
    lab.obey(Order::KnockOut { guard: "s4".into(), ticks: 5000 }).unwrap();
    film(&mut lab, 45);
    lab.obey(Order::Restart).unwrap();
    let again = film(&mut lab, 2).remove(1);
    assert_eq!((again.round.0, &again.guards), (2, &first.guards));
}

#[test]
fn a_harder_preset_is_quicker_more_persistent_more_numerous_and_talks_more() {
    let kits = ["easy", "normal", "hard"].map(|preset| {
        let lab = field(&(six_sentries() + NOBODY), &[&format!("preset={preset}")]);
        lab.referee().world().setup().guards[0].kit.clone()
    });
    for pair in kits.windows(2) {
        let [easier, harder] = [&pair[0], &pair[1]].map(|kit| {
            let alert = kit.settings.alert;
            [
                -kit.sensors[0].params["reaction"].as_f64().unwrap(),
                -(alert.call_takes.unwrap() as f64),
                alert.searching_for.unwrap() as f64,
                alert.responders.unwrap() as f64,
                kit.body.top_speed().into(),
                kit.settings.belief.tau.unwrap().into(),
            ]
        });
        assert!(easier.iter().zip(harder).all(|(&easier, harder)| easier < harder), "{easier:?} {harder:?}");
    }
    let unset =
        field(&(six_sentries() + NOBODY), &[]).agents().next().unwrap().1.rule_properties().default_tau;
    assert!(kits[2].settings.belief.tau.unwrap() > unset);
}

/// A small map with walls here and there, whose guards hold posts or patrol.
fn small_level() -> impl Strategy<Value = (String, Vec<[f32; 2]>)> {
    let floor = |(width, height): (usize, usize)| {
        let walls = prop::collection::vec(prop::bool::weighted(0.15), width * height);
        (walls, prop::collection::vec(0..width * height, 4)).prop_map(move |(mut walls, cells)| {
            for &cell in &cells {
                walls[cell] = false;
            }
            let row = |row: &[bool]| {
                row.iter().map(|&is_wall| if is_wall { '#' } else { '.' }).collect::<String>() + "\n"
            };
            let points = cells.iter().map(|cell| [(cell % width) as f32 + 0.5, (cell / width) as f32 + 0.5]);
            (walls.chunks(width).map(row).collect(), points.collect())
        })
    };
    (5usize..20, 3usize..12).prop_flat_map(floor)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn nobody_leaves_his_duty_without_a_stimulus_and_everybody_calms_down_after_the_last(
        (map, points) in small_level(),
        preset in prop::sample::select(vec!["", "preset = 'easy'", "preset = 'hard'"]),
        fusion in prop::sample::select(vec!["evidence", "mixture", "silent"]),
        stones in prop::collection::vec(100u64..200, 0..5),
    ) {
        let guard = |(index, [x, y]): (usize, &[f32; 2])| format!(
            "[[guards]]
            name = 'g{index}'
            at = [{x}, {y}]
            sensors = [{{ kind = 'cone', range = 6 }}, {{ kind = 'hearing', false_alarm = 0 }}]
            layers = [{{ kind = 'search' }}, {{ kind = 'hold', at = [{x}, {y}] }}, {{ kind = 'look-at' }}, {{ kind = 'last-known' }},
                {{ kind = 'investigate' }}, {{ kind = 'cut-off' }}, {{ kind = 'pursue' }}]\n"
        );
        let text = format!(
            "version = 1\n{preset}\nmap = {{ area = 'all', text = '''\n{map}''' }}
            belief = {{ particles = 100, fusion = '{fusion}' }}
            alert = {{ suspicious_for = 40, searching_for = 60 }}\n{}{NOBODY}{}",
            points[..3].iter().enumerate().map(guard).collect::<String>(),
            stones.iter().map(|&tick| stone(tick, points[3])).collect::<String>(),
        );
        let film = film(&mut written(&text, &[]), 280);
        let first = stones.iter().min().map_or(u64::MAX, |&tick| tick);
        let last = stones.iter().max().map_or(0, |&tick| tick);
        for line in film.iter().filter(|line| line.tick.0 < first || line.tick.0 >= last + 60) {
            for guard in &line.guards {
                prop_assert!(guard.alert == Alert::Calm && runs(guard, "hold"), "{} at {}: {guard:?}", guard.id, line.tick);
                prop_assert!(guard.active.iter().all(|layer| layer == "hold" || layer == "search"));
            }
        }
    }
}

#[test]
fn a_crowd_or_a_short_radio_sends_no_more_than_a_small_squad() {
    let grid = |index: u8| {
        sentry(&format!("s{index}"), [4.5 + 5.0 * f32::from(index % 8), 2.5 + 5.0 * f32::from(index / 8)], "")
    };
    let crowd: String = (0..24).map(grid).collect();
    let cases = [
        (crowd, &["particles=50"][..]),
        (six_sentries(), &["radio.range=10", "radio.hops=8", "alert.weights.noise=3", "alert.responders=2"]),
    ];
    for (squad, sets) in cases {
        let film = film(&mut field(&(squad + NOBODY + &stone(30, [0.5, 2.5])), sets), 300);
        let responding = |line: &TraceLine| line.guards.iter().filter(|guard| guard.responding).count();
        assert!(film[60..].iter().all(|line| responding(line) <= 2), "{sets:?}");
        assert_eq!(responding(&film[100]), 2, "{sets:?}");
    }
}

#[test]
fn two_stones_far_apart_are_both_looked_into_but_not_by_a_guard_who_ignores_noises() {
    let squad = [
        sentry("west", [4.5, 2.5], ""),
        sentry("deaf", [8.5, 2.5], "alert.weights.noise = 0"),
        sentry("east", [50.5, 2.5], ""),
    ];
    let stones = [stone(20, [50.5, 8.5]), stone(25, [4.5, 8.5]), stone(30, [50.5, 8.5])];
    let film = film(&mut field(&[&squad.concat(), NOBODY, &stones.concat()].concat(), &[]), 100);
    assert_eq!(who(&film, |guard| runs(guard, "investigate") && guard.y > 3.5), ["east", "west"]);
    assert_eq!(levels(&film, "deaf"), [Alert::Calm]);
}

#[test]
fn guards_never_jam_in_a_doorway_at_any_cell_size() {
    for (per_metre, tick) in [(1, "0.1 s"), (2, "0.05 s"), (4, "0.1 s")] {
        let wide = |row: &str| {
            (row.chars().map(|cell| cell.to_string().repeat(per_metre)).collect::<String>() + "\n")
                .repeat(per_metre)
        };
        let map =
            ["....###....", "....###....", "...........", "....###....", "....###...."].map(wide).concat();
        let at = |x: f32| format!("['{x} m', '2.5 m']");
        let guard = |name, x, layer: String| {
            format!("[[guards]]\nname = '{name}'\nat = {}\nspeed = '2 m/s'\nlayers = [{layer}]\n", at(x))
        };
        let patrol = |from, to| format!("{{ kind = 'patrol', route = [{}, {}] }}", at(from), at(to));
        let text = format!(
            "version = 1\nrun.tick = '{tick}'\nbelief.particles = 20\nmap = {{ resolution = {}, text = '''\n{map}''' }}\n{}{}{}{NOBODY}",
            1.0 / per_metre as f32,
            guard("sentry", 4.5, format!("{{ kind = 'hold', at = {} }}", at(4.5))),
            guard("a", 0.5, patrol(0.5, 10.5)),
            guard("b", 10.5, patrol(10.5, 0.5)),
        );
        let film = film(&mut written(&text, &[]), if tick == "0.1 s" { 400 } else { 800 });
        for name in ["a", "b"] {
            let mut sides: Vec<bool> =
                of(&film, name).map(|guard| guard.x > 5.5 * per_metre as f32).collect();
            sides.dedup();
            assert!((7..=9).contains(&sides.len()), "{name} at {per_metre} cells a metre: {}", sides.len());
        }
    }
}

#[test]
fn every_recipe_in_the_designers_guide_plays() {
    let guide = include_str!("../../docs/designing.md");
    let mut blocks = guide.split("```toml\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let level = blocks.next().unwrap();
    let play = |recipe: &str| film(&mut written(&[level, recipe].concat(), &["particles=50"]), 20).len();
    assert_eq!(blocks.map(play).collect::<Vec<_>>(), [20; 12]);
}

#[test]
fn in_the_demo_calm_guards_keep_to_their_duties_and_somebody_stays_on_duty_in_a_chase() {
    let film = film(&mut support::builtin("demo", &["particles=200"]), 2000);
    let is_hunting = |guard: &GuardTrace| runs(guard, "pursue") || runs(guard, "investigate");
    assert!(who(&film, |guard| guard.alert == Alert::Calm && is_hunting(guard)).is_empty());
    let chases: Vec<_> =
        film.iter().filter(|line| line.guards.iter().any(|guard| runs(guard, "pursue"))).collect();
    let is_patrolling = |guard: &GuardTrace| {
        guard.reasons.iter().any(|reason| reason.ends_with("the route") || reason.ends_with("a waypoint"))
    };
    let deserted = chases.iter().filter(|line| !line.guards.iter().any(is_patrolling)).count();
    assert!(chases.len() > 20 && 5 * deserted < chases.len(), "{deserted} of {}", chases.len());
    for line in &film {
        for guard in line.guards.iter().filter(|guard| guard.bark.as_deref() == Some("spotted")) {
            assert!(place(guard).distance(Point::new(line.targets[0].x, line.targets[0].y)) < 9.0);
        }
    }
}

#[test]
fn a_guard_whose_eyes_keep_deceiving_him_stops_raising_the_alarm() {
    let seer = "[[guards]]\nname = 'a'\nat = [4.5, 10.5]\nlayers = []\nsensors = [{ kind = 'cone', range = 20, false_alarm = 0.02, assume = { false_alarm = 0 } }]\n";
    let film = film(
        &mut field(&[seer, NOBODY].concat(), &["alert.weights.glimpse=3", "alert.searching_for=30"]),
        1500,
    );
    let alarmed = |lines: &[TraceLine]| of(lines, "a").filter(|guard| guard.alert != Alert::Calm).count();
    assert!(alarmed(&film[..300]) > 0 && alarmed(&film[900..]) < 150, "{}", alarmed(&film[900..]));
}
