//! Takes in events one at a time, and answers questions about those so far. Its memory does not grow with their number.

use std::collections::BTreeSet;
use std::io;
use std::ops::RangeInclusive;

use posse_common::ids::GuardId;
use posse_common::limits::{MAX_TRAFFIC_EVENTS, MAX_TRAFFIC_NAMES};
use posse_proto::v1::Event;

use crate::diagram::{self, Diagram, Filter, MAX_ROWS};
use crate::entry::Entry;
use crate::figures::Figures;
use crate::log_line::{container, without_colour};
use crate::runs::{Epoch, Runs};
use crate::spool::Spool;
use crate::tally::Tally;
use crate::trail::Trail;

const LISTED_NAMES: usize = 12;

/// Why a log cannot be analysed as asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The temporary file failed.
    #[error("cannot keep the events in a temporary file: {0}")]
    Spool(#[from] io::Error),
    /// The log has more names than any squad.
    #[error("the log names more than {MAX_TRAFFIC_NAMES} guards")]
    TooManyNames,
    /// Several runs are in the log, with nothing to tell them apart.
    #[error(
        "a process's ticks go backwards, so the log is out of order, or holds several runs and not the lines that begin them; give one run's log, or add posse::world=info,posse::process=info to RUST_LOG"
    )]
    MixedRuns,
    /// A question selects too many events.
    #[error("more than {MAX_TRAFFIC_EVENTS} events match; ask for fewer ticks or kinds, or for one guard")]
    TooManyEvents,
    /// The diagram would be too long. The field is a range that fits.
    #[error("the diagram would have more than {MAX_ROWS} rows; --ticks {}..{} fits, or choose a --kind or a --guard", .0.start(), .0.end())]
    TooManyRows(RangeInclusive<u64>),
    /// No event has this id.
    #[error("no event has the id {0:?}; an id is a whole `id` of the log, such as guard-2/1/4")]
    UnknownId(String),
    /// No event names this guard. The second field has some of the names that there are.
    #[error("no event names the guard {0:?}; the guards include {1:?}")]
    UnknownGuard(String, Vec<String>),
    /// The ticks are all outside this range, which the events cover.
    #[error("the events are of ticks {} to {}", .0.start(), .0.end())]
    NoSuchTicks(RangeInclusive<u64>),
}

/// The events of one log or recording.
#[derive(Debug, Default)]
pub struct Analysis {
    lines: u64,
    skipped_lines: u64,
    is_recording: bool,
    names: BTreeSet<String>,
    runs: Runs,
    /// Only the events of these ticks are counted.
    counted_ticks: Option<RangeInclusive<u64>>,

    spool: Option<Spool>,
}

impl Analysis {
    /// An analysis that gives only the figures, of `ticks` or of every tick.
    pub fn counting(ticks: Option<RangeInclusive<u64>>) -> Self {
        Self { counted_ticks: ticks, ..Self::default() }
    }

    /// The same, and it can also follow and draw messages.
    pub fn keeping_events(self) -> Result<Self, Error> {
        Ok(Self { spool: Some(Spool::new()?), ..self })
    }

    /// Forgets every line so far.
    pub fn clear(&mut self) -> Result<(), Error> {
        let spool = self.spool.as_ref().map(|_| Spool::new()).transpose()?;
        *self = Self { spool, ..Self::counting(self.counted_ticks.take()) };
        Ok(())
    }

    /// Takes in one line of a log. A carriage return also ends a line, and blank lines are not counted.
    pub fn add_line(&mut self, line: &str) -> Result<(), Error> {
        let text = without_colour(line);
        let mut lines = text.split('\r').filter(|line| !line.trim().is_empty());
        lines.try_for_each(|line| self.add(container(line), Entry::from_line(line)))
    }

    /// Counts a line that was not read.
    pub fn skip_line(&mut self) {
        self.lines += 1;
        self.skipped_lines += 1;
    }

    /// Takes in one event of a recording, which counts as a line.
    pub fn add_event(&mut self, event: &Event) -> Result<(), Error> {
        self.is_recording = true;
        self.add("", Entry::from_event(event))
    }

    fn add(&mut self, container: &str, entry: Option<Entry>) -> Result<(), Error> {
        let Some(entry) = entry else {
            self.skip_line();
            return Ok(());
        };
        self.lines += 1;
        for name in [entry.guard.as_str(), &entry.peer, entry.sender()] {
            if !self.names.contains(name) {
                self.names.insert(name.to_owned());
            }
        }
        if self.names.len().max(self.runs.process_count()) > MAX_TRAFFIC_NAMES {
            return Err(Error::TooManyNames);
        }
        let process = self.runs.place(container, &entry);
        process.tally.note_coverage(&entry);
        if self.counted_ticks.as_ref().is_none_or(|ticks| ticks.contains(&entry.tick)) {
            process.tally.add(&entry);
        }
        if let Some(spool) = &mut self.spool {
            spool.push(process.epoch, &entry)?;
        }
        Ok(())
    }

    /// The number of lines so far.
    pub fn lines(&self) -> u64 {
        self.lines
    }

    /// Whether any line so far was one of Posse's events.
    pub fn has_events(&self) -> bool {
        self.lines > self.skipped_lines
    }

    /// The counts, bytes, delays and losses of the latest run.
    pub fn figures(&self) -> Result<Figures, Error> {
        let mut figures = Figures::of(self.latest_tallies()?, self.is_recording);
        figures.lines = self.lines;

        figures.skipped_lines = self.skipped_lines;
        figures.earlier_run_lines = self.runs.earlier_events();
        (figures.first_tick, figures.last_tick) = self.clamp(self.counted_ticks.as_ref())?.into_inner();
        Ok(figures)
    }

    /// Every event of the message or hand-over that has this `id`.
    pub fn trail(&mut self, id: &str) -> Result<Trail, Error> {
        Trail::follow(self, id)
    }

    /// The diagram of `ticks`. Without them it shows the latest takeover from a killed guard, or else the last ticks.
    pub fn diagram(
        &mut self,
        ticks: Option<&RangeInclusive<u64>>,
        filter: &Filter,
    ) -> Result<Diagram, Error> {
        if let Some(guard) = filter.guard.as_ref().filter(|&guard| !self.names.contains(guard)) {
            let guards = self.names.iter().filter(|name| !name.is_empty() && *name != GuardId::WORLD);
            return Err(Error::UnknownGuard(guard.clone(), guards.take(LISTED_NAMES).cloned().collect()));
        }
        let covered = self.clamp(ticks)?;
        match ticks {
            Some(_) => diagram::of_ticks(self, covered, filter),
            None => diagram::of_latest_takeover(self, covered, filter),
        }
    }

    /// The part of `asked` that the events cover.
    fn clamp(&self, asked: Option<&RangeInclusive<u64>>) -> Result<RangeInclusive<u64>, Error> {
        let tallies = self.latest_tallies()?;
        let spans = || tallies.iter().filter_map(|tally| tally.ticks);
        let first = spans().map(|(first, _)| first).min().unwrap_or(0);
        let last = spans().map(|(_, last)| last).max().unwrap_or(0);
        let Some(asked) = asked else { return Ok(first..=last) };
        let common = first.max(*asked.start())..=last.min(*asked.end());
        if common.is_empty() { Err(Error::NoSuchTicks(first..=last)) } else { Ok(common) }
    }

    fn latest_tallies(&self) -> Result<Vec<&Tally>, Error> {
        if self.runs.latest().any(|process| process.is_disordered) {
            return Err(Error::MixedRuns);
        }
        Ok(self.runs.latest().map(|process| &process.tally).collect())
    }

    /// Calls `visit` with each event of the latest run.
    pub(crate) fn scan(&mut self, visit: &mut dyn FnMut(Entry)) -> Result<(), Error> {
        self.latest_tallies()?;
        let latest: BTreeSet<Epoch> = self.runs.latest().map(|process| process.epoch).collect();
        let spool = self.spool.as_mut().expect("only an analysis that keeps its events is scanned");
        spool.scan(&mut |epoch, entry| {
            if latest.contains(&epoch) {
                visit(entry);
            }
        })?;
        Ok(())
    }

    /// The events of the latest run that are wanted.
    pub(crate) fn select(&mut self, is_wanted: &mut dyn FnMut(&Entry) -> bool) -> Result<Vec<Entry>, Error> {
        let mut selected = Vec::new();
        self.scan(&mut |entry| {
            if is_wanted(&entry) && selected.len() <= MAX_TRAFFIC_EVENTS {
                selected.push(entry);
            }
        })?;
        if selected.len() > MAX_TRAFFIC_EVENTS { Err(Error::TooManyEvents) } else { Ok(selected) }
    }
}
