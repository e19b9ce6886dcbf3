/* A generated library, compiled with its header included first, and with PREFIX and CAPITALS defined as its prefix. */

#include <stdlib.h>

#include "contestant.h"

#define JOINED(a, b) a##_##b
#define JOIN(a, b) JOINED(a, b)
#define OUR(name) JOIN(PREFIX, name)
#define FIELD_BYTES JOIN(CAPITALS, FIELD_BYTES)
#define POINT_BYTES JOIN(CAPITALS, POINT_BYTES)
#define SCALAR_BYTES JOIN(CAPITALS, SCALAR_BYTES)
#define SHORT_BATCH 128
#define BATCH 1024
#define SKIPPED (SCALAR - SCALAR_BYTES)

#if defined(HAS_ECDSA) && SCALAR_BYTES == SCALAR && FIELD_BYTES == SCALAR
#define HAS_SIGNERS
#endif

static uint8_t peer[POINT_BYTES];
static OUR(point) q;

#ifdef HAS_XDH
static uint8_t u[FIELD_BYTES];

CONTESTANT(x25519)
{
    return OUR(xdh)(out, k, u) == 0;
}

CONTESTANT(x25519_base)
{
    OUR(xdh_base)(out, k);
    return 1;
}

#ifdef HAS_XDH_BATCH
/* The scalars differ in one byte, and the answer is the first result. */
CONTESTANT(x25519_batch)
{
    static uint8_t scalars[SHORT_BATCH][FIELD_BYTES], publics[SHORT_BATCH][FIELD_BYTES], results[SHORT_BATCH][FIELD_BYTES];
    for (size_t i = 0; i < SHORT_BATCH; i++) {
        memcpy(scalars[i], k, FIELD_BYTES);
        scalars[i][1] ^= (uint8_t)i;
        memcpy(publics[i], u, FIELD_BYTES);
    }
    const int status = OUR(xdh_batch)((uint8_t *)results, NULL, (uint8_t *)scalars, (uint8_t *)publics, SHORT_BATCH);
    memcpy(out, results[0], FIELD_BYTES);
    return status ? 0 : SHORT_BATCH;
}
#endif
#endif

#ifdef HAS_SIGNERS
/* Each signs its own secret as the message. */
static struct {
    OUR(keypair) pair;
    OUR(point) key;
    uint8_t ecdsa[64], bip340[64];
} signers[SIGNERS];

static void prepare_signers(void)
{
    for (size_t i = 0; i < SIGNERS; i++) {
        uint8_t secret[SCALAR];
        signer_secret(secret, i);
        OUR(keypair_create)(&signers[i].pair, secret);
        OUR(mul_base)(&signers[i].key, secret);
        OUR(ecdsa_sign)(signers[i].ecdsa, secret, secret, SCALAR);
#ifdef HAS_BIP340
        OUR(bip340_sign)(signers[i].bip340, &signers[i].pair, secret, SCALAR, NULL);
#endif
    }
}

CONTESTANT(ecdsa_sign)
{
    return OUR(ecdsa_sign)(out, k, k + SCALAR, SCALAR) == 0;
}

CONTESTANT(ecdsa_verify)
{
    static size_t i;
    i = (i + 1) % SIGNERS;
    memcpy(out, signers[i].ecdsa, SCALAR);
    return OUR(ecdsa_verify)(signers[i].ecdsa, &signers[i].key, signers[i].pair.secret, SCALAR) == 0;
}
#endif

#ifdef HAS_BIP340
CONTESTANT(bip340_sign)
{
    return OUR(bip340_sign)(out, &signers[0].pair, k, SCALAR, k + SCALAR) == 0;
}

CONTESTANT(bip340_verify)
{
    static size_t i;
    i = (i + 1) % SIGNERS;
    memcpy(out, signers[i].bip340, 64);
    return OUR(bip340_verify)(signers[i].bip340, signers[i].pair.key + 1, signers[i].pair.secret, SCALAR) == 0;
}
#endif

#ifdef HAS_EDDSA
static OUR(eddsa_keypair) first_pair;
static uint8_t secrets[SIGNERS][SCALAR], keys[SIGNERS][SCALAR], signatures[SIGNERS][SIGNATURE];

static void prepare_eddsa(void)
{
    for (size_t i = 0; i < SIGNERS; i++) {
        OUR(eddsa_keypair) pair;
        signer_secret(secrets[i], i);
        OUR(eddsa_keypair_create)(&pair, secrets[i]);
        OUR(eddsa_key)(keys[i], &pair);
        OUR(eddsa_sign)(signatures[i], &pair, secrets[i], SCALAR);
    }
    OUR(eddsa_keypair_create)(&first_pair, secrets[0]);
}

CONTESTANT(eddsa_sign)
{
    uint8_t signature[SIGNATURE];
    return answer_with_s(out, signature, OUR(eddsa_sign)(signature, &first_pair, k, SCALAR) == 0);
}

CONTESTANT(eddsa_verify)
{
    static size_t i;
    i = (i + 1) % SIGNERS;
    return answer_with_s(out, signatures[i], OUR(eddsa_verify)(signatures[i], keys[i], secrets[i], SCALAR) == 0);
}

CONTESTANT(eddsa_batch)
{
    static size_t first;
    static void *scratch;
    const uint8_t *messages[SIGNATURE_BATCH];
    size_t lengths[SIGNATURE_BATCH];
    scratch = scratch ? scratch : malloc(OUR(batch_verify_scratch_bytes)(SIGNATURE_BATCH));
    first = (first + SIGNATURE_BATCH) % SIGNERS;
    for (size_t i = 0; i < SIGNATURE_BATCH; i++) {
        messages[i] = secrets[first + i];
        lengths[i] = SCALAR;
    }
    if (!scratch || OUR(eddsa_batch_verify)(signatures[first], keys[first], messages, lengths, SIGNATURE_BATCH, scratch)) {
        return 0;
    }
    return answer_with_s(out, signatures[first], SIGNATURE_BATCH);
}
#endif

int prepare(const uint8_t *point)
{
    memcpy(peer, point, sizeof peer);
#ifdef HAS_XDH
    OUR(xdh_base)(u, point);
#endif
#ifdef HAS_SIGNERS
    prepare_signers();
#endif
#ifdef HAS_EDDSA
    prepare_eddsa();
#endif
    return OUR(point_decode)(&q, peer, sizeof peer);
}

static int finish(uint8_t *out, const OUR(point) *r, int encodes)
{
    uint8_t encoded[POINT_BYTES];
    if (encodes) {
        OUR(point_encode)(encoded, r);
    }
    memcpy(out, encodes ? (const void *)(encoded + 1) : r, FIELD_BYTES);
    return 1;
}

CONTESTANT(mul)
{
    OUR(point) r;
    uint8_t scalar[SCALAR_BYTES];
    widen(scalar, sizeof scalar, k);
    OUR(mul)(&r, &q, scalar);
    return finish(out, &r, is_checked);
}

#ifdef HAS_HASH_TO_CURVE
CONTESTANT(hash_to_point)
{
    OUR(point) r;
    return OUR(hash_to_point)(&r, k, SCALAR, TAG, TAG_BYTES) == 0 && finish(out, &r, is_checked);
}
#endif

#if SCALAR_BYTES <= SCALAR
CONTESTANT(ecdh)
{
    return OUR(ecdh)(out, k + SKIPPED, peer, sizeof peer) == 0;
}

/* As mul, but the check is of y. */
CONTESTANT(mul_y)
{
    OUR(point) r;
    uint8_t encoded[POINT_BYTES];
    OUR(mul)(&r, &q, k + SKIPPED);
    if (is_checked) {
        OUR(point_encode)(encoded, &r);
    }
    memcpy(out, is_checked ? (const void *)(encoded + 1 + FIELD_BYTES) : &r, FIELD_BYTES);
    return 1;
}

CONTESTANT(mul_base)
{
    OUR(point) r;
    OUR(mul_base)(&r, k + SKIPPED);
    return finish(out, &r, 1);
}

CONTESTANT(mul2_vartime)
{
    OUR(point) r;
    OUR(mul2_vartime)(&r, k + SKIPPED, &q, k + SCALAR + SKIPPED);
    return finish(out, &r, is_checked);
}

CONTESTANT(mul2_encoded)
{
    return mul2_vartime(out, k, 1);
}

/* The scalars differ in their last two bytes, and the answer is the first result. */
static int batch_of(size_t count, uint8_t *out, const uint8_t *k)
{
    static uint8_t scalars[BATCH][SCALAR_BYTES], results[BATCH][FIELD_BYTES];
    static const uint8_t *peers[BATCH];
    static size_t lengths[BATCH];
    static void *scratch;
    scratch = scratch ? scratch : malloc(OUR(batch_scratch_bytes)(BATCH));
    for (size_t i = 0; i < count; i++) {
        memcpy(scalars[i], k + SKIPPED, SCALAR_BYTES);
        scalars[i][SCALAR_BYTES - 1] ^= (uint8_t)i;
        scalars[i][SCALAR_BYTES - 2] ^= (uint8_t)(i >> 8);
        peers[i] = peer;
        lengths[i] = sizeof peer;
    }
    if (!scratch || OUR(ecdh_batch)((uint8_t *)results, NULL, (const uint8_t *)scalars, peers, lengths, count, scratch)) {
        return 0;
    }
    memcpy(out, results[0], FIELD_BYTES);
    return (int)count;
}

CONTESTANT(ecdh_batch)
{
    return batch_of(BATCH, out, k);
}

CONTESTANT(short_batch)
{
    return batch_of(SHORT_BATCH, out, k);
}
#endif

#if defined(HAS_MSM) && SCALAR_BYTES == SCALAR
/* The points are as decoding gives them, since a rival takes affine ones. */
static int sum(uint8_t *out, const uint8_t *k, size_t count, int is_checked)
{
    static uint8_t scalars[LONG_SUM][SCALAR];
    static OUR(point) points[LONG_SUM];
    static void *scratch;
    if (!scratch) {
        fill_scalars(scalars);
        points[0] = q;
        for (size_t i = 1; i < LONG_SUM; i++) {
            uint8_t encoded[POINT_BYTES];
            OUR(point_add)(&points[i], &points[i - 1], &q);
            if (OUR(point_decode)(&points[i], encoded, OUR(point_encode)(encoded, &points[i])) != 0) {
                return 0;
            }
        }
        if (!(scratch = malloc(OUR(msm_scratch_bytes)(LONG_SUM)))) {
            return 0;
        }
    }
    OUR(point) r;
    memcpy(scalars[0], k, SCALAR);
    OUR(msm_vartime)(&r, points, scalars[0], count, scratch);
    return (int)count * finish(out, &r, is_checked);
}

CONTESTANT(short_sum)
{
    return sum(out, k, SHORT_SUM, is_checked);
}

CONTESTANT(long_sum)
{
    return sum(out, k, LONG_SUM, is_checked);
}
#endif
