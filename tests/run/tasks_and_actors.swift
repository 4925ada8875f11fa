// Tasks, groups, actors, cancellation, task locals and streams, in ways whose results do not depend on timing.
import Synchronization

enum Request { @TaskLocal static var id = 0 }
struct Late: Error {}

actor Ledger {
    var entries: [Int] = []
    func add(_ entry: Int) async { await Task.yield(); entries.append(entry) }
}

let ledger = Ledger()
let hits = Atomic(0), names = Mutex<Set<String>>([])
let sum = await withTaskGroup(of: Int.self) { [ledger] group in
    for n in 1...500 {
        group.addTask {
            await ledger.add(n)
            hits.wrappingAdd(1, ordering: .relaxed)
            names.withLock { _ = $0.insert("n\(n % 7)") }
            return n
        }
    }
    return await group.reduce(0, +)
}
print(sum, await ledger.entries.sorted() == Array(1...500), hits.load(ordering: .relaxed), names.withLock { $0.count })

// Tasks made on an actor start there in order, once their creator suspends.
var order: [Int] = []
let queued = (1...5).map { n in Task { @MainActor in order.append(n) } }
order.append(0)
Task.immediate { @MainActor in order.append(-1) }
for task in queued { await task.value }
print(order)

await Request.$id.withValue(7) {
    async let child = Request.id
    print(await child, await Task { Request.id }.value, await Task.detached { Request.id }.value)
}

let (events, event) = AsyncStream.makeStream(of: String.self)
let sleeper = Task.detached(name: "sleeper") { [event] in
    try await withTaskCancellationHandler {
        event.yield(Task.name ?? "unnamed")
        try await Task.sleep(for: .seconds(3600))
    } onCancel: { event.yield("cancelled"); event.finish() }
}
for await text in events { print(text); sleeper.cancel() }
if case .failure(let error) = await sleeper.result { print(type(of: error)) }

do {
    try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask { try await Task.sleep(for: .seconds(3600)) }
        group.addTask { throw Late() }
        try await group.next()
    }
} catch { print(error) }

let numbers = AsyncThrowingStream<Int, any Error> { continuation in
    for n in 1...6 { continuation.yield(n) }
    continuation.finish(throwing: Late())
}
do {
    for try await text in numbers.dropFirst().filter({ $0 % 2 == 0 }).map({ "<\($0)>" }) { print(text) }
} catch { print(error) }

let narrow = Atomic<Int8>(127), pair = Atomic(WordPair(first: 1, second: 2))
print(narrow.wrappingAdd(1, ordering: .relaxed), narrow.compareExchange(expected: -128, desired: 3, ordering: .relaxed))
print(pair.exchange(WordPair(first: 3, second: 4), ordering: .relaxed), pair.load(ordering: .relaxed).second)
