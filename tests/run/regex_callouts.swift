// Components that run the program's own code as they match, and the algorithms that take a builder.
import RegexBuilder

struct Number: CustomConsumingRegexComponent {
    typealias RegexOutput = Int
    struct TooLong: Error {}

    func consuming(_ input: String, startingAt index: String.Index, in bounds: Range<String.Index>) throws -> (upperBound: String.Index, output: Int)? {
        let digits = input[index..<bounds.upperBound].prefix { $0.isNumber }
        if digits.count > 9 { throw TooLong() }
        return Int(digits).map { (digits.endIndex, $0) }
    }
}

print("é́ab 42 7".matches(of: Number()).map(\.output), "x".firstMatch(of: Number()) == nil)
let pair = Regex { Capture { Number() }; "×"; Capture(Number(), transform: { $0 * 2 }); Optionally { "+"; Number() } }
print(type(of: pair), "🇦🇺3×4+5 10×20+".matches(of: pair).map(\.output))
do { _ = try pair.firstMatch(in: "1×12345678901") } catch { print(error) }

// A rejected capture makes the engine try a shorter one, or the next choice.
let byte = TryCapture { OneOrMore(.digit) } transform: { UInt8($0) }
print("9991".firstMatch { byte; Capture(ZeroOrMore(.digit)) }!.output)
print("300".wholeMatch { ChoiceOf { byte; Capture(OneOrMore(.digit)) } }!.output)
print("1,2,300".prefixMatch { OneOrMore { Local(byte); Optionally(",") } }!.output)
print("ab 12 x13 256".matches { Anchor.wordBoundary; byte; Anchor.wordBoundary }.map(\.1))
let even = TryCapture(Number(), transform: { $0.isMultiple(of: 2) ? $0 / 2 : nil })
print("7 18".firstMatch(of: even)!.output, "A8a".wholeMatch(of: Regex { "a"; even; Repeat("a", count: 1) }.ignoresCase())!.1)
let word = Reference(Substring.self)
print("to 4 to".wholeMatch { Capture(OneOrMore(.word, .reluctant), as: word); " "; even; NegativeLookahead("!"); " "; word }!.output)

var text = "a1b22c"
print(text.contains { "b"; Number() }, text.trimmingPrefix { "a" }, text.split { OneOrMore(.digit) })
print(text.replacing(with: "#") { OneOrMore(.digit) }, text.replacing(content: { Number() }, with: { String($0.output + 1) }))
text.replace(with: "", maxReplacements: 1) { CharacterClass.digit }
text.trimPrefix { "a" }
print(text)

let six = Regex { Capture("a"); Capture("b"); Capture("c"); Capture("d"); Capture("e"); Capture("f") }
print("-abcdef".wholeMatch { Capture("-"); Optionally(six) }!.output)

// A tokenizer matches ever shorter suffixes of one string.
var rest = Substring(String(repeating: "héllo e\u{301}42\r\n", count: 400))
var tokens = 0
while let token = rest.prefixMatch(of: #/^\w+|\s+/#) {
    rest = rest[token.range.upperBound...]
    tokens += token.output.count
}
print(tokens, rest.isEmpty, "a\u{1}é".contains(#/\N{U+E9}\y/#), (try? Regex("(a)(?(1)b|c)").wholeMatch(in: "ab")) == nil)
