"""Real C, C++ and Rust as IR that no pass has touched, compiled from the project's own dependencies."""

import json
import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CLANG_FLAGS = ["-O2", "-Xclang", "-disable-llvm-passes", "-w", "-c", "-emit-llvm"]
RUSTC_FLAGS = ["--crate-type=lib", "-O", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "--cap-lints=allow"]
FUZZER_FILES = ["Corpus", "DataFlowTrace", "Driver", "IO", "Loop", "Merge", "Mutate", "SHA1", "TracePC", "Util"]
# These need no other crate.
CRATES = ["semver", "shlex", "strsim", "regex-lite", "sha1_smol", "anstyle"]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compile_modules(tools: Path, folder: Path, *flags: str) -> dict[str, list[Path]]:
    """By language. Both clang and rustc get the flags."""
    metadata = json.loads(run("cargo", "metadata", "--format-version=1", "--manifest-path", PROJECT / "Cargo.toml"))
    packages = {package["name"]: package for package in metadata["packages"]}
    mimalloc, fuzzer = (Path(packages[name]["manifest_path"]).parent for name in ["libmimalloc-sys", "libfuzzer-sys"])
    mimalloc /= "c_src/mimalloc/v2"
    commands: list[tuple[str, str, list[str | Path]]] = [
        ("C", "mimalloc", [tools / "clang", *CLANG_FLAGS, "-DNDEBUG", "-I", mimalloc / "include", mimalloc / "src/static.c"])
    ]
    for name in FUZZER_FILES:
        if (source := fuzzer / f"libfuzzer/Fuzzer{name}.cpp").exists():
            commands.append(("C++", name, [tools / "clang++", *CLANG_FLAGS, "-std=c++17", source]))
    for name in CRATES:
        library = next(target for target in packages[name]["targets"] if "lib" in target["kind"])
        features = [f'--cfg=feature="{feature}"' for feature in ["std", "string"]]
        own = [*RUSTC_FLAGS, *features, "--emit=llvm-bc", f"--edition={library['edition']}"]
        commands.append(("Rust", name, ["rustc", *own, "--crate-name", library["name"], library["src_path"]]))
    modules: dict[str, list[Path]] = {}
    for language, name, command in commands:
        module = folder / f"{name}.bc"
        if not module.exists():
            run(*command, *flags, "-o", module)
        modules.setdefault(language, []).append(module)
    return modules
