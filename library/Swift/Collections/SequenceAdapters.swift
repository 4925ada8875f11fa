public struct IteratorSequence<Base: IteratorProtocol>: IteratorProtocol, Sequence {
  public typealias Element = Base.Element

  var _base: Base

  public init(_ base: Base) { _base = base }
  public mutating func next() -> Base.Element? { _base.next() }
}

public struct EnumeratedSequence<Base: Sequence>: Sequence {
  public typealias Element = (offset: Int, element: Base.Element)

  public struct Iterator: IteratorProtocol, Sequence {
    public typealias Element = (offset: Int, element: Base.Element)

    var _base: Base.Iterator
    var _offset: Int

    public mutating func next() -> (offset: Int, element: Base.Element)? {
      guard let element = _base.next() else { return nil }
      let offset = _offset
      _offset &+= 1
      return (offset: offset, element: element)
    }
  }

  let _base: Base

  public func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _offset: 0) }
  public var underestimatedCount: Int { _base.underestimatedCount }
}

extension EnumeratedSequence: Collection where Base: Collection {
  public struct Index: Comparable {
    public let base: Base.Index
    /// Negative when not known: `endIndex` must not have to count the base.
    let _offset: Int

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs.base == rhs.base }
    public static func < (lhs: Index, rhs: Index) -> Bool { lhs.base < rhs.base }
  }

  public var startIndex: Index { Index(base: _base.startIndex, _offset: 0) }
  public var endIndex: Index { Index(base: _base.endIndex, _offset: -1) }
  public var count: Int { _base.count }
  public subscript(position: Index) -> (offset: Int, element: Base.Element) { (position._offset, _base[position.base]) }

  func _move(_ i: Index, to base: Base.Index, by distance: Int) -> Index {
    Index(base: base, _offset: (i._offset < 0 ? _base.count : i._offset) + distance)
  }

  public func index(after i: Index) -> Index { _move(i, to: _base.index(after: i.base), by: 1) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { _move(i, to: _base.index(i.base, offsetBy: distance), by: distance) }
  public func distance(from start: Index, to end: Index) -> Int { _base.distance(from: start.base, to: end.base) }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    guard let moved = _base.index(i.base, offsetBy: distance, limitedBy: limit.base) else { return nil }
    return _move(i, to: moved, by: distance)
  }
}

extension EnumeratedSequence: BidirectionalCollection where Base: RandomAccessCollection {
  public func index(before i: Index) -> Index { _move(i, to: _base.index(before: i.base), by: -1) }
}

extension EnumeratedSequence: RandomAccessCollection where Base: RandomAccessCollection {}

public struct Zip2Sequence<Sequence1: Sequence, Sequence2: Sequence>: Sequence {
  public typealias Element = (Sequence1.Element, Sequence2.Element)

  public struct Iterator: IteratorProtocol {
    public typealias Element = (Sequence1.Element, Sequence2.Element)

    var _first: Sequence1.Iterator
    var _second: Sequence2.Iterator
    var _isDone: Bool

    public mutating func next() -> (Sequence1.Element, Sequence2.Element)? {
      if !_isDone, let a = _first.next(), let b = _second.next() { return (a, b) }
      _isDone = true
      return nil
    }
  }

  let _sequence1: Sequence1
  let _sequence2: Sequence2

  public func makeIterator() -> Iterator {
    Iterator(_first: _sequence1.makeIterator(), _second: _sequence2.makeIterator(), _isDone: false)
  }

  public var underestimatedCount: Int { Swift.min(_sequence1.underestimatedCount, _sequence2.underestimatedCount) }
}

public func zip<Sequence1: Sequence, Sequence2: Sequence>(
  _ sequence1: Sequence1, _ sequence2: Sequence2
) -> Zip2Sequence<Sequence1, Sequence2> {
  Zip2Sequence(_sequence1: sequence1, _sequence2: sequence2)
}

public struct UnfoldSequence<Element, State>: IteratorProtocol, Sequence {
  var _state: State
  let _step: (inout State) -> Element?
  var _isDone: Bool

  public mutating func next() -> Element? {
    if !_isDone, let element = _step(&_state) { return element }
    _isDone = true
    return nil
  }
}

public typealias UnfoldFirstSequence<T> = UnfoldSequence<T, (T?, Bool)>

public func sequence<T, State>(state: State, next: @escaping (inout State) -> T?) -> UnfoldSequence<T, State> {
  UnfoldSequence(_state: state, _step: next, _isDone: false)
}

public func sequence<T>(first: T, next: @escaping (T) -> T?) -> UnfoldFirstSequence<T> {
  let start: (T?, Bool) = (.some(first), true)
  return sequence(state: start) { (state: inout (T?, Bool)) -> T? in
    if !state.1, let previous = state.0 { state.0 = next(previous) }
    state.1 = false
    return state.0
  }
}

public struct DropFirstSequence<Base: Sequence>: Sequence {
  public typealias Element = Base.Element
  public typealias Iterator = Base.Iterator
  public typealias SubSequence = AnySequence<Base.Element>

  let _base: Base
  let _limit: Int

  public init(_ base: Base, dropping limit: Int) {
    _precondition(limit >= 0, "Can't drop a negative number of elements from a sequence")
    _base = base
    _limit = limit
  }

  public func makeIterator() -> Base.Iterator {
    var iterator = _base.makeIterator()
    for _ in 0..<_limit {
      if iterator.next()._isNone { break }
    }
    return iterator
  }

  public func dropFirst(_ k: Int) -> DropFirstSequence<Base> { DropFirstSequence(_base, dropping: _limit + k) }
}

public struct PrefixSequence<Base: Sequence>: Sequence {
  public typealias Element = Base.Element

  public struct Iterator: IteratorProtocol {
    public typealias Element = Base.Element

    var _base: Base.Iterator
    var _remaining: Int

    public mutating func next() -> Base.Element? {
      if _remaining == 0 { return nil }
      _remaining &-= 1
      return _base.next()
    }
  }

  let _base: Base
  let _maxLength: Int

  public init(_ base: Base, maxLength: Int) {
    _precondition(maxLength >= 0, "Can't take a prefix of negative length")
    _base = base
    _maxLength = maxLength
  }

  public func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _remaining: _maxLength) }
  public func prefix(_ maxLength: Int) -> PrefixSequence<Base> { PrefixSequence(_base, maxLength: Swift.min(maxLength, _maxLength)) }
}

public struct DropWhileSequence<Base: Sequence>: Sequence {
  public typealias Element = Base.Element

  public struct Iterator: IteratorProtocol {
    public typealias Element = Base.Element

    var _base: Base.Iterator
    var _upcoming: Base.Element?

    public mutating func next() -> Base.Element? {
      guard let element = _upcoming else { return nil }
      _upcoming = _base.next()
      return element
    }
  }

  let _iterator: Iterator

  init(_ iterator: Iterator, dropping predicate: (Base.Element) throws -> Bool) rethrows {
    var rest = iterator
    while let element = rest._upcoming, try predicate(element) { rest._upcoming = rest._base.next() }
    _iterator = rest
  }

  public func makeIterator() -> Iterator { _iterator }

  public func drop(while predicate: (Base.Element) throws -> Bool) rethrows -> DropWhileSequence<Base> {
    try DropWhileSequence(_iterator, dropping: predicate)
  }
}

extension Sequence {
  public func enumerated() -> EnumeratedSequence<Self> { EnumeratedSequence(_base: self) }
  public func dropFirst(_ k: Int = 1) -> DropFirstSequence<Self> { DropFirstSequence(self, dropping: k) }
  public func prefix(_ maxLength: Int) -> PrefixSequence<Self> { PrefixSequence(self, maxLength: maxLength) }

  public func drop(while predicate: (Element) throws -> Bool) rethrows -> DropWhileSequence<Self> {
    var base = makeIterator()
    let first = base.next()
    return try DropWhileSequence<Self>(DropWhileSequence<Self>.Iterator(_base: base, _upcoming: first), dropping: predicate)
  }
}
