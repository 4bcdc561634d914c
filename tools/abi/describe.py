"""Reads the ABI from the headers, as a compiler sees them."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clang.cindex import CursorKind, Diagnostic, Index, TranslationUnit


def spell(type_: Any) -> str:
    return re.sub(r"\b(enum|struct) ", "", type_.spelling)


def facts_of(item: Any) -> Iterator[tuple[str, str]]:
    name = item.spelling
    if item.kind == CursorKind.FUNCTION_DECL:
        parameters = " ".join(parameter.spelling for parameter in item.get_arguments())
        yield f"function {name}", f"{spell(item.type)}; {parameters}".rstrip()
    elif item.kind == CursorKind.TYPEDEF_DECL and spell(item.underlying_typedef_type) != name:
        yield f"typedef {name}", spell(item.underlying_typedef_type)
    elif item.kind == CursorKind.ENUM_DECL:
        yield f"enum {name}", f"{item.type.get_size()} bytes"
        for value in item.get_children():
            yield f"value {name}.{value.spelling}", str(value.enum_value)
    elif item.kind in (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL) and item.is_definition():
        yield f"struct {name}", f"{item.type.get_size()} bytes, aligned to {item.type.get_align()}"
        for field in item.type.get_fields():
            yield f"field {name}.{field.spelling}", f"{field.get_field_offsetof() // 8} {spell(field.type)}"
    elif item.kind == CursorKind.VAR_DECL:
        yield f"variable {name}", spell(item.type)
    elif item.kind == CursorKind.MACRO_DEFINITION and (body := [token.spelling for token in item.get_tokens()][1:]):
        yield f"constant {name}", " ".join(body)


def describe(headers: list[Path], options: list[str]) -> dict[str, str]:
    """A fact for each name that starts with tachy_ or TACHY_, and for each member of such a type."""
    # This libclang comes without stddef.h and its like.
    builtin = subprocess.run(["cc", "-print-file-name=include"], check=True, capture_output=True, text=True).stdout
    source = "".join(f'#include "{header}"\n' for header in headers)
    unit = Index.create().parse(
        "all.c",
        ["-std=c99", "-isystem", builtin.strip(), *options],
        [("all.c", source)],
        TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )
    if errors := [str(fault) for fault in unit.diagnostics if fault.severity >= Diagnostic.Error]:
        sys.exit("\n".join(errors))
    ours = (item for item in unit.cursor.get_children() if item.spelling.lower().startswith("tachy_"))
    return dict(fact for item in ours for fact in facts_of(item))
