public enum Unicode {
  /// A code point that is not a surrogate.
  public struct Scalar: Sendable {
    public let value: UInt32

    @_transparent internal init(_unchecked value: UInt32) { self.value = value }
    @_transparent public init(_ value: UInt8) { self.value = UInt32(truncatingIfNeeded: value) }
    public init(_ scalar: Unicode.Scalar) { self = scalar }
    public init?(_ value: UInt16) { self.init(UInt32(truncatingIfNeeded: value)) }

    public init?(_ value: UInt32) {
      if value > 0x10_FFFF || value &- 0xD800 < 0x800 { return nil }
      self.value = value
    }

    public init?(_ value: Int) {
      if value < 0 || value > 0x10_FFFF { return nil }
      self.init(UInt32(truncatingIfNeeded: value))
    }

    @_transparent public var isASCII: Bool { value < 0x80 }

    /// The UTF-8 encoding, first byte lowest.
    internal var _utf8Bytes: UInt32 {
      if value < 0x80 { return value }
      var bytes: UInt32 = 0x80 | (value & 0x3F)
      if value < 0x800 { return (bytes &<< 8) | 0xC0 | (value &>> 6) }
      bytes = (bytes &<< 8) | 0x80 | ((value &>> 6) & 0x3F)
      if value < 0x1_0000 { return (bytes &<< 8) | 0xE0 | (value &>> 12) }
      bytes = (bytes &<< 8) | 0x80 | ((value &>> 12) & 0x3F)
      return (bytes &<< 8) | 0xF0 | (value &>> 18)
    }

    public func escaped(asASCII: Bool) -> String {
      var result = String()
      _runtimeAppendEscaped(Builtin.addressOf(&result), value, asASCII)
      return result
    }
  }
}

public typealias UnicodeScalar = Unicode.Scalar

extension Unicode.Scalar: _ExpressibleByBuiltinUnicodeScalarLiteral, ExpressibleByUnicodeScalarLiteral {
  public typealias UnicodeScalarLiteralType = Unicode.Scalar
  @_transparent public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) { self.init(_unchecked: UInt32(_value: value)) }
  @_transparent public init(unicodeScalarLiteral value: Unicode.Scalar) { self = value }
}

extension Unicode.Scalar: Hashable, Comparable {
  @_transparent public static func == (lhs: Unicode.Scalar, rhs: Unicode.Scalar) -> Bool { lhs.value == rhs.value }
  @_transparent public static func < (lhs: Unicode.Scalar, rhs: Unicode.Scalar) -> Bool { lhs.value < rhs.value }
  public func hash(into hasher: inout Hasher) { hasher._combine(UInt64(truncatingIfNeeded: value)) }
}

extension Unicode.Scalar: LosslessStringConvertible, CustomDebugStringConvertible, TextOutputStreamable {
  public init?(_ description: String) {
    if description.isEmpty || description._scalarEnd(0) != description._end { return nil }
    self = description._scalar(0)
  }

  public var description: String { String(self) }
  public var debugDescription: String { "\"\(escaped(asASCII: true))\"" }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(String(self)) }
}

extension Unicode.Scalar {
  public struct UTF8View: RandomAccessCollection, Sendable {
    public typealias Element = UInt8
    public typealias Index = Int
    public typealias Indices = Range<Int>
    internal let _scalar: Unicode.Scalar

    public var startIndex: Int { 0 }
    public var endIndex: Int { UTF8.width(_scalar) }

    public subscript(position: Int) -> UInt8 {
      _precondition(position >= 0 && position < endIndex, "Unicode.Scalar.UTF8View index is out of bounds")
      return UInt8(truncatingIfNeeded: _scalar._utf8Bytes &>> UInt32(truncatingIfNeeded: position &* 8))
    }
  }

  public struct UTF16View: RandomAccessCollection, Sendable {
    public typealias Element = UInt16
    public typealias Index = Int
    public typealias Indices = Range<Int>
    internal let _scalar: Unicode.Scalar

    public var startIndex: Int { 0 }
    public var endIndex: Int { UTF16.width(_scalar) }

    public subscript(position: Int) -> UInt16 {
      _precondition(position >= 0 && position < endIndex, "Unicode.Scalar.UTF16View index is out of bounds")
      if endIndex == 1 { return UInt16(truncatingIfNeeded: _scalar.value) }
      return position == 0 ? UTF16.leadSurrogate(_scalar) : UTF16.trailSurrogate(_scalar)
    }
  }

  public var utf8: UTF8View { UTF8View(_scalar: self) }
  public var utf16: UTF16View { UTF16View(_scalar: self) }
}

extension UInt8 {
  @inline(__always)
  public init(ascii scalar: Unicode.Scalar) {
    _precondition(scalar.isASCII, "Code point value does not fit into ASCII")
    self.init(truncatingIfNeeded: scalar.value)
  }
}

extension UInt32 {
  public init(_ scalar: Unicode.Scalar) { self = scalar.value }
}

extension UInt64 {
  public init(_ scalar: Unicode.Scalar) { self.init(truncatingIfNeeded: scalar.value) }
}
