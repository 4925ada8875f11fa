public struct ClosedRange<Bound: Comparable>: RangeExpression, Equatable {
  public let lowerBound: Bound
  public let upperBound: Bound

  @_transparent init(_lower lower: Bound, upper: Bound) {
    lowerBound = lower
    upperBound = upper
  }

  public init(uncheckedBounds bounds: (lower: Bound, upper: Bound)) { self.init(_lower: bounds.lower, upper: bounds.upper) }

  public var isEmpty: Bool { false }
  public func contains(_ element: Bound) -> Bool { lowerBound <= element && element <= upperBound }
  public func contains(_ other: ClosedRange<Bound>) -> Bool { lowerBound <= other.lowerBound && other.upperBound <= upperBound }
  public func overlaps(_ other: ClosedRange<Bound>) -> Bool { lowerBound <= other.upperBound && other.lowerBound <= upperBound }
  public func overlaps(_ other: Range<Bound>) -> Bool { other.overlaps(self) }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    Range(_lower: lowerBound, upper: collection.index(after: upperBound))
  }

  public func clamped(to limits: ClosedRange<Bound>) -> ClosedRange<Bound> {
    ClosedRange(_lower: lowerBound._clamped(limits.lowerBound, limits.upperBound), upper: upperBound._clamped(limits.lowerBound, limits.upperBound))
  }

  public static func == (lhs: ClosedRange<Bound>, rhs: ClosedRange<Bound>) -> Bool {
    lhs.lowerBound == rhs.lowerBound && lhs.upperBound == rhs.upperBound
  }
}

extension ClosedRange: Sendable where Bound: Sendable {}

extension ClosedRange: Hashable where Bound: Hashable {
  public func hash(into hasher: inout Hasher) {
    hasher.combine(lowerBound)
    hasher.combine(upperBound)
  }
}

extension ClosedRange: Sequence, Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
  public typealias Element = Bound
  public typealias SubSequence = Slice<ClosedRange<Bound>>
  public typealias Iterator = IndexingIterator<ClosedRange<Bound>>

  public enum Index: Comparable {
    case pastEnd
    case inRange(Bound)

    var _bound: Bound? {
      guard case .inRange(let bound) = self else { return nil }
      return bound
    }

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs._bound == rhs._bound }

    public static func < (lhs: Index, rhs: Index) -> Bool {
      guard let left = lhs._bound else { return false }
      guard let right = rhs._bound else { return true }
      return left < right
    }
  }

  public init(_ other: Range<Bound>) {
    _precondition(!other.isEmpty, "Can't form an empty closed range")
    self.init(_lower: other.lowerBound, upper: other.upperBound.advanced(by: -1))
  }

  public func contains(_ other: Range<Bound>) -> Bool {
    other.isEmpty || (lowerBound <= other.lowerBound && other.upperBound.advanced(by: -1) <= upperBound)
  }

  public var startIndex: Index { .inRange(lowerBound) }
  public var endIndex: Index { .pastEnd }

  public subscript(position: Index) -> Bound {
    guard let bound = position._bound else { _preconditionFailure("Index out of range") }
    return bound
  }

  public func index(after i: Index) -> Index {
    var position = i
    _precondition(!_advance(&position)._isNone, "Incrementing past end index")
    return position
  }

  public func index(before i: Index) -> Index {
    var position = i
    _precondition(!_retreat(&position)._isNone, "Decrementing before start index")
    return position
  }

  public func index(_ i: Index, offsetBy distance: Int) -> Index {
    let from = i._bound ?? upperBound
    let steps = Bound.Stride(i._bound._isNone ? distance + 1 : distance)
    // The step to the end is left untaken, since the bound after the last may not exist.
    if steps > Bound.Stride.zero && from.advanced(by: steps - 1) == upperBound { return .pastEnd }
    let moved = from.advanced(by: steps)
    _precondition(lowerBound <= moved && moved <= upperBound, "Index out of bounds")
    return .inRange(moved)
  }

  public func distance(from start: Index, to end: Index) -> Int {
    let from = start._bound ?? upperBound
    let to = end._bound ?? upperBound
    let extra: Int = (end._bound._isNone ? 1 : 0) - (start._bound._isNone ? 1 : 0)
    return Int(from.distance(to: to)) + extra
  }

  public func _customContainsEquatableElement(_ element: Bound) -> Bool? { lowerBound <= element && element <= upperBound }

  public func _customIndexOfEquatableElement(_ element: Bound) -> Index?? {
    if lowerBound <= element && element <= upperBound { return .some(.some(Index.inRange(element))) }
    return .some(.none)
  }

  @inline(__always) public func _advance(_ position: inout Index) -> Bound? {
    guard case .inRange(let element) = position else { return nil }
    position = element < upperBound ? .inRange(element._successor()) : .pastEnd
    return element
  }

  @inline(__always) public func _retreat(_ position: inout Index) -> Bound? {
    var element = upperBound
    if case .inRange(let following) = position {
      guard lowerBound < following else { return nil }
      element = following._predecessor()
    }
    position = .inRange(element)
    return element
  }
}

extension ClosedRange.Index: Hashable where Bound: Strideable & Hashable, Bound.Stride: SignedInteger {
  public func hash(into hasher: inout Hasher) { hasher.combine(_bound) }
}

public typealias CountableClosedRange<Bound: Strideable> = ClosedRange<Bound> where Bound.Stride: SignedInteger
