public struct LazyPrefixWhileSequence<Base: Sequence>: LazySequenceProtocol {
  public typealias Element = Base.Element
  public typealias Elements = LazyPrefixWhileSequence<Base>

  public struct Iterator: IteratorProtocol, Sequence {
    public typealias Element = Base.Element

    var _base: Base.Iterator
    let _predicate: (Base.Element) -> Bool
    var _isDone: Bool

    public mutating func next() -> Base.Element? {
      if !_isDone, let element = _base.next(), _predicate(element) { return element }
      _isDone = true
      return nil
    }
  }

  let _base: Base
  let _predicate: (Base.Element) -> Bool

  public var underestimatedCount: Int { 0 }
  public func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _predicate: _predicate, _isDone: false) }
}

public typealias LazyPrefixWhileCollection<T: Collection> = LazyPrefixWhileSequence<T>

extension LazyPrefixWhileSequence: Collection, LazyCollectionProtocol where Base: Collection {
  public typealias SubSequence = Slice<LazyPrefixWhileSequence<Base>>

  public struct Index: Comparable {
    /// Absent at the end, whose place in the base is not known until it is reached.
    let _position: Base.Index?

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs._position == rhs._position }

    public static func < (lhs: Index, rhs: Index) -> Bool {
      guard let left = lhs._position else { return false }
      guard let right = rhs._position else { return true }
      return left < right
    }
  }

  private func _index(at position: Base.Index) -> Index {
    position != _base.endIndex && _predicate(_base[position]) ? Index(_position: position) : endIndex
  }

  public var startIndex: Index { _index(at: _base.startIndex) }
  public var endIndex: Index { Index(_position: nil) }
  public subscript(position: Index) -> Base.Element { _base[position._position!] }
  public func index(after i: Index) -> Index { _index(at: _base.index(after: i._position!)) }
}

extension LazyPrefixWhileSequence.Index: Hashable where Base: Collection, Base.Index: Hashable {
  public func hash(into hasher: inout Hasher) { hasher.combine(_position) }
}

extension LazyPrefixWhileSequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index {
    Index(_position: _base.index(before: i._position ?? _base._endOfPrefix(while: _predicate)))
  }
}

public struct LazyDropWhileSequence<Base: Sequence>: LazySequenceProtocol {
  public typealias Element = Base.Element
  public typealias Elements = LazyDropWhileSequence<Base>

  public struct Iterator: IteratorProtocol {
    public typealias Element = Base.Element

    var _base: Base.Iterator
    let _predicate: (Base.Element) -> Bool
    var _isDropping: Bool

    public mutating func next() -> Base.Element? {
      while let element = _base.next() {
        if _isDropping && _predicate(element) { continue }
        _isDropping = false
        return element
      }
      return nil
    }
  }

  let _base: Base
  let _predicate: (Base.Element) -> Bool

  public var underestimatedCount: Int { 0 }
  public func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _predicate: _predicate, _isDropping: true) }
}

public typealias LazyDropWhileCollection<T: Collection> = LazyDropWhileSequence<T>

extension LazyDropWhileSequence: Collection, LazyCollectionProtocol where Base: Collection {
  public typealias Index = Base.Index
  public typealias SubSequence = Slice<LazyDropWhileSequence<Base>>

  public var startIndex: Index { _base._endOfPrefix(while: _predicate) }
  public var endIndex: Index { _base.endIndex }
  public subscript(position: Index) -> Base.Element { _base[position] }
  public func index(after i: Index) -> Index { _base.index(after: i) }
}

extension LazyDropWhileSequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index { _base.index(before: i) }
}
