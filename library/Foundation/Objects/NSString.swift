public typealias unichar = UInt16

open class NSString: NSObject, NSCopying, NSMutableCopying, _Bridged, ExpressibleByStringLiteral, @unchecked Sendable {
  public typealias CompareOptions = String.CompareOptions
  public typealias EnumerationOptions = String.EnumerationOptions

  var text: String { didSet { cachedUnits = nil } }
  private var cachedUnits: [UInt16]?

  public override init() { text = "" }
  public init(string: String) { text = string }
  public required init(stringLiteral value: StaticString) { text = value.description }
  public convenience init(format: String, _ arguments: any CVarArg...) { self.init(string: String(format: format, arguments: arguments)) }

  public convenience init?(data: Data, encoding: UInt) {
    guard let text = String(data: data, encoding: String.Encoding(rawValue: encoding)) else { return nil }
    self.init(string: text)
  }

  public convenience init?(bytes: UnsafeRawPointer, length: Int, encoding: UInt) { self.init(data: Data(bytes: bytes, count: length), encoding: encoding) }
  public convenience init?(utf8String text: UnsafePointer<CChar>) { self.init(bytes: text, length: strlen(text), encoding: String.Encoding.utf8.rawValue) }

  public convenience init(contentsOfFile path: String, encoding: UInt) throws {
    self.init(string: try String(contentsOfFile: path, encoding: String.Encoding(rawValue: encoding)))
  }

  open func copy(with zone: NSZone?) -> Any { NSString(string: text) }
  open func mutableCopy(with zone: NSZone?) -> Any { NSMutableString(string: text) }
  public static func _bridging(_ value: Any) -> AnyObject? { (value as? String).map { NSString(string: $0) } }
  public func _bridgeToSwift() -> String { text }
  public func _bridged<T>(to type: T.Type) -> T? { type == String.self ? text as? T : nil }

  open override var description: String { text }
  open override var hash: Int { text.hashValue }
  open override func isEqual(_ object: Any?) -> Bool { (object as? String).map { isEqual(to: $0) } ?? false }
  public func isEqual(to other: String) -> Bool { text.utf8.elementsEqual(other.utf8) }

  private var units: [UInt16] {
    if cachedUnits == nil { cachedUnits = Array(text.utf16) }
    return cachedUnits!
  }

  open var length: Int { units.count }
  open func character(at index: Int) -> unichar { units[index] }
  public func substring(with range: NSRange) -> String { String(decoding: units[range.lowerBound..<range.upperBound], as: UTF16.self) }
  public func substring(from start: Int) -> String { substring(with: NSRange(start..<length)) }
  public func substring(to end: Int) -> String { substring(with: NSRange(0..<end)) }

  private func offsets(_ range: Range<String.Index>?) -> NSRange { range.map { NSRange($0, in: text) } ?? NSRange(location: NSNotFound, length: 0) }

  private func bounds(_ range: NSRange?) -> Range<String.Index> {
    let part = range.map(text.part) ?? text.whole
    return part.startIndex..<part.endIndex
  }

  public func range(of pattern: String, options: CompareOptions = [], range: NSRange? = nil) -> NSRange {
    offsets(text.range(of: pattern, options: options, range: bounds(range)))
  }

  public func rangeOfCharacter(from set: CharacterSet, options: CompareOptions = [], range: NSRange? = nil) -> NSRange {
    offsets(text.rangeOfCharacter(from: set, options: options, range: bounds(range)))
  }

  public func replacingOccurrences(of target: String, with replacement: String, options: CompareOptions = [], range: NSRange? = nil) -> String {
    text.replacingOccurrences(of: target, with: replacement, options: options, range: bounds(range))
  }

  public func lineRange(for range: NSRange) -> NSRange { offsets(text.lineRange(for: bounds(range))) }
  public func replacingCharacters(in range: NSRange, with replacement: String) -> String { text.replacingCharacters(in: bounds(range), with: replacement) }
  public func contains(_ other: String) -> Bool { text.range(of: other) != nil }
  public func hasPrefix(_ prefix: String) -> Bool { text.hasPrefix(prefix) }
  public func hasSuffix(_ suffix: String) -> Bool { text.hasSuffix(suffix) }
  public func appending(_ other: String) -> String { text + other }
  public func components(separatedBy separator: String) -> [String] { text.components(separatedBy: separator) }
  public func components(separatedBy separators: CharacterSet) -> [String] { text.components(separatedBy: separators) }
  public func trimmingCharacters(in set: CharacterSet) -> String { text.trimmingCharacters(in: set) }
  public func compare(_ other: String, options: CompareOptions = []) -> ComparisonResult { text.compare(other, options: options) }
  public func data(using encoding: UInt) -> Data? { text.data(using: String.Encoding(rawValue: encoding)) }
  public var lowercased: String { text.lowercased() }
  public var uppercased: String { text.uppercased() }
  public var capitalized: String { text.capitalized }
  public var integerValue: Int { Scanner(string: text).scanInt() ?? 0 }
  public var longLongValue: Int64 { Int64(integerValue) }
  public var intValue: Int32 { Scanner(string: text).scanInt32() ?? 0 }
  public var doubleValue: Double { Scanner(string: text).scanDouble() ?? 0 }
  public var floatValue: Float { Float(doubleValue) }
  public var boolValue: Bool { text.first { !" \t+-0".contains($0) }.map { "YyTt123456789".contains($0) } ?? false }

  public var isAbsolutePath: Bool { text.hasPrefix("/") || text.hasPrefix("~") }
  public var lastPathComponent: String { Path(text).lastComponent }
  public var pathExtension: String { Path(text).extension }
  public var deletingLastPathComponent: String { Path(text).parent.text }
  public var deletingPathExtension: String { Path(text).withoutExtension.text }
  public var pathComponents: [String] { Path(text).components + (text.count > 1 && text.hasSuffix("/") ? ["/"] : []) }
  public var abbreviatingWithTildeInPath: String {
    let (home, names) = (Path(NSHomeDirectory()).names, Path(text).names)
    return Path(text).isAbsolute && names.starts(with: home) ? (["~"] + names.dropFirst(home.count)).joined(separator: "/") : text
  }

  public var expandingTildeInPath: String { Path(text).expandingTilde.text }
  public var standardizingPath: String { Path(text).expandingTilde.standardized.text }
  public var resolvingSymlinksInPath: String { Path(text).expandingTilde.resolved.text }
  public func appendingPathComponent(_ component: String) -> String { Path(text).appending(component).text }
  public func appendingPathExtension(_ suffix: String) -> String? { suffix.contains("/") ? nil : Path(text).appending("").text + (suffix.isEmpty ? "" : "." + suffix) }
  public class func path(withComponents components: [String]) -> String { components.reduce(Path("")) { $0.appending($1) }.text }
}

open class NSMutableString: NSString, @unchecked Sendable {
  public func append(_ other: String) { text += other }
  @discardableResult public func replaceOccurrences(of target: String, with replacement: String, options: CompareOptions = [], range: NSRange) -> Int {
    let part = text.part(range)
    let pattern = options.contains(.regularExpression) ? target.expression(options) : nil
    let count = pattern?.numberOfMatches(in: text, range: range) ?? part.pieces(between: target.whole, options).count - 1
    text = replacingOccurrences(of: target, with: replacement, options: options, range: range)
    return count
  }

  public func setString(_ other: String) { text = other }
  public func replaceCharacters(in range: NSRange, with replacement: String) { text = replacingCharacters(in: range, with: replacement) }
  public func deleteCharacters(in range: NSRange) { replaceCharacters(in: range, with: "") }
  public func insert(_ other: String, at location: Int) { replaceCharacters(in: NSRange(location: location, length: 0), with: other) }
}

extension String {
  @_disfavoredOverload public init(_ string: NSString) { self = string.text }
}
