public protocol Strideable<Stride>: Comparable {
  associatedtype Stride: SignedNumeric, Comparable

  func distance(to other: Self) -> Stride
  func advanced(by n: Stride) -> Self

  /// The neighbours of a value that is known to have them.
  func _successor() -> Self
  func _predecessor() -> Self
  /// The value one stride after this one, which is `count` strides from `start`.
  func _stepped(by stride: Stride, from start: Self, count: Int) -> (partialValue: Self, overflow: Bool)
}

extension Strideable {
  public static func == (lhs: Self, rhs: Self) -> Bool { lhs.distance(to: rhs) == Stride.zero }
  public static func < (lhs: Self, rhs: Self) -> Bool { Stride.zero < lhs.distance(to: rhs) }
  public func _successor() -> Self { advanced(by: 1) }
  public func _predecessor() -> Self { advanced(by: -1) }

  public func _stepped(by stride: Stride, from start: Self, count: Int) -> (partialValue: Self, overflow: Bool) {
    (advanced(by: stride), false)
  }
}

extension Strideable where Stride: FloatingPoint {
  // Measuring from the start keeps rounding errors from adding up.
  public func _stepped(by stride: Stride, from start: Self, count: Int) -> (partialValue: Self, overflow: Bool) {
    (start.advanced(by: Stride(count) * stride), false)
  }
}

extension FixedWidthInteger {
  @_transparent public func _successor() -> Self { self &+ Self(_truncatingBits: 1) }
  @_transparent public func _predecessor() -> Self { self &- Self(_truncatingBits: 1) }

  public func _stepped(by stride: Stride, from start: Self, count: Int) -> (partialValue: Self, overflow: Bool) {
    let room = Magnitude(truncatingIfNeeded: stride._isNegative ? self &- Self.min : Self.max &- self)
    return (self &+ Self(truncatingIfNeeded: stride), room._precedes(stride.magnitude))
  }
}

/// The progress of either kind of stride.
struct _StrideCursor<Element: Strideable> {
  let start: Element
  let end: Element
  let stride: Element.Stride
  var upcoming: Element
  var count: Int
  var hasOverflowed: Bool

  init(from start: Element, end: Element, by stride: Element.Stride) {
    _precondition(stride != Element.Stride.zero, "Stride size must not be zero")
    self.start = start
    self.end = end
    self.stride = stride
    upcoming = start
    count = 0
    hasOverflowed = false
  }

  @inline(__always) mutating func next(includingEnd: Bool) -> Element? {
    if hasOverflowed { return nil }
    let element = upcoming
    if Element.Stride.zero < stride {
      if includingEnd ? element > end : element >= end { return nil }
    } else {
      if includingEnd ? element < end : element <= end { return nil }
    }
    count &+= 1
    let step = element._stepped(by: stride, from: start, count: count)
    upcoming = step.partialValue
    hasOverflowed = step.overflow
    return element
  }

  func remaining(includingEnd: Bool) -> Int {
    var copy = self
    while !copy.next(includingEnd: includingEnd)._isNone {}
    return copy.count - count
  }
}

public struct StrideToIterator<Element: Strideable>: IteratorProtocol {
  var _cursor: _StrideCursor<Element>

  @inline(__always) public mutating func next() -> Element? { _cursor.next(includingEnd: false) }
}

public struct StrideThroughIterator<Element: Strideable>: IteratorProtocol {
  var _cursor: _StrideCursor<Element>

  @inline(__always) public mutating func next() -> Element? { _cursor.next(includingEnd: true) }
}

public struct StrideTo<Element: Strideable>: Sequence {
  let _cursor: _StrideCursor<Element>

  public func makeIterator() -> StrideToIterator<Element> { StrideToIterator(_cursor: _cursor) }
  public var underestimatedCount: Int { _cursor.remaining(includingEnd: false) }
}

public struct StrideThrough<Element: Strideable>: Sequence {
  let _cursor: _StrideCursor<Element>

  public func makeIterator() -> StrideThroughIterator<Element> { StrideThroughIterator(_cursor: _cursor) }
  public var underestimatedCount: Int { _cursor.remaining(includingEnd: true) }
}

public func stride<T: Strideable>(from start: T, to end: T, by stride: T.Stride) -> StrideTo<T> {
  StrideTo(_cursor: _StrideCursor(from: start, end: end, by: stride))
}

public func stride<T: Strideable>(from start: T, through end: T, by stride: T.Stride) -> StrideThrough<T> {
  StrideThrough(_cursor: _StrideCursor(from: start, end: end, by: stride))
}
