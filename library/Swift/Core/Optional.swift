public enum Optional<Wrapped: ~Copyable & ~Escapable>: ~Copyable, ~Escapable, ExpressibleByNilLiteral {
  case none
  case some(Wrapped)

  @_transparent public init(_ value: consuming Wrapped) { self = .some(value) }
  @_transparent public init(nilLiteral: ()) { self = .none }

  @_transparent var _isNone: Bool {
    switch self {
    case .none: return true
    case .some: return false
    }
  }

  public mutating func take() -> Wrapped? { exchange(&self, with: .none) }
}

extension Optional {
  public var unsafelyUnwrapped: Wrapped { self! }

  public func map<U: ~Copyable, Failure: Error>(_ transform: (Wrapped) throws(Failure) -> U) throws(Failure) -> U? {
    guard let value = self else { return .none }
    return .some(try transform(value))
  }

  public func flatMap<U: ~Copyable, Failure: Error>(_ transform: (Wrapped) throws(Failure) -> U?) throws(Failure) -> U? {
    guard let value = self else { return .none }
    return try transform(value)
  }
}

extension Optional: Copyable where Wrapped: Copyable & ~Escapable {}
extension Optional: Escapable where Wrapped: Escapable & ~Copyable {}
extension Optional: Sendable where Wrapped: Sendable & ~Copyable & ~Escapable {}

extension Optional: Equatable where Wrapped: Equatable {
  public static func == (lhs: Wrapped?, rhs: Wrapped?) -> Bool {
    guard let left = lhs else { return rhs._isNone }
    guard let right = rhs else { return false }
    return left == right
  }
}

extension Optional: Hashable where Wrapped: Hashable {
  public func hash(into hasher: inout Hasher) {
    _isNone.hash(into: &hasher)
    if let value = self { value.hash(into: &hasher) }
  }
}

/// The type of `nil` when it is compared with an optional whose payload need not be `Equatable`.
public struct _OptionalNilComparisonType: ExpressibleByNilLiteral {
  @_transparent public init(nilLiteral: ()) {}
}

extension Optional where Wrapped: ~Copyable & ~Escapable {
  @_transparent public static func == (lhs: borrowing Wrapped?, rhs: _OptionalNilComparisonType) -> Bool { lhs._isNone }
  @_transparent public static func != (lhs: borrowing Wrapped?, rhs: _OptionalNilComparisonType) -> Bool { !lhs._isNone }
  @_transparent public static func == (lhs: _OptionalNilComparisonType, rhs: borrowing Wrapped?) -> Bool { rhs._isNone }
  @_transparent public static func != (lhs: _OptionalNilComparisonType, rhs: borrowing Wrapped?) -> Bool { !rhs._isNone }
  @_transparent public static func ~= (lhs: _OptionalNilComparisonType, rhs: borrowing Wrapped?) -> Bool { rhs._isNone }
}

@_transparent public func ?? <T: ~Copyable>(optional: consuming T?, fallback: @autoclosure () throws -> T) rethrows -> T {
  if let value = consume optional { return value }
  return try fallback()
}

@_transparent public func ?? <T: ~Copyable>(optional: consuming T?, fallback: @autoclosure () throws -> T?) rethrows -> T? {
  if let value = consume optional { return .some(value) }
  return try fallback()
}
