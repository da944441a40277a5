//! A guard's own map: what it has seen or been told of the fixtures and the ground, and the clues among that.

mod clues;
mod exchange;
mod knowledge;
mod mapper;

pub(crate) use clues::Clue;
pub(crate) use mapper::Mapper;
