// flags: -O -emit-sil
// only: subject
enum Slot { case empty, full([Int]) }
@inline(never) func change(_ items: inout [Int]) { items[0] = 1 }
func subject(_ slot: inout Slot) {
    if case .full(var items) = slot {
        change(&items)
        slot = .full(items)
    }
}
