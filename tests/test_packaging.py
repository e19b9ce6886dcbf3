"""An installed copy works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv

import pytest

from native_support import need_language
from support import ROOT, SMALL_CURVES, long, need_program

PACKAGED = ("generator", "verify", "templates", "specs", "pyproject.toml", "README.md", "LICENSE", ".gitignore")
OFFLINE = ("--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check")


def run(*command, cwd, **environment):
    result = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", source.parent, source, cwd=source)
    return next(source.parent.glob("*.whl"))


def git_url(source):
    need_program("git")
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
        run("git", *identity, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(("package", "command"), [(wheel, "generate"), long(wheel, "build"), long(git_url, "build")])
@pytest.mark.slow
def test_each_language_works_when_installed(tmp_path, package, command):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for name in PACKAGED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--target", site, package(source), cwd=tmp_path)
    shutil.rmtree(source)
    probe = "from curvesmith.resources import *; print(resource_folder('specs'))"
    assert run(sys.executable, "-c", probe, cwd=tmp_path, PYTHONPATH=str(site)).startswith(str(site))
    for language, made in (("c", "libcs_toy_w_glv2.a"), ("rust", "Cargo.toml"), ("go", "go.mod")):
        own = "build" if language == "c" else command
        if language != "c":
            need_language(language)
        arguments = (own, "toy-w-glv2", "--set", "features=[ecdsa]", "--language", language, "-o", language)
        output = run(sys.executable, site / "bin/curvesmith", *arguments, cwd=tmp_path, PYTHONPATH=str(site))
        assert ("0 failed" if own == "build" else "Wrote") in output
        assert (tmp_path / language / made).is_file()


@pytest.mark.long
def test_the_commands_work_with_the_oldest_dependencies(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    if project["requires-python"] != ">={}.{}".format(*sys.version_info):
        pytest.skip("needs the oldest Python that curvesmith supports, for which these releases have wheels")
    oldest = ["==".join(re.match(r"([\w-]+)>=([\d.]+)", each).groups()) for each in project["dependencies"]]
    venv.create(tmp_path / "oldest")
    python = tmp_path / "oldest/bin/python"
    install = ("--python", python, "install", "--quiet", "--only-binary", ":all:", *oldest)
    run(sys.executable, "-m", "pip", *install, cwd=tmp_path, PIP_CONSTRAINT="")
    sources = {"PYTHONPATH": os.pathsep.join(str(ROOT / each) for each in ("generator", "verify"))}

    def curvesmith(*arguments):
        return run(python, "-m", "curvesmith", *arguments, cwd=tmp_path, **sources)

    (tmp_path / "small.yaml").write_text(SMALL_CURVES["folding"])
    (tmp_path / "named.der").write_bytes(bytes.fromhex("06052b81040022"))
    for target in ("x86_64-adx", "aarch64", "portable32"):
        curvesmith("generate", "small.yaml", "--target", target)
        assert "0 refuted, 0 unknown" in curvesmith("verify", "build/small")
    assert "isogenous" in curvesmith("inspect", "gls254", "--factor-seconds", "0.2")
    assert "P-384" in curvesmith("import", "named.der")
    assert "bits of security" in curvesmith("search", "--family", "glv", "--bits", "64", "-o", "found")
    misused = subprocess.run([python, "-m", "curvesmith", "build"], env=sources, capture_output=True, text=True)
    assert (misused.returncode, "Missing argument" in misused.stderr) == (2, True)
