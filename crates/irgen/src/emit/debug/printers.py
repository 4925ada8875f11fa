"""gdb support for Swift: printers for values, and awaits in backtraces. An executable built with -g carries this."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

ADDRESS = (1 << 56) - 1
WORD, HEADER = 8, 16
# Offsets within the runtime's records and the library's hash table.
METADATA_ARGUMENTS, METADATA_SIZE, METADATA_ALIGNMENT, ERROR_VALUE, AWAITER = 24, 40, 56, 32, 16
TABLE_COUNT, TABLE_GROUP_MASK, TABLE_CONTROL = 16, 24, 64

Children = Iterator[tuple[str, gdb.Value]]


def read(address: int, count: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, count))


def word_at(address: int) -> int:
    return int.from_bytes(read(address, WORD), "little")


def value_at(address: int, type: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(type.pointer()).dereference()


def symbol_at(address: int, prefixes: tuple[str, ...]) -> str:
    name = str(gdb.execute(f"info symbol {address}", to_string=True)).partition(" in section ")[0]
    for prefix in prefixes:
        name = name.removeprefix(prefix)
    return re.sub(r"(\.\d+)?( in [^ ]+)?$", "", name)


def type_of(metadata: int) -> gdb.Type | None:
    """The description of a type that the program's own code puts in an existential or passes as a generic argument."""
    described = (gdb.lookup_static_symbols(f"$type{number}") for number in itertools.count())
    symbols = itertools.chain.from_iterable(itertools.takewhile(bool, described))
    return next((symbol.value().type.target() for symbol in symbols if int(symbol.value()) == metadata), None)


class StringPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.low, self.high = int(value["_low"]), int(value["_object"])

    def to_string(self) -> str:
        if self.high >> 62 == 2:
            data = (self.high << 64 | self.low).to_bytes(16, "little")[: self.high >> 56 & 15]
        else:
            data = read((self.high & ADDRESS) + 24, min(self.low & ADDRESS, 4096))
        return data.decode(errors="replace")

    def display_hint(self) -> str:
        return "string"


class ArrayPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.storage = value["_storage"]
        self.count = int(self.storage["count"])
        if has_member(value.type, "$element"):
            self.element = member_target(value.type, "$element")
        else:
            self.element = self.count and type_of(word_at(word_at(word_at(int(self.storage)) + METADATA_ARGUMENTS)))

    def to_string(self) -> str:
        return f"{self.count} values"

    def children(self) -> Children:
        start = int(self.storage) + self.storage.type.target().sizeof
        for index in range(self.count if self.element else 0):
            yield f"[{index}]", value_at(start + index * self.element.sizeof, self.element)

    def display_hint(self) -> str:
        return "array"


class TablePrinter:
    """A dictionary or a set."""

    def __init__(self, value: gdb.Value) -> None:
        self.storage = int(value["_table"]["storage"])
        self.is_dictionary = has_member(value.type, "$entry")
        self.entry = member_target(value.type, "$entry" if self.is_dictionary else "$member")

    def to_string(self) -> str:
        return f"{word_at(self.storage + TABLE_COUNT)} {'pairs' if self.is_dictionary else 'values'}"

    def children(self) -> Children:
        control, buckets = self.storage + TABLE_CONTROL, 16 * (word_at(self.storage + TABLE_GROUP_MASK) + 1)
        for bucket in (bucket for bucket in range(buckets) if read(control + bucket, 1)[0] >= 0x80):
            entry = value_at(control + buckets + bucket * self.entry.sizeof, self.entry)
            parts = [entry["_0"], entry["_1"]] if self.is_dictionary else [entry]
            yield from ((f"[{bucket}.{index}]", part) for index, part in enumerate(parts))

    def display_hint(self) -> str:
        return "map" if self.is_dictionary else "array"


class EnumPrinter:
    def __init__(self, value: gdb.Value) -> None:
        tag, *payloads = value.type.fields()
        numbered = [case.name for case in tag.type.fields() if case.enumval == int(value[tag])]
        # A number that names no case is part of the only payload.
        self.case = numbered[0] if numbered else payloads[0].name
        self.payload = next((payload_of(value, it, tag) for it in payloads if it.name == self.case), None)
        self.is_optional = value.type.name.endswith("?") or value.type.name.startswith("Optional<")

    def to_string(self) -> str:
        if self.is_optional:
            return "nil" if self.payload is None else str(self.payload)
        return f".{self.case}"

    def children(self) -> Children:
        if self.payload is None or self.is_optional:
            return
        if self.payload.type.code == gdb.TYPE_CODE_STRUCT and self.payload.type.name.startswith("("):
            yield from ((str(field.name), self.payload[field]) for field in self.payload.type.fields())
        else:
            yield "_0", self.payload


def payload_of(value: gdb.Value, case: gdb.Field, tag: gdb.Field) -> gdb.Value:
    """The payload without the bits of the tag that lie inside it, and out of its box."""
    payload, size = value[case], case.type.sizeof
    is_numbered = any(numbered.name == case.name for numbered in tag.type.fields())
    if is_numbered and tag.bitpos < 8 * size and value.address is not None:
        bits = int.from_bytes(read(int(value.address), size), "little")
        mask = ((1 << (tag.bitsize or 8 * tag.type.sizeof)) - 1) << tag.bitpos
        payload = gdb.Value((bits & ~mask).to_bytes(size, "little"), case.type)  # type: ignore[call-arg,arg-type]
    if case.type.code == gdb.TYPE_CODE_PTR and has_member(case.type.target(), "$value"):
        return payload["$value"]
    return payload


class DynamicPrinter:
    """A value whose type is known by its metadata: one in an existential, or of a generic parameter's type."""

    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def contents(self) -> tuple[int, int]:
        """The address of the value, and its metadata."""
        value, first = self.value, str(self.value.type.fields()[0].name)
        if first == "$error":
            return int(value[first]) + ERROR_VALUE, word_at(int(value[first]) + HEADER)
        if first == "$object":
            return int(value.address), word_at(int(value[first]))
        metadata = int(value["$metadata"])
        if first == "$address":
            return int(value[first]), metadata
        is_boxed = word_at(metadata + METADATA_SIZE) > 3 * WORD or word_at(metadata + METADATA_ALIGNMENT) > WORD
        return int(value[first]) + HEADER if is_boxed else int(value.address), metadata

    def to_string(self) -> str:
        address, metadata = self.contents()
        type = type_of(metadata)
        if type is None:
            return f"({symbol_at(metadata, ('metadata of ',))}) at {address:#x}"
        return f"({(type.target() if type.code == gdb.TYPE_CODE_PTR else type).name}) {value_at(address, type)}"


class FunctionPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.entries = int(value["$entries"])

    def to_string(self) -> str:
        return symbol_at(word_at(self.entries + WORD) or word_at(self.entries), ("entry of ",))


def has_member(type: gdb.Type, name: str) -> bool:
    return type.code == gdb.TYPE_CODE_STRUCT and any(field.name == name for field in type.fields())


def member_target(type: gdb.Type, name: str) -> Any:
    return next(field for field in type.fields() if field.name == name).type.target()


PRINTERS = {
    "$element": ArrayPrinter,
    "$generic_element": ArrayPrinter,
    "$entry": TablePrinter,
    "$member": TablePrinter,
    "$case": EnumPrinter,
    "$metadata": DynamicPrinter,
    "$object": DynamicPrinter,
    "$error": DynamicPrinter,
    "$entries": FunctionPrinter,
}


def find_printer(value: gdb.Value) -> Any:
    if value.type.name == "String" and has_member(value.type, "_low"):
        return StringPrinter(value)
    return next((printer(value) for member, printer in PRINTERS.items() if has_member(value.type, member)), None)


class Await(FrameDecorator):  # type: ignore[misc]
    """A suspended function, shown as a frame below those of the thread."""

    def __init__(self, frame: gdb.Frame, resume: int) -> None:
        super().__init__(frame)
        self.resume, self.position = resume, gdb.find_pc_line(resume)

    def function(self) -> str:
        return "awaited in " + symbol_at(self.resume, ("await in ", "resume "))

    def address(self) -> int:
        return self.resume

    def filename(self) -> str | None:
        return self.position.symtab.filename if self.position.symtab else None

    def line(self) -> int | None:
        return self.position.line or None

    def frame_args(self) -> None:
        return None

    def frame_locals(self) -> None:
        return None


class Awaits:
    name, priority, enabled = "awaits", 100, True

    def filter(self, frames: Iterator[FrameDecorator]) -> Iterator[FrameDecorator]:
        last = None
        for last in frames:
            yield last
        try:
            frame = word_at(int(gdb.parse_and_eval("(unsigned long) &apus_thread")) + AWAITER)
            while frame and last:
                waiting = Await(last.inferior_frame(), word_at(frame))
                # The library's own workings would only be in the way.
                if waiting.line() or " _" not in waiting.function():
                    yield waiting
                frame = word_at(frame + WORD)
        except gdb.error:
            return


owner: Any = gdb.current_objfile() or gdb
owner.pretty_printers.append(find_printer)
owner.frame_filters[Awaits.name] = Awaits()
