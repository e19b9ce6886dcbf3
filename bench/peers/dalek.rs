//! curve25519-dalek and ed25519-dalek, as functions of contestant.h. They take AVX-512 IFMA where the CPU has that.

mod signers;

use curve25519_dalek::{edwards::CompressedEdwardsY, EdwardsPoint, Scalar};
use ed25519_dalek::hazmat::{raw_sign, ExpandedSecretKey};
use ed25519_dalek::{verify_batch, Sha512, Signature, Verifier, VerifyingKey};
use signers::answer_with_s;
use std::sync::{atomic::AtomicUsize, OnceLock};

type Pair = (ExpandedSecretKey, VerifyingKey);

const BATCH: usize = 64;

static POINT: OnceLock<EdwardsPoint> = OnceLock::new();
static FIRST_PAIR: OnceLock<Pair> = OnceLock::new();

/// A `SigningKey` would hash its secret again for each signature.
fn expand(secret: &[u8; 32]) -> Pair {
    let expanded = ExpandedSecretKey::from(secret);
    let key = VerifyingKey::from(&expanded);
    (expanded, key)
}

fn sign((expanded, key): &Pair, message: &[u8]) -> [u8; 64] {
    raw_sign::<Sha512>(expanded, message, key).to_bytes()
}

#[no_mangle]
pub extern "C" fn prepare(point: &[u8; 65]) -> i32 {
    FIRST_PAIR.get_or_init(|| expand(&signers::secret(0)));
    signers::prepare(|secret| {
        let pair = expand(secret);
        (pair.1.to_bytes(), sign(&pair, secret))
    });
    let mut compressed: [u8; 32] = std::array::from_fn(|i| point[64 - i]);
    compressed[31] |= point[32] << 7;
    CompressedEdwardsY(compressed).decompress().map_or(1, |decoded| (*POINT.get_or_init(|| decoded) != decoded).into())
}

/// It can give only y, so the check is of that.
#[no_mangle]
pub extern "C" fn mul_y(out: &mut [u8; 96], k: &[u8; 64], is_checked: i32) -> i32 {
    let product = POINT.get().unwrap() * Scalar::from_bytes_mod_order(std::array::from_fn(|i| k[31 - i]));
    if is_checked != 0 {
        out[..32].copy_from_slice(product.compress().as_bytes());
        out[..32].reverse();
    } else {
        // A point is at least four elements of 32 bytes, without padding.
        out[..32].copy_from_slice(&unsafe { std::mem::transmute_copy::<EdwardsPoint, [u8; 32]>(&product) });
    }
    1
}

#[no_mangle]
pub extern "C" fn eddsa_sign(out: &mut [u8; 96], k: &[u8; 64], _: i32) -> i32 {
    answer_with_s(out, &sign(FIRST_PAIR.get().unwrap(), &k[..32]), 1)
}

/// `verify_strict` would be slower, since it decodes R too.
#[no_mangle]
pub extern "C" fn eddsa_verify(out: &mut [u8; 96], _: &[u8; 64], _: i32) -> i32 {
    static POSITION: AtomicUsize = AtomicUsize::new(0);
    let who = &signers::next(&POSITION, 1)[0];
    let signature = Signature::from_bytes(&who.signature);
    let verdict = VerifyingKey::from_bytes(&who.key).and_then(|key| key.verify(&who.secret, &signature));
    answer_with_s(out, &who.signature, verdict.is_ok().into())
}

#[no_mangle]
pub extern "C" fn eddsa_batch(out: &mut [u8; 96], _: &[u8; 64], _: i32) -> i32 {
    static POSITION: AtomicUsize = AtomicUsize::new(0);
    let batch = signers::next(&POSITION, BATCH);
    let messages: [&[u8]; BATCH] = std::array::from_fn(|i| &batch[i].secret[..]);
    let signatures: [_; BATCH] = std::array::from_fn(|i| Signature::from_bytes(&batch[i].signature));
    let keys: [_; BATCH] = std::array::from_fn(|i| VerifyingKey::from_bytes(&batch[i].key).unwrap());
    answer_with_s(out, &batch[0].signature, verify_batch(&messages, &signatures, &keys).map_or(0, |()| BATCH as i32))
}
