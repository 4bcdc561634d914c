"""Tells the changes that break compiled programs from those that do not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    breaks: bool
    text: str


def number(fact: str) -> int:
    """A struct's size, or a field's offset."""
    return int(fact.split()[0])


def is_harmless(key: str, old: dict[str, str], new: dict[str, str]) -> bool:
    kind, name = key.split()
    if key not in new:
        return False
    if key not in old:
        struct = name.split(".")[0]
        if kind != "field" or f"struct {struct}" not in old:
            return True
        # Not in the old struct's padding, which callers need not have zeroed.
        return f"field {struct}.struct_size" in old and number(new[key]) >= number(old[f"struct {struct}"])
    if kind == "struct":
        same_alignment = old[key].split()[1:] == new[key].split()[1:]
        return f"field {name}.struct_size" in old and same_alignment and number(new[key]) > number(old[key])
    if kind == "function":
        # A parameter may get a new name, but not another's: `m` and `n` have the same type.
        (old_types, old_names), (new_types, new_names) = old[key].split(";"), new[key].split(";")
        pairs = zip(old_names.split(), new_names.split(), strict=False)
        return old_types == new_types and all(was == now or now not in old_names.split() for was, now in pairs)
    return False


def compare(old: dict[str, str], new: dict[str, str]) -> list[Change]:
    return [
        Change(not is_harmless(key, old, new), f"{key}: {old.get(key, 'nothing')} -> {new.get(key, 'nothing')}")
        for key in old | new
        if old.get(key) != new.get(key)
    ]
