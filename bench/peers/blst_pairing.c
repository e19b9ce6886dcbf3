/* blst's pairing, and its signatures with keys in G1. */

#include "blst.h"
#include "contestant.h"

#define COEFFICIENT 48

static blst_p1_affine p;
static uint8_t keys[BLS_SIGNERS][COEFFICIENT], signatures[BLS_SIGNERS][2 * COEFFICIENT];

static void sign(uint8_t *out, const uint8_t *secret, const uint8_t *message)
{
    blst_scalar scalar;
    blst_p2 point;
    blst_scalar_from_bendian(&scalar, secret);
    blst_hash_to_g2(&point, message, SCALAR, TAG, TAG_BYTES, NULL, 0);
    blst_sign_pk_in_g1(&point, &point, &scalar);
    blst_p2_compress(out, &point);
}

int prepare(const uint8_t *point)
{
    for (size_t i = 0; i < BLS_SIGNERS; i++) {
        uint8_t secret[SCALAR];
        blst_scalar scalar;
        blst_p1 key;
        signer_secret(secret, i);
        blst_scalar_from_bendian(&scalar, secret);
        blst_sk_to_pk_in_g1(&key, &scalar);
        blst_p1_compress(keys[i], &key);
        sign(signatures[i], secret, secret);
    }
    return blst_p1_deserialize(&p, point + 1) == BLST_SUCCESS ? 0 : -1;
}

CONTESTANT(pairing)
{
    blst_fp12 value;
    (void)k;
    blst_miller_loop(&value, blst_p2_affine_generator(), &p);
    blst_final_exp(&value, &value);
    memcpy(out, &value, SCALAR);
    for (size_t i = 0; is_checked && i < 2; i++) {
        blst_bendian_from_fp(out + i * COEFFICIENT, &value.fp6[0].fp2[0].fp[i]);
    }
    return 1;
}

CONTESTANT(bls_sign)
{
    sign(out, k, k + SCALAR);
    return 1;
}

/* From bytes, as ours does. blst_core_verify_pk_in_g1 tests that both points are in their subgroups. */
CONTESTANT(bls_verify)
{
    const size_t i = k[SCALAR - 1] % BLS_SIGNERS;
    uint8_t message[SCALAR];
    blst_p1_affine key;
    blst_p2_affine signature;
    signer_secret(message, i);
    memcpy(out, signatures[i], ANSWER);
    return blst_p1_uncompress(&key, keys[i]) == BLST_SUCCESS && blst_p2_uncompress(&signature, signatures[i]) == BLST_SUCCESS
        && blst_core_verify_pk_in_g1(&key, &signature, 1, message, SCALAR, TAG, TAG_BYTES, NULL, 0) == BLST_SUCCESS;
}
