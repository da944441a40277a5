//! A saved squad: a header, and then deflated CBOR.
//!
//! The header is the 8 bytes of [`MAGIC`], the version in 4 bytes and the XXH3 hash of the rest in 8, little-endian.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use posse_agent_core::Registries;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, ErrorKind};
use crate::level::Level;
use crate::squad::{Squad, State};
use crate::tick::SavedTicker;

const MAGIC: &[u8; 8] = b"POSSESQD";
const VERSION: u32 = 1;
/// The most that a save may inflate to.
const MAX_BYTES: u64 = 1 << 32;

#[derive(Serialize, Deserialize)]
struct Saved {
    level: Level,
    roles: String,
    state: State,
    ticker: SavedTicker,
}

impl Squad {
    /// Everything, the level and the roles included. It first finishes the present tick's thinking, which changes no orders.
    pub fn save(&mut self) -> Vec<u8> {
        let mut budget = usize::MAX;
        self.ticker.work(1.0, &mut budget);
        let saved = Saved {
            level: self.level.clone(),
            roles: self.roles.clone(),
            state: self.state.clone(),
            ticker: self.ticker.save(),
        };
        let mut cbor = Vec::new();
        ciborium::into_writer(&saved, &mut cbor).expect("CBOR can hold every saved type");
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        let body =
            encoder.write_all(&cbor).and_then(|()| encoder.finish()).expect("writing to memory cannot fail");
        [&MAGIC[..], &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// The squad that was saved as `bytes`. It goes on exactly as that one would have, and its handles are the same.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        Self::load_with_registries(bytes, Registries::default())
    }

    /// As [`Squad::load`], for a squad with your own kinds.
    pub fn load_with_registries(bytes: &[u8], registries: Registries) -> Result<Self, Error> {
        let mut cbor = Vec::new();
        DeflateDecoder::new(checked_body(bytes)?).take(MAX_BYTES).read_to_end(&mut cbor).map_err(damaged)?;
        let saved: Saved = ciborium::from_reader(&cbor[..]).map_err(damaged)?;
        let mut squad = Self::with_registries(saved.level, &saved.roles, registries)?;
        squad.ticker.restore(saved.ticker).map_err(damaged)?;
        squad.state = saved.state;
        Ok(squad)
    }
}

fn checked_body(bytes: &[u8]) -> Result<&[u8], Error> {
    let rest = bytes
        .strip_prefix(MAGIC)
        .ok_or_else(|| Error::new(ErrorKind::DamagedSave, "this is not a saved squad"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
    let version = u32::from_le_bytes(*version);
    if version != VERSION {
        let message = format!("the save has version {version}, and this build reads version {VERSION}");
        return Err(Error::new(ErrorKind::DamagedSave, message));
    }
    let (hash, body) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
    if u64::from_le_bytes(*hash) != xxh3_64(body) {
        return Err(damaged("it has been cut short or changed"));
    }
    Ok(body)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::DamagedSave, format!("the save is damaged: {cause}"))
}
