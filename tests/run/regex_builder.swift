// Regexes built from components: typed captures, transforms, references, choices and embedded literals.
import RegexBuilder

let amount = Reference(Int.self)
let entry = Regex {
    Capture { OneOrMore(.word) }
    ZeroOrMore(.whitespace)
    ChoiceOf { "="; ":" }
    TryCapture(as: amount) { OneOrMore(.digit) } transform: { Int($0) }
    Optionally { "."; Capture(Repeat(.digit, count: 2)) }
}
print(type(of: entry))
for match in "a=1 bb :23.45 c=x".matches(of: entry) { print(match.output, match[amount]) }

let quoted = Regex {
    Anchor.startOfSubject
    Capture { CharacterClass("a"..."f", .anyOf("*]")) } transform: { $0.uppercased() }
    #/(z)z/#
    NegativeLookahead { "!" }
    Repeat(1...) { "+" }
}
print("]zz++".firstMatch(of: quoted)!.output, "azy+".contains(quoted), "AZZ+".contains(quoted.ignoresCase()))

let either = Regex { ChoiceOf { Capture("x"); Capture(OneOrMore(.digit, .reluctant)) } }
print("12".firstMatch(of: either)!.output, "a.b".wholeMatch { One(.any); "."; One(.word) } != nil)
print("banana".contains("nan"), "a,b".split(separator: ","), "aXa".replacing("X", with: "-"), ("a"..."f").contains("c"))
