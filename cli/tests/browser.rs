//! The page in headless Chromium, against real processes. These need `chromedriver`, so `.ci/run` runs them.

mod support;

use posse_common::geometry::Cell;
use posse_common::grid::Grid;
use serde_json::{Value, json};
use support::browser::Browser;
use support::{Sandbox, eventually};

const UP: &str = "up --port 0 --observer-listen 0 --viewer-port 0 --particles 300";
const MANOR: [u32; 2] = [64, 40];
const HOSTILE: &str = "<img src=x onerror=alert(1)>";

/// Two listeners beyond a moat, so that nobody is caught.
const MOAT: &str = r#"
version = 1
map.text = """
........................................
........................................
........................................
~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
........................................"""
run.round_ticks = 100000
belief.motion = { kind = "walk", sigma = 0.05 }
roles.blank = { layers = [{ kind = "look-at" }], sensors = [{ kind = "hearing", range = 60, detection = 0, false_alarm = 0, noise = 0.3 }] }
guards = [{ name = "<img src=x onerror=alert(1)>", at = [5.5, 4.5] }, { name = "deaf", at = [30.5, 4.5], sensors = [] }]
targets = [{ at = [8.5, 1.5], objective = [12.5, 1.5], speed = 0.01, linger = 1 }]
"#;

fn tile(guard: &str) -> String {
    format!(".guard[title={}]", json!(guard))
}

fn x_of_target(frame: &Value) -> f64 {
    frame["targets"][0]["position"]["x"].as_f64().unwrap_or(f64::NAN)
}

#[test]
#[ignore = "needs chromedriver"]
fn the_map_is_drawn_and_a_killed_guards_route_is_taken_over() {
    let sandbox = Sandbox::new();
    let mut squad = sandbox
        .start(&format!("{UP} patrol-handover --set targets=[{{absent=true}}] --set run.round_ticks=100000"));
    let page = squad.page();
    let browser = Browser::open(&page);
    browser.await_text("#status", "Live");
    let opening = page.get("/api/scene");
    let opaque =
        |name: &str| json!([&opening["palette"][name].as_array().unwrap()[..], &[json!(255)]].concat());
    eventually("a wall is drawn", || browser.pixel("#ground", [0.5, 0.5], MANOR) == opaque("wall"));
    assert_eq!(browser.pixel("#ground", [10.5, 16.5], MANOR), opaque("floor"));

    let accepted = squad.expect(json!({ "event": "layer.accepted" }));
    let [guard, giver] = ["guard", "peer"].map(|key| accepted[key].as_str().unwrap().to_owned());
    browser.click(&tile(&guard));
    browser.await_text("#stack", &format!("from {giver} at tick"));
    browser.await_text("#stack .winning", "wins legs");
    browser.await_text("#stack", "legs subsumed by");

    browser.click("#kill");
    browser.await_text(&tile(&guard), "down");
    let reclaimed = squad.expect(json!({ "event": "layer.reclaimed", "peer": guard }));
    browser.click(&tile(reclaimed["guard"].as_str().unwrap()));
    browser.await_text("#stack", &format!("left by {guard} at tick"));
    browser.click(&tile(&guard));
    browser.click("#revive");
    squad.expect(json!({ "event": "guard.joined", "guard": guard, "incarnation": 2 }));
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs chromedriver"]
fn keys_move_the_intruder_and_a_thrown_noise_moves_a_belief() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("moat.toml"), MOAT).unwrap();
    let mut squad = sandbox.start(&format!("{UP} moat.toml --paused"));
    let page = squad.page();
    let browser = Browser::open(&page);
    browser.click("#play");
    browser.await_text("#mission", "Take the");

    // With the pointer off the map, it lands ten cells to the east.
    browser.click(&tile("deaf"));
    let heat = |x| browser.pixel("#belief", [x, 1.5], [40, 5])[3].as_u64().unwrap();
    eventually("he believes that it could be anywhere", || heat(3.5) > 0 && heat(35.5) > 0);
    browser.key('f', true);
    browser.key('f', false);
    let landed = squad.expect(json!({ "event": "noise.made" }))["x"].as_f64().unwrap();
    eventually("the noise, radioed to him, moves his belief", || {
        heat(landed) > 3 * heat(3.5).max(heat(35.5)) + 20
    });
    browser.click(".entry[data-event='belief.received']");
    browser.await_text("#message-title", &format!("deaf heard from {HOSTILE}"));
    assert_ne!(browser.eval("$('#before').toDataURL()"), browser.eval("$('#after').toDataURL()"));
    browser.click("#message-close");

    browser.key('d', true);
    page.await_frame("he has the objective", |frame| {
        x_of_target(frame) > 11.0 && frame["targets"][0]["loot"] == 1.0
    });
    browser.key('d', false);
    let left = fantoccini::key::Key::Left.into();
    browser.key(left, true);
    browser.await_text("#result", "You got away");
    // As a key that is held repeats.
    browser.key(left, true);
    browser.key(left, false);
    assert_eq!(browser.eval("$('#result').hidden"), false);
    browser.click("#rewind");
    browser.await_true("document.body.classList.contains('comparing')");

    browser.click(&tile(HOSTILE));
    browser.await_text("#subject", HOSTILE);
    assert_eq!(browser.eval("document.querySelectorAll('img').length"), 1, "only the icon is an image");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

/// A lamp, a door and a vent in a row, with a guard who can see none of them.
const CELLAR: &str = r#"
version = 2
map.text = """
..........#####.....
####################
...................."""
light.ambient = 0
run.round_ticks = 100000
lamps = [{ name = "bulb", at = [1.5, 0.5] }]
doors = [{ name = "hatch", at = [6.5, 0.5] }]
vents = [{ at = [10.5, 0.5], to = [14.5, 0.5] }]
guards = [{ name = "porter", at = [0.5, 2.5], layers = [] }]
targets = [{ at = [1.5, 0.5], objective = [1.5, 0.5], speed = 0.01, linger = 100000 }]
"#;

#[test]
#[ignore = "needs chromedriver"]
fn a_player_puts_out_a_lamp_and_takes_a_door_and_a_vent_unknown_to_the_guard() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("cellar.toml"), CELLAR).unwrap();
    let mut squad = sandbox.start(&format!("{UP} cellar.toml --paused"));
    let page = squad.page();
    let browser = Browser::open(&page);
    browser.click("#play");
    browser.await_text("#use", "switch off bulb");
    browser.await_text("#cover", "In the open");
    browser.key('q', true);
    browser.key('q', false);
    squad.expect(json!({ "event": "lamp.off", "lamp": "bulb", "target": "intruder" }));
    browser.await_text("#cover", "In shadow: 100% hidden");

    browser.key('d', true);
    squad.expect(json!({ "event": "door.opened", "door": "hatch" }));
    browser.await_text("#cover", "In a vent");
    browser.key('d', false);
    let frame = page.await_frame("the guard reports", |frame| !frame["guards"][0]["report"].is_null());
    assert_eq!(
        (&frame["unusual"], &frame["guards"][0]["report"]["unusual"]),
        (&json!(["hatch", "bulb"]), &Value::Null)
    );
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs chromedriver"]
fn scrubbing_a_replay_shows_that_tick() {
    let sandbox = Sandbox::new();
    sandbox.summary("run demo --particles 300 --ticks 201 --record run.mcap --trace run.jsonl");
    let trace = std::fs::read_to_string(sandbox.path("run.jsonl")).unwrap();
    let (_replay, page) = sandbox.replay("run.mcap");
    let browser = Browser::open(&page);
    browser.click(&tile("dog"));
    for (share, tick) in [(0.75, 151), (0.2, 41)] {
        browser.click_at("#scrub", share, 0.5);
        browser.await_true(&format!("$('#tick').value === '{tick}'"));
        let line: Value = serde_json::from_str(trace.lines().nth(tick - 1).unwrap()).unwrap();
        let place = |body: &Value| ["x", "y"].map(|axis| body[axis].as_f64().unwrap());
        let [x, y] = place(&line["guards"][5]);
        browser.await_text("#about", &format!("At {x:.1}, {y:.1}"));
        let white = json!([255, 255, 255, 255]);
        eventually("the thief is drawn there", || {
            browser.pixel("#actors", place(&line["targets"][0]), MANOR) == white
        });
        browser.click("#truth");
        eventually("he can be hidden", || {
            browser.pixel("#actors", place(&line["targets"][0]), MANOR) != white
        });
        browser.click("#truth");
    }

    // The page lights cones with its own copy of the rule for sight, which must be the sensors' rule.
    let (grid, eye): (Grid, _) =
        (include_str!("../../scenario/builtin/manor.txt").parse().unwrap(), Cell::new(20, 29));
    let drawn = browser.eval(
        "Promise.all([fetch('api/scene').then((reply) => reply.json()), import('./map/level.js'), import('./map/visibility.js')])
            .then(([{ scene, palette }, { Level }, { visibility }]) => {
                const level = new Level(scene, palette);
                return Array.from(level.cells, (_, cell) => visibility(level, 20, 29, cell % 64, Math.floor(cell / 64)));
            })",
    );
    for (index, cell) in grid.bounds().cells().enumerate() {
        assert!(
            (drawn[index].as_f64().unwrap() - f64::from(grid.visibility(eye, cell))).abs() < 1e-5,
            "{cell:?}"
        );
    }
    assert_eq!(browser.errors(), [Value::Null; 0]);
    browser.eval("console.error('a planted error')");
    assert_eq!(browser.errors().len(), 1);
}

#[test]
#[ignore = "needs chromedriver"]
fn the_link_logs_in_and_a_new_viewer_needs_its_own() {
    let sandbox = Sandbox::new();
    let mut first = sandbox.start(&format!("{UP} range-bearing"));
    let page = first.page();
    let browser = Browser::open(&page);
    browser.await_text("#roster", "direction");
    assert_eq!(browser.eval("location.href"), format!("{}/", page.bare().0));
    let (address, mut server) = (page.bare().0.replace("http://", ""), first);
    sandbox.summary("run jungle --ticks 5 --record jungle.mcap");
    sandbox.summary("run range-bearing --ticks 5 --record ring.mcap");
    for (line, guard, status) in [
        ("up camera-tripwire --port 0 --observer-listen 0 --viewer-listen", "laser", "Live"),
        ("replay jungle.mcap --listen", "green", "Recording"),
        ("replay ring.mcap --listen", "direction", "Recording"),
    ] {
        drop(server);
        browser.await_text("#status", "Reconnecting");
        eventually("the port is free", || std::net::TcpListener::bind(&address).is_ok());
        server = sandbox.start(&format!("{line} {address}"));
        browser.await_text("#status", "Open the new link");
        // As opening the link in another tab would, this sets the cookie.
        let link = String::from_utf8(sandbox.run("ctl link").stdout).unwrap();
        browser.eval(&format!("void fetch({:?})", link.trim()));
        browser.await_text("#roster", guard);
        browser.await_text("#status", status);
    }
}

#[test]
#[ignore = "needs chromedriver"]
fn the_live_diagram_shows_messages_and_what_each_did_to_its_receiver() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("moat.toml"), MOAT).unwrap();
    let mut squad = sandbox.start(&format!("{UP} moat.toml"));
    let browser = Browser::open(&squad.page());
    browser.await_text("#status", "Live");
    browser.click("#show-traffic");
    browser.await_true("$('#traffic svg') !== null");

    assert!(sandbox.run("ctl noise 18 1").status.success());
    let id = squad.expect(json!({ "event": "belief.received", "guard": "deaf" }))["id"].clone();
    let head = format!(".arrow[data-id={id}] .head");
    browser.await_true(&format!("$({}) !== null", json!(head)));
    browser.click(&head);
    browser.await_text("#message-title", &format!("From {HOSTILE} to deaf: belief"));
    browser.await_text("#message-effects", &format!("deaf heard from {HOSTILE}"));
    assert_ne!(browser.eval("$('#before').toDataURL()"), browser.eval("$('#after').toDataURL()"));
    browser.click("#message-close");

    browser.click("#kind-routine");
    browser.await_true("$('.arrow[data-label*=check-in]') !== null");
    assert!(sandbox.run("ctl kill deaf").status.success());
    browser.await_true("$('#traffic').textContent.includes('deaf dies')");
    assert_eq!(browser.eval("$('#traffic img')"), Value::Null);
    assert_eq!(browser.errors(), [Value::Null; 0]);
}
