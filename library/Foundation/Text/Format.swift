extension String: CVarArg {
  /// Only `String(format:)` knows what to do with a string; C is given a null pointer.
  public var _cVarArgEncoding: [Int] { [0] }
}

extension NSObject: CVarArg {
  public var _cVarArgEncoding: [Int] { [Int(bitPattern: ObjectIdentifier(self))] }
}

/// Reads a format, and gives each conversion in turn to the C library.
private struct Formatting {
  var format: ArraySlice<UInt8>
  let arguments: [any CVarArg]
  var used = 0
  var output = [UInt8]()

  mutating func take(anyOf choices: String) -> ArraySlice<UInt8> {
    let run = format.prefix { choices.utf8.contains($0) }
    format.removeFirst(run.count)
    return run
  }

  /// The argument that a leading `n$` names.
  mutating func position() -> Int? {
    let digits = format.prefix { $0 &- 48 < 10 }
    guard format.dropFirst(digits.count).first == UInt8(ascii: "$"), let number = Int(String(decoding: digits, as: UTF8.self)) else { return nil }
    format.removeFirst(digits.count + 1)
    return number - 1
  }

  mutating func argument(at position: Int?) -> any CVarArg {
    let index = position ?? exchange(&used, with: used + 1)
    precondition(arguments.indices.contains(index), "The format needs more arguments than it was given")
    return arguments[index]
  }

  mutating func number() -> [UInt8] {
    if take(anyOf: "*").isEmpty { return Array(take(anyOf: "0123456789")) }
    return Array(String(Int32(truncatingIfNeeded: argument(at: position())._cVarArgEncoding[0])).utf8)
  }

  mutating func convert() {
    let position = position()
    var specifier: [UInt8] = [UInt8(ascii: "%")] + take(anyOf: "-+ #0'") + number()
    if !take(anyOf: ".").isEmpty { specifier += [UInt8(ascii: ".")] + number() }
    let length = take(anyOf: "hlqzjtL")
    guard let conversion = format.popFirst() else { return }
    switch Unicode.Scalar(conversion) {
    case "%": output.append(conversion)
    case "@": output += String(describing: argument(at: position)).utf8
    case "C": output += String(decoding: [UInt16(truncatingIfNeeded: argument(at: position)._cVarArgEncoding[0])], as: UTF16.self).utf8
    case "d", "i", "u", "x", "X", "o": print(specifier + length + [conversion], argument(at: position))
    case "D", "U", "O": print(specifier + [conversion | 32], argument(at: position))
    case "f", "F", "e", "E", "g", "G", "a", "A", "c", "p": print(specifier + [conversion], argument(at: position))
    case "s":
      let value = argument(at: position)
      if let text = value as? String { text.withCString { print(specifier + [conversion], $0) } } else { print(specifier + [conversion], value) }
    default: output.append(conversion)
    }
  }

  mutating func print(_ specifier: [UInt8], _ value: any CVarArg) {
    let pattern = specifier.map { CChar(bitPattern: $0) } + [0]
    var buffer = [CChar](repeating: 0, count: 64)
    while true {
      let size = buffer.count
      let needed = Swift.max(Int(withVaList([value]) { vsnprintf(&buffer, size, pattern, $0) }), 0)
      if needed < size { return output += buffer[..<needed].lazy.map { UInt8(bitPattern: $0) } }
      buffer = [CChar](repeating: 0, count: needed + 1)
    }
  }
}

extension String {
  public init(format: String, _ arguments: any CVarArg...) { self.init(format: format, arguments: arguments) }
  public init(format: String, locale: Locale?, _ arguments: any CVarArg...) { self.init(format: format, locale: locale, arguments: arguments) }

  public init(format: String, locale: Locale?, arguments: [any CVarArg]) {
    if let locale, !locale.isPOSIX { unsupported("formatting for the locale \(locale.identifier)") }
    self.init(format: format, arguments: arguments)
  }

  public static func localizedStringWithFormat(_ format: String, _ arguments: any CVarArg...) -> String { String(format: format, arguments: arguments) }

  public init(format: String, arguments: [any CVarArg]) {
    var formatting = Formatting(format: ArraySlice(format.utf8), arguments: arguments)
    while let byte = formatting.format.popFirst() {
      if byte == UInt8(ascii: "%") { formatting.convert() } else { formatting.output.append(byte) }
    }
    self.init(decoding: formatting.output, as: UTF8.self)
  }
}

public func NSLocalizedString(_ key: String, tableName: String? = nil, bundle: Bundle = .main, value: String = "", comment: String) -> String {
  value.isEmpty ? key : value
}

public func NSLog(_ format: String, _ arguments: any CVarArg...) {
  let process = ProcessInfo.processInfo
  let line = "\(Date()) \(process.processName)[\(process.processIdentifier)] \(String(format: format, arguments: arguments))\n"
  FileHandle.standardError.write(Data(line.utf8))
}
