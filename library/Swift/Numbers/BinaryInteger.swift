public protocol BinaryInteger: Hashable, Numeric, CustomStringConvertible, Strideable
where Magnitude: BinaryInteger, Magnitude.Magnitude == Magnitude {
  associatedtype Words: RandomAccessCollection where Words.Element == UInt, Words.Index == Int

  static var isSigned: Bool { get }
  init<T: BinaryInteger>(_ source: T)
  init<T: BinaryInteger>(truncatingIfNeeded source: T)
  init<T: BinaryInteger>(clamping source: T)
  init<T: BinaryFloatingPoint>(_ source: T)
  init?<T: BinaryFloatingPoint>(exactly source: T)

  var words: Words { get }
  var bitWidth: Int { get }
  var trailingZeroBitCount: Int { get }
  /// The lowest word of the value in two's complement.
  var _lowWord: UInt { get }
  /// The nearest `Int128`. Every integer of up to 64 bits converts and compares through it, without loss.
  var _saturated: Int128 { get }

  static func + (lhs: Self, rhs: Self) -> Self
  static func - (lhs: Self, rhs: Self) -> Self
  static func * (lhs: Self, rhs: Self) -> Self
  static func / (lhs: Self, rhs: Self) -> Self
  static func % (lhs: Self, rhs: Self) -> Self
  static func /= (lhs: inout Self, rhs: Self)
  static func %= (lhs: inout Self, rhs: Self)
  static prefix func ~ (operand: Self) -> Self
  static func & (lhs: Self, rhs: Self) -> Self
  static func | (lhs: Self, rhs: Self) -> Self
  static func ^ (lhs: Self, rhs: Self) -> Self
  static func &= (lhs: inout Self, rhs: Self)
  static func |= (lhs: inout Self, rhs: Self)
  static func ^= (lhs: inout Self, rhs: Self)
  static func << <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self
  static func >> <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self
  static func <<= <Other: BinaryInteger>(lhs: inout Self, rhs: Other)
  static func >>= <Other: BinaryInteger>(lhs: inout Self, rhs: Other)

  func quotientAndRemainder(dividingBy rhs: Self) -> (quotient: Self, remainder: Self)
  func isMultiple(of other: Self) -> Bool
  func signum() -> Self
}

extension BinaryInteger {
  @_transparent public init() { self = Self.zero }

  var _isNegative: Bool { Self.isSigned && self < Self.zero }

  /// A word of the value in two's complement, sign-extended without end.
  func _word(_ position: Int) -> UInt {
    let all = words
    if position < all.count { return all[all.startIndex + position] }
    return _isNegative ? UInt.max : 0
  }

  public var _lowWord: UInt { _word(0) }

  public var _saturated: Int128 {
    let isNegative = _isNegative
    let limit = isNegative ? Int128.min : Int128.max
    var position = 2
    while position < words.count {
      if _word(position) != _word(Int.max) { return limit }
      position += 1
    }
    let low = Int128(_low: _word(0), high: _word(1))
    return (low < Int128.zero) == isNegative ? low : limit
  }

  /// Negative, zero or positive, as `self` is below, equal to or above `other`.
  @inline(never) func _compareWords<Other: BinaryInteger>(_ other: Other) -> Int {
    if _isNegative != other._isNegative { return _isNegative ? -1 : 1 }
    var position = Swift.max(words.count, other.words.count)
    while position > 0 {
      position -= 1
      let mine = _word(position)
      let theirs = other._word(position)
      if mine != theirs { return mine < theirs ? -1 : 1 }
    }
    return 0
  }

  func _equals<Other: BinaryInteger>(_ other: Other) -> Bool {
    if bitWidth < 128 || other.bitWidth < 128 { return _saturated == other._saturated }
    return _compareWords(other) == 0
  }

  func _precedes<Other: BinaryInteger>(_ other: Other) -> Bool {
    if bitWidth < 128 || other.bitWidth < 128 { return _saturated < other._saturated }
    return _compareWords(other) < 0
  }

  public static func == <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Bool { lhs._equals(rhs) }
  public static func != <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Bool { !lhs._equals(rhs) }
  public static func < <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Bool { lhs._precedes(rhs) }
  public static func > <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Bool { rhs._precedes(lhs) }
  public static func <= <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Bool { !rhs._precedes(lhs) }
  public static func >= <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Bool { !lhs._precedes(rhs) }

  // Without these, operands of one type would tie between the mixed comparisons and those of `Comparable`.
  @_transparent public static func != (lhs: Self, rhs: Self) -> Bool { !(lhs == rhs) }
  @_transparent public static func > (lhs: Self, rhs: Self) -> Bool { rhs < lhs }
  @_transparent public static func <= (lhs: Self, rhs: Self) -> Bool { !(rhs < lhs) }
  @_transparent public static func >= (lhs: Self, rhs: Self) -> Bool { !(lhs < rhs) }

  public static func & (lhs: Self, rhs: Self) -> Self {
    var result = lhs
    result &= rhs
    return result
  }

  public static func | (lhs: Self, rhs: Self) -> Self {
    var result = lhs
    result |= rhs
    return result
  }

  public static func ^ (lhs: Self, rhs: Self) -> Self {
    var result = lhs
    result ^= rhs
    return result
  }

  public static func << <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self {
    var result = lhs
    result <<= rhs
    return result
  }

  public static func >> <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self {
    var result = lhs
    result >>= rhs
    return result
  }

  public func quotientAndRemainder(dividingBy rhs: Self) -> (quotient: Self, remainder: Self) { (self / rhs, self % rhs) }

  public func isMultiple(of other: Self) -> Bool {
    if other == Self.zero { return self == Self.zero }
    return magnitude % other.magnitude == Magnitude.zero
  }

  public func signum() -> Self {
    let one: Self = 1
    if self == Self.zero { return self }
    return _isNegative ? Self.zero - one : one
  }

  public func distance(to other: Self) -> Int {
    if bitWidth <= 64 && other.bitWidth <= 64 { return Int(other._saturated - _saturated) }
    if _isNegative != other._isNegative { return Int(other) - Int(self) }
    return self < other ? Int(other - self) : -Int(self - other)
  }

  public func advanced(by n: Int) -> Self {
    if bitWidth < 64 { return Self(Int128(n) + _saturated) }
    if Self.isSigned || n >= 0 { return self + Self(n) }
    return self - Self(n.magnitude)
  }
}

public protocol SignedInteger: BinaryInteger, SignedNumeric {}

extension SignedInteger {
  @_transparent public static var isSigned: Bool { true }
}

public protocol UnsignedInteger: BinaryInteger {}

extension UnsignedInteger {
  @_transparent public static var isSigned: Bool { false }
  @_transparent public var magnitude: Self { self }
}
