/// Text that is known at compile time.
public struct StaticString: Sendable {
  /// Meaningless when `_count` is negative.
  internal var _start: Builtin.RawPointer
  /// The number of bytes, or the complement of a lone scalar.
  internal var _count: Builtin.Word
  internal var _isASCII: Builtin.Int1

  public init() { self = "" }

  public var hasPointerRepresentation: Bool { Int(_value: _count) >= 0 }
  public var isASCII: Bool { Bool(_value: _isASCII) }

  public var utf8Start: UnsafePointer<UInt8> {
    _precondition(hasPointerRepresentation, "StaticString should have pointer representation")
    return UnsafePointer<UInt8>(_rawValue: _start)
  }

  public var utf8CodeUnitCount: Int {
    _precondition(hasPointerRepresentation, "StaticString should have pointer representation")
    return Int(_value: _count)
  }

  public var unicodeScalar: Unicode.Scalar {
    _precondition(!hasPointerRepresentation, "StaticString should have Unicode scalar representation")
    return Unicode.Scalar(_unchecked: UInt32(truncatingIfNeeded: ~Int(_value: _count)))
  }

  public func withUTF8Buffer<R>(_ body: (UnsafeBufferPointer<UInt8>) -> R) -> R {
    if hasPointerRepresentation { return body(UnsafeBufferPointer<UInt8>(start: utf8Start, count: Int(_value: _count))) }
    return String(unicodeScalar)._withBytes(body)
  }
}

extension StaticString: _ExpressibleByBuiltinStringLiteral, ExpressibleByStringLiteral {
  public typealias UnicodeScalarLiteralType = StaticString
  public typealias ExtendedGraphemeClusterLiteralType = StaticString
  public typealias StringLiteralType = StaticString

  public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) {
    let scalar = Int(truncatingIfNeeded: UInt32(_value: value))
    _start = StaticString()._start
    _count = (~scalar)._value
    _isASCII = (scalar < 0x80)._value
  }

  @_transparent
  public init(
    _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, count: Builtin.Word, isASCII: Builtin.Int1,
    low: Builtin.Int64, high: Builtin.Int64
  ) {
    self.init(_builtinStringLiteral: start, count: count, isASCII: isASCII, low: low, high: high)
  }

  @_transparent
  public init(
    _builtinStringLiteral start: Builtin.RawPointer, count: Builtin.Word, isASCII: Builtin.Int1,
    low: Builtin.Int64, high: Builtin.Int64
  ) {
    _start = start
    _count = count
    _isASCII = isASCII
  }

  public init(unicodeScalarLiteral value: StaticString) { self = value }
  public init(extendedGraphemeClusterLiteral value: StaticString) { self = value }
  public init(stringLiteral value: StaticString) { self = value }
}

extension StaticString: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String {
    if hasPointerRepresentation { return String(_repairing: _start, count: Int(_value: _count)) }
    return String(unicodeScalar)
  }

  public var debugDescription: String { description.debugDescription }
}
