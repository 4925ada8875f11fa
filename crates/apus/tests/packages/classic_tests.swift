import XCTest

@testable import Core

enum Ambient {
  @TaskLocal static var depth = 0
}

final class Classic: XCTestCase {
  override func invokeTest() { Ambient.$depth.withValue(1) { super.invokeTest() } }

  func testFails() { XCTAssertEqual(double(2), 5, "arithmetic") }
  func testSkips() throws { try XCTSkipIf(true, "not today") }
  func testTraps() { _ = double(Int.max) }

  func testWaits() {
    let (queued, timed) = (expectation(description: "queue"), expectation(description: "timer"))
    DispatchQueue.main.async { queued.fulfill() }
    _ = Timer.scheduledTimer(withTimeInterval: 0.001, repeats: false) { _ in timed.fulfill() }
    wait(for: [queued, timed], timeout: 60)
  }

  func testWithinInvocation() async {
    addTeardownBlock { print("torn down") }
    XCTAssertEqual(Ambient.depth, 1)
    await MainActor.run { XCTAssertTrue(Thread.isMainThread) }
  }

  static func listed() -> XCTestCaseEntry { testCase([("testFails", testFails)]) }
}
