// A program that can tell its threads apart finds the main actor on the main thread, and nothing else there.
// swiftc 6.2.3 on Linux hands the main actor to other threads here, so the expected output is not recorded from it.
import Dispatch
import Glibc

nonisolated(unsafe) let mainThread = pthread_self()
nonisolated func isMain() -> Bool { pthread_self() == mainThread }
@MainActor enum Log { static var visits = 0 }
@MainActor func visit() -> Bool {
    Log.visits += 1
    return isMain()
}
nonisolated func elsewhere() async -> Bool { isMain() }

print(isMain(), await elsewhere(), isMain())
try await Task.sleep(for: .milliseconds(1))
print(isMain(), await Task.detached { isMain() }.value, await Task { isMain() }.value)
let agreed = await withTaskGroup(of: Bool.self) { group in
    for _ in 0..<200 { group.addTask { await visit() && !isMain() } }
    return await group.allSatisfy { $0 }
}
print(agreed, Log.visits)
print(await withCheckedContinuation { done in DispatchQueue.global().async { DispatchQueue.main.async { done.resume(returning: isMain()) } } })
