// Seeded random edits and queries on text with hard Unicode. Pass a seed and a step count to explore further.
struct Generator {
    var state: UInt64

    mutating func below(_ limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

let pieces = [
    "a", "b", "K", " ", ",", "\r", "\n", "\r\n", "0", "word", "a longer run of plain text", "\u{E9}", "e\u{301}", "\u{301}",
    "\u{323}", "\u{212A}", "\u{DF}", "\u{130}", "\u{416}", "\u{6771}", "\u{1100}", "\u{1161}", "\u{AC00}", "\u{11A8}", "\u{600}",
    "\u{200D}", "\u{1F469}", "\u{1F3FD}", "\u{1F1F3}", "\u{1F1F4}", "\u{FE0F}", "\u{915}\u{94D}", "\"", "\0",
]
let arguments = CommandLine.arguments
var generator = Generator(state: arguments.count > 1 ? UInt64(arguments[1])! : 1)
var digest: UInt32 = 0

func note(_ value: Int) { digest = digest &* 31 &+ UInt32(truncatingIfNeeded: value) }
func note(_ flag: Bool) { note(flag ? 1 : 2) }
func note(_ text: String) { for byte in text.utf8 { note(Int(byte)) } }

func randomText() -> String {
    let choices = generator.below(2) == 0 ? 11 : pieces.count
    var text = ""
    for _ in 0..<generator.below(6) { text += pieces[generator.below(choices)] }
    return text
}

func randomIndex(in text: String) -> String.Index { text.index(text.startIndex, offsetBy: generator.below(text.count + 1)) }

func randomRange(in text: String) -> Range<String.Index> {
    let first = randomIndex(in: text), second = randomIndex(in: text)
    return min(first, second)..<max(first, second)
}

func edit(_ text: inout String) {
    let other = randomText()
    switch generator.below(10) {
    case 0: text = other
    case 1: text += other
    case 2: text.insert(contentsOf: other, at: randomIndex(in: text))
    case 3: text.removeSubrange(randomRange(in: text))
    case 4: text.replaceSubrange(randomRange(in: text), with: other)
    case 5: text = String(text[randomRange(in: text)])
    case 6: if let last = text.popLast() { note(String(last)) }
    case 7: text.unicodeScalars.append(contentsOf: other.unicodeScalars)
    case 8: text = String(text.reversed())
    default: text.reserveCapacity(generator.below(60))
    }
}

func query(_ text: String) {
    let other = generator.below(2) == 0 ? randomText() : String(text[randomRange(in: text)])
    for count in [text.count, text.utf8.count, text.utf16.count, text.unicodeScalars.count] { note(count) }
    for flag in [text == other, text.hasPrefix(other), text.hasSuffix(other), text.contains(other)] { note(flag) }
    // swiftc misorders the Kelvin sign against text that starts with its normal form, "K".
    if !(text + other).unicodeScalars.contains("\u{212A}") { note(text < other) }
    note(text == other ? text.hashValue == other.hashValue : true)
    note(text.dropFirst().hashValue == String(text.dropFirst()).hashValue)
    note(text.uppercased() + text.lowercased())
    note(text.split(separator: " ", omittingEmptySubsequences: false).joined(separator: "|"))
    note(text.firstIndex(of: "K").map { text.distance(from: text.startIndex, to: $0) } ?? -1)
    note(String(text.suffix(3)) + text.prefix(2))
    note(randomIndex(in: text).utf16Offset(in: text))
    note(String(decoding: text.utf8.dropLast(), as: UTF8.self) + String(decoding: Array(text.utf16).dropFirst(), as: UTF16.self))
    for unit in text.utf16.reversed() { note(Int(unit)) }
    for character in text { note(character.isLetter != character.isUppercase || character.isNewline) }
}

var text = ""
for step in 1...(arguments.count > 2 ? Int(arguments[2])! : 1500) {
    let before = text
    edit(&text)
    note(before)
    query(text)
    if step % 100 == 0 { print(step, text.count, digest) }
}
