open class NSTextCheckingResult: NSObject, @unchecked Sendable {
  private let ranges: [NSRange]
  public let regularExpression: NSRegularExpression?

  init(_ ranges: [NSRange], from expression: NSRegularExpression) {
    self.ranges = ranges
    regularExpression = expression
  }

  public var range: NSRange { ranges[0] }
  public var numberOfRanges: Int { ranges.count }
  public func range(at index: Int) -> NSRange { ranges[index] }

  public func range(withName name: String) -> NSRange {
    regularExpression?.groupNames.firstIndex(of: name).map { ranges[$0] } ?? NSRange(location: NSNotFound, length: 0)
  }
}

open class NSRegularExpression: NSObject, @unchecked Sendable {
  public struct Options: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let caseInsensitive = Options(rawValue: 1)
    public static let allowCommentsAndWhitespace = Options(rawValue: 2)
    public static let ignoreMetacharacters = Options(rawValue: 4)
    public static let dotMatchesLineSeparators = Options(rawValue: 8)
    public static let anchorsMatchLines = Options(rawValue: 16)
    public static let useUnixLineSeparators = Options(rawValue: 32)
    public static let useUnicodeWordBoundaries = Options(rawValue: 64)
  }

  public struct MatchingOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let reportProgress = MatchingOptions(rawValue: 1)
    public static let reportCompletion = MatchingOptions(rawValue: 2)
    public static let anchored = MatchingOptions(rawValue: 4)
    public static let withTransparentBounds = MatchingOptions(rawValue: 8)
    public static let withoutAnchoringBounds = MatchingOptions(rawValue: 16)
  }

  public struct MatchingFlags: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let progress = MatchingFlags(rawValue: 1)
    public static let completed = MatchingFlags(rawValue: 2)
  }

  typealias Groups = [Range<String.Index>?]

  public let pattern: String
  public let options: Options
  private let regex: Regex<AnyRegexOutput>

  public init(pattern: String, options: Options = []) throws {
    let letters: [(Options, String)] = [(.caseInsensitive, "i"), (.allowCommentsAndWhitespace, "x"), (.dotMatchesLineSeparators, "s"), (.anchorsMatchLines, "m")]
    let flags = letters.filter { options.contains($0.0) }.map { $0.1 }.joined()
    let body = options.contains(.ignoreMetacharacters) ? NSRegularExpression.escapedPattern(for: pattern) : pattern
    guard !pattern.isEmpty, let regex = try? Regex(NSRegularExpression.translated(flags.isEmpty ? body : "(?\(flags))\(body)")) else {
      throw CocoaError(.formatting, userInfo: ["NSInvalidValue": pattern])
    }
    self.regex = regex.matchingSemantics(.unicodeScalar).wordBoundaryKind(options.contains(.useUnicodeWordBoundaries) ? .default : .simple)
    self.pattern = pattern
    self.options = options
  }

  /// ICU's `$` also matches before a final line break, as Swift's `\Z` does, unless it matches at every line.
  private static func translated(_ pattern: String) -> String {
    var rest = pattern.unicodeScalars[...]
    var result = String.UnicodeScalarView()
    var classDepth = 0
    /// For each open group.
    var matchesLines = [false]
    while let scalar = rest.popFirst() {
      if scalar == "$" && classDepth == 0 && !matchesLines.last! {
        result += "\\Z".unicodeScalars
        continue
      }
      result.append(scalar)
      switch scalar {
      case "\\":
        let end = rest.first == "Q" ? Substring(rest).find("\\E", .literal)?.upperBound ?? rest.endIndex : rest.prefix(1).endIndex
        result += rest[..<end]
        rest = rest[end...]
      case "[": classDepth += 1
      case "]": classDepth = max(classDepth - 1, 0)
      case ")" where classDepth == 0 && matchesLines.count > 1: matchesLines.removeLast()
      case "(" where classDepth == 0:
        let flags = rest.first == "?" ? rest.dropFirst().prefix { "ismwx-".unicodeScalars.contains($0) } : rest.prefix(0)
        let isOn = flags.firstIndex(of: "m").map { !flags[..<$0].contains("-") } ?? matchesLines.last!
        if !flags.isEmpty && rest[flags.endIndex...].first == ")" { matchesLines[matchesLines.count - 1] = isOn }
        matchesLines.append(isOn)
      default: break
      }
    }
    return String(result)
  }

  var groupNames: [String?] { regex._captureNames }
  public var numberOfCaptureGroups: Int { groupNames.count - 1 }

  private static func escaping(_ text: String, _ special: String) -> String {
    String(String.UnicodeScalarView(text.unicodeScalars.flatMap { special.unicodeScalars.contains($0) ? ["\\", $0] : [$0] }))
  }

  open class func escapedPattern(for text: String) -> String { escaping(text, #"*?+[(){}^$|\./"#) }
  open class func escapedTemplate(for text: String) -> String { escaping(text, #"$\"#) }

  func search(_ text: Substring, from start: String.Index, anchored: Bool) -> Groups? {
    regex._firstMatch(in: text.base, from: start, bounds: text.startIndex..<text.endIndex, anchored: anchored)?.output.map { $0.range }
  }

  private static func part(_ range: NSRange, of text: String, _ options: MatchingOptions) -> Substring {
    let part = text.part(range)
    if part.utf8.count < text.utf8.count && !options.isDisjoint(with: [.withTransparentBounds, .withoutAnchoringBounds]) {
      unsupported("patterns that see beyond the range that is searched")
    }
    return part
  }

  /// Calls `body` with each match until it returns false.
  private func forEachMatch(in text: Substring, anchored: Bool, _ body: (Groups) -> Bool) {
    var position = text.startIndex
    while let groups = search(text, from: position, anchored: anchored), body(groups), let match = groups[0] {
      if match.isEmpty && match.upperBound == text.endIndex { return }
      position = match.isEmpty ? text.unicodeScalars.index(after: match.upperBound) : match.upperBound
    }
  }

  private func expand(_ template: String, group: (Int) -> Substring?) -> String {
    var result = ""
    var rest = template.unicodeScalars[...]
    func digit() -> Int? { rest.first.flatMap { ("0"..."9").contains($0) ? Int($0.value) - 48 : nil } }
    while let scalar = rest.popFirst() {
      if scalar == "$", var number = digit() {
        rest.removeFirst()
        while let next = digit(), number * 10 + next <= numberOfCaptureGroups {
          number = number * 10 + next
          rest.removeFirst()
        }
        if number <= numberOfCaptureGroups { result += group(number) ?? "" }
      } else if let literal = scalar == "\\" ? rest.popFirst() : scalar {
        result.unicodeScalars.append(literal)
      }
    }
    return result
  }

  func replacing(in text: Substring, template: String, anchored: Bool) -> (text: String, count: Int) {
    var result = ""
    var count = 0
    var copied = text.startIndex
    forEachMatch(in: text, anchored: anchored) { groups in
      result += text.part(copied..<groups[0]!.lowerBound)
      result += expand(template) { groups[$0].map(text.part) }
      copied = groups[0]!.upperBound
      count += 1
      return true
    }
    result += text.part(copied..<text.endIndex)
    return (result, count)
  }

  open func enumerateMatches(
    in text: String, options: MatchingOptions = [], range: NSRange,
    using body: (NSTextCheckingResult?, MatchingFlags, UnsafeMutablePointer<ObjCBool>) -> Void
  ) {
    let part = NSRegularExpression.part(range, of: text, options)
    var stop: ObjCBool = false
    // Offsets are counted from the last match, so that the text is only crossed once.
    var known = (index: part.startIndex, offset: range.location)
    forEachMatch(in: part, anchored: options.contains(.anchored)) { groups in
      let ranges = groups.map { group -> NSRange in
        guard let group else { return NSRange(location: NSNotFound, length: 0) }
        let location = known.offset + text.utf16.distance(from: known.index, to: group.lowerBound)
        return NSRange(location: location, length: text.utf16.distance(from: group.lowerBound, to: group.upperBound))
      }
      known = (groups[0]!.upperBound, ranges[0].upperBound)
      body(NSTextCheckingResult(ranges, from: self), [], &stop)
      return !stop.boolValue
    }
    if options.contains(.reportCompletion) && !stop.boolValue { body(nil, .completed, &stop) }
  }

  public func matches(in text: String, options: MatchingOptions = [], range: NSRange) -> [NSTextCheckingResult] {
    var all = [NSTextCheckingResult]()
    enumerateMatches(in: text, options: options.subtracting(.reportCompletion), range: range) { match, _, _ in all.append(match!) }
    return all
  }

  public func firstMatch(in text: String, options: MatchingOptions = [], range: NSRange) -> NSTextCheckingResult? {
    var first: NSTextCheckingResult?
    enumerateMatches(in: text, options: options, range: range) { match, _, stop in
      first = match
      stop.pointee = true
    }
    return first
  }

  public func numberOfMatches(in text: String, options: MatchingOptions = [], range: NSRange) -> Int {
    matches(in: text, options: options, range: range).count
  }

  public func rangeOfFirstMatch(in text: String, options: MatchingOptions = [], range: NSRange) -> NSRange {
    firstMatch(in: text, options: options, range: range)?.range ?? NSRange(location: NSNotFound, length: 0)
  }

  public func stringByReplacingMatches(in text: String, options: MatchingOptions = [], range: NSRange, withTemplate template: String) -> String {
    let mutable = NSMutableString(string: text)
    replaceMatches(in: mutable, options: options, range: range, withTemplate: template)
    return mutable.text
  }

  @discardableResult
  public func replaceMatches(in string: NSMutableString, options: MatchingOptions = [], range: NSRange, withTemplate template: String) -> Int {
    let (replaced, count) = replacing(in: NSRegularExpression.part(range, of: string.text, options), template: template, anchored: options.contains(.anchored))
    string.replaceCharacters(in: range, with: replaced)
    return count
  }

  open func replacementString(for result: NSTextCheckingResult, in text: String, offset: Int, template: String) -> String {
    expand(template) { number in Range(result.range(at: number)).map { text.part(NSRange(location: $0.lowerBound + offset, length: $0.count)) } }
  }

  open override func isEqual(_ object: Any?) -> Bool { (object as? NSRegularExpression).map { $0.pattern == pattern && $0.options == options } ?? false }
  open override var hash: Int { pattern.hashValue }
}
