public protocol Collection<Element>: Sequence {
  associatedtype Element
  associatedtype Iterator = IndexingIterator<Self>
  associatedtype Index: Comparable
  associatedtype SubSequence: Collection = Slice<Self>
  where SubSequence.Index == Index, SubSequence.Element == Element, SubSequence.SubSequence == SubSequence
  associatedtype Indices: Collection = DefaultIndices<Self>
  where Indices.Element == Index, Indices.Index == Index, Indices.SubSequence == Indices

  var startIndex: Index { get }
  var endIndex: Index { get }
  var indices: Indices { get }
  var isEmpty: Bool { get }
  var count: Int { get }
  subscript(position: Index) -> Element { get }
  subscript(bounds: Range<Index>) -> SubSequence { get }

  func index(after i: Index) -> Index
  func formIndex(after i: inout Index)
  func index(_ i: Index, offsetBy distance: Int) -> Index
  func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
  func distance(from start: Index, to end: Index) -> Int

  /// The answer to `firstIndex(of:)`, from a collection that can do better than a search.
  func _customIndexOfEquatableElement(_ element: Element) -> Index??
  func _customLastIndexOfEquatableElement(_ element: Element) -> Index??
  /// One step of iteration: the element at `position`, which then moves past it. The position is known to be valid.
  func _advance(_ position: inout Index) -> Element?
  /// `index(before:)` where there is one. A view that is only sometimes bidirectional has one `Collection` conformance
  /// for all its bases, which moves backwards through this.
  func _stepBack(_ i: Index) -> Index
}

public struct IndexingIterator<Elements: Collection>: IteratorProtocol, Sequence {
  public typealias Element = Elements.Element
  public typealias Iterator = IndexingIterator<Elements>
  public typealias SubSequence = AnySequence<Elements.Element>

  let _elements: Elements
  var _position: Elements.Index

  @inline(__always) public init(_elements: Elements) { self.init(_elements: _elements, _position: _elements.startIndex) }

  @inline(__always) public init(_elements: Elements, _position: Elements.Index) {
    self._elements = _elements
    self._position = _position
  }

  @inline(__always) public mutating func next() -> Elements.Element? { _elements._advance(&_position) }
}

extension Collection where Iterator == IndexingIterator<Self> {
  @inline(__always) public func makeIterator() -> IndexingIterator<Self> { IndexingIterator(_elements: self) }
}

// Defaults of the requirements.
extension Collection {
  public var isEmpty: Bool { startIndex == endIndex }
  public var count: Int { distance(from: startIndex, to: endIndex) }
  public var underestimatedCount: Int { count }
  public func formIndex(after i: inout Index) { i = index(after: i) }
  public func _customIndexOfEquatableElement(_ element: Element) -> Index?? { .none }
  public func _customLastIndexOfEquatableElement(_ element: Element) -> Index?? { .none }

  @inline(__always) public func _advance(_ position: inout Index) -> Element? {
    if position == endIndex { return nil }
    let element = self[position]
    formIndex(after: &position)
    return element
  }

  public func _stepBack(_ i: Index) -> Index { _preconditionFailure("Only BidirectionalCollections can move backwards") }

  func _walk(from start: Index, by distance: Int, limit: Index?, back: (Index) -> Index) -> Index? {
    var position = start
    for _ in 0..<distance.magnitude {
      if let limit, position == limit { return nil }
      if distance < 0 { position = back(position) } else { formIndex(after: &position) }
    }
    return position
  }

  func _countSteps(from start: Index, to end: Index, back: (Index) -> Index) -> Int {
    let step: Int = end < start ? -1 : 1
    var position = start
    var steps = 0
    while position != end {
      if step < 0 { position = back(position) } else { formIndex(after: &position) }
      steps &+= step
    }
    return steps
  }

  public func index(_ i: Index, offsetBy distance: Int) -> Index { _walk(from: i, by: distance, limit: nil, back: _stepBack)! }
  public func distance(from start: Index, to end: Index) -> Int { _countSteps(from: start, to: end, back: _stepBack) }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    _walk(from: i, by: distance, limit: limit, back: _stepBack)
  }

  public func _failEarlyRangeCheck(_ index: Index, bounds: Range<Index>) {
    _precondition(bounds.lowerBound <= index && index < bounds.upperBound, "Index out of bounds")
  }

  public func _failEarlyRangeCheck(_ index: Index, bounds: ClosedRange<Index>) {
    _precondition(bounds.lowerBound <= index && index <= bounds.upperBound, "Index out of bounds")
  }

  public func _failEarlyRangeCheck(_ range: Range<Index>, bounds: Range<Index>) {
    _precondition(bounds.lowerBound <= range.lowerBound && range.upperBound <= bounds.upperBound, "Range out of bounds")
  }

  var _bounds: Range<Index> { Range(_lower: startIndex, upper: endIndex) }

  func _slice(_ lower: Index, _ upper: Index) -> SubSequence { self[lower..<upper] }
}

extension Collection {
  public var first: Element? {
    let start = startIndex
    if start == endIndex { return nil }
    return self[start]
  }

  public func formIndex(_ i: inout Index, offsetBy distance: Int) { i = index(i, offsetBy: distance) }

  public func formIndex(_ i: inout Index, offsetBy distance: Int, limitedBy limit: Index) -> Bool {
    let moved = index(i, offsetBy: distance, limitedBy: limit)
    i = moved ?? limit
    return !moved._isNone
  }

  public func map<T, Failure: Error>(_ transform: (Element) throws(Failure) -> T) throws(Failure) -> [T] {
    let total = count
    var result = [T](_capacity: total)
    var iterator = makeIterator()
    for _ in 0..<total {
      guard let element = iterator.next() else { _preconditionFailure("A collection has fewer elements than its count") }
      result._appendWithinCapacity(try transform(element))
    }
    return result
  }

  public func firstIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
    var position = startIndex
    while position != endIndex {
      if try predicate(self[position]) { return position }
      formIndex(after: &position)
    }
    return nil
  }

  func _index(clampingOffset offset: Int) -> Index { index(startIndex, offsetBy: offset, limitedBy: endIndex) ?? endIndex }

  func _endOfPrefix(while predicate: (Element) throws -> Bool) rethrows -> Index {
    var position = startIndex
    while position != endIndex, try predicate(self[position]) { formIndex(after: &position) }
    return position
  }

  public func dropFirst(_ k: Int = 1) -> SubSequence {
    _precondition(k >= 0, "Can't drop a negative number of elements from a collection")
    return _slice(_index(clampingOffset: k), endIndex)
  }

  public func dropLast(_ k: Int = 1) -> SubSequence {
    _precondition(k >= 0, "Can't drop a negative number of elements from a collection")
    return _slice(startIndex, _index(clampingOffset: Swift.max(count - k, 0)))
  }

  public func prefix(_ maxLength: Int) -> SubSequence { _prefix(maxLength) }

  func _prefix(_ maxLength: Int) -> SubSequence {
    _precondition(maxLength >= 0, "Can't take a prefix of negative length from a collection")
    return _slice(startIndex, _index(clampingOffset: maxLength))
  }

  public func suffix(_ maxLength: Int) -> SubSequence {
    _precondition(maxLength >= 0, "Can't take a suffix of negative length from a collection")
    return _slice(_index(clampingOffset: Swift.max(count - maxLength, 0)), endIndex)
  }

  public func drop(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
    _slice(try _endOfPrefix(while: predicate), endIndex)
  }

  public func prefix(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
    _slice(startIndex, try _endOfPrefix(while: predicate))
  }

  public func prefix(upTo end: Index) -> SubSequence { _slice(startIndex, end) }
  public func prefix(through position: Index) -> SubSequence { _slice(startIndex, index(after: position)) }
  public func suffix(from start: Index) -> SubSequence { _slice(start, endIndex) }

  func _split(_ maxSplits: Int, _ omitsEmpty: Bool, _ isSeparator: (Element) throws -> Bool) rethrows -> [SubSequence] {
    _precondition(maxSplits >= 0, "Must take zero or more splits")
    var pieces = [SubSequence]()
    var start = startIndex
    var position = start
    while pieces.count < maxSplits {
      let end = position
      guard let element = _advance(&position) else { break }
      guard try isSeparator(element) else { continue }
      if start != end || !omitsEmpty { pieces.append(_slice(start, end)) }
      start = position
    }
    if start != endIndex || !omitsEmpty { pieces.append(_slice(start, endIndex)) }
    return pieces
  }

  public func split(
    maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true, whereSeparator isSeparator: (Element) throws -> Bool
  ) rethrows -> [SubSequence] {
    try _split(maxSplits, omittingEmptySubsequences, isSeparator)
  }
}

extension Collection where Element: Equatable {
  public func firstIndex(of element: Element) -> Index? {
    if let answer = _customIndexOfEquatableElement(element) { return answer }
    return firstIndex(where: { (candidate: Element) in candidate == element })
  }

  public func split(separator: Element, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true) -> [SubSequence] {
    _split(maxSplits, omittingEmptySubsequences, { (element: Element) in element == separator })
  }
}

extension Collection where SubSequence == Self {
  mutating func _narrowPastFirst() -> Element? {
    var position = startIndex
    guard let element = _advance(&position) else { return nil }
    self = _slice(position, endIndex)
    return element
  }

  mutating func _narrow(pastFirst k: Int) {
    _precondition(k >= 0, "Number of elements to remove should be non-negative")
    guard let start = index(startIndex, offsetBy: k, limitedBy: endIndex) else {
      _preconditionFailure("Can't remove more items from a collection than it contains")
    }
    self = _slice(start, endIndex)
  }

  public mutating func popFirst() -> Element? { _narrowPastFirst() }
  public mutating func removeFirst(_ k: Int) { _narrow(pastFirst: k) }

  @discardableResult public mutating func removeFirst() -> Element {
    guard let element = _narrowPastFirst() else { _preconditionFailure("Can't remove first element from an empty collection") }
    return element
  }
}
