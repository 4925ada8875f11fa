public protocol RangeReplaceableCollection<Element>: Collection where SubSequence: RangeReplaceableCollection {
  init()
  init(repeating repeatedValue: Element, count: Int)
  init<S: Sequence>(_ elements: S) where S.Element == Element

  mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: __owned C) where C.Element == Element
  mutating func reserveCapacity(_ n: Int)
  mutating func append(_ newElement: __owned Element)
  mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element
  mutating func insert(_ newElement: __owned Element, at i: Index)
  mutating func insert<C: Collection>(contentsOf newElements: __owned C, at i: Index) where C.Element == Element
  @discardableResult mutating func remove(at i: Index) -> Element
  @discardableResult mutating func removeFirst() -> Element
  mutating func removeFirst(_ k: Int)
  mutating func removeSubrange(_ bounds: Range<Index>)
  mutating func removeAll(keepingCapacity keepCapacity: Bool)
  mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows

  /// Removes the last element of a collection that is not empty, or returns `nil` to leave it to `remove(at:)`.
  mutating func _customRemoveLast() -> Element?
  /// The same for several elements, returning whether it removed them.
  mutating func _customRemoveLast(_ n: Int) -> Bool
}

extension RangeReplaceableCollection {
  public init(repeating repeatedValue: Element, count: Int) {
    self.init()
    append(contentsOf: repeatElement(repeatedValue, count: count))
  }

  public init<S: Sequence>(_ elements: S) where S.Element == Element {
    self.init()
    append(contentsOf: elements)
  }

  public mutating func reserveCapacity(_ n: Int) {}
  public mutating func _customRemoveLast() -> Element? { nil }
  public mutating func _customRemoveLast(_ n: Int) -> Bool { false }
  public mutating func append(_ newElement: __owned Element) { insert(newElement, at: endIndex) }

  public mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element {
    for element in newElements { append(element) }
  }

  public mutating func insert(_ newElement: __owned Element, at i: Index) {
    replaceSubrange(i..<i, with: CollectionOfOne(newElement))
  }

  public mutating func insert<C: Collection>(contentsOf newElements: __owned C, at i: Index) where C.Element == Element {
    replaceSubrange(i..<i, with: newElements)
  }

  @discardableResult public mutating func remove(at i: Index) -> Element {
    _precondition(!isEmpty, "Can't remove from an empty collection")
    let element = self[i]
    removeSubrange(i..<index(after: i))
    return element
  }

  public mutating func removeSubrange(_ bounds: Range<Index>) { replaceSubrange(bounds, with: EmptyCollection<Element>()) }

  @discardableResult public mutating func removeFirst() -> Element {
    _precondition(!isEmpty, "Can't remove first element from an empty collection")
    let element = self[startIndex]
    removeFirst(1)
    return element
  }

  public mutating func removeFirst(_ k: Int) {
    _precondition(k >= 0, "Number of elements to remove should be non-negative")
    guard let end = index(startIndex, offsetBy: k, limitedBy: endIndex) else {
      _preconditionFailure("Can't remove more items from a collection than it has")
    }
    if k != 0 { removeSubrange(startIndex..<end) }
  }

  public mutating func removeAll(keepingCapacity keepCapacity: Bool = false) {
    if keepCapacity { removeSubrange(_bounds) } else { self = Self() }
  }

  public mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows {
    var kept = Self()
    for element in self {
      if try !shouldBeRemoved(element) { kept.append(element) }
    }
    self = kept
  }

  public func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Self {
    var kept = Self()
    for element in self {
      if try isIncluded(element) { kept.append(element) }
    }
    return kept
  }

  public mutating func replaceSubrange<C: Collection, R: RangeExpression>(_ subrange: R, with newElements: __owned C)
  where C.Element == Element, R.Bound == Index {
    replaceSubrange(subrange.relative(to: self), with: newElements)
  }

  public mutating func removeSubrange<R: RangeExpression>(_ bounds: R) where R.Bound == Index {
    removeSubrange(bounds.relative(to: self))
  }

  static func _concatenate<A: Sequence, B: Sequence>(_ front: A, _ back: B) -> Self
  where A.Element == Element, B.Element == Element {
    var result = Self()
    result.reserveCapacity(front.underestimatedCount + back.underestimatedCount)
    result.append(contentsOf: front)
    result.append(contentsOf: back)
    return result
  }

  func _appending<S: Sequence>(_ back: S) -> Self where S.Element == Element {
    var result = self
    result.append(contentsOf: back)
    return result
  }

  public static func + <Other: Sequence>(lhs: Self, rhs: Other) -> Self where Other.Element == Element { lhs._appending(rhs) }
  public static func + <Other: Sequence>(lhs: Other, rhs: Self) -> Self where Other.Element == Element { _concatenate(lhs, rhs) }

  public static func + <Other: RangeReplaceableCollection>(lhs: Self, rhs: Other) -> Self where Other.Element == Element {
    lhs._appending(rhs)
  }

  public static func += <Other: Sequence>(lhs: inout Self, rhs: Other) where Other.Element == Element {
    lhs.append(contentsOf: rhs)
  }
}

extension RangeReplaceableCollection where Self: MutableCollection {
  public mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows {
    let boundary = try _partitionForward(shouldBeRemoved)
    if boundary != endIndex { removeSubrange(boundary..<endIndex) }
  }
}

extension RangeReplaceableCollection where Self: BidirectionalCollection {
  @discardableResult public mutating func removeLast() -> Element {
    _precondition(!isEmpty, "Can't remove last element from an empty collection")
    if let element = _customRemoveLast() { return element }
    return remove(at: index(before: endIndex))
  }

  public mutating func popLast() -> Element? {
    if isEmpty { return nil }
    return .some(removeLast())
  }

  public mutating func removeLast(_ k: Int) {
    let start = _start(ofLast: k)
    if k != 0 && !_customRemoveLast(k) { removeSubrange(start..<endIndex) }
  }
}

// A slice narrows instead of moving elements, which keeps its indices. These settle the tie between the two ways.
extension RangeReplaceableCollection where SubSequence == Self {
  public mutating func removeFirst(_ k: Int) { _narrow(pastFirst: k) }

  @discardableResult public mutating func removeFirst() -> Element {
    guard let element = _narrowPastFirst() else { _preconditionFailure("Can't remove first element from an empty collection") }
    return element
  }
}

extension RangeReplaceableCollection where Self: BidirectionalCollection, SubSequence == Self {
  public mutating func popLast() -> Element? { _narrowBeforeLast() }
  public mutating func removeLast(_ k: Int) { self = _slice(startIndex, _start(ofLast: k)) }

  @discardableResult public mutating func removeLast() -> Element {
    guard let element = _narrowBeforeLast() else { _preconditionFailure("Can't remove last element from an empty collection") }
    return element
  }
}
