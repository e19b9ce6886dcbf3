/*
 * Times functions of generated libraries side by side.
 *
 *     compare ROUNDS LIBRARY.so PREFIX FUNCTION SCALAR_BYTES POINT_STRUCT_BYTES ...
 *
 * FUNCTION is a public name without the prefix, or point_decode_compressed.
 * After a slash it has the cores for mul_parallel and mul_parallel_vartime, and the points for msm_vartime.
 * Each round times one short batch of every subject,
 * so all see the same state of the machine. A line for each gives the least and the median nanoseconds of a
 * call, or of a point for msm_vartime, and the bytes of scratch memory.
 */

#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ARGUMENTS 5
#define BATCH_NANOSECONDS 1e6
#define OPAQUE_BYTES 65536 /* more than any point, pool or prepared key */
#define SCALARS 512        /* more than a branch predictor can learn */
#define SIGNATURES 64
#define SIGNATURE_ROOM (OPAQUE_BYTES / SIGNATURES)
#define MESSAGE_BYTES 32

typedef void (*function)(void);
typedef void (*unary)(void *);
typedef void (*binary)(void *, const void *);
typedef void (*ternary)(void *, const void *, const void *);
typedef void (*quaternary)(void *, const void *, const void *, const void *);

typedef struct {
    void *library;
    const char *prefix;
    char name[64];
    function call;
    size_t number, scalar_bytes, point_bytes, encoded_bytes, scratch_bytes, calls, next;
    uint8_t *points, *scalars, *result, *encoded, *extra;
    double *times;
} subject;

static void fail(const char *problem, const char *detail)
{
    fprintf(stderr, "compare: %s %s\n", problem, detail);
    exit(2);
}

static void *allocate(size_t bytes)
{
    void *memory = calloc(bytes, 1);
    if (!memory) {
        fail("out of", "memory");
    }
    return memory;
}

static function find(const subject *s, const char *name)
{
    char symbol[160];
    snprintf(symbol, sizeof symbol, "%s_%s", s->prefix, name);
    void *address = dlsym(s->library, symbol);
    function found;
    if (!address) {
        fail("there is no", symbol);
    }
    memcpy(&found, &address, sizeof found);
    return found;
}

static int is(const subject *s, const char *start)
{
    return strncmp(s->name, start, strlen(start)) == 0;
}

/* Valid ones, each of a message of its own, with their key in `encoded`. */
static void prepare_signatures(subject *s)
{
    const int is_eddsa = is(s, "eddsa");
    const function sign = find(s, is_eddsa ? "eddsa_sign" : "schnorr_sign");
    ((int (*)(void *, const void *))find(s, is_eddsa ? "eddsa_keypair_create" : "keypair_create"))(s->result, s->scalars);
    if (is_eddsa) {
        ((binary)find(s, "eddsa_key"))(s->encoded, s->result);
    } else {
        memcpy(s->encoded, s->result + s->scalar_bytes, SIGNATURE_ROOM); /* The key follows the secret. */
    }
    for (size_t i = 0; i < SIGNATURES; i++) {
        uint8_t *const signature = s->extra + i * SIGNATURE_ROOM, *const message = s->scalars + i;
        if (is_eddsa) {
            ((int (*)(void *, const void *, const void *, size_t))sign)(signature, s->result, message, MESSAGE_BYTES);
        } else {
            ((int (*)(void *, const void *, const void *, size_t, const void *))sign)(
                signature, s->result, message, MESSAGE_BYTES, NULL);
        }
        if (((int (*)(const void *, const void *, const void *, size_t))s->call)(signature, s->encoded, message, MESSAGE_BYTES)) {
            fail("a signature is refused by", s->name);
        }
    }
}

static void prepare(subject *s, char **arguments)
{
    static uint64_t state;
    if (!(s->library = dlopen(arguments[0], RTLD_NOW | RTLD_LOCAL))) {
        fail("cannot load", dlerror());
    }
    s->prefix = arguments[1];
    s->number = 1;
    sscanf(arguments[2], "%63[^/]/%zu", s->name, &s->number);
    s->scalar_bytes = strtoul(arguments[3], NULL, 10);
    s->point_bytes = strtoul(arguments[4], NULL, 10);
    s->call = find(s, is(s, "point_decode") ? "point_decode" : s->name);

    const size_t points = is(s, "msm") ? s->number : 1, bytes = (points + SCALARS + 2) * s->scalar_bytes;
    s->scalars = allocate(bytes);
    for (size_t i = 0; i < bytes; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        s->scalars[i] = (uint8_t)(state >> 56);
    }
    s->points = allocate(points * s->point_bytes);
    s->result = allocate(OPAQUE_BYTES);
    s->encoded = allocate(OPAQUE_BYTES);
    const binary mul_base = (binary)find(s, "mul_base");
    const ternary add = (ternary)find(s, "point_add");
    mul_base(s->result, s->scalars + bytes - s->scalar_bytes);
    mul_base(s->points, s->scalars + bytes - 2 * s->scalar_bytes);
    for (uint8_t *p = s->points + s->point_bytes; p < s->points + points * s->point_bytes; p += s->point_bytes) {
        add(p, p - s->point_bytes, p - s->point_bytes);
        add(p, p, s->result);
    }
    const function encode = find(s, is(s, "point_decode_compressed") ? "point_encode_compressed" : "point_encode");
    s->encoded_bytes = ((size_t(*)(void *, const void *))encode)(s->encoded, s->points);
    s->scratch_bytes = is(s, "msm") ? ((size_t(*)(size_t))find(s, "msm_scratch_bytes"))(points) : 0;
    s->extra = allocate(OPAQUE_BYTES + s->scratch_bytes);
    if (is(s, "schnorr") || is(s, "eddsa")) {
        prepare_signatures(s);
    }
    if (is(s, "mul2_prepared")) {
        ((binary)find(s, "key_prepare_vartime"))(s->extra, s->points);
    }
    if (is(s, "mul_parallel") && ((int (*)(void *, unsigned))find(s, "pool_start"))(s->extra, (unsigned)s->number)) {
        fail("cannot start the pool for", arguments[2]);
    }
}

static void run(subject *s, size_t calls)
{
    const int is_msm = is(s, "msm"), is_parallel = is(s, "mul_parallel"), is_base = is(s, "mul_base") || is(s, "eac_mul_base");
    const int is_double = is(s, "mul2"), is_prepared = is(s, "mul2_prepared");
    const int is_agreement = is(s, "ecdh") || is(s, "eac_ecdh"), is_encoding = is(s, "point_encode");
    const int is_doubling = is(s, "point_double"), is_addition = is(s, "point_add");
    const int is_check = is(s, "mul2_verify"), is_enlarged = is(s, "mul2_enlarged");
    const int is_signature = is(s, "schnorr") || is(s, "eddsa"), is_decoding = is(s, "point_decode");
    for (size_t i = 0; i < calls; i++) {
        const uint8_t *k = s->scalars + s->next++ % SCALARS * s->scalar_bytes;
        if (is_msm) {
            ((void (*)(void *, void *, const void *, size_t, void *))s->call)(s->result, s->points, k, s->number, s->extra);
        } else if (is_parallel) {
            ((quaternary)s->call)(s->result, s->points, k, s->extra);
        } else if (is_base) {
            ((binary)s->call)(s->result, k);
        } else if (is_doubling) {
            ((binary)s->call)(s->result, s->result);
        } else if (is_addition) {
            ((ternary)s->call)(s->result, s->result, s->points);
        } else if (is_check) {
            /* The time does not depend on the verdict, nor on whether a key's two points belong together. */
            ((int (*)(const void *, const void *, const void *, const void *))s->call)(
                k, s->points, k + s->scalar_bytes, s->result);
        } else if (is_enlarged) {
            ((int (*)(const void *, const void *, const void *, const void *, const void *))s->call)(
                k, s->points, s->points, k + s->scalar_bytes, s->result);
        } else if (is_signature) {
            ((int (*)(const void *, const void *, const void *, size_t))s->call)(
                s->extra + s->next % SIGNATURES * SIGNATURE_ROOM, s->encoded, s->scalars + s->next % SIGNATURES, MESSAGE_BYTES);
        } else if (is_decoding) {
            ((int (*)(void *, const void *, size_t))s->call)(s->result, s->encoded, s->encoded_bytes);
        } else if (is_encoding) {
            ((size_t(*)(void *, const void *))s->call)(s->result, s->points);
        } else if (is_double) {
            ((quaternary)s->call)(s->result, k, is_prepared ? s->extra : s->points, k + s->scalar_bytes);
        } else if (is_agreement) {
            ((int (*)(void *, const void *, const void *, size_t))s->call)(s->result, k, s->encoded, s->encoded_bytes);
        } else {
            ((ternary)s->call)(s->result, s->points, k);
        }
    }
}

static double nanoseconds_for(subject *s, size_t calls)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run(s, calls);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return 1e9 * (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec);
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

int main(int argc, char **argv)
{
    if (argc < 2 + ARGUMENTS || (argc - 2) % ARGUMENTS || atoi(argv[1]) < 1) {
        fail("usage:", "compare ROUNDS LIBRARY.so PREFIX FUNCTION SCALAR_BYTES POINT_STRUCT_BYTES ...");
    }
    const size_t rounds = (size_t)atoi(argv[1]), count = (size_t)(argc - 2) / ARGUMENTS;
    subject *subjects = allocate(count * sizeof *subjects);
    for (subject *s = subjects; s < subjects + count; s++) {
        prepare(s, argv + 2 + ARGUMENTS * (s - subjects));
        s->times = allocate(rounds * sizeof *s->times);
        s->calls = 1;
        while (nanoseconds_for(s, s->calls) < BATCH_NANOSECONDS || nanoseconds_for(s, s->calls) < BATCH_NANOSECONDS) {
            s->calls *= 2;
        }
    }
    for (size_t round = 0; round < rounds; round++) {
        for (subject *s = subjects; s < subjects + count; s++) {
            /* This fills the caches and wakes the pool, unless one call is a whole batch. */
            run(s, s->calls / 4);
            s->times[round] = nanoseconds_for(s, s->calls) / (double)(s->calls * (is(s, "msm") ? s->number : 1));
        }
    }
    for (subject *s = subjects; s < subjects + count; s++) {
        qsort(s->times, rounds, sizeof *s->times, ascending);
        printf("%.1f %.1f %zu\n", s->times[0], s->times[rounds / 2], s->scratch_bytes);
        if (is(s, "mul_parallel")) {
            ((unary)find(s, "pool_stop"))(s->extra);
        }
    }
    return 0;
}
