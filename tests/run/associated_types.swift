func describe<C: Collection>(_: C.Type) {
  print(C.Element.self, C.Index.self, C.Iterator.self, C.SubSequence.self, C.Indices.self)
}

// Everything from members and defaults; the members themselves use the inferred names.
struct Squares: RandomAccessCollection {
  var startIndex: Int { 0 }
  var endIndex: Index { 4 }
  subscript(position: Int) -> Int { position * position }
  var middle: Element { self[2] }
}
describe(Squares.self)
print(Array(Squares().reversed()), Squares().middle)

// A second subscript that could be read as the positional one.
struct Table<Key: Comparable, Value>: Collection {
  var entries: [(Key, Value)]
  subscript(key: Key) -> Value? { entries.first { $0.0 == key }?.1 }
  subscript(position: Int) -> Value { entries[position].1 }
  var startIndex: Int { 0 }
  var endIndex: Int { entries.count }
  func index(after i: Int) -> Int { i + 1 }
}
describe(Table<String, Bool>.self)

// Its own iterator, by way of a constrained extension.
struct Countdown: Sequence, IteratorProtocol {
  var count: Int
  mutating func next() -> Int? {
    if count == 0 { return nil }
    count -= 1
    return count
  }
}
print(Countdown.Iterator.self, Countdown.Element.self, Array(Countdown(count: 3)))

// The element comes from the iterator, and the iterator's from an outer parameter.
struct Pair<Element>: Sequence {
  var first, second: Element
  struct Cursor: IteratorProtocol {
    var rest: [Element]
    mutating func next() -> Element? { rest.popLast() }
  }
  func makeIterator() -> Cursor { Cursor(rest: [second, first]) }
}
print(Pair<Int>.Iterator.self, Pair(first: "a", second: "b").joined())

// The literal types that no initializer mentions follow from the defaults' requirements.
struct Name: ExpressibleByStringLiteral {
  var text: String
  init(stringLiteral text: String) { self.text = text }
}
print(Name.UnicodeScalarLiteralType.self, ("x" as Name).text)

protocol Parser {
  associatedtype Output
  associatedtype Failure = Never
  associatedtype Many: Sequence = [Output] where Many.Element == Output
  func parse<S: Sequence>(_ input: S, then: (Output) -> Void) where S.Element == Character
}
class Digits: Parser {
  func parse<S: Sequence>(_ input: S, then: (Int) -> Void) where S.Element == Character { then(Array(input).count) }
}
final class MoreDigits: Digits {}
print(MoreDigits.Output.self, MoreDigits.Failure.self, MoreDigits.Many.self)

// Types that only the requirements of recursive protocols make equal.
func innermost<C: Collection>(_ c: C) -> C.SubSequence { c.dropFirst().dropFirst().dropLast() }
func firstIndex<C: Collection>(_ c: C) -> C.Index? { c.dropFirst().indices.indices.dropFirst().first }
func size<T: FixedWidthInteger>(_ x: T) -> T.Magnitude { x.magnitude.magnitude.magnitude }
func flatten<S: Sequence, T>(_ s: S) -> [T] where S.Iterator.Element == [T] { s.flatMap { $0 } }
print(innermost([1, 2, 3, 4, 5]), firstIndex([7, 8, 9]) as Any, size(Int8(-128)), flatten([[1], [2, 3]]))

protocol Even { associatedtype Next: Odd where Next.Next == Self; var next: Next { get } }
protocol Odd { associatedtype Next: Even where Next.Next == Self; var next: Next { get } }
struct Tick: Even { var next: Tock { Tock() } }
struct Tock: Odd { var next: Tick { Tick() } }
func far<T: Even>(_ t: T) -> T.Next { t.next.next.next.next.next.next.next }
print(far(Tick()))
