//! Turns a window so that gravity points as it did in training, which undoes a tilted mount.

use crate::simd::Lanewise;

/// The shortest rotation that takes the direction of `from` to the unit vector `to`.
#[inline(always)]
pub fn rotation<V: Lanewise>(zero: V, from: [V; 3], to: [f32; 3]) -> [[V; 3]; 3] {
    let length = (from[0] * from[0] + from[1] * from[1] + from[2] * from[2]).root();
    let from = [from[0] / length, from[1] / length, from[2] / length];
    let cosine = from[0] * to[0] + from[1] * to[1] + from[2] * to[2];
    // Without a direction, or upside down, no one rotation is the shortest.
    let cosine = length.if_below(zero + 1e-15, zero + -1.0, cosine);
    let mut rotation = [[zero; 3]; 3];
    for (i, row) in rotation.iter_mut().enumerate() {
        for (j, entry) in row.iter_mut().enumerate() {
            // Two reflections make the rotation.
            let change = from[j] * (2.0 * to[i]) - (from[i] + to[i]) * (from[j] + to[j]) / (cosine + 1.0);
            *entry = cosine.if_below(zero + -0.99, zero, change) + f32::from(i == j);
        }
    }
    rotation
}

#[inline(always)]
fn along<V: Lanewise>(axis: &[V; 3], vector: [V; 3]) -> V::Cell {
    (axis[0] * vector[0] + axis[1] * vector[1] + axis[2] * vector[2]).cell()
}

/// Rotates the first `samples` of three channels that lie one after the other.
#[inline(always)]
pub fn rotate<V: Lanewise>(zero: V, rotation: &[[V; 3]; 3], channels: &mut [V::Cell], samples: usize) {
    let (xs, rest) = channels.split_at_mut(channels.len() / 3);
    let (ys, zs) = rest.split_at_mut(xs.len());
    for ((x, y), z) in xs[..samples].iter_mut().zip(ys).zip(zs) {
        let before = [zero.get(x), zero.get(y), zero.get(z)];
        (*x, *y, *z) = (along(&rotation[0], before), along(&rotation[1], before), along(&rotation[2], before));
    }
}
