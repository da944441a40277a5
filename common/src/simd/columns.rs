//! A loop over columns of floats that checks their bounds once, and not for each vector.

use super::{Floats, LANES, Simd};

/// Replaces each vector of `outputs` by what a closure makes of it and of the same vector of `inputs`. No column may be
/// shorter than the first output. The last vector is padded with zeros.
macro_rules! update_columns {
    ($simd:expr, $inputs:expr, $outputs:expr, |$read:pat_param, $written:pat_param| $body:expr) => {
        $crate::simd::columns::update(
            $simd,
            $inputs,
            $outputs,
            #[inline(always)]
            |$read, $written| $body,
        )
    };
}
pub(crate) use update_columns;

/// The loop of [`update_columns`], which marks `kernel` to be inlined.
#[inline(always)]
pub(crate) fn update<S: Simd, const IN: usize, const OUT: usize>(
    simd: S,
    inputs: [&[f32]; IN],
    outputs: [&mut [f32]; OUT],
    mut kernel: impl FnMut([Floats<S>; IN], &mut [Floats<S>; OUT]),
) {
    let length = outputs[0].len();
    let whole = length / LANES;
    assert!(inputs.iter().all(|column| column.len() >= length));
    assert!(outputs.iter().all(|column| column.len() >= length));
    let zero = Floats::splat(simd, 0.0);
    let (mut read, mut written) = ([zero; IN], [zero; OUT]);
    for vector in 0..whole {
        for column in 0..IN {
            read[column].0 = inputs[column].as_chunks().0[..whole][vector];
        }
        for column in 0..OUT {
            written[column].0 = outputs[column].as_chunks().0[..whole][vector];
        }
        kernel(read, &mut written);
        for column in 0..OUT {
            outputs[column].as_chunks_mut().0[..whole][vector] = written[column].0;
        }
    }
    let start = whole * LANES;
    if start < length {
        for column in 0..IN {
            read[column] = Floats::load(simd, inputs[column], start);
        }
        for column in 0..OUT {
            written[column] = Floats::load(simd, outputs[column], start);
        }
        kernel(read, &mut written);
        for column in 0..OUT {
            written[column].store(&mut outputs[column][..length], start);
        }
    }
}
