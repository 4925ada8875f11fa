public enum FloatingPointSign: Int, Sendable {
  case plus
  case minus
}

public enum FloatingPointClassification: Sendable {
  case signalingNaN, quietNaN
  case negativeInfinity, negativeNormal, negativeSubnormal, negativeZero
  case positiveZero, positiveSubnormal, positiveNormal, positiveInfinity
}

public enum FloatingPointRoundingRule: Sendable {
  case toNearestOrAwayFromZero, toNearestOrEven, up, down, towardZero, awayFromZero
}

public protocol FloatingPoint: SignedNumeric, Strideable, Hashable where Magnitude == Self {
  associatedtype Exponent: SignedInteger

  init(sign: FloatingPointSign, exponent: Exponent, significand: Self)
  init(signOf: Self, magnitudeOf: Self)
  init(_ value: Int)
  init<Source: BinaryInteger>(_ value: Source)

  static var radix: Int { get }
  static var nan: Self { get }
  static var signalingNaN: Self { get }
  static var infinity: Self { get }
  static var greatestFiniteMagnitude: Self { get }
  static var leastNormalMagnitude: Self { get }
  static var leastNonzeroMagnitude: Self { get }
  static var pi: Self { get }
  static var ulpOfOne: Self { get }

  var sign: FloatingPointSign { get }
  var exponent: Exponent { get }
  var significand: Self { get }
  var ulp: Self { get }
  var nextUp: Self { get }
  var nextDown: Self { get }
  var isNormal: Bool { get }
  var isFinite: Bool { get }
  var isZero: Bool { get }
  var isSubnormal: Bool { get }
  var isInfinite: Bool { get }
  var isNaN: Bool { get }
  var isSignalingNaN: Bool { get }
  var isCanonical: Bool { get }
  var floatingPointClass: FloatingPointClassification { get }

  static func / (lhs: Self, rhs: Self) -> Self
  static func /= (lhs: inout Self, rhs: Self)
  static func minimum(_ x: Self, _ y: Self) -> Self
  static func maximum(_ x: Self, _ y: Self) -> Self
  static func minimumMagnitude(_ x: Self, _ y: Self) -> Self
  static func maximumMagnitude(_ x: Self, _ y: Self) -> Self

  func remainder(dividingBy other: Self) -> Self
  func truncatingRemainder(dividingBy other: Self) -> Self
  func squareRoot() -> Self
  func addingProduct(_ lhs: Self, _ rhs: Self) -> Self
  func rounded(_ rule: FloatingPointRoundingRule) -> Self
  mutating func formRemainder(dividingBy other: Self)
  mutating func formTruncatingRemainder(dividingBy other: Self)
  mutating func formSquareRoot()
  mutating func addProduct(_ lhs: Self, _ rhs: Self)
  mutating func round(_ rule: FloatingPointRoundingRule)

  func isEqual(to other: Self) -> Bool
  func isLess(than other: Self) -> Bool
  func isLessThanOrEqualTo(_ other: Self) -> Bool
  func isTotallyOrdered(belowOrEqualTo other: Self) -> Bool
}

extension FloatingPoint {
  @_transparent public static func == (lhs: Self, rhs: Self) -> Bool { lhs.isEqual(to: rhs) }
  @_transparent public static func < (lhs: Self, rhs: Self) -> Bool { lhs.isLess(than: rhs) }
  @_transparent public static func <= (lhs: Self, rhs: Self) -> Bool { lhs.isLessThanOrEqualTo(rhs) }
  @_transparent public static func > (lhs: Self, rhs: Self) -> Bool { rhs.isLess(than: lhs) }
  @_transparent public static func >= (lhs: Self, rhs: Self) -> Bool { rhs.isLessThanOrEqualTo(lhs) }

  public static var ulpOfOne: Self {
    let one: Self = 1
    return one.ulp
  }

  public var nextDown: Self { -((-self).nextUp) }

  public var floatingPointClass: FloatingPointClassification {
    if isNaN { return isSignalingNaN ? .signalingNaN : .quietNaN }
    let isNegative = sign == FloatingPointSign.minus
    if isInfinite { return isNegative ? .negativeInfinity : .positiveInfinity }
    if isZero { return isNegative ? .negativeZero : .positiveZero }
    if isNormal { return isNegative ? .negativeNormal : .positiveNormal }
    return isNegative ? .negativeSubnormal : .positiveSubnormal
  }

  public static func minimum(_ x: Self, _ y: Self) -> Self { y.isNaN || x.isLessThanOrEqualTo(y) ? x : y }
  public static func maximum(_ x: Self, _ y: Self) -> Self { y.isNaN || y.isLess(than: x) ? x : y }

  public static func minimumMagnitude(_ x: Self, _ y: Self) -> Self {
    y.isNaN || x.magnitude.isLessThanOrEqualTo(y.magnitude) ? x : y
  }

  public static func maximumMagnitude(_ x: Self, _ y: Self) -> Self {
    y.isNaN || y.magnitude.isLess(than: x.magnitude) ? x : y
  }

  public func remainder(dividingBy other: Self) -> Self {
    var result = self
    result.formRemainder(dividingBy: other)
    return result
  }

  public func truncatingRemainder(dividingBy other: Self) -> Self {
    var result = self
    result.formTruncatingRemainder(dividingBy: other)
    return result
  }

  @_transparent public func squareRoot() -> Self {
    var result = self
    result.formSquareRoot()
    return result
  }

  public func addingProduct(_ lhs: Self, _ rhs: Self) -> Self {
    var result = self
    result.addProduct(lhs, rhs)
    return result
  }

  public func rounded(_ rule: FloatingPointRoundingRule) -> Self {
    var result = self
    result.round(rule)
    return result
  }

  public func rounded() -> Self { rounded(.toNearestOrAwayFromZero) }
  public mutating func round() { round(.toNearestOrAwayFromZero) }
}

public protocol BinaryFloatingPoint: FloatingPoint, ExpressibleByFloatLiteral {
  associatedtype RawSignificand: UnsignedInteger
  associatedtype RawExponent: UnsignedInteger

  init(sign: FloatingPointSign, exponentBitPattern: RawExponent, significandBitPattern: RawSignificand)
  init(_ value: Float)
  init(_ value: Double)
  init<Source: BinaryFloatingPoint>(_ value: Source)
  init?<Source: BinaryFloatingPoint>(exactly value: Source)

  static var exponentBitCount: Int { get }
  static var significandBitCount: Int { get }
  var exponentBitPattern: RawExponent { get }
  var significandBitPattern: RawSignificand { get }
  var binade: Self { get }
  var significandWidth: Int { get }
}

extension BinaryFloatingPoint {
  public static var radix: Int { 2 }

  public init(signOf: Self, magnitudeOf: Self) {
    self.init(
      sign: signOf.sign, exponentBitPattern: magnitudeOf.exponentBitPattern,
      significandBitPattern: magnitudeOf.significandBitPattern)
  }

  public func isTotallyOrdered(belowOrEqualTo other: Self) -> Bool {
    let isNegative = sign == FloatingPointSign.minus
    if sign != other.sign { return isNegative }
    if exponentBitPattern != other.exponentBitPattern { return (exponentBitPattern < other.exponentBitPattern) != isNegative }
    if significandBitPattern == other.significandBitPattern { return true }
    return (significandBitPattern < other.significandBitPattern) != isNegative
  }

  /// The value nearest to `bits` times 2 to the power of `scale`, ties to even. `bits` is not zero.
  @inline(never) init(_sign sign: FloatingPointSign, bits: UInt128, scale: Int) {
    let fractionWidth = Self.significandBitCount
    let bias: Int = (1 << (Self.exponentBitCount - 1)) - 1
    let exponent = Swift.max(127 - bits.leadingZeroBitCount + scale, 1 - bias)
    let dropped: Int = exponent - fractionWidth - scale
    var kept = bits >> dropped
    if dropped > 0 && dropped <= 128 {
      let rest = bits << (128 - dropped)
      let half = UInt128(bitPattern: Int128.min)
      if rest > half || (rest == half && kept.trailingZeroBitCount == 0) { kept += 1 }
    }
    // The leading bit, or a carry out of it, adds to the exponent field.
    let field: Int = exponent + bias - 1 + Int(kept >> fractionWidth)
    if field > 2 * bias {
      self.init(signOf: sign == FloatingPointSign.minus ? -Self.infinity : Self.infinity, magnitudeOf: Self.infinity)
    } else {
      let fraction = kept & ~(UInt128.max << fractionWidth)
      self.init(sign: sign, exponentBitPattern: RawExponent(field), significandBitPattern: RawSignificand(fraction))
    }
  }

  init<Source: BinaryInteger>(_nearest value: Source) {
    let magnitude = value.magnitude
    if magnitude == Source.Magnitude.zero {
      self = Self.zero
      return
    }
    var top = magnitude.words.count - 1
    while magnitude._word(top) == 0 { top -= 1 }
    let scale: Int = Swift.max(top * 64 - 64 - magnitude._word(top).leadingZeroBitCount, 0)
    var bits = UInt128(truncatingIfNeeded: magnitude >> scale)
    if magnitude.trailingZeroBitCount < scale { bits |= 1 }
    self.init(_sign: value._isNegative ? .minus : .plus, bits: bits, scale: scale)
  }

  public init<Source: BinaryInteger>(_ value: Source) { self.init(_nearest: value) }

  public init?<Source: BinaryInteger>(exactly value: Source) {
    let nearest = Self(value)
    guard let back = Source(exactly: nearest), back == value else { return nil }
    self = nearest
  }

  public init<Source: BinaryFloatingPoint>(_ value: Source) {
    if Bool(_value: Builtin.isSameType(Source.self, Double.self)) {
      self.init(unsafeBitCast(value, to: Double.self))
    } else if Bool(_value: Builtin.isSameType(Source.self, Float.self)) {
      self.init(unsafeBitCast(value, to: Float.self))
    } else if value.isFinite && !value.isZero {
      let leading: UInt128 = 1
      let bits = UInt128(value.significand.significandBitPattern) | leading << Source.significandBitCount
      self.init(_sign: value.sign, bits: bits, scale: Int(value.exponent) - Source.significandBitCount)
    } else {
      let magnitude = value.isZero ? Self.zero : value.isNaN ? Self.nan : Self.infinity
      self = value.sign == FloatingPointSign.minus ? -magnitude : magnitude
    }
  }

  public init?<Source: BinaryFloatingPoint>(exactly value: Source) {
    let nearest = Self(value)
    guard Source(nearest) == value else { return nil }
    self = nearest
  }
}
