//! The example tells the story that the docs promise.

use std::process::Command;

#[test]
fn the_guards_trade_beliefs_and_catch_the_thief_after_the_door_and_the_save() {
    let output = Command::new(env!("CARGO_BIN_EXE_posse-embed")).output().unwrap();
    let story = String::from_utf8(output.stdout).unwrap();
    assert!(story.contains("ada belief.received") && story.contains("bob belief.received"), "{story}");
    let (tick, end) = story.lines().last().unwrap().split_once(' ').unwrap();
    assert!(end.ends_with("catches the thief") && tick.parse::<u32>().unwrap() > 30, "{story}");
}
