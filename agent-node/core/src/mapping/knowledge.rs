//! What a guard knows to differ from its floor plan. The newest news of a fixture wins, and seen ground only grows.
//!
//! Each entry has a version, which rises whenever the guard learns something that a peer may lack. A peer can then ask
//! for all that is newer than its last answer, as in Scuttlebutt.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use posse_common::briefing::Briefing;
use posse_common::geometry::Cell;
use posse_common::grid::{
    Fixture, FixtureId, FixtureKind, Grid, LOCKER_STAYS_OPEN, LayoutChange, MapView, Terrain,
};
use posse_common::ids::Tick;
use posse_common::limits::{MAX_MAP_NEWS, MAX_REPORTED_BLOCKS};
use posse_common::map_news::{FixtureNews, MapBlock, MapNews};
use posse_common::reply::MapReport;
use posse_common::spec::Invalid;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::constants::CLOSED_DOOR_MEMORY;
use crate::snapshot::stored::{self, FixtureRecord, MapEntry};

/// The tick is the high part of a version, so versions keep rising across a restart.
const VERSIONS_PER_TICK: u64 = 1 << 16;

#[derive(Debug)]
pub(super) struct Knowledge {
    view: MapView,
    is_map_unknown: bool,
    /// By fixture.
    records: Vec<FixtureRecord>,
    /// By corner, the cells that have been seen in a block, and the block's version.
    blocks: BTreeMap<Cell, (u64, u64)>,
    /// The latest `changed_cells` of an observation.
    changed_cells: Vec<(Cell, Terrain)>,
    version: u64,
    /// What has opened or closed since [`Self::take_change`].
    change: LayoutChange,
    /// The connected areas that have seen floor. It is worked out on first use after a change.
    seen_areas: OnceLock<BTreeSet<u32>>,
}

impl Knowledge {
    pub(super) fn new(briefing: &Briefing) -> Self {
        Self {
            view: MapView::new(briefing.grid.clone()),
            is_map_unknown: briefing.is_map_unknown,
            records: vec![FixtureRecord::default(); briefing.grid.fixtures().len()],
            blocks: BTreeMap::new(),
            changed_cells: Vec::new(),
            version: 0,
            change: LayoutChange::default(),
            seen_areas: OnceLock::new(),
        }
    }

    pub(super) fn view(&self) -> &MapView {
        &self.view
    }

    pub(super) fn grid(&self) -> &Grid {
        self.view.grid()
    }

    pub(super) fn record(&self, fixture: FixtureId) -> FixtureRecord {
        self.records[fixture]
    }

    /// Whether there is anything that a peer could know and the guard not.
    pub(super) fn can_learn(&self) -> bool {
        self.is_map_unknown || self.grid().fixtures().iter().any(|fixture| fixture.kind != FixtureKind::Vent)
    }

    pub(super) fn is_map_unknown(&self) -> bool {
        self.is_map_unknown
    }

    /// Whether a walk from `cell` leads to any floor that has been seen.
    pub(super) fn adjoins_seen_floor(&self, cell: Cell) -> bool {
        let grid = self.grid();
        let area = |cell: Cell| grid.sector_at(cell).map(|sector| grid.sectors().area(sector));
        let seen = || self.blocks.iter().flat_map(|(&corner, &(seen, _))| MapBlock::cells_of(corner, seen));
        area(cell).is_some_and(|own| {
            self.seen_areas.get_or_init(|| seen().filter_map(area).collect()).contains(&own)
        })
    }

    pub(super) fn take_change(&mut self) -> LayoutChange {
        if self.change.is_any() {
            self.seen_areas.take();
        }
        std::mem::take(&mut self.change)
    }

    /// Shuts the lockers that must have swung shut by now, and hopes again for the remote doors that may have opened.
    pub(super) fn begin_tick(&mut self, now: Tick) {
        self.version = self.version.max(now.0.saturating_mul(VERSIONS_PER_TICK));
        let open_for = self.grid().scale().ticks(LOCKER_STAYS_OPEN);
        let shut_for = self.grid().scale().ticks(CLOSED_DOOR_MEMORY);
        for id in 0..self.records.len() {
            let age = now.since(self.records[id].tick);
            self.change |= match self.grid().fixtures()[id].kind {
                FixtureKind::Locker if age >= open_for => self.view.switch(id, false),
                FixtureKind::RemoteDoor if age >= shut_for => self.view.switch(id, true),
                _ => LayoutChange::default(),
            };
        }
    }

    /// The world puts every fixture back as a round starts. The ground stays as it was.
    pub(super) fn start_round(&mut self, now: Tick) {
        for id in 0..self.records.len() {
            self.change |= self.view.switch(id, self.grid().fixtures()[id].usual_state());
            self.records[id] = FixtureRecord { tick: now, is_explained: true, ..self.records[id] };
        }
    }

    /// Takes on the cells that a game says differ from the floor plan, and forgets those that it no longer lists.
    pub(super) fn set_changed_cells(&mut self, cells: &[(Cell, Terrain)]) {
        if self.changed_cells != cells {
            let plan = self.grid().floor_plan();
            let mut changes: BTreeMap<Cell, Terrain> =
                self.changed_cells.iter().map(|&(cell, _)| (cell, plan.terrain(cell))).collect();
            changes.extend(cells.iter().copied());
            self.change |= self.view.set_cells(&Vec::from_iter(changes));
            self.changed_cells = cells.to_vec();
        }
    }

    /// Adds a fixture to an unknown map, and returns its id if it is new.
    pub(super) fn discover(&mut self, fixture: &Fixture) -> Option<FixtureId> {
        if !self.is_map_unknown || !fixture.is_terrain() || self.grid().fixture_named(&fixture.name).is_some()
        {
            return None;
        }
        let (id, change) = self.view.add_fixture(fixture.clone()).ok()?;
        self.change |= change;
        let version = self.next_version();
        self.records.push(FixtureRecord { version, ..FixtureRecord::default() });
        Some(id)
    }

    /// Takes news of a fixture, unless the guard has newer. Returns whether the guard learned anything.
    pub(super) fn merge_fixture(
        &mut self,
        id: FixtureId,
        is_on: bool,
        tick: Tick,
        is_explained: bool,
    ) -> bool {
        let record = self.records[id];
        let is_same = is_on == self.grid().is_on(id);
        let is_newer = tick >= record.tick;
        // That a remote door is still closed is news now and then, or peers would forget it.
        let period = (self.grid().scale().ticks(CLOSED_DOOR_MEMORY) / 3).max(1);
        let is_renewed = !is_on
            && self.grid().fixtures()[id].kind == FixtureKind::RemoteDoor
            && tick.0 / period > record.tick.0 / period;
        let is_news = if is_same {
            is_renewed || is_explained && !record.is_explained && self.is_unusual(id)
        } else {
            is_newer
        };
        if is_newer {
            self.change |= self.view.switch(id, is_on);
            self.records[id].tick = tick;
        }
        if is_news {
            self.records[id].is_explained = is_explained;
        }
        // If the news is out of date, its sender needs this entry.
        if is_news || !is_same {
            self.records[id].version = self.next_version();
        }
        is_news
    }

    /// Takes on seen ground, and returns whether any was new. What a peer says never overrules what the guard has seen.
    pub(super) fn merge_block(&mut self, block: &MapBlock, is_own: bool) -> bool {
        if !self.is_map_unknown || block.validate(self.grid().bounds()).is_err() {
            return false;
        }
        let known = self.blocks.get(&block.corner).map_or(0, |&(seen, _)| seen);
        let mut changes = Vec::new();
        for (cell, terrain, light) in block.cells() {
            if is_own || known & MapBlock::locate(cell).1 == 0 {
                changes.push((cell, terrain));
                self.view.set_light_percent(cell, light);
            }
        }
        self.change |= self.view.set_cells(&changes);
        let is_news = block.seen & !known != 0;
        if is_news {
            let version = self.next_version();
            self.blocks.insert(block.corner, (known | block.seen, version));
            self.seen_areas.take();
        }
        is_news
    }

    /// A hash that is equal for two guards who know the same.
    pub(super) fn digest(&self) -> u64 {
        let grid = self.grid();
        let fixtures = grid.fixtures().iter().enumerate();
        let states =
            fixtures.map(|(id, fixture)| xxh3_64_with_seed(fixture.name.as_bytes(), grid.is_on(id).into()));
        let block = |(&corner, &(seen, _)): (&Cell, &(u64, u64))| {
            xxh3_64_with_seed(&seen.to_le_bytes(), grid.bounds().offset_of(corner) as u64)
        };
        states.chain(self.blocks.iter().map(block)).fold(0, |digest, hash| digest ^ hash)
    }

    pub(super) fn version(&self) -> u64 {
        self.version
    }

    /// The oldest entries that are newer than `version`, as many as fit in a message.
    pub(super) fn news_since(&self, version: u64) -> MapNews {
        let fixtures =
            self.records.iter().enumerate().map(|(id, record)| (record.version, MapEntry::Fixture(id)));
        let blocks = self.blocks.iter().map(|(&corner, &(_, version))| (version, MapEntry::Block(corner)));
        let mut newer: Vec<_> = fixtures.chain(blocks).filter(|&(own, _)| own > version).collect();
        newer.sort_unstable();
        let through = newer.get(MAX_MAP_NEWS).map_or(self.version, |&(first_left_out, _)| first_left_out - 1);
        MapNews { through, ..self.news_of(newer.into_iter().take(MAX_MAP_NEWS).map(|(_, entry)| entry)) }
    }

    pub(super) fn news_of(&self, entries: impl Iterator<Item = MapEntry>) -> MapNews {
        let mut news = MapNews::default();
        for entry in entries {
            match entry {
                MapEntry::Block(corner) => news.blocks.push(self.block(corner)),
                MapEntry::Fixture(id) => {
                    let fixture = &self.grid().fixtures()[id];
                    let FixtureRecord { tick, is_explained, .. } = self.records[id];
                    let name = fixture.name.clone();
                    news.fixtures.push(FixtureNews {
                        name,
                        is_on: self.grid().is_on(id),
                        tick,
                        is_explained,
                    });
                    if self.is_map_unknown {
                        news.discovered.push(fixture.clone());
                    }
                }
            }
        }
        news
    }

    pub(super) fn has_entry(&self, entry: MapEntry) -> bool {
        match entry {
            MapEntry::Block(corner) => self.blocks.contains_key(&corner),
            MapEntry::Fixture(id) => id < self.records.len(),
        }
    }

    pub(super) fn is_unusual(&self, fixture: FixtureId) -> bool {
        self.grid().is_on(fixture) != self.grid().fixtures()[fixture].usual_state()
    }

    pub(super) fn report(&self) -> MapReport {
        let unusual = (0..self.records.len()).filter(|&id| self.is_unusual(id));
        MapReport {
            unusual: unusual.map(|id| self.grid().fixtures()[id].name.clone()).collect(),
            seen: self
                .blocks
                .iter()
                .map(|(&corner, &(seen, _))| (corner, seen))
                .take(MAX_REPORTED_BLOCKS)
                .collect(),
        }
    }

    pub(super) fn save(&self) -> stored::MapKnowledge {
        let grid = self.grid();
        stored::MapKnowledge {
            discovered: grid.fixtures()[grid.floor_plan().fixtures().len()..].to_vec(),
            fixtures: self.records.iter().enumerate().map(|(id, &record)| (grid.is_on(id), record)).collect(),
            blocks: self
                .blocks
                .iter()
                .map(|(&corner, &(_, version))| (self.block(corner), version))
                .collect(),
            changed_cells: self.changed_cells.clone(),
            added_sectors: grid.sectors().added_blocks(),
            version: self.version,
        }
    }

    pub(super) fn restore(stored: stored::MapKnowledge, briefing: &Briefing) -> Result<Self, Invalid> {
        let misfit = || Invalid::new("its map does not fit the briefing's");
        let mut this = Self::new(briefing);
        this.view.reserve_sectors(&stored.added_sectors);
        for fixture in &stored.discovered {
            this.discover(fixture).ok_or_else(misfit)?;
        }
        // One batch of changes, since the ground between two batches could need sectors that the guard never had.
        let mut cells = Vec::new();
        for (block, version) in &stored.blocks {
            block.validate(briefing.grid.bounds()).map_err(|_| misfit())?;
            this.blocks.insert(block.corner, (block.seen, *version));
            for (cell, terrain, light) in block.cells() {
                cells.push((cell, terrain));
                this.view.set_light_percent(cell, light);
            }
        }
        this.view.set_cells(&cells);
        this.set_changed_cells(&stored.changed_cells);
        if stored.fixtures.len() > this.records.len() {
            return Err(misfit());
        }
        for (id, (is_on, record)) in stored.fixtures.into_iter().enumerate() {
            this.view.switch(id, is_on);
            this.records[id] = record;
        }
        Ok(Self { version: stored.version, change: LayoutChange::default(), ..this })
    }

    fn block(&self, corner: Cell) -> MapBlock {
        MapBlock::of(self.grid(), corner, self.blocks[&corner].0)
    }

    fn next_version(&mut self) -> u64 {
        self.version = self.version.saturating_add(1);
        self.version
    }
}
