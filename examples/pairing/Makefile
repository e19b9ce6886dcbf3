# make        generates a library for BLS12-381, and builds both programs with it
# make check  runs them

CFLAGS ?= -O2 -Wall -Wextra
LIBRARY := curve/libcurve.a

all: aggregate kzg

aggregate kzg: %: %.c $(LIBRARY)
	$(CC) $(CFLAGS) -Icurve/include -o $@ $^

$(LIBRARY): Makefile
	curvesmith generate BLS12-381 --set prefix=curve --set 'features=[bls]' --set base_table=0 -o curve
	$(MAKE) -C curve libcurve.a

.PHONY: all check
check: all
	./aggregate
	./kzg
