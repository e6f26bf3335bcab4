"""Bend text. In a generated program, `@` stands for the prefix that keeps its names apart."""

from collections.abc import Iterable

Variables = dict[str, str]  # name -> type
SCALARS = ("U32", "F32", "Nat", "Bool")


def call(name: str, *arguments: object) -> str:
    return f"{name}({', '.join(map(str, arguments))})"


def build(name: str, fields: Iterable[str]) -> str:
    return f"{name}{{{', '.join(fields)}}}"


def binders(variables: Variables) -> list[str]:
    return [f"+{name}" if kind in SCALARS else name for name, kind in variables.items()]


def parameters(variables: Variables) -> list[str]:
    pairs = zip(binders(variables), variables.values(), strict=True)
    return [f"{binder}: {kind}" for binder, kind in pairs]


def indent(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def match(subject: str, cases: dict[str, list[str]]) -> list[str]:
    lines = [f"match {subject}:"]
    for pattern, body in cases.items():
        lines += indent([f"case {pattern}:", *indent(body)])
    return lines


def define(name: str, given: Variables, result: str, body: list[str]) -> str:
    """A variable named `+x` is one that is shared although its type is no scalar."""
    shares_array = any(key[0] == "+" and "Array" in kind for key, kind in given.items())
    head = f"def {call(name, *parameters(given))} -> {result}:"
    return "\n".join([*(["@unsafe"] if shares_array else []), head, *indent(body)])


def record(name: str, fields: Variables) -> str:
    sort = "Type" if any("Array" in kind for kind in fields.values()) else "Data"
    return f"type {name} is {sort}:\n  {build(name, (f'{k}: {v}' for k, v in fields.items()))}"
