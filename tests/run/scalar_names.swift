// The names and ages of scalars, and long walks through the views of text that is not ASCII.
for scalar in ["a", "\u{0}", "\u{FEFF}", "가", "一", "\u{1F600}", "\u{E000}", "\u{1A2}", "\u{378}", "\u{17000}", "\u{F900}", "\u{1FAE9}", "\u{E0100}"] as [Unicode.Scalar] {
    print(scalar.properties.name as Any, scalar.properties.nameAlias as Any, scalar.properties.age as Any)
}

let text = String(repeating: "aé€😀", count: 100)
for offset in [0, 1, 64, 65, 66, 129, 303, 304, 400, 499, 500, 501] {
    let units = text.utf16, scalars = text.unicodeScalars
    let unit = units.index(units.startIndex, offsetBy: offset, limitedBy: units.endIndex)
    let scalar = scalars.index(scalars.startIndex, offsetBy: offset, limitedBy: scalars.endIndex)
    print(offset, unit.map { units.distance(from: units.startIndex, to: $0) } as Any, scalar.map { text.utf8.distance(from: text.startIndex, to: $0) } as Any)
    if let unit { print(units.index(unit, offsetBy: -offset) == units.startIndex, units.index(units.startIndex, offsetBy: 304, limitedBy: unit) != nil) }
}

var recognizer = Unicode._CharacterRecognizer()
print("e\u{301}\u{301}\r\n🇦🇦🇦👩‍👩‍👧각क्‍ष".unicodeScalars.map { recognizer.hasBreak(before: $0) ? "|" : "." }.joined())
print("e\u{301}"._nfcCodeUnits, "a\r\n".hasPrefix("a\r"), "a\r\n".hasSuffix("\n"), "abc".hasSuffix("bc"), "c".hasSuffix("bc"), "abc".hasPrefix("abd"))

// The views of a slice move through the whole string.
let middle = text.dropFirst(2).prefix(0)
let steps = [middle.utf8.index(before: middle.endIndex), middle.utf16.index(before: middle.endIndex), middle.unicodeScalars.index(after: middle.endIndex)]
print(steps.map { text.utf8.distance(from: text.startIndex, to: $0) }, "c".withCString { Optional($0).map(String.init(cString:)) }!)
