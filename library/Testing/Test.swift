import TestRunner

public struct Test: Hashable, Identifiable, Sendable {
  public struct ID: Hashable, Sendable, CustomStringConvertible {
    public let description: String
  }

  public struct Case: Sendable {
    /// Described.
    let arguments: [String]

    @TaskLocal public static var current: Case?
    public var isParameterized: Bool { !arguments.isEmpty }
  }

  public let id: ID
  public var name: String
  public var displayName: String?
  /// Those of the enclosing suites come first.
  public var traits: [any Trait]
  public var sourceLocation: SourceLocation

  @TaskLocal public static var current: Test?

  public var isSuite: Bool { false }
  public var isParameterized: Bool { !name.hasSuffix("()") }
  public var tags: Set<Tag> { Set(traits.flatMap { ($0 as? Tag.List)?.tags ?? [] }) }
  public var comments: [Comment] { traits.flatMap { $0.comments } }
  public var associatedBugs: [Bug] { traits.compactMap { $0 as? Bug } }
  public var timeLimit: Duration? { traits.compactMap { ($0 as? TimeLimitTrait)?.timeLimit }.min() }
  public static func == (lhs: Test, rhs: Test) -> Bool { lhs.id == rhs.id }
  public func hash(into hasher: inout Hasher) { hasher.combine(id) }

  /// The compiler calls this for each `@Test` function.
  public static func __register(
    _ id: String, name: String, displayName: String?, traits: @escaping () -> [any Trait],
    sourceLocation: SourceLocation = #_sourceLocation, cases: @escaping @Sendable () async throws -> Void
  ) {
    let test = Test(id: ID(description: id), name: name, displayName: displayName, traits: traits(), sourceLocation: sourceLocation)
    // Suites are serialized because they change global state. Under SwiftPM all suites start together, so the other tests
    // do not see what such a suite leaves behind.
    TestRegistry.register(id, runsLast: test.traits.contains { $0 is ParallelizationTrait }) {
      await $current.withValue(test) {
        do {
          for trait in test.traits { try await trait.prepare(for: test) }
          try await test.scoped(by: test.traits[...], testCase: nil, cases)
        } catch let skip as ConditionTrait.Skip {
          TestRegistry.skip(skip.comment?.rawValue ?? "")
        } catch {
          Issue.recordUncaught(error, at: sourceLocation)
        }
      }
    }
  }

  public static func __runCase(_ arguments: [Any], sourceLocation: SourceLocation = #_sourceLocation, body: @escaping () async throws -> Void) async {
    let (test, testCase) = (current!, Case(arguments: arguments.map { String(describingForTest: $0) }))
    await Case.$current.withValue(testCase) {
      do {
        try await test.limitingTime { try await test.scoped(by: test.traits[...], testCase: testCase) { try await body() } }
      } catch {
        Issue.recordUncaught(error, at: sourceLocation)
      }
    }
  }

  private func scoped(by traits: ArraySlice<any Trait>, testCase: Case?, _ body: @Sendable () async throws -> Void) async throws {
    guard let outermost = traits.first else { return try await body() }
    try await outermost.provideScopeIfAny(for: self, testCase: testCase) { try await scoped(by: traits.dropFirst(), testCase: testCase, body) }
  }

  private func limitingTime(_ body: @escaping @Sendable () async throws -> Void) async throws {
    guard let timeLimit else { return try await body() }
    try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        try await Task.sleep(for: timeLimit)
        Issue.record(.timeLimitExceeded(timeLimitComponents: timeLimit.components), saying: "The time limit of \(timeLimit) was exceeded", nil, at: sourceLocation)
      }
      group.addTask { try await body() }
      defer { group.cancelAll() }
      try await group.next()
    }
  }
}

public protocol CustomTestArgumentEncodable: Sendable {
  func encodeTestArgument(to encoder: some Encoder) throws
}
