//! The built-in layers. To add one, write a file with a `register` function and list it here.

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
