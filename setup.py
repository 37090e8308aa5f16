"""Has CMake build and install the whole Python package. CMAKE_ARGS adds to its options."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build-wheel"  # As deep as build/, so that ccache finds what was compiled there.


class CMakeBuild(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        package = Path(self.build_lib, "joulesim")
        options = ["-GNinja", "-DJOULESIM_WHEEL=ON", f"-DPython_EXECUTABLE={sys.executable}"]
        options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
        if shutil.which("cmake") is None or subprocess.call(["cmake", "-S", ROOT, "-B", BUILD, *options]):
            sys.exit("joulesim cannot be configured. On Debian 12, `scripts/setup packages` installs what it needs.")
        shutil.rmtree(package, ignore_errors=True)
        jobs = str(len(os.sched_getaffinity(0)))
        subprocess.check_call(["cmake", "--build", BUILD, "--target", "joulesim_core", "--parallel", jobs])
        subprocess.check_call(["cmake", "--install", BUILD, "--strip", "--prefix", package.resolve()])


setup(
    version=re.findall(r"project\(joulesim VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    packages=[],
    ext_modules=[Extension("joulesim._core", [])],
    cmdclass={"build_ext": CMakeBuild},
    options={"build": {"build_base": f"{BUILD.name}/setuptools"}},
)
