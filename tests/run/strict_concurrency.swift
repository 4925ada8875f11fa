// Valid under strict concurrency: actors, global actors, tasks, sending values and asynchronous sequences.
// flags: -swift-version 6
import Synchronization
final class Box { var n = 0; var next: Box? }
struct Item: Sendable, Hashable { let id: Int; var name: String }
enum Failure: Error { case bad(String) }
protocol Store: Sendable { func load(_ id: Int) async throws -> Item }
protocol Counter: Actor { var value: Int { get set }; func bump() }
extension Counter { func bump() { value += 1 } }
actor Tally: Counter, Store {
  var value = 0
  private var cache: [Int: Task<Item, Error>] = [:]
  private var waiters: [CheckedContinuation<Void, Never>] = []
  private var handlers: [(Int) -> Void] = []
  private let box = Box()
  lazy var doubled = value * 2
  static let shared = Tally()
  init() { value = 1 }
  init(seed: Int) async { value = seed; bump() }
  func load(_ id: Int) async throws -> Item {
    if let t = cache[id] { return try await t.value }
    let t = Task { () throws -> Item in self.value += 1; return Item(id: id, name: "n\(value)") }
    cache[id] = t
    return try await t.value
  }
  func wait() async { await withCheckedContinuation { waiters.append($0) } }
  func wake() { waiters.forEach { $0.resume() }; waiters = []; box.n += 1 }
  func on(_ h: @escaping @Sendable (Int) -> Void) { handlers.append(h) }
  func sum(_ xs: [Int]) -> Int { func add(_ x: Int) { value += x }; xs.forEach(add); return xs.map { $0 + value }.reduce(0, +) }
  func weakly() { Task { [weak self] in await self?.bump(); guard let self else { return }; await self.bump() } }
  func grouped() async -> Int { await withTaskGroup(of: Int.self) { g in g.addTask { await self.value }; value += 1; var s = 0; for await x in g { s += x + box.n }; return s } }
  subscript(i: Int) -> Int { value + i }
}
extension Tally: CustomStringConvertible { nonisolated var description: String { "tally" } }
@MainActor final class Model {
  var items: [Item] = [] { didSet { log.append(items.count) } }
  var log: [Int] = []
  let store: any Store
  var box = Box()
  var onChange: (() -> Void)?
  init(store: any Store) { self.store = store }
  func refresh() async {
    async let a = store.load(1)
    async let b = store.load(2)
    do { items = try await [a, b] } catch { print(error) }
    let box = self.box
    Task { box.n += 1; self.items.removeAll(); onChange?() }
    box.n += 1
    onChange = { [weak self] in self?.log.append(0) }
    items.sort { $0.id < $1.id }
    await MainActor.run { log.append(1) }
  }
  nonisolated func hash() -> Int { 1 }
  static func make() -> Model { Model(store: Tally.shared) }
}
@MainActor struct View { var title = "t"; var model: Model; func body() -> String { title + "\(model.items.count)" } }
let limit = 3
let lock = Mutex(0)
func work(_ n: Int, _ f: @Sendable (Int) async -> Int) async -> Int { await f(n) }
func double(_ n: Int) -> Int { n * 2 }
func fresh() -> sending Box { let b = Box(); b.next = Box(); return b }
func pmap<T: Sendable, U: Sendable>(_ xs: [T], _ f: @escaping @Sendable (T) async throws -> U) async throws -> [U] {
  try await withThrowingTaskGroup(of: (Int, U).self) { group in
    for (i, x) in xs.enumerated() { group.addTask { (i, try await f(x)) } }
    var out = [U?](repeating: nil, count: xs.count)
    while let (i, u) = try await group.next() { out[i] = u }
    return out.compactMap { $0 }
  }
}
func stream() -> AsyncStream<Int> { AsyncStream { c in let t = Task { for i in 0..<3 { c.yield(i) }; c.finish() }; c.onTermination = { _ in t.cancel() } } }
func local() async { let b = Box(); await helper(b); b.n += 1; var k = 1; k += 1; let c = k; await Task.detached { print(c, limit) }.value }
func helper(_ b: Box) async { b.n += 1 }
func total<S: AsyncSequence>(_ s: S) async rethrows -> Int where S.Element == Int { var t = 0; for try await x in s { t += x }; return t }
func use(_ c: some Counter) async -> Int { await c.bump(); return await c.value }
let m = Model.make()
await m.refresh()
let t = await Tally(seed: 2)
print(await work(1, double), await work(2) { $0 + limit }, try await pmap([1, 2]) { $0 * 2 }, await t.sum([1]), await t[1], await t.doubled, t)
print(await total(stream()), await stream().map { $0 * 2 }.filter { $0 > 0 }.reduce(0, +), await use(t), await t.grouped(), View(model: m).body().count)
await local(); lock.withLock { $0 += 1 }
var count = 0
for await x in stream() { count += x }
Task { count += 1 }
let paths: [Item] = [Item(id: 1, name: "a")]
print(try await pmap(paths, \.name), fresh().n)
