// Idioms of published packages that need more of the solver than textbook code does.

// Tuples as constructors, and their labels.
typealias Term<T> = (power: Int, value: T)
typealias Pair = (a: Int, b: Double)
print(Term(power: 1, value: "x"), Pair(1, 2), Void())
let swapped: (a: Int, b: String) = (b: "b", a: 1)
print(swapped, [(key: "k", value: 1)].map { (entry: (key: String, values: Int)) in entry.values })

// A closure may ignore a parameter that is `()`.
let done: Result<Void, Never> = .success(())
func one() -> Int { 1 }
print(done.map { 2 }, done.map(one))

// Operators.
struct Bits: ExpressibleByIntegerLiteral, Masking {
  init(integerLiteral: Int) {}
  static func & (left: inout Bits, right: Bits) { print("in place") }
}
protocol Masking {}
extension Masking { static func & (left: Self, right: Self) -> String { "copy" } }
print(Bits(1) & Bits(2))
struct Angle { static let pi = Angle() }
func * (scale: Double, angle: Angle) -> Angle { angle }
let step = 2 / Double(4) * .pi
print(type(of: step))

// Literals wait for their context.
let message = "done?"
print([".", "?"].contains(message.last ?? " "), ["d", "e"].contains(message.first))
struct Tree<Symbol> {
  static func validate<S: Collection>(_ symbols: S) -> Tree? where S.Element == Symbol { Tree() }
}
if let tree: Tree<UInt8> = .validate(0...18) { print(type(of: tree)) }
enum Payload: Equatable {
  case values([Any])
  static func == (_: Payload, _: Payload) -> Bool { true }
}
func second<T: Equatable>(_: @autoclosure () -> T, _ value: @autoclosure () -> T) { print(value()) }
second(Payload?.none, .values([5, 0.0]))
let half = 0.5
print([half, 1 + 2], [half, 1], [half, 1 / 2].map { $0 }, [nil])
let huge: Double = 340282366920938463463374607431768211456000
print(huge)
struct Message: ExpressibleByStringLiteral { init(stringLiteral: String) {} }
func log(_ message: @autoclosure () -> Message) { print(type(of: message())) }
func log(_ message: @autoclosure () -> Message, source: Int = 0) {}
log({ _ = one(); return "text" }())
struct Query<Row>: ExpressibleByStringInterpolation {
  init(stringLiteral: String) {}
  func fetch() -> Row? { nil }
}
let row: Bool? = Query("select \(1)").fetch()
print(row as Any)

// Branches and elements are joined.
class Base {}
class Derived: Base {}
func join(_ code: Int) {
  let text = switch code { case 0: "zero"; default: String?.none }
  let object = if code > 0 { Derived() } else { Base() }
  print(text as Any, type(of: object), [code].compactMap { if $0 > 0 { $0 } else { nil } })
}
join(0)
final class Suite {
  func quiet() {}
  func loud() throws {}
  static let all = [("quiet", quiet), ("loud", loud)]
}
print(Suite.all.map(\.0))
protocol Markup {}
struct Node<Context>: Markup { static func text() -> Node { Node() } }
func render(_ nodes: [any Markup]) { print(nodes.map { type(of: $0) }) }
render([.text(), Node<Int>()])
print(Optional<String>(nil) == nil)

// Ranking.
struct Matcher<T> { let name: String }
func contain<S: Sequence>(_: [S.Element]) -> Matcher<S> { Matcher(name: "sequence") }
func contain<S: Sequence & SetAlgebra>(_: [S.Element]) -> Matcher<S> { Matcher(name: "both") }
let matcher: Matcher<Set<Int>> = contain([1])
func merge(_: some Sequence<(Int, Int)>) -> String { "plain" }
func merge(_: some Sequence<(key: Int, value: Int)>) -> String { "labeled" }
print(matcher.name, merge([1: 2]), merge(zip([1], [2])))
struct Complex<T: BinaryFloatingPoint> {
  init(_: T, _: Int64) { print("integer") }
  init(_: T, _: T) { print("real") }
  static var zero: Complex { Complex(0, 0) }
}
_ = Complex<Double>.zero
func expect<T>(_: @autoclosure () throws -> T?) { print("value") }
func expect<T>(_: String = "", body: () throws -> T?) { print("body", (try? body()) as Any) }
expect { _ = one(); _ = one() }
func handle(start: (() -> Void)? = nil, finish: ((Int) -> Void)? = nil) { print(start == nil, finish == nil) }
handle { _ in }
extension Array {
  init<S: AsyncSequence>(collecting: S) async throws where S.Element == Element { self = [] }
  init<S: Sequence>(collecting values: S) where S.Element == Element { self.init(values) }
}
func collect() async -> [Int] { Array(collecting: 1...2) }
print(await collect())

// Members of protocols.
protocol Format {}
struct Plain: Format {}
struct Fancy: Format {}
extension Format where Self == Plain {
  static var plain: Plain { Plain() }
  static var fancy: Fancy { Fancy() }
}
func dump(format: some Format = .plain) { print(format) }
dump()
dump(format: .fancy)
func optional<F: Format>(_: F?) { print(F.self) }
let format: any Format = Fancy()
optional(format)

// Statements.
var tries = 0
again: do {
  tries += 1
  if tries < 3 { continue again }
}
struct Failure: Error {}
extension Sequence { func fold<R>(_ start: R, _ step: (R, Element) throws -> R) rethrows -> R { try reduce(start, step) } }
print(tries, try [].fold(7) { _, _ in throw Failure() })
struct Legacy: Hashable {
  var id: Int, note: String
  var hashValue: Int { id }
  static func == (left: Legacy, right: Legacy) -> Bool { left.id == right.id }
}
print(Set((0..<50).map { Legacy(id: 1, note: "\($0)") }).count)
print((Plain() as AnyObject) is Plain, (1 as Any as AnyObject?) == nil)
struct Owner { func twice(`self`: Int) -> Int { `self` * 2 } }
print(Owner().twice(self: 2))
func size<T>(of value: T) -> Int { MemoryLayout<T>.size }
print(_openExistential(Int16(1) as Any, do: size))

// The number of names chooses an overload, and a closure infers a parameter of the one around it.
func split() -> (Int, Int) { (1, 2) }
func split() -> (Int, Int, Int) { (1, 2, 3) }
func collecting<T>(_ body: (inout [T]) -> Void) -> [T] { var all: [T] = []; body(&all); return all }
func shapes() {
  let (a, b, c) = split()
  let collected = collecting { all in
    [a, b].forEach { value in
      let text = String(value + c)
      all.append(text)
    }
  }
  print(collected)
}
shapes()

// A closure prefers a parameter of its own shape.
struct Promise<T> {
  init(value: T) where T: Sendable { print("value") }
  init(_ resolve: (Int) -> T) { print("closure") }
}
_ = Promise { $0 + 1 }
func apply<T>(_: (T, Int) -> T) { print("two") }
func apply<T>(_: ((T, T)) -> T) { print("pair") }
apply { (first: Int, _) in first }
func flatten(_ values: [Any?]) { print(values) }
flatten([0, [[2, 3], nil, [[nil]]]])
func finishing<T>(_ body: ((T) -> Void) -> Void) -> T? { nil }
func running<T>(_ body: () -> T) -> T { body() }
func dropped() {
  return running {
    finishing { finish in
      let kept = finish
      _ = kept
    }!
  }
}
enum Side { case left }
let side: Side = .left.self
print(side)
