public struct FlattenSequence<Base: Sequence>: Sequence where Base.Element: Sequence {
  public typealias Element = Base.Element.Element

  public struct Iterator: IteratorProtocol, Sequence {
    public typealias Element = Base.Element.Element

    var _outer: Base.Iterator
    var _inner: Base.Element.Iterator?

    public mutating func next() -> Base.Element.Element? {
      while true {
        if !_inner._isNone, let element = _inner!.next() { return element }
        guard let segment = _outer.next() else { return nil }
        _inner = segment.makeIterator()
      }
    }
  }

  let _base: Base

  public func makeIterator() -> Iterator { Iterator(_outer: _base.makeIterator(), _inner: nil) }
}

public typealias FlattenCollection<T: Collection> = FlattenSequence<T> where T.Element: Collection

extension FlattenSequence: Collection where Base: Collection, Base.Element: Collection {
  public struct Index: Comparable {
    let _outer: Base.Index
    /// Absent only at the end.
    let _inner: Base.Element.Index?

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs._outer == rhs._outer && lhs._inner == rhs._inner }

    public static func < (lhs: Index, rhs: Index) -> Bool {
      if lhs._outer == rhs._outer, let left = lhs._inner, let right = rhs._inner { return left < right }
      return lhs._outer < rhs._outer
    }
  }

  func _firstIndex(from segment: Base.Index) -> Index {
    var outer = segment
    while outer != _base.endIndex {
      let inner = _base[outer]
      if !inner.isEmpty { return Index(_outer: outer, _inner: inner.startIndex) }
      _base.formIndex(after: &outer)
    }
    return endIndex
  }

  public var startIndex: Index { _firstIndex(from: _base.startIndex) }
  public var endIndex: Index { Index(_outer: _base.endIndex, _inner: nil) }
  public var underestimatedCount: Int { 0 }
  public subscript(position: Index) -> Base.Element.Element { _base[position._outer][position._inner!] }

  public func index(after i: Index) -> Index {
    let segment = _base[i._outer]
    let inner = segment.index(after: i._inner!)
    return inner == segment.endIndex ? _firstIndex(from: _base.index(after: i._outer)) : Index(_outer: i._outer, _inner: inner)
  }

  public func _stepBack(_ i: Index) -> Index {
    var outer = i._outer
    var inner = i._inner
    while true {
      if let end = inner {
        let segment = _base[outer]
        if end != segment.startIndex { return Index(_outer: outer, _inner: segment.index(end, offsetBy: -1)) }
      }
      _precondition(outer != _base.startIndex, "Can't move before startIndex")
      outer = _base.index(outer, offsetBy: -1)
      inner = _base[outer].endIndex
    }
  }
}

extension FlattenSequence.Index: Hashable where Base: Collection, Base.Element: Collection, Base.Index: Hashable, Base.Element.Index: Hashable {
  public func hash(into hasher: inout Hasher) {
    hasher.combine(_outer)
    hasher.combine(_inner)
  }
}

extension FlattenSequence: BidirectionalCollection where Base: BidirectionalCollection, Base.Element: BidirectionalCollection {
  public func index(before i: Index) -> Index { _stepBack(i) }
}

public struct JoinedSequence<Base: Sequence>: Sequence where Base.Element: Sequence {
  public typealias Element = Base.Element.Element

  public struct Iterator: IteratorProtocol {
    public typealias Element = Base.Element.Element

    var _outer: Base.Iterator
    var _inner: Base.Element.Iterator?
    let _separator: [Base.Element.Element]
    /// How much of the separator before `_inner` has been produced.
    var _produced: Int

    public init<Separator: Sequence>(base: Base.Iterator, separator: Separator) where Separator.Element == Base.Element.Element {
      _outer = base
      _inner = nil
      _separator = separator._copyToArray()
      _produced = Int.max
    }

    public mutating func next() -> Base.Element.Element? {
      while true {
        if _produced < _separator.count {
          _produced += 1
          return _separator[_produced - 1]
        }
        if !_inner._isNone, let element = _inner!.next() { return element }
        guard let segment = _outer.next() else { return nil }
        if !_inner._isNone { _produced = 0 }
        _inner = segment.makeIterator()
      }
    }
  }

  let _base: Base
  let _separator: [Base.Element.Element]

  public init<Separator: Sequence>(base: Base, separator: Separator) where Separator.Element == Base.Element.Element {
    _base = base
    _separator = separator._copyToArray()
  }

  public func makeIterator() -> Iterator { Iterator(base: _base.makeIterator(), separator: _separator) }
}

extension Sequence where Element: Sequence {
  public func joined() -> FlattenSequence<Self> { FlattenSequence(_base: self) }

  public func joined<Separator: Sequence>(separator: Separator) -> JoinedSequence<Self> where Separator.Element == Element.Element {
    JoinedSequence(base: self, separator: separator)
  }
}
