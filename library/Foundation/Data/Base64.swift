extension Data {
  public struct Base64EncodingOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let lineLength64Characters = Base64EncodingOptions(rawValue: 1)
    public static let lineLength76Characters = Base64EncodingOptions(rawValue: 2)
    public static let endLineWithCarriageReturn = Base64EncodingOptions(rawValue: 16)
    public static let endLineWithLineFeed = Base64EncodingOptions(rawValue: 32)
  }

  public struct Base64DecodingOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let ignoreUnknownCharacters = Base64DecodingOptions(rawValue: 1)
  }

  private static let alphabet = Array("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".utf8)
  private static let sextets: [Int8] = (0...UInt8.max).map { Int8(alphabet.firstIndex(of: $0) ?? -1) }

  public func base64EncodedString(options: Base64EncodingOptions = []) -> String {
    String(decoding: base64EncodedData(options: options), as: UTF8.self)
  }

  public func base64EncodedData(options: Base64EncodingOptions = []) -> Data {
    let alphabet = Data.alphabet
    var text = [UInt8]()
    text.reserveCapacity((count + 2) / 3 * 4)
    for start in stride(from: startIndex, to: endIndex, by: 3) {
      let length = Swift.min(endIndex - start, 3)
      var group = 0
      for i in 0..<3 { group = group << 8 | (i < length ? Int(storage[start + i]) : 0) }
      for i in 0..<4 { text.append(i <= length ? alphabet[group >> (18 - 6 * i) & 63] : UInt8(ascii: "=")) }
    }
    if options.isDisjoint(with: [.lineLength64Characters, .lineLength76Characters]) { return Data(text) }
    let width = options.contains(.lineLength64Characters) ? 64 : 76
    var ending: [UInt8] = options.contains(.endLineWithCarriageReturn) ? [13] : []
    if options.contains(.endLineWithLineFeed) { ending.append(10) }
    return Data(stride(from: 0, to: text.count, by: width).map { text[$0...].prefix(width) }.joined(separator: ending.isEmpty ? [13, 10] : ending))
  }

  public init?(base64Encoded text: String, options: Base64DecodingOptions = []) { self.init(base64Encoded: Data(text.utf8), options: options) }

  public init?(base64Encoded text: Data, options: Base64DecodingOptions = []) {
    let sextets = Data.sextets
    var decoded = [UInt8]()
    decoded.reserveCapacity(text.count / 4 * 3)
    var group = 0
    var seen = 0
    var padding = 0
    for byte in text {
      let sextet = Int(sextets[Int(byte)])
      if byte == UInt8(ascii: "=") {
        padding += 1
      } else if sextet < 0 {
        guard options.contains(.ignoreUnknownCharacters) else { return nil }
      } else {
        guard padding == 0 else { return nil }
        group = (group << 6 | sextet) & 0xFFFF
        seen += 1
        if seen % 4 != 1 { decoded.append(UInt8(truncatingIfNeeded: group >> (-2 * seen & 6))) }
      }
    }
    guard seen % 4 != 1, padding >= -seen & 3, seen > 0 || padding == 0 else { return nil }
    self.init(decoded)
  }
}
