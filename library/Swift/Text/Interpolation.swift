public protocol StringInterpolationProtocol {
  associatedtype StringLiteralType: _ExpressibleByBuiltinStringLiteral
  init(literalCapacity: Int, interpolationCount: Int)
  mutating func appendLiteral(_ literal: StringLiteralType)
}

public protocol ExpressibleByStringInterpolation: ExpressibleByStringLiteral {
  associatedtype StringInterpolation: StringInterpolationProtocol = DefaultStringInterpolation
  where StringInterpolation.StringLiteralType == StringLiteralType
  init(stringInterpolation: StringInterpolation)
}

extension ExpressibleByStringInterpolation where StringInterpolation == DefaultStringInterpolation {
  public init(stringInterpolation: DefaultStringInterpolation) { self.init(stringLiteral: stringInterpolation._text) }
}

public struct DefaultStringInterpolation: StringInterpolationProtocol, TextOutputStream, CustomStringConvertible, Sendable {
  public typealias StringLiteralType = String
  internal var _text: String

  public init(literalCapacity: Int, interpolationCount: Int) {
    _text = String()
    if literalCapacity > 15 { _text.reserveCapacity(literalCapacity &+ 8 &* interpolationCount) }
  }

  public var description: String { _text }
  public mutating func write(_ string: String) { _text.append(string) }

  @inline(__always)
  public mutating func appendLiteral(_ literal: String) {
    if !literal.isEmpty { _text.append(literal) }
  }

  public mutating func appendInterpolation<T: TextOutputStreamable & CustomStringConvertible>(_ value: T) { value.write(to: &_text) }
  public mutating func appendInterpolation<T: TextOutputStreamable>(_ value: T) { value.write(to: &_text) }
  public mutating func appendInterpolation<T: CustomStringConvertible>(_ value: T) { _text.append(value.description) }
  public mutating func appendInterpolation<T>(_ value: T) { _describe(value, into: &_text, debug: false) }

  public mutating func appendInterpolation<T, S: StringProtocol>(_ value: T?, default fallback: @autoclosure () -> S) {
    if let value = value { _describe(value, into: &_text, debug: false) } else { _text.append(contentsOf: fallback()._substring) }
  }
}

extension String: ExpressibleByStringInterpolation {
  public typealias StringInterpolation = DefaultStringInterpolation
  public init(stringInterpolation: DefaultStringInterpolation) { self = stringInterpolation._text }
}
