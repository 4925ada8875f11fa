public protocol LazySequenceProtocol: Sequence {
  associatedtype Elements: Sequence = Self where Elements.Element == Element
  var elements: Elements { get }
}

public protocol LazyCollectionProtocol: Collection, LazySequenceProtocol where Elements: Collection {}

extension LazySequenceProtocol where Elements == Self {
  public var elements: Self { self }
}

extension Sequence {
  public var lazy: LazySequence<Self> { LazySequence(_base: self) }
}

extension LazySequenceProtocol {
  public var lazy: LazySequence<Elements> { LazySequence(_base: elements) }

  public func map<U>(_ transform: @escaping (Element) -> U) -> LazyMapSequence<Elements, U> {
    LazyMapSequence(_base: elements, _transform: transform)
  }

  public func filter(_ isIncluded: @escaping (Element) -> Bool) -> LazyFilterSequence<Elements> {
    LazyFilterSequence(_base: elements, _predicate: isIncluded)
  }

  public func compactMap<U>(
    _ transform: @escaping (Element) -> U?
  ) -> LazyMapSequence<LazyFilterSequence<LazyMapSequence<Elements, U?>>, U> {
    let mapped = LazyMapSequence<Elements, U?>(_base: elements, _transform: transform)
    let present = LazyFilterSequence(_base: mapped, _predicate: { (value: U?) -> Bool in !value._isNone })
    return LazyMapSequence(_base: present, _transform: { (value: U?) -> U in value! })
  }

  public func flatMap<Segment: Sequence>(
    _ transform: @escaping (Element) -> Segment
  ) -> LazySequence<FlattenSequence<LazyMapSequence<Elements, Segment>>> {
    LazySequence(_base: FlattenSequence(_base: LazyMapSequence<Elements, Segment>(_base: elements, _transform: transform)))
  }

  public func prefix(while predicate: @escaping (Element) -> Bool) -> LazyPrefixWhileSequence<Elements> {
    LazyPrefixWhileSequence(_base: elements, _predicate: predicate)
  }

  public func drop(while predicate: @escaping (Element) -> Bool) -> LazyDropWhileSequence<Elements> {
    LazyDropWhileSequence(_base: elements, _predicate: predicate)
  }
}

extension LazySequenceProtocol where Elements: LazySequenceProtocol {
  public var lazy: Elements { elements }
}

extension LazySequenceProtocol where Element: Sequence {
  public func joined() -> LazySequence<FlattenSequence<Elements>> { LazySequence(_base: FlattenSequence(_base: elements)) }
}

public struct LazySequence<Base: Sequence>: LazySequenceProtocol {
  public typealias Element = Base.Element
  public typealias Elements = Base
  public typealias Iterator = Base.Iterator

  let _base: Base

  public var elements: Base { _base }
  public var underestimatedCount: Int { _base.underestimatedCount }
  public func makeIterator() -> Base.Iterator { _base.makeIterator() }
  public func _customContainsEquatableElement(_ element: Base.Element) -> Bool? { _base._customContainsEquatableElement(element) }
}

public typealias LazyCollection<T: Collection> = LazySequence<T>

extension LazySequence: Collection, LazyCollectionProtocol where Base: Collection {
  public typealias Index = Base.Index
  public typealias Indices = Base.Indices
  public typealias SubSequence = Slice<LazySequence<Base>>

  public var startIndex: Index { _base.startIndex }
  public var endIndex: Index { _base.endIndex }
  public var indices: Base.Indices { _base.indices }
  public var count: Int { _base.count }
  public subscript(position: Index) -> Base.Element { _base[position] }
  public func index(after i: Index) -> Index { _base.index(after: i) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { _base.index(i, offsetBy: distance) }
  public func distance(from start: Index, to end: Index) -> Int { _base.distance(from: start, to: end) }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    _base.index(i, offsetBy: distance, limitedBy: limit)
  }
}

extension LazySequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index { _base.index(before: i) }
}

extension LazySequence: RandomAccessCollection where Base: RandomAccessCollection {}

extension Slice: LazySequenceProtocol where Base: LazySequenceProtocol {}
extension ReversedCollection: LazySequenceProtocol where Base: LazySequenceProtocol {}
