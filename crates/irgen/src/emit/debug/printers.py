# gdb printers for Swift values. An executable built with -g carries this script.
import gdb

ADDRESS = (1 << 56) - 1


class StringPrinter:
    def __init__(self, value):
        self.low, self.high = int(value["_low"]), int(value["_object"])

    def to_string(self):
        if self.high >> 62 == 2:
            data = (self.high << 64 | self.low).to_bytes(16, "little")[: self.high >> 56 & 15]
        else:
            count = min(self.low & ADDRESS, 4096)
            data = bytes(gdb.selected_inferior().read_memory((self.high & ADDRESS) + 24, count))
        return data.decode(errors="replace")

    def display_hint(self):
        return "string"


class ArrayPrinter:
    def __init__(self, value):
        self.storage = value["_storage"]
        self.element = value.type["$element"].type.target()

    def to_string(self):
        return "%d values" % int(self.storage["count"])

    def children(self):
        start = gdb.Value(int(self.storage) + self.storage.type.target().sizeof).cast(self.element.pointer())
        for index in range(int(self.storage["count"])):
            yield "[%d]" % index, start[index]

    def display_hint(self):
        return "array"


class EnumPrinter:
    def __init__(self, value):
        tag, *payloads = value.type.fields()
        numbered = [case.name for case in tag.type.fields() if case.enumval == int(value[tag])]
        # A number that names no case is part of the only payload.
        self.case = numbered[0] if numbered else payloads[0].name
        self.payload = next((payload_of(value, it, tag) for it in payloads if it.name == self.case), None)
        self.is_optional = value.type.name.endswith("?") or value.type.name.startswith("Optional<")

    def to_string(self):
        if self.is_optional:
            return "nil" if self.payload is None else str(self.payload)
        return "." + self.case

    def children(self):
        if self.payload is None or self.is_optional:
            return
        if self.payload.type.code == gdb.TYPE_CODE_STRUCT and self.payload.type.name.startswith("("):
            yield from ((field.name, self.payload[field]) for field in self.payload.type.fields())
        else:
            yield "_0", self.payload


def payload_of(value, case, tag):
    """The payload without the bits of the tag that lie inside it, and out of its box."""
    payload, size = value[case], case.type.sizeof
    is_numbered = any(numbered.name == case.name for numbered in tag.type.fields())
    if is_numbered and tag.bitpos < 8 * size and value.address is not None:
        bits = int.from_bytes(gdb.selected_inferior().read_memory(value.address, size), "little")
        mask = ((1 << (tag.bitsize or 8 * tag.type.sizeof)) - 1) << tag.bitpos
        payload = gdb.Value((bits & ~mask).to_bytes(size, "little"), case.type)
    if case.type.code == gdb.TYPE_CODE_PTR and has_member(case.type.target(), "$value"):
        return payload["$value"]
    return payload


def has_member(type, name):
    return type.code == gdb.TYPE_CODE_STRUCT and any(field.name == name for field in type.fields())


def find_printer(value):
    if value.type.name == "String" and has_member(value.type, "_low"):
        return StringPrinter(value)
    if has_member(value.type, "$element"):
        return ArrayPrinter(value)
    if has_member(value.type, "$case"):
        return EnumPrinter(value)
    return None


(gdb.current_objfile() or gdb).pretty_printers.append(find_printer)
