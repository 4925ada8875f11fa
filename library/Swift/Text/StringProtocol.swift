/// What String and Substring have in common: both are a range of a string's bytes.
public protocol StringProtocol: BidirectionalCollection, Comparable, Hashable, TextOutputStream, TextOutputStreamable,
  LosslessStringConvertible, ExpressibleByStringInterpolation
where Element == Character, Index == String.Index, SubSequence == Substring, StringInterpolation == DefaultStringInterpolation {
  associatedtype UTF8View: BidirectionalCollection where UTF8View.Element == UInt8, UTF8View.Index == String.Index
  associatedtype UTF16View: BidirectionalCollection where UTF16View.Element == UInt16, UTF16View.Index == String.Index
  associatedtype UnicodeScalarView: BidirectionalCollection
  where UnicodeScalarView.Element == Unicode.Scalar, UnicodeScalarView.Index == String.Index

  var utf8: UTF8View { get }
  var utf16: UTF16View { get }
  var unicodeScalars: UnicodeScalarView { get }

  var _base: String { get }
  var _start: Int { get }
  var _end: Int { get }
  init(_ text: Substring)
}

extension StringProtocol {
  @inline(__always) internal var _substring: Substring { Substring(_base, _from: _start, to: _end) }

  internal func _withUTF8<R>(_ body: (UnsafeBufferPointer<UInt8>) throws -> R) rethrows -> R {
    let start = _start
    let count = _end &- start
    return try _base._withBytes { (bytes: UnsafeBufferPointer<UInt8>) throws -> R in
      try body(UnsafeBufferPointer<UInt8>(start: bytes.baseAddress! + start, count: count))
    }
  }

  @inline(__always)
  internal func _compare<Other: StringProtocol>(_ other: Other) -> Int {
    _runtimeCompareSlices(_base._low, _base._object, _start, _end, other._base._low, other._base._object, other._start, other._end)
  }

  @inline(__always)
  internal func _find(_ character: Character, from offset: Int) -> Int {
    _runtimeCharacterFind(_base._low, _base._object, offset, _end, character._string._low, character._string._object)
  }

  public static func == <Other: StringProtocol>(lhs: Self, rhs: Other) -> Bool { lhs._compare(rhs) == 0 }
  public static func != <Other: StringProtocol>(lhs: Self, rhs: Other) -> Bool { lhs._compare(rhs) != 0 }
  public static func < <Other: StringProtocol>(lhs: Self, rhs: Other) -> Bool { lhs._compare(rhs) < 0 }
  public static func > <Other: StringProtocol>(lhs: Self, rhs: Other) -> Bool { lhs._compare(rhs) > 0 }
  public static func <= <Other: StringProtocol>(lhs: Self, rhs: Other) -> Bool { lhs._compare(rhs) <= 0 }
  public static func >= <Other: StringProtocol>(lhs: Self, rhs: Other) -> Bool { lhs._compare(rhs) >= 0 }

  public func hash(into hasher: inout Hasher) {
    hasher._state = _runtimeHash(_base._low, _base._object, _start, _end, hasher._state, hasher._key)
  }

  public func hasPrefix<Prefix: StringProtocol>(_ prefix: Prefix) -> Bool {
    let text: Substring = _substring
    let other: Substring = prefix._substring
    if other.isEmpty { return true }
    if text.isEmpty { return false }
    if text._base._isASCII && other._base._isASCII { return text._hasASCII(other, at: _start) }
    let end = text._skip(text.startIndex, other.count)
    return end >= 0 && Substring(_base, _from: _start, to: end)._compare(other) == 0
  }

  public func hasSuffix<Suffix: StringProtocol>(_ suffix: Suffix) -> Bool {
    let text: Substring = _substring
    let other: Substring = suffix._substring
    if other.isEmpty { return true }
    if text._base._isASCII && other._base._isASCII { return text._hasASCII(other, at: _end &- (other._end &- other._start)) }
    let start = text._skip(text.endIndex, 0 &- other.count)
    return start >= 0 && Substring(_base, _from: start, to: _end)._compare(other) == 0
  }

  public func lowercased() -> String { _cased(upper: false) }
  public func uppercased() -> String { _cased(upper: true) }

  internal func _cased(upper: Bool) -> String {
    var result = String()
    _runtimeAppendCased(Builtin.addressOf(&result), _base._low, _base._object, _start, _end, upper)
    return result
  }

  public func split(separator: Character, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true) -> [Substring] {
    _precondition(maxSplits >= 0, "Must take zero or more splits")
    var pieces: [Substring] = []
    var start = _start
    while true {
      let end: Int = pieces.count < maxSplits ? _find(separator, from: start) : _end
      if end > start || !omittingEmptySubsequences { pieces.append(Substring(_base, _from: start, to: end)) }
      if end == _end { return pieces }
      start = _base._isLoneASCII(end, _end) ? end &+ 1 : _runtimeCharacterEnd(_base._low, _base._object, end, _end)
    }
  }
}

extension Substring {
  /// Whether ASCII text has these whole characters at an offset.
  internal func _hasASCII(_ other: Substring, at start: Int) -> Bool {
    let end: Int = start &+ other._end &- other._start
    if start < _start || end > _end || _base._byte(start) != other._base._byte(other._start) { return false }
    func splitsLineEnding(_ offset: Int) -> Bool {
      offset > _start && offset < _end && _base._byte(offset) == 10 && _base._byte(offset &- 1) == 13
    }
    if splitsLineEnding(start) || splitsLineEnding(end) { return false }
    return end == start &+ 1 || Substring(_base, _from: start, to: end)._compare(other) == 0
  }
}
