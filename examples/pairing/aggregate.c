/* Three validators sign one block, and their signatures are verified as one. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include <curve.h>

#define VALIDATORS 3
#define TEXT(string) (const uint8_t *)string, sizeof string - 1
#define SIGNATURE_TAG TEXT("BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_")
#define PROOF_TAG TEXT("BLS_POP_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_")

static void require(int status, const char *step)
{
    if (status != 0) {
        fprintf(stderr, "%s failed\n", step);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    uint8_t keys[VALIDATORS][CURVE_BLS_KEY_BYTES], signatures[VALIDATORS][CURVE_BLS_BYTES], aggregate[CURVE_BLS_BYTES];

    for (size_t i = 0; i < VALIDATORS; i++) {
        uint8_t material[32], secret[CURVE_SCALAR_BYTES], proof[CURVE_BLS_BYTES];
        require(getentropy(material, sizeof material), "getentropy");
        require(curve_bls_keygen(secret, material, sizeof material, NULL, 0, NULL, 0), "key generation");
        require(curve_bls_key(keys[i], secret), "key generation");

        /* A key is admitted only with a proof of possession. Else it could be chosen to cancel the others. */
        require(curve_bls_prove_possession(proof, secret, PROOF_TAG), "proving possession");
        require(curve_bls_possession_verify(proof, keys[i], PROOF_TAG), "the proof of possession");

        require(curve_bls_sign(signatures[i], secret, TEXT("block 1"), SIGNATURE_TAG), "signing");
    }

    const uint8_t *all_keys = (const uint8_t *)keys;
    require(curve_bls_aggregate(aggregate, (const uint8_t *)signatures, VALIDATORS), "aggregation");
    require(curve_bls_fast_aggregate_verify(aggregate, all_keys, VALIDATORS, TEXT("block 1"), SIGNATURE_TAG), "verification");
    require(!curve_bls_fast_aggregate_verify(aggregate, all_keys, VALIDATORS, TEXT("block 2"), SIGNATURE_TAG),
        "refusing another block");

    puts("BLS: the aggregate is valid for its block, and not for another");
    return EXIT_SUCCESS;
}
