/* Ed25519 from s2n-bignum's parts. It has no SHA-512, so that is OpenSSL's assembly. Its words are little-endian. */

#define OPENSSL_SUPPRESS_DEPRECATED

#include <openssl/sha.h>

#include "contestant.h"
#include "s2n-bignum.h"

typedef struct {
    uint64_t scalar[4];
    uint8_t prefix[SCALAR], key[SCALAR];
} pair;

static eddsa_signer signers[SIGNERS];
static pair first_pair;

/* r = the hash of two or three strings of 32 bytes, modulo the order. */
static void hash_to_scalar(uint64_t r[4], const uint8_t *a, const uint8_t *b, const uint8_t *c)
{
    SHA512_CTX state;
    uint64_t digest[8];
    SHA512_Init(&state);
    SHA512_Update(&state, a, SCALAR);
    SHA512_Update(&state, b, SCALAR);
    SHA512_Update(&state, c, c ? SCALAR : 0);
    SHA512_Final((uint8_t *)digest, &state);
    bignum_mod_n25519(r, 8, digest);
}

static void encode_multiple(uint8_t out[SCALAR], const uint64_t scalar[4])
{
    uint64_t point[8];
    edwards25519_scalarmulbase(point, scalar);
    edwards25519_encode(out, point);
}

static void expand(pair *r, const uint8_t secret[SCALAR])
{
    uint8_t digest[2 * SCALAR];
    SHA512(secret, SCALAR, digest);
    digest[0] &= 0xf8;
    digest[31] = (digest[31] & 0x3f) | 0x40;
    memcpy(r->scalar, digest, SCALAR);
    memcpy(r->prefix, digest + SCALAR, SCALAR);
    encode_multiple(r->key, r->scalar);
}

static void sign(uint8_t signature[SIGNATURE], const pair *who, const uint8_t message[SCALAR])
{
    uint64_t nonce[4], challenge[4], s[4];
    hash_to_scalar(nonce, who->prefix, message, NULL);
    encode_multiple(signature, nonce);
    hash_to_scalar(challenge, signature, who->key, message);
    bignum_madd_n25519(s, challenge, who->scalar, nonce);
    memcpy(signature + SCALAR, s, SCALAR);
}

static int verifies(const eddsa_signer *who)
{
    uint64_t key[8], s[4], reduced[4], challenge[4], r[8];
    uint8_t encoded[SCALAR];
    memcpy(s, who->signature + SCALAR, SCALAR);
    bignum_mod_n25519_4(reduced, s);
    if (memcmp(s, reduced, SCALAR) != 0 || edwards25519_decode(key, who->key) != 0) {
        return 0;
    }
    hash_to_scalar(challenge, who->signature, who->key, who->secret);
    bignum_neg_p25519(key, key);
    edwards25519_scalarmuldouble(r, challenge, key, s);
    edwards25519_encode(encoded, r);
    return memcmp(encoded, who->signature, SCALAR) == 0;
}

int prepare(const uint8_t *point __attribute__((unused)))
{
    for (size_t i = 0; i < SIGNERS; i++) {
        pair own;
        signer_secret(signers[i].secret, i);
        expand(&own, signers[i].secret);
        memcpy(signers[i].key, own.key, SCALAR);
        sign(signers[i].signature, &own, signers[i].secret);
    }
    expand(&first_pair, signers[0].secret);
    return 0;
}

CONTESTANT(eddsa_sign)
{
    uint8_t signature[SIGNATURE];
    sign(signature, &first_pair, k);
    return answer_with_s(out, signature, 1);
}

CONTESTANT(eddsa_verify)
{
    static size_t i;
    i = (i + 1) % SIGNERS;
    return answer_with_s(out, signers[i].signature, verifies(&signers[i]));
}
