//! An unchecked scenario document, which tracks the source of each value so that errors can point to it.

use std::path::{Path, PathBuf};

use posse_common::spec::{Invalid, parse};
use posse_maps::{Inputs, Map, MapOptions};
use serde_json::{Value, json};

use crate::document::{check_version, explain_stray_key, read_document};
use crate::drawing::{Drawing, take_list, with_terrain_only_hint};
use crate::error::{LoadError, lookup};
use crate::file::File;
use crate::map_table::{self, Opened};
use crate::overrides::Overrides;

/// A scenario document under construction: the file's text, merged with the map's drawing and then the overrides.
pub(crate) struct Draft<'a> {
    text: &'a str,
    path: &'a Path,
    /// The document as the file has it.
    pub(crate) written: Value,
    /// The document with the drawing and the overrides that have been applied so far.
    document: Value,
    /// The key of each drawn table, such as `guards[2]`, with the label that names its marker in an error.
    drawn: Vec<(String, String)>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(text: &'a str, path: &'a Path) -> Result<Self, LoadError> {
        let written = read_document(text, path)?;
        Ok(Self { text, path, document: written.clone(), written, drawn: Vec::new() })
    }

    /// Whether the scenario file specifies a map.
    pub(crate) fn has_own_map(&self) -> bool {
        map_table::SOURCES.iter().any(|key| self.written["map"].get(key).is_some())
    }

    /// Applies the `map.*` overrides and imports the map. Also returns the map's path, unless the map is inline or
    /// built in.
    pub(crate) fn read_map(
        &mut self,
        inputs: &Inputs,
        overrides: &Overrides,
    ) -> Result<(Map, Option<PathBuf>), LoadError> {
        if self.document["map"].is_null() || self.has_own_map() && overrides.map.is_some() {
            self.document["map"] = json!({});
        }
        overrides.apply_to_map(&mut self.document).map_err(|problem| self.locate(problem))?;
        let locate = |problem: Invalid| self.locate(problem.under("map"));
        let (source, options) = map_table::split(&self.document["map"]).map_err(locate)?;
        let opened = match (&overrides.map, source) {
            (Some(file), _) => Opened::File(file.clone()),
            (None, Some(source)) => source.open(inputs, self.path, &options).map_err(locate)?,
            (None, None) => {
                return Err(locate(Invalid::new("give one of `file`, `text` and `builtin`, or pass --map")));
            }
        };
        match opened {
            Opened::File(file) => Ok((Map::read_from(inputs, &file, &options)?, Some(file))),
            Opened::Inline(map) => Ok((*map, None)),
        }
    }

    /// Merges in the drawing of the map file `map`.
    pub(crate) fn add(&mut self, drawing: &Drawing, map: &Path, is_foreign: bool) {
        let Some(document) = self.document.as_object_mut() else { return };
        let labels = drawing.merge_into(document, is_foreign);
        self.drawn =
            labels.into_iter().map(|(key, label)| (key, format!("{}: {label}", map.display()))).collect();
    }

    /// Removes the entries that apply only to the scenario's own map, or that a foreign map's `drawing` supersedes.
    /// Returns a description of each.
    pub(crate) fn drop_superseded(&mut self, drawing: &Drawing, overrides: &Overrides) -> Vec<String> {
        let mut dropped = Vec::new();
        let has_own_map = self.has_own_map();
        let Some(document) = self.document.as_object_mut() else { return dropped };
        if has_own_map {
            let options = MapOptions::KEYS.iter().filter(|&key| self.written["map"].get(key).is_some());
            dropped.extend(options.map(|key| format!("`map.{key}`, which was for the scenario's own map")));
        }
        // A post or a route can be resampled on another map, but a door is meaningless at another position.
        if has_own_map && !overrides.touches("doors") {
            dropped.extend(take_list(document, "doors"));
        }
        dropped.extend(drawing.drop_superseded(document));
        dropped
    }

    /// Applies the remaining overrides, checks the version and parses the document.
    pub(crate) fn finish(&mut self, overrides: &Overrides) -> Result<File, Invalid> {
        overrides.apply(&mut self.document)?;
        check_version(&self.document)?;
        parse(self.document.clone())
    }

    /// Attaches a location to `problem`: the marker if the value was drawn, the line if the value is as the file has it,
    /// and only the file's path if an override set the value.
    pub(crate) fn locate(&self, problem: Invalid) -> LoadError {
        let problem = explain_stray_key(problem);
        let key = problem.key();
        let written = lookup(&self.written, key);
        let is_as_written = written == lookup(&self.document, key);
        let drawn = self.drawn.iter().find_map(|(table, label)| Some((key.strip_prefix(table)?, label)));
        match drawn {
            Some((rest, label)) if written.is_none() || !is_as_written => {
                let own = with_terrain_only_hint(&Invalid::new(problem.problem()));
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
