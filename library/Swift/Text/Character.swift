/// One extended grapheme cluster.
public struct Character: Sendable {
  internal var _string: String

  @_transparent internal init(_unchecked string: String) { _string = string }
  @inline(__always) public init(_ scalar: Unicode.Scalar) { _string = String(scalar) }

  public init(_ text: String) {
    _precondition(!text.isEmpty, "Can't form a Character from an empty String")
    if Bool(_value: Builtin.isDebugBuild()) {
      _precondition(text.count == 1, "Can't form a Character from a String containing more than one extended grapheme cluster")
    }
    _string = String(text, _from: 0, to: text._end)
  }

  public typealias UTF8View = String.UTF8View
  public typealias UTF16View = String.UTF16View
  public typealias UnicodeScalarView = String.UnicodeScalarView
  public var utf8: String.UTF8View { _string.utf8 }
  public var utf16: String.UTF16View { _string.utf16 }
  public var unicodeScalars: String.UnicodeScalarView { _string.unicodeScalars }
}

extension Character: _ExpressibleByBuiltinExtendedGraphemeClusterLiteral, ExpressibleByExtendedGraphemeClusterLiteral {
  public typealias UnicodeScalarLiteralType = Character
  public typealias ExtendedGraphemeClusterLiteralType = Character

  @inline(__always)
  public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) { self.init(Unicode.Scalar(_unchecked: UInt32(_value: value))) }

  @inline(__always)
  public init(
    _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, count: Builtin.Word, isASCII: Builtin.Int1,
    low: Builtin.Int64, high: Builtin.Int64
  ) {
    _string = String(_builtinStringLiteral: start, count: count, isASCII: isASCII, low: low, high: high)
  }

  public init(unicodeScalarLiteral value: Character) { self = value }
  public init(extendedGraphemeClusterLiteral value: Character) { self = value }
}

extension Character: Hashable, Comparable {
  @inline(__always) public static func == (lhs: Character, rhs: Character) -> Bool { lhs._string == rhs._string }
  @inline(__always) public static func < (lhs: Character, rhs: Character) -> Bool { lhs._string < rhs._string }
  @inline(__always) public func hash(into hasher: inout Hasher) { _string.hash(into: &hasher) }
}

extension Character: LosslessStringConvertible, CustomDebugStringConvertible, TextOutputStreamable {
  public var description: String { _string }
  public var debugDescription: String { _string.debugDescription }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(_string) }
}

extension Character {
  @_transparent internal var _isOneByte: Bool { _string._high == 0x8100_0000_0000_0000 }
  @inline(__always) internal var _isOneScalar: Bool { _isOneByte || _string._scalarEnd(0) == _string._end }

  @inline(__always) internal var _first: Unicode.Scalar {
    _fastPath(_isOneByte) ? Unicode.Scalar(UInt8(truncatingIfNeeded: _string._low)) : _string._scalar(0)
  }

  @inline(__always) public var isASCII: Bool { _string._isSmallASCII }

  /// CR-LF counts as a line feed.
  @inline(__always) public var asciiValue: UInt8? {
    if _isOneByte { return UInt8(truncatingIfNeeded: _string._low) }
    return isASCII ? 10 : nil
  }

  @inline(__always) public var isNewline: Bool {
    let value = _first.value
    return value &- 10 < 4 || value == 0x85 || value &- 0x2028 < 2
  }

  @inline(__always) public var isWhitespace: Bool { _first.properties.isWhitespace }
  @inline(__always) public var isLetter: Bool { _first.properties.isAlphabetic }
  @inline(__always) public var isNumber: Bool { _first.isASCII ? _first.value &- 48 < 10 : _first.properties.numericType != nil }
  public var isWholeNumber: Bool { wholeNumberValue != nil }
  public var isHexDigit: Bool { hexDigitValue != nil }

  public var wholeNumberValue: Int? {
    if _isOneByte { return _string._low &- 48 < 10 ? Int(truncatingIfNeeded: _string._low &- 48) : nil }
    guard _isOneScalar, let value = _first.properties.numericValue else { return nil }
    return Int(exactly: value)
  }

  public var hexDigitValue: Int? {
    if !_isOneScalar { return nil }
    var value = _first.value
    // The fullwidth forms mirror ASCII.
    if value &- 0xFF10 < 0x37 { value &-= 0xFEE0 }
    if value >= 0x80 { return nil }
    let digit = _digitValue(UInt8(truncatingIfNeeded: value))
    return digit < 16 ? digit : nil
  }

  public func uppercased() -> String { _string.uppercased() }
  public func lowercased() -> String { _string.lowercased() }

  public var isUppercase: Bool {
    if _isOneByte { return _string._low &- 65 < 26 }
    return (_isOneScalar && _first.properties.isUppercase) || (_string == uppercased() && isCased)
  }

  public var isLowercase: Bool {
    if _isOneByte { return _string._low &- 97 < 26 }
    return (_isOneScalar && _first.properties.isLowercase) || (_string == lowercased() && isCased)
  }

  public var isCased: Bool {
    (_isOneScalar && _first.properties.isCased) || _string != uppercased() || _string != lowercased()
  }

  public var isMathSymbol: Bool { _first.properties.isMath }
  public var isCurrencySymbol: Bool { _first.properties.generalCategory == Unicode.GeneralCategory.currencySymbol }

  public var isSymbol: Bool {
    switch _first.properties.generalCategory {
    case .mathSymbol, .currencySymbol, .modifierSymbol, .otherSymbol: return true
    default: return false
    }
  }

  public var isPunctuation: Bool {
    switch _first.properties.generalCategory {
    case .connectorPunctuation, .dashPunctuation, .openPunctuation, .closePunctuation, .initialPunctuation,
      .finalPunctuation, .otherPunctuation:
      return true
    default: return false
    }
  }
}
