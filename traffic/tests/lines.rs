//! Reading single lines.

use posse_traffic::{Analysis, Entry, Filter, Theme};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const TEXT: &str =
    "INFO  tick=77    guard=dog        event=belief.sent     id=dog/1/15 reason=sighting bytes=907";
const JSON: &str = r#"{"timestamp":"2026-01-01T00:00:00Z","level":"INFO","event":"belief.sent","guard":"dog","tick":77,"id":"dog/1/15","reason":"sighting","bytes":907}"#;

#[test]
fn both_formats_give_the_same_event_behind_any_prefix() {
    let expected = Entry {
        tick: 77,
        guard: "dog".into(),
        event: "belief.sent".into(),
        id: "dog/1/15".into(),
        reason: "sighting".into(),
        bytes: Some(907),
        ..Entry::default()
    };
    let prefixes = [
        "",
        "dog-1  | ",
        "\x1b[36mdog-1  | \x1b[0m",
        "\r\x1b[2Kdog-1  | 2026-01-01T00:00:00.123456789Z ",
        "[pod/guards-{3}/guard] ",
        "Jan 01 00:00:00 host posse[12]: ",
    ];
    let coloured = TEXT.replace("belief.sent    ", "\x1b[36mbelief.sent    \x1b[0m");
    for prefix in prefixes {
        for line in [TEXT, JSON, &coloured] {
            for ending in ["", "\n", "\r\n"] {
                let line = format!("{prefix}{line}{ending}");
                assert_eq!(Entry::from_line(&line).as_ref(), Some(&expected), "{line:?}");
            }
        }
    }
}

#[test]
fn what_is_not_an_event_is_skipped() {
    let others = [
        "",
        "Attaching to dog-1, world-1",
        "world-1  | beliefs sent           12 (3400 bytes)",
        r#"{"seed":1,"ticks":600,"belief_messages":12}"#,
        r#"{"level":"INFO","event":"login","user":"ada"}"#,
        "INFO  tick=soon guard=dog event=belief.sent",
        "the log said tick=3 guard=dog event=belief.sent",
        &JSON[..JSON.len() - 5],
    ];
    for line in others {
        assert_eq!(Entry::from_line(line), None, "{line:?}");
    }
}

fn field() -> impl Strategy<Value = String> {
    prop_oneof![
        "(peer|origin|layer)=(a|b|world|\"\")",
        "(id|request)=(a|b|)/1/[12]",
        "(bytes|age|copy|since|incarnation)=(0|1|18446744073709551615)",
        "kind=(belief|layer|map)",
        "reason=(radio|stale|duplicate|x)",
        "(payload=refuse|repeat=true|run=[xy])",
    ]
}

fn line() -> impl Strategy<Value = String> {
    let event = "(belief|message)\\.(sent|received|lost|dropped)|layer\\.(offered|accepted|released|reclaimed)|guard\\.(down|joined)|run\\.started";
    ("[0-3]|18446744073709551615", "a|b|world", event, prop::collection::vec(field(), 0..6)).prop_map(
        |(tick, guard, event, fields)| {
            format!("INFO tick={tick} guard={guard} event={event} {}", fields.join(" "))
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_name_is_read_back_from_either_format(name in "[ -~é衛\u{202e}\u{301}]{1,12}") {
        let id = format!("{name}/1/2");
        let text = format!("x-1 | INFO  tick=1 guard={name:?} event=belief.sent id={id:?} bytes=5");
        let json = format!("x-1 | {}", json!({ "tick": 1, "guard": name, "event": "belief.sent", "id": id, "bytes": 5 }));
        for line in [text, json] {
            let entry = Entry::from_line(&line).unwrap();
            prop_assert_eq!((&entry.guard, &entry.id, entry.bytes), (&name, &id, Some(5)));
        }
    }

    #[test]
    fn a_damaged_line_gives_no_control_character(at in 0..TEXT.len(), damage in "(?s).{0,6}|\"\\\\u\\{1b\\}\"") {
        for line in [TEXT, JSON] {
            if let Some(entry) = Entry::from_line(&format!("{}{damage}{}", &line[..at], &line[at..])) {
                prop_assert!(![entry.guard, entry.id, entry.reason].concat().contains(char::is_control));
            }
        }
    }

    #[test]
    fn events_that_make_no_sense_are_still_counted_followed_and_drawn(mut lines in prop::collection::vec(line(), 1..30)) {
        let mut analysis = Analysis::counting(None).keeping_events().unwrap();
        lines.sort_by_key(|line| line.split([' ', '=']).nth(2).unwrap().parse::<u64>().unwrap());
        for line in &lines {
            analysis.add_line(line).unwrap();
        }
        let report = analysis.figures().unwrap().to_string();
        prop_assert!(report.contains(", and skipped 0 "));
        if let Ok(trail) = analysis.trail("a/1/1") {
            prop_assert!(posse_traffic::Diagram::of_trail(&trail).to_svg(&Theme::LIGHT).ends_with("</svg>\n"));
        }
        for ticks in [None, Some(0..=u64::MAX)] {
            let svg = analysis.diagram(ticks.as_ref(), &Filter::everything()).unwrap().to_svg(&Theme::LIGHT);
            prop_assert!(svg.ends_with("</svg>\n"));
        }
    }
}
