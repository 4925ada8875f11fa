// The properties of scalars and characters, the codecs, and the ways between text and bytes.
func digest(_ text: String, into sum: inout UInt32) { for byte in text.utf8 { sum = sum &* 31 &+ UInt32(byte) } }

// Blocks whose properties have not changed in recent versions of Unicode.
let scalars = [0..<0x250, 0x370..<0x530, 0x1E00..<0x2000, 0x2000..<0x2070, 0x2150..<0x2190, 0x3041..<0x3100, 0xFF00..<0xFF70, 0x1F600..<0x1F650]
    .joined().compactMap(Unicode.Scalar.init)
let flags: [KeyPath<Unicode.Scalar.Properties, Bool>] = [
    \.changesWhenCaseFolded, \.changesWhenCaseMapped, \.changesWhenLowercased, \.changesWhenNFKCCaseFolded, \.changesWhenTitlecased,
    \.changesWhenUppercased, \.isASCIIHexDigit, \.isAlphabetic, \.isBidiControl, \.isBidiMirrored, \.isCaseIgnorable, \.isCased, \.isDash,
    \.isDefaultIgnorableCodePoint, \.isDeprecated, \.isDiacritic, \.isEmoji, \.isEmojiModifier, \.isEmojiModifierBase, \.isEmojiPresentation,
    \.isExtender, \.isFullCompositionExclusion, \.isGraphemeBase, \.isGraphemeExtend, \.isHexDigit, \.isIDContinue, \.isIDSBinaryOperator,
    \.isIDSTrinaryOperator, \.isIDStart, \.isIdeographic, \.isJoinControl, \.isLogicalOrderException, \.isLowercase, \.isMath,
    \.isNoncharacterCodePoint, \.isPatternSyntax, \.isPatternWhitespace, \.isQuotationMark, \.isRadical, \.isSentenceTerminal, \.isSoftDotted,
    \.isTerminalPunctuation, \.isUnifiedIdeograph, \.isUppercase, \.isVariationSelector, \.isWhitespace, \.isXIDContinue, \.isXIDStart,
]
print(flags.map { flag in scalars.count { $0.properties[keyPath: flag] } })
let traits: [KeyPath<Character, Bool>] = [
    \.isASCII, \.isCased, \.isCurrencySymbol, \.isHexDigit, \.isLowercase, \.isUppercase, \.isMathSymbol, \.isPunctuation, \.isSymbol,
    \.isWholeNumber, \.isNumber, \.isLetter, \.isNewline, \.isWhitespace,
]
print(traits.map { trait in scalars.count { Character($0)[keyPath: trait] } })
var sums = [UInt32](repeating: 0, count: 8)
for scalar in scalars {
    let it = scalar.properties, character = Character(scalar)
    let facts = [
        "\(it.generalCategory)", "\(it.numericType as Any)\(it.numericValue as Any)", it.lowercaseMapping + it.uppercaseMapping, it.titlecaseMapping,
        scalar.escaped(asASCII: true) + scalar.escaped(asASCII: false), "\(character.wholeNumberValue as Any)\(character.hexDigitValue as Any)",
        character.debugDescription, "\(it.canonicalCombiningClass.rawValue)\(it.name ?? "")",
    ]
    for (index, fact) in facts.enumerated() { digest(fact, into: &sums[index]) }
}
print(sums)
print(["\u{301}", "\u{323}", "\u{94D}", "\u{345}", "a"].map { (scalar: Unicode.Scalar) in [.above, .below, .virama, .iotaSubscript, .notReordered].firstIndex(of: scalar.properties.canonicalCombiningClass)! })

func decode<Codec: UnicodeCodec>(_ units: [Codec.CodeUnit], _: Codec.Type) -> [String] {
    var codec = Codec(), input = units.makeIterator(), results: [String] = []
    while case let result = codec.decode(&input), result != .emptyInput { results.append("\(result)") }
    return results
}
func parse<Encoding: Unicode.Encoding>(backwards units: [Encoding.CodeUnit], _: Encoding.Type) -> [Int] {
    var parser = Encoding.ReverseParser(), input = units.reversed().makeIterator(), results: [Int] = []
    while true {
        switch parser.parseScalar(from: &input) {
        case .valid(let encoded): results.append(Int(Encoding.decode(encoded).value))
        case .error(let length): results.append(-length)
        case .emptyInput: return results
        }
    }
}
let bytes: [UInt8] = [0x61, 0xE2, 0x82, 0xAC, 0xF0, 0x9F, 0x62, 0xC0, 0xED, 0xA0, 0x80]
print(decode(bytes, UTF8.self), decode([0xD83D, 0xDE00, 0xDC00, 0x41], UTF16.self), decode([0x41, 0x110000], UTF32.self), parse(backwards: bytes, UTF8.self))
print(UTF16.leadSurrogate("😀"), UTF16.trailSurrogate("😀"), UTF16.isSurrogate(0xDC00), UTF16.isLeadSurrogate(0xDC00), UTF16.isTrailSurrogate(0xDC00), UTF16.width("€"), UTF8.isContinuation(0x82))
print(UTF16.transcodedLength(of: bytes.makeIterator(), decodedAs: UTF8.self, repairingIllFormedSequences: true)!, Array(Unicode.ASCII.encodedReplacementCharacter))
print(String(decoding: bytes, as: UTF8.self).unicodeScalars.map(\.value), String(validating: bytes, as: UTF8.self) as Any, String(decoding: bytes, as: Unicode.ASCII.self).count)

var text = "né😀 \r\n"
text.makeContiguousUTF8()
print(text.withCString { (String(cString: $0), String(validatingCString: $0)!) }, text.withUTF8 { $0.count }, text.utf8CString.count, text.isContiguousUTF8)
print(text.withCString(encodedAs: UTF16.self) { String(decodingCString: $0, as: UTF16.self) }.debugDescription)
print(text.utf8.indices.map { $0.samePosition(in: text) != nil }, text.utf16.indices.map { $0.samePosition(in: text.unicodeScalars) != nil }, text.utf16.indices.map { $0.utf16Offset(in: text) })
let fixed: StaticString = "static é"
print(fixed, fixed.utf8CodeUnitCount, fixed.hasPointerRepresentation, fixed.isASCII, fixed.utf8Start[1], fixed.withUTF8Buffer { $0.last! }, fixed.debugDescription)

func examine(_ composed: String, _ decomposed: String) {
    var first = composed.utf8Span
    let second = decomposed.utf8Span
    print(first.isCanonicallyEquivalent(to: second), first.isCanonicallyLessThan(second), first.charactersEqual(to: decomposed), first.unicodeScalarsEqual(to: decomposed.unicodeScalars))
    let checks = (first.checkForASCII(), first.checkForNFC(quickCheck: false))
    print(checks, first.isKnownNFC, first.isKnownASCII)
}
examine("café au lait, s'il vous plaît", "cafe\u{301} au lait, s'il vous plaît")

struct Shouting: TextOutputStream {
    var pieces: [String] = []
    mutating func write(_ string: String) { if !string.isEmpty { pieces.append(string.uppercased()) } }
}
struct Tag: TextOutputStreamable { func write(to target: inout some TextOutputStream) { target.write("<tag>") } }
var stream = Shouting()
print(Tag(), "a", 1.5, to: &stream)
debugPrint("a", Tag(), separator: "|", terminator: "", to: &stream)
print(stream.pieces.joined())

struct Query: ExpressibleByStringInterpolation {
    struct StringInterpolation: StringInterpolationProtocol {
        var text: String
        init(literalCapacity: Int, interpolationCount: Int) { text = "[\(literalCapacity),\(interpolationCount)]" }
        mutating func appendLiteral(_ literal: String) { text += literal }
        mutating func appendInterpolation(bound value: some LosslessStringConvertible) { text += "?\(value)" }
    }
    var text: String
    init(stringLiteral value: String) { text = value }
    init(stringInterpolation: StringInterpolation) { text = stringInterpolation.text }
}
print(("é = \(bound: 3), \(bound: true)" as Query).text, ("x" as Query).text, "\(Int?.none, default: "none")")
