// flags: -O -emit-sil
// only: steps
@inline(never) func fetch(_ n: Int) async -> Int { await Task.yield(); return n }
@inline(never) func steps(_ first: Int, _ last: Int) async -> Int {
    let second = await fetch(1) &+ first
    return await fetch(2) &+ second &+ last
}
print(await steps(CommandLine.arguments.count, 2))
