//! The classes and enums of a `.tiled-project`. A map stores only the values that differ from their defaults.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use posse_common::spec::{Invalid, Params};
use serde::Deserialize;
use serde_json::Value;

use super::properties::{Declaration, Declarations, Properties, key_of};
use crate::inputs::Inputs;
use crate::lenient::{Flag, from_json};

/// The deepest that classes and lists may nest. A class that contains itself reaches this limit.
const MAX_DEPTH: usize = 32;
/// The most values that one property may hold, since nested classes can grow exponentially.
const MAX_VALUES: usize = 65_536;
/// The most bytes of properties that a map may expand to, since each item gets a copy of its class's defaults.
const MAX_EXPANDED_BYTES: usize = 256 << 20;
/// The approximate memory that a value takes, apart from its text.
const BYTES_PER_VALUE: usize = 128;
/// What it counts to look at a member of a class, so that members with no value are limited too.
const BYTES_PER_MEMBER: usize = 8;

/// The custom types that a map may use. A map outside any project has none.
#[derive(Default)]
pub(super) struct Project {
    pub(super) path: Option<PathBuf>,
    pub(super) warning: Option<String>,
    types: BTreeMap<String, CustomType>,
    expanded_bytes: Cell<usize>,
    /// The number of values so far in the property that is being expanded.
    values: Cell<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProjectFile {
    property_types: Vec<CustomType>,
}

/// A class, which has members, or an enum, which has values.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CustomType {
    name: String,
    members: Declarations,
    /// The kinds of item that may have the class. Absent means all.
    use_as: Option<Vec<String>>,
    values: Vec<String>,
    values_as_flags: Flag,
}

impl Project {
    /// Reads the project in the folder of `map`, or else in the nearest folder above it that has one.
    pub(super) fn find(inputs: &Inputs, map: &Path) -> Result<Self, Invalid> {
        let found = inputs.nearest_files(map, ".tiled-project");
        let Some(path) = found.first() else { return Ok(Self::default()) };
        let file: ProjectFile = inputs
            .read_text(path)
            .and_then(|text| from_json(&text))
            .map_err(|bad| Invalid::new(format!("the project {}: {bad}", path.display())))?;
        let warning = (found.len() > 1).then(|| {
            format!("one folder has {} Tiled projects; classes come from {}", found.len(), path.display())
        });
        let types = file.property_types.into_iter().map(|custom| (custom.name.trim().to_owned(), custom));
        Ok(Self { path: Some(path.clone()), warning, types: types.collect(), ..Self::default() })
    }

    /// Converts declared properties to plain ones, with the defaults of their class values filled in.
    pub(super) fn resolve(&self, declared: &Declarations) -> Result<Properties, Invalid> {
        self.flatten(declared.0.iter())
    }

    /// The default properties of `class`, if the project allows the class on one of `uses`, such as `tile`.
    pub(super) fn defaults(&self, class: &str, uses: &[&str]) -> Result<Properties, Invalid> {
        let is_allowed = |custom: &&CustomType| {
            custom.use_as.as_ref().is_none_or(|allowed| allowed.iter().any(|kind| uses.contains(&&**kind)))
        };
        let members = self.types.get(class).filter(is_allowed).into_iter().flat_map(|class| &class.members.0);
        self.count(BYTES_PER_MEMBER * members.clone().count())?;
        self.flatten(members.filter(|member| !member.is_unset()))
    }

    fn flatten<'a>(&self, declared: impl Iterator<Item = &'a Declaration>) -> Result<Properties, Invalid> {
        let mut properties = Properties::default();
        for Declaration { name, custom_type, value, .. } in declared {
            self.values.set(0);
            let value = self
                .expand(value, custom_type, name.len(), 0)
                .map_err(|bad| Invalid::new(format!("the property `{}`: {bad}", name.escape_debug())))?;
            properties.insert_flattened(name.clone(), value);
        }
        Ok(properties)
    }

    /// Converts a value to plain JSON. `name_bytes` is the length of the value's dotted name.
    fn expand(
        &self,
        value: &Value,
        custom_type: &str,
        name_bytes: usize,
        depth: usize,
    ) -> Result<Value, Invalid> {
        if depth > MAX_DEPTH {
            return Err(Invalid::new(format!(
                "a class contains itself, or values nest over {MAX_DEPTH} deep"
            )));
        }
        self.values.set(self.values.get() + 1);
        if self.values.get() > MAX_VALUES {
            return Err(Invalid::new(format!("it holds more than {MAX_VALUES} values")));
        }
        let custom = self.types.get(custom_type);
        let plain = match value {
            Value::Object(given) => self.expand_class(given, custom, name_bytes, depth + 1)?.into(),
            Value::Array(items) => {
                items.iter().map(|item| self.expand_item(item, depth + 1)).collect::<Result<_, _>>()?
            }
            _ => custom.and_then(|custom| custom.enum_name(value)).map_or_else(|| value.clone(), Value::from),
        };
        self.count(BYTES_PER_VALUE + name_bytes + plain.as_str().map_or(0, str::len))?;
        Ok(plain)
    }

    /// Tiled wraps each item of a list in a table that gives its type.
    fn expand_item(&self, item: &Value, depth: usize) -> Result<Value, Invalid> {
        match Declaration::from_entry(item) {
            Some(Declaration { custom_type, value, .. }) => self.expand(&value, &custom_type, 0, depth),
            None => self.expand(item, "", 0, depth),
        }
    }

    fn expand_class(
        &self,
        given: &Params,
        class: Option<&CustomType>,
        name_bytes: usize,
        depth: usize,
    ) -> Result<Params, Invalid> {
        let mut given: Params = given.iter().map(|(name, value)| (key_of(name), value.clone())).collect();
        let mut expanded = Params::new();
        for member in class.into_iter().flat_map(|class| &class.members.0) {
            self.count(BYTES_PER_MEMBER)?;
            let value = match given.remove(&member.name) {
                Some(value) => with_defaults(value, &member.value),
                None if member.is_unset() => continue,
                None => member.value.clone(),
            };
            let value = self.expand(&value, &member.custom_type, name_bytes + member.name.len(), depth)?;
            expanded.insert(member.name.clone(), value);
        }
        for (name, value) in given {
            let value = self.expand(&value, "", name_bytes + name.len(), depth)?;
            expanded.insert(name, value);
        }
        Ok(expanded)
    }

    fn count(&self, bytes: usize) -> Result<(), Invalid> {
        self.expanded_bytes.set(self.expanded_bytes.get().saturating_add(bytes));
        if self.expanded_bytes.get() > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            return Err(Invalid::new(format!("the map's properties expand to more than {limit} MiB")));
        }
        Ok(())
    }
}

impl CustomType {
    /// The name of an enum value that is stored as a number. Flags are joined by commas, as Tiled joins them in text.
    fn enum_name(&self, value: &Value) -> Option<String> {
        let number = value.as_u64()?;
        if !self.values_as_flags.0 {
            return self.values.get(usize::try_from(number).ok()?).cloned();
        }
        let set = self.values.iter().zip(0..u64::BITS).filter(|(_, bit)| number >> bit & 1 == 1);
        Some(set.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(","))
    }
}

/// Adds to a class value the members of `defaults` that it lacks, at every depth.
fn with_defaults(mut value: Value, defaults: &Value) -> Value {
    if let (Value::Object(members), Value::Object(defaults)) = (&mut value, defaults) {
        for (name, default) in defaults {
            let member =
                members.remove(name).map_or_else(|| default.clone(), |own| with_defaults(own, default));
            members.insert(name.clone(), member);
        }
    }
    value
}
