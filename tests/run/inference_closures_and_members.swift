// Closures, functions as values, implicit members, classes and existentials.
func show<T>(_ value: T) { print(type(of: value), value) }
let numbers = [3, 1, 2], names = ["bo", "al"], ages = ["al": 3]

show(numbers.map { $0 * 2 }); show(numbers.map(String.init)); show(numbers.map(Double.init)); show(numbers.map(-))
show(numbers.reduce(0, +)); show(numbers.reduce(0.5) { $0 + Double($1) }); show(numbers.reduce("") { "\($0)\($1)" })
show(numbers.reduce([]) { [$1] + $0 }); show(numbers.reduce(into: []) { $0.append($1 * 2) })
show(names.reduce(into: [:]) { $0[$1.count, default: 0] += 1 }); show(numbers.reduce((0, 1)) { ($0.0 + $1, $0.1 * $1) })
show(numbers.sorted(by: >)); show(numbers.max(by: <)); show(zip(numbers, numbers).map(*)); show(zip(numbers, names).map { "\($1)\($0)" })
show(ages.map { key, value in key + String(value) }); show(ages.map { $0.value }); show(ages.mapValues { [$0] }); show(ages.filter { $1 > 0 })
show(numbers.enumerated().map { $0 * $1 }); show(numbers.flatMap { [$0, 0] }); show(names.compactMap { Int($0) }); show(names.flatMap { $0 })
show(numbers.compactMap { $0 > 1 ? $0 : nil }); show([1, nil].compactMap { $0 }); show(names.map(\.count)); show(names.joined())
show(numbers.reversed().first); show(numbers.reversed() + [0]); show(numbers.dropFirst() + numbers); show(numbers[1...].first)
show(Array(numbers.lazy.map { $0 + 1 }.filter { $0 > 2 })); show(numbers.lazy.map { $0 }.first { $0 < 3 }); show([[1], [2]].joined().count)
show(Dictionary(grouping: names, by: \.count)); show(Dictionary(uniqueKeysWithValues: zip(["a"], 1...)))
show((0..<2).map { row in (0..<2).map { row * 2 + $0 } }); show((1...2).map { _ in 0.0 }); show((1...2).map { 1 / Double($0) })
show(Array(sequence(first: 1) { $0 < 4 ? $0 * 2 : nil })); show(Array(sequence(state: (0, 1)) { (s: inout (Int, Int)) -> Int? in s = (s.1, s.0 + s.1); return s.0 }.prefix(3)))
show(numbers.map { n in let half = Double(n) / 2; return (n, half) }); show(numbers.map { if $0 > 1 { "big" } else { "small" } })
show(numbers.reduce(0) { sum, n in let square = n * n; return sum + square }); show({ 1 }()); show({ $0 + 1.5 }(1))
let scaled: [Double] = numbers.map { n in let _ = n; return 1 }
let operations: [String: (Int, Int) -> Int] = ["+": (+), "max": max, "first": { a, _ in a }]
let steps = [{ (x: Int) in x + 1 }, { $0 * 2 }], maybe: ((Int) -> Int)? = { $0 }, pick = numbers.isEmpty ? { 1 } : { 2 }
print(scaled, operations["max"]!(1, 2), steps.reduce(1) { $1($0) }, maybe?(1) as Any, pick())
var log: [Int] = []
numbers.forEach { log.append($0) }; numbers.forEach { _ in log.popLast() }; print(log)
func compose<A, B, C>(_ f: @escaping (A) -> B, _ g: @escaping (B) -> C) -> (A) -> C { { g(f($0)) } }
show(compose({ $0 + 1 }, { String($0) })(1)); show(Result { try Int("1") ?? { throw Suit.clubs }() }.map { $0 + 1 })

enum Suit: Error { case clubs, hearts; static var best: Suit { .hearts }; var other: Suit { self == .clubs ? .hearts : .clubs } }
struct Flags: OptionSet { let rawValue: Int; static let a = Flags(rawValue: 1), b = Flags(rawValue: 2) }
let suit: Suit? = .best.other, flags: Flags = [.a, .b]
print(suit == .clubs, suit == .none, [Suit.clubs, .hearts].contains(.best), flags.contains(.a), flags == [], flags.subtracting([.a]).rawValue)
show(numbers.isEmpty ? .clubs : Suit.hearts); show(suit ?? .hearts); show(Optional<Suit>.some(.clubs)!)

class Animal { func speak() -> String { "..." } }
class Dog: Animal { override func speak() -> String { "woof" } }
final class Cat: Animal {}
protocol Shape { var area: Double { get } }
struct Square: Shape { var area = 1.0 }
struct Circle: Shape { var area = 3.0 }
extension Shape where Self == Circle { static var unit: Circle { Circle() } }
func area(_ shape: some Shape) -> Double { shape.area }
var shapes: [any Shape] = [Square(), .unit], animals = [Dog(), Cat()]
shapes += [Circle()]; shapes.append(contentsOf: [Square()]); shapes = shapes + numbers.map { _ in Square() }; animals += [Dog]()
print(type(of: animals), type(of: numbers.isEmpty ? Dog() : Cat()), type(of: [Dog.self, Cat.self]), animals.map(Animal.speak).map { $0() })
print(shapes.map(\.area), shapes.map { area($0) }.reduce(0, +), area(.unit), shapes.compactMap { $0 as? Circle }.count)
let sequences: [any Sequence<Int>] = [numbers, 1...2]
print(sequences.map { $0.reduce(0, +) }, sequences.map { Array($0) })
