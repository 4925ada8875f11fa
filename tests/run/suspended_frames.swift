// What coroutines and async functions keep across a suspension: scalars, large and generic values, opened types.
struct Wide { var a = (1, 2, 3, 4, 5, 6, 7, 8); var name = "wide"; var b = (9, 10, 11, 12, 13, 14, 15, 16) }
struct Failure: Error { let code: Int }

protocol Container {
    associatedtype Item
    var item: Item { get set }
}
struct Guarded<Item>: Container {
    var items: [Item]
    var item: Item {
        _read { yield items[0] }
        _modify {
            var (taken, spare) = (items.removeFirst(), (Wide(), Wide()))
            spare.1.name += "r"
            defer { items.insert(taken, at: 0); print("put back", spare.1.name, spare.0.b.7) }
            if items.isEmpty { yield &taken } else { yield &items[0] }
        }
    }
}
@inline(never) func update<C: Container>(_ container: inout C, _ change: (inout C.Item) throws -> Void) rethrows {
    try change(&container.item)
}

@inline(never) func pause<T>(_ value: T) async -> T { await Task.yield(); return value }
@inline(never) func rotate<T>(_ first: T, _ second: T, times: Int) async -> (T, T) {
    var (a, b) = (first, second)
    for round in 0..<times { (a, b) = (round % 2 == 0 ? await pause(b) : b, a) }
    return (a, b)
}
@inline(never) func many(_ a: Int, _ b: Int, _ c: String, _ d: Int, _ e: Double, _ f: Wide, _ g: Int) async throws -> String {
    if await pause(a) < 0 { throw Failure(code: g) }
    return "\(a + b + d + g) \(c) \(e) \(f.name)"
}
@inline(never) func describe(_ values: [any BinaryInteger]) async {
    func widen<N: BinaryInteger>(_ number: N) async -> String { "\(await pause(number) + number):\(N.self)" }
    for value in values { print(await widen(value), terminator: " ") }
    print()
}
@inline(never) func bump(_ number: inout Int) async { await Task.yield(); number += 1 }
@inline(never) func depth(_ levels: Int) async -> Int { levels == 0 ? await pause(0) : await depth(levels - 1) + 1 }
final class Counter { var count = 0 }

var lone = Guarded(items: [Wide()]), pair = Guarded(items: ["first", "second"])
update(&lone) { $0.a.7 = -8 }
try? update(&pair) { $0 += "!"; throw Failure(code: 1) }
print(lone.item.a, pair.items)

print(await rotate("left, and on the heap", "right", times: 5), await rotate(Wide(name: "a"), Wide(name: "b"), times: 3).0.name)
let call = many
print(try await call(1, 2, "three", 4, 5, Wide(), 6))
do { _ = try await many(-1, 0, "", 0, 0, Wide(), 42) } catch { print(error) }
await describe([Int8(3), UInt64(4), 5])
func count() async -> Int {
    let counter = Counter()
    for _ in 0..<3 { await bump(&counter.count) }
    return counter.count
}
print(await count(), await depth(500_000))

@inline(never) func peek(_ pointer: UnsafePointer<Int>) async -> Int { await pause(0) + pointer.pointee }
@inline(never) func lend(_ seed: Int) async -> Int { var lent = seed * 3; return await peek(&lent) }
print(await lend(14))
