public struct EmptyCollection<Element>: RandomAccessCollection, MutableCollection, Equatable, Sendable {
  public typealias Index = Int
  public typealias Indices = Range<Int>
  public typealias SubSequence = EmptyCollection<Element>

  public struct Iterator: IteratorProtocol, Sequence {
    public init() {}
    public mutating func next() -> Element? { nil }
  }

  public init() {}
  public var startIndex: Int { 0 }
  public var endIndex: Int { 0 }
  public func makeIterator() -> Iterator { Iterator() }
  public static func == (lhs: EmptyCollection<Element>, rhs: EmptyCollection<Element>) -> Bool { true }

  public subscript(position: Int) -> Element {
    get { _preconditionFailure("Index out of range") }
    set { _preconditionFailure("Index out of range") }
  }

  public subscript(bounds: Range<Int>) -> EmptyCollection<Element> {
    get {
      _failEarlyRangeCheck(bounds, bounds: _bounds)
      return self
    }
    set { _failEarlyRangeCheck(bounds, bounds: _bounds) }
  }
}

public struct CollectionOfOne<Element>: RandomAccessCollection, MutableCollection {
  public typealias Index = Int
  public typealias Indices = Range<Int>
  public typealias SubSequence = Slice<CollectionOfOne<Element>>

  public struct Iterator: IteratorProtocol {
    var _pending: Element?

    public mutating func next() -> Element? { _pending.take() }
  }

  var _element: Element

  public init(_ element: Element) { _element = element }
  public var startIndex: Int { 0 }
  public var endIndex: Int { 1 }
  public func makeIterator() -> Iterator { Iterator(_pending: .some(_element)) }

  public subscript(position: Int) -> Element {
    get {
      _precondition(position == 0, "Index out of range")
      return _element
    }
    _modify {
      _precondition(position == 0, "Index out of range")
      yield &_element
    }
  }
}

public struct Repeated<Element>: RandomAccessCollection {
  public typealias Index = Int
  public typealias Indices = Range<Int>

  public let count: Int
  public let repeatedValue: Element

  public var startIndex: Int { 0 }
  public var endIndex: Int { count }

  public subscript(position: Int) -> Element {
    _precondition(position >= 0 && position < count, "Index out of range")
    return repeatedValue
  }
}

public func repeatElement<T>(_ element: T, count n: Int) -> Repeated<T> {
  _precondition(n >= 0, "Repetition count should be non-negative")
  return Repeated(count: n, repeatedValue: element)
}

public struct KeyValuePairs<Key, Value>: ExpressibleByDictionaryLiteral, RandomAccessCollection {
  public typealias Element = (key: Key, value: Value)
  public typealias Index = Int
  public typealias Indices = Range<Int>
  public typealias SubSequence = Slice<KeyValuePairs<Key, Value>>

  let _pairs: [(Key, Value)]

  public init(dictionaryLiteral elements: (Key, Value)...) { _pairs = elements }
  public var startIndex: Int { 0 }
  public var endIndex: Int { _pairs.count }

  public subscript(position: Int) -> (key: Key, value: Value) {
    let (key, value) = _pairs[position]
    return (key: key, value: value)
  }
}
