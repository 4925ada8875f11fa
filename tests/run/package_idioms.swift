// flags: -swift-version 6
// Autoclosures read stored properties before `self` is whole.
class Base {}
class Gauge: Base {
  let low: Int
  var name: String
  let isWide: Bool
  init(low: Int) {
    self.low = low
    name = "gauge"
    precondition(low >= 0, "\(self.name) starts below zero")
    isWide = low > 0 && (self.low > 5 || self.name.count > 3)
  }
}
struct Span {
  let text: String, isLong: Bool
  init(_ text: String?) {
    self.text = text ?? "none"
    isLong = text != nil && self.text.count > 2
  }
}
print(Gauge(low: 1).isWide, Gauge(low: 0).isWide, Span("abc").isLong, Span(nil).isLong)

// `try?` prefers the overload that is optional already.
protocol Model {}
extension Int: Model {}
func load<T: Model>() throws -> [T] { print("plain"); return [] }
func load<T: Model>() throws -> [T]? { print("optional"); return nil }
let loaded: [Int]? = try? load()

// A default argument infers a parameter of the enclosing type.
struct Channel<Element, Failure: Error> {
  static func make(of: Element.Type = Element.self, throwing: Failure.Type = Never.self) -> Self { Self() }
}
print(Channel.make(of: Int.self))

// `Sendable` chooses between overloads.
struct Wrapped<Value> { var value: Value }
extension Wrapped {
  func kind() -> String { "any" }
  func kind() -> String where Value: Sendable { "sendable" }
}
print(Wrapped(value: 1).kind(), Wrapped(value: Base()).kind())

// Unapplied methods stay `@Sendable` in collections.
class Suite {
  func first() {}
  func second() {}
  static let all = [("first", first), ("second", second)]
}
print(Suite.all.count)

// A subscript of the key path's root serves when the type's own does not.
@dynamicMemberLookup struct Filled {
  var items: [Int]
  subscript<T>(dynamicMember path: KeyPath<[Int], T>) -> T { items[keyPath: path] }
  subscript(name: String) -> Int { name.count }
}
print(Filled(items: [1, 2, 3])[1..<3], Filled(items: [])["ab"])

// An iterator that rethrows from several bases throws only if one of them does.
struct Joined<A: AsyncSequence, B: AsyncSequence>: AsyncSequence where A.Element == B.Element {
  struct AsyncIterator: AsyncIteratorProtocol {
    var a: A.AsyncIterator, b: B.AsyncIterator
    mutating func next() async rethrows -> A.Element? {
      if let element = try await a.next() { return element }
      return try await b.next()
    }
  }
  var a: A, b: B
  func makeAsyncIterator() -> AsyncIterator { AsyncIterator(a: a.makeAsyncIterator(), b: b.makeAsyncIterator()) }
}
func single(_ value: Int) -> AsyncStream<Int> { AsyncStream { $0.yield(value); $0.finish() } }
func drain() async {
  for await value in Joined(a: Joined(a: single(1), b: single(2)), b: single(3)).map({ $0 * 2 }) { print(value) }
}
await drain()

// A member whose parameter mentions `Self` does not apply to an existential.
protocol Node { var depth: Int { get set } }
struct Leaf: Node { var depth = 0 }
extension Node {
  func with<T>(_ path: WritableKeyPath<Self, T>, _ value: T) -> Self { fatalError() }
  @_disfavoredOverload func with<T>(_ path: WritableKeyPath<any Node, T>, _ value: T) -> any Node {
    var copy: any Node = self
    copy[keyPath: path] = value
    return copy
  }
  func visit(_ body: (Self) -> Void) { body(self) }
}
let node: any Node = Leaf()
node.with(\.depth, 2).visit { print($0.depth) }
node.visit { leaf in [1, 2].forEach { print(leaf.depth + $0, type(of: leaf)) } }
func inspect<T: Node>(_ node: T, _ body: (T) -> Void) { body(node) }
inspect(node) { leaf in [3].forEach { print(leaf.depth + $0) } }
