//! Gives some of fiat-crypto's products a C name. Each is inlined into its wrapper.
#![no_std]

macro_rules! export {
    ($($module:ident::$name:ident($result:ty, $operand:ty);)*) => {$(
        #[no_mangle]
        pub extern "C" fn $name(r: &mut $result, a: &$operand, b: &$operand) {
            fiat_crypto::$module::$name(r, a, b)
        }
    )*};
}

use fiat_crypto::{curve25519_64::*, p256_64::*, p448_solinas_64::*, poly1305_64::*};

export! {
    curve25519_64::fiat_25519_carry_mul(fiat_25519_tight_field_element, fiat_25519_loose_field_element);
    curve25519_solinas_64::fiat_curve25519_solinas_mul([u64; 4], [u64; 4]);
    p256_64::fiat_p256_mul(fiat_p256_montgomery_domain_field_element, fiat_p256_montgomery_domain_field_element);
    p448_solinas_64::fiat_p448_carry_mul(fiat_p448_tight_field_element, fiat_p448_loose_field_element);
    poly1305_64::fiat_poly1305_carry_mul(fiat_poly1305_tight_field_element, fiat_poly1305_loose_field_element);
    secp256k1_dettman_64::fiat_secp256k1_dettman_mul([u64; 5], [u64; 5]);
}
