/// Part of a string, which shares its storage and indices.
public struct Substring: Sendable {
  public var _base: String
  public var _start: Int
  public var _end: Int

  @_transparent
  internal init(_ base: String, _from start: Int, to end: Int) {
    _base = base
    _start = start
    _end = end
  }

  public init() { self.init(String(), _from: 0, to: 0) }
  public init(_ text: String) { self.init(text, _from: 0, to: text._end) }
  public init(_ text: Substring) { self = text }

  public init<S: Sequence>(_ characters: S) where S.Element == Character {
    var text = String()
    text.append(contentsOf: characters)
    self.init(text)
  }

  public var base: String { _base }
  public var description: String { String(self) }

  public static func == (lhs: Substring, rhs: Substring) -> Bool { lhs._compare(rhs) == 0 }
  public static func < (lhs: Substring, rhs: Substring) -> Bool { lhs._compare(rhs) < 0 }
  public static func ~= (lhs: Substring, rhs: String) -> Bool { lhs._compare(rhs) == 0 }

  internal mutating func _replace(_ start: Int, _ end: Int, with text: String) {
    // Text after the end is let go once it outweighs the rest, or shared storage would be copied whole.
    if _base._end &- _end > _end { _base = String(_base, _from: 0, to: _end) }
    _base._replace(start, end, with: text)
    _end = _end &+ text._end &- (end &- start)
  }
}

extension Substring: RangeReplaceableCollection {
  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<String.Index>, with newElements: C)
  where C.Element == Character {
    var text = String()
    text.append(contentsOf: newElements)
    _replace(_checkedOffset(subrange.lowerBound), _checkedOffset(subrange.upperBound), with: text)
  }

  public mutating func append<S: Sequence>(contentsOf characters: S) where S.Element == Character {
    // Text before the start is let go once it outweighs the rest, or shared storage would be copied whole.
    if _end != _base._end || _start > _end &- _start { self = Substring(String(self)) }
    _base.append(contentsOf: characters)
    _end = _base._end
  }

  public func filter(_ isIncluded: (Character) throws -> Bool) rethrows -> String {
    var result = String()
    for character in self {
      if try isIncluded(character) { result.append(character) }
    }
    return result
  }
}

extension Substring: ExpressibleByStringInterpolation {
  public typealias UnicodeScalarLiteralType = String
  public typealias ExtendedGraphemeClusterLiteralType = String
  public typealias StringLiteralType = String
  public typealias StringInterpolation = DefaultStringInterpolation

  public init(unicodeScalarLiteral value: String) { self.init(value) }
  public init(extendedGraphemeClusterLiteral value: String) { self.init(value) }
  public init(stringLiteral value: String) { self.init(value) }
  public init(stringInterpolation: DefaultStringInterpolation) { self.init(stringInterpolation._text) }
}

extension Substring: TextOutputStream, TextOutputStreamable, CustomDebugStringConvertible {
  public mutating func write(_ other: String) { append(contentsOf: other) }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(String(self)) }
  public var debugDescription: String { String(self).debugDescription }
}
