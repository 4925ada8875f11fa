/// Unicode text, stored as valid UTF-8.
///
/// The top four bits of the second word give the form. The runtime's `text/string.rs` knows the same forms.
/// - 8 or 9, small: up to 15 bytes, zero-padded, then the count in four bits. 9 means that not all are ASCII.
/// - 0, heap: the second word is an object whose bytes start at offset 24.
/// - 12, literal: the rest of the second word is 24 less than the address of the bytes.
///
/// For the last two, the first word is the count, with its top bit set unless the text is known to be ASCII.
public struct String: Sendable {
  internal var _low: UInt64
  internal var _object: Builtin.TaggedObject

  @_transparent
  internal init(_low low: UInt64, high: UInt64) {
    _low = low
    _object = Builtin.bitcast(high._value)
  }

  @_transparent
  public init() { self.init(_low: 0, high: 0x8000_0000_0000_0000) }

  @_transparent
  internal init(_ascii byte: UInt8) { self.init(_low: UInt64(truncatingIfNeeded: byte), high: 0x8100_0000_0000_0000) }

  @inline(__always)
  internal init(_unowned start: Builtin.RawPointer, count: UInt64, isASCII: Bool) {
    let address: Builtin.Int64 = Builtin.bitcast(start)
    self.init(_low: isASCII ? count : count | 0x8000_0000_0000_0000, high: UInt64(_value: address) &+ 0xBFFF_FFFF_FFFF_FFE8)
  }

  @_transparent internal var _high: UInt64 {
    let bits: Builtin.Int64 = Builtin.bitcast(_object)
    return UInt64(_value: bits)
  }

  @_transparent internal var _isSmall: Bool { _high &>> 62 == 2 }
  @_transparent internal var _isSmallASCII: Bool { _high &>> 60 == 8 }
  @inline(__always) internal var _isASCII: Bool { _isSmall ? _isSmallASCII : _low &>> 63 == 0 }

  // A string is the slice of itself that holds everything.
  @_transparent public var _base: String { self }
  @_transparent public var _start: Int { 0 }
  @inline(__always) public var _end: Int {
    let count: UInt64 = _isSmall ? (_high &>> 56) & 15 : _low & 0x00FF_FFFF_FFFF_FFFF
    return Int(_value: count._value)
  }

  /// The bytes of a string that is not small.
  @inline(__always) internal var _bytes: Builtin.RawPointer {
    let address: UInt64 = (_high & 0x00FF_FFFF_FFFF_FFFF) &+ 24
    return Builtin.bitcast(address._value)
  }

  @inline(__always)
  internal func _byte(_ offset: Int) -> UInt8 {
    if _isSmall {
      let word: UInt64 = offset < 8 ? _low : _high
      return UInt8(truncatingIfNeeded: word &>> UInt64(_value: (offset &* 8)._value))
    }
    let byte: UInt8 = Builtin.load(Builtin.advance(_bytes, offset._value))
    Builtin.fixLifetime(_object)
    return byte
  }

  internal func _withBytes<R>(_ body: (UnsafeBufferPointer<UInt8>) throws -> R) rethrows -> R {
    var words: (UInt64, UInt64) = (_low, _high)
    let start: Builtin.RawPointer = _isSmall ? Builtin.addressOf(&words) : _bytes
    defer {
      Builtin.fixLifetime(words)
      Builtin.fixLifetime(_object)
    }
    return try body(UnsafeBufferPointer<UInt8>(start: UnsafePointer<UInt8>(_rawValue: start), count: _end))
  }

  internal init(_ text: String, _from start: Int, to end: Int) {
    var result = String()
    _runtimeAppendSlice(Builtin.addressOf(&result), text._low, text._object, start, end)
    self = result
  }

  internal init(_repairing bytes: Builtin.RawPointer, count: Int) {
    var result = String()
    _ = _runtimeAppendBytes(Builtin.addressOf(&result), bytes, count)
    self = result
  }

  @inline(__always)
  public init(_ scalar: Unicode.Scalar) {
    let value = UInt64(truncatingIfNeeded: scalar.value)
    if value < 0x80 {
      self.init(_low: value, high: 0x8100_0000_0000_0000)
    } else {
      let count = UInt64(truncatingIfNeeded: UTF8.width(scalar))
      self.init(_low: UInt64(truncatingIfNeeded: scalar._utf8Bytes), high: (0x90 | count) &<< 56)
    }
  }

  public init(_ character: Character) { self = character._string }
  public init(_ substring: Substring) { self.init(substring._base, _from: substring._start, to: substring._end) }
  public init<T: LosslessStringConvertible>(_ value: T) { self = value.description }

  public init<S: Sequence>(_ characters: S) where S.Element == Character {
    self.init()
    append(contentsOf: characters)
  }

  public init<S: Sequence & LosslessStringConvertible>(_ other: S) where S.Element == Character { self = other.description }

  public init(repeating text: String, count: Int) {
    _precondition(count >= 0, "Negative count not allowed")
    var result = String()
    _runtimeAppendRepeated(Builtin.addressOf(&result), text._low, text._object, count)
    self = result
  }

  public init(repeating character: Character, count: Int) { self.init(repeating: character._string, count: count) }
}

extension String: _ExpressibleByBuiltinStringLiteral, ExpressibleByStringLiteral {
  public typealias UnicodeScalarLiteralType = String
  public typealias ExtendedGraphemeClusterLiteralType = String
  public typealias StringLiteralType = String

  public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) { self.init(Unicode.Scalar(_unchecked: UInt32(_value: value))) }

  @inline(__always)
  public init(
    _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, count: Builtin.Word, isASCII: Builtin.Int1,
    low: Builtin.Int64, high: Builtin.Int64
  ) {
    self.init(_builtinStringLiteral: start, count: count, isASCII: isASCII, low: low, high: high)
  }

  @inline(__always)
  public init(
    _builtinStringLiteral start: Builtin.RawPointer, count: Builtin.Word, isASCII: Builtin.Int1,
    low: Builtin.Int64, high: Builtin.Int64
  ) {
    let length = UInt64(_value: count)
    let isWide: UInt64 = Bool(_value: isASCII) ? 0 : 1
    if length < 16 {
      let form: UInt64 = 0x80 | (isWide &<< 4) | length
      self.init(_low: UInt64(_value: low), high: UInt64(_value: high) | (form &<< 56))
    } else {
      self.init(_unowned: start, count: length, isASCII: Bool(_value: isASCII))
    }
  }

  public init(unicodeScalarLiteral value: String) { self = value }
  public init(extendedGraphemeClusterLiteral value: String) { self = value }
  public init(stringLiteral value: String) { self = value }
}

extension String: Hashable, Comparable {
  @inline(__always)
  public static func == (lhs: String, rhs: String) -> Bool {
    if lhs._low == rhs._low && lhs._high == rhs._high { return true }
    if lhs._isSmallASCII && rhs._isSmallASCII { return false }
    return _runtimeEqual(lhs._low, lhs._object, rhs._low, rhs._object)
  }

  @inline(__always)
  public static func < (lhs: String, rhs: String) -> Bool {
    if lhs._isSmallASCII && rhs._isSmallASCII {
      if lhs._low != rhs._low { return lhs._low.byteSwapped < rhs._low.byteSwapped }
      return lhs._high.byteSwapped < rhs._high.byteSwapped
    }
    return _runtimeCompare(lhs._low, lhs._object, rhs._low, rhs._object) < 0
  }

  @inline(__always) public static func != (lhs: String, rhs: String) -> Bool { !(lhs == rhs) }
  @inline(__always) public static func > (lhs: String, rhs: String) -> Bool { rhs < lhs }
  @inline(__always) public static func <= (lhs: String, rhs: String) -> Bool { !(rhs < lhs) }
  @inline(__always) public static func >= (lhs: String, rhs: String) -> Bool { !(lhs < rhs) }
  public static func ~= (lhs: String, rhs: Substring) -> Bool { lhs._compare(rhs) == 0 }

  @inline(__always)
  public func hash(into hasher: inout Hasher) {
    if _isSmallASCII {
      hasher._combine(_low, _high)
    } else {
      hasher._state = _runtimeHash(_low, _object, 0, _end, hasher._state, hasher._key)
    }
  }
}

extension String: RangeReplaceableCollection {
  public mutating func reserveCapacity(_ capacity: Int) { _runtimeReserve(Builtin.addressOf(&self), capacity) }
  public mutating func append(_ other: String) { _runtimeAppend(Builtin.addressOf(&self), other._low, other._object) }
  public mutating func append(_ character: Character) { append(character._string) }
  public mutating func append(contentsOf other: String) { append(other) }

  public mutating func append(contentsOf other: Substring) {
    _runtimeAppendSlice(Builtin.addressOf(&self), other._base._low, other._base._object, other._start, other._end)
  }

  public mutating func append<S: Sequence>(contentsOf characters: S) where S.Element == Character {
    if Bool(_value: Builtin.isSameType(S.self, String.self)) {
      let text: String = Builtin.bitcast(characters)
      append(text)
    } else if Bool(_value: Builtin.isSameType(S.self, Substring.self)) {
      let text: Substring = Builtin.bitcast(characters)
      append(contentsOf: text)
    } else {
      for character in characters { append(character._string) }
    }
  }

  public static func + (lhs: __owned String, rhs: String) -> String {
    var result = lhs
    result.append(rhs)
    return result
  }

  public static func += (lhs: inout String, rhs: String) { lhs.append(rhs) }

  internal mutating func _replace(_ start: Int, _ end: Int, with text: String) {
    _runtimeReplace(Builtin.addressOf(&self), start, end, text._low, text._object)
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: C) where C.Element == Character {
    var text = String()
    text.append(contentsOf: newElements)
    _replace(_checkedOffset(subrange.lowerBound), _checkedOffset(subrange.upperBound), with: text)
  }

  public mutating func insert(_ character: Character, at index: Index) {
    let offset = _checkedOffset(index)
    _replace(offset, offset, with: character._string)
  }

  public mutating func removeSubrange(_ bounds: Range<Index>) {
    _replace(_checkedOffset(bounds.lowerBound), _checkedOffset(bounds.upperBound), with: String())
  }

  @discardableResult
  public mutating func remove(at index: Index) -> Character {
    let character: Character = self[index]
    let offset = _checkedOffset(index)
    _replace(offset, offset &+ character._string._end, with: String())
    return character
  }

  public mutating func _customRemoveLast() -> Character? {
    let start = index(before: endIndex)._offset
    let character = _character(start, _end)
    _replace(start, _end, with: String())
    return character
  }

  public mutating func removeAll(keepingCapacity keepCapacity: Bool = false) {
    if keepCapacity { _replace(0, _end, with: String()) } else { self = String() }
  }
}

extension String: TextOutputStream, TextOutputStreamable, CustomDebugStringConvertible {
  public mutating func write(_ other: String) { append(other) }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(self) }
  public var description: String { self }

  public var debugDescription: String {
    var result = String()
    _runtimeAppendQuoted(Builtin.addressOf(&result), _low, _object)
    return result
  }
}

extension String {
  // These hide Sequence's `min` and `max` from unqualified calls in extensions of String.
  public func min<T: Comparable>(_ x: T, _ y: T) -> T { Swift.min(x, y) }
  public func max<T: Comparable>(_ x: T, _ y: T) -> T { Swift.max(x, y) }
}

extension Sequence where Element: StringProtocol {
  public func joined(separator: String = "") -> String {
    var result = String()
    var isFirst = true
    for text in self {
      if !isFirst { result.append(separator) }
      isFirst = false
      _runtimeAppendSlice(Builtin.addressOf(&result), text._base._low, text._base._object, text._start, text._end)
    }
    return result
  }
}
