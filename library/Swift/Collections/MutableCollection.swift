public protocol MutableCollection<Element>: Collection where SubSequence: MutableCollection {
  subscript(position: Index) -> Element { get set }
  subscript(bounds: Range<Index>) -> SubSequence { get set }

  mutating func swapAt(_ i: Index, _ j: Index)
  mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index
  mutating func withContiguousMutableStorageIfAvailable<R>(
    _ body: (inout UnsafeMutableBufferPointer<Element>) throws -> R
  ) rethrows -> R?
}

extension MutableCollection {
  public mutating func withContiguousMutableStorageIfAvailable<R>(
    _ body: (inout UnsafeMutableBufferPointer<Element>) throws -> R
  ) rethrows -> R? {
    nil
  }

  public mutating func swapAt(_ i: Index, _ j: Index) {
    if i == j { return }
    let saved = self[i]
    self[i] = self[j]
    self[j] = saved
  }

  /// Keeps the order of the first partition.
  mutating func _partitionForward(_ isSecond: (Element) throws -> Bool) rethrows -> Index {
    guard var boundary = try firstIndex(where: isSecond) else { return endIndex }
    var position = index(after: boundary)
    while position != endIndex {
      if try !isSecond(self[position]) {
        swapAt(boundary, position)
        formIndex(after: &boundary)
      }
      formIndex(after: &position)
    }
    return boundary
  }

  public mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index {
    try _partitionForward(belongsInSecondPartition)
  }

  mutating func _overwrite<Source: Sequence>(_ bounds: Range<Index>, with source: Source) where Source.Element == Element {
    _failEarlyRangeCheck(bounds, bounds: _bounds)
    var position = bounds.lowerBound
    for element in source {
      _precondition(position != bounds.upperBound, "Cannot replace a slice of a MutableCollection with a slice of a larger size")
      self[position] = element
      formIndex(after: &position)
    }
    _precondition(position == bounds.upperBound, "Cannot replace a slice of a MutableCollection with a slice of a smaller size")
  }
}

extension MutableCollection where SubSequence == Slice<Self> {
  public subscript(bounds: Range<Index>) -> Slice<Self> {
    get {
      _failEarlyRangeCheck(bounds, bounds: _bounds)
      return Slice(base: self, bounds: bounds)
    }
    set { _overwrite(bounds, with: newValue) }
  }
}

extension MutableCollection where Self: BidirectionalCollection {
  public mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index {
    var front = startIndex
    var back = endIndex
    while front != back {
      if try belongsInSecondPartition(self[front]) {
        repeat {
          formIndex(before: &back)
          if front == back { return front }
        } while try belongsInSecondPartition(self[back])
        swapAt(front, back)
      }
      formIndex(after: &front)
    }
    return front
  }

  public mutating func reverse() {
    var front = startIndex
    var back = endIndex
    while front < back {
      formIndex(before: &back)
      swapAt(front, back)
      formIndex(after: &front)
    }
  }
}
