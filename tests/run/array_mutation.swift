// Random edits, each checked for leaks and for leaving an earlier copy alone.
final class Tracked {
    static var live = 0
    let id: Int
    init(_ id: Int) { self.id = id; Tracked.live += 1 }
    deinit { Tracked.live -= 1 }
}
var seed: UInt64 = 1
func draw(_ n: Int) -> Int {
    seed = seed &* 6364136223846793005 &+ 1442695040888963407
    return Int(seed >> 33) % n
}
func exercise<C: RangeReplaceableCollection & MutableCollection & RandomAccessCollection>(_: C.Type) where C.Element == Tracked, C.Index == Int {
    var c = C(), digest = 0
    for step in 0..<600 {
        let copy = step % 3 == 0 ? c : C(), before = copy.map { $0.id }
        let i = c.startIndex + draw(c.count + 1), j = i + draw(min(c.endIndex - i, 5) + 1)
        switch draw(14) {
        case 0, 1: c.append(Tracked(step))
        case 2: c += (0..<draw(9)).map(Tracked.init)
        case 3: c.insert(Tracked(step), at: i)
        case 4: c.replaceSubrange(i..<j, with: (0..<draw(6)).lazy.map(Tracked.init))
        case 5: if i < j { digest += c.remove(at: i).id }
        case 6: digest += c.popLast()?.id ?? 0
        case 7: c.removeFirst(min(c.count, 2))
        case 8: c[i..<j].reverse()
        case 9: c.sort { $0.id % 5 < $1.id % 5 }
        case 10: c.removeAll { $0.id % 7 == step % 7 }
        case 11: if i < j { c[i] = Tracked(-step); c.swapAt(i, j - 1) }
        case 12: if step % 9 == 0 { c.removeAll(keepingCapacity: step % 2 == 0) } else { c.reserveCapacity(40) }
        default: c.insert(contentsOf: c[i..<j], at: c.startIndex)
        }
        precondition(copy.map { $0.id } == before)
        for element in c { digest = (digest &* 31 &+ element.id) % 1_000_003 }
    }
    print(C.self, c.count, digest)
}
exercise(Array<Tracked>.self); exercise(ContiguousArray<Tracked>.self); exercise(ArraySlice<Tracked>.self)
print(Tracked.live)
