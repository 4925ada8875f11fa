#!/usr/bin/env python3
"""Prints how many more instructions benchmark programs run with each optimizer pass switched off.

Usage: bench/passes.py APUSC PROGRAM.swift...
Needs valgrind, whose counts do not depend on what else the machine is doing.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

# Valgrind is slow, so each program does this fraction of its usual work.
SHARE = 40


def pass_names(compiler: str, source: Path) -> list[str]:
    command = [compiler, "-O", "-disable-pass", "?", str(source)]
    refusal = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    return refusal.partition("the passes are ")[2].splitlines()[0].split(", ")


def instructions(compiler: str, source: Path, flags: list[str], known: dict[bytes, int]) -> int:
    """`known` has the counts of executables already run, since many passes change nothing in a given program."""
    work = int(re.findall(r"// args: (\d+)", source.read_text())[0])
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        subprocess.run([compiler, "-O", *flags, str(source), "-o", str(program)], check=True)
        code = program.read_bytes()
        if code not in known:
            counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
            ran = subprocess.run([*counter, program, str(max(1, work // SHARE))], capture_output=True, check=True)
            known[code] = int(re.findall(rb"I\s+refs:\s+([\d,]+)", ran.stderr)[0].replace(b",", b""))
    return known[code]


def main() -> None:
    compiler, sources = sys.argv[1], [Path(name) for name in sys.argv[2:]]
    known: dict[bytes, int] = {}
    usual = {source: instructions(compiler, source, [], known) for source in sources}
    for name in pass_names(compiler, sources[0]):
        ratios = {it: instructions(compiler, it, ["-disable-pass", name], known) / usual[it] for it in sources}
        worst = max(sources, key=ratios.__getitem__)
        mean = geometric_mean(ratios.values())
        print(f"{name}: mean {mean:.2f}, most {ratios[worst]:.2f} ({worst.stem})", flush=True)


if __name__ == "__main__":
    main()
