public struct LazyMapSequence<Base: Sequence, Element>: LazySequenceProtocol {
  public typealias Elements = LazyMapSequence<Base, Element>

  public struct Iterator: IteratorProtocol, Sequence {
    var _base: Base.Iterator
    let _transform: (Base.Element) -> Element

    public var base: Base.Iterator { _base }

    public mutating func next() -> Element? {
      guard let element = _base.next() else { return nil }
      return .some(_transform(element))
    }
  }

  let _base: Base
  let _transform: (Base.Element) -> Element

  public var underestimatedCount: Int { _base.underestimatedCount }
  public func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _transform: _transform) }

  public func map<U>(_ transform: @escaping (Element) -> U) -> LazyMapSequence<Base, U> {
    let first = _transform
    return LazyMapSequence<Base, U>(_base: _base, _transform: { (element: Base.Element) -> U in transform(first(element)) })
  }
}

public typealias LazyMapCollection<T: Collection, U> = LazyMapSequence<T, U>

extension LazyMapSequence: Collection, LazyCollectionProtocol where Base: Collection {
  public typealias Index = Base.Index
  public typealias Indices = Base.Indices
  public typealias SubSequence = LazyMapSequence<Base.SubSequence, Element>

  public var startIndex: Index { _base.startIndex }
  public var endIndex: Index { _base.endIndex }
  public var indices: Base.Indices { _base.indices }
  public var count: Int { _base.count }
  public subscript(position: Index) -> Element { _transform(_base[position]) }
  public subscript(bounds: Range<Index>) -> SubSequence { SubSequence(_base: _base[bounds], _transform: _transform) }
  public func index(after i: Index) -> Index { _base.index(after: i) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { _base.index(i, offsetBy: distance) }
  public func distance(from start: Index, to end: Index) -> Int { _base.distance(from: start, to: end) }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    _base.index(i, offsetBy: distance, limitedBy: limit)
  }
}

extension LazyMapSequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index { _base.index(before: i) }
}

extension LazyMapSequence: RandomAccessCollection where Base: RandomAccessCollection {}
