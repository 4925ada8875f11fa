struct Stop: Error {}
for count in [0, 1, 2, 3, 12, 13, 14, 25, 100, 1001] {
    let shapes: [(Int) -> Int] = [{ $0 }, { -$0 }, { $0 * $0 * 7919 % 23 }, { $0 < count / 2 ? $0 : count - $0 }, { _ in 4 }]
    print(count, shapes.map { shape -> Bool in
        let items = (0..<count).map { (key: shape($0), tag: "item \($0) with a long name", position: $0) }
        let sorted = items.sorted { $0.key < $1.key }
        var interrupted = items, inconsistent = items, budget = count * 3, coin = count
        try? interrupted.sort { budget -= 1; if budget < 0 { throw Stop() }; return $0.key < $1.key }
        inconsistent.sort { _, _ in coin = (coin * 75 + 74) % 65537; return coin % 2 == 0 }
        return zip(sorted, sorted.dropFirst()).allSatisfy { ($0.key, $0.position) < ($1.key, $1.position) }
            && [sorted, interrupted, inconsistent].allSatisfy { $0.count == count && Set($0.map { $0.tag }).count == count }
    })
}
var part = [9, 8, 7, 6, 5, 4]
part[1..<5].sort()
print(part, "swift".sorted(by: >))
