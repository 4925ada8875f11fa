// Parsers read one encoded scalar at a time, from either end of some code units.

public protocol _UnicodeParser {
  associatedtype Encoding: _UnicodeEncoding
  init()
  mutating func parseScalar<I: IteratorProtocol>(from input: inout I) -> Unicode.ParseResult<Encoding.EncodedScalar>
  where I.Element == Encoding.CodeUnit
}

extension Unicode {
  public typealias Parser = _UnicodeParser

  public enum ParseResult<T> {
    case valid(T)
    case emptyInput
    case error(length: Int)
  }
}

internal struct _CountingIterator<Base: IteratorProtocol>: IteratorProtocol {
  var base: Base
  var count: Int

  mutating func next() -> Base.Element? {
    guard let element = base.next() else { return nil }
    count += 1
    return .some(element)
  }
}

public struct _ForwardParser<Encoding: _UnicodeEncoding>: _UnicodeParser {
  internal var _pending: Encoding.CodeUnit?

  public init() { _pending = nil }

  public mutating func parseScalar<I: IteratorProtocol>(from input: inout I) -> Unicode.ParseResult<Encoding.EncodedScalar>
  where I.Element == Encoding.CodeUnit {
    var counted = _CountingIterator<I>(base: input, count: _pending == nil ? 0 : 1)
    defer { input = counted.base }
    switch Encoding._read(&counted, &_pending) {
    case .scalarValue(let scalar): return .valid(Encoding.encode(scalar)!)
    case .emptyInput: return .emptyInput
    case .error: return .error(length: _pending == nil ? counted.count : counted.count - 1)
    }
  }
}

public struct _ReverseParser<Encoding: _UnicodeEncoding>: _UnicodeParser {
  /// The units read ahead, last first.
  internal var _units: (Encoding.CodeUnit, Encoding.CodeUnit, Encoding.CodeUnit, Encoding.CodeUnit) = (0, 0, 0, 0)
  internal var _count: Int = 0

  public init() {}

  public mutating func parseScalar<I: IteratorProtocol>(from input: inout I) -> Unicode.ParseResult<Encoding.EncodedScalar>
  where I.Element == Encoding.CodeUnit {
    var units: [Encoding.CodeUnit] = [_units.0, _units.1, _units.2, _units.3]
    units.removeLast(4 - _count)
    while units.count < 4, let unit = input.next() { units.append(unit) }
    // The answer is the last thing that reading forwards finds, since no scalar is longer than four units.
    var parser = _ForwardParser<Encoding>()
    var forwards = units.reversed().makeIterator()
    var last: Unicode.ParseResult<Encoding.EncodedScalar> = .emptyInput
    var length = 0
    reading: while true {
      let result = parser.parseScalar(from: &forwards)
      switch result {
      case .valid(let encoded): length = encoded.count
      case .error(let invalid): length = invalid
      case .emptyInput: break reading
      }
      last = result
    }
    _count = units.count - length
    units.append(contentsOf: repeatElement(0, count: 4))
    _units = (units[length], units[length + 1], units[length + 2], units[length + 3])
    return last
  }
}

extension Unicode.UTF8 {
  public typealias ForwardParser = _ForwardParser<Unicode.UTF8>
  public typealias ReverseParser = _ReverseParser<Unicode.UTF8>
}

extension Unicode.UTF16 {
  public typealias ForwardParser = _ForwardParser<Unicode.UTF16>
  public typealias ReverseParser = _ReverseParser<Unicode.UTF16>
}

extension Unicode.UTF32 {
  public typealias Parser = _ForwardParser<Unicode.UTF32>
  public typealias ForwardParser = Parser
  public typealias ReverseParser = Parser
}

extension Unicode.ASCII {
  public typealias Parser = _ForwardParser<Unicode.ASCII>
  public typealias ForwardParser = Parser
  public typealias ReverseParser = Parser
}
