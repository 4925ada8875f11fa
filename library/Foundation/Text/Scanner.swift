open class Scanner: NSObject {
  public enum NumberRepresentation { case decimal, hexadecimal }

  public let string: String
  public var currentIndex: String.Index
  public var charactersToBeSkipped: CharacterSet? = .whitespacesAndNewlines
  public var caseSensitive = false

  public init(string: String) {
    self.string = string
    currentIndex = string.startIndex
  }

  public var scanLocation: Int {
    get { currentIndex.utf16Offset(in: string) }
    set { currentIndex = String.Index(utf16Offset: newValue, in: string) }
  }

  private var rest: Substring { Substring(string.unicodeScalars[currentIndex...].drop { charactersToBeSkipped?.contains($0) ?? false }) }
  private var options: String.CompareOptions { caseSensitive ? [] : .caseInsensitive }
  public var isAtEnd: Bool { rest.isEmpty }

  /// Moves past the part of the rest that `match` chooses, unless it is empty.
  private func take(_ match: (Substring) -> String.Index?) -> String? {
    let text = rest
    guard let end = match(text), end > text.startIndex else { return nil }
    currentIndex = end
    return String(text.part(text.startIndex..<end))
  }

  public func scanString(_ wanted: String) -> String? { take { $0.find(wanted[...], options.union(.anchored))?.upperBound } }
  public func scanUpToString(_ stop: String) -> String? { take { $0.find(stop[...], options)?.lowerBound ?? $0.endIndex } }
  public func scanCharacters(from set: CharacterSet) -> String? { take { $0.unicodeScalars.prefix(while: set.contains).endIndex } }
  public func scanUpToCharacters(from set: CharacterSet) -> String? { scanCharacters(from: set.inverted) }
  public func scanCharacter() -> Character? { take { $0.prefix(1).endIndex }?.first }

  private func scanInteger<T: FixedWidthInteger>(_ representation: NumberRepresentation) -> T? {
    let radix = representation == .decimal ? 10 : 16
    var digits = rest.utf8
    let isNegative = T.isSigned && digits.first == UInt8(ascii: "-")
    if isNegative || digits.first == UInt8(ascii: "+") { digits.removeFirst() }
    if radix == 16 && digits.prefix(2).map({ $0 | 32 }) == Array("0x".utf8) && digits.dropFirst(2).first.flatMap(hexValue) != nil { digits.removeFirst(2) }
    digits = digits.prefix { hexValue($0).map { Int($0) < radix } ?? false }
    if digits.isEmpty { return nil }
    currentIndex = digits.endIndex
    return T((isNegative ? "-" : "") + String(Substring(digits)), radix: radix) ?? (isNegative ? T.min : T.max)
  }

  public func scanInt(representation: NumberRepresentation = .decimal) -> Int? { scanInteger(representation) }
  public func scanInt32(representation: NumberRepresentation = .decimal) -> Int32? { scanInteger(representation) }
  public func scanInt64(representation: NumberRepresentation = .decimal) -> Int64? { scanInteger(representation) }
  public func scanUInt64(representation: NumberRepresentation = .decimal) -> UInt64? { scanInteger(representation) }
  public func scanDouble() -> Double? { take { $0.utf8.endOfDecimalNumber }.flatMap { Double($0) } }
  public func scanFloat() -> Float? { scanDouble().map { Float($0) } }
  public func scanDecimal() -> Decimal? { take { $0.utf8.endOfDecimalNumber }.flatMap { Decimal(string: $0) } }

  private func store<T>(_ value: T?, in result: UnsafeMutablePointer<T>?) -> Bool {
    if let value { result?.pointee = value }
    return value != nil
  }

  @discardableResult public func scanInt(_ result: UnsafeMutablePointer<Int>?) -> Bool { store(scanInt(), in: result) }
  @discardableResult public func scanInt32(_ result: UnsafeMutablePointer<Int32>?) -> Bool { store(scanInt32(), in: result) }
  @discardableResult public func scanInt64(_ result: UnsafeMutablePointer<Int64>?) -> Bool { store(scanInt64(), in: result) }
  @discardableResult public func scanDouble(_ result: UnsafeMutablePointer<Double>?) -> Bool { store(scanDouble(), in: result) }
  @discardableResult public func scanFloat(_ result: UnsafeMutablePointer<Float>?) -> Bool { store(scanFloat(), in: result) }
  @discardableResult public func scanHexInt32(_ result: UnsafeMutablePointer<UInt32>?) -> Bool { store(scanInteger(.hexadecimal), in: result) }
  @discardableResult public func scanHexInt64(_ result: UnsafeMutablePointer<UInt64>?) -> Bool { store(scanInteger(.hexadecimal), in: result) }
}

extension Collection where Element == UInt8 {
  /// The end of a number such as `-1.5e3` at the start.
  var endOfDecimalNumber: Index? {
    var rest = self[...]
    func skip(_ choices: String) -> Bool { rest.first.map(choices.utf8.contains) == true && rest.popFirst() != nil }
    func skipDigits() -> Bool {
      let start = rest.startIndex
      rest = rest.drop { $0 &- 48 < 10 }
      return rest.startIndex != start
    }

    _ = skip("+-")
    let hasWhole = skipDigits()
    guard (skip(".") && skipDigits()) || hasWhole else { return nil }
    let end = rest.startIndex
    guard skip("eE") else { return end }
    _ = skip("+-")
    return skipDigits() ? rest.startIndex : end
  }
}
