"""Compares the headers with the record of the ABI. Exits with 1 if they differ, and says whether that is a break."""

import argparse
import os
import sys
from pathlib import Path

from abi.compare import compare
from abi.describe import describe

ROOT = Path(__file__).resolve().parents[2]
RECORD = Path(__file__).with_name("record.txt")
HEADING = "# The C ABI on 64-bit platforms. A field has its offset and type. Renew it with `tools/check-abi --update`."


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/check-abi", description=__doc__)
    parser.add_argument("--update", action="store_true", help="renew the record, unless something breaks")
    parser.add_argument("--accept-breaks", action="store_true", help="renew it anyway, as for a new major version")
    arguments = parser.parse_args()

    vulkan = ["-idirafter", f"{os.environ['VULKAN_SDK']}/include"] if "VULKAN_SDK" in os.environ else []
    facts = describe(sorted(ROOT.glob("include/tachy*.h")), vulkan)
    recorded = dict(line.split(": ", 1) for line in RECORD.read_text().splitlines()[1:])
    changes = compare(recorded, facts)
    for change in changes:
        print("BREAK     " if change.breaks else "compatible", change.text)

    if any(change.breaks for change in changes) and not arguments.accept_breaks:
        sys.exit("This breaks compiled programs. Undo it, or raise the major version and give --accept-breaks.")
    if arguments.update or arguments.accept_breaks:
        # By name, so that a type and its members stay together wherever the header puts them.
        keys = sorted(facts, key=lambda key: key.split()[1].split(".")[0])
        RECORD.write_text("\n".join([HEADING, *(f"{key}: {facts[key]}" for key in keys), ""]))
    elif changes:
        sys.exit("Nothing breaks. Run `tools/check-abi --update`, so that the record protects what is new.")
    print(f"The record has all {len(facts)} facts of the ABI.")


main()
