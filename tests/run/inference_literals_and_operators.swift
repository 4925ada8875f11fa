// Literal defaults, joins, optionals and operators: each line prints the type that was inferred.
func show<T>(_ value: T) { print(type(of: value), value) }
let i = 3, d = 2.5, u: UInt8 = 255, f: Float = 1.5, s = "text"
let some: Int? = 4, none: Int? = nil, twice: Int?? = .some(nil)

show(1 + 2 * 3); show(1 + 2.5); show(1 / 2 + d); show(-f * 2); show(u &+ 1); show(1 << 3); show(u >> i)
show(u == ~0); show(u & (1 << 2 | 1)); show(i < u); show(max(1, 2.5)); show(min(u, 7, 9)); show(abs(-2) + i)
show(Double(i) / 2); show(Int(d * 2) % 3); show(UInt64(18446744073709551615)); show(Float(1 + 2))
show([1, 2.5]); show([1, nil]); show([[1], [], [2.5]]); show([some, 1]); show([i, none]); show([(1, "a"), (2.5, "b")])
show(["a": [1], "b": []].count); show(["k": nil, "j": 1].count); show([u, 1] + [2]); show([(x: 1, y: 2), (3, 4)])
show(i > 2 ? 1 : 2.5); show(i > 2 ? nil : "a"); show(i > 2 ? some : 0); show(i > 2 ? [] : [d]); show(i > 9 ? i : some)
show(some ?? 0); show(none ?? some); show(none ?? none ?? 7); show(twice ?? 1); show((twice ?? 1) ?? 2); show(none ?? i + 1)
show(some == 4); show(none == nil); show(nil != some); show(some == i); show([1] == [1]); show((1, "a") < (1, "b"))
show(some.map { $0 * 2 }); show(some.flatMap { $0 > 9 ? $0 : nil }); show(Int("1").map(Double.init)); show(s.first?.isLetter)
show(s.first == "t"); show("a" + s.dropFirst()); show(s.prefix(1) + "b"); show(s.prefix(2) == "te"); show("a"..."f" ~= "c")
show(0..<3); show(0...d); show(u...); show(..<i); show(Array(stride(from: 0, to: 1, by: 0.5))); show((0..<u).count)
show(Set([1, 1])); show(Array(repeating: 0, count: 1)); show([Int?](repeating: nil, count: 1)); show(Optional(1)); show(Int?.none)
let mixed: [Any] = [1, "a", 2.5, [1]], keyed: [AnyHashable: Any] = [1: "a"], nested: [String: Any] = ["a": ["b": 1, "c": "d"]]
print(mixed, keyed, nested.count, [1, "a"], i > 2 ? 1 : "a" as Any)
let set: Set = [1], array: Array = [1.5], pair: (Double, _) = (1, "a"), holes: [_: _] = [1: true]
print(type(of: set), type(of: array), type(of: pair), type(of: holes))
var total = 0.0, bits: UInt32 = 1, words = ["a"], table: [String: [Int]] = [:], forced: Int! = 2
total += 1; total *= 1 / 2 + d; bits <<= 3; bits |= 1 << 4; words += ["b"]; words += Set(["c"]); words[0] += "!"
table["a", default: []].append(1); table["a"]?.append(2); table["a"]?[0] += 5; table["b"] = nil; forced += 1
print(total, bits, words, table); show(forced); show(forced + 1); show(forced.description); show(forced ?? 0); show([forced])
(total, bits) = (1, 2); (_, words) = (0, []); print(total, bits, words)
show(Int.max - 1); show(.pi * d); show(d * .pi); show(u == .max); show(i.isMultiple(of: 2) && !(d > 3) || s.isEmpty)
show(-(1 + 2)); show(2 * -d); show(1 - 1 / 3.0); show(Character("a").asciiValue! - 97); show(UInt8(ascii: "a") + 1)
let missing: Double? = nil
print(i > 9 ? d : 1, i > 9 ? 1.5 : 2, missing ?? 0, missing?.magnitude ?? 0)
