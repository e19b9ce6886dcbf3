"""msm_vartime on both sides of every threshold. The emitted harness stops at a few hundred points."""

import subprocess

import pytest

from curvesmith.components.msm import Msm
from curvesmith.emit.folder import install
from support import HOST, grouped, make, shipped_files, shipped_plan

# Point i is [c^i]G for a small c, so by Horner's rule the expected sum needs only mul_base and additions.
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include "PREFIX.h"

static void triple(PREFIX_point *r, const PREFIX_point *p)
{
    PREFIX_point twice;
    PREFIX_point_double(&twice, p);
    PREFIX_point_add(r, &twice, p);
}

int main(int argc, char **argv)
{
    const size_t most = strtoul(argv[argc - 1], NULL, 10);
    PREFIX_point *points = malloc(most * sizeof *points), expected, term, sum;
    uint8_t (*scalars)[UPPER_SCALAR_BYTES] = malloc(most * sizeof *scalars);
    PREFIX_point_generator(&points[most - 1]);
    for (size_t i = most - 1; i > 0; i--) {
        triple(&points[i - 1], &points[i]);
    }
    PREFIX_point_identity(&expected);
    for (size_t count = 1, next = 1; count <= most; count++) {
        for (size_t j = 0; j < sizeof *scalars; j++) {
            scalars[count - 1][j] = (uint8_t)(rand() >> 7);
        }
        PREFIX_mul_base(&term, scalars[count - 1]);
        triple(&expected, &expected);
        PREFIX_point_add(&expected, &expected, &term);
        if (count == strtoul(argv[next], NULL, 10)) {
            void *scratch = malloc(PREFIX_msm_scratch_bytes(count));
            PREFIX_msm_vartime(&sum, &points[most - count], scalars[0], count, scratch);
            printf("%d", PREFIX_point_equal(&sum, &expected));
            free(scratch);
            next++;
        }
    }
    printf(" %d", PREFIX_msm_scratch_bytes(1 << 16) == PREFIX_msm_scratch_bytes((size_t)-1));
}
"""


@pytest.mark.parametrize("name", [grouped("secp256k1"), grouped("ted127-glv4"), grouped("gls254", pytest.mark.long)])
def test_both_sides_of_every_threshold(tmp_path, name):
    plan = shipped_plan(name, HOST)
    prefix, counts = plan.prefix, [each for start, _ in plan[Msm].steps for each in (start - 1, start)]
    install(tmp_path, shipped_files(name, HOST))
    (tmp_path / "program.c").write_text(PROGRAM.replace("PREFIX", prefix).replace("UPPER", prefix.upper()))
    assert make(tmp_path, "CC=cc", "CFLAGS=-O1", f"lib{prefix}.a").returncode == 0
    subprocess.run(["cc", "-Iinclude", "program.c", f"lib{prefix}.a", "-o", "program"], cwd=tmp_path, check=True)
    result = subprocess.run([tmp_path / "program", *map(str, counts)], capture_output=True, text=True, check=True)
    assert len(counts) > 8
    assert result.stdout == "1" * len(counts) + " 1"
