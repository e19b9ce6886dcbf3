/* What bench/peers/race.c calls in each shared object. */

#include <stdint.h>
#include <string.h>

#define SCALAR 32 /* bytes, big-endian; the first is always 0, so that every peer accepts it */
#define ANSWER 96

/* Takes the other party's point as 0x04, x, y. A peer on a curve that is not ours makes its own. */
int prepare(const uint8_t *point);

/*
 * Works on the scalar k, or on the two at k. Writes bytes that depend on the result, and with `is_checked` they
 * are its x as our libraries encode it. Returns the number of results, or 0 on failure.
 */
#define CONTESTANT(name) \
    int name(uint8_t out[ANSWER], const uint8_t k[2 * SCALAR], int is_checked __attribute__((unused)))

/* Verification goes round this many keys and signatures: too many for a branch predictor to learn. */
#define SIGNERS 512
#define BLS_SIGNERS 16 /* There nothing branches on a key or a signature. */

static inline void signer_secret(uint8_t out[SCALAR], size_t index)
{
    memset(out, 0x5a, SCALAR);
    memcpy(out + 1, &index, sizeof index);
}

/*
 * In EdDSA each signer signs its own secret, and verification starts from the encoded key. Signing starts from as
 * much of the first signer's key as the library lets a user keep, and signs k. The answer is S, which depends on R.
 */
#define SIGNATURE 64
#define SIGNATURE_BATCH 64

typedef struct {
    uint8_t secret[SCALAR], key[SCALAR], signature[SIGNATURE];
} eddsa_signer;

static inline int answer_with_s(uint8_t *out, const uint8_t signature[SIGNATURE], int results)
{
    memcpy(out, signature + SCALAR, SCALAR);
    return results;
}

/* Hashing to a curve takes k as its message, and this tag. */
static const uint8_t TAG[] = "CURVESMITH-V01-CS01-with-the-suite-of-this-curve";
#define TAG_BYTES (sizeof TAG - 1)

/* A scalar of any length. A longer one repeats k, and a shorter one leaves out its start. */
static inline void widen(uint8_t *out, size_t bytes, const uint8_t k[SCALAR])
{
    for (size_t i = 0; i < bytes; i++) {
        out[i] = bytes < SCALAR ? k[SCALAR - bytes + i] : k[i % SCALAR];
    }
}

/* A sum of n products has the points q, 2q, ..., nq. Its first scalar is k, and the others are these, of 254 bits. */
#define SHORT_SUM 4096
#define LONG_SUM 65536

static inline void fill_scalars(uint8_t scalars[LONG_SUM][SCALAR])
{
    uint64_t state = 1;
    for (size_t i = 0; i < LONG_SUM * SCALAR; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        scalars[i / SCALAR][i % SCALAR] = (uint8_t)(state >> (i % SCALAR ? 56 : 58));
    }
}

static inline void reverse(void *out, const void *in, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++) {
        ((uint8_t *)out)[i] = ((const uint8_t *)in)[bytes - 1 - i];
    }
}
