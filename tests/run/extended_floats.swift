// Float80: arithmetic, its parts, conversions, text, and C's long double.
import Glibc

print(Float80.pi, Float80.greatestFiniteMagnitude, Float80.leastNormalMagnitude, Float80.leastNonzeroMagnitude, Float80.ulpOfOne)
print(MemoryLayout<Float80>.size, MemoryLayout<Float80>.alignment, MemoryLayout<Float80?>.size, Float80.exponentBitCount, Float80.significandBitCount)
let third = 1 / Float80(3)
for x in [third, -third * 1024, 0x1p64, Float80(UInt64.max), Float80(0x1p64).nextUp, .leastNormalMagnitude / 3, 0, -.infinity, .nan] {
    print(x, x.sign, x.exponent, x.significand, x.exponentBitPattern, x.significandBitPattern, x.ulp, x.nextUp, x.nextDown, x.binade)
    print(x.significandWidth, x.floatingPointClass, x.isCanonical, x.rounded(), x.rounded(.up), x.squareRoot().description, Double(x), Float(x), Float16(x), Int(exactly: x) as Any)
}
print(Int(Float80(Int.max)), UInt64(exactly: Float80(UInt64.max))!, Float80(Int128.max / 3), Float80(UInt128(1) << 64 | 1), Float80(0.1 as Double), Double(exactly: third) as Any)
print(Float80(7).remainder(dividingBy: 2), Float80(7).truncatingRemainder(dividingBy: 2), third.addingProduct(-third, third), Float80(sign: .minus, exponent: -16440, significand: 3))
debugPrint(Float80(nan: 5, signaling: false), -Float80.nan, Float80.signalingNaN.isSignalingNaN, Set([Float80(0), -0.0, 1, third]).count)
print(["0.1", "-1e4000", "1e5000", " 1", "1 ", "", "0x1.8p1", "inf", "1e-7", "123456.789"].map { Float80($0) })

var digest: UInt64 = 0, x = third
for power in stride(from: -16400, to: 16380, by: 97) {
    x = Float80(sign: .plus, exponent: power, significand: (x.significand * 1.25 + third).significand)
    for byte in "\(x) \(x.binade)".utf8 { digest = digest &* 31 &+ UInt64(byte) }
}
print(digest)

struct Pair { var flag: Bool, value: Float80 }
func average<T: BinaryFloatingPoint>(_ values: [T]) -> T { values.reduce(0, +) / T(values.count) }
let boxed: Any = Pair(flag: true, value: average([third, 2, 4]))
print(boxed, Optional(third) as Any, (0..<100).allSatisfy { _ in (2...3).contains(Float80.random(in: 2...3)) })

print(sin(third), powl(2, third), strtold("0.7", nil), LDBL_MAX == Float80.greatestFiniteMagnitude, frexp(third), remquo(Float80(7), 2), ldexp(Float(3), 2 as Int))
_ = withVaList([1, third, 2.5, third]) { vprintf("%ld %.20Lf %g %La\n", $0) }

struct Huge: ExpressibleByIntegerLiteral {
    init(integerLiteral value: StaticBigInt) { print(value, value.bitWidth, value.signum(), (0..<4).map { value[$0] }) }
}
print(0.1 as Float80, -1e4000 as Float80, 0x1.0000_0000_0000_0002p0 as Float80, 18446744073709551615 as Float80)
_ = [0x1_0000_0000_0000_0000_0000_0000_0000_0000_0002, -340282366920938463463374607431768211456, 0xFFFF_FFFF_FFFF_FFFF_FFFF_FFFF_FFFF_FFFF] as [Huge]
