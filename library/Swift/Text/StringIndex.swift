extension String {
  /// A position in a string or any of its views.
  public struct Index: Sendable {
    /// The byte offset, then a bit for the second half of a surrogate pair, then one for a known character boundary.
    internal var _raw: Int

    @_transparent internal init(_raw raw: Int) { _raw = raw }
    @_transparent internal init(_offset offset: Int) { _raw = offset &<< 2 }
    @_transparent internal init(_boundary offset: Int) { _raw = (offset &<< 2) | 1 }
    @_transparent internal var _offset: Int { _raw &>> 2 }
    @_transparent internal var _isTrailSurrogate: Bool { _raw & 2 != 0 }
    @_transparent internal var _isBoundary: Bool { _raw & 1 != 0 }
  }

  public typealias UnicodeScalarIndex = Index

  /// The start of the scalar that holds the byte at `offset`, which may be the end.
  @inline(__always)
  internal func _scalarStart(_ offset: Int) -> Int {
    var offset = offset
    while offset < _end && UTF8.isContinuation(_byte(offset)) { offset &-= 1 }
    return offset
  }

  @inline(__always)
  internal func _scalarEnd(_ offset: Int) -> Int {
    let lead = _byte(offset)
    return offset &+ (lead < 0x80 ? 1 : (~lead).leadingZeroBitCount)
  }

  @inline(__always)
  internal func _scalar(_ offset: Int) -> Unicode.Scalar {
    let lead = _byte(offset)
    if lead < 0x80 { return Unicode.Scalar(lead) }
    return _wideScalar(offset, lead)
  }

  internal func _wideScalar(_ offset: Int, _ lead: UInt8) -> Unicode.Scalar {
    var value: UInt32 = (UInt32(truncatingIfNeeded: lead) &<< 6) | _payload(offset &+ 1)
    if lead < 0xE0 { return Unicode.Scalar(_unchecked: value & 0x7FF) }
    value = (value &<< 6) | _payload(offset &+ 2)
    if lead < 0xF0 { return Unicode.Scalar(_unchecked: value & 0xFFFF) }
    value = (value &<< 6) | _payload(offset &+ 3)
    return Unicode.Scalar(_unchecked: value & 0x1F_FFFF)
  }

  @inline(__always)
  internal func _payload(_ offset: Int) -> UInt32 { UInt32(truncatingIfNeeded: _byte(offset) & 0x3F) }

  /// Whether the byte at `offset` is an ASCII character that nothing before `end` joins.
  @inline(__always)
  internal func _isLoneASCII(_ offset: Int, _ end: Int) -> Bool {
    let byte = _byte(offset)
    if byte >= 0x80 || byte == 13 { return false }
    return offset &+ 1 == end || _byte(offset &+ 1) < 0x80
  }

  @inline(__always)
  internal func _character(_ offset: Int, _ end: Int) -> Character {
    if _fastPath(_isLoneASCII(offset, end)) { return Character(_unchecked: String(_ascii: _byte(offset))) }
    return _complexCharacter(offset, end)
  }

  @inline(never)
  internal func _complexCharacter(_ offset: Int, _ end: Int) -> Character {
    let start = _scalarStart(offset)
    return Character(_unchecked: String(self, _from: start, to: _runtimeCharacterEnd(_low, _object, start, end)))
  }
}

extension String.Index: Hashable, Comparable, CustomDebugStringConvertible {
  @_transparent public static func == (lhs: String.Index, rhs: String.Index) -> Bool { lhs._raw | 1 == rhs._raw | 1 }
  @_transparent public static func < (lhs: String.Index, rhs: String.Index) -> Bool { lhs._raw | 1 < rhs._raw | 1 }
  public func hash(into hasher: inout Hasher) { hasher.combine(_raw | 1) }

  public var debugDescription: String {
    var text = _offset.description
    text.append(_offset == 0 ? "[any]" : "[utf8]")
    if _isTrailSurrogate { text.append("+1") }
    return text
  }

  public init<S: StringProtocol>(utf16Offset offset: Int, in text: S) {
    let units = text._substring.utf16
    let found: String.Index? = offset < 0 ? nil : units.index(units.startIndex, offsetBy: offset, limitedBy: units.endIndex)
    self = found ?? String.Index(_offset: text._end &+ 1)
  }

  public func utf16Offset<S: StringProtocol>(in text: S) -> Int {
    let units = text._substring.utf16
    return units.distance(from: units.startIndex, to: self)
  }

  public init?<S: StringProtocol>(_ position: String.Index, within target: S) {
    let offset = position._offset
    if position._isTrailSurrogate || offset < target._start || offset > target._end { return nil }
    if target._substring._characterOffset(String.Index(_offset: offset)) != offset { return nil }
    self.init(_boundary: offset)
  }

  public init?(_ position: String.Index, within target: String.UTF8View) {
    if position._isTrailSurrogate || position._offset > target._text._end { return nil }
    self = position
  }

  public init?(_ position: String.Index, within target: String.UTF16View) {
    let offset = position._offset
    if offset > target._text._end || target._text._scalarStart(offset) != offset { return nil }
    self = position
  }

  public init?(_ position: String.Index, within target: String.UnicodeScalarView) {
    if position._isTrailSurrogate { return nil }
    self.init(position, within: target._text.utf16)
  }

  public func samePosition(in target: String) -> String.Index? { String.Index(self, within: target) }
  public func samePosition(in target: String.UTF8View) -> String.Index? { String.Index(self, within: target) }
  public func samePosition(in target: String.UTF16View) -> String.Index? { String.Index(self, within: target) }
  public func samePosition(in target: String.UnicodeScalarView) -> String.Index? { String.Index(self, within: target) }
}
