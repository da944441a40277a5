//! Plays a scripted minute, and prints every order. The C and C# bindings have the same script, and must print the same.
//!
//! `cargo run --package posse-squad --example session -- FPS`, where 0 is a jittering rate.

use std::fmt::Write;

use posse_squad::{Cause, Error, Intruder, Level, Pose, Sight, Spawn, Squad, Vec2};

const LEVEL: &str = include_str!("../../session/level.txt");
const ROLES: &str = include_str!("../../session/roles.toml");
const THIEF: Intruder = Intruder::FIRST;
const THIEF_ROUTE: [[f64; 2]; 6] =
    [[27.5, 1.5], [16.5, 1.5], [16.5, 4.5], [6.5, 4.5], [6.5, 9.5], [26.5, 9.5]];
/// That of the guard whom the script moves.
const CY_ROUTE: [[f64; 2]; 2] = [[27.5, 10.5], [17.5, 10.5]];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let fps = std::env::args().nth(1).ok_or("give the frames in a second, or 0")?.parse()?;
    print!("{}", play(fps)?);
    Ok(())
}

fn play(fps: u32) -> Result<String, Error> {
    let mut squad = Squad::new(Level::from_text(LEVEL, 1.0)?, ROLES)?;
    let cy = squad.spawn(Spawn::new("cy", Pose::new(along(&CY_ROUTE, 0.0), [-1.0, 0.0])))?;
    squad.place(cy, Pose::new(along(&CY_ROUTE, 0.0), [-1.0, 0.0]))?;
    squad.place_intruder(THIEF, along(&THIEF_ROUTE, 0.0))?;
    let mut log = String::new();
    let mut now = 0.0;
    let mut printed = 0;
    let mut dice = 1_u32;
    while now < 60.0 {
        dice = dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let seconds = if fps == 0 { f64::from(2 + (dice >> 16) % 39) / 1000.0 } else { 1.0 / f64::from(fps) };
        let is_due = |time: f64| now < time && time <= now + seconds;
        if is_due(3.0) {
            squad.noise([10.5, 9.5], Squad::STONE)?;
        } else if is_due(12.0) {
            squad.spawn(
                Spawn::new("di", Pose::new([25.5, 6.5], [0.0, -1.0]))
                    .role("sentry")
                    .route(&[[25.5, 6.5], [21.5, 5.5]]),
            )?;
        } else if is_due(17.0) {
            squad.switch("vault", true, Cause::Intruder)?;
        } else if is_due(30.0) {
            squad.knock_out(squad.guard("bob")?)?;
        } else if is_due(35.0) {
            squad = Squad::load(&squad.save())?;
        } else if is_due(45.0) {
            squad.despawn(squad.guard("di")?)?;
        }
        now += seconds;
        squad.report_sight(
            cy,
            THIEF,
            if (8.0..10.0).contains(&now) { Sight::Exposed(0.5) } else { Sight::Hidden },
        )?;
        squad.place(cy, Pose::new(along(&CY_ROUTE, now), [-1.0, 0.0]))?;
        squad.place_intruder(THIEF, along(&THIEF_ROUTE, now))?;
        squad.update(seconds)?;
        if squad.orders(cy)?.tick > printed {
            printed = squad.orders(cy)?.tick;
            print_orders(&squad, &mut log)?;
        }
    }
    Ok(log)
}

/// The place on a closed route whose legs take 8 s each.
fn along(route: &[[f64; 2]], now: f64) -> Vec2 {
    let leg = (now / 8.0) as usize;
    let from = route[leg % route.len()];
    let to = route[(leg + 1) % route.len()];
    [0, 1].map(|axis| (from[axis] + (to[axis] - from[axis]) * (now / 8.0 - leg as f64)) as f32)
}

/// Real numbers are printed as their bits.
fn print_orders(squad: &Squad, log: &mut String) -> Result<(), Error> {
    for guard in squad.guards() {
        let orders = squad.orders(guard)?;
        let bark = orders.bark.as_deref().unwrap_or("-");
        let flags = [orders.is_down, orders.is_radioing, orders.touching.is_some()].map(u8::from);
        _ = write!(
            log,
            "{} {} {} {} {bark} {}{}{}",
            orders.tick,
            squad.name(guard)?,
            orders.alert as u8,
            orders.gait as u8,
            flags[0],
            flags[1],
            flags[2]
        );
        let points = [[orders.speed, orders.awareness], orders.look_at].into_iter();
        for [x, y] in points.chain(orders.destination).chain(orders.path.iter().copied()) {
            _ = write!(log, " {:08x},{:08x}", x.to_bits(), y.to_bits());
        }
        log.push('\n');
    }
    Ok(())
}

#[test]
fn the_orders_are_the_same_at_every_frame_rate() {
    let orders = play(60).unwrap();
    for cue in ["what-was-that", "spotted", "on-my-way"] {
        assert!(orders.contains(cue), "nobody says {cue}");
    }
    for fps in [30, 144, 0] {
        let other = play(fps).unwrap();
        assert_eq!(orders.lines().zip(other.lines()).find(|(one, other)| one != other), None, "at {fps}");
        assert_eq!(orders.len(), other.len());
    }
}
