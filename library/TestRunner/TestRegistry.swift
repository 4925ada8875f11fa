import Glibc
import Synchronization

/// What happens once before, and once after, a run of neighbouring tests.
public final class TestGroup {
  let setUp: () -> Void
  let tearDown: () -> Void

  public init(setUp: @escaping () -> Void, tearDown: @escaping () -> Void) {
    self.setUp = setUp
    self.tearDown = tearDown
  }
}

/// The tests of XCTest and of Swift Testing alike. They run one at a time, so an issue belongs to the current one
/// whichever thread records it.
public enum TestRegistry {
  public typealias Body = @MainActor () async -> Void

  private struct Entry {
    let name: String
    let group: TestGroup?
    let runsLast: Bool
    let body: Body
  }

  private struct Current {
    var name = ""
    var hasFailed = false
    var hasAnyFailed = false
    var skipReason: String?
    var log: UnsafeMutablePointer<FILE>?

    func write(_ event: String, _ detail: String) {
      guard let log else { return }
      let entry = Array("\(event) \(detail)".utf8.filter { $0 != 0 }) + [0]
      fwrite(entry, 1, entry.count, log)
      fflush(nil)
    }
  }

  private nonisolated(unsafe) static var entries: [Entry] = []
  private static let current = Mutex(Current())

  public static func register(_ name: String, group: TestGroup? = nil, runsLast: Bool = false, body: @escaping Body) {
    entries.append(Entry(name: name, group: group, runsLast: runsLast, body: body))
  }

  /// Fails the current test. `place` is `FILE:LINE`, perhaps with a column.
  public static func recordIssue(_ text: String, at place: String) {
    current.withLock { current in
      (current.hasFailed, current.hasAnyFailed) = (true, true)
      print("\(place): error: \(current.name): \(text)")
      current.write("issue", "\(place): \(text)")
    }
  }

  public static func skip(_ reason: String) {
    current.withLock { $0.skipReason = reason }
  }

  /// With `list`, prints the names. With `run LOG`, runs the tests whose numbers are on standard input. With
  /// `call DISTANCE LOG`, is a `ChildProcess`. Otherwise runs them all, and exits with 1 if any fails.
  @MainActor public static func main() async {
    let arguments = CommandLine.arguments.dropFirst()
    let entries = Self.entries.filter { !$0.runsLast } + Self.entries.filter { $0.runsLast }
    var selected = entries
    if arguments.first == "list" { return entries.forEach { print($0.name) } }
    if arguments.first == "call", let distance = arguments.dropFirst().first.flatMap({ Int($0) }), let path = arguments.last {
      current.withLock { $0.log = fopen(path, "a") }
      return try! await ChildProcess.body(at: distance)()
    }
    if arguments.first == "run", let path = arguments.last {
      selected = []
      while let number = readLine().flatMap({ Int($0) }) { selected.append(entries[number]) }
      current.withLock { $0.log = fopen(path, "a") }
    }
    for (index, entry) in selected.enumerated() {
      let isFirst = index == 0 || selected[index - 1].group !== entry.group
      let isLast = index + 1 == selected.count || selected[index + 1].group !== entry.group
      await run(entry, setsUp: isFirst, tearsDown: isLast)
    }
    if current.withLock({ $0.hasAnyFailed && $0.log == nil }) { exit(1) }
  }

  @MainActor private static func run(_ entry: Entry, setsUp: Bool, tearsDown: Bool) async {
    current.withLock { current in
      current = Current(name: entry.name, hasAnyFailed: current.hasAnyFailed, log: current.log)
      current.write("start", entry.name)
    }
    let start = ContinuousClock.now
    if setsUp { entry.group?.setUp() }
    await entry.body()
    if tearsDown { entry.group?.tearDown() }
    let elapsed = (ContinuousClock.now - start) / .seconds(1)
    let milliseconds = Int(elapsed * 1000)
    let seconds = "\(milliseconds / 1000).\(String(1000 + milliseconds % 1000).dropFirst())"
    current.withLock { current in
      let verdict = current.hasFailed ? "failed" : current.skipReason == nil ? "passed" : "skipped"
      let reason = current.skipReason.map { $0.isEmpty ? "" : ": " + $0 } ?? ""
      print("Test \(entry.name) \(verdict) (\(seconds) seconds)\(reason)")
      current.write(verdict, String(elapsed))
    }
  }
}
