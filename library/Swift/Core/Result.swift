public enum Never: Error, Comparable, Hashable, Identifiable {
  public typealias ID = Never

  public var id: Never { Builtin.unreachable() }
  public static func == (lhs: Never, rhs: Never) -> Bool { Builtin.unreachable() }
  public static func < (lhs: Never, rhs: Never) -> Bool { Builtin.unreachable() }
  public func hash(into hasher: inout Hasher) {}
}

public enum Result<Success: ~Copyable, Failure: Error>: ~Copyable {
  case success(Success)
  case failure(Failure)

  public consuming func get() throws(Failure) -> Success {
    switch consume self {
    case .success(let value): return value
    case .failure(let error): throw error
    }
  }
}

extension Result {
  public init(catching body: () throws(Failure) -> Success) {
    do throws(Failure) {
      self = .success(try body())
    } catch {
      self = .failure(error)
    }
  }

  public func map<NewSuccess>(_ transform: (Success) -> NewSuccess) -> Result<NewSuccess, Failure> {
    switch self {
    case .success(let value): return .success(transform(value))
    case .failure(let error): return .failure(error)
    }
  }

  public func mapError<NewFailure>(_ transform: (Failure) -> NewFailure) -> Result<Success, NewFailure>
  where NewFailure: Error {
    switch self {
    case .success(let value): return .success(value)
    case .failure(let error): return .failure(transform(error))
    }
  }

  public func flatMap<NewSuccess>(_ transform: (Success) -> Result<NewSuccess, Failure>) -> Result<NewSuccess, Failure> {
    switch self {
    case .success(let value): return transform(value)
    case .failure(let error): return .failure(error)
    }
  }

  public func flatMapError<NewFailure>(_ transform: (Failure) -> Result<Success, NewFailure>) -> Result<Success, NewFailure>
  where NewFailure: Error {
    switch self {
    case .success(let value): return .success(value)
    case .failure(let error): return transform(error)
    }
  }
}

extension Result: Copyable where Success: Copyable {}
extension Result: Sendable where Success: Sendable {}
extension Result: Equatable where Success: Equatable, Failure: Equatable {}
extension Result: Hashable where Success: Hashable, Failure: Hashable {}
