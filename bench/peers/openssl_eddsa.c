/* Debian's OpenSSL, on Ed25519. Its pair keeps the key, but not the hash of the secret. */

#include <openssl/evp.h>

#include "contestant.h"

static eddsa_signer signers[SIGNERS];
static EVP_PKEY *pairs[SIGNERS];
static EVP_MD_CTX *context;

static int sign(uint8_t signature[SIGNATURE], EVP_PKEY *pair, const uint8_t message[SCALAR])
{
    size_t length = SIGNATURE;
    return EVP_MD_CTX_reset(context) && EVP_DigestSignInit(context, NULL, NULL, NULL, pair) == 1
        && EVP_DigestSign(context, signature, &length, message, SCALAR) == 1;
}

int prepare(const uint8_t *point __attribute__((unused)))
{
    int is_ready = (context = EVP_MD_CTX_new()) != NULL;
    for (size_t i = 0; is_ready && i < SIGNERS; i++) {
        size_t length = SCALAR;
        signer_secret(signers[i].secret, i);
        is_ready = (pairs[i] = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, signers[i].secret, SCALAR))
            && EVP_PKEY_get_raw_public_key(pairs[i], signers[i].key, &length)
            && sign(signers[i].signature, pairs[i], signers[i].secret);
    }
    return !is_ready;
}

CONTESTANT(eddsa_sign)
{
    uint8_t signature[SIGNATURE];
    return answer_with_s(out, signature, sign(signature, pairs[0], k));
}

CONTESTANT(eddsa_verify)
{
    static size_t i;
    const eddsa_signer *who = &signers[i = (i + 1) % SIGNERS];
    EVP_PKEY *key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, who->key, SCALAR);
    const int is_valid = key && EVP_MD_CTX_reset(context) && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1
        && EVP_DigestVerify(context, who->signature, SIGNATURE, who->secret, SCALAR) == 1;
    EVP_PKEY_free(key);
    return answer_with_s(out, who->signature, is_valid);
}
