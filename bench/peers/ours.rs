//! One of our crates, as a function of contestant.h. It is linked under the name `ours`.

use std::sync::OnceLock;

static PEER: OnceLock<[u8; ours::POINT_BYTES]> = OnceLock::new();

#[no_mangle]
pub extern "C" fn prepare(point: &[u8; ours::POINT_BYTES]) -> i32 {
    (PEER.get_or_init(|| *point) != point).into()
}

#[no_mangle]
pub extern "C" fn ecdh(out: &mut [u8; ours::FIELD_BYTES], k: &[u8; ours::SCALAR_BYTES], _: i32) -> i32 {
    (ours::low::ecdh(out, k, PEER.get().unwrap()) == 0).into()
}
