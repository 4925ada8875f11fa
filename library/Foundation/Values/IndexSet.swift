public struct IndexSet: BidirectionalCollection, SetAlgebra, Hashable, Sendable, CustomStringConvertible {
  public typealias Element = Int
  public typealias RangeView = RangeSet<Int>.Ranges

  public struct Index: Comparable, Sendable {
    fileprivate let run: Int
    fileprivate let value: Int

    public static func < (lhs: Index, rhs: Index) -> Bool { (lhs.run, lhs.value) < (rhs.run, rhs.value) }
  }

  private var members = RangeSet<Int>()

  private init(members: RangeSet<Int>) { self.members = members }
  public init() {}
  public init(integer: Int) { self.init(integersIn: integer...integer) }
  public init<R: RangeExpression>(integersIn range: R) where R.Bound == Int { insert(integersIn: range) }
  public init<S: Sequence>(_ integers: S) where S.Element == Int { members = RangeSet(integers.map { $0..<$0 + 1 }) }
  public init(arrayLiteral integers: Int...) { self.init(integers) }

  private static func resolved(_ range: some RangeExpression<Int>) -> Range<Int> { range.relative(to: 0..<Int.max) }
  private func start(ofRun run: Int) -> Index { Index(run: run, value: run < rangeView.count ? rangeView[run].lowerBound : 0) }
  public var rangeView: RangeView { members.ranges }
  public var startIndex: Index { start(ofRun: 0) }
  public var endIndex: Index { start(ofRun: rangeView.count) }
  public var count: Int { rangeView.reduce(0) { $0 + $1.count } }
  public var isEmpty: Bool { members.isEmpty }
  public var description: String { "\(count) indexes" }

  public subscript(position: Index) -> Int {
    precondition(position.run < rangeView.count, "Index out of range")
    return position.value
  }

  public func index(after i: Index) -> Index { i.value + 1 < rangeView[i.run].upperBound ? Index(run: i.run, value: i.value + 1) : start(ofRun: i.run + 1) }
  public func index(before i: Index) -> Index { i == start(ofRun: i.run) ? Index(run: i.run - 1, value: rangeView[i.run - 1].upperBound - 1) : Index(run: i.run, value: i.value - 1) }

  public func contains(_ integer: Int) -> Bool { members.contains(integer) }
  public func contains(integersIn other: IndexSet) -> Bool { other.members.isSubset(of: members) }
  public func contains<R: RangeExpression>(integersIn range: R) -> Bool where R.Bound == Int { count(in: range) == Swift.max(IndexSet.resolved(range).count, 1) }
  public func intersects<R: RangeExpression>(integersIn range: R) -> Bool where R.Bound == Int { count(in: range) > 0 }
  public func count<R: RangeExpression>(in range: R) -> Int where R.Bound == Int { intersection(IndexSet(integersIn: range)).count }
  public func integerGreaterThan(_ integer: Int) -> Int? { integerGreaterThanOrEqualTo(integer + 1) }
  public func integerLessThan(_ integer: Int) -> Int? { integerLessThanOrEqualTo(integer - 1) }
  public func integerGreaterThanOrEqualTo(_ integer: Int) -> Int? { rangeView.first { $0.upperBound > integer }.map { Swift.max($0.lowerBound, integer) } }
  public func integerLessThanOrEqualTo(_ integer: Int) -> Int? { rangeView.last { $0.lowerBound <= integer }.map { Swift.min($0.upperBound - 1, integer) } }
  public func filteredIndexSet(includeInteger: (Int) throws -> Bool) rethrows -> IndexSet { IndexSet(try Array(self).filter(includeInteger)) }

  public func union(_ other: IndexSet) -> IndexSet { IndexSet(members: members.union(other.members)) }
  public func intersection(_ other: IndexSet) -> IndexSet { IndexSet(members: members.intersection(other.members)) }
  public func symmetricDifference(_ other: IndexSet) -> IndexSet { IndexSet(members: members.symmetricDifference(other.members)) }
  public mutating func formUnion(_ other: IndexSet) { self = union(other) }
  public mutating func formIntersection(_ other: IndexSet) { self = intersection(other) }
  public mutating func formSymmetricDifference(_ other: IndexSet) { self = symmetricDifference(other) }
  public mutating func insert<R: RangeExpression>(integersIn range: R) where R.Bound == Int { members.insert(contentsOf: IndexSet.resolved(range)) }
  public mutating func remove<R: RangeExpression>(integersIn range: R) where R.Bound == Int { members.remove(contentsOf: IndexSet.resolved(range)) }
  public mutating func removeAll() { self = IndexSet() }
  @discardableResult public mutating func insert(_ integer: Int) -> (inserted: Bool, memberAfterInsert: Int) { (update(with: integer) == nil, integer) }

  @discardableResult public mutating func update(with integer: Int) -> Int? {
    if contains(integer) { return integer }
    members.insert(contentsOf: integer..<integer + 1)
    return nil
  }

  @discardableResult public mutating func remove(_ integer: Int) -> Int? {
    guard contains(integer) else { return nil }
    members.remove(contentsOf: integer..<integer + 1)
    return integer
  }

  public mutating func shift(startingAt first: Int, by delta: Int) {
    let moved = members.intersection(RangeSet(first..<Int.max)).ranges.map { ($0.lowerBound + delta..<$0.upperBound + delta).clamped(to: 0..<Int.max) }
    members.remove(contentsOf: Swift.min(first, first + delta)..<Int.max)
    members.formUnion(RangeSet(moved))
  }

  public static func == (lhs: IndexSet, rhs: IndexSet) -> Bool { lhs.members == rhs.members }
  public func hash(into hasher: inout Hasher) { for run in rangeView { hasher.combine(run) } }
}
