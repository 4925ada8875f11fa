// Finding, replacing and splitting at runs of elements, in any collection.

/// The start of the first occurrence in ASCII text, or -1.
@_semantics("leaf") @_extern(c, "apus_string_find_ascii")
internal func _runtimeFindASCII(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ otherLow: UInt64, _ other: _TextObject) -> Int

/// A run of elements to look for, in time linear in the searched collection.
internal struct _Searcher<Element: Equatable> {
  /// The run, when it is characters that can be found bytewise in ASCII text.
  var text: String? = nil
  var elements: [Element] = []
  /// For each prefix of the run, the length of the longest shorter prefix that is also its suffix.
  var borders: [Int] = []

  init<Run: Collection, Subject: Collection>(_ run: Run, in subject: Subject) where Run.Element == Element {
    if Bool(_value: Builtin.isSameType(Run.SubSequence.self, Substring.self))
      && Bool(_value: Builtin.isSameType(Subject.SubSequence.self, Substring.self))
    {
      let wanted: Substring = Builtin.bitcast(run[run._bounds])
      let searched: Substring = Builtin.bitcast(subject[subject._bounds])
      if searched._base._isASCII && wanted._base._isASCII && !wanted.isEmpty {
        text = String(wanted)
        return
      }
    }
    for element in run {
      let border: Int = elements.isEmpty ? 0 : extend(borders[borders.count - 1], with: element)
      borders.append(border)
      elements.append(element)
    }
  }

  /// How much of the run is matched when one more element follows a partial match.
  func extend(_ matched: Int, with element: Element) -> Int {
    var matched = matched
    while elements[matched] != element {
      if matched == 0 { return 0 }
      matched = borders[matched - 1]
    }
    return matched + 1
  }

  func find<C: Collection>(in subject: C, from start: C.Index, to end: C.Index) -> Range<C.Index>? where C.Element == Element {
    if let text = text {
      let rest: Substring = Builtin.bitcast(subject._slice(start, end))
      let offset = _runtimeFindASCII(rest._base._low, rest._base._object, rest._start, rest._end, text._low, text._object)
      if offset < 0 { return nil }
      let lower: C.Index = Builtin.bitcast(String.Index(_boundary: offset))
      let upper: C.Index = Builtin.bitcast(String.Index(_boundary: offset &+ text._end))
      return lower..<upper
    }
    var lower = start
    var upper = start
    var matched = 0
    while matched < elements.count {
      if upper >= end { return nil }
      let extended = extend(matched, with: subject[upper])
      subject.formIndex(after: &upper)
      lower = extended == 0 ? upper : subject.index(lower, offsetBy: matched + 1 - extended)
      matched = extended
    }
    return lower..<upper
  }
}

extension Collection {
  /// Successive matches, each found from the end of the last, or from one element later if that was empty.
  internal func _matches<Match>(
    in bounds: Range<Index>, limit: Int, _ find: (Index) throws -> (Range<Index>, Match)?
  ) rethrows -> [(Range<Index>, Match)] {
    var matches: [(Range<Index>, Match)] = []
    var start = bounds.lowerBound
    while matches.count < limit, let match = try find(start) {
      matches.append(match)
      start = match.0.upperBound
      if match.0.isEmpty {
        if start >= bounds.upperBound { break }
        formIndex(after: &start)
      }
    }
    return matches
  }

  internal func _split(around separators: [Range<Index>], _ maxSplits: Int, _ omittingEmpty: Bool) -> [SubSequence] {
    _precondition(maxSplits >= 0, "Must take zero or more splits")
    var pieces: [SubSequence] = []
    var start = startIndex
    for separator in separators {
      if pieces.count == maxSplits { break }
      if start != separator.lowerBound || !omittingEmpty { pieces.append(_slice(start, separator.lowerBound)) }
      start = separator.upperBound
    }
    if start != endIndex || !omittingEmpty { pieces.append(_slice(start, endIndex)) }
    return pieces
  }

  public func trimmingPrefix(while predicate: (Element) throws -> Bool) rethrows -> SubSequence { try drop(while: predicate) }
}

extension Collection where Element: Equatable {
  internal func _ranges<C: Collection>(of other: C, in bounds: Range<Index>, limit: Int) -> [Range<Index>] where C.Element == Element {
    let searcher = _Searcher<Element>(other, in: self)
    let matches: [(Range<Index>, Void)] = _matches(in: bounds, limit: limit) { (start: Index) -> (Range<Index>, Void)? in
      guard let range = searcher.find(in: self, from: start, to: bounds.upperBound) else { return nil }
      return (range, ())
    }
    return matches.map { (match: (Range<Index>, Void)) -> Range<Index> in match.0 }
  }

  public func firstRange<C: Collection>(of other: C) -> Range<Index>? where C.Element == Element {
    _Searcher<Element>(other, in: self).find(in: self, from: startIndex, to: endIndex)
  }

  public func ranges<C: Collection>(of other: C) -> [Range<Index>] where C.Element == Element {
    _ranges(of: other, in: _bounds, limit: Int.max)
  }

  @_disfavoredOverload
  public func contains<C: Collection>(_ other: C) -> Bool where C.Element == Element { firstRange(of: other) != nil }

  @_disfavoredOverload
  public func split<C: Collection>(separator: C, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true) -> [SubSequence]
  where C.Element == Element {
    _split(around: ranges(of: separator), maxSplits, omittingEmptySubsequences)
  }

  internal func _end<Prefix: Sequence>(ofPrefix prefix: Prefix) -> Index where Prefix.Element == Element {
    var position = startIndex
    for element in prefix {
      if position == endIndex || self[position] != element { return startIndex }
      formIndex(after: &position)
    }
    return position
  }

  public func trimmingPrefix<Prefix: Sequence>(_ prefix: Prefix) -> SubSequence where Prefix.Element == Element {
    _slice(_end(ofPrefix: prefix), endIndex)
  }
}

extension Collection where SubSequence == Self {
  @_disfavoredOverload
  public mutating func trimPrefix(while predicate: (Element) throws -> Bool) throws { self = try drop(while: predicate) }
}

extension Collection where SubSequence == Self, Element: Equatable {
  @_disfavoredOverload
  public mutating func trimPrefix<Prefix: Sequence>(_ prefix: Prefix) where Prefix.Element == Element { self = trimmingPrefix(prefix) }
}

extension RangeReplaceableCollection {
  public mutating func trimPrefix(while predicate: (Element) throws -> Bool) rethrows {
    let end = try _endOfPrefix(while: predicate)
    removeSubrange(startIndex..<end)
  }

  internal func _replacing<Replacement: Collection>(
    _ ranges: [Range<Index>], with replacement: (Int) throws -> Replacement
  ) rethrows -> Self where Replacement.Element == Element {
    var result = Self()
    var start = startIndex
    for number in 0..<ranges.count {
      result.append(contentsOf: _slice(start, ranges[number].lowerBound))
      result.append(contentsOf: try replacement(number))
      start = ranges[number].upperBound
    }
    result.append(contentsOf: _slice(start, endIndex))
    return result
  }
}

extension RangeReplaceableCollection where Element: Equatable {
  public mutating func trimPrefix<Prefix: Sequence>(_ prefix: Prefix) where Prefix.Element == Element {
    let end = _end(ofPrefix: prefix)
    removeSubrange(startIndex..<end)
  }

  public func replacing<C: Collection, Replacement: Collection>(
    _ other: C, with replacement: Replacement, subrange: Range<Index>, maxReplacements: Int = Int.max
  ) -> Self where C.Element == Element, Replacement.Element == Element {
    _precondition(maxReplacements >= 0, "Must make zero or more replacements")
    return _replacing(_ranges(of: other, in: subrange, limit: maxReplacements)) { (number: Int) -> Replacement in replacement }
  }

  public func replacing<C: Collection, Replacement: Collection>(
    _ other: C, with replacement: Replacement, maxReplacements: Int = Int.max
  ) -> Self where C.Element == Element, Replacement.Element == Element {
    replacing(other, with: replacement, subrange: _bounds, maxReplacements: maxReplacements)
  }

  public mutating func replace<C: Collection, Replacement: Collection>(
    _ other: C, with replacement: Replacement, maxReplacements: Int = Int.max
  ) where C.Element == Element, Replacement.Element == Element {
    self = replacing(other, with: replacement, maxReplacements: maxReplacements)
  }
}
