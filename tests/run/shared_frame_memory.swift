// Values whose lifetimes in a frame are disjoint share its bytes. None may see another's.
struct Large { var a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, i = 0, j = 0, k = 0, name = "" }
enum Failure: Error { case odd(Large) }

@inline(never) func pause() async { await Task.yield() }
@inline(never) func number(_ n: Int) async -> Int { await pause(); return n }
@inline(never) func large(_ n: Int) async -> Large { await pause(); return Large(a: n, k: -n, name: "a name too long to be inline \(n)") }
@inline(never) func checked(_ n: Int) async throws(Failure) -> Large {
    if n % 2 == 1 { throw .odd(await large(n)) }
    return await large(n)
}
@inline(never) func bump(_ value: inout Large) async { await pause(); value.a += 100 }
@inline(never) func show(_ value: Large) { print(value.a, value.k, value.name) }

func inTurn() async {
    let first = await number(1)
    await pause()
    print(first)
    let second = await large(2)
    await pause()
    show(second)
    var third = await large(3)
    await bump(&third)
    let fourth = await large(4)
    show(third)
    await pause()
    show(fourth)
}

func aroundLoops() async {
    let before = await number(10), kept = await large(11)
    var carried = await large(12)
    for outer in 0..<2 {
        print(before)
        show(kept)
        let middle = await number(20 + outer)
        for inner in 0..<2 {
            print(middle)
            show(carried)
            let late = await number(30 + inner), replacement = await large(40 + inner)
            await pause()
            carried = replacement
            print(late)
        }
        let last = await large(50 + outer)
        await pause()
        show(last)
    }
}

func onBranches() async {
    for n in 0..<3 {
        let outside = await large(60 + n)
        do {
            let value = try await checked(n)
            await pause()
            show(value)
        } catch {
            let other = await large(70)
            switch error { case .odd(let value): await pause(); show(value) }
            show(other)
        }
        show(outside)
    }
}

func throughPointers<T>(_ generic: T) async {
    var counter = await number(80)
    let some: Any = await large(81)
    let start = counter
    async let child = large(start)
    func step() async { await pause(); counter += 1 }
    await step()
    let later = await large(82), copy = generic
    await step()
    show(await child)
    show(later)
    show(some as! Large)
    print(counter, copy)
}

await inTurn()
await aroundLoops()
await onBranches()
await throughPointers((1, "two"))
