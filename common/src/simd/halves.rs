//! Eight lanes as two 128-bit vectors, for instruction sets that have no wider ones.

use bytemuck::{Pod, cast};

/// The low and the high four lanes.
#[inline(always)]
pub(super) fn split<V: Pod>(lanes: impl Pod) -> [V; 2] {
    cast(lanes)
}

/// Evaluates an expression for the low halves of the named vectors, and then for their high halves.
macro_rules! halves {
    ($($vector:ident),* => $result:expr) => {{
        $(let $vector = super::halves::split($vector);)*
        [{ $(let $vector = $vector[0];)* $result }, { $(let $vector = $vector[1];)* $result }]
    }};
}
pub(super) use halves;
