// Every view agrees with the array of its elements, however it is walked.
func check<C: BidirectionalCollection>(_ c: C) where C.Element: Equatable {
    let all = Array(c)
    var ok = c.count == all.count && c.indices.map { c[$0] } == all && Array(c.reversed()) == all.reversed() && c.last == all.last
    for k in 0...all.count + 1 {
        ok = ok && c.prefix(k).elementsEqual(all.prefix(k)) && c.suffix(k).elementsEqual(all.suffix(k))
        ok = ok && c.dropFirst(k).elementsEqual(all.dropFirst(k)) && c.dropLast(k).elementsEqual(all.dropLast(k))
        let i = c.index(c.startIndex, offsetBy: k, limitedBy: c.endIndex)
        ok = ok && i.map { c.distance(from: c.endIndex, to: $0) } == (k <= all.count ? k - all.count : nil)
    }
    print(all, ok)
}
let digits = [3, 1, 4, 1, 5, 9, 2, 6]
check(digits[2...5]); check(2..<6); check(Int8(125)...127); check(digits.reversed() as ReversedCollection); check(digits.indices.dropLast(6))
check(digits.lazy.map { $0 * 2 }); check(digits.lazy.filter { $0 % 2 == 1 }); check(digits.lazy.compactMap { $0 > 3 ? "\($0)" : nil })
check(digits.lazy.prefix { $0 < 5 }); check(digits.lazy.drop { $0 < 5 }); check([[], [1], [], [2, 3], []].joined())
check(AnyBidirectionalCollection(digits)); check(repeatElement("x", count: 2)); check(CollectionOfOne(1)); check(EmptyCollection<Int>())
print(Array([[1], [], [2, 3]].joined(separator: [0, 0])), digits.split(separator: 1), digits.split(maxSplits: 1, omittingEmptySubsequences: false) { $0 == 3 })
print(Array(zip(1..., "ab")), Array("ab".enumerated()), Array(sequence(first: 1) { $0 < 9 ? $0 * 3 : nil }.dropFirst()), Array((1...).prefix(2)))
print(Array(stride(from: UInt8(250), through: 255, by: 4)), Array(stride(from: 3, to: -3, by: -2)), Array(stride(from: Int.max - 1, through: .max, by: 1)))
print((1..<5).clamped(to: 3..<9), (1...5).overlaps(5..<6), (1..<5).overlaps(5...6), digits[...].count, digits[..<2], digits[...0])
