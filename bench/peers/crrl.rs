//! crrl's GLS254, secp256k1 and Ed25519, as the functions of contestant.h.

mod signers;

use crrl::field::GFb254;
use crrl::{ed25519, gls254, secp256k1};
use signers::answer_with_s;
use std::sync::{atomic::AtomicUsize, OnceLock};

type Answer = [u8; 96];
type Scalars = [u8; 64];

static RAW_PEER: OnceLock<[u8; 64]> = OnceLock::new();
static BINARY_POINT: OnceLock<gls254::Point> = OnceLock::new();
static PRIME_PEER: OnceLock<([u8; 65], secp256k1::Point)> = OnceLock::new();
static FIRST_PAIR: OnceLock<ed25519::PrivateKey> = OnceLock::new();

/// crrl's scalars are little-endian.
fn scalar_bytes(k: &Scalars, index: usize) -> [u8; 32] {
    std::array::from_fn(|i| k[32 * index + 31 - i])
}

/// The raw exchanges take (x, s)/sqrt(b), where s^2 + x*s = (x^2 + u*x + b)^2, and crrl has no public encoder
/// for that. So this solves for s, and about one x in four gives a point of the group.
fn raw_peer() -> [u8; 64] {
    let b = GFb254::ONE.mul_sb().square();
    let mut scaled_x = GFb254::ONE;
    let mut peer = [0; 64];
    while gls254::Point::for_benchmarks_only_1dt_3(&peer, &[1; 32]).is_none() || peer == [0; 64] {
        scaled_x = scaled_x.mul_sb() + GFb254::ONE.mul_u();
        let x = scaled_x.mul_sb();
        let slope = (x + GFb254::ONE.mul_u() + b / x).square().qsolve();
        peer[..32].copy_from_slice(&scaled_x.encode());
        peer[32..].copy_from_slice(&(scaled_x * slope).encode());
    }
    peer
}

#[no_mangle]
pub extern "C" fn prepare(point: &[u8; 65]) -> i32 {
    FIRST_PAIR.get_or_init(|| ed25519::PrivateKey::from_seed(&signers::secret(0)));
    signers::prepare(|secret| {
        let pair = ed25519::PrivateKey::from_seed(secret);
        (pair.public_key.encode(), pair.sign_raw(secret))
    });
    RAW_PEER.get_or_init(raw_peer);
    BINARY_POINT.get_or_init(|| gls254::Point::mulgen(&gls254::Scalar::decode_reduce(point)));
    if let Some(decoded) = secp256k1::Point::decode(point) {
        PRIME_PEER.get_or_init(|| (*point, decoded));
    }
    0
}

macro_rules! raw_exchanges {
    ($($name:ident => $variant:ident,)*) => {$(
        #[no_mangle]
        pub extern "C" fn $name(out: &mut Answer, k: &Scalars, _: i32) -> i32 {
            let product = gls254::Point::$variant(RAW_PEER.get().unwrap(), &scalar_bytes(k, 0));
            product.map_or(0, |bytes| {
                out[..64].copy_from_slice(&bytes);
                1
            })
        }
    )*};
}

raw_exchanges! {
    gls254_1dt_3 => for_benchmarks_only_1dt_3,
    gls254_1dt_4 => for_benchmarks_only_1dt_4,
    gls254_1dt_5 => for_benchmarks_only_1dt_5,
    gls254_2dt_2 => for_benchmarks_only_2dt_2,
    gls254_2dt_3 => for_benchmarks_only_2dt_3,
}

#[no_mangle]
pub extern "C" fn gls254_mul_base(out: &mut Answer, k: &Scalars, _: i32) -> i32 {
    let scalar = gls254::Scalar::decode_reduce(&scalar_bytes(k, 0));
    out[..32].copy_from_slice(&gls254::Point::mulgen(&scalar).encode());
    1
}

#[no_mangle]
pub extern "C" fn gls254_mul2_encoded(out: &mut Answer, k: &Scalars, _: i32) -> i32 {
    let [a, b] = [0, 1].map(|i| gls254::Scalar::decode_reduce(&scalar_bytes(k, i)));
    out[..32].copy_from_slice(&BINARY_POINT.get().unwrap().mul_add_mulgen_vartime(&b, &a).encode());
    1
}

fn write_x(out: &mut Answer, point: secp256k1::Point) -> i32 {
    out[..32].copy_from_slice(&point.encode_uncompressed()[1..33]);
    1
}

#[no_mangle]
pub extern "C" fn ecdh(out: &mut Answer, k: &Scalars, _: i32) -> i32 {
    let scalar = secp256k1::Scalar::decode_reduce(&scalar_bytes(k, 0));
    secp256k1::Point::decode(&PRIME_PEER.get().unwrap().0).map_or(0, |peer| write_x(out, peer * scalar))
}

#[no_mangle]
pub extern "C" fn mul_base(out: &mut Answer, k: &Scalars, _: i32) -> i32 {
    write_x(out, secp256k1::Point::mulgen(&secp256k1::Scalar::decode_reduce(&scalar_bytes(k, 0))))
}

#[no_mangle]
pub extern "C" fn mul2_vartime(out: &mut Answer, k: &Scalars, is_checked: i32) -> i32 {
    let [a, b] = [0, 1].map(|i| secp256k1::Scalar::decode_reduce(&scalar_bytes(k, i)));
    let sum = PRIME_PEER.get().unwrap().1.mul_add_mulgen_vartime(&b, &a);
    if is_checked != 0 {
        return write_x(out, sum);
    }
    out[..32].copy_from_slice(&sum.to_projective().0.encode());
    1
}

#[no_mangle]
pub extern "C" fn eddsa_sign(out: &mut Answer, k: &Scalars, _: i32) -> i32 {
    answer_with_s(out, &FIRST_PAIR.get().unwrap().sign_raw(&k[..32]), 1)
}

#[no_mangle]
pub extern "C" fn eddsa_verify(out: &mut Answer, _: &Scalars, _: i32) -> i32 {
    static POSITION: AtomicUsize = AtomicUsize::new(0);
    let who = &signers::next(&POSITION, 1)[0];
    let is_valid = ed25519::PublicKey::decode(&who.key).is_some_and(|key| key.verify_raw(&who.signature, &who.secret));
    answer_with_s(out, &who.signature, is_valid.into())
}
