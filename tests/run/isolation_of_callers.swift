// flags: -swift-version 6

final class Buffer { var items: [Int] = [] }
@globalActor actor Disk { static let shared = Disk() }
func place(_ actor: isolated (any Actor)? = #isolation) -> String {
  actor.map { "\(type(of: $0))" } ?? "none"
}

nonisolated(nonsending) func stay(_ buffer: Buffer, check: () -> Void) async {
  await Task.yield()
  check()
  buffer.items.append(1)
}
@concurrent func leave() async -> String { place() }
func apply(_ body: nonisolated(nonsending) () async -> Int) async -> Int { await body() }

actor Worker {
  let buffer = Buffer()
  func work() async -> Int {
    await stay(buffer) { self.assertIsolated() }
    print(place(), await leave())
    return buffer.items.count
  }
  func job() -> @isolated(any) () -> Int { { self.assertIsolated(); return self.buffer.items.count } }
}
print(await Worker().work())

// An isolated deinitializer runs on its actor, wherever the last reference goes.
@Disk final class File {
  let buffer = Buffer()
  let closed: AsyncStream<Int>.Continuation
  init(_ closed: AsyncStream<Int>.Continuation) { self.closed = closed }
  isolated deinit {
    Disk.assertIsolated()
    closed.yield(buffer.items.count)
    closed.finish()
  }
}
func openAndDrop() async {
  let (stream, continuation) = AsyncStream<Int>.makeStream()
  _ = await File(continuation)
  for await count in stream { print("closed with", count) }
}
await openAndDrop()

// A synchronous function keeps its actor through conversions.
@Disk func onDisk() -> Int { Disk.assertIsolated(); return 7 }
func widen(_ body: @escaping @isolated(any) @Sendable () -> Int) async {
  let plain: () async -> Int = body
  let wide: @isolated(any) () async throws -> Int = body
  print(await plain(), try! await wide(), wide.isolation === Disk.shared, await Task(operation: body).value)
}
await widen(onDisk)

protocol Named { var name: String { get } }
@MainActor final class Screen: @MainActor Named, @MainActor Hashable {
  var name = "screen"
  static func == (left: Screen, right: Screen) -> Bool { left.name == right.name }
  func hash(into hasher: inout Hasher) { hasher.combine(name) }
}
func name(of value: some Named) -> String { value.name }
print(name(of: Screen()), Set([Screen(), Screen()]).count)

// Regions follow every way out of a statement.
func take(_ buffer: sending Buffer) { print("took", buffer.items.count) }
func regions(_ flag: Bool) async throws {
  var first = Buffer()
  if flag { take(first) } else { first.items = [] }
  switch flag {
  case true: first = Buffer()
  case false: first = Buffer()
  }
  flag ? take(first) : first.items.append(1)
  let second = Buffer()
  search: for _ in 0..<3 {
    for _ in 0..<3 { take(second); break search }
  }
  let third = Buffer()
  async let filled: Void = third.items.append(2)
  await filled
  third.items.append(3)
  guard flag else { take(third); throw CancellationError() }
  print(third.items)
  nonisolated(unsafe) var shared = 0
  let bump: @Sendable () -> Void = { shared += 1 }
  bump()
  print(shared)
}
try await regions(true)
