// An actor's async initializer, and a call of an `@isolated(any)` function, go to the actor and come back.
struct Failure: Error {}
nonisolated func elsewhere() async -> Int { 1 }

actor Counter {
    var count: Int
    let limit: Int

    init(start: Int) async throws {
        count = start
        if start > 5 { limit = count + 1 } else { limit = await elsewhere() }
        preconditionIsolated()
        count += await elsewhere()
        preconditionIsolated()
        if start < 0 { throw Failure() }
    }

    init(doubling start: Int) async throws {
        try await self.init(start: start)
        preconditionIsolated()
        count *= 2
    }

    func reader() -> @isolated(any) () -> Int {
        { self.preconditionIsolated(); return self.count }
    }

    func readElsewhere() async -> Int { await call(reader()) }
}

actor Ready {
    var log = ["ready"]
    init() async { preconditionIsolated(); log.append("isolated") }
}

func call(_ body: @isolated(any) () -> Int) async -> Int { await body() }
func callIfPresent(_ body: (@isolated(any) (Int) throws -> Int)?) async -> Int? { try? await body?(2) }
@MainActor func onMain() -> Int { MainActor.preconditionIsolated(); return 7 }

for start in [9, 2, -1] {
    let counter = try? await Counter(doubling: start)
    MainActor.preconditionIsolated()
    print(await counter?.count as Any, counter?.limit as Any)
}
print(await Ready().log)
print(try await Counter(start: 3).readElsewhere())
print(await call(onMain), await call { @MainActor in onMain() + 1 })
print(await callIfPresent { @MainActor in onMain() * $0 } as Any, await callIfPresent(nil) as Any)
MainActor.preconditionIsolated()
