// A wrapper whose initializer needs more than the value is made by hand.
@propertyWrapper struct Clamped {
  var wrappedValue: Int?
  init(wrappedValue: Int?, _ limit: Int) { self.wrappedValue = wrappedValue.map { min($0, limit) } }
}
final class Fighter {
  @Clamped var health: Int?
  init() { _health = Clamped(wrappedValue: 30, 20) }
}
struct Squad { @Clamped var size: Int? }
print(Fighter().health!, Squad(size: Clamped(wrappedValue: 9, 4)).size!)

// What a variadic type requires of its pack is inferred.
struct Route<each Part: LosslessStringConvertible> { var parts: (repeat each Part) }
func text<each P>(of route: Route<repeat each P>) -> [String] {
  var all: [String] = []
  for part in repeat each route.parts { all.append(part.description) }
  return all
}
print(text(of: Route(parts: (1, "two", 3.5))))

// A closure that takes a tuple apart drops its labels, unless something needs them.
let plain = sequence(first: (a: 0, b: 1)) { a, b in (b, a + b) }
let firsts = sequence(first: (a: 0, b: 1)) { a, b in (b, a + b) }.lazy.map(\.a)
print(Array(plain.prefix(2)), Array(firsts.prefix(7)))

protocol Table<Key, Value> {
  associatedtype Value
  associatedtype Key
}
print((any Table<Int, String>).self, String(reflecting: (any Collection<Int>).self))

// Tables hash through `_rawHashValue`.
struct Raw: Hashable {
  var value: Int
  func hash(into hasher: inout Hasher) { fatalError() }
  func _rawHashValue(seed: Int) -> Int { value % 3 }
}
print(Set((0..<40).map { Raw(value: $0 / 2) }).count)

// A tuple of optionals starts as nils.
final class Slots { var nested: (Int?, (String?, Int?)) }
struct Labeled { var pair: (a: Int?, b: String?) }
var global: (Int?, Int?)
func local() -> (Int?, String?) {
  var pair: (Int?, String?)
  pair.0 = 1
  return pair
}
print(Slots().nested, Labeled(), Labeled(pair: (1, nil)), global, local())

// A closure waits for the type of the place that it is assigned to.
var (actions, counter): ([Substring: (inout Int) -> Void], Int) = ([:], 0)
actions["step"[...]] = { value in value += 1 }
actions["step"]?(&counter)
print(counter)

// Of an iterator's two `next`s, the one with a typed error decides its `Failure`.
struct Channel<Item, Failure: Error> {
  struct Items: AsyncSequence {
    struct Iterator: AsyncIteratorProtocol {
      mutating func next() async throws -> Item? { nil }
      mutating func next(isolation: isolated (any Actor)?) async throws(Failure) -> Item? { nil }
    }
    func makeAsyncIterator() -> Iterator { Iterator() }
  }
  var items: some AsyncSequence<Item, Failure> { Items() }
}
func failure<S: AsyncSequence>(of _: S) -> Any.Type { S.Failure.self }
print(failure(of: Channel<Int, CancellationError>().items))

class Holder<T> {}
class SpecialHolder<T>: Holder<T> {}
func isSpecial(_ holder: Holder<Int>) -> Bool { holder is SpecialHolder }
print(isSpecial(Holder()), isSpecial(SpecialHolder()))
let partlyShuffled: (a: Int, b: Int, Int) = (b: 1, a: 2, 3)
print(partlyShuffled)
let lateLabel = (1, b: "two"), lastUnlabeled = (a: 1, b: 2, 3)
let earlyLabel: (b: String, Int) = lateLabel, allLabeled: (b: Int, a: Int, c: Int) = lastUnlabeled
print(earlyLabel, allLabeled)
let (b: labeledPart, unlabeledPart) = lateLabel
print(labeledPart, unlabeledPart)
