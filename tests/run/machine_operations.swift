// Every machine operation at every width, on awkward operands, and calls that fill or overflow the registers.

var digest: UInt64 = 0
func mix<T: FixedWidthInteger>(_ value: T) {
  for word in value.words { digest = (digest ^ UInt64(word)) &* 0x100_0000_01b3 &+ 1 }
}
func mix(_ flag: Bool) { mix(flag ? 1 : 0) }
func mix<T: FixedWidthInteger>(_ pair: (partialValue: T, overflow: Bool)) { mix(pair.partialValue); mix(pair.overflow) }
func mix(_ value: Double) { mix(value.isNaN ? 1 : value.bitPattern) }
func mix(_ value: Float) { mix(value.isNaN ? 1 : value.bitPattern) }

func integers<T: FixedWidthInteger>(_: T.Type) {
  let half = T(1) << (T.bitWidth / 2)
  let samples: [T] = [0, 1, 2, 7, 100, .max, .min, .max - 1, .min + 1, ~0, ~5, half, half - 1, half >> 1, 0 &- half, .max / 3]
  digest = 0
  for a in samples {
    [a.leadingZeroBitCount, a.trailingZeroBitCount, a.nonzeroBitCount].forEach(mix)
    mix(a.byteSwapped); mix(Double(a)); mix(Float(a))
    mix(Int8(truncatingIfNeeded: a)); mix(UInt32(truncatingIfNeeded: a)); mix(Int128(truncatingIfNeeded: a))
    mix(T(exactly: Double(a)) ?? 3); mix(T(exactly: Float(a)) ?? 3)
    for b in samples {
      mix(a.addingReportingOverflow(b)); mix(a.subtractingReportingOverflow(b)); mix(a.multipliedReportingOverflow(by: b))
      mix(a.dividedReportingOverflow(by: b)); mix(a.remainderReportingOverflow(dividingBy: b))
      mix(a.multipliedFullWidth(by: b).high)
      [a & b, a | b, a ^ b, a &<< b, a &>> b, a &* b].forEach(mix)
      [a == b, a != b, a < b, a <= b, a > b, a >= b].forEach { mix($0) }
    }
  }
  print(T.self, digest)
}
integers(Int8.self); integers(UInt8.self); integers(Int16.self); integers(UInt16.self)
integers(Int32.self); integers(UInt32.self); integers(Int64.self); integers(UInt64.self)
integers(Int128.self); integers(UInt128.self)

func floats<T: BinaryFloatingPoint>(_: T.Type) {
  let samples: [T] = [0, -0.0, 0.5, -1.5, 2.5, 3.75, -1000, .infinity, .nan, .greatestFiniteMagnitude, .leastNormalMagnitude]
  let rules: [FloatingPointRoundingRule] = [.down, .up, .towardZero, .toNearestOrEven, .toNearestOrAwayFromZero]
  digest = 0
  for a in samples {
    ([-a, abs(a), a.squareRoot()] + rules.map { a.rounded($0) }).forEach { mix(Double($0)) }
    mix(Float(a))
    for b in samples {
      [a + b, a - b, a * b, a / b, a.truncatingRemainder(dividingBy: b), a.addingProduct(b, 2)].forEach { mix(Double($0)) }
      [a == b, a != b, a < b, a <= b, a > b, a >= b].forEach { mix($0) }
    }
  }
  print(T.self, digest)
}
floats(Float.self); floats(Double.self)

// A function that touches a Float16 is compiled by LLVM even in a debug build, so these calls cross between the back ends.
struct Many { var a: Int8, b: Double, c: Int128, d: Bool, e: Float, f: UInt16, g: Int, h: Int32 }
struct Few { var a: Int8, b: Double, c: Bool, d: Float, e: Int }
struct Stop: Error {}
@inline(never) func rotate(_ x: Many, _ y: Few, _ z: Many) throws -> Many {
  if x.g < 0 { throw Stop() }
  return Many(a: y.a, b: z.b + y.b, c: x.c - z.c, d: !y.c, e: z.e, f: x.f + z.f, g: y.e, h: z.h)
}
@inline(never) func shrink(_ x: Many) throws -> Few { Few(a: x.a, b: x.b, c: x.d, d: x.e, e: x.g) }
@inline(never) func halved(_ x: Many, _ y: Few, _ z: Many) throws -> Many {
  var result = try rotate(z, try shrink(x), x)
  result.e = Float(Float16(y.d) / 2)
  return result
}
@inline(never) func halved(_ x: Many) throws -> Few { Few(a: x.a, b: x.b, c: x.d, d: Float(Float16(x.e) / 2), e: x.g) }
let many = Many(a: -3, b: 1.5, c: -1 << 100, d: true, e: 5, f: 60_000, g: 7, h: -9)
let other = Many(a: 4, b: 2.25, c: 12, d: false, e: 6, f: 5, g: 8, h: 10)
print(try halved(many, try halved(other), other))

func wide(_ depth: Int, _ x: Many, _ y: Many) async -> Int128 {
  await Task.yield()
  return depth == 0 ? x.c + y.c : await narrow(depth - 1) + Int128(x.h)
}
func narrow(_ depth: Int) async -> Int128 { await halfWide(depth, other, 1, many) }
func halfWide(_ depth: Int, _ x: Many, _ step: Float, _ y: Many) async -> Int128 {
  await wide(depth, y, x) + Int128(Int(Float16(step) * 2))
}
print(await wide(3, many, other))

// The variables trade places on every turn.
var (p, q, r) = (1, 2, 3)
for turn in 0..<5 { (p, q, r) = turn.isMultiple(of: 2) ? (q, r, p) : (r, q, p + 1) }
print(p, q, r)
