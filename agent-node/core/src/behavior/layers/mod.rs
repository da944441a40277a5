//! The built-in layers. To add one, write a file with a `register` function and list it here.

use std::sync::LazyLock;

use super::LayerRegistry;

posse_common::builtin_kinds! { LayerRegistry:
    collect,
    cut_off,
    hold,
    investigate,
    last_known,
    look_at,
    patrol,
    pursue,
    return_to_duty,
    revive,
    search,
    sweep,
    wander,
}

impl Default for LayerRegistry {
    /// The layers that Posse comes with.
    fn default() -> Self {
        static BUILTIN: LazyLock<LayerRegistry> = LazyLock::new(|| {
            let mut registry = LayerRegistry::with_only_groups();
            register_all(&mut registry);
            registry
        });
        BUILTIN.clone()
    }
}
