//! Every operation of this processor's vectors, and of the portable ones, against scalar arithmetic.

use super::*;
use crate::dsp::random::{bipolar, hash};
use std::array::from_fn;

struct EveryOperation {
    fuses: bool,
}

impl Kernel for EveryOperation {
    fn run<S: Simd>(self) {
        for seed in 0..100 {
            check_floats::<S::F32x8, 8>(seed, self.fuses);
            check_floats::<S::F32x16, 16>(seed, self.fuses);
            check_integers::<S>(seed);
        }
    }
}

fn random<const N: usize>(seed: u32) -> [[u32; N]; 3] {
    from_fn(|operand| from_fn(|lane| hash(hash(seed) ^ (operand * N + lane) as u32)))
}

fn check_floats<V: Floats<N>, const N: usize>(seed: u32, fuses: bool) {
    let [a, b, c] = random::<N>(seed).map(|lanes| lanes.map(bipolar));
    let [x, y, z] = load_all::<V, N, 3>(&[a, b, c]);
    assert_eq!((x + y).to_array(), from_fn(|k| a[k] + b[k]));
    assert_eq!((x - y).to_array(), from_fn(|k| a[k] - b[k]));
    assert_eq!((x * y).to_array(), from_fn(|k| a[k] * b[k]));
    assert_eq!((x / y).to_array(), from_fn(|k| a[k] / b[k]));
    assert_eq!((x * x).sqrt().to_array(), from_fn(|k| (a[k] * a[k]).sqrt()));
    assert_eq!(x.mul_add(0.3, z).to_array(), from_fn(|k| a[k].mul_add(0.3, c[k])));
    let fast = from_fn(|k| if fuses { a[k].mul_add(b[k], c[k]) } else { a[k] * b[k] + c[k] });
    assert_eq!(x.fast_mul_add(y, z).to_array(), fast);

    let mut unaligned = [0.0; 18];
    x.store_at(&mut unaligned, 1);
    assert!(unaligned[1..=N] == a && V::load_at(&unaligned, 1).to_array() == a);
    assert_eq!(bytemuck::cast_slice::<f32, V>(&unaligned[1..=N])[0].to_array(), a);
}

fn check_integers<S: Simd>(seed: u32) {
    let [a, b, c] = random(seed);
    let [x, y] = [a, b].map(S::U32x8::from_array);
    assert_eq!((x + y).to_array(), from_fn(|k| a[k].wrapping_add(b[k])));
    assert_eq!((x * S::U32x8::splat(b[0])).to_array(), a.map(|a| a.wrapping_mul(b[0])));
    assert_eq!(x.shift_left::<5>().to_array(), a.map(|a| a << 5));
    assert_eq!(x.shift_right::<21>().to_array(), a.map(|a| a >> 21));
    assert_eq!((x >> S::U32x8::splat(seed % 32)).to_array(), a.map(|a| a >> (seed % 32)));
    assert_eq!(x.shift_right_signed::<16>().to_array(), a.map(|a| (a as i32 >> 16) as u32));
    assert_eq!(x.signed_to_floats().to_array(), a.map(|a| a as i32 as f32));
    let indices = c.map(|c| c % 8);
    // SAFETY: the table has eight entries.
    assert_eq!(unsafe { S::U32x8::gather(&a, &indices) }.to_array(), indices.map(|i| a[i as usize]));
}

#[test]
fn portable_vectors_compute_as_scalars_do() {
    EveryOperation { fuses: false }.run::<Portable>();
}

#[test]
fn native_vectors_compute_as_scalars_do() {
    if name().is_none() {
        return println!("skipped: this processor has neither AVX2 nor NEON");
    }
    run(EveryOperation { fuses: true });
}
