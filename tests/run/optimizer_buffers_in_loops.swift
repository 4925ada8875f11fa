// Uniqueness tests and bounds checks that are proven or moved must leave every copy as it was.

@inline(never) func opaque<T>(_ value: T) -> T { value }
@inline(never) func fresh(_ count: Int) -> [Int] { [Int](repeating: 1, count: count) }
nonisolated(unsafe) var kept: [Int] = []
@inline(never) func remembered(_ count: Int) -> [Int] {
    let made = [Int](repeating: 2, count: count)
    kept = made
    return made
}

@inline(never) func freshBuffers() {
    var a = fresh(3), b = remembered(3), c = [7, 8, 9]
    a[0] = 5
    let before = a
    a[1] = 6
    b[0] = 5
    for i in c.indices { c[i] += 1 }
    print(a, before, b, kept, c)
}
freshBuffers()
freshBuffers()

@inline(never) func scale(_ rows: inout [[Double]], row: Int, by weights: [Double], count: Int) {
    for column in 0..<count { rows[row][column] *= weights[column] }
}
do {
    var rows = [[Double]](repeating: [1, 2, 3], count: 2)
    let original = rows
    scale(&rows, row: 1, by: [2, 3, 4], count: 3)
    // The loop never runs, so the bad row is never checked.
    scale(&rows, row: 9, by: [], count: 0)
    print(rows, original)
}

@inline(never) func snapshots(_ values: inout [Int]) -> [[Int]] {
    var taken: [[Int]] = []
    for i in 0...values.count - 1 {
        values[i] += 10
        if i == 1 { taken.append(values) }
    }
    return taken
}
do {
    var values = [1, 2, 3, 4]
    print(snapshots(&values), values)
}

@inline(never) func search(_ table: [[Int]], row: Int, limit: Int) -> Int {
    var i = 0
    while i < limit {
        if i == opaqueLimit { break }
        if row < table.count && table[row][i] > 1 { return i }
        i += 1
    }
    return -i
}
let opaqueLimit = opaque(3)
print(search([[1, 2]], row: 0, limit: 100), search([], row: 4, limit: 100))

final class Holder {
    var items = [1, 2, 3]
    var lent: [Int] { _read { yield items } }
}
@inline(never) func mix(_ a: Holder, _ b: Holder) {
    for i in 0..<a.items.count { a.items[i] += b.items[0] }
    let copy = a.lent
    a.items[0] = 0
    print(a.items, copy)
}
do {
    let holder = Holder()
    mix(holder, holder)
    mix(holder, Holder())
}

@inline(never) func uniqueAndWeak() {
    var holder = Holder()
    weak var watcher = holder
    let first = isKnownUniquelyReferenced(&holder)
    let strong = watcher
    print(first, isKnownUniquelyReferenced(&holder))
    withExtendedLifetime(strong) { watcher = nil }
}
uniqueAndWeak()

@inline(never) func neighbours(_ x: Int) -> Int {
    var sum = 0
    for round in 0..<3 {
        for (step, weight) in [(x - round, Int8(2)), (x + round, Int8(3))] { sum += step * Int(weight) }
    }
    return sum
}
print(neighbours(5))
