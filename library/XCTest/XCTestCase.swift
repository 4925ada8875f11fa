#if canImport(Foundation)
  @_exported import Foundation
#endif
import Synchronization
import TestRunner

open class XCTest {
  open var name: String { "" }

  public init() {}

  open func setUp() async throws {}
  open func setUpWithError() throws {}
  open func setUp() {}
  open func tearDown() {}
  open func tearDownWithError() throws {}
  open func tearDown() async throws {}
}

public typealias XCTestCaseClosure = (XCTestCase) throws -> Void

open class XCTestCase: XCTest {
  /// The test that is running.
  nonisolated(unsafe) static var current: XCTestCase?
  private nonisolated(unsafe) static var groups: [ObjectIdentifier: TestGroup] = [:]

  private let methodName: String
  private let teardownBlocks = Mutex<[() async throws -> Void]>([])
  let expectations = Mutex<[XCTestExpectation]>([])
  /// Accepted for compatibility: a test always goes on after a failed assertion.
  open var continueAfterFailure = true

  open override var name: String { "\(type(of: self)).\(methodName)" }

  public required init(name: String, testClosure: @escaping XCTestCaseClosure) {
    methodName = name
  }

  open class func setUp() {}
  open class func tearDown() {}

  open func addTeardownBlock(_ block: @escaping () async throws -> Void) {
    teardownBlocks.withLock { $0.append(block) }
  }

  open func recordFailure(withDescription description: String, inFile filePath: String, atLine lineNumber: Int, expected: Bool) {
    TestRegistry.recordIssue(description, at: "\(filePath):\(lineNumber)")
  }

  /// Runs the block ten times and prints its mean time.
  public func measure(file: StaticString = #filePath, line: Int = #line, block: () -> Void) {
    let elapsed = ContinuousClock().measure { for _ in 0..<10 { block() } }
    print("\(file):\(line): \(name) measured \(elapsed / 10) on average")
  }

  /// The compiler calls this for each test method that it finds.
  public static func __register<Case: XCTestCase>(
    _ type: Case.Type, suite: String, method: String, file: String = #filePath, line: Int = #line,
    body: @escaping @MainActor (Case) async throws -> Void
  ) {
    let group = groups[ObjectIdentifier(type)] ?? TestGroup(setUp: { type.setUp() }, tearDown: { type.tearDown() })
    groups[ObjectIdentifier(type)] = group
    TestRegistry.register("\(suite)/\(method)", group: group) {
      let test = type.init(name: method, testClosure: { _ in })
      await test.run(file: file, line: line) { try await body(test) }
    }
  }

  @MainActor private func run(file: String, line: Int, body: @MainActor () async throws -> Void) async {
    func attempt(_ step: @MainActor () async throws -> Void) async {
      do {
        try await step()
      } catch let skip as XCTSkip {
        TestRegistry.skip(skip.message ?? "")
      } catch is UnwrapFailure {
      } catch {
        recordFailure(withDescription: "threw error \"\(error)\"", inFile: file, atLine: line, expected: false)
      }
    }
    XCTestCase.current = self
    await attempt {
      try await setUp()
      try setUpSynchronously()
      try await body()
      for unwaited in expectations.withLock({ $0 }) where !unwaited.wasWaitedFor {
        fail("the expectation '\(unwaited.expectationDescription)' was never waited for", unwaited.file, unwaited.line)
      }
    }
    while let block = teardownBlocks.withLock({ $0.popLast() }) { await attempt { try await block() } }
    await attempt { try tearDownSynchronously() }
    await attempt { try await tearDown() }
    XCTestCase.current = nil
  }

  // In an asynchronous function, `setUp()` and `tearDown()` would name the asynchronous overloads.
  private func setUpSynchronously() throws {
    try setUpWithError()
    setUp()
  }

  private func tearDownSynchronously() throws {
    tearDown()
    try tearDownWithError()
  }
}

func fail(_ description: String, _ file: StaticString, _ line: UInt) {
  guard let test = XCTestCase.current else { return TestRegistry.recordIssue(description, at: "\(file):\(line)") }
  test.recordFailure(withDescription: description, inFile: "\(file)", atLine: Int(line), expected: true)
}
