extension String {
  public struct CompareOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static var caseInsensitive: CompareOptions { CompareOptions(rawValue: 1) }
    public static var literal: CompareOptions { CompareOptions(rawValue: 2) }
    public static var backwards: CompareOptions { CompareOptions(rawValue: 4) }
    public static var anchored: CompareOptions { CompareOptions(rawValue: 8) }
    public static var numeric: CompareOptions { CompareOptions(rawValue: 64) }
    public static var diacriticInsensitive: CompareOptions { CompareOptions(rawValue: 128) }
    public static var widthInsensitive: CompareOptions { CompareOptions(rawValue: 256) }
    public static var forcedOrdering: CompareOptions { CompareOptions(rawValue: 512) }
    public static var regularExpression: CompareOptions { CompareOptions(rawValue: 1024) }

    var folds: Bool { !isDisjoint(with: [.caseInsensitive, .diacriticInsensitive, .widthInsensitive]) }
  }
}

extension Substring {
  /// Tries each place where a match could start, in the direction of the search.
  private func scan<View: BidirectionalCollection>(
    _ view: View, _ options: String.CompareOptions, longest: Int, matchEnd: (Index) -> Index?
  ) -> Range<Index>? where View.Index == Index {
    let isBackwards = options.contains(.backwards)
    let isAnchored = options.contains(.anchored)
    var position = isBackwards ? view.endIndex : view.startIndex
    var tried = 0
    while position != (isBackwards ? view.startIndex : view.endIndex) {
      if isBackwards { view.formIndex(before: &position) }
      if let end = matchEnd(position), !(isAnchored && isBackwards) || end == view.endIndex { return position..<end }
      tried += 1
      if isAnchored && (!isBackwards || tried >= longest) { break }
      if !isBackwards { view.formIndex(after: &position) }
    }
    return nil
  }

  private func search<View: BidirectionalCollection>(_ view: View, for pattern: [View.Element], _ options: String.CompareOptions) -> Range<Index>?
  where View.Index == Index, View.Element: Equatable {
    scan(view, options, longest: pattern.count) { start in
      var position = start
      for wanted in pattern {
        guard position != view.endIndex, view[position] == wanted else { return nil }
        view.formIndex(after: &position)
      }
      return position
    }
  }

  /// Finds bytes that, unless the search is literal, are also whole characters.
  private func searchForwards(forBytes pattern: Substring, isLiteral: Bool) -> Range<Index>? {
    var needle = pattern
    var haystack = self
    return needle.withUTF8 { needle in
      haystack.withUTF8 { bytes -> Range<Index>? in
        var from = 0
        while let hit = findBytes(bytes.baseAddress! + from, bytes.count - from, needle.baseAddress!, needle.count) {
          let lower = hit - bytes.baseAddress!
          let range = utf8.index(startIndex, offsetBy: lower)..<utf8.index(startIndex, offsetBy: lower + needle.count)
          func isBoundary(_ offset: Int, _ index: Index) -> Bool {
            if offset == 0 || offset == bytes.count { return true }
            return (bytes[offset - 1] | bytes[offset] < 0x80 && bytes[offset - 1] != 13) || index.samePosition(in: base) != nil
          }
          if isLiteral || (isBoundary(lower, range.lowerBound) && isBoundary(lower + needle.count, range.upperBound)) { return range }
          from = lower + 1
        }
        return nil
      }
    }
  }

  func find(_ pattern: Substring, _ options: String.CompareOptions) -> Range<Index>? {
    if isEmpty || pattern.isEmpty { return nil }
    let isLiteral = options.contains(.literal)
    if options.folds {
      let wanted = Array(pattern.folding(options: options, locale: nil))
      return scan(self, options, longest: wanted.count) { start in
        var position = start
        var matched = 0
        while matched < wanted.count && position != endIndex {
          for character in String(self[position]).folding(options: options, locale: nil) {
            guard matched < wanted.count, character == wanted[matched] else { return nil }
            matched += 1
          }
          formIndex(after: &position)
        }
        return matched == wanted.count ? position : nil
      }
    }
    if options.isDisjoint(with: [.backwards, .anchored]) && (isLiteral || pattern.isASCII) {
      return searchForwards(forBytes: pattern, isLiteral: isLiteral)
    }
    return isLiteral ? search(unicodeScalars, for: Array(pattern.unicodeScalars), options) : search(self, for: Array(pattern), options)
  }

  /// The text between the matches, which do not overlap.
  func pieces(between pattern: Substring, _ options: String.CompareOptions) -> [Substring] {
    let isBackwards = options.contains(.backwards)
    var pieces = [Substring]()
    var rest = self
    while let hit = rest.find(pattern, options) {
      let front = rest.part(rest.startIndex..<hit.lowerBound)
      let back = rest.part(hit.upperBound..<rest.endIndex)
      pieces.append(isBackwards ? back : front)
      rest = isBackwards ? front : back
    }
    pieces.append(rest)
    return isBackwards ? pieces.reversed() : pieces
  }

  /// A slice that may begin or end within a character.
  func part(_ bounds: Range<Index>) -> Substring { Substring(unicodeScalars[bounds]) }
}

@_extern(c, "memmem")
private func findBytes(_ bytes: UnsafePointer<UInt8>, _ count: Int, _ pattern: UnsafePointer<UInt8>, _ length: Int) -> UnsafePointer<UInt8>?

extension StringProtocol {
  var whole: Substring { self[startIndex..<endIndex] }
  var isASCII: Bool { utf8.allSatisfy { $0 < 0x80 } }

  func expression(_ options: String.CompareOptions) -> NSRegularExpression? {
    try? NSRegularExpression(pattern: String(self), options: options.contains(.caseInsensitive) ? .caseInsensitive : [])
  }

  // Inlined, so that a program whose options are constant links the regex engine only if it asks for it.
  @inline(__always) public func range<T: StringProtocol>(
    of pattern: T, options: String.CompareOptions = [], range: Range<Index>? = nil, locale: Locale? = nil
  ) -> Range<Index>? {
    let text = range.map(whole.part) ?? whole
    guard options.contains(.regularExpression) else { return text.find(pattern.whole, options) }
    return pattern.expression(options)?.search(text, from: text.startIndex, anchored: options.contains(.anchored))?[0]
  }

  public func localizedCaseInsensitiveContains<T: StringProtocol>(_ other: T) -> Bool { whole.find(other.whole, .caseInsensitive) != nil }
  public func localizedStandardContains<T: StringProtocol>(_ other: T) -> Bool { localizedStandardRange(of: other) != nil }

  public func localizedStandardRange<T: StringProtocol>(of other: T) -> Range<Index>? {
    whole.find(other.whole, [.caseInsensitive, .diacriticInsensitive])
  }

  public func rangeOfCharacter(from set: CharacterSet, options: String.CompareOptions = [], range: Range<Index>? = nil) -> Range<Index>? {
    var scalars = whole.unicodeScalars[range ?? startIndex..<endIndex]
    let isBackwards = options.contains(.backwards)
    if options.contains(.anchored) { scalars = isBackwards ? scalars.suffix(1) : scalars.prefix(1) }
    guard let start = isBackwards ? scalars.lastIndex(where: set.contains) : scalars.firstIndex(where: set.contains) else { return nil }
    return start..<scalars.index(after: start)
  }

  public func components<T: StringProtocol>(separatedBy separator: T) -> [String] { whole.pieces(between: separator.whole, []).map { String($0) } }

  public func components(separatedBy separators: CharacterSet) -> [String] {
    whole.unicodeScalars.split(omittingEmptySubsequences: false, whereSeparator: separators.contains).map { String($0) }
  }

  public func trimmingCharacters(in set: CharacterSet) -> String {
    let scalars = whole.unicodeScalars.drop(while: set.contains)
    guard let last = scalars.lastIndex(where: { !set.contains($0) }) else { return "" }
    return String(scalars[...last])
  }

  @inline(__always) public func replacingOccurrences<Target: StringProtocol, Replacement: StringProtocol>(
    of target: Target, with replacement: Replacement, options: String.CompareOptions = [], range: Range<Index>? = nil
  ) -> String {
    let text = range.map(whole.part) ?? whole
    let replaced =
      options.contains(.regularExpression)
      ? target.expression(options)?.replacing(in: text, template: String(replacement), anchored: options.contains(.anchored)).text ?? String(text)
      : text.pieces(between: target.whole, options).joined(separator: String(replacement))
    return range.map { replacingCharacters(in: $0, with: replaced) } ?? replaced
  }

  public func replacingCharacters<T: StringProtocol, R: RangeExpression>(in range: R, with replacement: T) -> String where R.Bound == Index {
    let bounds = range.relative(to: self)
    return "\(whole.part(startIndex..<bounds.lowerBound))\(replacement)\(whole.part(bounds.upperBound..<endIndex))"
  }

  public func commonPrefix<T: StringProtocol>(with other: T, options: String.CompareOptions = []) -> String {
    String(zip(self, other).prefix { String($0).compare(String($1), options: options) == .orderedSame }.map { $0.0 })
  }

  public func folding(options: String.CompareOptions = [], locale: Locale?) -> String {
    if isASCII { return options.contains(.caseInsensitive) ? lowercased() : String(self) }
    var text = options.contains(.caseInsensitive) ? uppercased().lowercased() : String(self)
    if options.contains(.widthInsensitive) {
      text = text.map { ("\u{FF00}"..."\u{FFEF}").contains($0) ? String($0).precomposedStringWithCompatibilityMapping : String($0) }.joined()
    }
    guard options.contains(.diacriticInsensitive) else { return text }
    let bare = text.decomposedStringWithCanonicalMapping.unicodeScalars.filter { !(0x300..<0x370).contains($0.value) }
    return String(bare).precomposedStringWithCanonicalMapping
  }

  public func compare<T: StringProtocol>(
    _ other: T, options: String.CompareOptions = [], range: Range<Index>? = nil, locale: Locale? = nil
  ) -> ComparisonResult {
    let text = range.map(whole.part) ?? whole
    let a = options.folds ? text.folding(options: options, locale: nil)[...] : text
    let b = options.folds ? other.folding(options: options, locale: nil)[...] : other.whole
    var result: ComparisonResult
    if options.contains(.numeric) {
      result = compareNumerically(a, b)
    } else if options.contains(.literal) {
      result = a.utf8.elementsEqual(b.utf8) ? .orderedSame : a.utf16.lexicographicallyPrecedes(b.utf16) ? .orderedAscending : .orderedDescending
    } else {
      result = ComparisonResult(a, b)
    }
    if result == .orderedSame && options.contains(.forcedOrdering) { result = ComparisonResult(text, other.whole) }
    return result
  }

  public func caseInsensitiveCompare<T: StringProtocol>(_ other: T) -> ComparisonResult { compare(other, options: .caseInsensitive) }
  public func localizedCompare<T: StringProtocol>(_ other: T) -> ComparisonResult { collate(other, [], breaksTiesByCase: true) }
  public func localizedCaseInsensitiveCompare<T: StringProtocol>(_ other: T) -> ComparisonResult { collate(other, [], breaksTiesByCase: false) }
  public func localizedStandardCompare<T: StringProtocol>(_ other: T) -> ComparisonResult { collate(other, .numeric, breaksTiesByCase: true) }

  /// English order: by letters, then by accents, then lower case before upper.
  private func collate(_ other: some StringProtocol, _ options: String.CompareOptions, breaksTiesByCase: Bool) -> ComparisonResult {
    for level: String.CompareOptions in [[.caseInsensitive, .diacriticInsensitive], .caseInsensitive] {
      let result = compare(other, options: options.union(level))
      if result != .orderedSame { return result }
    }
    return breaksTiesByCase ? other.compare(self, options: options) : .orderedSame
  }
}

private func compareNumerically(_ left: Substring, _ right: Substring) -> ComparisonResult {
  func isDigit(_ character: Character) -> Bool { character.isASCII && character.isNumber }
  func takeNumber(from text: inout Substring) -> Substring {
    let digits = text.prefix(while: isDigit)
    text = text[digits.endIndex...]
    return digits.drop { $0 == "0" }
  }

  var a = left
  var b = right
  while let x = a.first, let y = b.first {
    if isDigit(x) && isDigit(y) {
      let m = takeNumber(from: &a)
      let n = takeNumber(from: &b)
      if m != n { return m.count == n.count ? ComparisonResult(m, n) : ComparisonResult(m.count, n.count) }
    } else if a.removeFirst() != b.removeFirst() {
      return ComparisonResult(x, y)
    }
  }
  return ComparisonResult(a, b)
}
