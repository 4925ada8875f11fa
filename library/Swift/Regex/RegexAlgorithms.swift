// Searching text with a regex. A regex that is too complex to match finds nothing.

extension BidirectionalCollection where SubSequence == Substring {
  internal func _matches<Output>(of regex: Regex<Output>, in bounds: Range<Index>, limit: Int) -> [Regex<Output>.Match] {
    typealias Found = (Range<String.Index>, AnyRegexOutput)
    let text: Substring = self[bounds]
    let byScalars: Bool = regex._program.options & _RegexOption.scalars.rawValue != 0
    let search = _RegexSearch(regex._program, in: text, _RegexExtent.anywhere)
    func next(_ start: String.Index) -> Found? {
      guard let output = try? search.find(from: start) else { return nil }
      return (output[0].range!, output)
    }
    let found: [Found] =
      byScalars ? text.unicodeScalars._matches(in: text._bounds, limit: limit, next) : text._matches(in: text._bounds, limit: limit, next)
    return found.map { (match: Found) -> Regex<Output>.Match in Regex<Output>.Match(_erased: match.1) }
  }

  public func firstMatch<R: RegexComponent>(of regex: R) -> Regex<R.RegexOutput>.Match? { try? regex.regex.firstMatch(in: self[_bounds]) }
  public func prefixMatch<R: RegexComponent>(of regex: R) -> Regex<R.RegexOutput>.Match? { try? regex.regex.prefixMatch(in: self[_bounds]) }
  public func wholeMatch<R: RegexComponent>(of regex: R) -> Regex<R.RegexOutput>.Match? { try? regex.regex.wholeMatch(in: self[_bounds]) }
  public func matches<R: RegexComponent>(of regex: R) -> [Regex<R.RegexOutput>.Match] { _matches(of: regex.regex, in: _bounds, limit: Int.max) }
  @_disfavoredOverload
  public func contains<R: RegexComponent>(_ regex: R) -> Bool { firstMatch(of: regex) != nil }
  @_disfavoredOverload
  public func starts<R: RegexComponent>(with regex: R) -> Bool { prefixMatch(of: regex) != nil }
  @_disfavoredOverload
  public func firstRange<R: RegexComponent>(of regex: R) -> Range<Index>? { firstMatch(of: regex)?.range }

  @_disfavoredOverload
  public func ranges<R: RegexComponent>(of regex: R) -> [Range<Index>] {
    matches(of: regex).map { (match: Regex<R.RegexOutput>.Match) -> Range<Index> in match.range }
  }

  @_disfavoredOverload
  public func trimmingPrefix<R: RegexComponent>(_ regex: R) -> SubSequence {
    _slice(prefixMatch(of: regex)?.range.upperBound ?? startIndex, endIndex)
  }

  @_disfavoredOverload
  public func split<R: RegexComponent>(separator: R, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true) -> [SubSequence] {
    _split(around: ranges(of: separator), maxSplits, omittingEmptySubsequences)
  }
}

extension RangeReplaceableCollection where SubSequence == Substring {
  @_disfavoredOverload
  public mutating func trimPrefix<R: RegexComponent>(_ regex: R) {
    if let end = self[_bounds].prefixMatch(of: regex)?.range.upperBound { removeSubrange(startIndex..<end) }
  }

  @_disfavoredOverload
  public func replacing<R: RegexComponent, Replacement: Collection>(
    _ regex: R, subrange: Range<Index>, maxReplacements: Int = Int.max, with replacement: (Regex<R.RegexOutput>.Match) throws -> Replacement
  ) rethrows -> Self where Replacement.Element == Character {
    _precondition(maxReplacements >= 0, "Must make zero or more replacements")
    let matches: [Regex<R.RegexOutput>.Match] = self[_bounds]._matches(of: regex.regex, in: subrange, limit: maxReplacements)
    let ranges: [Range<Index>] = matches.map { (match: Regex<R.RegexOutput>.Match) -> Range<Index> in match.range }
    return try _replacing(ranges) { (number: Int) throws -> Replacement in try replacement(matches[number]) }
  }

  @_disfavoredOverload
  public func replacing<R: RegexComponent, Replacement: Collection>(
    _ regex: R, maxReplacements: Int = Int.max, with replacement: (Regex<R.RegexOutput>.Match) throws -> Replacement
  ) rethrows -> Self where Replacement.Element == Character {
    try replacing(regex, subrange: _bounds, maxReplacements: maxReplacements, with: replacement)
  }

  @_disfavoredOverload
  public func replacing<R: RegexComponent, Replacement: Collection>(
    _ regex: R, with replacement: Replacement, subrange: Range<Index>, maxReplacements: Int = Int.max
  ) -> Self where Replacement.Element == Character {
    replacing(regex, subrange: subrange, maxReplacements: maxReplacements) { (match: Regex<R.RegexOutput>.Match) -> Replacement in replacement }
  }

  @_disfavoredOverload
  public func replacing<R: RegexComponent, Replacement: Collection>(
    _ regex: R, with replacement: Replacement, maxReplacements: Int = Int.max
  ) -> Self where Replacement.Element == Character {
    replacing(regex, with: replacement, subrange: _bounds, maxReplacements: maxReplacements)
  }

  @_disfavoredOverload
  public mutating func replace<R: RegexComponent, Replacement: Collection>(
    _ regex: R, maxReplacements: Int = Int.max, with replacement: (Regex<R.RegexOutput>.Match) throws -> Replacement
  ) rethrows where Replacement.Element == Character {
    self = try replacing(regex, maxReplacements: maxReplacements, with: replacement)
  }

  @_disfavoredOverload
  public mutating func replace<R: RegexComponent, Replacement: Collection>(
    _ regex: R, with replacement: Replacement, maxReplacements: Int = Int.max
  ) where Replacement.Element == Character {
    self = replacing(regex, with: replacement, maxReplacements: maxReplacements)
  }
}
