public struct IndexPath: RandomAccessCollection, MutableCollection, Hashable, Comparable, Codable, Sendable, ExpressibleByArrayLiteral {
  public typealias Element = Int
  public typealias Index = Int
  public typealias Indices = DefaultIndices<IndexPath>

  private var indexes: [Int]

  public init() { indexes = [] }
  public init(index: Int) { indexes = [index] }
  public init<S: Sequence>(indexes: S) where S.Element == Int { self.indexes = Array(indexes) }
  public init(arrayLiteral indexes: Int...) { self.indexes = indexes }

  public var startIndex: Int { 0 }
  public var endIndex: Int { indexes.count }
  public func index(after i: Int) -> Int { i + 1 }
  public func index(before i: Int) -> Int { i - 1 }

  public subscript(position: Int) -> Int {
    get { indexes[position] }
    set { indexes[position] = newValue }
  }

  public subscript(bounds: Range<Int>) -> IndexPath {
    get { IndexPath(indexes: indexes[bounds]) }
    set { indexes.replaceSubrange(bounds, with: newValue.indexes) }
  }

  public func dropLast() -> IndexPath { IndexPath(indexes: indexes.dropLast()) }
  public func appending(_ index: Int) -> IndexPath { appending([index]) }
  public func appending(_ other: [Int]) -> IndexPath { IndexPath(indexes: indexes + other) }
  public func appending(_ other: IndexPath) -> IndexPath { appending(other.indexes) }
  public mutating func append(_ index: Int) { indexes.append(index) }
  public mutating func append(_ other: [Int]) { indexes += other }
  public mutating func append(_ other: IndexPath) { indexes += other.indexes }
  public func compare(_ other: IndexPath) -> ComparisonResult { ComparisonResult(self, other) }
  public static func + (lhs: IndexPath, rhs: IndexPath) -> IndexPath { lhs.appending(rhs) }
  public static func += (lhs: inout IndexPath, rhs: IndexPath) { lhs.append(rhs) }
  public static func < (lhs: IndexPath, rhs: IndexPath) -> Bool { lhs.indexes.lexicographicallyPrecedes(rhs.indexes) }
}

extension IndexPath: CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public var description: String { indexes.description }
  public var debugDescription: String { description }
  public var customMirror: Mirror { Mirror(self, unlabeledChildren: indexes, displayStyle: .collection) }
}
