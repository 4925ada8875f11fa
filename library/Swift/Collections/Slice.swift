public struct Slice<Base: Collection>: Collection {
  public typealias Element = Base.Element
  public typealias Index = Base.Index
  public typealias Indices = Base.Indices
  public typealias SubSequence = Slice<Base>
  public typealias Iterator = IndexingIterator<Slice<Base>>

  var _start: Base.Index
  var _end: Base.Index
  var _base: Base

  public init(base: Base, bounds: Range<Base.Index>) {
    _start = bounds.lowerBound
    _end = bounds.upperBound
    _base = base
  }

  public var base: Base { _base }
  public var startIndex: Base.Index { _start }
  public var endIndex: Base.Index { _end }
  public var indices: Base.Indices { _base.indices._slice(_start, _end) }

  func _element(at position: Base.Index) -> Base.Element {
    _failEarlyRangeCheck(position, bounds: _bounds)
    return _base[position]
  }

  func _narrowed(to bounds: Range<Base.Index>) -> Slice<Base> {
    _failEarlyRangeCheck(bounds, bounds: _bounds)
    return Slice(base: _base, bounds: bounds)
  }

  public subscript(position: Base.Index) -> Base.Element { _element(at: position) }
  public subscript(bounds: Range<Base.Index>) -> Slice<Base> { _narrowed(to: bounds) }

  public func index(after i: Index) -> Index { _base.index(after: i) }
  public func formIndex(after i: inout Index) { _base.formIndex(after: &i) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { _base.index(i, offsetBy: distance) }
  public func distance(from start: Index, to end: Index) -> Int { _base.distance(from: start, to: end) }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    _base.index(i, offsetBy: distance, limitedBy: limit)
  }

  public func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R? {
    try _base.withContiguousStorageIfAvailable { (whole: UnsafeBufferPointer<Element>) throws -> R in
      let skipped = _base.distance(from: _base.startIndex, to: _start)
      return try body(whole.extracting(skipped..<skipped + count))
    }
  }
}

extension Slice: Sendable where Base: Sendable, Base.Index: Sendable {}

extension Slice: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index { _base.index(before: i) }
  public func formIndex(before i: inout Index) { _base.formIndex(before: &i) }
}

extension Slice: RandomAccessCollection where Base: RandomAccessCollection {}

extension Slice: MutableCollection where Base: MutableCollection {
  public subscript(position: Base.Index) -> Base.Element {
    get { _element(at: position) }
    set {
      _failEarlyRangeCheck(position, bounds: _bounds)
      _base[position] = newValue
    }
  }

  public subscript(bounds: Range<Base.Index>) -> Slice<Base> {
    get { _narrowed(to: bounds) }
    set { _overwrite(bounds, with: newValue) }
  }
}

extension Slice: RangeReplaceableCollection where Base: RangeReplaceableCollection {
  public init() {
    let base = Base()
    self.init(base: base, bounds: base._bounds)
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: __owned C)
  where C.Element == Base.Element {
    _failEarlyRangeCheck(subrange, bounds: _bounds)
    // The edit invalidates the base's indices, so the bounds cross it as offsets.
    let skipped = _base.distance(from: _base.startIndex, to: _start)
    let newCount: Int = count - _base.distance(from: subrange.lowerBound, to: subrange.upperBound) + newElements.count
    _base.replaceSubrange(subrange, with: newElements)
    _start = _base.index(_base.startIndex, offsetBy: skipped)
    _end = _base.index(_start, offsetBy: newCount)
  }
}

extension Collection where SubSequence == Slice<Self> {
  public subscript(bounds: Range<Index>) -> Slice<Self> {
    _failEarlyRangeCheck(bounds, bounds: _bounds)
    return Slice(base: self, bounds: bounds)
  }
}

public struct DefaultIndices<Elements: Collection>: Collection {
  public typealias Element = Elements.Index
  public typealias Index = Elements.Index
  public typealias Indices = DefaultIndices<Elements>
  public typealias SubSequence = DefaultIndices<Elements>
  public typealias Iterator = IndexingIterator<DefaultIndices<Elements>>

  let _elements: Elements
  public let startIndex: Elements.Index
  public let endIndex: Elements.Index

  public var indices: DefaultIndices<Elements> { self }
  public subscript(position: Elements.Index) -> Elements.Index { position }

  public subscript(bounds: Range<Elements.Index>) -> DefaultIndices<Elements> {
    DefaultIndices(_elements: _elements, startIndex: bounds.lowerBound, endIndex: bounds.upperBound)
  }

  public func index(after i: Index) -> Index { _elements.index(after: i) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { _elements.index(i, offsetBy: distance) }
  public func distance(from start: Index, to end: Index) -> Int { _elements.distance(from: start, to: end) }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    _elements.index(i, offsetBy: distance, limitedBy: limit)
  }
}

extension DefaultIndices: BidirectionalCollection where Elements: BidirectionalCollection {
  public func index(before i: Index) -> Index { _elements.index(before: i) }
}

extension DefaultIndices: RandomAccessCollection where Elements: RandomAccessCollection {}

extension Collection where Indices == DefaultIndices<Self> {
  public var indices: DefaultIndices<Self> { DefaultIndices(_elements: self, startIndex: startIndex, endIndex: endIndex) }
}
