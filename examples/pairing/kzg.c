/*
 * Commits to a polynomial f after Kate, Zaverucha and Goldberg, and checks an opening: a proof that f(z) = y.
 *
 * The setup has a secret s. The commitment is C = [f(s)]G1, and the proof is W = [q(s)]G1 for q = (f - y) / (X - z).
 */

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include <curve.h>

#define TERMS 4

typedef struct {
    uint8_t bytes[CURVE_SCALAR_BYTES]; /* big-endian */
} scalar;

typedef struct {
    curve_point powers[TERMS]; /* [s^i]G1 */
    curve_g2_point in_g2;      /* [s]G2 */
} setup;

static scalar small(uint8_t value)
{
    scalar k = {{0}};
    k.bytes[CURVE_SCALAR_BYTES - 1] = value;
    return k;
}

/* Whoever knows s can forge proofs. A real setup is made by many parties, so that nobody does. */
static int make_setup(setup *made)
{
    scalar s;
    if (getentropy(s.bytes, sizeof s.bytes) != 0) {
        return -1;
    }
    curve_point_generator(&made->powers[0]);
    for (size_t i = 1; i < TERMS; i++) {
        curve_mul(&made->powers[i], &made->powers[i - 1], s.bytes);
    }
    curve_g2_mul_base(&made->in_g2, s.bytes);
    return 0;
}

/* The coefficients are from the lowest degree up. */
static curve_point commit(const setup *given, const scalar *coefficients, size_t count)
{
    curve_point total, term;
    curve_point_identity(&total);
    for (size_t i = 0; i < count; i++) {
        curve_mul(&term, &given->powers[i], coefficients[i].bytes);
        curve_point_add(&total, &total, &term);
    }
    return total;
}

/* Horner's rule gives the coefficients of q on its way to y. */
static curve_point open_at(scalar *y, const setup *given, const scalar f[TERMS], scalar z)
{
    scalar q[TERMS - 1];
    *y = f[TERMS - 1];
    for (size_t i = TERMS - 1; i-- > 0;) {
        q[i] = *y;
        curve_scalar_mul(y->bytes, y->bytes, z.bytes);
        curve_scalar_add(y->bytes, y->bytes, f[i].bytes);
    }
    return commit(given, q, TERMS - 1);
}

/* f(s) - y = q(s) (s - z) holds if e([y]G1 - [z]W - C, G2) e(W, [s]G2) = 1. */
static int is_valid(const setup *given, const curve_point *commitment, scalar z, scalar y, const curve_point *proof)
{
    curve_point p[2], term;
    curve_g2_point q[2];
    curve_mul(&term, proof, z.bytes);
    curve_point_add(&term, &term, commitment);
    curve_point_negate(&term, &term);
    curve_mul_base(&p[0], y.bytes);
    curve_point_add(&p[0], &p[0], &term);
    curve_g2_point_generator(&q[0]);
    p[1] = *proof;
    q[1] = given->in_g2;
    return curve_pairing_verify(p, q, 2) == 0;
}

int main(void)
{
    const scalar f[TERMS] = {small(5), small(0), small(2), small(1)}, z = small(3); /* f = X^3 + 2 X^2 + 5 */
    setup given;
    scalar y;
    if (make_setup(&given) != 0) {
        perror("getentropy");
        return EXIT_FAILURE;
    }

    const curve_point commitment = commit(&given, f, TERMS), proof = open_at(&y, &given, f, z);
    if (!is_valid(&given, &commitment, z, y, &proof) || is_valid(&given, &commitment, z, small(51), &proof)) {
        fputs("the check gave a wrong answer\n", stderr);
        return EXIT_FAILURE;
    }
    printf("KZG: the opening shows that f(3) = %d, and does not pass for 51\n", y.bytes[CURVE_SCALAR_BYTES - 1]);
    return EXIT_SUCCESS;
}
