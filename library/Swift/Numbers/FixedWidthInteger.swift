public protocol FixedWidthInteger: BinaryInteger, LosslessStringConvertible
where Magnitude: FixedWidthInteger & UnsignedInteger, Stride: FixedWidthInteger & SignedInteger {
  static var bitWidth: Int { get }
  static var max: Self { get }
  static var min: Self { get }

  init(_truncatingBits bits: UInt)
  init(bigEndian value: Self)
  init(littleEndian value: Self)

  var nonzeroBitCount: Int { get }
  var leadingZeroBitCount: Int { get }
  var byteSwapped: Self { get }
  var bigEndian: Self { get }
  var littleEndian: Self { get }

  func addingReportingOverflow(_ rhs: Self) -> (partialValue: Self, overflow: Bool)
  func subtractingReportingOverflow(_ rhs: Self) -> (partialValue: Self, overflow: Bool)
  func multipliedReportingOverflow(by rhs: Self) -> (partialValue: Self, overflow: Bool)
  func dividedReportingOverflow(by rhs: Self) -> (partialValue: Self, overflow: Bool)
  func remainderReportingOverflow(dividingBy rhs: Self) -> (partialValue: Self, overflow: Bool)
  func multipliedFullWidth(by other: Self) -> (high: Self, low: Magnitude)
  func dividingFullWidth(_ dividend: (high: Self, low: Magnitude)) -> (quotient: Self, remainder: Self)

  static func &* (lhs: Self, rhs: Self) -> Self
  static func &<< (lhs: Self, rhs: Self) -> Self
  static func &>> (lhs: Self, rhs: Self) -> Self
  static func &<<= (lhs: inout Self, rhs: Self)
  static func &>>= (lhs: inout Self, rhs: Self)
}

extension FixedWidthInteger {
  @_transparent public var bitWidth: Int { Self.bitWidth }

  public init(bigEndian value: Self) { self = value.byteSwapped }
  public init(littleEndian value: Self) { self = value }
  public var bigEndian: Self { byteSwapped }
  public var littleEndian: Self { self }

  @_transparent public static func &+ (lhs: Self, rhs: Self) -> Self { lhs.addingReportingOverflow(rhs).partialValue }
  @_transparent public static func &- (lhs: Self, rhs: Self) -> Self { lhs.subtractingReportingOverflow(rhs).partialValue }
  @_transparent public static func &* (lhs: Self, rhs: Self) -> Self { lhs.multipliedReportingOverflow(by: rhs).partialValue }
  @_transparent public static func &+= (lhs: inout Self, rhs: Self) { lhs = lhs &+ rhs }
  @_transparent public static func &-= (lhs: inout Self, rhs: Self) { lhs = lhs &- rhs }
  @_transparent public static func &*= (lhs: inout Self, rhs: Self) { lhs = lhs &* rhs }

  public static prefix func ~ (operand: Self) -> Self { Self.zero &- operand &- Self(_truncatingBits: 1) }

  public func multipliedFullWidth(by other: Self) -> (high: Self, low: Magnitude) {
    let a = Magnitude(truncatingIfNeeded: self)
    let b = Magnitude(truncatingIfNeeded: other)
    let half = Magnitude(truncatingIfNeeded: Self.bitWidth / 2)
    let mask = Magnitude.max &>> half
    let lows = (a & mask) &* (b & mask)
    let first = (a &>> half) &* (b & mask) &+ (lows &>> half)
    let second = (a & mask) &* (b &>> half) &+ (first & mask)
    var high = (a &>> half) &* (b &>> half)
    high &+= (first &>> half) &+ (second &>> half)
    // Read as unsigned, a negative factor is too large by 2 to the power of the width.
    if _isNegative { high &-= b }
    if other._isNegative { high &-= a }
    return (Self(truncatingIfNeeded: high), a &* b)
  }

  public func dividingFullWidth(_ dividend: (high: Self, low: Magnitude)) -> (quotient: Self, remainder: Self) {
    Builtin.failIf((self == Self.zero)._value, "Division by zero")
    let one = Magnitude(_truncatingBits: 1)
    let isNegative = dividend.high._isNegative
    var rest = Magnitude(truncatingIfNeeded: dividend.high)
    var bits = dividend.low
    if isNegative {
      bits = Magnitude.zero &- bits
      rest = bits == Magnitude.zero ? Magnitude.zero &- rest : ~rest
    }
    let divisor = magnitude
    Builtin.failIf((rest >= divisor)._value, "Quotient is not representable")
    // Long division: the quotient enters `bits` from the right as the dividend leaves it on the left.
    for _ in 0..<Self.bitWidth {
      let carry = rest.leadingZeroBitCount == 0
      rest &<<= one
      if bits.leadingZeroBitCount == 0 { rest |= one }
      bits &<<= one
      if carry || rest >= divisor {
        rest &-= divisor
        bits |= one
      }
    }
    guard let quotient = Self(_magnitude: bits, isNegative: isNegative != _isNegative) else {
      _preconditionFailure("Quotient is not representable")
    }
    return (quotient, Self(_magnitude: rest, isNegative: isNegative)!)
  }
}

// Shifts.
extension FixedWidthInteger {
  public static func &<< (lhs: Self, rhs: Self) -> Self {
    var result = lhs
    result &<<= rhs
    return result
  }

  public static func &>> (lhs: Self, rhs: Self) -> Self {
    var result = lhs
    result &>>= rhs
    return result
  }

  public static func &<< <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self { lhs &<< Self(_truncatingBits: rhs._lowWord) }
  public static func &>> <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self { lhs &>> Self(_truncatingBits: rhs._lowWord) }
  public static func &<<= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs &<<= Self(_truncatingBits: rhs._lowWord) }
  public static func &>>= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs &>>= Self(_truncatingBits: rhs._lowWord) }

  func _shiftedLeft(_ amount: UInt) -> Self {
    amount < UInt(bitPattern: Self.bitWidth) ? self &<< Self(_truncatingBits: amount) : Self.zero
  }

  func _shiftedRight(_ amount: UInt) -> Self {
    if amount < UInt(bitPattern: Self.bitWidth) { return self &>> Self(_truncatingBits: amount) }
    return Self.isSigned ? self &>> Self(_truncatingBits: UInt(bitPattern: Self.bitWidth &- 1)) : Self.zero
  }

  public static func << <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self {
    let amount = Int(clamping: rhs)
    if _slowPath(amount < 0) { return lhs._shiftedRight(amount.magnitude) }
    return lhs._shiftedLeft(UInt(bitPattern: amount))
  }

  public static func >> <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self {
    let amount = Int(clamping: rhs)
    if _slowPath(amount < 0) { return lhs._shiftedLeft(amount.magnitude) }
    return lhs._shiftedRight(UInt(bitPattern: amount))
  }

  @_transparent public static func <<= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs = lhs << rhs }
  @_transparent public static func >>= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs = lhs >> rhs }
}

// Conversions, for any width. The machine's own types replace them with direct ones.
extension FixedWidthInteger {
  init?(_magnitude magnitude: Magnitude, isNegative: Bool) {
    if magnitude > (isNegative ? Self.min.magnitude : Self.max.magnitude) { return nil }
    let bits = Self(truncatingIfNeeded: magnitude)
    self = isNegative ? Self.zero &- bits : bits
  }

  public init<T: BinaryInteger>(truncatingIfNeeded source: T) {
    var position = (Self.bitWidth - 1) / 64
    var result = Self(_truncatingBits: source._word(position))
    while position > 0 {
      position -= 1
      result = result._shiftedLeft(64) | Self(_truncatingBits: source._word(position))
    }
    self = result
  }

  public init?<T: BinaryInteger>(exactly source: T) {
    if source._precedes(Self.min) || Self.max._precedes(source) { return nil }
    self.init(truncatingIfNeeded: source)
  }

  public init<T: BinaryInteger>(_ source: T) {
    Builtin.failIf((!Self.isSigned && source._isNegative)._value, "Negative value is not representable")
    Builtin.failIf((source._precedes(Self.min) || Self.max._precedes(source))._value, "Not enough bits to represent the passed value")
    self.init(truncatingIfNeeded: source)
  }

  public init<T: BinaryInteger>(clamping source: T) {
    if let exact = Self(exactly: source) { self = exact } else { self = source._isNegative ? Self.min : Self.max }
  }

  init?<T: BinaryFloatingPoint>(_wholePartOf source: T) {
    guard source.isFinite else { return nil }
    let exponent = Int(clamping: source.exponent)
    if exponent >= Self.bitWidth { return nil }
    var magnitude = Magnitude.zero
    if exponent >= 0 {
      let shift: Int = exponent - T.significandBitCount
      let fraction = source.significandBitPattern
      magnitude = shift < 0 ? Magnitude(fraction >> -shift) : Magnitude(fraction) << shift
      magnitude |= Magnitude(_truncatingBits: 1) << exponent
    }
    self.init(_magnitude: magnitude, isNegative: source < T.zero)
  }

  public init<T: BinaryFloatingPoint>(_ source: T) {
    guard let whole = Self(_wholePartOf: source) else {
      _preconditionFailure("Floating-point value cannot be converted to an integer because it is outside the representable range")
    }
    self = whole
  }

  public init?<T: BinaryFloatingPoint>(exactly source: T) {
    guard source.rounded(.towardZero) == source else { return nil }
    self.init(_wholePartOf: source)
  }
}

extension SignedInteger where Self: FixedWidthInteger {
  public static var min: Self { Self(_truncatingBits: 1)._shiftedLeft(UInt(bitPattern: Self.bitWidth - 1)) }
  public static var max: Self { ~Self.min }
}

extension UnsignedInteger where Self: FixedWidthInteger {
  public static var min: Self { Self.zero }
  public static var max: Self { ~Self.zero }
}

/// The words of one of the machine's integers, lowest first.
public struct _IntegerWords<Value: FixedWidthInteger>: RandomAccessCollection {
  public typealias Element = UInt
  public typealias Index = Int
  public typealias Indices = Range<Int>

  let _integer: Value

  public init(_ value: Value) { _integer = value }
  public var startIndex: Int { 0 }
  public var endIndex: Int { (Value.bitWidth + 63) / 64 }

  public subscript(position: Int) -> UInt {
    Builtin.failIf((position < 0 || position >= endIndex)._value, "Word index out of range")
    return _integer._shiftedRight(UInt(bitPattern: position * 64))._lowWord
  }
}

extension Int128 {
  init(_low low: UInt, high: UInt) {
    self = Int128(_truncatingBits: high)._shiftedLeft(64) | Int128(_truncatingBits: low)
  }
}
