//! Figures, trails and diagrams of small logs whose answers are known.

use posse_traffic::{Analysis, Error, Filter, Theme};
use quick_xml::events::Event;
use serde_json::{Value, json};

/// Ada's sighting reaches Bob. Cy misses it, and has it from Bob's relay.
const RELAY: &str = "\
INFO  tick=10 guard=ada event=belief.sent id=ada/1/1 reason=sighting bytes=100 since=7
DEBUG tick=10 guard=ada event=message.sent id=ada/1/1 peer=bob kind=belief payload=evidence bytes=100 copy=1 since=7
DEBUG tick=10 guard=ada event=message.sent id=ada/1/1 peer=cy kind=belief payload=evidence bytes=100 copy=2 since=7
DEBUG tick=11 guard=bob event=message.received id=ada/1/1 peer=ada kind=belief payload=evidence bytes=100 age=1 since=7
INFO  tick=11 guard=bob event=belief.received id=ada/1/1 peer=ada age=1
INFO  tick=11 guard=cy event=message.lost id=ada/1/1 peer=ada kind=belief payload=evidence reason=radio bytes=100 age=1 since=7
INFO  tick=11 guard=bob event=belief.sent id=bob/1/5 reason=relay origin=ada bytes=110 since=7
DEBUG tick=11 guard=bob event=message.sent id=bob/1/5 peer=cy kind=belief payload=evidence bytes=110 copy=1 origin=ada since=7
DEBUG tick=14 guard=cy event=message.received id=bob/1/5 peer=bob kind=belief payload=evidence bytes=110 age=3 origin=ada since=7
INFO  tick=14 guard=cy event=belief.received id=bob/1/5 peer=bob origin=ada age=3
DEBUG tick=20 guard=ada event=message.sent id=ada/1/2 peer=bob kind=check-in payload=check-in bytes=30 copy=1
DEBUG tick=21 guard=bob event=message.received id=ada/1/2 peer=ada kind=check-in payload=check-in bytes=30 age=1";

fn analysed<'a>(lines: impl IntoIterator<Item = &'a str>) -> Analysis {
    let mut analysis = Analysis::counting(None).keeping_events().unwrap();
    lines.into_iter().for_each(|line| analysis.add_line(line).unwrap());
    analysis
}

fn figures(analysis: &Analysis) -> Value {
    serde_json::to_value(analysis.figures().unwrap()).unwrap()
}

fn drawn(analysis: &mut Analysis) -> String {
    analysis.diagram(None, &Filter::default()).unwrap().to_svg(&Theme::LIGHT)
}

#[test]
fn a_broadcast_is_sent_once_and_received_or_lost_for_each_receiver() {
    let figures = figures(&analysed(RELAY.lines().chain(["Attaching to ada-1"])));
    let beliefs = json!({
        "sent": 2, "bytes": 210, "received": 2, "lost": 1, "dropped": 0, "stale": 0, "repeated": 0,
        "mean_delay": 2.0, "max_delay": 3,
    });
    assert_eq!(figures["by_kind"]["belief"], beliefs);
    let totals =
        ["lines", "skipped_lines", "belief_messages", "belief_bytes", "radio_bytes", "lost_messages"];
    assert_eq!(totals.map(|key| figures[key].as_u64().unwrap()), [13, 1, 2, 210, 240, 1]);
    assert_eq!(
        ["sent", "received", "lost"].map(|key| figures["by_receiver"]["cy"][key].as_u64().unwrap()),
        [2, 1, 1]
    );
}

#[test]
fn the_order_of_the_processes_changes_nothing() {
    let mut by_process: Vec<&str> = RELAY.lines().collect();
    by_process.sort_by_key(|line| std::cmp::Reverse(line.split_whitespace().nth(2)));
    let [mut by_tick, mut by_process] = [analysed(RELAY.lines()), analysed(by_process)];
    assert_eq!(figures(&by_tick), figures(&by_process));
    assert_eq!(drawn(&mut by_tick), drawn(&mut by_process));
}

#[test]
fn a_total_that_the_log_does_not_give_is_unknown_and_not_zero() {
    let by_default = figures(&analysed(RELAY.lines().filter(|line| line.starts_with("INFO"))));
    assert_eq!([&by_default["belief_bytes"], &by_default["radio_bytes"]], [&json!(210), &Value::Null]);
    assert_eq!(by_default["by_kind"]["belief"]["lost"], 1);
    let radio_alone = figures(&analysed(RELAY.lines().filter(|line| line.contains("event=message."))));
    assert_eq!([&radio_alone["belief_bytes"], &radio_alone["radio_bytes"]], [&Value::Null, &json!(240)]);
}

#[test]
fn either_id_of_relayed_evidence_gives_its_whole_trail() {
    let mut analysis = analysed(RELAY.lines());
    for id in ["ada/1/1", "bob/1/5"] {
        let trail = serde_json::to_value(analysis.trail(id).unwrap()).unwrap();
        assert_eq!(trail["events"].as_array().unwrap().len(), 10);
    }
    let text = analysis.trail("ada/1/1").unwrap().to_string();
    assert!(text.contains("misses evidence from ada: the radio lost it"), "{text}");
    assert!(matches!(analysis.trail("ada/1/9"), Err(Error::UnknownId(_))));
}

#[test]
fn only_the_latest_run_of_restarted_containers_counts() {
    let log = "\
INFO tick=0 guard=ada event=guard.briefed run=aa incarnation=1
INFO tick=900 guard=ada event=belief.sent id=ada/1/1 reason=period bytes=1000
INFO tick=901 guard=ada event=guard.barked cue=spotted
INFO tick=0 guard=ada event=guard.briefed run=bb incarnation=1
INFO tick=5 guard=ada event=belief.sent id=ada/1/1 reason=period bytes=10
INFO tick=0 guard=ada event=guard.briefed run=bb incarnation=2
INFO tick=9 guard=ada event=belief.sent id=ada/2/1 reason=rejoined bytes=20
INFO tick=0 guard=bob event=guard.briefed run=aa incarnation=1
INFO tick=7 guard=bob event=belief.sent id=bob/1/1 reason=period bytes=4000
INFO tick=0 guard=world event=world.started run=aa
WARN tick=800 guard=bob event=guard.down
INFO tick=0 guard=world event=world.started run=bb";
    let figures = figures(&analysed(log.lines()));
    assert_eq!(
        ["belief_bytes", "last_tick", "earlier_run_lines"].map(|key| figures[key].as_u64().unwrap()),
        [30, 9, 4]
    );
}

#[test]
fn a_recruits_name_may_have_been_another_containers_in_an_earlier_run() {
    let log = "\
world-1   | INFO tick=0 guard=world event=world.started run=bb
recruit-1 | INFO tick=0 guard=recruit-2 event=guard.briefed run=bb incarnation=1
recruit-2 | INFO tick=0 guard=recruit-2 event=guard.briefed run=aa incarnation=1
recruit-1 | INFO tick=5 guard=recruit-2 event=belief.sent id=recruit-2/1/1 bytes=10
recruit-2 | INFO tick=3 guard=recruit-2 event=belief.sent id=recruit-2/1/1 bytes=700";
    assert_eq!(figures(&analysed(log.lines()))["belief_bytes"], 10);
    assert_eq!(figures(&analysed(log.lines().chain(log.lines())))["belief_bytes"], 10);
}

#[test]
fn runs_that_nothing_tells_apart_are_refused() {
    assert!(matches!(analysed(RELAY.lines().chain(RELAY.lines())).figures(), Err(Error::MixedRuns)));
}

#[test]
fn only_a_log_of_every_message_gives_the_share_that_arrived() {
    let report = |analysis: Analysis| analysis.figures().unwrap().to_string();
    assert!(report(analysed(RELAY.lines())).contains("0/1"));
    assert!(!report(analysed(RELAY.lines().filter(|line| line.starts_with("INFO")))).contains("0/1"));
}

#[test]
fn a_name_with_markup_stays_text() {
    let name = r#"</text><script>alert("&")</script><a b='"#;
    let line = |tick: u64, guard: &str, event: &str, peer: &str| {
        let id = format!("{name}/1/1");
        json!({ "tick": tick, "guard": guard, "event": event, "peer": peer, "id": id, "layer": name, "reason": name }).to_string()
    };
    let log = [
        line(8, name, "belief.sent", ""),
        line(9, "bob", "belief.received", name),
        line(10, name, "guard.down", ""),
        line(40, "bob", "peer.silent", name),
        line(41, "bob", "layer.reclaimed", name),
    ];
    let mut analysis = analysed(log.iter().map(String::as_str));
    let svg = analysis.diagram(Some(&(1..=50)), &Filter::default()).unwrap().to_svg(&Theme::LIGHT);

    let mut reader = quick_xml::Reader::from_str(&svg);
    let mut senders = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) => {
                let tag_name = tag.name();
                let known = ["svg", "g", "rect", "line", "path", "circle", "text", "title"];
                assert!(known.iter().any(|known| *known == tag_name.as_ref()), "{tag:?}");
                let sender = tag.try_get_attribute("data-from").unwrap();
                senders.extend(
                    sender.map(|sender| quick_xml::escape::unescape(&sender.value).unwrap().into_owned()),
                );
            }
            Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(senders, [name, name]);
    assert!(svg.contains("&lt;script&gt;alert(&quot;&amp;&quot;)&lt;/script&gt;&lt;a b=' dies at tick 10"));
}

#[test]
fn a_diagram_that_is_too_long_names_a_range_that_fits() {
    let log: Vec<String> = (1..=3000)
        .map(|tick| format!("INFO tick={tick} guard=ada event=belief.sent id=ada/1/{tick} bytes=9"))
        .collect();
    let mut analysis = analysed(log.iter().map(String::as_str));
    let Err(Error::TooManyRows(fitting)) = analysis.diagram(Some(&(1..=3000)), &Filter::default()) else {
        panic!()
    };
    assert_eq!(fitting, 1..=2000);
    assert!(analysis.diagram(Some(&fitting), &Filter::default()).is_ok());
}

#[test]
fn nothing_is_kept_in_memory_for_each_line() {
    let peak = |messages: u64| {
        let measured = allocation_counter::measure(|| {
            let mut analysis = Analysis::counting(None).keeping_events().unwrap();
            for number in 100_000..100_000 + messages {
                let id = format!("id=ada/1/{number}");
                analysis
                    .add_line(&format!("INFO tick={number} guard=ada event=belief.sent {id} bytes=9"))
                    .unwrap();
                analysis
                    .add_line(&format!(
                        "INFO tick={number} guard=bob event=belief.received {id} peer=ada age=1"
                    ))
                    .unwrap();
            }
            assert_eq!(figures(&analysis)["belief_messages"], messages);
            analysis.trail("ada/1/100000").unwrap();
            drawn(&mut analysis);
        });
        measured.bytes_max
    };
    assert_eq!(peak(500), peak(5000));
}
