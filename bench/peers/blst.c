/* blst, on G1 or G2 as GROUP says. */

#include <stdlib.h>

#include "blst.h"
#include "contestant.h"

#define COEFFICIENT 48

#if GROUP == 1
#define THEIR(name) blst_p1##name
#define THEIR_HASH blst_hash_to_g1
#else
#define THEIR(name) blst_p2##name
#define THEIR_HASH blst_hash_to_g2
#endif

static THEIR() q;

/* blst writes the higher coefficient first. */
static void reorder(uint8_t *out, const uint8_t *in, size_t coordinates)
{
    for (size_t i = 0; i < coordinates * GROUP; i++) {
        memcpy(out + COEFFICIENT * i, in + COEFFICIENT * (i ^ (GROUP - 1)), COEFFICIENT);
    }
}

int prepare(const uint8_t *point)
{
    THEIR(_affine) affine;
    uint8_t bytes[2 * GROUP * COEFFICIENT];
    reorder(bytes, point + 1, 2);
    if (THEIR(_deserialize)(&affine, bytes) != BLST_SUCCESS) {
        return -1;
    }
    THEIR(_from_affine)(&q, &affine);
    return 0;
}

static int finish(uint8_t *out, const THEIR() *r, int encodes)
{
    uint8_t bytes[2 * GROUP * COEFFICIENT];
    memcpy(out, r, SCALAR);
    if (encodes) {
        THEIR(_serialize)(bytes, r);
        reorder(out, bytes, 1);
    }
    return 1;
}

CONTESTANT(mul)
{
    THEIR() r;
    uint8_t scalar[SCALAR];
    reverse(scalar, k, SCALAR);
    THEIR(_mult)(&r, &q, scalar, 255);
    return finish(out, &r, is_checked);
}

CONTESTANT(hash_to_point)
{
    THEIR() r;
    THEIR_HASH(&r, k, SCALAR, TAG, TAG_BYTES, NULL, 0);
    return finish(out, &r, is_checked);
}

static int sum(uint8_t *out, const uint8_t *k, size_t count, int is_checked)
{
    static uint8_t big_endian[LONG_SUM][SCALAR], scalars[LONG_SUM][SCALAR];
    static THEIR(_affine) points[LONG_SUM];
    static limb_t *scratch;
    THEIR() r = q;
    if (!scratch) {
        fill_scalars(big_endian);
        for (size_t i = 0; i < LONG_SUM; i++) {
            reverse(scalars[i], big_endian[i], SCALAR);
            THEIR(_to_affine)(&points[i], &r);
            THEIR(_add_or_double)(&r, &r, &q);
        }
        if (!(scratch = malloc(THEIR(s_mult_pippenger_scratch_sizeof)(LONG_SUM)))) {
            return 0;
        }
    }
    /* A list of one array and then NULL stands for that whole array. */
    const THEIR(_affine) *const all_points[2] = {points};
    const uint8_t *const all_scalars[2] = {scalars[0]};
    reverse(scalars[0], k, SCALAR);
    THEIR(s_mult_pippenger)(&r, all_points, count, all_scalars, 255, scratch);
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
