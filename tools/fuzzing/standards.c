/*
 * For libFuzzer, as parsers.c is: other libraries' encodings, keys in DER, signatures in batches, RFC 9496, recovery
 * and hashing. The first byte picks one, in the order of standards.py. ENCODINGS lists ENCODING(name, other form).
 */

#define _GNU_SOURCE

#include <stdlib.h>
#include <string.h>

#include "fuzzed.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())
#define SOIL(object) memset(&(object), 0xa5, sizeof(object)) /* so that an output which is not written shows */
#define ROOM 512
#define MOST_SIGNATURES 4

static const uint8_t ZEROS[ROOM];

/* With nothing after it, so that ASan sees a read past its end. */
static uint8_t *copied(const uint8_t *in, size_t len)
{
    return memcpy(malloc(len), in, len);
}

static void require_in_subgroup(const fuzzed_point *p)
{
    uint8_t out[FUZZED_POINT_BYTES];
    fuzzed_point again;
    REQUIRE(fuzzed_point_decode(&again, out, fuzzed_point_encode(out, p)) == 0 && fuzzed_point_equal(p, &again));
}

typedef int decoder(fuzzed_point *, const uint8_t *, size_t);
typedef size_t encoder(uint8_t *, const fuzzed_point *);

static int writes(encoder *encode, const fuzzed_point *p, const uint8_t *in, size_t len)
{
    uint8_t out[ROOM];
    return encode(out, p) == len && memcmp(out, in, len) == 0;
}

static void encoding(const uint8_t *in, size_t len, decoder *decode, encoder *encode, encoder *other_form)
{
    fuzzed_point p;
    SOIL(p);
    const int status = decode(&p, in, len);
    if (status == 0) {
        REQUIRE(writes(encode, &p, in, len) || writes(other_form, &p, in, len));
    } else {
        REQUIRE(status < 0 && fuzzed_point_is_identity(&p));
    }
    require_in_subgroup(&p);
}

static void encodings(const uint8_t *in, size_t len)
{
#define ENCODING(name, form) encoding(in, len, fuzzed_point_decode_##name, fuzzed_point_encode_##name, fuzzed_point_encode_##form);
    ENCODINGS
}

#if defined(FUZZED_SEC1_BYTES)
#define SECRET_BYTES FUZZED_SCALAR_BYTES
#elif defined(FUZZED_EDDSA_KEY_BYTES)
#define SECRET_BYTES FUZZED_EDDSA_KEY_BYTES
#else
#define SECRET_BYTES FUZZED_FIELD_BYTES
#endif

static void public_key(const uint8_t *in, size_t len)
{
#if defined(FUZZED_SEC1_BYTES)
    const size_t size = FUZZED_COMPRESSED_BYTES, shorter = FUZZED_POINT_BYTES - size;
    fuzzed_point key;
    SOIL(key);
    const int status = fuzzed_public_key_from_der(&key, in, len);
    REQUIRE(status <= 0 && fuzzed_point_is_identity(&key) == (status < 0));
    if (status == 0 && !writes(fuzzed_public_key_to_der, &key, in, len)) {
        REQUIRE(len + shorter == FUZZED_PUBLIC_KEY_DER_BYTES && in[1] == len - 2);
        REQUIRE(writes(fuzzed_point_encode_compressed, &key, in + len - size, size));
    }
    require_in_subgroup(&key);
#elif defined(FUZZED_PKCS8_BYTES)
    uint8_t key[SECRET_BYTES], out[FUZZED_PUBLIC_KEY_DER_BYTES];
    SOIL(key);
    const int status = fuzzed_public_key_from_der(key, in, len);
    if (status == 0) {
        REQUIRE(fuzzed_public_key_to_der(out, key) == len && memcmp(out, in, len) == 0);
    } else {
        REQUIRE(status < 0 && memcmp(key, ZEROS, sizeof key) == 0);
    }
#endif
}

/* A secret has several files, so only the secret must come back. */
static void private_key(const uint8_t *in, size_t len)
{
#ifdef FUZZED_PKCS8_BYTES
    uint8_t k[SECRET_BYTES], again[SECRET_BYTES], out[ROOM];
    SOIL(k);
    const int status = fuzzed_private_key_from_der(k, in, len);
    if (status != 0) {
        REQUIRE(status < 0 && memcmp(k, ZEROS, sizeof k) == 0);
        return;
    }
    REQUIRE(memmem(in, len, k, sizeof k));
    REQUIRE(fuzzed_private_key_from_der(again, out, fuzzed_private_key_to_pkcs8(out, k)) == 0 && memcmp(k, again, sizeof k) == 0);
#ifdef FUZZED_SEC1_BYTES
    REQUIRE(fuzzed_private_key_from_der(again, out, fuzzed_private_key_to_sec1(out, k)) == 0 && memcmp(k, again, sizeof k) == 0);
#endif
    uint8_t *longer = memcpy(calloc(len + 1, 1), in, len), *shorter = copied(in, len - 1);
    REQUIRE(fuzzed_private_key_from_der(k, longer, len + 1) < 0 && fuzzed_private_key_from_der(k, shorter, len - 1) < 0);
    free(longer);
    free(shorter);
#endif
}

typedef struct {
    size_t signature_bytes, key_bytes;
    int (*single)(const uint8_t *, const uint8_t *, const uint8_t *, size_t);
    int (*batch)(const uint8_t *, const uint8_t *, const uint8_t *const *, const size_t *, size_t, void *);
} scheme;

/*
 * Each record is a signature, a key, a byte for the length, and the message. The batch must give the verdict that
 * they give one by one. Returns a bit for each that is valid.
 */
static unsigned signatures(const scheme *s, const uint8_t *in, size_t len)
{
    uint8_t sigs[MOST_SIGNATURES * ROOM], keys[MOST_SIGNATURES * ROOM], *messages[MOST_SIGNATURES];
    size_t lengths[MOST_SIGNATURES], count = 0;
    const size_t head = s->signature_bytes + s->key_bytes + 1;
    unsigned valid = 0;
    for (; count < MOST_SIGNATURES && len >= head; count++) {
        const size_t length = lengths[count] = in[head - 1] < len - head ? in[head - 1] : len - head;
        memcpy(sigs + count * s->signature_bytes, in, s->signature_bytes);
        memcpy(keys + count * s->key_bytes, in + s->signature_bytes, s->key_bytes);
        messages[count] = copied(in + head, length);
        const int status = s->single(in, in + s->signature_bytes, messages[count], length);
        REQUIRE(status <= 0);
        valid |= (unsigned)(status == 0) << count;
        in += head + length;
        len -= head + length;
    }
#ifdef HAS_BATCH_VERIFY
    uint8_t *scratch = malloc(1 + fuzzed_batch_verify_scratch_bytes(count));
    const int status = s->batch(sigs, keys, (const uint8_t *const *)messages, lengths, count, scratch + 1);
    REQUIRE(valid + 1 == 1u << count ? status == 0 : status < 0);
    free(scratch);
#endif
    while (count) {
        free(messages[--count]);
    }
    return valid;
}

static void eddsa(const uint8_t *in, size_t len)
{
#ifdef FUZZED_EDDSA_BYTES
    static const scheme STRICT = {FUZZED_EDDSA_BYTES, FUZZED_EDDSA_KEY_BYTES, fuzzed_eddsa_verify, fuzzed_eddsa_batch_verify},
        LENIENT = {FUZZED_EDDSA_BYTES, FUZZED_EDDSA_KEY_BYTES, fuzzed_eddsa_zip215_verify, fuzzed_eddsa_zip215_batch_verify};
    const unsigned valid = signatures(&STRICT, in, len);
    REQUIRE((valid & ~signatures(&LENIENT, in, len)) == 0);

    /* No seed has a context or a prehash, so to accept one would be a forgery. */
    const size_t head = FUZZED_EDDSA_BYTES + FUZZED_EDDSA_KEY_BYTES + 1;
    if (len > head) {
        const uint8_t *key = in + FUZZED_EDDSA_BYTES, *rest = in + head;
        REQUIRE(len % 2 ? fuzzed_eddsa_context_verify(in, key, rest, len - head, rest, len - head) < 0
                        : fuzzed_eddsa_prehashed_verify(in, key, ZEROS, rest, len - head) < 0);
    }
#endif
}

static void schnorr(const uint8_t *in, size_t len)
{
#ifdef FUZZED_SCHNORR_BYTES
    signatures(&(scheme){FUZZED_SCHNORR_BYTES, FUZZED_COMPRESSED_BYTES, fuzzed_schnorr_verify, fuzzed_schnorr_batch_verify}, in, len);
#endif
}

static void bip340(const uint8_t *in, size_t len)
{
#ifdef HAS_BIP340
    signatures(&(scheme){64, 32, fuzzed_bip340_verify, fuzzed_bip340_batch_verify}, in, len);
#endif
}

static void ristretto(const uint8_t *in, size_t len)
{
#ifdef FUZZED_RISTRETTO_BYTES
    uint8_t out[FUZZED_RISTRETTO_BYTES];
    fuzzed_ristretto element, again;
    fuzzed_point p;
    SOIL(element);
    if (len >= FUZZED_RISTRETTO_UNIFORM_BYTES) {
        fuzzed_ristretto_from_uniform(&element, in + len - FUZZED_RISTRETTO_UNIFORM_BYTES);
        fuzzed_ristretto_encode(out, &element);
    } else if (len >= sizeof out) {
        const int status = fuzzed_ristretto_decode(&element, in += len - sizeof out);
        fuzzed_ristretto_encode(out, &element);
        REQUIRE(status <= 0 && memcmp(out, status == 0 ? in : ZEROS, sizeof out) == 0);
    } else {
        return;
    }
    REQUIRE(fuzzed_ristretto_decode(&again, out) == 0 && fuzzed_ristretto_equal(&element, &again));
    fuzzed_ristretto_to_point(&p, &element);
    require_in_subgroup(&p);
    fuzzed_ristretto_from_point(&again, &p);
    REQUIRE(fuzzed_ristretto_equal(&element, &again));
#endif
}

/* A signature, a byte for its id, and the digest. */
static void recovery(const uint8_t *in, size_t len)
{
#ifdef HAS_ECDSA_RECOVERY
    const size_t head = 2 * FUZZED_SCALAR_BYTES + 1;
    fuzzed_point key;
    SOIL(key);
    if (len >= head) {
        const int id = (int8_t)in[head - 1], status = fuzzed_ecdsa_recover(&key, in, id, in + head, len - head);
        REQUIRE(status <= 0 && fuzzed_point_is_identity(&key) == (status < 0));
        REQUIRE(status < 0 || (id >= 0 && id < 4 && fuzzed_ecdsa_verify(in, &key, in + head, len - head) == 0));
        require_in_subgroup(&key);
    }
#endif
}

/* An element for the map, or else any bytes as both the message and the tag. */
static void hashing(const uint8_t *in, size_t len)
{
#ifdef HAS_HASH_TO_CURVE
    fuzzed_point p;
    fuzzed_fe u;
    SOIL(p);
    if (len == FUZZED_FIELD_BYTES && fuzzed_fe_decode(&u, in) == 0) {
        fuzzed_map_to_point(&p, &u);
    } else {
        const int status = fuzzed_hash_to_point(&p, in, len, in, len);
        REQUIRE(len ? status == 0 : status < 0 && fuzzed_point_is_identity(&p));
    }
    require_in_subgroup(&p);
#endif
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const PARSERS[])(const uint8_t *, size_t) = {
        encodings, public_key, private_key, eddsa, schnorr, bip340, ristretto, recovery, hashing,
    };
    if (size > 0 && data[0] < sizeof PARSERS / sizeof PARSERS[0]) {
        PARSERS[data[0]](data + 1, size - 1);
    }
    return 0;
}
