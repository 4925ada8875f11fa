@_marker public protocol Copyable {}
@_marker public protocol Escapable {}
@_marker public protocol BitwiseCopyable {}
@_marker public protocol SendableMetatype {}
@_marker public protocol Sendable: SendableMetatype {}

public protocol Error: Sendable {}

public protocol Equatable {
  static func == (lhs: Self, rhs: Self) -> Bool
}

extension Equatable {
  @_transparent public static func != (lhs: Self, rhs: Self) -> Bool { !(lhs == rhs) }
}

@_transparent public func ~= <T: Equatable>(pattern: T, value: T) -> Bool { pattern == value }

public protocol Comparable: Equatable {
  static func < (lhs: Self, rhs: Self) -> Bool
  static func <= (lhs: Self, rhs: Self) -> Bool
  static func >= (lhs: Self, rhs: Self) -> Bool
  static func > (lhs: Self, rhs: Self) -> Bool
}

extension Comparable {
  public static func <= (lhs: Self, rhs: Self) -> Bool { !(rhs < lhs) }
  public static func >= (lhs: Self, rhs: Self) -> Bool { !(lhs < rhs) }
  public static func > (lhs: Self, rhs: Self) -> Bool { rhs < lhs }
}

public protocol Identifiable<ID> {
  associatedtype ID: Hashable
  var id: ID { get }
}

extension Identifiable where Self: AnyObject {
  public var id: ObjectIdentifier { ObjectIdentifier(self) }
}

public protocol CaseIterable {
  associatedtype AllCases: Collection = [Self] where AllCases.Element == Self
  static var allCases: AllCases { get }
}

public protocol RawRepresentable<RawValue> {
  associatedtype RawValue
  init?(rawValue: RawValue)
  var rawValue: RawValue { get }
}

public func == <T: RawRepresentable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable {
  lhs.rawValue == rhs.rawValue
}

public func != <T: RawRepresentable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable {
  lhs.rawValue != rhs.rawValue
}

// More specific than both the overload above and `Equatable.!=`, which would otherwise tie.
public func != <T: RawRepresentable & Equatable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable {
  lhs.rawValue != rhs.rawValue
}

extension RawRepresentable where Self: Hashable, RawValue: Hashable {
  public func hash(into hasher: inout Hasher) { rawValue.hash(into: &hasher) }
}
