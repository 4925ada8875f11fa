public protocol RangeExpression<Bound> {
  associatedtype Bound: Comparable

  func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound
  func contains(_ element: Bound) -> Bool
}

extension RangeExpression {
  public static func ~= (pattern: Self, value: Bound) -> Bool { pattern.contains(value) }
}

public struct Range<Bound: Comparable>: RangeExpression, Equatable {
  public let lowerBound: Bound
  public let upperBound: Bound

  @_transparent init(_lower lower: Bound, upper: Bound) {
    lowerBound = lower
    upperBound = upper
  }

  public init(uncheckedBounds bounds: (lower: Bound, upper: Bound)) { self.init(_lower: bounds.lower, upper: bounds.upper) }

  public var isEmpty: Bool { lowerBound == upperBound }
  public func contains(_ element: Bound) -> Bool { lowerBound <= element && element < upperBound }
  public func contains(_ other: Range<Bound>) -> Bool { other.isEmpty || (lowerBound <= other.lowerBound && other.upperBound <= upperBound) }
  public func contains(_ other: ClosedRange<Bound>) -> Bool { lowerBound <= other.lowerBound && other.upperBound < upperBound }
  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound { self }
  public func overlaps(_ other: Range<Bound>) -> Bool { Swift.max(lowerBound, other.lowerBound) < Swift.min(upperBound, other.upperBound) }
  public func overlaps(_ other: ClosedRange<Bound>) -> Bool { !isEmpty && lowerBound <= other.upperBound && other.lowerBound < upperBound }

  public func clamped(to limits: Range<Bound>) -> Range<Bound> {
    Range(_lower: lowerBound._clamped(limits.lowerBound, limits.upperBound), upper: upperBound._clamped(limits.lowerBound, limits.upperBound))
  }

  public static func == (lhs: Range<Bound>, rhs: Range<Bound>) -> Bool {
    lhs.lowerBound == rhs.lowerBound && lhs.upperBound == rhs.upperBound
  }
}

extension Range: Sendable where Bound: Sendable {}

extension Range: Hashable where Bound: Hashable {
  public func hash(into hasher: inout Hasher) {
    hasher.combine(lowerBound)
    hasher.combine(upperBound)
  }
}

extension Range: Sequence, Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
  public typealias Element = Bound
  public typealias Index = Bound
  public typealias Indices = Range<Bound>
  public typealias SubSequence = Range<Bound>
  public typealias Iterator = IndexingIterator<Range<Bound>>

  public init(_ other: ClosedRange<Bound>) { self.init(_lower: other.lowerBound, upper: other.upperBound.advanced(by: 1)) }

  public var startIndex: Bound { lowerBound }
  public var endIndex: Bound { upperBound }
  public var indices: Range<Bound> { self }

  public subscript(position: Bound) -> Bound {
    _precondition(lowerBound <= position && position < upperBound, "Index out of range")
    return position
  }

  public subscript(bounds: Range<Bound>) -> Range<Bound> { bounds }

  public func index(after i: Bound) -> Bound {
    _failEarlyRangeCheck(i, bounds: self)
    return i.advanced(by: 1)
  }

  public func index(before i: Bound) -> Bound {
    _precondition(lowerBound < i && i <= upperBound, "Index out of bounds")
    return i.advanced(by: -1)
  }

  public func index(_ i: Bound, offsetBy distance: Int) -> Bound {
    let moved = i.advanced(by: Bound.Stride(distance))
    _precondition(lowerBound <= moved && moved <= upperBound, "Index out of bounds")
    return moved
  }

  public func distance(from start: Bound, to end: Bound) -> Int { Int(start.distance(to: end)) }
  public func _customContainsEquatableElement(_ element: Bound) -> Bool? { lowerBound <= element && element < upperBound }

  public func _customIndexOfEquatableElement(_ element: Bound) -> Bound?? {
    if lowerBound <= element && element < upperBound { return .some(.some(element)) }
    return .some(.none)
  }

  @inline(__always) public func _advance(_ position: inout Bound) -> Bound? {
    let element = position
    guard element < upperBound else { return nil }
    position = element._successor()
    return element
  }

  @inline(__always) public func _retreat(_ position: inout Bound) -> Bound? {
    guard lowerBound < position else { return nil }
    position = position._predecessor()
    return position
  }
}

public typealias CountableRange<Bound: Strideable> = Range<Bound> where Bound.Stride: SignedInteger

extension Comparable {
  func _clamped(_ lower: Self, _ upper: Self) -> Self { self < lower ? lower : upper < self ? upper : self }

  @_transparent public static func ..< (minimum: Self, maximum: Self) -> Range<Self> {
    _precondition(minimum <= maximum, "Range requires lowerBound <= upperBound")
    return Range(_lower: minimum, upper: maximum)
  }

  @_transparent public static func ... (minimum: Self, maximum: Self) -> ClosedRange<Self> {
    _precondition(minimum <= maximum, "Range requires lowerBound <= upperBound")
    return ClosedRange(_lower: minimum, upper: maximum)
  }

  public static prefix func ..< (maximum: Self) -> PartialRangeUpTo<Self> { PartialRangeUpTo(maximum) }
  public static prefix func ... (maximum: Self) -> PartialRangeThrough<Self> { PartialRangeThrough(maximum) }
  public static postfix func ... (minimum: Self) -> PartialRangeFrom<Self> { PartialRangeFrom(minimum) }
}

extension Collection {
  public subscript<R: RangeExpression>(range: R) -> SubSequence where R.Bound == Index { self[range.relative(to: self)] }
  public subscript(range: UnboundedRange) -> SubSequence { self[_bounds] }
}

extension MutableCollection {
  public subscript<R: RangeExpression>(range: R) -> SubSequence where R.Bound == Index {
    get { self[range.relative(to: self)] }
    set { self[range.relative(to: self)] = newValue }
  }

  public subscript(range: UnboundedRange) -> SubSequence {
    get { self[_bounds] }
    set { self[_bounds] = newValue }
  }
}
