/* Debian's libsodium. */

#include <sodium.h>

#include "contestant.h"

static uint8_t peer[crypto_scalarmult_BYTES];
static eddsa_signer signers[SIGNERS];
static uint8_t pairs[SIGNERS][crypto_sign_SECRETKEYBYTES];

int prepare(const uint8_t *point)
{
    int failed = sodium_init() < 0 || crypto_scalarmult_base(peer, point) != 0;
    for (size_t i = 0; i < SIGNERS; i++) {
        signer_secret(signers[i].secret, i);
        failed = failed || crypto_sign_seed_keypair(signers[i].key, pairs[i], signers[i].secret) != 0
            || crypto_sign_detached(signers[i].signature, NULL, signers[i].secret, SCALAR, pairs[i]) != 0;
    }
    return failed;
}

CONTESTANT(x25519)
{
    return crypto_scalarmult(out, k, peer) == 0;
}

CONTESTANT(x25519_base)
{
    return crypto_scalarmult_base(out, k) == 0;
}

/* Its pair keeps the key, but not the hash of the secret. */
CONTESTANT(eddsa_sign)
{
    uint8_t signature[SIGNATURE];
    return answer_with_s(out, signature, crypto_sign_detached(signature, NULL, k, SCALAR, pairs[0]) == 0);
}

CONTESTANT(eddsa_verify)
{
    static size_t i;
    const eddsa_signer *who = &signers[i = (i + 1) % SIGNERS];
    return answer_with_s(out, who->signature, crypto_sign_verify_detached(who->signature, who->secret, SCALAR, who->key) == 0);
}
