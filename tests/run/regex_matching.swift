// Patterns compiled at run time: captures, options, and matching by character up to canonical equivalence.
let date = try Regex(#"(?<year>\d{4})-(\d\d)(?:-(\d\d))?"#, as: (Substring, year: Substring, Substring, Substring?).self)
print("on 2031-07-19 or 2032-01".matches(of: date).map { $0.output }, try date.wholeMatch(in: "2031-07 ") == nil)
print("2031-07".replacing(date) { "\($0.year)!" }, Regex<AnyRegexOutput>(date).contains(captureNamed: "year"))

func find(_ pattern: String, in text: String, _ adjust: (Regex<AnyRegexOutput>) -> Regex<AnyRegexOutput> = { $0 }) {
    guard let regex = try? Regex(pattern) else { return print(pattern, "is refused") }
    print(pattern, text.ranges(of: adjust(regex)).map { text.unicodeScalars[$0].map { String($0.value, radix: 16) }.joined(separator: "+") })
}

let mixed = "e\u{301}q\u{307}\u{1F1F8}\u{1F1EA}\r\nE"
for pattern in [".", "\u{E9}", "e", #"\w"#, #"\R"#, #"(?i)e$"#, #"[^a-z]"#, "(", #"\p{Nonsense}"#] { find(pattern, in: mixed) }
find("e", in: mixed) { $0.matchingSemantics(.unicodeScalar) }
find(#"\bcan\b"#, in: "can't can")
find(#"(\w)\1|a++a|\d(?=%)"#, in: "book 12% 3")
find("^.", in: "a\nb") { $0.anchorsMatchLineEndings() }
print("a, b ,c".split(separator: try Regex(#"\s*,\s*"#)), "007x".trimmingPrefix(try Regex("0+")))
