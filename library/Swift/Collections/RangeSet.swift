public struct RangeSet<Bound: Comparable>: Equatable, CustomStringConvertible {
  public struct Ranges: RandomAccessCollection, Equatable, CustomStringConvertible {
    public typealias Element = Range<Bound>
    public typealias Index = Int
    public typealias Indices = Range<Int>

    let _list: [Range<Bound>]

    public var startIndex: Int { 0 }
    public var endIndex: Int { _list.count }
    public subscript(position: Int) -> Range<Bound> { _list[position] }
    public var description: String { _describeElements(_list) }
  }

  /// In order; none is empty, and none touches the next.
  var _list: [Range<Bound>]

  public init() { _list = [] }
  public init(_ range: Range<Bound>) { _list = range.isEmpty ? [] : [range] }

  public init<S: Sequence>(_ ranges: S) where S.Element == Range<Bound> {
    self.init()
    for range in ranges.sorted(by: { $0.lowerBound < $1.lowerBound }) { insert(contentsOf: range) }
  }

  public init<S: Sequence, C: Collection>(_ indices: S, within collection: C) where S.Element == Bound, C.Index == Bound {
    self.init(indices.map { (i: Bound) -> Range<Bound> in i..<collection.index(after: i) })
  }

  public var ranges: Ranges { Ranges(_list: _list) }
  public var isEmpty: Bool { _list.isEmpty }
  public var description: String { ranges.description }

  /// The position of the first range that passes a test which every later one passes too.
  func _search(_ passes: (Range<Bound>) -> Bool) -> Int {
    var low = 0
    var high = _list.count
    while low < high {
      let middle: Int = (low + high) / 2
      if passes(_list[middle]) { high = middle } else { low = middle + 1 }
    }
    return low
  }

  public func contains(_ value: Bound) -> Bool {
    let position = _search { $0.upperBound > value }
    return position < _list.count && _list[position].lowerBound <= value
  }

  public mutating func insert(contentsOf range: Range<Bound>) {
    if range.isEmpty { return }
    let first = _search { $0.upperBound >= range.lowerBound }
    let end = _search { $0.lowerBound > range.upperBound }
    if first == end { return _list.insert(range, at: first) }
    let merged = Swift.min(range.lowerBound, _list[first].lowerBound)..<Swift.max(range.upperBound, _list[end - 1].upperBound)
    _list.replaceSubrange(first..<end, with: CollectionOfOne(merged))
  }

  private func _overlapping(_ range: Range<Bound>) -> Range<Int> {
    if range.isEmpty { return 0..<0 }
    return _search { $0.upperBound > range.lowerBound }..<_search { $0.lowerBound >= range.upperBound }
  }

  public mutating func remove(contentsOf range: Range<Bound>) {
    let hit = _overlapping(range)
    if hit.isEmpty { return }
    let lower = _list[hit.lowerBound].lowerBound
    let upper = _list[hit.upperBound - 1].upperBound
    var remnants = [Range<Bound>]()
    if lower < range.lowerBound { remnants.append(lower..<range.lowerBound) }
    if range.upperBound < upper { remnants.append(range.upperBound..<upper) }
    _list.replaceSubrange(hit, with: remnants)
  }

  @discardableResult public mutating func insert<C: Collection>(_ index: Bound, within collection: C) -> Bool where C.Index == Bound {
    let isNew = !contains(index)
    insert(contentsOf: index..<collection.index(after: index))
    return isNew
  }

  public mutating func remove<C: Collection>(_ index: Bound, within collection: C) where C.Index == Bound {
    remove(contentsOf: index..<collection.index(after: index))
  }

  /// The parts of `bounds` that the set leaves out.
  func _gaps(in bounds: Range<Bound>) -> RangeSet<Bound> {
    var result = RangeSet(bounds)
    for range in _list[_overlapping(bounds)] { result.remove(contentsOf: range) }
    return result
  }

  public func union(_ other: RangeSet<Bound>) -> RangeSet<Bound> { RangeSet(_list + other._list) }
  public func subtracting(_ other: RangeSet<Bound>) -> RangeSet<Bound> { RangeSet(_list.flatMap { other._gaps(in: $0)._list }) }
  public func intersection(_ other: RangeSet<Bound>) -> RangeSet<Bound> { subtracting(subtracting(other)) }
  public func symmetricDifference(_ other: RangeSet<Bound>) -> RangeSet<Bound> { subtracting(other).union(other.subtracting(self)) }
  public mutating func formUnion(_ other: RangeSet<Bound>) { self = union(other) }
  public mutating func subtract(_ other: RangeSet<Bound>) { self = subtracting(other) }
  public mutating func formIntersection(_ other: RangeSet<Bound>) { self = intersection(other) }
  public mutating func formSymmetricDifference(_ other: RangeSet<Bound>) { self = symmetricDifference(other) }
  public func isSubset(of other: RangeSet<Bound>) -> Bool { subtracting(other).isEmpty }
  public func isSuperset(of other: RangeSet<Bound>) -> Bool { other.isSubset(of: self) }
  public func isStrictSubset(of other: RangeSet<Bound>) -> Bool { self != other && isSubset(of: other) }
  public func isStrictSuperset(of other: RangeSet<Bound>) -> Bool { other.isStrictSubset(of: self) }
  public func isDisjoint(_ other: RangeSet<Bound>) -> Bool { _list.allSatisfy { other._overlapping($0).isEmpty } }
}

extension RangeSet: Hashable where Bound: Hashable {}
extension RangeSet.Ranges: Hashable where Bound: Hashable {}

public struct DiscontiguousSlice<Base: Collection>: Collection, CustomStringConvertible {
  public typealias Element = Base.Element
  public typealias SubSequence = DiscontiguousSlice<Base>

  public struct Index: Comparable, CustomStringConvertible {
    /// The position of the subrange that holds `base`.
    let _range: Int
    public let base: Base.Index

    public var description: String { "<base: \(base), rangeOffset: \(_range)>" }
    public static func == (lhs: Index, rhs: Index) -> Bool { lhs.base == rhs.base }
    public static func < (lhs: Index, rhs: Index) -> Bool { lhs.base < rhs.base }
  }

  var _base: Base
  public let subranges: RangeSet<Base.Index>

  private func _start(ofRange position: Int) -> Index {
    position < subranges._list.count ? Index(_range: position, base: subranges._list[position].lowerBound) : endIndex
  }

  // An index may come from a slice with more subranges than this one.
  private func _range(of i: Index) -> Int {
    let list = subranges._list
    if i._range < list.count && list[i._range].contains(i.base) { return i._range }
    return subranges._search { $0.upperBound > i.base }
  }

  public var base: Base { _base }
  public var description: String { _describeElements(self) }
  public var startIndex: Index { _start(ofRange: 0) }
  public var endIndex: Index { Index(_range: subranges._list.count, base: _base.endIndex) }
  public var count: Int { subranges._list.reduce(0) { $0 + _base.distance(from: $1.lowerBound, to: $1.upperBound) } }

  public subscript(position: Index) -> Base.Element {
    _precondition(_range(of: position) < subranges._list.count, "Index out of range")
    return _base[position.base]
  }

  public subscript(bounds: Range<Index>) -> DiscontiguousSlice<Base> {
    _base[subranges.intersection(RangeSet(bounds.lowerBound.base..<bounds.upperBound.base))]
  }

  public func index(after i: Index) -> Index {
    let position = _range(of: i)
    let next = _base.index(after: i.base)
    return next < subranges._list[position].upperBound ? Index(_range: position, base: next) : _start(ofRange: position + 1)
  }
}

extension DiscontiguousSlice: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index {
    let list = subranges._list
    let position = _range(of: i)
    if position < list.count && list[position].lowerBound < i.base { return Index(_range: position, base: _base.index(before: i.base)) }
    return Index(_range: position - 1, base: _base.index(before: list[position - 1].upperBound))
  }
}

extension DiscontiguousSlice where Base: MutableCollection {
  public subscript(position: Index) -> Base.Element {
    get { _base[position.base] }
    set { _base[position.base] = newValue }
  }
}

extension DiscontiguousSlice: Equatable where Base.Element: Equatable {
  public static func == (lhs: DiscontiguousSlice<Base>, rhs: DiscontiguousSlice<Base>) -> Bool { lhs.elementsEqual(rhs) }
}

extension DiscontiguousSlice: Hashable where Base.Element: Hashable {
  public func hash(into hasher: inout Hasher) {
    hasher.combine(count)
    for element in self { hasher.combine(element) }
  }
}

extension DiscontiguousSlice.Index: Hashable where Base.Index: Hashable {
  public func hash(into hasher: inout Hasher) { hasher.combine(base) }
}

extension Collection {
  public subscript(subranges: RangeSet<Index>) -> DiscontiguousSlice<Self> { DiscontiguousSlice(_base: self, subranges: subranges) }
  public func removingSubranges(_ subranges: RangeSet<Index>) -> DiscontiguousSlice<Self> { self[subranges._gaps(in: _bounds)] }

  public func indices(where predicate: (Element) throws -> Bool) rethrows -> RangeSet<Index> {
    var result = RangeSet<Index>()
    var start = startIndex
    var end = start
    while let element = _advance(&end) {
      if try predicate(element) { result.insert(contentsOf: start..<end) }
      start = end
    }
    return result
  }
}

extension Collection where Element: Equatable {
  public func indices(of element: Element) -> RangeSet<Index> { indices(where: { $0 == element }) }
}

extension MutableCollection {
  @discardableResult public mutating func moveSubranges(_ subranges: RangeSet<Index>, to insertionPoint: Index) -> Range<Index> {
    let before = self[subranges._gaps(in: startIndex..<insertionPoint)]._copyToArray()
    let moved = self[subranges]._copyToArray()
    let after = self[subranges._gaps(in: insertionPoint..<endIndex)]._copyToArray()
    _overwrite(_bounds, with: [before, moved, after].joined())
    let start = index(startIndex, offsetBy: before.count)
    return start..<index(start, offsetBy: moved.count)
  }
}

extension RangeReplaceableCollection {
  public mutating func removeSubranges(_ subranges: RangeSet<Index>) {
    if !subranges.isEmpty { self = Self(removingSubranges(subranges)) }
  }
}
