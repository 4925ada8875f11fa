/// A JSON text, checked once and indexed as a flat list of values in the order in which they begin. An object's
/// children are its keys and values in turn. Strings and numbers are only converted when they are asked for.
final class JSONDocument {
  enum Kind: UInt8 { case null, `true`, `false`, number, string, escapedString, array, object }

  struct Node {
    var kind: Kind
    /// For an array or object, the number of its values; otherwise the offset of its text.
    var first: UInt32
    /// For an array or object, the node after its last descendant; otherwise the length of its text.
    var second: UInt32
  }

  struct SyntaxError: Error {
    let text: String
  }

  /// Followed by zeros, so that scanning needs no test for the end.
  private let bytes: UnsafeMutablePointer<UInt8>
  private var nodes = [Node]()

  private static var depthLimit: Int { 512 }

  init(_ data: Data) throws(SyntaxError) {
    let text = JSONDocument.utf8(data)
    let count = text.count
    bytes = .allocate(capacity: count + 8)
    text.copyBytes(to: bytes, count: count)
    (bytes + count).initialize(repeating: 0, count: 8)
    guard count < UInt32.max else { throw SyntaxError(text: "The text is 4 GB or longer.") }
    var parser = Parser(bytes: bytes, count: count)
    parser.nodes.reserveCapacity(count / 8)
    try parser.value(depth: 0)
    parser.skipSpace()
    guard parser.position == count else { throw parser.unexpected("after top-level value") }
    nodes = parser.nodes
  }

  deinit { bytes.deallocate() }

  private static func utf8(_ data: Data) -> Data {
    if data.starts(with: [0xEF, 0xBB, 0xBF]) { return data.dropFirst(3) }
    let head = Array(data.prefix(4))
    guard head.count >= 2, head[0] == 0 || head[1] == 0 || head[0] >= 0xFE else { return data }
    let isWide = head.count == 4 && (head[0] | head[1] == 0 || head[2] | head[3] == 0)
    let choices: [String.Encoding] = isWide ? [.utf32, .utf32BigEndian, .utf32LittleEndian] : [.utf16, .utf16BigEndian, .utf16LittleEndian]
    return String(data: data, encoding: choices[head.contains(0xFE) ? 0 : head[0] == 0 ? 1 : 2]).map { Data($0.utf8) } ?? data
  }

  private struct Parser {
    let bytes: UnsafeMutablePointer<UInt8>
    let count: Int
    var position = 0
    var nodes = [Node]()

    @inline(never) func unexpected(_ place: String) -> SyntaxError {
      if position >= count { return SyntaxError(text: "Unexpected end of file") }
      let before = UnsafeBufferPointer(start: bytes, count: position)
      let line = before.count { $0 == 10 } + 1
      let column = position - (before.lastIndex(of: 10) ?? -1)
      return SyntaxError(text: "Unexpected character '\(Unicode.Scalar(bytes[position]))' \(place) around line \(line), column \(column).")
    }

    @inline(__always) mutating func skipSpace() {
      var end = position
      while bytes[end] <= 32 && (bytes[end] == 32 || bytes[end] == 10 || bytes[end] == 13 || bytes[end] == 9) { end &+= 1 }
      position = end
    }

    @inline(__always) mutating func take(_ character: Unicode.Scalar) -> Bool {
      guard bytes[position] == UInt8(truncatingIfNeeded: character.value) else { return false }
      position &+= 1
      return true
    }

    @inline(__always) mutating func takeDigits() -> Bool {
      var end = position
      while bytes[end] &- 48 < 10 { end &+= 1 }
      return exchange(&position, with: end) != end
    }

    @inline(__always) mutating func add(_ kind: Kind, from start: Int) {
      nodes.append(Node(kind: kind, first: UInt32(truncatingIfNeeded: start), second: UInt32(truncatingIfNeeded: position &- start)))
    }

    mutating func value(depth: Int) throws(SyntaxError) {
      skipSpace()
      switch bytes[position] {
      case UInt8(ascii: "\""): try string()
      case UInt8(ascii: "{"): try container(.object, closer: "}", depth: depth)
      case UInt8(ascii: "["): try container(.array, closer: "]", depth: depth)
      case UInt8(ascii: "t"): try word("true", .true)
      case UInt8(ascii: "f"): try word("false", .false)
      case UInt8(ascii: "n"): try word("null", .null)
      default: try number()
      }
    }

    mutating func word(_ text: StaticString, _ kind: Kind) throws(SyntaxError) {
      let start = position
      for i in 0..<text.utf8CodeUnitCount {
        guard bytes[position] == text.utf8Start[i] else { throw unexpected("in a literal") }
        position &+= 1
      }
      add(kind, from: start)
    }

    mutating func number() throws(SyntaxError) {
      let start = position
      _ = take("-")
      guard take("0") || takeDigits(), !take(".") || takeDigits() else { throw unexpected("in a value") }
      if take("e") || take("E") {
        _ = take("+") || take("-")
        guard takeDigits() else { throw unexpected("in a number") }
      }
      add(.number, from: start)
    }

    mutating func string() throws(SyntaxError) {
      let start = position &+ 1
      var end = start
      var kind = Kind.string
      while bytes[end] != UInt8(ascii: "\"") {
        if bytes[end] == UInt8(ascii: "\\") {
          kind = .escapedString
          end &+= 1
        }
        if bytes[end] < 32 {
          position = end
          throw unexpected("in a string")
        }
        end &+= 1
      }
      position = end
      add(kind, from: start)
      position &+= 1
    }

    mutating func container(_ kind: Kind, closer: Unicode.Scalar, depth: Int) throws(SyntaxError) {
      guard depth < JSONDocument.depthLimit else { throw SyntaxError(text: "Too many nested arrays or dictionaries.") }
      let slot = nodes.count
      var children: UInt32 = 0
      position &+= 1
      add(kind, from: position)
      skipSpace()
      while !take(closer) {
        if kind == .object {
          guard bytes[position] == UInt8(ascii: "\"") else { throw unexpected("in place of a key") }
          try string()
          skipSpace()
          guard take(":") else { throw unexpected("in place of ':'") }
        }
        try value(depth: depth &+ 1)
        children &+= 1
        skipSpace()
        if take(closer) { break }
        guard take(",") else { throw unexpected(kind == .object ? "in object" : "in array") }
        skipSpace()
      }
      nodes[slot] = Node(kind: kind, first: children, second: UInt32(truncatingIfNeeded: nodes.count))
    }
  }

  func kind(_ node: Int) -> Kind { nodes[node].kind }
  func childCount(_ node: Int) -> Int { Int(nodes[node].first) }
  @inline(__always) func next(after node: Int) -> Int { kind(node) == .array || kind(node) == .object ? Int(nodes[node].second) : node &+ 1 }

  @inline(__always) func text(_ node: Int) -> UnsafeBufferPointer<UInt8> {
    UnsafeBufferPointer(start: bytes + Int(nodes[node].first), count: Int(nodes[node].second))
  }

  /// The values of an array or object. A key is the node before its value.
  func values(in node: Int) -> [Int] {
    let step = kind(node) == .object ? 1 : 0
    var position = node + 1
    return (0..<childCount(node)).map { _ in
      defer { position = next(after: position + step) }
      return position + step
    }
  }

  /// Absent when the bytes or the escapes are not valid Unicode.
  func string(_ node: Int) -> String? { kind(node) == .escapedString ? unescaped(text(node)) : String(validating: text(node), as: UTF8.self) }

  private func unescaped(_ text: UnsafeBufferPointer<UInt8>) -> String? {
    var decoded = [UInt8]()
    decoded.reserveCapacity(text.count)
    var rest = text[...]
    func unit() -> UInt32? {
      var sum: UInt32 = 0
      for _ in 0..<4 {
        guard let digit = rest.popFirst().flatMap(hexValue) else { return nil }
        sum = sum << 4 | UInt32(digit)
      }
      return sum
    }

    while let byte = rest.popFirst() {
      if byte != UInt8(ascii: "\\") {
        decoded.append(byte)
        continue
      }
      let letter = rest.removeFirst()
      switch Unicode.Scalar(letter) {
      case "\"", "\\", "/": decoded.append(letter)
      case "b": decoded.append(8)
      case "t": decoded.append(9)
      case "n": decoded.append(10)
      case "f": decoded.append(12)
      case "r": decoded.append(13)
      case "u":
        guard var value = unit() else { return nil }
        if value >> 10 == 0x36 && rest.starts(with: "\\u".utf8) {
          rest.removeFirst(2)
          guard let low = unit(), low >> 10 == 0x37 else { return nil }
          value = 0x10000 + (value & 0x3FF) << 10 + low & 0x3FF
        }
        guard let scalar = Unicode.Scalar(value) else { return nil }
        decoded += scalar.utf8
      default: return nil
      }
    }
    return String(validating: decoded, as: UTF8.self)
  }

  /// A number of at most 18 characters and no exponent: its digits without the point, and how many followed the point.
  @inline(__always) private func shortNumber(_ node: Int) -> (digits: Int, scale: Int)? {
    let text = text(node)
    guard text.count <= 18 else { return nil }
    let isNegative = text[0] == UInt8(ascii: "-")
    var digits = 0
    var scale = 0
    for position in (isNegative ? 1 : 0)..<text.count {
      let digit = text[position] &- 48
      if digit < 10 {
        digits = digits &* 10 &+ Int(digit)
      } else {
        guard text[position] == UInt8(ascii: ".") else { return nil }
        scale = text.count &- position &- 1
      }
    }
    return (isNegative ? 0 &- digits : digits, scale)
  }

  func spelling(_ node: Int) -> String { String(decoding: text(node), as: UTF8.self) }

  @inline(__always) func integer<T: FixedWidthInteger>(_ node: Int) -> T? {
    if let (digits, scale) = shortNumber(node), scale == 0 { return T(exactly: digits) }
    return longInteger(node)
  }

  @inline(never) private func longInteger<T: FixedWidthInteger>(_ node: Int) -> T? {
    T(spelling(node)) ?? Decimal(string: spelling(node)).flatMap { T($0.description) }
  }

  func double(_ node: Int) -> Double {
    guard let (digits, scale) = shortNumber(node), digits != 0, digits.magnitude <= 1 << 53 else { return Double(spelling(node))! }
    // Both operands are exact, so the quotient is correctly rounded.
    var divisor = 1.0
    for _ in 0..<scale { divisor *= 10 }
    return Double(digits) / divisor
  }
}
