//! What a squad does when one of them falls silent, and when none has.

mod support;

use posse_agent_core::Event;
use posse_common::ids::GuardId;
use posse_lab::Lab;
use support::{builtin, holders, id, mass_near, play, pose, reason, stack, within, written};

/// Guards who stand in a line, 10 cells apart. Each end holds a post.
const LINE: &str = "
    version = 1
    map.builtin = 'field'
    targets = [{ absent = true }]
    roles.blank = { sensors = [], layers = [] }
    teaming.ask_when = []
    guards = [
        { name = 'a', at = [4.5, 25.5], layers = [{ kind = 'hold', name = 'west', transfer = 'move', at = [4.5, 25.5] }] },
        { name = 'b', at = [14.5, 25.5] },
        { name = 'c', at = [24.5, 25.5] },
        { name = 'd', at = [34.5, 25.5] },
        { name = 'e', at = [44.5, 25.5], layers = [{ kind = 'hold', name = 'east', transfer = 'move', at = [44.5, 25.5] }] },
    ]";

fn count(events: &[(GuardId, Event)], fits: impl Fn(&Event) -> bool) -> usize {
    events.iter().filter(|(_, event)| fits(event)).count()
}

fn is_silence(event: &Event) -> bool {
    matches!(event, Event::PeerSilent { .. })
}

fn is_takeover(event: &Event) -> bool {
    matches!(event, Event::LayerReclaimed { .. })
}

fn routes(lab: &Lab, guard: &str) -> Vec<String> {
    let patrols = lab.agent(&id(guard)).unwrap().layers().filter(|layer| layer.behavior.kind == "patrol");
    patrols.map(|layer| layer.name.clone()).collect()
}

#[test]
fn in_the_demo_a_dead_guards_routes_are_taken_over_and_walked_and_he_gets_work_back() {
    for victim in ["sergeant", "guard-1", "guard-2", "guard-3", "guard-4"] {
        let mut lab = builtin("demo", &["targets.thief.absent=true", "belief.particles=300"]);
        play(&mut lab, 200);
        let (his, checkpoint) = (routes(&lab, victim), lab.kill(&id(victim)));
        let mut unwalked = his.clone();
        // A route changes hands within ten seconds, but its new holder may first finish a lap of its own.
        for tick in 1..=300 {
            lab.step();
            assert!(tick < 100 || his.iter().all(|route| !holders(&lab, route).is_empty()), "{victim}");
            let guards = lab.referee().trace_line().guards;
            unwalked.retain(|route| guards.iter().all(|guard| !guard.active.contains(route)));
        }
        assert!(!his.is_empty() && unwalked.is_empty(), "{victim}: {unwalked:?}");
        assert_eq!(routes(&lab, "dog"), ["rounds"], "he has no keys");

        lab.revive(&id(victim), checkpoint).unwrap();
        assert_eq!(count(&play(&mut lab, 100), |event| *event == Event::PeerBack { peer: id(victim) }), 7);
        let mut loads =
            ["sergeant", "guard-1", "guard-2", "guard-3", "guard-4"].map(|guard| routes(&lab, guard).len());
        loads.sort_unstable();
        assert_eq!(loads, [1, 1, 1, 2, 2]);
    }
}

#[test]
fn the_nearest_of_the_least_loaded_takes_over_and_nobody_else_tries() {
    let mut lab = written(LINE, &[]);
    play(&mut lab, 20);
    lab.kill(&id("a"));
    assert_eq!(count(&play(&mut lab, 100), is_takeover), 1);
    assert_eq!(holders(&lab, "west"), ["b"]);
}

#[test]
fn with_limited_range_there_is_no_takeover_unless_it_is_asked_for() {
    for (sets, heirs) in [(&["radio.range=12"][..], 0), (&["radio.range=12", "teaming.takeover=true"], 1)] {
        let mut lab = written(LINE, sets);
        assert_eq!(count(&play(&mut lab, 300), is_silence), 0, "holders four hops away are vouched for");
        lab.kill(&id("a"));
        assert!(count(&play(&mut lab, 70), is_silence) > 0);
        assert_eq!(holders(&lab, "west").len(), heirs);
    }
}

#[test]
fn a_holder_who_is_cut_off_from_one_peer_alone_does_not_lose_his_layer_for_long() {
    let mut lab = written(LINE, &[]);
    for tick in 0..400 {
        lab.step();
        lab.in_flight().retain(|batch| batch.to != id("d") || batch.messages[0].from.guard != id("a"));
        assert!(tick < 150 || holders(&lab, "west").len() == 1);
    }
}

#[test]
fn silence_is_weak_evidence_and_one_guard_goes_to_look() {
    // The body is set to be no clue, which leaves the silence alone.
    let mut lab = written(
        LINE,
        &["roles.blank.layers=[{kind='revive'}]", "teaming.takeover=false", "alert.weights.body=0"],
    );
    play(&mut lab, 20);
    lab.kill(&id("a"));
    let before = mass_near(&lab, "d", [4.5, 25.5], 8.0);
    play(&mut lab, 45);
    let after = mass_near(&lab, "d", [4.5, 25.5], 8.0);
    assert!(after > 2.0 * before && after < 0.3, "{before}, then {after}");
    assert!(within(&mut lab, 40, |lab| reason(lab, "b", "revive") == "reviving a comrade"));
    assert!(
        within(&mut lab, 20, |lab| reason(lab, "b", "revive") == "nobody needs help"),
        "the dead do not wake"
    );
    assert_eq!(["c", "d"].map(|guard| pose(&lab, guard).position.x), [24.5, 34.5]);
    assert_eq!(stack(&lab, "b"), ["revive"]);
}

#[test]
fn nobody_is_taken_for_silent_because_of_loss_crowds_or_a_schedule() {
    for (name, sets) in [
        ("patrol-handover", &["radio.loss=0.2", "radio.delay=3"][..]),
        ("patrol-handover", &["squad.size=40", "radio.max_peers=4"]),
        ("patrol-handover", &["guards.sergeant.teaming.check_in_interval=100"]),
        ("submarines", &["targets.raider.absent=true"]),
    ] {
        let mut lab = builtin(name, &[sets, &["belief.particles=10"]].concat());
        assert_eq!(count(&play(&mut lab, 600), is_silence), 0, "{sets:?}");
    }
}
