public protocol Trait: Sendable {
  associatedtype TestScopeProvider: TestScoping = Never

  var comments: [Comment] { get }
  func prepare(for test: Test) async throws
  func scopeProvider(for test: Test, testCase: Test.Case?) -> TestScopeProvider?
}

extension Trait {
  public var comments: [Comment] { [] }
  public func prepare(for test: Test) async throws {}

  func provideScopeIfAny(for test: Test, testCase: Test.Case?, performing body: @Sendable () async throws -> Void) async throws {
    // A trait that can scope, and names no other provider, scopes each case itself.
    let own = TestScopeProvider.self == Never.self && testCase != nil ? self as? any TestScoping : nil
    guard let provider = own ?? scopeProvider(for: test, testCase: testCase).map({ $0 as any TestScoping }) else { return try await body() }
    try await provider.provideScope(for: test, testCase: testCase, performing: body)
  }
}

public protocol TestScoping: Sendable {
  func provideScope(for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void) async throws
}

extension Never: TestScoping {
  public func provideScope(for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void) async throws {}
}

extension Trait where TestScopeProvider == Never {
  public func scopeProvider(for test: Test, testCase: Test.Case?) -> Never? { nil }
}

public protocol TestTrait: Trait {}

public protocol SuiteTrait: Trait {
  var isRecursive: Bool { get }
}

extension SuiteTrait {
  public var isRecursive: Bool { false }
}

extension Comment: TestTrait, SuiteTrait {
  public var comments: [Comment] { [self] }
}

public struct ConditionTrait: TestTrait, SuiteTrait {
  struct Skip: Error {
    let comment: Comment?
  }

  let comment: Comment?
  let isEnabled: @Sendable () async throws -> Bool

  public var comments: [Comment] { comment.map { [$0] } ?? [] }
  public func evaluate() async throws -> Bool { try await isEnabled() }

  public func prepare(for test: Test) async throws {
    guard try await isEnabled() else { throw Skip(comment: comment) }
  }
}

extension Trait where Self == ConditionTrait {
  public static func enabled(if condition: @autoclosure @escaping @Sendable () throws -> Bool, _ comment: Comment? = nil) -> Self {
    Self(comment: comment) { try condition() }
  }

  public static func enabled(_ comment: Comment? = nil, _ condition: @escaping @Sendable () async throws -> Bool) -> Self {
    Self(comment: comment, isEnabled: condition)
  }

  public static func disabled(_ comment: Comment? = nil) -> Self {
    Self(comment: comment) { false }
  }

  public static func disabled(if condition: @autoclosure @escaping @Sendable () throws -> Bool, _ comment: Comment? = nil) -> Self {
    Self(comment: comment) { try !condition() }
  }

  public static func disabled(_ comment: Comment? = nil, _ condition: @escaping @Sendable () async throws -> Bool) -> Self {
    Self(comment: comment) { try await !condition() }
  }
}

public struct Tag: Hashable, Sendable, CustomStringConvertible {
  public struct List: TestTrait, SuiteTrait {
    public var tags: [Tag]
  }

  public let description: String

  /// What `@Tag` expands to.
  public init(__name name: String) { description = "." + name }
}

extension Trait where Self == Tag.List {
  public static func tags(_ tags: Tag...) -> Self { Self(tags: tags) }
}

/// The tests of a process always run one at a time, so this asks for nothing more.
public struct ParallelizationTrait: TestTrait, SuiteTrait {}

extension Trait where Self == ParallelizationTrait {
  public static var serialized: Self { Self() }
}

/// A test case that overruns its limit fails, and is cancelled.
public struct TimeLimitTrait: TestTrait, SuiteTrait {
  public struct Duration: Sendable {
    let value: Swift.Duration

    public static func minutes(_ minutes: some BinaryInteger) -> Self { Self(value: .seconds(Int(minutes) * 60)) }
  }

  public var timeLimit: Swift.Duration
}

extension Trait where Self == TimeLimitTrait {
  public static func timeLimit(_ limit: TimeLimitTrait.Duration) -> Self { Self(timeLimit: limit.value) }
}

public struct Bug: TestTrait, SuiteTrait, Hashable {
  public var url: String?
  public var id: String?
  public var title: Comment?

  public var comments: [Comment] { title.map { [$0] } ?? [] }
}

extension Trait where Self == Bug {
  public static func bug(_ url: String, _ title: Comment? = nil) -> Self { Self(url: url, title: title) }

  public static func bug(_ url: String? = nil, id: some CustomStringConvertible, _ title: Comment? = nil) -> Self {
    Self(url: url, id: id.description, title: title)
  }
}
