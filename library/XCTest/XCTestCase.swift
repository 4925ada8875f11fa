@_exported import Foundation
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

  private let methodName: String
  private let body: XCTestCaseClosure
  private let teardownBlocks = Mutex<[() throws -> Void]>([])
  var declaration = (file: "<unknown>", line: 0)
  let expectations = Mutex<[XCTestExpectation]>([])
  var stopwatch = Stopwatch()
  /// A test always goes on after a failed assertion, as with SwiftPM on Linux.
  open var continueAfterFailure = true

  open override var name: String { "\(type(of: self)).\(methodName)" }

  public required init(name: String, testClosure: @escaping XCTestCaseClosure) { (methodName, body) = (name, testClosure) }

  open class func setUp() {}
  open class func tearDown() {}

  open func addTeardownBlock(_ block: @escaping () -> Void) { teardownBlocks.withLock { $0.append(block) } }

  open func addTeardownBlock(_ block: @escaping () async throws -> Void) {
    teardownBlocks.withLock { $0.append { try waitForTask(block) } }
  }

  open func recordFailure(withDescription description: String, inFile filePath: String, atLine lineNumber: Int, expected: Bool) {
    TestRegistry.recordIssue(description, at: "\(filePath):\(lineNumber)")
  }

  open func invokeTest() {
    attempt {
      try waitForTask(startingHere: true) { try await self.setUp() }
      try setUpWithError()
      setUp()
      try body(self)
      for unwaited in expectations.withLock({ $0 }) where !unwaited.wasWaitedFor {
        fail("the expectation '\(unwaited.expectationDescription)' was never waited for", unwaited.file, unwaited.line)
      }
    }
    while let block = teardownBlocks.withLock({ $0.popLast() }) { attempt(block) }
    tearDown()
    attempt(tearDownWithError)
    attempt { try waitForTask(startingHere: true) { try await self.tearDown() } }
  }

  private func attempt(_ step: () throws -> Void) {
    do {
      try step()
    } catch let skip as XCTSkip {
      TestRegistry.skip(skip.message ?? "")
    } catch is UnwrapFailure {
    } catch {
      recordFailure(withDescription: "threw error \"\(error)\"", inFile: declaration.file, atLine: declaration.line, expected: false)
    }
  }
}

func fail(_ description: String, _ file: StaticString, _ line: UInt) {
  guard let test = XCTestCase.current else { return TestRegistry.recordIssue(description, at: "\(file):\(line)") }
  test.recordFailure(withDescription: description, inFile: "\(file)", atLine: Int(line), expected: true)
}

/// Runs an asynchronous step to its end, and lets the main actor work meanwhile. A step that starts here and never
/// suspends needs no second thread, which would make every reference count of the tests atomic.
func waitForTask(startingHere: Bool = false, _ step: @escaping () async throws -> Void) throws {
  nonisolated(unsafe) var failure: (any Error)?
  let finished = DispatchSemaphore(value: 0)
  let operation: @Sendable () async -> Void = {
    do { try await step() } catch { failure = error }
    finished.signal()
    // Ends the main thread's wait for work.
    if !Thread.isMainThread { DispatchQueue.main.async {} }
  }
  _ = startingHere ? Task.immediate(operation: operation) : Task(operation: operation)
  while finished.wait(timeout: .now()) == .timedOut { _serveMainActor(until: Int((DispatchTime.now() + 0.01).uptimeNanoseconds)) }
  if let failure { throw failure }
}
