import Synchronization
import TestRunner

public struct SourceLocation: Hashable, Comparable, Codable, Sendable, CustomStringConvertible {
  public var fileID: String
  public var filePath: String
  public var line: Int
  public var column: Int

  public init(fileID: String, filePath: String, line: Int, column: Int) {
    (self.fileID, self.filePath, self.line, self.column) = (fileID, filePath, line, column)
  }

  public var fileName: String { String(fileID.split(separator: "/").last ?? "") }
  public var moduleName: String { String(fileID.prefix { $0 != "/" }) }
  public static func < (lhs: Self, rhs: Self) -> Bool { (lhs.fileID, lhs.line, lhs.column) < (rhs.fileID, rhs.line, rhs.column) }
  public var description: String { "\(fileName):\(line):\(column)" }
}

public struct Comment: RawRepresentable, Hashable, Codable, Sendable, ExpressibleByStringInterpolation, CustomStringConvertible {
  public var rawValue: String

  public init(rawValue: String) { self.rawValue = rawValue }
  public init(stringLiteral value: String) { rawValue = value }

  public var description: String { rawValue }
}

public protocol CustomTestStringConvertible {
  var testDescription: String { get }
}

extension String {
  public init(describingForTest value: some Any) {
    switch value {
    case let value as any CustomTestStringConvertible: self = value.testDescription
    case let value as String: self = value.debugDescription
    default: self.init(describing: value)
    }
  }
}

public struct Expectation: Sendable {
  public var isPassing: Bool
  public var sourceLocation: SourceLocation
}

public struct Issue: Sendable, CustomStringConvertible {
  public enum Kind: Sendable {
    case unconditional, knownIssueNotRecorded, apiMisused, system
    case expectationFailed(Expectation)
    case confirmationMiscounted(actual: Int, expected: any RangeExpression & Sendable)
    case errorCaught(any Error)
    case timeLimitExceeded(timeLimitComponents: (seconds: Int64, attoseconds: Int64))
  }

  public var kind: Kind
  public var description: String
  public var comments: [Comment]
  public var sourceLocation: SourceLocation?

  public var error: (any Error)? {
    guard case .errorCaught(let error) = kind else { return nil }
    return error
  }

  /// Takes the issues that the innermost `withKnownIssue` expects.
  @TaskLocal static var absorb: (@Sendable (Issue) -> Bool)?

  @discardableResult
  static func record(_ kind: Kind, saying description: String, _ comment: Comment?, at location: SourceLocation) -> Issue {
    let issue = Issue(kind: kind, description: description, comments: comment.map { [$0] } ?? [], sourceLocation: location)
    if absorb?(issue) != true {
      let arguments = Test.Case.current?.arguments ?? []
      let text = [description] + issue.comments.map(\.rawValue) + (arguments.isEmpty ? [] : ["with " + arguments.joined(separator: ", ")])
      TestRegistry.recordIssue(text.joined(separator: " - "), at: "\(location.filePath):\(location.line):\(location.column)")
    }
    return issue
  }

  @discardableResult
  public static func record(_ comment: Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation) -> Issue {
    record(.unconditional, saying: "Issue recorded", comment, at: sourceLocation)
  }

  @discardableResult
  public static func record(_ error: any Error, _ comment: Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation) -> Issue {
    record(.errorCaught(error), saying: "Caught error: \(error)", comment, at: sourceLocation)
  }

  /// Records an error that ended a test, unless it is the failure of a `#require`.
  static func recordUncaught(_ error: any Error, at location: SourceLocation) {
    if !(error is ExpectationFailedError) { record(error, sourceLocation: location) }
  }
}

/// Counts, from any thread.
final class Counter: Sendable {
  private let total = Mutex(0)

  var value: Int { total.withLock { $0 } }

  func add(_ count: Int) { total.withLock { $0 += count } }
}

public struct Confirmation: Sendable {
  let counter = Counter()

  public func confirm(count: Int = 1) { counter.add(count) }
  public func callAsFunction(count: Int = 1) { confirm(count: count) }
}

public func confirmation<R>(
  _ comment: Comment? = nil, expectedCount: Int = 1, isolation: isolated (any Actor)? = #isolation, sourceLocation: SourceLocation = #_sourceLocation,
  _ body: (Confirmation) async throws -> R
) async rethrows -> R {
  try await confirmation(comment, expectedCount: expectedCount...expectedCount, sourceLocation: sourceLocation, body)
}

public func confirmation<R>(
  _ comment: Comment? = nil, expectedCount: some RangeExpression<Int> & Sendable, isolation: isolated (any Actor)? = #isolation,
  sourceLocation: SourceLocation = #_sourceLocation,
  _ body: (Confirmation) async throws -> R
) async rethrows -> R {
  let confirmation = Confirmation()
  defer {
    let count = confirmation.counter.value
    if !expectedCount.contains(count) {
      Issue.record(.confirmationMiscounted(actual: count, expected: expectedCount), saying: "Confirmed \(count) times, but expected \(expectedCount)", comment, at: sourceLocation)
    }
  }
  return try await body(confirmation)
}
