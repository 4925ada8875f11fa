// flags: -O -emit-sil
// only: subject
final class Tally { var total = 0 }
@inline(never) func make() -> Tally { Tally() }
@inline(never) func add(_ n: Int, to tally: Tally) { tally.total &+= n }
func subject(_ n: Int) -> Int {
    let tally = make()
    add(n, to: tally)
    return tally.total
}
