//! The built-in fusion rules. To add one, write a file with a `register` function and list it here.

use std::sync::LazyLock;

use super::FusionRegistry;
use super::checked::CheckedRule;

posse_common::builtin_kinds! { FusionRegistry:
    evidence,
    mixture,
    none,
    query,
}

/// A registry of the fusion rules that Posse comes with.
pub(crate) fn builtin_rules() -> FusionRegistry {
    static BUILTIN: LazyLock<FusionRegistry> = LazyLock::new(|| {
        let mut registry = FusionRegistry::new("fusion rule");
        register_all(&mut registry);
        registry.check_later_kinds(CheckedRule::wrap);
        registry
    });
    BUILTIN.clone()
}
