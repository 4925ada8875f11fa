// An executor that queues jobs until the program pumps it, and an escalation handler.
import Synchronization

final class Pump: SerialExecutor {
    let jobs = Mutex<[UnownedJob]>([])

    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        jobs.withLock { $0.append(job) }
    }

    func run() -> Int {
        var count = 0
        while let job = jobs.withLock({ $0.isEmpty ? nil : $0.removeFirst() }) {
            job.runSynchronously(on: asUnownedSerialExecutor())
            count += 1
        }
        return count
    }
}

actor Worker {
    let pump = Pump()
    nonisolated var unownedExecutor: UnownedSerialExecutor { pump.asUnownedSerialExecutor() }

    func start() async {
        pump.preconditionIsolated()
        for step in 1...3 { print("step", step); await Task.yield() }
    }
}

let worker = Worker()
let task = Task.detached { [worker] in await worker.start() }
while worker.pump.jobs.withLock({ $0.isEmpty }) { await Task.yield() }
print("jobs", worker.pump.run())
await task.value

let (signals, signal) = AsyncStream.makeStream(of: String.self)
let slow = Task.detached(priority: .low) { [signal] in
    await withTaskPriorityEscalationHandler {
        signal.yield("waiting")
        try? await Task.sleep(for: .seconds(3600))
    } onPriorityEscalated: { old, new in
        signal.yield("\(old) to \(new)")
        signal.finish()
    }
}
for await text in signals { print(text); slow.escalatePriority(to: .high) }
slow.cancel()
