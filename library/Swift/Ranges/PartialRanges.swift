public struct PartialRangeUpTo<Bound: Comparable>: RangeExpression {
  public let upperBound: Bound

  public init(_ upperBound: Bound) { self.upperBound = upperBound }
  public func contains(_ element: Bound) -> Bool { element < upperBound }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    collection.startIndex..<upperBound
  }
}

public struct PartialRangeThrough<Bound: Comparable>: RangeExpression {
  public let upperBound: Bound

  public init(_ upperBound: Bound) { self.upperBound = upperBound }
  public func contains(_ element: Bound) -> Bool { element <= upperBound }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    collection.startIndex..<collection.index(after: upperBound)
  }
}

public struct PartialRangeFrom<Bound: Comparable>: RangeExpression {
  public let lowerBound: Bound

  public init(_ lowerBound: Bound) { self.lowerBound = lowerBound }
  public func contains(_ element: Bound) -> Bool { lowerBound <= element }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    lowerBound..<collection.endIndex
  }
}

extension PartialRangeFrom: Sequence where Bound: Strideable, Bound.Stride: SignedInteger {
  public typealias Element = Bound

  public struct Iterator: IteratorProtocol {
    var _upcoming: Bound

    public mutating func next() -> Bound? {
      let element = _upcoming
      _upcoming = element.advanced(by: 1)
      return element
    }
  }

  public func makeIterator() -> Iterator { Iterator(_upcoming: lowerBound) }
}

extension PartialRangeUpTo: Sendable where Bound: Sendable {}
extension PartialRangeThrough: Sendable where Bound: Sendable {}
extension PartialRangeFrom: Sendable where Bound: Sendable {}

public typealias CountablePartialRangeFrom<Bound: Strideable> = PartialRangeFrom<Bound> where Bound.Stride: SignedInteger

/// In `x[...]` the subscript's argument is an operator function, told from the others by this type.
public enum UnboundedRange_ {
  public static postfix func ... (operand: UnboundedRange_) {}
}

public typealias UnboundedRange = (UnboundedRange_) -> Void
