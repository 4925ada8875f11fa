// Each option of a regex, over one text.
let text = "Añ٣3 can't\u{A0}e\u{301}\nend_1"
func show(_ regex: Regex<Substring>) { print(text.matches(of: regex).map(\.output)) }
show(#/\d/#); show(#/\d/#.asciiOnlyDigits())
show(#/\w+/#); show(#/\w+/#.asciiOnlyWordCharacters())
show(#/\s/#); show(#/\s/#.asciiOnlyWhitespace())
show(#/[[:alpha:]]+/#); show(#/[\w\s]+/#.asciiOnlyCharacterClasses())
show(#/é.e/#); show(#/é.e/#.dotMatchesNewlines())
show(#/^\w/#); show(#/^\w/#.anchorsMatchLineEndings())
show(#/\bt/#); show(#/\bt/#.wordBoundaryKind(.simple))
show(#/e./#); show(#/e./#.matchingSemantics(.unicodeScalar))
for behavior in [RegexRepetitionBehavior.eager, .reluctant] { show(#/[a-z]+[dn]/#.repetitionBehavior(behavior)) }
show(#/[a-z]++[dn]/#)
show(Regex(verbatim: "n't"))
let dynamic = try Regex(#"(?<word>\w+)_(\d)(x)?"#)
let match = text.firstMatch(of: dynamic)!
print(match.output.extractValues(as: (Substring, word: Substring, Substring, Substring?).self)!, match.output.extractValues(as: (Substring, Int).self) == nil)
print(match["word"]!.substring!, match.output.map(\.name), dynamic.contains(captureNamed: "word"), text[text.firstRange(of: #/c\S+/#)!])
