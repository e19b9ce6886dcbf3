/* One of our libraries with a pairing. -DPREFIX names it. */

#include "contestant.h"

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define OUR(name) JOIN(PREFIX, _##name)
#define SIZE(name) JOIN(CAPITALS, _##name)

static OUR(point) p;
static OUR(g2_point) q;
static uint8_t keys[BLS_SIGNERS][SIZE(BLS_KEY_BYTES)], signatures[BLS_SIGNERS][SIZE(BLS_BYTES)];

int prepare(const uint8_t *point)
{
    OUR(g2_point_generator)(&q);
    for (size_t i = 0; i < BLS_SIGNERS; i++) {
        uint8_t secret[SCALAR];
        signer_secret(secret, i);
        OUR(bls_key)(keys[i], secret);
        OUR(bls_sign)(signatures[i], secret, secret, SCALAR, TAG, TAG_BYTES);
    }
    return OUR(point_decode)(&p, point, SIZE(POINT_BYTES));
}

CONTESTANT(pairing)
{
    OUR(gt) value;
    uint8_t bytes[SIZE(GT_BYTES)];
    (void)k;
    OUR(pairing)(&value, &p, &q);
    memcpy(out, &value, SCALAR);
    if (is_checked) {
        OUR(gt_encode)(bytes, &value);
        memcpy(out, bytes, ANSWER);
    }
    return 1;
}

CONTESTANT(bls_sign)
{
    return OUR(bls_sign)(out, k, k + SCALAR, SCALAR, TAG, TAG_BYTES) == 0;
}

CONTESTANT(bls_verify)
{
    const size_t i = k[SCALAR - 1] % BLS_SIGNERS;
    uint8_t message[SCALAR];
    signer_secret(message, i);
    memcpy(out, signatures[i], ANSWER);
    return OUR(bls_verify)(signatures[i], keys[i], message, SCALAR, TAG, TAG_BYTES) == 0;
}
