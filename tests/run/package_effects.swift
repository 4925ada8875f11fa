import Foundation

struct Odd: Error {}

// `rethrows` passes through a function that takes the elements of a tuple, and through an isolated one.
func mapped<T>(_ transform: (Int, String) throws -> T) rethrows -> [T] { try [(1, "a")].map(transform) }
func run(_ operation: @isolated(any) () async throws -> Void) async rethrows { try await operation() }
print(mapped { "\($1)\($0)" })
await run { print("ran") }
do { try await run { throw Odd() } } catch { print("caught", error) }

// Every error is an NSError.
func code(_ body: () throws -> Int) -> Int {
  do { return try body() } catch let error as NSError { return error.code }
}
let quiet: () -> Void = { do { throw NSError(domain: "d", code: 1) } catch is NSError { print("object") } }
print(code { throw NSError(domain: "d", code: 4) })
quiet()

// The values of an observer are implicitly unwrapped if its property is.
struct Store {
  var state: Int! = 1 {
    willSet { print(newValue + 1) }
    didSet { print(oldValue + state) }
  }
}
var store = Store()
store.state = 5

// A `where` clause means the enclosing type's parameter, not an associated type of that name.
protocol Sink { associatedtype Failure; func fail(_: Failure?) }
struct Outer<Failure> {
  struct Inner<Next: Sink>: Sink where Failure == Next.Failure { func fail(_: Never?) {} }
}
struct Last: Sink { func fail(_: Odd?) {} }
print(Outer<Odd>.Inner<Last>.Failure.self)

// What a conformance throws is rethrown too.
extension AsyncSequence {
  func length() async rethrows -> Int {
    var count = 0
    for try await _ in self { count += 1 }
    return count
  }
}
do { print(try await AsyncThrowingStream<Int, any Error> { $0.finish(throwing: Odd()) }.length()) } catch { print("stream", error) }

// Loops over generic library types, which a debug build specializes.
func loops() {
  var total = 0
  for row in [[1, 2], [3]] { for index in row.indices { for step in stride(from: 0, through: row[index], by: 2) { total += step } } }
  for (offset, letter) in "ab".enumerated().reversed() { print(offset, letter, total) }
}
loops()
