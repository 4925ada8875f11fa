import Testing

@testable import Core

struct Deeper: TestTrait, SuiteTrait, TestScoping {
  var isRecursive: Bool { true }

  func provideScope(for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void) async throws {
    try await Ambient.$depth.withValue(Ambient.depth + 1) { try await function() }
  }
}

@Suite(Deeper()) struct Modern {
  @Test(Deeper(), .timeLimit(.minutes(1))) func scopesNest() { #expect(Ambient.depth == 2) }
  @Test(arguments: [1, 2]) func failsOnce(number: Int) { #expect(double(number) == 2) }
  @Test(.disabled("later")) func disabled() { Issue.record("ran") }

  @Test func knownIssues() {
    withKnownIssue { #expect(double(1) == 3) } matching: { if case .expectationFailed = $0.kind { true } else { false } }
  }

  @Test func exits() async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) { fatalError("on purpose") }
    #expect(String(decoding: result?.standardErrorContent ?? [], as: UTF8.self).contains("on purpose"))
    await #expect(processExitsWith: .success) {}
  }

  @Test func failsToExit() async { await #expect(processExitsWith: .exitCode(3)) { #expect(double(0) == 1) } }
}
