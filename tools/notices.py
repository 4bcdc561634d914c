#!/usr/bin/env python3
"""Writes the licences of the code that is compiled into Tachy's libraries and its command, to ship with them."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 80


def run(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates(target: str, *selection: str) -> set[tuple[str, str]]:
    """Names and versions. Macros and build scripts only run in the build, so theirs are left out."""
    edges = ["--edges", "normal,no-proc-macro", "--prefix", "none"]
    lines = run("cargo", "tree", "--locked", "--target", target, *edges, *selection).splitlines()
    return {(name, version.removeprefix("v")) for name, version, *_ in map(str.split, filter(None, lines))}


def licence_texts(package: dict[str, Any]) -> list[str]:
    folder = Path(package["manifest_path"]).parent
    found = [path for path in sorted(folder.iterdir()) if LICENCE_FILE.search(path.name)]
    files = [file for path in found for file in [path, *sorted(path.rglob("*"))] if file.is_file()]
    if files:
        return [file.read_text(encoding="utf-8", errors="replace").strip() for file in files]

    # Some crates only name their licence. Its text is the same as in ours.
    offered = re.split(r" OR |/", package["license"] or "")
    if "Apache-2.0" in offered:
        return [(ROOT / "LICENSE-APACHE").read_text(encoding="utf-8").strip()]
    if "MIT" in offered:
        holders = ", ".join(package["authors"]) or f"the authors of {package['name']}"
        terms = (ROOT / "LICENSE-MIT").read_text(encoding="utf-8")
        return [f"Copyright (c) {holders}\n\n{terms[terms.index('Permission is') :].strip()}"]
    sys.exit(f"{package['name']} has no licence file, and its licence is {package['license']}")


def notices(subject: str, packages: list[dict[str, Any]]) -> str:
    """Each distinct text once, under the crates that have it."""
    users: dict[str, tuple[str, list[str]]] = {}
    for package in packages:
        for text in licence_texts(package):
            _, names = users.setdefault(" ".join(text.split()), (text, []))
            names.append(f"{package['name']} {package['version']} ({package['license']})\n")
    sections = [f"{RULE}\n{''.join(names)}{RULE}\n\n{text}\n\n" for text, names in users.values()]
    return f"{subject} these crates, and Rust's standard library (NOTICES-rust.html).\n\n" + "".join(sections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the NOTICES files")
    parser.add_argument("--target", help="Rust's name for the platform; by default this one")
    arguments = parser.parse_args()
    target = arguments.target or run("rustc", "--print", "host-tuple").strip()

    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target))
    packages = {(package["name"], package["version"]): package for package in metadata["packages"]}
    texts = {}
    for name, subject, selection in [
        ("library", "Tachy's libraries contain", ["--workspace", "--no-default-features"]),
        ("command", "The tachy command contains", ["--package", "tachy"]),
    ]:
        crates = [packages[crate] for crate in sorted(linked_crates(target, *selection))]
        texts[f"NOTICES-{name}.txt"] = notices(subject, crates)

    standard = Path(run("rustc", "--print", "sysroot").strip(), "share/doc/rust/COPYRIGHT-library.html")
    if not standard.is_file():
        sys.exit(f"{standard} is missing. Use a toolchain from rustup, which has it.")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(standard, arguments.folder / "NOTICES-rust.html")
    for name, text in texts.items():
        (arguments.folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
