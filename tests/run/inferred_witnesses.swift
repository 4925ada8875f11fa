protocol Parser {
  associatedtype Input
  associatedtype Output
  func parse(_ input: Input) -> Output
}
// The associated type is not the parameter of the same name.
struct Each<Input>: Parser {
  func parse(_ input: [Input]) -> Int { input.count }
}
struct Describe<Value>: Parser {
  func parse(_ input: Int) -> String { "\(input) \(Value.self)" }
}
struct Pipe<First: Parser, Second: Parser>: Parser where First.Output == Second.Input {
  let first: First, second: Second
  func parse(_ input: First.Input) -> Second.Output { second.parse(first.parse(input)) }
}
extension Parser {
  func described<Value>(as _: Value.Type) -> Pipe<Self, Describe<Value>> { Pipe(first: self, second: Describe()) }
}
print(Each<Bool>().described(as: Int8.self).parse([true, false]))

protocol Source { associatedtype Fault; var fault: Fault? { get } }
protocol Reliable: Source where Fault == Never {}
struct Signal<Fault>: Source { var fault: Fault? }
extension Signal: Reliable where Fault == Never {}
func fault<S: Source>(of source: S) -> S.Fault? { source.fault }
print(fault(of: Signal(fault: 3))!)

struct Row: RandomAccessCollection {
  typealias Index = Int
  var startIndex: Int { 0 }
  var endIndex: Int { 2 }
  subscript(_ column: some CustomStringConvertible) -> String? { nil }
  subscript(position: Int) -> (Int, Bool) { (position, true) }
}
print(Row().map { $0.0 })

class Stage<Failure> { func name() -> String { "\(Failure.self)" } }
struct Outer<Value> {
  typealias Failure = [Value]
  final class Inner: Stage<Failure> {}
  private static func secret() -> Int { 7 }
}
extension Outer.Inner { func reveal() -> Int { Outer.secret() } }
print(Outer<Int>.Inner().name(), Outer<Int>.Inner().reveal())

func cast<T>(_ text: Substring?) -> T? { text as! T? }
let nested: Substring?? = cast(nil)
print(nested as Any)

struct Oops: Error {}
struct Channel<Failure: Error>: _Concurrency.AsyncSequence {
  let failure: Failure
  struct Iterator: AsyncIteratorProtocol {
    let failure: Failure
    func next() async throws -> Int? { throw failure }
  }
  func makeAsyncIterator() -> Iterator { Iterator(failure: failure) }
}
struct Doubled<Base: AsyncSequence<Int, Never>>: AsyncSequence {
  let base: Base
  struct Iterator: AsyncIteratorProtocol {
    var base: Base.AsyncIterator
    mutating func next() async -> Int? { await base.next(isolation: nil).map { $0 * 2 } }
  }
  func makeAsyncIterator() -> Iterator { Iterator(base: base.makeAsyncIterator()) }
}
struct Relay<Base: AsyncSequence>: AsyncSequence {
  let base: Base
  struct Iterator: AsyncIteratorProtocol {
    var base: Base.AsyncIterator
    mutating func next() async rethrows -> Base.Element? { try await base.next() }
  }
  func makeAsyncIterator() -> Iterator { Iterator(base: base.makeAsyncIterator()) }
}
do { for try await _ in Relay(base: Channel(failure: Oops())) {} } catch { print(error) }
let stream = AsyncStream<Int> { $0.yield(4); $0.finish() }
for await number in Relay(base: Doubled(base: stream)) { print(number) }

extension Set where Element == Character { static let vowels: Set = ["a", "e"] }
protocol Counter { var count: Int { get set } }
extension Counter { mutating func add(_ amount: Int = 2) { count += amount } }
struct Tally: Counter { var count = 1 }
var counter: any Counter = Tally()
counter.add()
print(Set.vowels.sorted(), counter.count)

protocol Scoping {}
extension Never: Scoping {}
protocol Trait { associatedtype Provider: Scoping = Never; func provider() -> Provider? }
extension Trait where Provider == Never { func provider() -> Never? { nil } }
extension Trait where Self: Scoping { func provider() -> Self? { self } }
struct Scoped: Trait, Scoping {}
struct Unscoped: Trait {}
print(Scoped.Provider.self, Unscoped.Provider.self)
