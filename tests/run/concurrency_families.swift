// Streams, adapters, groups, priorities, executors, clocks and atomics.
import Dispatch
import Synchronization

struct Failure: Error {}
struct Count: AsyncSequence, AsyncIteratorProtocol {
    var upcoming = 1
    let last: Int
    func makeAsyncIterator() -> Count { self }
    mutating func next() async -> Int? {
        upcoming += 1
        return upcoming - 1 <= last ? upcoming - 1 : nil
    }
}
func all<S: AsyncSequence & Sendable>(_ sequence: S) async -> String {
    var seen: [S.Element] = []
    do { for try await element in sequence { seen.append(element) } } catch { return "\(seen) \(error)" }
    return "\(seen)"
}
@Sendable func small(_ number: Int) throws -> Bool { if number > 4 { throw Failure() } else { number % 2 == 1 } }
let nine = Count(last: 9)
print(await all(nine.dropFirst().filter { $0 % 2 == 0 }.map { $0 * 3 }.prefix(3)), await all(nine.drop { $0 < 7 }.compactMap { $0 == 8 ? nil : $0 }), await all(nine.prefix(3).flatMap { Count(last: $0) }))
print(await all(nine.filter(small)), await all(nine.map(small)), await all(nine.drop(while: small)), await all(try nine.prefix(while: small)), await all(nine.compactMap { try small($0) ? $0 : nil }))

for policy in [AsyncStream<Int>.Continuation.BufferingPolicy.bufferingNewest(2), .bufferingOldest(2), .bufferingNewest(0), .unbounded] {
    let (stream, feed) = AsyncStream.makeStream(of: Int.self, bufferingPolicy: policy)
    let results = (1...3).map { feed.yield($0) }
    feed.finish()
    print(results, feed.yield(4), await all(stream))
}
let left = Atomic(3)
print(await all(AsyncStream(unfolding: { left.subtract(1, ordering: .relaxed).newValue > 0 ? 1 : nil })), await all(AsyncThrowingStream { $0.yield(1); $0.finish(throwing: Failure()) }))
print(await withUnsafeContinuation { $0.resume(returning: 1) }, (try? await withCheckedThrowingContinuation { $0.resume(with: Result<Int, Failure>.failure(Failure())) }) as Any)

let finished = Atomic(0)
await withDiscardingTaskGroup { group in
    group.addImmediateTask { finished.wrappingAdd(1, ordering: .relaxed) }
    print(finished.load(ordering: .acquiring), group.addTaskUnlessCancelled { finished.wrappingAdd(1, ordering: .relaxed) })
    group.cancelAll()
    print(group.isCancelled, group.addTaskUnlessCancelled {})
}
do {
    try await withThrowingDiscardingTaskGroup { group in
        group.addTask { try await Task.sleep(for: .seconds(100)) }
        group.addTask { throw Failure() }
    }
} catch { print(error, finished.load(ordering: .relaxed)) }
await withThrowingTaskGroup(of: Int.self) { group in
    group.addTask { withUnsafeCurrentTask { $0?.cancel() }; try Task.checkCancellation(); return 1 }
    print(await group.nextResult()!, await group.nextResult() == nil, group.isEmpty)
}
print(await Task(priority: .high) { (Task.currentPriority, Task.basePriority!) }.value, TaskPriority.background < .utility, await Task.immediateDetached { 5 }.value)

// Jobs that wait for a busy actor run by priority.
actor Log {
    var entries: [String] = []
    func add(_ entry: String) { entries.append(entry) }
    func queueWhileBusy(_ done: AsyncStream<Void>.Continuation) {
        assumeIsolated { $0.assertIsolated() }
        for (name, priority) in [("low 1", TaskPriority.low), ("high 1", .high), ("low 2", .low), ("medium", .medium), ("high 2", .high)] {
            Task(priority: priority) { add(name); done.yield() }
        }
    }
}
let log = Log(), (completions, done) = AsyncStream.makeStream(of: Void.self)
await log.queueWhileBusy(done)
for await _ in completions.prefix(5) {}
print(await log.entries)

final class QueueExecutor: TaskExecutor {
    let queue = DispatchQueue(label: "preferred"), key = DispatchSpecificKey<Int>()
    init() { queue.setSpecific(key: key, value: 1) }
    var isCurrent: Bool { DispatchQueue.getSpecific(key: key) == 1 }
    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        queue.async { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
}
nonisolated func preferences(_ executor: QueueExecutor) async {
    await withTaskExecutorPreference(executor) {
        async let child = executor.isCurrent
        await Task.yield()
        print(executor.isCurrent, await child, await Task { executor.isCurrent }.value, await withTaskExecutorPreference(globalConcurrentExecutor) { executor.isCurrent })
    }
    print(await Task(executorPreference: executor) { executor.isCurrent }.value)
}
await preferences(QueueExecutor())

func waits<C: Clock<Duration>>(on clock: C) async throws -> Bool {
    try await clock.measure { try await clock.sleep(until: clock.now.advanced(by: .milliseconds(2)), tolerance: nil) } >= .milliseconds(2) && clock.minimumResolution > .zero
}
print(try await waits(on: .continuous), try await waits(on: .suspending))

enum Phase: UInt8, AtomicRepresentable { case idle, busy }
final class Shared: Sendable {}
func atomics() {
    let bits = Atomic<UInt8>(0b1100), flag = Atomic(false), phase = Atomic(Phase.idle), pair = Atomic(WordPair(first: 1, second: 2))
    print(bits.bitwiseAnd(0b0110, ordering: .acquiring), bits.bitwiseOr(1, ordering: .releasing), bits.bitwiseXor(7, ordering: .acquiringAndReleasing), bits.wrappingSubtract(3, ordering: .sequentiallyConsistent), bits.min(9, ordering: .relaxed))
    print(flag.logicalOr(true, ordering: .relaxed), flag.logicalXor(true, ordering: .relaxed), flag.logicalAnd(true, ordering: .relaxed))
    while !phase.weakCompareExchange(expected: .idle, desired: .busy, ordering: .relaxed).exchanged {}
    atomicMemoryFence(ordering: .sequentiallyConsistent)
    print(phase.compareExchange(expected: .idle, desired: .idle, ordering: .relaxed), pair.exchange(WordPair(first: 3, second: 4), ordering: .relaxed))
    let pointer = Atomic<UnsafeRawPointer?>(nil), lazy = AtomicLazyReference<Shared>(), first = Shared(), mutex = Mutex(1)
    print(pointer.exchange(UnsafeRawPointer(bitPattern: 8), ordering: .relaxed) == nil, lazy.storeIfNil(first) === lazy.storeIfNil(Shared()), lazy.load() === first, mutex.withLockIfAvailable { $0 + 1 }!)
}
atomics()
