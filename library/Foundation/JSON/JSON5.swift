/// Rewrites JSON5 as JSON. What is not valid passes through, for the parser to refuse.
struct JSON5Translator {
  private var rest: Substring.UnicodeScalarView
  private var output = ""

  static func translate(_ data: Data) -> Data {
    guard let text = String(data: data, encoding: .utf8) else { return data }
    var translator = JSON5Translator(rest: text[...].unicodeScalars)
    while translator.translateToken() {}
    return Data(translator.output.utf8)
  }

  private mutating func take(while isPart: (Unicode.Scalar) -> Bool) -> String {
    let run = rest.prefix(while: isPart)
    rest = rest[run.endIndex...]
    return String(run)
  }

  /// Line breaks stay, so that errors name the right line.
  private mutating func skipSpace() {
    while true {
      output += take { $0.properties.isWhitespace }.unicodeScalars.map { $0 == "\n" ? "\n" : " " }.joined()
      if rest.starts(with: ["/", "/"]) {
        _ = take { $0 != "\n" && $0 != "\r" }
      } else if rest.starts(with: ["/", "*"]), let close = Substring(rest.dropFirst(2)).find("*/", .literal) {
        output += " " + String(rest[..<close.upperBound].filter { $0 == "\n" })
        rest = rest[close.upperBound...]
      } else {
        return
      }
    }
  }

  private mutating func translateToken() -> Bool {
    skipSpace()
    guard let first = rest.first else { return false }
    if first == "\"" || first == "'" {
      translateString(closedBy: rest.removeFirst())
    } else if case let word = take(while: { $0.properties.isIDContinue || "$+-.".unicodeScalars.contains($0) }), !word.isEmpty {
      var ahead = JSON5Translator(rest: rest)
      ahead.skipSpace()
      output += ahead.rest.first == ":" ? "\"\(word)\"" : JSON5Translator.number(word)
    } else {
      output.unicodeScalars.append(rest.removeFirst())
    }
    return true
  }

  private static func number(_ word: String) -> String {
    let sign = word.hasPrefix("-") ? "-" : ""
    let digits = word.dropFirst(word.hasPrefix("+") ? 1 : sign.count).lowercased()
    if digits.hasPrefix("0x") { return UInt128(digits.dropFirst(2), radix: 16).map { sign + $0.description } ?? word }
    guard digits.utf8.endOfDecimalNumber == digits.endIndex else { return word }
    return sign + (digits.hasPrefix(".") ? "0" : "") + digits.replacingOccurrences(of: ".e", with: "e").dropLast(digits.hasSuffix(".") ? 1 : 0)
  }

  private mutating func translateString(closedBy quote: Unicode.Scalar) {
    output += "\""
    while let scalar = rest.popFirst() {
      if scalar == quote { return output += "\"" }
      guard scalar == "\\", let escaped = rest.popFirst() else {
        output += scalar == "\"" ? "\\\"" : String(scalar)
        continue
      }
      switch escaped {
      case "'": output += "'"
      case "x": output += "\\u00"
      case "0": output += "\\u0000"
      case "v": output += "\\u000b"
      case "\r", "\n": if escaped == "\r" && rest.first == "\n" { rest.removeFirst() }
      default: output += "\\\(escaped)"
      }
    }
  }
}
