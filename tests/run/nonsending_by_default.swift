// flags: -swift-version 6 -enable-upcoming-feature NonisolatedNonsendingByDefault -enable-upcoming-feature InferIsolatedConformances

final class Counter {
  var count = 0
  func bump() async {
    await Task.yield()
    MainActor.assertIsolated()
    count += 1
  }
}
protocol Stepper { func step() async }
extension Counter: Stepper { func step() async { await bump() } }
func twice(_ body: () async -> Void) async {
  await body()
  await body()
}
@concurrent func compute() async -> Int { 21 * 2 }

@MainActor final class Owner: Equatable {
  let counter = Counter()
  func run(_ step: @escaping () async -> Void) async {
    await counter.bump()
    await (counter as any Stepper).step()
    await twice { await counter.bump() }
    await twice(counter.bump)
    await step()
  }
  static func == (left: Owner, right: Owner) -> Bool { left.counter.count == right.counter.count }
}
let owner = Owner()
await owner.run { MainActor.assertIsolated() }
print(owner.counter.count, await compute(), [owner] == [Owner()])
