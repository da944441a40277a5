//! Eight-lane vector types with arithmetic operators.
//!
//! A mask is an [`Ints`] whose lanes are all ones or all zeros. [`Ints::select`] and [`Ints::to_bits`] read
//! only the sign bit.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Shl, Shr, Sub};

use bytemuck::cast;

use super::Simd;

pub(crate) const LANES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Floats<S>(pub(crate) [f32; LANES], pub(crate) S);

#[derive(Clone, Copy)]
pub(crate) struct Ints<S>(pub(crate) [i32; LANES], pub(crate) S);

macro_rules! vector {
    ($vector:ident of $scalar:ty: $($operator:ident $method:ident $operation:ident),*) => {
        impl<S: Simd> $vector<S> {
            #[inline(always)]
            pub(crate) fn splat(simd: S, value: $scalar) -> Self {
                Self([value; LANES], simd)
            }

            /// Loads eight values from index `start`. Lanes past the end of `values` are 0.
            #[inline(always)]
            pub(crate) fn load(simd: S, values: &[$scalar], start: usize) -> Self {
                match values.get(start..start + LANES).and_then(<[_]>::first_chunk) {
                    Some(lanes) => Self(*lanes, simd),
                    None => Self(load_last(values, start), simd),
                }
            }

            /// Stores as many lanes as fit in `values` from index `start`.
            #[inline(always)]
            pub(crate) fn store(self, values: &mut [$scalar], start: usize) {
                match values.get_mut(start..start + LANES).and_then(<[_]>::first_chunk_mut) {
                    Some(lanes) => *lanes = self.0,
                    None => store_last(self.0, values, start),
                }
            }
        }

        $(
            impl<S: Simd> $operator for $vector<S> {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    Self(self.1.$operation(self.0, other.0), self.1)
                }
            }

            impl<S: Simd> $operator<$scalar> for $vector<S> {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: $scalar) -> Self {
                    Self(self.1.$operation(self.0, [other; LANES]), self.1)
                }
            }
        )*
    };
}

vector!(Floats of f32: Add add add_floats, Sub sub sub_floats, Mul mul mul_floats, Div div div_floats);
vector!(Ints of i32: Add add add, Sub sub sub, Mul mul mul, BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);

impl<S: Simd> Shl<i32> for Ints<S> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, by: i32) -> Self {
        Self(self.1.shift_left(self.0, by), self.1)
    }
}

/// Zeros come in at the top.
impl<S: Simd> Shr<i32> for Ints<S> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, by: i32) -> Self {
        Self(self.1.shift_right(self.0, by), self.1)
    }
}

#[cold]
fn load_last<T: Copy + Default>(values: &[T], start: usize) -> [T; LANES] {
    std::array::from_fn(|lane| values.get(start + lane).copied().unwrap_or_default())
}

#[cold]
fn store_last<T>(lanes: [T; LANES], values: &mut [T], start: usize) {
    for (value, lane) in values.iter_mut().skip(start).zip(lanes) {
        *value = lane;
    }
}

impl<S: Simd> Floats<S> {
    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self(self.1.sqrt(self.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        (self.bits() & i32::MAX).as_floats()
    }

    /// The mask of `self < other`, which is false for NaN.
    #[inline(always)]
    pub(crate) fn less(self, other: Self) -> Ints<S> {
        Ints(self.1.less(self.0, other.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn below(self, limit: f32) -> Ints<S> {
        self.less(Self::splat(self.1, limit))
    }

    #[inline(always)]
    pub(crate) fn above(self, limit: f32) -> Ints<S> {
        Self::splat(self.1, limit).less(self)
    }

    /// The lesser of each lane and `limit`, which is `limit` for NaN.
    #[inline(always)]
    pub(crate) fn at_most(self, limit: f32) -> Self {
        self.below(limit).select_floats(self, Self::splat(self.1, limit))
    }

    /// Clamps each lane between 0 and 1.
    #[inline(always)]
    pub(crate) fn saturate(self) -> Self {
        self.only(self.above(0.0)).at_most(1.0)
    }

    /// Rounds towards zero. NaN and values out of range become `i32::MIN`.
    #[inline(always)]
    pub(crate) fn truncate(self) -> Ints<S> {
        Ints(self.1.truncate(self.0), self.1)
    }

    /// Rounds down, except that a negative whole number becomes one less, which is just as far off the map.
    #[inline(always)]
    pub(crate) fn cell_coordinates(self) -> Ints<S> {
        self.truncate() + self.below(0.0)
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> Ints<S> {
        Ints(cast(self.0), self.1)
    }

    /// Zeroes the lanes in which `mask` is not set.
    #[inline(always)]
    pub(crate) fn only(self, mask: Ints<S>) -> Self {
        (self.bits() & mask).as_floats()
    }
}

impl<S: Simd> Not for Ints<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ -1
    }
}

impl<S: Simd> Ints<S> {
    /// `start`, `start + 1` and so on.
    #[inline(always)]
    pub(crate) fn counting(simd: S, start: usize) -> Self {
        Self([0, 1, 2, 3, 4, 5, 6, 7], simd) + start as i32
    }

    #[inline(always)]
    pub(crate) fn to_floats(self) -> Floats<S> {
        Floats(self.1.to_floats(self.0), self.1)
    }

    /// Reinterprets the bits as floats.
    #[inline(always)]
    pub(crate) fn as_floats(self) -> Floats<S> {
        Floats(cast(self.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        Self(self.1.min(self.0, other.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self(self.1.max(self.0, other.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self(self.1.abs(self.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn less(self, other: Self) -> Self {
        Self(self.1.greater(other.0, self.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn below(self, limit: i32) -> Self {
        self.less(Self::splat(self.1, limit))
    }

    #[inline(always)]
    pub(crate) fn above(self, limit: i32) -> Self {
        Self::splat(self.1, limit).less(self)
    }

    #[inline(always)]
    pub(crate) fn equals(self, value: i32) -> Self {
        Self(self.1.equal(self.0, [value; LANES]), self.1)
    }

    /// The bit of each lane at its own position, as 0 or 1. The result is arbitrary unless that is from 0 to 31.
    #[inline(always)]
    pub(crate) fn bit(self, positions: Self) -> Self {
        Self(self.1.bit(self.0, positions.0), self.1)
    }

    /// Takes `yes` in the lanes where this mask is set, and `no` in the others.
    #[inline(always)]
    pub(crate) fn select(self, yes: Self, no: Self) -> Self {
        Self(self.1.select(self.0, yes.0, no.0), self.1)
    }

    #[inline(always)]
    pub(crate) fn select_floats(self, yes: Floats<S>, no: Floats<S>) -> Floats<S> {
        self.select(yes.bits(), no.bits()).as_floats()
    }

    /// Lane i of the result is lane `lanes[i] % 8` of `self`.
    #[inline(always)]
    pub(crate) fn permute(self, lanes: Self) -> Self {
        Self(self.1.permute(self.0, lanes.0), self.1)
    }

    /// Packs this mask into one bit for each lane.
    #[inline(always)]
    pub(crate) fn to_bits(self) -> u8 {
        self.1.signs(self.0) as u8
    }

    /// Each lane plus all the lanes below it.
    #[inline(always)]
    pub(crate) fn running_sum(self) -> Self {
        Self(self.1.running_sum(self.0), self.1)
    }

    /// Shifts the lanes up by `by` positions, and fills the lowest with zeros.
    #[inline(always)]
    pub(crate) fn moved_up(self, by: i32) -> Self {
        let from = Self::counting(self.1, 0) - by;
        self.permute(from) & from.above(-1)
    }

    /// Broadcasts the last lane to every lane.
    #[inline(always)]
    pub(crate) fn last(self) -> Self {
        Self::splat(self.1, self.0[LANES - 1])
    }
}

/// Replaces each index by its entry of `table`, or by 0 if the index is out of range.
///
/// Plain loads beat the gather instruction, which is microcoded on AMD's processors and slowed by a security fix on
/// many of Intel's.
#[inline(never)]
pub(crate) fn look_up<T: Copy + Into<i32>>(table: &[T], indices: &mut [i32]) {
    let entry = |index: i32| table.get(index as u32 as usize).map_or(0, |&entry| entry.into());
    // Blocks of a fixed length let the compiler unroll the inner loop.
    let (blocks, rest) = indices.as_chunks_mut::<LANES>();
    for block in blocks {
        for index in block {
            *index = entry(*index);
        }
    }
    for index in rest {
        *index = entry(*index);
    }
}

/// The positions of the set bits of `word`, lowest first.
#[inline]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// Branch-free left packing: moves the lanes that a mask selects to the front.
#[derive(Clone, Copy)]
pub(crate) struct Packing<S> {
    order: Ints<S>,
    pub(crate) count: usize,
}

/// For each 8-bit mask, the indices of its set lanes in ascending order.
static ORDERS: [[i32; LANES]; 256] = {
    let mut orders = [[0; LANES]; 256];
    let mut mask = 0;
    while mask < 256 {
        let mut lane = 0;
        let mut count = 0;
        while lane < LANES {
            orders[mask][count] = lane as i32;
            count += mask >> lane & 1;
            lane += 1;
        }
        mask += 1;
    }
    orders
};

/// The number of set bits, from a table, since SSE2 has no instruction for it.
#[inline(always)]
pub(crate) fn count_bits(mask: u8) -> usize {
    static COUNTS: [u8; 256] = {
        let mut counts = [0; 256];
        let mut mask = 0;
        while mask < 256 {
            counts[mask] = mask.count_ones() as u8;
            mask += 1;
        }
        counts
    };
    COUNTS[usize::from(mask)].into()
}

impl<S: Simd> Packing<S> {
    #[inline(always)]
    pub(crate) fn of(simd: S, mask: u8) -> Self {
        Self { order: Ints(ORDERS[usize::from(mask)], simd), count: count_bits(mask) }
    }

    /// Stores `first` plus the index of each selected lane, as [`Self::store`] does.
    #[inline(always)]
    pub(crate) fn store_indices(self, first: usize, values: &mut [i32], start: usize) {
        (self.order + first as i32).store(values, start);
    }

    /// Stores the selected lanes of `vector` from index `start`. Eight values are written; those after
    /// `count` are arbitrary.
    #[inline(always)]
    pub(crate) fn store(self, vector: Ints<S>, values: &mut [i32], start: usize) {
        vector.permute(self.order).store(values, start);
    }
}
