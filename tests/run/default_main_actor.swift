// flags: -swift-version 6 -default-isolation MainActor

var log: [String] = []
final class Model: Equatable, CustomStringConvertible {
  var count = 0
  static var made = 0
  init() { Self.made += 1 }
  func bump() { MainActor.assertIsolated(); count += 1 }
  static func == (left: Model, right: Model) -> Bool { left.count == right.count }
  nonisolated var description: String { "model" }
}
struct Point: Hashable, Codable { var x: Int }
enum Failure: Error { case lost }
protocol Shape { func area() -> Int }
struct Square: Shape { func area() -> Int { Model.made } }
extension Int { var logged: Int { log.count + self } }
nonisolated struct Plain { var value = 1; func doubled() -> Int { value * 2 } }
nonisolated extension Plain { func tripled() -> Int { value * 3 } }
actor Store {
  static let limit = 3
  struct Entry { var size = 1 }
  var entries = [Entry()]
  func total() -> Int { entries.reduce(Self.limit) { $0 + $1.size } }
}
struct Ticket: Sendable { var number = 4 }
nonisolated func fail() throws(Failure) { throw .lost }
@concurrent func elsewhere(_ model: Model) async -> Int {
  await model.bump()
  return Plain().doubled() + Plain().tripled()
}
func record(_ text: String) { MainActor.preconditionIsolated(); log.append(text) }

let model = Model()
model.bump()
print(await elsewhere(model), model.count, model == Model(), [model].contains(model), model)
await Task.detached { await record("detached") }.value
await Task { record("inherited") }.value
print(log, Set([Point(x: 1), Point(x: 1)]).count, (Square() as any Shape).area(), 1.logged, await Store().total())
do { try fail() } catch { print(error, Ticket().number) }
