extension StringProtocol {
  public var capitalized: String {
    var result = ""
    var isInWord = false
    for scalar in unicodeScalars {
      let properties = scalar.properties
      result += isInWord ? properties.lowercaseMapping : properties.titlecaseMapping
      if !properties.isCaseIgnorable { isInWord = properties.isCased }
    }
    return result
  }

  public var localizedCapitalized: String { capitalized }
  public var localizedLowercase: String { lowercased() }
  public var localizedUppercase: String { uppercased() }
  public func capitalized(with locale: Locale?) -> String { capitalized }
  public func lowercased(with locale: Locale?) -> String { lowercased() }
  public func uppercased(with locale: Locale?) -> String { uppercased() }
  public var hash: Int { hashValue }

  public func appending<T: StringProtocol>(_ other: T) -> String { String(self) + String(other) }
  public func appendingFormat<T: StringProtocol>(_ format: T, _ arguments: any CVarArg...) -> String { appending(String(format: String(format), arguments: arguments)) }
  public func substring(from index: Index) -> String { String(self[index...]) }
  public func substring(to index: Index) -> String { String(self[..<index]) }
  public func substring(with range: Range<Index>) -> String { String(self[range]) }

  /// Lengths are in UTF-16 code units.
  public func padding<T: StringProtocol>(toLength length: Int, withPad pad: T, startingAt padIndex: Int) -> String {
    let filler = Array(pad.utf16)
    var units = Array(utf16.prefix(length))
    precondition(units.count == length || filler.indices.contains(padIndex), "The index is outside the padding")
    for i in 0..<length - units.count { units.append(filler[(padIndex + i) % filler.count]) }
    return String(decoding: units, as: UTF16.self)
  }

  public func rangeOfComposedCharacterSequences<R: RangeExpression>(for range: R) -> Range<Index> where R.Bound == Index {
    let bounds = range.relative(to: self)
    if bounds.isEmpty { return bounds.lowerBound == endIndex ? bounds : rangeOfComposedCharacterSequence(at: bounds.lowerBound) }
    let last = rangeOfComposedCharacterSequence(at: whole.unicodeScalars.index(before: bounds.upperBound))
    return rangeOfComposedCharacterSequence(at: bounds.lowerBound).lowerBound..<last.upperBound
  }

  public func rangeOfComposedCharacterSequence(at position: Index) -> Range<Index> {
    let end = index(after: position)
    return index(before: end)..<end
  }
}
