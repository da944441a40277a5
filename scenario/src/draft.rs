//! A scenario before it is checked, which remembers where each value came from.

use std::path::{Path, PathBuf};

use posse_common::spec::{Invalid, parse};
use serde_json::{Value, json};

use crate::drawing::{Drawing, take_list, with_way_out};
use crate::error::{LoadError, lookup};
use crate::file::{self, File, check_version};
use crate::map_table::{self, Opened};
use crate::overrides::Overrides;
use posse_maps::Inputs;
use posse_maps::{Map, MapOptions};

/// A scenario on its way from its text, through its map's drawing and the flags.
pub(crate) struct Draft<'a> {
    text: &'a str,
    path: &'a Path,
    pub(crate) written: Value,
    document: Value,
    /// The key of each table that was drawn, and how to name it in an error.
    drawn: Vec<(String, String)>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(text: &'a str, path: &'a Path) -> Result<Self, LoadError> {
        let written = file::read_document(text, path)?;
        Ok(Self { text, path, document: written.clone(), written, drawn: Vec::new() })
    }

    /// Whether the file itself says what its map is.
    pub(crate) fn has_own_map(&self) -> bool {
        map_table::SOURCES.iter().any(|key| self.written["map"].get(key).is_some())
    }

    /// The map, and its file if it has one.
    pub(crate) fn read_map(
        &mut self,
        inputs: &Inputs,
        overrides: &Overrides,
    ) -> Result<(Map, Option<PathBuf>), LoadError> {
        if self.document["map"].is_null() || self.has_own_map() && overrides.map.is_some() {
            self.document["map"] = json!({});
        }
        overrides.apply_to_map(&mut self.document).map_err(|problem| self.blame(problem))?;
        let blame = |problem: Invalid| self.blame(problem.under("map"));
        let (source, options) = map_table::split(&self.document["map"]).map_err(blame)?;
        let opened = match (&overrides.map, source) {
            (Some(file), _) => Opened::File(file.clone()),
            (None, Some(source)) => source.open(inputs, self.path, &options).map_err(blame)?,
            (None, None) => {
                return Err(blame(Invalid::new("give one of `file`, `text` and `builtin`, or pass --map")));
            }
        };
        match opened {
            Opened::File(file) => Ok((Map::read_from(inputs, &file, &options)?, Some(file))),
            Opened::Inline(map) => Ok((*map, None)),
        }
    }

    /// Adds what is drawn in the file `map`.
    pub(crate) fn add(&mut self, drawing: &Drawing, map: &Path, is_foreign: bool) {
        let labels = self.document.as_object_mut().map(|document| drawing.merge_into(document, is_foreign));
        self.drawn = labels
            .into_iter()
            .flatten()
            .map(|(key, label)| (key, format!("{}: {label}", map.display())))
            .collect();
    }

    /// Leaves out what was meant for the scenario's own map and has no place on another, and says what that is.
    pub(crate) fn displace(&mut self, drawing: &Drawing, overrides: &Overrides) -> Vec<String> {
        let mut dropped = Vec::new();
        let has_own_map = self.has_own_map();
        let Some(document) = self.document.as_object_mut() else { return dropped };
        if has_own_map {
            let options = MapOptions::KEYS.iter().filter(|&key| self.written["map"].get(key).is_some());
            dropped.extend(options.map(|key| format!("`map.{key}`, which was for the scenario's own map")));
        }
        // Unlike a post or a route, a door means nothing at some other place.
        if has_own_map && !overrides.touches("doors") {
            dropped.extend(take_list(document, "doors"));
        }
        dropped.extend(drawing.displace(document));
        dropped
    }

    pub(crate) fn finish(&mut self, overrides: &Overrides) -> Result<File, Invalid> {
        overrides.apply(&mut self.document).and_then(|()| check_version(&self.document))?;
        parse(self.document.clone())
    }

    /// Points at a line, unless the value at fault came from a flag or from the map.
    pub(crate) fn blame(&self, problem: Invalid) -> LoadError {
        let problem = file::explain_stray_key(problem);
        let (key, written) = (problem.key(), lookup(&self.written, problem.key()));
        let is_as_written = written == lookup(&self.document, key);
        let drawn = self.drawn.iter().find_map(|(table, label)| Some((key.strip_prefix(table)?, label)));
        match drawn {
            Some((rest, label)) if written.is_none() || !is_as_written => {
                let own = with_way_out(&Invalid::new(problem.problem()));
                LoadError::new(
                    label,
                    if rest.is_empty() { own } else { own.under(rest.trim_start_matches('.')) },
                )
            }
            _ if is_as_written => LoadError::new(self.path.display(), problem).at_key(self.text),
            _ => LoadError::new(self.path.display(), problem),
        }
    }
}
