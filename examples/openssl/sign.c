/*
 * sign KEY FILE SIGNATURE
 *
 * Signs a file with an Ed25519 key in DER. The Makefile has OpenSSL's commands to make one and to verify. For a key
 * in PEM, run `openssl pkey -in key.pem -outform DER -out key.der` first.
 */

#define _DEFAULT_SOURCE /* for explicit_bzero */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cs_ed25519.h>

#define MOST_KEY_FILE_BYTES 1024

static void fail(const char *path, const char *problem)
{
    fprintf(stderr, "sign: %s: %s\n", path, problem);
    exit(EXIT_FAILURE);
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        fail(path, strerror(errno));
    }
    return file;
}

static void close_file(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0) {
        fail(path, strerror(errno));
    }
}

/* The caller frees it. Pure EdDSA reads its message twice, so all of it must be in memory, and must not change. */
static uint8_t *read_message(size_t *length, const char *path)
{
    FILE *file = open_file(path, "rb");
    uint8_t *message = NULL;
    size_t room = 0;
    for (*length = 0; *length == room; *length += fread(message + *length, 1, room - *length, file)) {
        if (room > SIZE_MAX / 4 || !(message = realloc(message, room = 2 * room + 4096))) {
            fail(path, "too large for memory");
        }
    }
    close_file(file, path);
    return message;
}

static void load_key(cs_ed25519_eddsa_keypair *pair, const char *path)
{
    uint8_t der[MOST_KEY_FILE_BYTES], secret[CS_ED25519_EDDSA_KEY_BYTES];
    FILE *file = open_file(path, "rb");
    setbuf(file, NULL); /* A buffer would keep a copy of the key. */
    const size_t length = fread(der, 1, sizeof der, file);
    close_file(file, path);
    const int is_key = cs_ed25519_private_key_from_der(secret, der, length) == 0
        && cs_ed25519_eddsa_keypair_create(pair, secret) == 0;
    explicit_bzero(der, sizeof der);
    explicit_bzero(secret, sizeof secret);
    if (!is_key) {
        fail(path, "not a private key of Ed25519, in DER and without encryption");
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: sign KEY FILE SIGNATURE\n", stderr);
        return EXIT_FAILURE;
    }
    size_t length;
    uint8_t *message = read_message(&length, argv[2]), signature[CS_ED25519_EDDSA_BYTES];

    cs_ed25519_eddsa_keypair pair;
    load_key(&pair, argv[1]);
    const int status = cs_ed25519_eddsa_sign(signature, &pair, message, length);
    explicit_bzero(&pair, sizeof pair);
    free(message);
    if (status != 0) {
        fail(argv[1], "cannot sign with this key");
    }

    FILE *out = open_file(argv[3], "wb");
    fwrite(signature, 1, sizeof signature, out);
    close_file(out, argv[3]);
    return EXIT_SUCCESS;
}
