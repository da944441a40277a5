//! Registries: the kinds of sensor, motion model, layer, planner and fusion rule that a scenario may name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde_json::Value;

use crate::schema;
use crate::spec::{Invalid, Params, Spec};

type Builder<T> = dyn Fn(&Params) -> Result<Box<T>, Invalid> + Send + Sync;

/// Builds a `T` from a [`Spec`], with the builder that is registered under the spec's kind.
///
/// ```
/// use posse_common::{motion::builtin_motion_models, spec::Spec};
///
/// let walk = builtin_motion_models().build(&Spec::new("walk").with("sigma", 2))?;
/// assert_eq!(walk.pace(), 2.0);
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
pub struct Registry<T: ?Sized> {
    kinds: Kinds<Builder<T>>,
    /// Wraps each instance of a kind that is registered from now on.
    wrapper: Option<Wrapper<T>>,
}

/// Wraps an instance of the named kind.
type Wrapper<T> = fn(&str, Box<T>) -> Box<T>;

impl<T: ?Sized + 'static> Registry<T> {
    /// Creates an empty registry. `noun` names its kinds in errors, as in "unknown sensor kind".
    pub fn new(noun: &'static str) -> Self {
        Self { kinds: Kinds::new(noun), wrapper: None }
    }

    /// Adds a kind, or replaces the kind of that name. The builder gets the parameters that a scenario gives.
    pub fn register(
        &mut self,
        kind: &str,
        builder: impl Fn(&Params) -> Result<Box<T>, Invalid> + Send + Sync + 'static,
    ) -> &mut Description {
        let Some(wrap) = self.wrapper else { return self.kinds.insert(kind, Arc::new(builder)) };
        let name = kind.to_owned();
        self.kinds.insert(kind, Arc::new(move |params: &Params| Ok(wrap(&name, builder(params)?))))
    }

    /// Has `wrapper` check the contract of each kind that is registered after this call. The built-in kinds are
    /// registered before it, since their tests cover them and the checks cost time.
    #[doc(hidden)]
    pub fn check_later_kinds(&mut self, wrapper: Wrapper<T>) {
        self.wrapper = Some(wrapper);
    }

    /// Builds what `spec` describes.
    pub fn build(&self, spec: &Spec) -> Result<Box<T>, Invalid> {
        self.kinds.builder_for(spec)?(&spec.params)
    }

    /// Builds each of `specs`. An error's key starts with the index of the spec at fault.
    pub fn build_all(&self, specs: &[Spec]) -> Result<Vec<Box<T>>, Invalid> {
        let mut built = Vec::with_capacity(specs.len());
        for (index, spec) in specs.iter().enumerate() {
            built.push(self.build(spec).map_err(|problem| problem.under(format!("[{index}]")))?);
        }
        Ok(built)
    }

    /// Each kind's name and description, in alphabetical order.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &Description)> {
        self.kinds.iter()
    }

    /// `spec`, with the default of every described parameter that it leaves out.
    pub fn with_defaults(&self, spec: &Spec) -> Spec {
        let mut filled = spec.clone();
        if let Some(schema) = self.kinds.entries.get(&spec.kind).and_then(|entry| entry.description.schema())
        {
            schema::fill_defaults(schema, &mut filled.params);
        }
        filled
    }
}

impl<T: ?Sized> Clone for Registry<T> {
    fn clone(&self) -> Self {
        Self { kinds: self.kinds.clone(), wrapper: self.wrapper }
    }
}

impl<T: ?Sized> fmt::Debug for Registry<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kinds.fmt(f)
    }
}

/// What a kind does, and the JSON Schema of its parameters.
#[derive(Clone, Debug, Default)]
pub struct Description {
    summary: String,
    generate_schema: Option<fn() -> Value>,
    schema: Arc<OnceLock<Value>>,
}

impl Description {
    /// Says that the kind's parameters are the fields of `P`.
    ///
    /// The registry then enforces the fields' `#[schemars(range(..))]`, and `posse scenario schema` lists them.
    pub fn describe<P: JsonSchema>(&mut self, summary: &str) {
        self.describe_by(summary, schema::schema_of::<P>);
    }

    /// As [`describe`](Self::describe), for kinds that share one type of parameters but not its defaults.
    pub(crate) fn describe_by(&mut self, summary: &str, generate_schema: fn() -> Value) {
        *self = Self {
            summary: summary.to_owned(),
            generate_schema: Some(generate_schema),
            schema: Arc::default(),
        };
    }

    /// One sentence on what the kind does. It is empty if the kind was not described.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The JSON Schema of the parameters, if the kind was described.
    pub fn schema(&self) -> Option<&Value> {
        self.generate_schema.map(|generate| self.schema.get_or_init(generate))
    }
}

/// Builders of any signature, by kind. Clones share the table until one of them changes it.
#[doc(hidden)]
pub struct Kinds<B: ?Sized> {
    noun: &'static str,
    entries: Arc<BTreeMap<String, Entry<B>>>,
}

struct Entry<B: ?Sized> {
    builder: Arc<B>,
    description: Description,
}

impl<B: ?Sized> Kinds<B> {
    /// Creates an empty table. `noun` names its kinds in errors.
    pub fn new(noun: &'static str) -> Self {
        Self { noun, entries: Arc::default() }
    }

    /// Adds a kind, or replaces the kind of that name.
    pub fn insert(&mut self, kind: &str, builder: Arc<B>) -> &mut Description {
        let entry = Entry { builder, description: Description::default() };
        &mut Arc::make_mut(&mut self.entries)
            .entry(kind.to_owned())
            .insert_entry(entry)
            .into_mut()
            .description
    }

    /// The builder of the spec's kind. Fails if the kind is unknown or a parameter is out of its range.
    pub fn builder_for(&self, spec: &Spec) -> Result<&B, Invalid> {
        let Some(entry) = self.entries.get(&spec.kind) else {
            return Err(Invalid::unknown(self.noun, &spec.kind, self.entries.keys().map(String::as_str)));
        };
        if !spec.params.is_empty()
            && let Some(schema) = entry.description.schema()
        {
            schema::check_ranges(schema, &spec.params)?;
        }
        Ok(&entry.builder)
    }

    /// Each kind's name and description, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Description)> {
        self.entries.iter().map(|(kind, entry)| (kind.as_str(), &entry.description))
    }
}

impl<B: ?Sized> Clone for Kinds<B> {
    fn clone(&self) -> Self {
        Self { noun: self.noun, entries: self.entries.clone() }
    }
}

impl<B: ?Sized> Clone for Entry<B> {
    fn clone(&self) -> Self {
        Self { builder: self.builder.clone(), description: self.description.clone() }
    }
}

impl<B: ?Sized> fmt::Debug for Kinds<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries.keys()).finish()
    }
}

/// Declares each listed module, and a function `register_all` that calls every module's `register`.
#[doc(hidden)]
#[macro_export]
macro_rules! builtin_kinds {
    ($registry:ty: $($module:ident,)*) => {
        $(mod $module;)*

        fn register_all(registry: &mut $registry) {
            $($module::register(registry);)*
        }
    };
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::spec::parse_params;

    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(default, deny_unknown_fields)]
    struct Lamp {
        #[schemars(range(min = 0.01, max = 10))]
        range: f32,
        #[schemars(range(min = 1, max = 3))]
        bulbs: u32,
        #[schemars(inner(range(min = 1)))]
        #[serde(skip_serializing_if = "Vec::is_empty")]
        watts: Vec<u32>,
    }

    impl Default for Lamp {
        fn default() -> Self {
            Self { range: 0.6, bulbs: 1, watts: Vec::new() }
        }
    }

    fn lamps() -> Registry<Lamp> {
        let mut registry = Registry::new("lamp");
        registry.register("oil", |params| parse_params(params).map(Box::new)).describe::<Lamp>("Burns oil");
        registry
    }

    #[test]
    fn described_ranges_are_enforced_with_their_ends_included() {
        let problem = |key, value: f32| lamps().build(&Spec::new("oil").with(key, value)).err();
        assert_eq!([problem("range", 0.01), problem("range", 10.0)], [None, None]);
        assert_eq!(problem("range", 10.1).unwrap().to_string(), "range: must be from 0.01 to 10, not 10.1");
        let too_many = lamps().build(&Spec::new("oil").with("bulbs", 4)).unwrap_err();
        assert_eq!(too_many.to_string(), "bulbs: must be from 1 to 3, not 4");
        let too_dim = lamps().build(&Spec::new("oil").with("watts", vec![40, 0])).unwrap_err();
        assert_eq!(too_dim.to_string(), "watts[1]: must be at least 1, not 0");
    }

    #[test]
    fn defaults_are_filled_in_as_they_were_written() {
        let filled = lamps().with_defaults(&Spec::new("oil").with("bulbs", 2));
        assert_eq!(filled, Spec::new("oil").with("bulbs", 2).with("range", 0.6));
    }

    #[test]
    fn a_builder_may_capture_values_and_a_clone_is_not_changed() {
        let (original, bulbs) = (lamps(), 3);
        let mut extended = original.clone();
        extended.register("gas", move |_| Ok(Box::new(Lamp { bulbs, ..Lamp::default() })));
        assert_eq!(extended.build(&Spec::new("gas")).unwrap().bulbs, 3);
        assert_eq!(
            original.build(&Spec::new("gas")).unwrap_err().problem(),
            "unknown lamp `gas`; expected one of oil"
        );
    }
}
