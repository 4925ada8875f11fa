public protocol IteratorProtocol<Element> {
  associatedtype Element
  mutating func next() -> Element?
}

public protocol Sequence<Element> {
  associatedtype Element
  associatedtype Iterator: IteratorProtocol where Iterator.Element == Element

  func makeIterator() -> Iterator
  var underestimatedCount: Int { get }
  func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R?

  /// The answer to `contains(_:)`, from a sequence that can do better than a search.
  func _customContainsEquatableElement(_ element: Element) -> Bool?
  /// The answer to `Array(self)`.
  func _copyToArray() -> [Element]
}

extension Sequence where Iterator == Self {
  public func makeIterator() -> Self { self }
}

extension Sequence {
  public var underestimatedCount: Int { 0 }
  public func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R? { nil }
  public func _customContainsEquatableElement(_ element: Element) -> Bool? { nil }

  public func _copyToArray() -> [Element] {
    var result = [Element]()
    result.append(contentsOf: self)
    return result
  }

  public func forEach(_ body: (Element) throws -> Void) rethrows {
    for element in self { try body(element) }
  }

  public func map<T, Failure: Error>(_ transform: (Element) throws(Failure) -> T) throws(Failure) -> [T] {
    var result = [T](_capacity: underestimatedCount)
    for element in self { result.append(try transform(element)) }
    return result
  }

  public func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
    var result = [Element]()
    for element in self {
      if try isIncluded(element) { result.append(element) }
    }
    return result
  }

  public func compactMap<T>(_ transform: (Element) throws -> T?) rethrows -> [T] {
    var result = [T]()
    for element in self {
      if let value = try transform(element) { result.append(value) }
    }
    return result
  }

  public func flatMap<Segment: Sequence>(_ transform: (Element) throws -> Segment) rethrows -> [Segment.Element] {
    var result = [Segment.Element]()
    for element in self { result.append(contentsOf: try transform(element)) }
    return result
  }

  public func reduce<Result>(
    _ initialResult: __owned Result, _ nextPartialResult: (Result, Element) throws -> Result
  ) rethrows -> Result {
    var result = initialResult
    for element in self { result = try nextPartialResult(result, element) }
    return result
  }

  public func reduce<Result>(
    into initialResult: __owned Result, _ updateAccumulatingResult: (inout Result, Element) throws -> Void
  ) rethrows -> Result {
    var result = initialResult
    for element in self { try updateAccumulatingResult(&result, element) }
    return result
  }

  public func first(where predicate: (Element) throws -> Bool) rethrows -> Element? {
    for element in self {
      if try predicate(element) { return element }
    }
    return nil
  }

  public func contains(where predicate: (Element) throws -> Bool) rethrows -> Bool {
    for element in self {
      if try predicate(element) { return true }
    }
    return false
  }

  public func allSatisfy(_ predicate: (Element) throws -> Bool) rethrows -> Bool {
    for element in self {
      guard try predicate(element) else { return false }
    }
    return true
  }

  public func count<Failure: Error>(where predicate: (Element) throws(Failure) -> Bool) throws(Failure) -> Int {
    var total = 0
    for element in self {
      if try predicate(element) { total &+= 1 }
    }
    return total
  }

  @warn_unqualified_access
  public func min(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> Element? {
    var iterator = makeIterator()
    guard var best = iterator.next() else { return nil }
    while let element = iterator.next() {
      if try areInIncreasingOrder(element, best) { best = element }
    }
    return best
  }

  @warn_unqualified_access
  public func max(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> Element? {
    var iterator = makeIterator()
    guard var best = iterator.next() else { return nil }
    while let element = iterator.next() {
      if try areInIncreasingOrder(best, element) { best = element }
    }
    return best
  }

  public func starts<Prefix: Sequence>(
    with possiblePrefix: Prefix, by areEquivalent: (Element, Prefix.Element) throws -> Bool
  ) rethrows -> Bool {
    var iterator = makeIterator()
    for wanted in possiblePrefix {
      guard let element = iterator.next(), try areEquivalent(element, wanted) else { return false }
    }
    return true
  }

  public func elementsEqual<Other: Sequence>(
    _ other: Other, by areEquivalent: (Element, Other.Element) throws -> Bool
  ) rethrows -> Bool {
    var others = other.makeIterator()
    for element in self {
      guard let counterpart = others.next(), try areEquivalent(element, counterpart) else { return false }
    }
    return others.next()._isNone
  }

  public func lexicographicallyPrecedes<Other: Sequence>(
    _ other: Other, by areInIncreasingOrder: (Element, Element) throws -> Bool
  ) rethrows -> Bool where Other.Element == Element {
    var others = other.makeIterator()
    for element in self {
      guard let counterpart = others.next() else { return false }
      if try areInIncreasingOrder(element, counterpart) { return true }
      if try areInIncreasingOrder(counterpart, element) { return false }
    }
    return !others.next()._isNone
  }

  public func reversed() -> [Element] {
    var result = _copyToArray()
    result.reverse()
    return result
  }

  public func dropLast(_ k: Int = 1) -> [Element] {
    _precondition(k >= 0, "Can't drop a negative number of elements from a sequence")
    var result = _copyToArray()
    result.removeLast(Swift.min(k, result.count))
    return result
  }

  public func suffix(_ maxLength: Int) -> [Element] {
    _precondition(maxLength >= 0, "Can't take a suffix of negative length from a sequence")
    var recent = [Element]()
    for element in self {
      recent.append(element)
      if recent.count / 2 > maxLength { recent.removeFirst(recent.count - maxLength) }
    }
    recent.removeFirst(Swift.max(recent.count - maxLength, 0))
    return recent
  }

  public func prefix(while predicate: (Element) throws -> Bool) rethrows -> [Element] {
    var result = [Element]()
    for element in self {
      guard try predicate(element) else { break }
      result.append(element)
    }
    return result
  }

  public func split(
    maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true, whereSeparator isSeparator: (Element) throws -> Bool
  ) rethrows -> [ArraySlice<Element>] {
    try _copyToArray()._split(maxSplits, omittingEmptySubsequences, isSeparator)
  }
}

extension Sequence where Element: Equatable {
  public func contains(_ element: Element) -> Bool {
    if let answer = _customContainsEquatableElement(element) { return answer }
    for candidate in self {
      if candidate == element { return true }
    }
    return false
  }

  public func starts<Prefix: Sequence>(with possiblePrefix: Prefix) -> Bool where Prefix.Element == Element {
    starts(with: possiblePrefix, by: { (a: Element, b: Element) in a == b })
  }

  public func elementsEqual<Other: Sequence>(_ other: Other) -> Bool where Other.Element == Element {
    elementsEqual(other, by: { (a: Element, b: Element) in a == b })
  }

  public func split(
    separator: Element, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true
  ) -> [ArraySlice<Element>] {
    _copyToArray()._split(maxSplits, omittingEmptySubsequences, { (element: Element) in element == separator })
  }
}

extension Sequence where Element: Comparable {
  @warn_unqualified_access public func min() -> Element? { self.min(by: { (a: Element, b: Element) in a < b }) }
  @warn_unqualified_access public func max() -> Element? { self.max(by: { (a: Element, b: Element) in a < b }) }

  public func lexicographicallyPrecedes<Other: Sequence>(_ other: Other) -> Bool where Other.Element == Element {
    lexicographicallyPrecedes(other, by: { (a: Element, b: Element) in a < b })
  }
}
