// Races between threads whose outcome must not depend on who wins.
import Dispatch
import Synchronization

final class Node: Sendable {
    static let live = Atomic(0)
    init() { Node.live.add(1, ordering: .relaxed) }
    deinit { Node.live.subtract(1, ordering: .relaxed) }
}
final class Watcher: @unchecked Sendable { weak var node: Node? }

func loadWhileReleasing() async -> Int {
    for _ in 0..<500 {
        let watcher = Watcher()
        var node: Node? = Node()
        watcher.node = node
        let reader = Task.detached { (0..<20).count { _ in watcher.node != nil } }
        node = nil
        _ = await reader.value
    }
    return Node.live.load(ordering: .relaxed)
}

actor Account {
    var balance = 100
    func add(_ amount: Int) { balance += amount }
    func send(_ amount: Int, to other: Account) async {
        balance -= amount
        await other.add(amount)
    }
}

func transfers() async -> Int {
    let accounts = (0..<5).map { _ in Account() }
    await withDiscardingTaskGroup { group in
        for turn in 0..<5000 {
            group.addTask(priority: [.low, .high, .medium, .background][turn % 4]) { await accounts[turn % 5].send(turn % 13, to: accounts[turn / 5 % 5]) }
        }
    }
    var total = 0
    for account in accounts { total += await account.balance }
    return total
}

func cancelWhileStarting() async -> Int {
    let heard = Atomic(0)
    for turn in 0..<300 {
        let task = Task {
            await withTaskCancellationHandler {
                await withDiscardingTaskGroup { group in
                    for _ in 0..<3 { group.addTask { try? await Task.sleep(for: .seconds(500)) } }
                }
            } onCancel: {
                heard.add(1, ordering: .relaxed)
            }
        }
        if turn % 2 == 0 { await Task.yield() }
        task.cancel()
        await task.value
    }
    return heard.load(ordering: .relaxed)
}

func handlerEscalatesItsOwnTask() async -> Bool {
    let box = Mutex<Task<Bool, Never>?>(nil)
    let (started, start) = AsyncStream.makeStream(of: Void.self)
    let task = Task(priority: .low) {
        await withTaskCancellationHandler {
            start.finish()
            return (try? await Task.sleep(for: .seconds(500))) == nil
        } onCancel: {
            box.withLock { $0 }?.escalatePriority(to: .high)
        }
    }
    box.withLock { $0 = task }
    for await _ in started {}
    task.cancel()
    return await task.value
}

func barriers() async -> Int {
    let wide = DispatchQueue(label: "wide", attributes: .concurrent), narrow = DispatchQueue(label: "narrow")
    let count = Mutex(0), group = DispatchGroup()
    for turn in 0..<500 { wide.async(group: group, flags: turn % 50 == 0 ? .barrier : []) { narrow.sync { count.withLock { $0 += 1 } } } }
    await withCheckedContinuation { done in group.notify(queue: .main) { done.resume() } }
    return count.withLock { $0 }
}

print(await loadWhileReleasing(), await transfers(), await cancelWhileStarting(), await handlerEscalatesItsOwnTask(), await barriers())
