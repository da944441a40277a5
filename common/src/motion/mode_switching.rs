//! The mode of a particle in a [jump Markov model](super::jump_markov), and the Markov chain that changes it.

use super::goals::{GoalKind, Goals};
use crate::random::SimdRng;
use crate::units::{Scale, Seconds};

/// The mean time for which a target keeps one habit and speed, before both are drawn afresh.
const HABIT_TIME: Seconds = Seconds(100.0);
/// The mean time for which a target travels before it stops to hide.
const TRAVEL_TIME: Seconds = Seconds(6.0);
/// The mean time for which it then hides.
const HIDING_TIME: Seconds = Seconds(2.0);
/// The mean time that it spends at an objective.
const OBJECTIVE_TIME: Seconds = Seconds(5.0);
/// The mean time before a travelling target changes its goal, and the same before it takes fright.
const GOAL_TIME: Seconds = Seconds(100.0);
/// The mean time for which a target flees before it calms down.
const FLIGHT_TIME: Seconds = Seconds(3.0);

/// What a particle is doing. A goal is an index into [`Goals`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    /// Taking a random walk.
    Walking,
    /// Keeping this heading, in degrees.
    Running(f32),
    /// Following the map to this goal.
    Travelling(usize),
    /// Standing still on the way to this goal.
    Hiding(usize),
    /// Standing at this objective.
    Lingering(usize),
    /// Hurrying to this way out, without stopping.
    Fleeing(usize),
}

impl Mode {
    // The codes in a particle's first column.
    pub(super) const WALKING: i32 = 0;
    pub(super) const RUNNING: i32 = 1;
    pub(super) const TRAVELLING: i32 = 2;
    const HIDING: i32 = 3;
    const LINGERING: i32 = 4;
    pub(super) const FLEEING: i32 = 5;

    /// The mode that a particle's two columns describe. A new particle has none.
    #[inline]
    pub(super) fn from_columns(code: f32, aim: f32) -> Option<Self> {
        Some(match code as i32 {
            Self::WALKING => Self::Walking,
            Self::RUNNING => Self::Running(aim),
            Self::TRAVELLING => Self::Travelling(aim as usize),
            Self::HIDING => Self::Hiding(aim as usize),
            Self::LINGERING => Self::Lingering(aim as usize),
            Self::FLEEING => Self::Fleeing(aim as usize),
            _ => return None,
        })
    }

    #[inline]
    pub(super) fn to_columns(self) -> (f32, f32) {
        match self {
            Self::Walking => (Self::WALKING as f32, 0.0),
            Self::Running(heading) => (Self::RUNNING as f32, heading),
            Self::Travelling(goal) => (Self::TRAVELLING as f32, goal as f32),
            Self::Hiding(goal) => (Self::HIDING as f32, goal as f32),
            Self::Lingering(goal) => (Self::LINGERING as f32, goal as f32),
            Self::Fleeing(goal) => (Self::FLEEING as f32, goal as f32),
        }
    }

    /// The goal that the particle is on its way to.
    pub(super) fn destination(self) -> Option<usize> {
        match self {
            Self::Travelling(goal) | Self::Hiding(goal) | Self::Fleeing(goal) => Some(goal),
            Self::Walking | Self::Running(_) | Self::Lingering(_) => None,
        }
    }
}

/// The prior over a target's habits and speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Habits {
    /// The probability of a random walk.
    pub(super) walking: f32,
    /// The probability of keeping a heading. The rest is that of having a goal.
    pub(super) running: f32,
    /// The least speed, in cells per tick. Speeds are log-uniform.
    pub(super) min_speed: f32,
    /// The greatest speed, in cells per tick.
    pub(super) max_speed: f32,
}

/// The Markov chain over modes, with its probabilities per tick.
pub(super) struct ModeChain<'a> {
    habits: Habits,
    goals: &'a Goals,
    redraw: f32,
    hide: f32,
    resume: f32,
    leave: f32,
    change_goal: f32,
    calm_down: f32,
}

impl<'a> ModeChain<'a> {
    pub(super) fn new(habits: Habits, goals: &'a Goals, scale: Scale) -> Self {
        let chance = |Seconds(mean)| 1.0 - libm::exp(-scale.per_tick(1.0 / mean)) as f32;
        let has_one_habit = habits.walking + habits.running == 0.0;
        Self {
            habits,
            goals,
            redraw: if has_one_habit { 0.0 } else { chance(HABIT_TIME) },
            hide: chance(TRAVEL_TIME),
            resume: chance(HIDING_TIME),
            leave: chance(OBJECTIVE_TIME),
            change_goal: chance(GOAL_TIME),
            calm_down: chance(FLIGHT_TIME),
        }
    }

    /// A mode and a speed from the prior.
    pub(super) fn draw(&self, rng: &mut SimdRng) -> (Mode, f32) {
        let Habits { walking, running, min_speed, max_speed } = self.habits;
        let [habit, aim, pace] = uniform(rng);
        let goal = if habit < walking + running { None } else { self.goals.draw(aim) };
        let mode = match goal {
            Some(goal) => Mode::Travelling(goal),
            None if habit < walking => Mode::Walking,
            None => Mode::Running(360.0 * aim),
        };
        // A target that keeps a heading is one that runs, so its speed is from the upper half of the range.
        let pace = if matches!(mode, Mode::Running(_)) { pace.midpoint(1.0) } else { pace };
        let speed = if min_speed < max_speed {
            min_speed * libm::powf(max_speed / min_speed, pace)
        } else {
            max_speed
        };
        (mode, speed)
    }

    /// The probability that a habit is drawn afresh in a tick.
    pub(super) fn redraw(&self) -> f32 {
        self.redraw
    }

    /// By a mode's code, the draw below which [`Self::next`] leaves the mode.
    pub(super) fn switches(&self) -> [f32; 8] {
        [0.0, 0.0, self.hide + 2.0 * self.change_goal, self.resume, self.leave, self.calm_down, 0.0, 0.0]
    }

    /// The mode one tick after `mode`, by a uniform `draw`. Returns `None` if the habit is to be drawn afresh.
    #[inline]
    pub(super) fn next(&self, mode: Mode, draw: f32, rng: &mut SimdRng) -> Option<Mode> {
        if 1.0 - draw <= self.redraw {
            return None;
        }
        Some(match mode {
            Mode::Travelling(goal) if draw < self.hide => Mode::Hiding(goal),
            Mode::Travelling(_) if draw < self.hide + self.change_goal => {
                Mode::Travelling(self.any_goal(rng)?)
            }
            Mode::Travelling(_) if draw < self.hide + 2.0 * self.change_goal => {
                Mode::Fleeing(self.exit(rng)?)
            }
            Mode::Hiding(goal) if draw < self.resume => Mode::Travelling(goal),
            Mode::Lingering(_) if draw < self.leave => Mode::Travelling(self.exit(rng)?),
            Mode::Fleeing(_) if draw < self.calm_down => Mode::Travelling(self.any_goal(rng)?),
            unchanged => unchanged,
        })
    }

    /// The mode of a particle that can get no nearer to `goal`. A target that reached an entrance and is still at
    /// large has not left by it, so the particle goes on to another goal.
    pub(super) fn on_arrival(&self, goal: usize, rng: &mut SimdRng) -> Mode {
        match self.goals.kind(goal) {
            GoalKind::Objective => Mode::Lingering(goal),
            GoalKind::Entrance | GoalKind::Waypoint => self.set_off(rng),
        }
    }

    /// The mode of a particle that makes for a new goal, as one does that finds its way closed.
    pub(super) fn set_off(&self, rng: &mut SimdRng) -> Mode {
        self.any_goal(rng).map_or(Mode::Walking, Mode::Travelling)
    }

    fn any_goal(&self, rng: &mut SimdRng) -> Option<usize> {
        let [draw] = uniform(rng);
        self.goals.draw(draw)
    }

    fn exit(&self, rng: &mut SimdRng) -> Option<usize> {
        let [draw] = uniform(rng);
        self.goals.draw_exit(draw)
    }
}

fn uniform<const N: usize>(rng: &mut SimdRng) -> [f32; N] {
    let mut draws = [0.0; N];
    rng.fill_uniform(&mut draws);
    draws
}
