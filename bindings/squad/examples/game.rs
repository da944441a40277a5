//! A small game with no graphics: a thief robs a vault and hides, and guards hunt him down.
//!
//! The guards have the default role, with its cone, ears and reactions.
//!
//! `cargo run --package posse-squad --example game`

use std::error::Error;

use posse_squad::{Cause, Guard, Intruder, Level, Pose, Spawn, Squad, Vec2};

const FRAME: f32 = 1.0 / 60.0;
/// The wall of the vault, in metres, with a gap for its door.
const WALLS: [[Vec2; 2]; 2] = [[[20.0, 0.0], [20.0, 5.0]], [[20.0, 7.0], [20.0, 12.0]]];

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Game::default();
    // Posse: begin
    let roles = r#"doors = [{ name = "vault", at = ["20.2 m", "5 m"], to = ["20.2 m", "7 m"] }]"#;
    let level = Level::from_walls([0.0, 0.0], [30.0, 12.0], &WALLS, Level::DEFAULT_CELL)?;
    let mut squad = Squad::new(level, roles)?;
    while game.next_frame() {
        for name in game.arrivals() {
            let spawn = Spawn::new(name, Game::GATE).route(&Game::PATROL);
            game.guards.push((squad.spawn(spawn)?, Game::GATE));
        }
        if game.is_thief_at_the_door() {
            squad.switch("vault", true, Cause::Intruder)?;
        }
        if game.is_time_to_save() {
            squad = Squad::load(&squad.save())?;
        }
        squad.place_intruder(Intruder::FIRST, game.thief())?;
        squad.update(FRAME)?;
        for (guard, body) in &mut game.guards {
            let orders = squad.orders(*guard)?;
            *body = orders.follow(*body, FRAME);
            game.is_over |= orders.touching.is_some();
            show_bark(game.frame, squad.name(*guard)?, orders.bark.as_deref());
            squad.place(*guard, *body)?;
        }
    }
    // Posse: end
    if !game.is_over {
        return Err("the thief got away".into());
    }
    println!("{:5.1} s  the thief is caught", game.seconds());
    Ok(())
}

fn show_bark(frame: u32, name: &str, bark: Option<&str>) {
    if let Some(bark) = bark {
        println!("{:5.1} s  {name}: {bark}", frame as f32 * FRAME);
    }
}

/// What an engine would have.
#[derive(Default)]
struct Game {
    frame: u32,
    guards: Vec<(Guard, Pose)>,
    is_over: bool,
}

impl Game {
    const GATE: Pose = Pose { position: [1.0, 1.0], facing: [0.0, 1.0] };
    const PATROL: [Vec2; 3] = [[2.0, 10.0], [16.0, 10.0], [16.0, 2.0]];

    fn next_frame(&mut self) -> bool {
        self.frame += 1;
        !self.is_over && self.seconds() < 180.0
    }

    fn seconds(&self) -> f32 {
        self.frame as f32 * FRAME
    }

    /// One guard is on duty from the start, and another comes after 5 s.
    fn arrivals(&self) -> Vec<&'static str> {
        match self.frame {
            1 => vec!["ada"],
            300 => vec!["bob"],
            _ => Vec::new(),
        }
    }

    /// The thief walks through the door, and waits in a corner of the vault.
    fn thief(&self) -> Vec2 {
        let walked = 2.0 * self.seconds();
        [(17.0 + walked).min(22.0), (6.0 + (walked - 5.0).max(0.0)).min(11.0)]
    }

    fn is_thief_at_the_door(&self) -> bool {
        self.frame == 60
    }

    fn is_time_to_save(&self) -> bool {
        self.frame == 600
    }
}

#[test]
fn the_thief_is_caught() {
    main().unwrap();
}

#[test]
fn the_glue_has_at_most_25_lines() {
    let lines = include_str!("game.rs").lines().skip_while(|line| !line.ends_with("Posse: begin")).skip(1);
    let glue: Vec<&str> = lines.take_while(|line| !line.ends_with("Posse: end")).collect();
    assert!((1..=25).contains(&glue.len()), "{}", glue.len());
}
