"""The files by which other build systems compile and find a library."""

from collections.abc import Collection
from dataclasses import dataclass

from curvesmith import __version__
from curvesmith.emit.views import Outline
from curvesmith.plan import Plan
from curvesmith.rendering import render

# At the first call of memcpy, a lazy linker would save the registers below the stack that is wiped.
_HOSTED_FLAGS = ["-fno-plt"]


def compiler_flags(plan: Plan) -> list[str]:
    needs_crypto = plan.field.code.is_binary and "pmull" in plan.target.cpu_features
    return [*plan.target.platform.flags.split(), *["-march=armv8-a+crypto"] * needs_crypto]


@dataclass(frozen=True)
class Build:
    """What every build system must know of the files in `include/` and `src/`."""

    sources: list[str]
    headers: list[str]
    public_headers: list[str]
    has_assembly: bool
    flags: list[str]
    hosted_flags: list[str]
    favours_size: bool
    major_version: str = __version__.partition(".")[0]

    @staticmethod
    def of(plan: Plan, paths: Collection[str]) -> "Build":
        has_budget = (plan.preferences.flash, plan.preferences.stack) != (None, None)  # which is planned for -Os
        return Build(
            sources=[path for path in paths if not path.endswith(".h")],
            headers=[path for path in paths if path.endswith(".h")],
            public_headers=[path for path in paths if path.startswith("include/")],
            has_assembly=any(path.endswith(".S") for path in paths),
            flags=compiler_flags(plan),
            hosted_flags=_HOSTED_FLAGS * plan.target.platform.is_hosted,
            favours_size=plan.request.economy.has_short_code or plan.target.calls_kernels or has_budget,
        )


def stamped_paths(sources: Collection[str]) -> list[str]:
    """The order in which the Makefile joins the files for `cksum`, whose result it builds into the libraries."""
    return sorted(sources)


def integration_files(outline: Outline, build: Build) -> dict[str, str]:
    prefix = outline.prefix
    templates = {
        "CMakeLists.txt": "CMakeLists.txt",
        f"package/{prefix}.pc.in": "pkg-config.pc",
        f"package/{prefix}Config.cmake": "config.cmake",
        f"package/{prefix}ConfigVersion.cmake": "config-version.cmake",
    }
    return {path: render(f"integration/{template}.j2", outline, build) for path, template in templates.items()}
