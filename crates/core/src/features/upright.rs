//! Turns a window so that gravity points as it did in training, which undoes a tilted mount.

type Matrix = [[f32; 3]; 3];

const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// The shortest rotation that takes the direction of `from` to the unit vector `to`.
pub fn rotation(from: [f32; 3], to: [f32; 3]) -> Matrix {
    let length = libm::sqrtf(from.iter().map(|part| part * part).sum());
    let from = from.map(|part| part / length);
    let cosine: f32 = from.iter().zip(to).map(|(from, to)| from * to).sum();
    // Without a direction, or upside down, no one rotation is the shortest.
    if !length.is_normal() || cosine < -0.99 {
        return IDENTITY;
    }
    // Two reflections make the rotation.
    let entry = |i: usize, j: usize| {
        IDENTITY[i][j] - (from[i] + to[i]) * (from[j] + to[j]) / (1.0 + cosine) + 2.0 * to[i] * from[j]
    };
    core::array::from_fn(|i| core::array::from_fn(|j| entry(i, j)))
}

/// Rotates three channels that lie one after the other.
#[inline(always)]
pub fn rotate(rotation: &Matrix, channels: &mut [f32]) {
    let (xs, rest) = channels.split_at_mut(channels.len() / 3);
    let (ys, zs) = rest.split_at_mut(xs.len());
    for ((x, y), z) in xs.iter_mut().zip(ys).zip(zs) {
        let turned = |row: &[f32; 3]| row[0] * *x + row[1] * *y + row[2] * *z;
        (*x, *y, *z) = (turned(&rotation[0]), turned(&rotation[1]), turned(&rotation[2]));
    }
}
