/*
 * Makes one statement of a library a function that compare.c can time. SOURCE is included for its private names.
 * probes.py defines these macros.
 */

#include SOURCE

void PROBE(void *result, const void *given, const uint8_t *k);

/* The statement changes `result` in place, so each repeat waits for the last. `given` is a point. */
void PROBE(void *result, const void *given, const uint8_t *k)
{
    (void)given;
    (void)k;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        STATEMENT;
        __asm__ volatile("" : : "r"(result) : "memory");
    }
}
