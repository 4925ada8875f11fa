// Type erasers, set algebra, range sets, literals, mirrors, key paths and the other small families.
var erased = AnyRandomAccessCollection([3, 1, 4, 1, 5])
var place = erased.endIndex
erased.formIndex(&place, offsetBy: -2)
print(erased[place], erased.underestimatedCount, Array(erased.dropFirst().reversed()), AnyCollection(erased).count, AnyBidirectionalCollection(AnyCollection(Set([1]))) == nil)
var ticks = 0
let counter = AnyIterator { ticks += 1; return ticks <= 6 ? ticks : nil }
print(Array(AnySequence(counter).dropFirst(1).prefix(4).drop { $0 < 3 }), ticks, AnyIndex(1) < AnyIndex(2), Array(IteratorSequence([1, 2].makeIterator())))
print(Array(DropFirstSequence(1..., dropping: 2).prefix(2)), repeatElement("x", count: 2).repeatedValue, [1, 2].lexicographicallyPrecedes([1, 2, 0]), [1, 2, 1].lastIndex(of: 1)!)
print((1...3).startIndex, (1...3).endIndex, (...2).relative(to: [0, 1, 2, 3]), ClosedRange(uncheckedBounds: (1, 2)), (2...).contains(9), Array(stride(from: 1.0, through: 0, by: -0.25)))
let lazily = (1...20).lazy.filter { $0 % 3 == 0 }.map { $0 * 2 }.drop { $0 < 10 }.prefix { $0 < 31 }
print(Array(lazily), Array(lazily.reversed()), lazily.count, Array([[1], [], [2, 3]].lazy.joined().reversed()), Array([[1], [2]].joined(separator: [0, 0])))

var numbers = Array(0..<12)
var chosen = numbers.indices { $0 % 4 < 2 }
chosen.insert(3, within: numbers)
chosen.remove(contentsOf: 8..<9)
print(chosen, Array(numbers[chosen]), Array(numbers.removingSubranges(chosen)), numbers[chosen].subranges.ranges.count, chosen.isStrictSuperset(of: RangeSet(3..<5)), chosen.isDisjoint(RangeSet(6..<9)))
print(numbers.moveSubranges(chosen, to: 7), numbers, chosen.symmetricDifference(RangeSet(1..<4)))
numbers.removeSubranges(chosen)
print(numbers.partition { $0 % 2 == 0 }, numbers)
var whole = Array(0..<6)
whole[1..<4].reverse()
whole[2..<2].sort()
whole[0..<2] = whole[4...]
print(whole, whole.withContiguousMutableStorageIfAvailable { $0.swapAt(0, 5) } != nil, whole.withContiguousStorageIfAvailable { $0[0] }!)
let changes = "kitten".difference(from: "sitting").inferringMoves()
print(changes.insertions, changes.removals, "kitten".applying(changes.inverse())!)

struct Days: OptionSet { let rawValue: UInt8 }
func algebra<S: SetAlgebra>(_ a: S, _ b: S) -> [Bool] {
    var (union, common, either, rest) = (a, a, a, a)
    union.formUnion(b); common.formIntersection(b); either.formSymmetricDifference(b); rest.subtract(b)
    return [union.isStrictSuperset(of: a), common.isStrictSubset(of: b), either.isDisjoint(with: common), rest.isSubset(of: either), rest.isEmpty, a.isSuperset(of: b)]
}
print(algebra(Days(rawValue: 3), Days(rawValue: 6)), algebra(Set([1, 2, 3]), [2]), ["a": 1].merging(["a": 2, "b": 3], uniquingKeysWith: +).sorted { $0.key < $1.key })
var draining = Set(0..<5000), drained = 0
while let member = draining.first { drained += draining.remove(member)! }
print(drained)

enum Loose: ExpressibleByNilLiteral, ExpressibleByBooleanLiteral, ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral,
    ExpressibleByExtendedGraphemeClusterLiteral, ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral {
    case none, flag(Bool), whole(String), real(Float), letter(Character), list([Loose]), pairs(Int)
    init(nilLiteral: ()) { self = .none }
    init(booleanLiteral value: Bool) { self = .flag(value) }
    init(integerLiteral value: StaticBigInt) { self = .whole("\(value.debugDescription) \(value.bitWidth) \(value.signum()) \(value[0]) \(value[1])") }
    init(floatLiteral value: Float) { self = .real(value) }
    init(extendedGraphemeClusterLiteral value: Character) { self = .letter(value) }
    init(arrayLiteral elements: Loose...) { self = .list(elements) }
    init(dictionaryLiteral elements: (Int, Loose)...) { self = .pairs(elements.count) }
}
print([nil, true, 0, -256, 0x1_0000_0000_0000_0000, 0.5, "é", [1: nil, 1: true]] as Loose, ["b": 1, "a": 2] as KeyValuePairs)

class Base: Identifiable { var number = 1 }
final class Shown: Base, CustomReflectable {
    var hidesParent = false
    var customMirror: Mirror { Mirror(self, unlabeledChildren: [7, 8], displayStyle: .collection, ancestorRepresentation: hidesParent ? .suppressed : .generated) }
}
let shown = Shown()
dump(shown)
shown.hidesParent.toggle()
print(Mirror(reflecting: shown).superclassMirror == nil, Mirror(reflecting: (a: [1: (2, 3)], b: 0)).descendant("a", 0, "value", 1)!, shown.id == ObjectIdentifier(shown))
print(([[1], [1: 1], Set([1]), Int?.none as Any, (1, 2), shown, Days(), Loose.none, 1] as [Any]).map { Mirror(reflecting: $0).displayStyle })

struct Holder { var base = Base(), pair = (1, "x") }
let paths: [PartialKeyPath<Holder>] = [\.base, \.base.number, \.pair.1, \.pair.1.count]
print(paths.map { type(of: $0) }, paths.map { type(of: $0).valueType }, type(of: paths[0] as AnyKeyPath).rootType, paths[0].appending(path: \Base.number) == paths[1])
var holder = Holder()
print(isKnownUniquelyReferenced(&holder.base), unsafeDowncast(shown as AnyObject, to: Base.self).number, numericCast(7 as UInt8) as Int, Optional(2).unsafelyUnwrapped)
struct Failure: Error {}
print(Result<Int, any Error>(catching: { throw Failure() }).flatMapError { _ in Result<Int, Never>.success(3) }, Duration(secondsComponent: 1, attosecondsComponent: -5).attoseconds, CommandLine.argc)

func survey<T: BinaryFloatingPoint>(_ x: T) {
    var (root, rest, cut, sum) = (x, x, x, x)
    root.formSquareRoot(); rest.formRemainder(dividingBy: 4); cut.formTruncatingRemainder(dividingBy: 4); sum.addProduct(x, 3); sum.negate()
    print(x.floatingPointClass, x.isFinite, x.isNormal, x.isSubnormal, x.isZero, x.isInfinite, x.isSignalingNaN, x.isCanonical, x.exponentBitPattern, x.significandBitPattern, T.exponentBitCount)
    print([root, rest, cut, sum, T.maximum(x, 1), T.minimumMagnitude(x, -8), T(signOf: -1, magnitudeOf: x)].map { $0.isNaN ? "nan" : "\($0)" }, x.isTotallyOrdered(belowOrEqualTo: 0), x.isLess(than: 7), x.isEqual(to: 7))
}
survey(7.0); survey(-Float.leastNonzeroMagnitude); survey(-Float16.zero); survey(Double.infinity); survey(Float.signalingNaN)
print((-7).quotientAndRemainder(dividingBy: 2), UInt32(bigEndian: 1), Int16(258).bigEndian, Int128(1).littleEndian, MemoryLayout<CLong>.size, CUnsignedShort.max)

var lanes = SIMD8<Float>(arrayLiteral: 1, 4, 9, 16, 25, 36, 49, 64)
lanes.formSquareRoot()
lanes.addProduct(lanes, 0.5)
lanes.clamp(lowerBound: .init(repeating: 2), upperBound: .init(repeating: 10))
print(lanes.evenHalf, lanes.highHalf.oddHalf, SIMD8<Int32>(lanes, rounding: .up), pointwiseMin(lanes.lowHalf, SIMD4(repeating: 3)), (lanes .> 5) .& (lanes .< 10), SIMD64<UInt8>(repeating: 5).wrappedSum())
