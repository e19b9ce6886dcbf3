# make        generates a library for Ed25519, and builds `sign` with it
# make check  signs a file with a key from OpenSSL, which then verifies the signature

CFLAGS ?= -O2 -Wall -Wextra

sign: sign.c ed25519/libcs_ed25519.a
	$(CC) $(CFLAGS) -Ied25519/include -o $@ $^

ed25519/libcs_ed25519.a: Makefile
	curvesmith generate Ed25519 --set 'features=[eddsa]' -o ed25519
	$(MAKE) -C ed25519 libcs_ed25519.a

.PHONY: check
check: sign
	openssl genpkey -algorithm Ed25519 -outform DER -out key.der
	openssl pkey -inform DER -in key.der -pubout -out public.pem
	./sign key.der sign.c signature
	openssl pkeyutl -verify -rawin -pubin -inkey public.pem -in sign.c -sigfile signature
