// flags: -swift-version 6 -default-isolation MainActor

final class Model: Equatable {
  var count = 0
  static func == (left: Model, right: Model) -> Bool { true }
}
struct Ticket: Error { func show() {} }
func work() {}
actor Store { static func limit() -> Int { 1 } }

nonisolated func calls() { work() } // error: isolated to the global actor
nonisolated func reads(_ model: Model) -> Int { model.count } // error: isolated to the global actor
nonisolated func compares(_ models: [Model]) -> Bool { models == models } // error: the conformance
nonisolated func free(_ ticket: Ticket) -> Int { ticket.show(); return Store.limit() }
