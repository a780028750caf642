//! Seeded draws. Students' numbers come from here, so the samplers are our own, are pinned by
//! tests, and must never change; `rand`'s have changed between its releases.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

/// A ChaCha key made from names.
#[derive(Clone, Copy, Debug)]
pub struct Key([u8; 32]);

impl Key {
    pub fn new(names: &[&str]) -> Self {
        let mut hash = Sha256::new();
        for name in names {
            hash.update((name.len() as u64).to_le_bytes());
            hash.update(name);
        }
        Self(hash.finalize().into())
    }

    pub fn stream(self, number: u64) -> Stream {
        let mut words = ChaCha8Rng::from_seed(self.0);
        words.set_stream(number);
        Stream(words)
    }
}

pub struct Stream(ChaCha8Rng);

/// A new secret from the operating system, as this many hexadecimal words of 64 bits.
pub fn secret(words: usize) -> std::io::Result<String> {
    let failed = |error| std::io::Error::other(format!("cannot draw a secret: {error}"));
    (0..words).map(|_| Ok(format!("{:016x}", getrandom::u64().map_err(failed)?))).collect()
}

impl Stream {
    pub fn new(names: &[&str]) -> Self {
        Key::new(names).stream(0)
    }

    /// A whole number from 0 up to, and not including, `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.scaled(count as u64) as usize
    }

    /// A whole number from `low` up to, and not including, `high`.
    pub fn integer(&mut self, low: i64, high: i64) -> i64 {
        low.wrapping_add_unsigned(self.scaled(high.abs_diff(low)))
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        let unit = (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        low + (high - low) * unit
    }

    /// A standard normal, by Box and Muller's method. `libm` gives the same bits on every platform, and the
    /// system's own logarithm and cosine do not.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.uniform(0.0, 1.0))).sqrt();
        radius * libm::cos(self.uniform(0.0, std::f64::consts::TAU))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    fn scaled(&mut self, count: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(count)) >> 64) as u64
    }
}
