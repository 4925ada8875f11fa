public enum ComparisonResult: Int, Codable, Sendable {
  case orderedAscending = -1, orderedSame, orderedDescending

  init<T: Comparable>(_ a: T, _ b: T) { self = a < b ? .orderedAscending : a == b ? .orderedSame : .orderedDescending }

  fileprivate func applying(_ order: SortOrder) -> ComparisonResult { order == .forward ? self : ComparisonResult(rawValue: -rawValue)! }
}

public enum SortOrder: Hashable, Codable, Sendable {
  case forward, reverse

  public init(from decoder: any Decoder) throws { self = try Bool(from: decoder) ? .forward : .reverse }
  public func encode(to encoder: any Encoder) throws { try (self == .forward).encode(to: encoder) }
}

public protocol SortComparator<Compared>: Hashable, Sendable {
  associatedtype Compared

  var order: SortOrder { get set }
  func compare(_ lhs: Compared, _ rhs: Compared) -> ComparisonResult
}

extension Never: SortComparator {
  public typealias Compared = Never

  public var order: SortOrder {
    get { switch self {} }
    set {}
  }

  public func compare(_ lhs: Never, _ rhs: Never) -> ComparisonResult { switch self {} }
}

public struct ComparableComparator<Compared: Comparable>: SortComparator {
  public var order: SortOrder

  public init(order: SortOrder = .forward) { self.order = order }
  public func compare(_ lhs: Compared, _ rhs: Compared) -> ComparisonResult { ComparisonResult(lhs, rhs).applying(order) }
}

public struct KeyPathComparator<Compared>: SortComparator, @unchecked Sendable {
  public let keyPath: PartialKeyPath<Compared>
  public var order: SortOrder
  private let ascending: (Compared, Compared) -> ComparisonResult

  public init<Value: Comparable>(_ path: KeyPath<Compared, Value>, order: SortOrder = .forward) {
    (keyPath, self.order) = (path, order)
    ascending = { ComparisonResult($0[keyPath: path], $1[keyPath: path]) }
  }

  public init<Value: Comparable>(_ path: KeyPath<Compared, Value?>, order: SortOrder = .forward) {
    (keyPath, self.order) = (path, order)
    ascending = { lhs, rhs in
      let (a, b) = (lhs[keyPath: path], rhs[keyPath: path])
      guard let a, let b else { return ComparisonResult(a == nil ? 0 : 1, b == nil ? 0 : 1) }
      return ComparisonResult(a, b)
    }
  }

  public func compare(_ lhs: Compared, _ rhs: Compared) -> ComparisonResult { ascending(lhs, rhs).applying(order) }
  public static func == (lhs: Self, rhs: Self) -> Bool { lhs.keyPath == rhs.keyPath && lhs.order == rhs.order }
  public func hash(into hasher: inout Hasher) { hasher.combine(keyPath) }
}

extension Sequence {
  public func compare<C: SortComparator>(_ lhs: C.Compared, _ rhs: C.Compared) -> ComparisonResult where Element == C {
    lazy.map { $0.compare(lhs, rhs) }.first { $0 != .orderedSame } ?? .orderedSame
  }

  public func sorted<C: SortComparator>(using comparator: C) -> [Element] where C.Compared == Element {
    sorted { comparator.compare($0, $1) == .orderedAscending }
  }

  public func sorted<S: Sequence, C: SortComparator>(using comparators: S) -> [Element] where S.Element == C, C.Compared == Element {
    sorted { comparators.compare($0, $1) == .orderedAscending }
  }
}

extension MutableCollection where Self: RandomAccessCollection {
  public mutating func sort<C: SortComparator>(using comparator: C) where C.Compared == Element {
    sort { comparator.compare($0, $1) == .orderedAscending }
  }

  public mutating func sort<S: Sequence, C: SortComparator>(using comparators: S) where S.Element == C, C.Compared == Element {
    sort { comparators.compare($0, $1) == .orderedAscending }
  }
}
