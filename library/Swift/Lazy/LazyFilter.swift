public struct LazyFilterSequence<Base: Sequence>: LazySequenceProtocol {
  public typealias Element = Base.Element
  public typealias Elements = LazyFilterSequence<Base>

  public struct Iterator: IteratorProtocol, Sequence {
    public typealias Element = Base.Element

    var _base: Base.Iterator
    let _predicate: (Base.Element) -> Bool

    public var base: Base.Iterator { _base }

    public mutating func next() -> Base.Element? {
      while let element = _base.next() {
        if _predicate(element) { return element }
      }
      return nil
    }
  }

  let _base: Base
  let _predicate: (Base.Element) -> Bool

  public var underestimatedCount: Int { 0 }
  public func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _predicate: _predicate) }

  public func filter(_ isIncluded: @escaping (Base.Element) -> Bool) -> LazyFilterSequence<Base> {
    let first = _predicate
    return LazyFilterSequence(_base: _base, _predicate: { (element: Base.Element) -> Bool in first(element) && isIncluded(element) })
  }
}

public typealias LazyFilterCollection<T: Collection> = LazyFilterSequence<T>

extension LazyFilterSequence: Collection, LazyCollectionProtocol where Base: Collection {
  public typealias Index = Base.Index
  public typealias SubSequence = LazyFilterSequence<Base.SubSequence>

  private func _firstMatch(from start: Index) -> Index {
    var position = start
    while position != _base.endIndex && !_predicate(_base[position]) { _base.formIndex(after: &position) }
    return position
  }

  public var startIndex: Index { _firstMatch(from: _base.startIndex) }
  public var endIndex: Index { _base.endIndex }
  public subscript(position: Index) -> Base.Element { _base[position] }
  public subscript(bounds: Range<Index>) -> SubSequence { SubSequence(_base: _base[bounds], _predicate: _predicate) }
  public func index(after i: Index) -> Index { _firstMatch(from: _base.index(after: i)) }

  public func _stepBack(_ i: Index) -> Index {
    var position = i
    repeat {
      _precondition(position != _base.startIndex, "Can't move before startIndex")
      position = _base.index(position, offsetBy: -1)
    } while !_predicate(_base[position])
    return position
  }
}

extension LazyFilterSequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index { _stepBack(i) }
}
