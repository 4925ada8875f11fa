import TestRunner

public struct Test: Sendable {
  public var name: String
  public var displayName: String?
  /// Those of the enclosing suites come first.
  public var traits: [any Trait]
  public var sourceLocation: SourceLocation

  @TaskLocal public static var current: Test?
  /// What to say about the case of a parameterized test that is running.
  @TaskLocal static var currentArguments: [String] = []

  public var tags: Set<Tag> { Set(traits.flatMap { ($0 as? Tag.List)?.tags ?? [] }) }
  public var comments: [Comment] { traits.flatMap { $0.comments } }

  /// The compiler calls this for each `@Test` function.
  public static func __register(
    _ id: String, name: String, displayName: String?, traits: @escaping () -> [any Trait],
    sourceLocation: SourceLocation = #_sourceLocation, cases: @escaping @Sendable () async throws -> Void
  ) {
    TestRegistry.register(id) {
      let test = Test(name: name, displayName: displayName, traits: traits(), sourceLocation: sourceLocation)
      await $current.withValue(test) {
        do {
          for trait in test.traits { try await trait.prepare(for: test) }
          let start = ContinuousClock.now
          try await cases()
          if let limit = test.traits.compactMap({ ($0 as? TimeLimitTrait)?.timeLimit }).min(), .now - start > limit {
            Issue.record(saying: "The time limit of \(limit) was exceeded", nil, at: sourceLocation)
          }
        } catch let skip as ConditionTrait.Skip {
          TestRegistry.skip(skip.comment?.rawValue ?? "")
        } catch {
          Issue.recordUncaught(error, at: sourceLocation)
        }
      }
    }
  }

  public static func __runCase(_ arguments: [Any], sourceLocation: SourceLocation = #_sourceLocation, body: () async throws -> Void) async {
    let described = arguments.isEmpty ? [] : ["with " + arguments.map { String(describingForTest: $0) }.joined(separator: ", ")]
    await $currentArguments.withValue(described) {
      do { try await body() } catch { Issue.recordUncaught(error, at: sourceLocation) }
    }
  }
}
