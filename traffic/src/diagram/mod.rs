//! A sequence diagram: a lifeline for each guard, with time running down, and a row for each thing that happened.

mod arrows;
mod filter;
mod rows;
mod svg;
mod text;
mod theme;
mod window;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

pub use self::filter::Filter;
use self::rows::{Content, Row};
pub use self::svg::is_start_of_diagram;
pub use self::theme::Theme;
pub(crate) use self::window::{of_latest_takeover, of_ticks};
use crate::entry::Entry;
use crate::trail::{Trail, sort};

/// The most rows in a diagram.
pub const MAX_ROWS: usize = 2000;
/// In a larger squad, only the guards that take part have a lifeline.
const MAX_IDLE_LIFELINES: usize = 12;

/// A diagram that is ready to be drawn.
#[derive(Debug)]
pub struct Diagram {
    /// Without one, the title gives the ticks.
    title: Option<String>,
    ticks: RangeInclusive<u64>,
    /// Each guard, and whether its process is down when the diagram begins.
    squad: BTreeMap<String, bool>,
    rows: Vec<Row>,
}

impl Diagram {
    /// The diagram of `ticks`. The `events` may run on beyond them, to say what became of the last messages. `squad` says
    /// whether each guard is down when the ticks begin.
    pub fn new(
        mut events: Vec<Entry>,
        squad: BTreeMap<String, bool>,
        ticks: &RangeInclusive<u64>,
        filter: &Filter,
    ) -> Self {
        events.retain(|entry| filter.may_need(entry));
        sort(&mut events);
        let mut rows = rows::build(&events, filter);
        rows.retain(|row| ticks.contains(&row.tick));
        Self { title: takeover_title(&events, ticks), ticks: ticks.clone(), squad, rows }
    }

    /// The diagram of one message or hand-over.
    pub fn of_trail(trail: &Trail) -> Self {
        let filter = Filter::everything();
        let mut diagram = Self::new(trail.events.clone(), BTreeMap::new(), &(0..=u64::MAX), &filter);
        diagram.title = Some(format!("The events of {}", trail.id));
        diagram.keep_last_rows(MAX_ROWS);
        diagram
    }

    /// Leaves out all but the last `count` rows.
    pub fn keep_last_rows(&mut self, count: usize) {
        let excess = self.rows.len().saturating_sub(count);
        if let Some(first_kept) = self.rows.get(excess).filter(|_| excess > 0) {
            self.ticks = first_kept.tick..=*self.ticks.end();
        }
        for row in self.rows.drain(..excess) {
            for (guard, is_down) in row.life_changes() {
                self.squad.insert(guard.to_owned(), is_down);
            }
        }
    }

    fn title(&self) -> String {
        let (first, last) = (self.ticks.start(), self.ticks.end());
        self.title.clone().unwrap_or_else(|| format!("Messages from tick {first} to tick {last}"))
    }

    /// The guards that have a lifeline, from left to right, so that `guard-10` follows `guard-9`.
    fn lifelines(&self) -> Vec<&str> {
        let mut guards = BTreeSet::<&str>::new();
        if self.squad.len() <= MAX_IDLE_LIFELINES {
            guards.extend(self.squad.keys().map(String::as_str));
        }
        for row in &self.rows {
            match &row.content {
                Content::Arrow(arrow) => {
                    guards.insert(&arrow.from);
                    guards.extend(arrow.heads.iter().map(|head| head.to.as_str()));
                }
                Content::Notes(notes) => guards.extend(notes.iter().map(|note| note.guard.as_str())),
                Content::Banner(_) | Content::Remark(_) => {}
            }
        }
        let mut guards: Vec<&str> = guards.into_iter().collect();
        guards.sort_by_key(|name| (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len()));
        guards
    }
}

/// Says in one sentence who died and who took over, if both happen in `ticks`.
fn takeover_title(events: &[Entry], ticks: &RangeInclusive<u64>) -> Option<String> {
    let shown = || events.iter().filter(|entry| ticks.contains(&entry.tick));
    shown().filter(|entry| entry.event == "guard.down").find_map(|death| {
        let Entry { guard: taker, layer, tick, .. } = shown().find(|entry| {
            entry.event == "layer.reclaimed" && entry.peer == death.guard && entry.tick >= death.tick
        })?;
        Some(format!(
            "{} dies at tick {}, and {taker} takes over its task (the layer “{layer}”) at tick {tick}",
            death.guard, death.tick
        ))
    })
}
