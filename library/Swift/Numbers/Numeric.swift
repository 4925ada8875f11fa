public protocol AdditiveArithmetic: Equatable {
  static var zero: Self { get }
  static func + (lhs: Self, rhs: Self) -> Self
  static func - (lhs: Self, rhs: Self) -> Self
  static func += (lhs: inout Self, rhs: Self)
  static func -= (lhs: inout Self, rhs: Self)
}

extension AdditiveArithmetic {
  public static func += (lhs: inout Self, rhs: Self) { lhs = lhs + rhs }
  public static func -= (lhs: inout Self, rhs: Self) { lhs = lhs - rhs }
  @_transparent public static prefix func + (operand: Self) -> Self { operand }
}

extension AdditiveArithmetic where Self: ExpressibleByIntegerLiteral {
  public static var zero: Self { 0 }
}

public protocol Numeric: AdditiveArithmetic, ExpressibleByIntegerLiteral {
  associatedtype Magnitude: Comparable, Numeric

  init?<T: BinaryInteger>(exactly source: T)
  var magnitude: Magnitude { get }
  static func * (lhs: Self, rhs: Self) -> Self
  static func *= (lhs: inout Self, rhs: Self)
}

public protocol SignedNumeric: Numeric {
  static prefix func - (operand: Self) -> Self
  mutating func negate()
}

extension SignedNumeric {
  @_transparent public static prefix func - (operand: Self) -> Self {
    var result = operand
    result.negate()
    return result
  }

  public mutating func negate() { self = Self.zero - self }
}

public func abs<T: SignedNumeric & Comparable>(_ x: T) -> T {
  // Going through `magnitude` clears the sign of a floating-point zero or NaN.
  if Bool(_value: Builtin.isSameType(T.self, T.Magnitude.self)) { return Builtin.bitcast(x.magnitude) }
  return x < T.zero ? -x : x
}

public func numericCast<T: BinaryInteger, U: BinaryInteger>(_ x: T) -> U { U(x) }

public typealias Float32 = Float
public typealias Float64 = Double

public typealias CBool = Bool
public typealias CChar = Int8
public typealias CSignedChar = Int8
public typealias CUnsignedChar = UInt8
public typealias CChar8 = UInt8
public typealias CChar16 = UInt16
public typealias CChar32 = Unicode.Scalar
public typealias CWideChar = Unicode.Scalar
public typealias CShort = Int16
public typealias CUnsignedShort = UInt16
public typealias CInt = Int32
public typealias CUnsignedInt = UInt32
public typealias CLong = Int
public typealias CUnsignedLong = UInt
public typealias CLongLong = Int64
public typealias CUnsignedLongLong = UInt64
public typealias CFloat16 = Float16
public typealias CFloat = Float
public typealias CDouble = Double
public typealias CLongDouble = Float80
