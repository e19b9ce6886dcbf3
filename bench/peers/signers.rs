//! The signers of EdDSA, as contestant.h describes them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::OnceLock;

const SIGNERS: usize = 512;

pub struct Signer {
    pub secret: [u8; 32],
    pub key: [u8; 32],
    pub signature: [u8; 64],
}

static ALL: OnceLock<Vec<Signer>> = OnceLock::new();

pub fn secret(index: usize) -> [u8; 32] {
    let mut bytes = [0x5a; 32];
    bytes[1..9].copy_from_slice(&index.to_le_bytes());
    bytes
}

/// `sign` gives a secret's key, and its signature of itself.
pub fn prepare(sign: fn(&[u8; 32]) -> ([u8; 32], [u8; 64])) {
    let signer = |secret| {
        let (key, signature) = sign(&secret);
        Signer { secret, key, signature }
    };
    ALL.get_or_init(|| (0..SIGNERS).map(secret).map(signer).collect());
}

/// Moves on by `count` signers, and gives that many.
pub fn next(position: &AtomicUsize, count: usize) -> &'static [Signer] {
    let first = (position.load(Relaxed) + count) % SIGNERS;
    position.store(first, Relaxed);
    &ALL.get().unwrap()[first..first + count]
}

pub fn answer_with_s(out: &mut [u8; 96], signature: &[u8; 64], results: i32) -> i32 {
    out[..32].copy_from_slice(&signature[32..]);
    results
}
