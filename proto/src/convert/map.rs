//! Wire conversions for fixtures, light, and what guards see and say of the map.

use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::{Fixture, FixtureKind, Lighting, Terrain};
use posse_common::ids::Tick;
use posse_common::limits::{
    MAX_FIXTURES, MAX_LIGHT_REGIONS, MAX_MAP_NEWS, MAX_MAP_SIDE, MAX_REPORTED_BLOCKS,
};
use posse_common::map_news::{FixtureNews, MapBlock, MapNews};
use posse_common::observation::SeenFixture;
use posse_common::reply::MapReport;
use posse_common::spec::{Invalid, length_within, within};

use super::{all, bounded, name};
use crate::v1;

/// The bytes of one block in a report's `seen`.
const SEEN_BYTES: usize = 12;

fn corner(x: u32, y: u32) -> Result<Cell, Invalid> {
    within("x", x, 0..=MAX_MAP_SIDE - 1)?;
    within("y", y, 0..=MAX_MAP_SIDE - 1)?;
    Ok(Cell::new(x as i32, y as i32))
}

fn cell_box([x, y, width, height]: [u32; 4]) -> Result<CellBox, Invalid> {
    within("width", width, 1..=MAX_MAP_SIDE)?;
    within("height", height, 1..=MAX_MAP_SIDE)?;
    let min = corner(x, y)?;
    Ok(CellBox { min, max: min.shifted(width as i32 - 1, height as i32 - 1) })
}

fn extent(CellBox { min, max }: CellBox) -> [u32; 4] {
    [min.x, min.y, max.x - min.x + 1, max.y - min.y + 1].map(|cells| cells as u32)
}

impl From<&Fixture> for v1::Fixture {
    fn from(fixture: &Fixture) -> Self {
        let [x, y, width, height] = extent(fixture.cells);
        let (name, kind) = (fixture.name.clone(), fixture.kind.name().to_owned());
        let shared =
            Self { name, kind, x, y, width, height, usually_on: fixture.usual_state(), ..Self::default() };
        match fixture.kind {
            FixtureKind::Door { ref key, .. } => Self { key: key.clone().unwrap_or_default(), ..shared },
            FixtureKind::Lamp { radius, brightness, has_switch, .. } => {
                Self { radius, brightness, has_switch, ..shared }
            }
            FixtureKind::RemoteDoor | FixtureKind::Locker | FixtureKind::Vent | FixtureKind::Loot => shared,
        }
    }
}

impl TryFrom<v1::Fixture> for Fixture {
    type Error = Invalid;

    fn try_from(wire: v1::Fixture) -> Result<Self, Invalid> {
        let v1::Fixture { usually_on, radius, brightness, has_switch, .. } = wire;
        let kinds = [
            FixtureKind::Door { key: Some(wire.key).filter(|key| !key.is_empty()), is_kept_open: usually_on },
            FixtureKind::RemoteDoor,
            FixtureKind::Lamp { radius, brightness, has_switch, is_kept_on: usually_on },
            FixtureKind::Locker,
            FixtureKind::Vent,
            FixtureKind::Loot,
        ];
        let kind = kinds.into_iter().find(|kind| kind.name() == wire.kind);
        Ok(Self {
            name: name("name", wire.name)?,
            cells: cell_box([wire.x, wire.y, wire.width, wire.height])?,
            kind: kind.ok_or_else(|| Invalid::new("is no known kind").under("kind"))?,
        })
    }
}

impl From<&Lighting> for v1::Lighting {
    fn from(lighting: &Lighting) -> Self {
        let region = |&(cells, level): &(CellBox, f32)| {
            let [x, y, width, height] = extent(cells);
            v1::LightRegion { x, y, width, height, level }
        };
        Self { ambient: lighting.ambient, regions: lighting.regions.iter().map(region).collect() }
    }
}

impl TryFrom<v1::Lighting> for Lighting {
    type Error = Invalid;

    fn try_from(wire: v1::Lighting) -> Result<Self, Invalid> {
        length_within("regions", wire.regions.len(), 0..=MAX_LIGHT_REGIONS)?;
        let region =
            |v1::LightRegion { x, y, width, height, level }| Ok((cell_box([x, y, width, height])?, level));
        Ok(Self {
            ambient: wire.ambient,
            regions: wire.regions.into_iter().map(region).collect::<Result<_, Invalid>>()?,
        })
    }
}

impl From<&MapBlock> for v1::MapBlock {
    fn from(block: &MapBlock) -> Self {
        Self {
            x: block.corner.x as u32,
            y: block.corner.y as u32,
            seen: block.seen,
            terrain: block.terrain.iter().map(|terrain| terrain.byte()).collect(),
            light: block.light.clone(),
        }
    }
}

impl TryFrom<v1::MapBlock> for MapBlock {
    type Error = Invalid;

    fn try_from(wire: v1::MapBlock) -> Result<Self, Invalid> {
        let terrain: Vec<Terrain> = bounded("terrain", wire.terrain, u64::BITS as usize)?;
        Ok(Self { corner: corner(wire.x, wire.y)?, seen: wire.seen, terrain, light: wire.light })
    }
}

impl From<&SeenFixture> for v1::SeenFixture {
    fn from(seen: &SeenFixture) -> Self {
        Self { name: seen.name.clone(), on: seen.is_on, attended: seen.is_attended }
    }
}

impl TryFrom<v1::SeenFixture> for SeenFixture {
    type Error = Invalid;

    fn try_from(wire: v1::SeenFixture) -> Result<Self, Invalid> {
        Ok(Self { name: name("name", wire.name)?, is_on: wire.on, is_attended: wire.attended })
    }
}

impl From<&FixtureNews> for v1::FixtureNews {
    fn from(news: &FixtureNews) -> Self {
        Self { name: news.name.clone(), on: news.is_on, tick: news.tick.0, explained: news.is_explained }
    }
}

impl TryFrom<v1::FixtureNews> for FixtureNews {
    type Error = Invalid;

    fn try_from(wire: v1::FixtureNews) -> Result<Self, Invalid> {
        Ok(Self {
            name: name("name", wire.name)?,
            is_on: wire.on,
            tick: Tick(wire.tick),
            is_explained: wire.explained,
        })
    }
}

impl From<&MapNews> for v1::MapNews {
    fn from(news: &MapNews) -> Self {
        let MapNews { fixtures, discovered, blocks, through } = news;
        Self { fixtures: all(fixtures), discovered: all(discovered), blocks: all(blocks), through: *through }
    }
}

impl TryFrom<v1::MapNews> for MapNews {
    type Error = Invalid;

    fn try_from(wire: v1::MapNews) -> Result<Self, Invalid> {
        Ok(Self {
            fixtures: bounded("fixtures", wire.fixtures, MAX_MAP_NEWS)?,
            discovered: bounded("discovered", wire.discovered, MAX_MAP_NEWS)?,
            blocks: bounded("blocks", wire.blocks, MAX_MAP_NEWS)?,
            through: wire.through,
        })
    }
}

pub(super) fn pack_seen(seen: &[(Cell, u64)]) -> Vec<u8> {
    let block = |&(corner, mask): &(Cell, u64)| {
        [corner.x as u16, corner.y as u16].into_iter().flat_map(u16::to_le_bytes).chain(mask.to_le_bytes())
    };
    seen.iter().flat_map(block).collect()
}

/// Reads the `unusual` and the `seen` of a report.
pub(super) fn map_report(unusual: Vec<String>, seen: &[u8]) -> Result<MapReport, Invalid> {
    length_within("unusual", unusual.len(), 0..=MAX_FIXTURES)?;
    length_within("seen", seen.len(), 0..=SEEN_BYTES * MAX_REPORTED_BLOCKS)?;
    let block = |&[x0, x1, y0, y1, mask @ ..]: &[u8; SEEN_BYTES]| {
        let corner = Cell::new(u16::from_le_bytes([x0, x1]).into(), u16::from_le_bytes([y0, y1]).into());
        (corner, u64::from_le_bytes(mask))
    };
    Ok(MapReport {
        unusual: unusual.into_iter().map(|fixture| name("unusual", fixture)).collect::<Result<_, _>>()?,
        seen: seen.as_chunks().0.iter().map(block).collect(),
    })
}
