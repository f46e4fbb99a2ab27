"""Builds of LLVM with one of its old bugs put back, and the diff that would have brought that bug."""

import re
import shutil
import subprocess
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPONENTS = ["passes", "irreader", "bitwriter", "x86"]
CONTEXT = 3

# The other objects have no debug output for this one to call.
PRELUDE = """#include "llvm/Support/Debug.h"
#undef LLVM_DEBUG
#undef DEBUG_WITH_TYPE
#define LLVM_DEBUG(...)
#define DEBUG_WITH_TYPE(...)
extern "C" const int irmut_baseline_of;
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def write_if_changed(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists() or file.read_text() != text:
        file.write_text(text)


@dataclass
class Bug:
    """bugs.toml describes the fields."""

    thread: str
    area: str
    file: str
    function: str
    fold: tuple[int, int]
    faulty: int
    tests: tuple[str, str]
    witness: str
    switch: tuple[int, str]
    delete: list[tuple[int, int]] = field(default_factory=list)
    rewrite: list[tuple[int, str, str]] = field(default_factory=list)
    mend: list[tuple[int, str]] = field(default_factory=list)

    def is_deleted(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.delete)

    def moved(self, line: int) -> int:
        """The number of a line once the bug is back."""
        return line - sum(map(self.is_deleted, range(line + 1)))


BUGS = [Bug(thread, **fields) for thread, fields in tomllib.loads((HERE / "bugs.toml").read_text()).items()]


def added(name: str, lines: list[str], ranges: list[tuple[int, int]], context: int) -> str:
    """The diff that adds these ranges of lines to a file."""
    diff, so_far = f"--- a/{name}\n+++ b/{name}\n", 0
    for first, last in ranges:
        before, after = lines[first - 1 - context : first - 1], lines[last : last + context]
        body = [" " + it for it in before] + ["+" + it for it in lines[first - 1 : last]] + [" " + it for it in after]
        start, kept = first - len(before), len(before) + len(after)
        diff += f"@@ -{start - so_far - (kept == 0)},{kept} +{start},{len(body)} @@\n" + "".join(it + "\n" for it in body)
        so_far += last - first + 1
    return diff


class Builds:
    def __init__(self, source: Path, work: Path) -> None:
        self.llvm, self.work = source / "llvm", work
        self.archives = [Path(it) for it in output_of("llvm-config-22", "--link-static", "--libfiles", *COMPONENTS).split()]
        write_if_changed(work / "prelude.h", PRELUDE)

    def lines(self, bug: Bug, has_bug: bool) -> list[str]:
        lines = (self.llvm / "lib" / bug.file).read_text().splitlines()
        for line, text in (mend for it in BUGS if it.file == bug.file for mend in it.mend):
            lines[line - 1] += " " + text
        if has_bug:
            for line, pattern, replacement in bug.rewrite:
                lines[line - 1] = re.sub(pattern, replacement, lines[line - 1], count=1)
            return [text for line, text in enumerate(lines, 1) if not bug.is_deleted(line)]
        # One object serves as the mended patch and as the baseline of each bug in its file.
        for other in BUGS:
            if other.file == bug.file:
                lines[other.switch[0] - 1] += " " + other.switch[1].replace("OFF", f"(irmut_baseline_of == {other.thread})")
        return lines

    def compiled(self, bug: Bug, has_bug: bool) -> Path:
        """Kept from run to run, since compiling takes as long as the campaigns."""
        source = self.work / (bug.thread if has_bug else "mended") / "llvm/lib" / bug.file
        write_if_changed(source, "".join(line + "\n" for line in self.lines(bug, has_bug)))
        result = source.with_suffix(".cpp.o")
        if not result.exists() or result.stat().st_mtime < source.stat().st_mtime:
            flags = [*output_of("llvm-config-22", "--cxxflags").split(), "-O1", "-g1", "-UNDEBUG", "-fPIC", "-w"]
            headers = ["-include", self.work / "prelude.h", "-I", (self.llvm / "lib" / bug.file).parent]
            output_of("c++", *flags, *headers, "-c", source, "-o", result)
        return result

    def tree(self, bug: Bug, variant: str) -> Path:
        """A build tree that is `buggy`, `mended`, or the `baseline` from before the patch."""
        tree, changed = self.work / f"{bug.thread}-{variant}", self.compiled(bug, variant == "buggy")
        shutil.rmtree(tree, ignore_errors=True)
        write_if_changed(tree / "CMakeCache.txt", "LLVM_USE_LINKER:STRING=gold\n")
        write_if_changed(tree / "lib/switch.c", f"const int irmut_baseline_of = {bug.thread if variant == 'baseline' else 0};\n")
        output_of("cc", "-fPIC", "-c", tree / "lib/switch.c", "-o", tree / "lib/switch.o")
        for archive in self.archives:
            # Analysis has a Local.cpp too.
            is_its_own = bug.file.startswith("Analysis") == ("Analysis" in archive.name)
            if is_its_own and changed.name in output_of("ar", "t", archive).split():
                shutil.copy(archive, tree / "lib")
                output_of("ar", "r", tree / "lib" / archive.name, changed, tree / "lib/switch.o")
            else:
                (tree / "lib" / archive.name).symlink_to(archive)
        return tree

    def diff(self, bug: Bug, has_bug: bool) -> str:
        fold = (bug.moved(bug.fold[0]), bug.moved(bug.fold[1])) if has_bug else bug.fold
        tests, functions, start = (self.llvm / "test" / bug.tests[0]).read_text().splitlines(), [], None
        for number, line in enumerate(tests, 1):
            if (name := re.match(r"define [^@]*@([\w.]+)", line)) and re.fullmatch(bug.tests[1], name[1]):
                start = number
            elif start and line.startswith("}"):
                functions.append((start, number))
                start = None
        code = added(f"llvm/lib/{bug.file}", self.lines(bug, has_bug), [fold], CONTEXT)
        return code + added(f"llvm/test/{bug.tests[0]}", tests, functions, 0)

    def witness(self, bug: Bug) -> Path:
        return (self.llvm / "test" if "/" in bug.witness else HERE) / bug.witness
