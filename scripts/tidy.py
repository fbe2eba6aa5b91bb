"""Usage: tidy.py CACHE FILE... Runs clang-tidy on each file, unless it has passed before with the same inputs."""
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
# GCC 12's own headers use what they deprecate, and the build names a warning that only GCC has.
FOR_GCC_BUILDS = ["--extra-arg=-Wno-deprecated-declarations", "--extra-arg=-Wno-unknown-warning-option"]
SETTINGS = [".clang-tidy", "tests/.clang-tidy", "CMakeLists.txt", __file__]


def inputs_of(file: Path, found: set[Path]) -> set[Path]:
    """The file, and the project's own headers that it includes, directly or not."""
    if file not in found:
        found.add(file)
        for header in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
            inputs_of(Path(header), found)
    return found


def passes(file: Path, cache: Path, version: bytes) -> bool:
    inputs = [*map(Path, SETTINGS), *sorted(inputs_of(file, set()))]
    stamp = cache / hashlib.sha256(b"\0".join([version, bytes(file), *map(Path.read_bytes, inputs)])).hexdigest()
    if stamp.exists():
        return True
    done = subprocess.run([TIDY, "-p", "build", "--quiet", *FOR_GCC_BUILDS, file],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        print(done.stdout, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    cache, *files = map(Path, sys.argv[1:])
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda file: passes(file, cache, version), files))
    return 0 if all(outcomes) else 1


sys.exit(main())
