"""The pool of threads: under ThreadSanitizer, on one core, and asleep."""

import os
import platform
import subprocess

import pytest

from curvesmith.emit.folder import install
from support import (
    HOST,
    grouped,
    make,
    need_program,
    need_to_link,
    plan_of,
    replace_once,
    shipped_files,
    spec_text,
    write_library,
)

# With pauses between its calls, so that workers are found spinning, falling asleep and asleep.
PROGRAM = r"""
#define _POSIX_C_SOURCE 200809L
#include <time.h>
#include "PREFIX_parallel.h"

static int is_asleep(PREFIX_pool *pool, unsigned cores)
{
    for (int i = 0; i < 20000 && __atomic_load_n(&pool->sleepers, __ATOMIC_SEQ_CST) != cores - 1; i++) {
        nanosleep(&(struct timespec){0, 1000000}, NULL);
    }
    return __atomic_load_n(&pool->sleepers, __ATOMIC_SEQ_CST) == cores - 1;
}

int main(void)
{
    uint8_t k[UPPER_SCALAR_BYTES] = {0x9d};
    PREFIX_point p, expected, secret, public;
    PREFIX_point_generator(&p);
    for (unsigned cores = 1; cores <= UPPER_POOL_MAX_CORES; cores++) {
        PREFIX_pool pool;
        if (PREFIX_pool_start(&pool, cores) != 0) {
            return 1;
        }
        for (size_t i = 0; i < 100; i++) {
            k[i % sizeof k] += (uint8_t)(37 * i + 1);
            PREFIX_mul(&expected, &p, k);
            PREFIX_mul_parallel(&secret, &p, k, &pool);
            nanosleep(&(struct timespec){0, i % 4 ? 0 : 3000 * (long)i}, NULL);
            PREFIX_mul_parallel_vartime(&public, &p, k, &pool);
            if (!PREFIX_point_equal(&secret, &expected) || !PREFIX_point_equal(&public, &expected)) {
                return 2;
            }
        }
        if (!is_asleep(&pool, cores)) {
            return 3;
        }
        PREFIX_pool_stop(&pool);
        PREFIX_pool_stop(&pool);
    }
    return 0;
}
"""


def run_program(folder, prefix, compiler="cc", flags="-O1", launcher=()):
    (folder / "program.c").write_text(PROGRAM.replace("PREFIX", prefix).replace("UPPER", prefix.upper()))
    assert make(folder, f"CC={compiler}", f"CFLAGS={flags}", f"lib{prefix}.a").returncode == 0
    command = [compiler, *flags.split(), "-pthread", "-Iinclude", "program.c", f"lib{prefix}.a", "-o", "program"]
    subprocess.run(command, cwd=folder, check=True)
    return subprocess.run([*launcher, folder / "program"], capture_output=True, text=True, timeout=120)


def run_sanitized(folder):
    """Older versions of the sanitizer cannot start in a widely randomised address space."""
    need_program("clang")
    need_to_link("clang", ["-fsanitize=thread"], "int main(void) {}", "libclang-rt-dev")
    need_program("setarch", "util-linux")
    launcher = ["setarch", platform.machine(), "-R"]
    can_launch = subprocess.run([*launcher, "true"], capture_output=True).returncode == 0
    return run_program(folder, "cs_test", "clang", "-Og -fsanitize=thread", launcher * can_launch)


# Portable C, since the sanitizer does not see what assembly reads and writes.
@pytest.mark.parametrize(
    "text",
    [spec_text("toy-w-glv4"), spec_text("toy-binary-gls2") + "parallel_method: halving"],
    ids=["shares", "halving"],
)
@pytest.mark.slow
def test_clean_under_thread_sanitizer(tmp_path, text):
    result = run_sanitized(write_library(plan_of(text), tmp_path))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.slow
def test_a_planted_race_is_found(tmp_path):
    write_library(plan_of(spec_text("toy-w-glv4")), tmp_path)
    replace_once(tmp_path / "src/cs_test_pool.c", "return LOAD(pool->unclaimed) > 0", "return pool->unclaimed > 0")
    assert "ThreadSanitizer: data race" in run_sanitized(tmp_path).stderr


@pytest.mark.parametrize("name", [grouped("ted127-glv4")])
def test_four_threads_on_one_core(tmp_path, name):
    need_program("taskset", "util-linux")
    install(tmp_path, shipped_files(name, HOST))
    launcher = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    assert run_program(tmp_path, "cs_ted127_glv4", launcher=launcher).returncode == 0
