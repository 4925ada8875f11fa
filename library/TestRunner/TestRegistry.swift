import Synchronization

@_extern(c, "fopen") private func openFile(_ path: UnsafePointer<CChar>, _ mode: UnsafePointer<CChar>) -> OpaquePointer?
@_extern(c, "fwrite") private func writeFile(_ bytes: UnsafeRawPointer, _ size: Int, _ count: Int, _ file: OpaquePointer) -> Int
@_extern(c, "fflush") private func flushFile(_ file: OpaquePointer?) -> Int32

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
    let body: Body
  }

  private struct Current {
    var name = ""
    var hasFailed = false
    var skipReason: String?
    var log: OpaquePointer?

    func write(_ event: String, _ detail: String) {
      guard let log else { return }
      let entry = Array("\(event) \(detail)".utf8.filter { $0 != 0 }) + [0]
      _ = writeFile(entry, 1, entry.count, log)
      _ = flushFile(log)
    }
  }

  private nonisolated(unsafe) static var entries: [Entry] = []
  private static let current = Mutex(Current())

  public static func register(_ name: String, group: TestGroup? = nil, body: @escaping Body) {
    entries.append(Entry(name: name, group: group, body: body))
  }

  /// Fails the current test. `place` is `FILE:LINE`, perhaps with a column.
  public static func recordIssue(_ text: String, at place: String) {
    current.withLock { current in
      current.hasFailed = true
      print("\(place): error: \(current.name): \(text)")
      current.write("issue", "\(place): \(text)")
    }
  }

  public static func skip(_ reason: String) {
    current.withLock { $0.skipReason = reason }
  }

  /// With `list`, prints the names. With `run LOG`, runs the tests whose numbers are on standard input. Otherwise
  /// runs them all.
  @MainActor public static func main() async {
    let arguments = CommandLine.arguments.dropFirst()
    var selected = entries
    if arguments.first == "list" { return entries.forEach { print($0.name) } }
    if arguments.first == "run", let path = arguments.last {
      selected = []
      while let number = readLine().flatMap({ Int($0) }) { selected.append(entries[number]) }
      current.withLock { $0.log = openFile(path, "a") }
    }
    for (index, entry) in selected.enumerated() {
      let isFirst = index == 0 || selected[index - 1].group !== entry.group
      let isLast = index + 1 == selected.count || selected[index + 1].group !== entry.group
      await run(entry, setsUp: isFirst, tearsDown: isLast)
    }
  }

  @MainActor private static func run(_ entry: Entry, setsUp: Bool, tearsDown: Bool) async {
    current.withLock { current in
      current = Current(name: entry.name, log: current.log)
      current.write("start", entry.name)
    }
    let start = ContinuousClock.now
    if setsUp { entry.group?.setUp() }
    await entry.body()
    if tearsDown { entry.group?.tearDown() }
    let milliseconds = Int((ContinuousClock.now - start) / .milliseconds(1))
    let seconds = "\(milliseconds / 1000).\(String(1000 + milliseconds % 1000).dropFirst())"
    current.withLock { current in
      let verdict = current.hasFailed ? "failed" : current.skipReason == nil ? "passed" : "skipped"
      let reason = current.skipReason.map { $0.isEmpty ? "" : ": " + $0 } ?? ""
      print("Test \(entry.name) \(verdict) (\(seconds) seconds)\(reason)")
      current.write(verdict, seconds)
    }
  }
}
