//! Requirements, limits on transfer, and the policies for when, whom, what and where.

mod support;

use posse_agent_core::{Event, ExchangeStep};
use posse_lab::Lab;
use support::{holders, play, reason, stack, within, written};

/// `boss` is in the middle of the large room and `hand` at its east end. Nobody can get into the closet.
fn pair(layers: &str, sets: &[&str]) -> Lab {
    let text = format!("version = 1
        map.text = '..............................#...'
        belief = {{ particles = 200, tau = 0 }}
        targets = [{{ absent = true }}]
        roles.blank = {{ speed = 0.01, sensors = [] }}
        guards = [{{ name = 'boss', at = [15.5, 0.5], layers = [{layers}] }}, {{ name = 'hand', at = [29.5, 0.5] }}]");
    written(&text, sets)
}

fn post(name: &str, x: f32, keys: &str) -> String {
    format!("{{ kind = 'hold', name = '{name}', at = [{x}, 0.5], {keys} }},")
}

/// The reasons given at `step` within `ticks`, without repeats.
fn reasons(lab: &mut Lab, ticks: usize, step: ExchangeStep) -> Vec<String> {
    let reason = |(_, event)| match event {
        Event::Exchange(exchange) if exchange.step == step => exchange.reason,
        _ => None,
    };
    let mut reasons: Vec<String> = play(lab, ticks).into_iter().filter_map(reason).collect();
    reasons.dedup();
    reasons
}

#[test]
fn a_suited_offer_is_the_nearest_and_the_papers_is_the_highest() {
    let layers = post("east", 28.5, "transfer = 'move'") + &post("west", 1.5, "transfer = 'move'");
    for (policy, given) in [("teaming.offer=suited", "east"), ("teaming.offer=highest", "west")] {
        let mut lab = pair(&layers, &[policy]);
        play(&mut lab, 20);
        assert_eq!(holders(&lab, given), ["hand"]);
    }
}

#[test]
fn what_he_cannot_run_is_not_offered_or_else_is_declined() {
    for (layer, lack) in [
        (post("gate", 1.5, "transfer = 'copy', requires.items = ['keys']"), "he has no keys"),
        ("{ kind = 'collect', transfer = 'copy' }".to_owned(), "he cannot pick-up"),
        (post("closet", 32.5, "transfer = 'copy'"), "it is out of his reach"),
    ] {
        // A layer that nobody could run is refused on loading, so a mute hermit in the closet has the keys.
        let squad = format!(
            "guards=[{{ name = 'boss', at = [15.5, 0.5], layers = [{layer}] }}, {{ name = 'hand', at = [29.5, 0.5], actions = [] }}, \
             {{ name = 'hermit', at = [32.5, 0.5], speed = 0, items = ['keys'], belief.fusion = 'silent' }}]"
        );
        let sets = [&squad, "teaming.ask_when=['idle']"];
        assert_eq!(reasons(&mut pair(&layer, &sets), 30, ExchangeStep::Refused), [lack]);
        let mut naive = pair(&layer, &[&sets[..], &["teaming.offer=highest"]].concat());
        assert_eq!(reasons(&mut naive, 30, ExchangeStep::Declined), [lack]);
        assert_eq!(stack(&naive, "hand").len(), 3);
    }
}

#[test]
fn in_a_crowd_a_layer_that_its_only_holder_cannot_run_is_soon_asked_for() {
    let text = format!(
        "version = 2
        map.text = '{}'
        belief.particles = 10
        squad.size = 24
        teaming.takeover = false
        targets = [{{ absent = true }}]
        guards = [{{ name = 'boss', at = [0.5, 0.5], layers = [{}] }}, {{ name = 'far', at = [199.5, 0.5], items = ['keys'] }}]
        roles.blank.layers = []",
        ".".repeat(200),
        post("gate", 1.5, "transfer = 'move', requires.items = ['keys']"),
    );
    let mut lab = support::written(&text, &[]);
    assert!(support::within(&mut lab, 60, |lab| support::holders(lab, "gate") == ["far"]));
    for seed in 1..=12 {
        let mut lab = support::written(&text, &[&format!("seed={seed}"), "radio.loss=0.1"]);
        assert!(support::within(&mut lab, 300, |lab| support::holders(lab, "gate") == ["far"]), "{seed}");
    }
}

#[test]
fn an_item_that_he_picks_up_meets_a_requirement() {
    let layers = "{ kind = 'collect', transfer = 'never' },".to_owned()
        + &post("gate", 1.5, "requires.items = ['keys']");
    let mut lab = pair(&layers, &["guards.boss.speed=0.5", "objects=[{kind='keys', at=[19.5, 0.5]}]"]);
    lab.step();
    assert_eq!(reason(&lab, "boss", "gate"), "he has no keys");
    assert!(within(&mut lab, 60, |lab| reason(lab, "boss", "gate") == "holding the post"));
}

#[test]
fn a_guard_whose_duty_fails_asks_for_another_and_gives_it_to_one_who_can() {
    let layers = post("closet", 32.5, "transfer = 'move'");
    let mut lab = pair(&layers, &["guards.hand.at=[31.5, 0.5]"]);
    assert_eq!(reasons(&mut lab, 6, ExchangeStep::Requested), ["failing", "idle"]);
    play(&mut lab, 100);
    assert_eq!(
        (holders(&lab, "closet"), lab.referee().summary().counters.transfers),
        (vec!["hand".to_owned()], 1)
    );
    let mut content = pair(&layers, &["guards.hand.at=[31.5, 0.5]", "teaming.ask_when=[]"]);
    assert_eq!(reasons(&mut content, 50, ExchangeStep::Requested), [""; 0]);
}

#[test]
fn on_an_alarm_he_asks_for_a_reflex() {
    let layers =
        "{ kind = 'cut-off', transfer = 'copy' },".to_owned() + &post("gate", 28.5, "transfer = 'copy'");
    let sets = [
        "teaming.ask_when=['alarm']",
        "alert.weights.noise=3",
        "guards.hand.sensors=[{kind='hearing', false_alarm=0}]",
        "belief.motion={kind='walk', sigma=0}",
        "map.text=................................................................................\n",
        "noises=[{tick=30, at=[31.5, 0.5]}]",
    ];
    let mut lab = pair(&layers, &sets);
    assert_eq!(reasons(&mut lab, 29, ExchangeStep::Requested), [""; 0]);
    assert!(within(&mut lab, 10, |lab| stack(lab, "hand").len() > 3));
    assert_eq!(stack(&lab, "hand"), ["wander", "search", "pursue", "cut-off"]);
}

#[test]
fn a_layer_goes_where_the_policy_puts_it() {
    for (policy, place) in [("priority", 0), ("by-sort", 2), ("top", 3)] {
        let mut lab = pair(
            &post("gate", 1.5, "transfer = 'copy', priority = 0"),
            &[&format!("teaming.place={policy}")],
        );
        play(&mut lab, 10);
        assert_eq!(stack(&lab, "hand")[place], "gate");
    }
}

#[test]
fn a_group_is_transferred_as_one_layer() {
    let group = "{ kind = 'group', name = 'sentry', transfer = 'copy', layers = [{ kind = 'sweep' }, { kind = 'patrol', route = [[1.5, 0.5]] }] }";
    let mut lab = pair(group, &[]);
    play(&mut lab, 10);
    assert_eq!(stack(&lab, "hand"), ["wander", "search", "sentry", "pursue"]);
    assert_eq!(
        reason(&lab, "hand", "search"),
        "legs subsumed by sentry/patrol; gaze subsumed by sentry/sweep"
    );
}

#[test]
fn copies_are_limited_across_the_squad_even_on_a_bad_radio() {
    for (copies, loss) in [(0, 0.0), (1, 0.0), (5, 0.0), (5, 0.3)] {
        let layer = post("gate", 1.5, &format!("transfer = 'copy', copies = {copies}"));
        let mut lab = pair(&layer, &["squad.size=12", &format!("radio.loss={loss}")]);
        play(&mut lab, 1500);
        // A hand-over that the radio breaks off may use up its share of the allowance.
        let least = if loss == 0.0 { copies + 1 } else { 2 };
        let count = holders(&lab, "gate").len();
        assert!((least..=copies + 1).contains(&count), "{count} at a loss of {loss}");
    }
}

#[test]
fn a_cooldown_holds_for_giver_and_taker() {
    let mut lab = pair(&post("gate", 1.5, "transfer = 'copy', cooldown = 100"), &["squad.size=6"]);
    play(&mut lab, 100);
    assert_eq!(holders(&lab, "gate").len(), 2);
    play(&mut lab, 100);
    assert!((3..=4).contains(&holders(&lab, "gate").len()));
}

#[test]
fn a_route_from_low_in_a_tall_stack_is_walked_by_one_who_already_collects() {
    let layers = post("a", 1.5, "transfer = 'move'")
        + &post("b", 2.5, "transfer = 'move'")
        + "{ kind = 'look-at' }, { kind = 'revive' }, { kind = 'pursue' }";
    let mut lab = pair(&layers, &["guards.hand.layers=[{kind='wander'}, {kind='search'}, {kind='collect'}]"]);
    play(&mut lab, 20);
    assert_eq!(reason(&lab, "hand", "b"), "going to the post");
}

#[test]
fn he_is_offered_again_what_he_declined_once_he_has_the_item() {
    let sets = [
        "teaming.offer=highest",
        "teaming.ask_when=['underloaded']",
        "objects=[{kind='keys', at=[24.5, 0.5]}]",
        "guards.hand={name='hand', at=[29.5, 0.5], speed=0.1, layers=[{kind='collect'}]}",
        "guards.boss.items=['keys']",
    ];
    let locked = "transfer = 'move', requires.items = ['keys']";
    let mut lab = pair(&(post("a", 1.5, locked) + &post("b", 2.5, locked)), &sets);
    assert_eq!(reasons(&mut lab, 30, ExchangeStep::Declined), ["he has no keys"]);
    assert!(within(&mut lab, 30, |lab| stack(lab, "hand").len() == 2));
}
