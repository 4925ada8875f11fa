// flags: -O -emit-sil
// only: start

public final class Counter { var count = 0, steps = [1, 2] }

@inline(never) func even(_ counter: Counter, _ n: Int) { if n > 0 { odd(counter, n &- 1) } }
@inline(never) func odd(_ counter: Counter, _ n: Int) { counter.count &+= 1; even(counter, n &- 1) }

public func start(_ n: Int) -> Int {
    let counter = Counter()
    even(counter, n)
    return counter.count
}
