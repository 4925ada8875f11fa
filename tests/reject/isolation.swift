// flags: -swift-version 6
final class Parcel { var weight = 0 }
struct Label: Sendable { var parcel: Parcel } // error: non-Sendable type 'Parcel'
enum Counters { static var sent = 0 } // error: shared mutable state
protocol Named { var name: String { get } }
func spawn(_ work: @escaping @Sendable () -> Void) {}
func publish<T: Sendable>(_ value: T) {}
@MainActor func draw() {}
class Base { func run() {} }
class Derived: Base { @MainActor override func run() {} } // error: different actor isolation

actor Depot: Named {
  let id = 1
  var parcels: [Parcel] = []
  var name: String { "depot" } // error: cannot satisfy a synchronous requirement
  var count: Int { parcels.count }
  func store(_ parcel: Parcel) { parcels.append(parcel) }
  func last() -> Parcel? { parcels.last }
  nonisolated func peek() -> Int { count } // error: used from synchronous code outside it
  func give(to other: Depot) async { await other.store(parcels[0]) } // error: can still reach it
  func later() { Task { parcels.removeAll() } }
}

func access(_ depot: Depot) async {
  print(depot.id, await depot.count)
  print(depot.count) // error: not marked with 'await'
  depot.parcels = [] // error: changed from outside it
  _ = await depot.last() // error: cannot leave its actor
  async let count = depot.count
  print(count) // error: not marked with 'await'
}

func share(parcel: Parcel) {
  var total = 0
  draw() // error: global actor 'MainActor'
  spawn { total += 1 } // error: cannot be changed by code that may run concurrently
  spawn { print(parcel.weight) } // error: cannot capture 'parcel'
  spawn(draw) // error: loses the function's global actor
  publish([parcel]) // error: be 'Sendable'
}

func send(_ depot: Depot, owned: Parcel) async {
  var parcel = Parcel()
  await depot.store(parcel)
  parcel = Parcel()
  let alias = parcel
  await depot.store(parcel) // error: 'alias' is used afterwards
  alias.weight = 1
  await depot.store(owned) // error: can still reach it
  let repeated = Parcel()
  for _ in 0..<2 { await depot.store(repeated) } // error: 'repeated' is used afterwards
  var tally = 0
  Task { tally += 1 } // error: 'tally' is used afterwards
  print(tally)
}

struct Erased: Sendable { let numbers: AnySequence<Int> } // error: non-Sendable type 'AnySequence<Int>'
struct Pointing: Sendable { let handle: OpaquePointer } // error: non-Sendable type 'OpaquePointer'
protocol Excused { func first() }
protocol Unexcused { func second() }
@MainActor final class HalfExcused: @preconcurrency Excused, Unexcused { func first() {}; func second() {} } // error: 'second()'
extension AnyIndex: @unchecked @retroactive Sendable {}
struct Vouched: Sendable { let index: AnyIndex }
