//! A save of each version still opens whole. Never change a released one: add a file for the new version.

mod support;

use posse_squad::{Alert, Squad};
use support::Game;

/// It was saved in the middle of a frame, while Ada chased a thief through the vault's door and Bob lay knocked out.
#[test]
fn version_1_opens_and_the_hunt_goes_on() {
    let mut game = Game::of(Squad::load(include_bytes!("saves/v1.squad")).unwrap());
    let [ada, bob, late] = ["ada", "bob", "late"].map(|name| game.squad.guard(name).unwrap());
    assert!(game.orders(bob).is_down && game.squad.is_on("vault").unwrap());
    assert!(game.squad.is_moved_by_game(bob).unwrap() && game.orders(late).tick == 0);
    assert!(game.orders(ada).alert == Alert::Chasing && game.mass_near(ada, [24.0, 6.0], 1.5) > 0.9);
    assert!(game.until(10.0, |game| game.orders(ada).touching.is_some()).is_some());
    assert!(game.mass_near(late, [24.0, 6.0], 3.0) > 0.5);
}
