//! The built-in fusion rules. To add one, write a file with a `register` function and list it here.

use super::FusionRegistry;

posse_common::builtin_kinds! { FusionRegistry:
    evidence,
    mixture,
    none,
    query,
}
