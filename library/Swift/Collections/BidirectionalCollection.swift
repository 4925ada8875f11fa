public protocol BidirectionalCollection<Element>: Collection
where SubSequence: BidirectionalCollection, Indices: BidirectionalCollection {
  func index(before i: Index) -> Index
  func formIndex(before i: inout Index)

  // Restated, so that a conditional conformance can give better witnesses than its `Collection` conformance has.
  func index(_ i: Index, offsetBy distance: Int) -> Index
  func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
  func distance(from start: Index, to end: Index) -> Int

  /// One step of iteration backwards: moves `position`, which is known to be valid, and gives the element there.
  func _retreat(_ position: inout Index) -> Element?
}

extension BidirectionalCollection {
  public func formIndex(before i: inout Index) { i = index(before: i) }

  @inline(__always) public func _retreat(_ position: inout Index) -> Element? {
    if position == startIndex { return nil }
    formIndex(before: &position)
    return self[position]
  }

  public func _stepBack(_ i: Index) -> Index { index(before: i) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { _walk(from: i, by: distance, limit: nil, back: index(before:))! }
  public func distance(from start: Index, to end: Index) -> Int { _countSteps(from: start, to: end, back: index(before:)) }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    _walk(from: i, by: distance, limit: limit, back: index(before:))
  }

  public var last: Element? {
    var position = endIndex
    return _retreat(&position)
  }

  public func last(where predicate: (Element) throws -> Bool) rethrows -> Element? {
    var position = endIndex
    while let element = _retreat(&position) {
      if try predicate(element) { return element }
    }
    return nil
  }

  public func lastIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
    var position = endIndex
    while let element = _retreat(&position) {
      if try predicate(element) { return position }
    }
    return nil
  }

  public func dropLast(_ k: Int) -> SubSequence {
    _precondition(k >= 0, "Can't drop a negative number of elements from a collection")
    return _slice(startIndex, index(endIndex, offsetBy: -k, limitedBy: startIndex) ?? startIndex)
  }

  public func suffix(_ maxLength: Int) -> SubSequence {
    _precondition(maxLength >= 0, "Can't take a suffix of negative length from a collection")
    return _slice(index(endIndex, offsetBy: -maxLength, limitedBy: startIndex) ?? startIndex, endIndex)
  }

  func _start(ofLast k: Int) -> Index {
    _precondition(k >= 0, "Number of elements to remove should be non-negative")
    guard let start = index(endIndex, offsetBy: -k, limitedBy: startIndex) else {
      _preconditionFailure("Can't remove more items from a collection than it contains")
    }
    return start
  }
}

extension BidirectionalCollection where Element: Equatable {
  public func lastIndex(of element: Element) -> Index? {
    if let answer = _customLastIndexOfEquatableElement(element) { return answer }
    return lastIndex(where: { (candidate: Element) in candidate == element })
  }
}

extension BidirectionalCollection where SubSequence == Self {
  mutating func _narrowBeforeLast() -> Element? {
    var position = endIndex
    guard let element = _retreat(&position) else { return nil }
    self = _slice(startIndex, position)
    return element
  }

  public mutating func popLast() -> Element? { _narrowBeforeLast() }
  public mutating func removeLast(_ k: Int) { self = _slice(startIndex, _start(ofLast: k)) }

  @discardableResult public mutating func removeLast() -> Element {
    guard let element = _narrowBeforeLast() else { _preconditionFailure("Can't remove last element from an empty collection") }
    return element
  }
}

public protocol RandomAccessCollection<Element>: BidirectionalCollection
where SubSequence: RandomAccessCollection, Indices: RandomAccessCollection {
  func index(_ i: Index, offsetBy distance: Int) -> Index
  func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
  func distance(from start: Index, to end: Index) -> Int
}

extension RandomAccessCollection {
  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    let room = self.distance(from: i, to: limit)
    if room >= 0 && distance > room { return nil }
    if room <= 0 && distance < room { return nil }
    return index(i, offsetBy: distance)
  }
}

extension RandomAccessCollection where Index: Strideable, Index.Stride == Int, Indices == Range<Index> {
  public var indices: Range<Index> { startIndex..<endIndex }
  public func index(after i: Index) -> Index { i.advanced(by: 1) }
  public func index(before i: Index) -> Index { i.advanced(by: -1) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { i.advanced(by: distance) }
  public func distance(from start: Index, to end: Index) -> Int { start.distance(to: end) }
}
