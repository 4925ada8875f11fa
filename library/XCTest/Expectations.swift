import Synchronization

/// Numbers the fulfillments of all expectations, which gives them an order.
private let fulfillments = Mutex(0)

open class XCTestExpectation: @unchecked Sendable {
  private struct State {
    var count = 0
    /// When it was fulfilled often enough.
    var order: Int?
    var wasWaitedFor = false
  }

  private let state = Mutex(State())
  let file: StaticString
  let line: UInt
  open var expectationDescription: String
  open var expectedFulfillmentCount = 1
  open var isInverted = false
  open var assertForOverFulfill = false

  public init(description: String = "no description provided", file: StaticString = #filePath, line: Int = #line) {
    expectationDescription = description
    self.file = file
    self.line = UInt(line)
  }

  open func fulfill(_ file: StaticString = #filePath, line: Int = #line) {
    let count = state.withLock { state in
      state.count += 1
      if state.count == expectedFulfillmentCount {
        state.order = fulfillments.withLock { $0 += 1; return $0 }
      }
      return state.count
    }
    if assertForOverFulfill && count > expectedFulfillmentCount {
      fail("the expectation '\(expectationDescription)' was fulfilled too often", file, UInt(line))
    }
  }

  var order: Int? { state.withLock { $0.order } }

  var wasWaitedFor: Bool {
    get { state.withLock { $0.wasWaitedFor } }
    set { state.withLock { $0.wasWaitedFor = newValue } }
  }
}

public protocol XCTWaiterDelegate: AnyObject {
  func waiter(_ waiter: XCTWaiter, didTimeoutWithUnfulfilledExpectations unfulfilledExpectations: [XCTestExpectation])
  func waiter(_ waiter: XCTWaiter, fulfillmentDidViolateOrderingConstraintsFor expectation: XCTestExpectation, requiredExpectation: XCTestExpectation)
  func waiter(_ waiter: XCTWaiter, didFulfillInvertedExpectation expectation: XCTestExpectation)
  func nestedWaiter(_ waiter: XCTWaiter, wasInterruptedByTimedOutWaiter outerWaiter: XCTWaiter)
}

extension XCTWaiterDelegate {
  public func waiter(_ waiter: XCTWaiter, didTimeoutWithUnfulfilledExpectations unfulfilledExpectations: [XCTestExpectation]) {}
  public func waiter(_ waiter: XCTWaiter, fulfillmentDidViolateOrderingConstraintsFor expectation: XCTestExpectation, requiredExpectation: XCTestExpectation) {}
  public func waiter(_ waiter: XCTWaiter, didFulfillInvertedExpectation expectation: XCTestExpectation) {}
  public func nestedWaiter(_ waiter: XCTWaiter, wasInterruptedByTimedOutWaiter outerWaiter: XCTWaiter) {}
}

open class XCTWaiter {
  public enum Result: Int, Sendable {
    case completed = 1, timedOut, incorrectOrder, invertedFulfillment, interrupted
  }

  open weak var delegate: (any XCTWaiterDelegate)?
  public private(set) var fulfilledExpectations: [XCTestExpectation] = []

  public init(delegate: (any XCTWaiterDelegate)? = nil) { self.delegate = delegate }

  private func finish(_ result: Result, _ expectations: [XCTestExpectation]) -> Result {
    fulfilledExpectations = expectations.filter { $0.order != nil }.sorted { $0.order! < $1.order! }
    switch result {
    case .timedOut:
      delegate?.waiter(self, didTimeoutWithUnfulfilledExpectations: expectations.filter { !$0.isInverted && $0.order == nil })
    case .invertedFulfillment:
      delegate?.waiter(self, didFulfillInvertedExpectation: fulfilledExpectations.first(where: \.isInverted)!)
    case .incorrectOrder:
      if let (early, required) = zip(fulfilledExpectations, expectations.filter { !$0.isInverted }).first(where: !==) {
        delegate?.waiter(self, fulfillmentDidViolateOrderingConstraintsFor: early, requiredExpectation: required)
      }
    case .completed, .interrupted: break
    }
    return result
  }

  /// `nil` while the wait must go on.
  private static func outcome(of expectations: [XCTestExpectation], enforceOrder: Bool, isLate: Bool) -> Result? {
    let inverted = expectations.filter(\.isInverted)
    if inverted.contains(where: { $0.order != nil }) { return .invertedFulfillment }
    // Read from the last to the first, so that a fulfillment in between cannot look out of order.
    let orders = expectations.reversed().filter { !$0.isInverted }.map { $0.order ?? .max }
    if enforceOrder && zip(orders, orders.dropFirst()).contains(where: <) { return .incorrectOrder }
    if orders.contains(.max) { return isLate ? .timedOut : nil }
    return inverted.isEmpty || isLate ? .completed : nil
  }

  /// Marks the expectations as waited for, and gives the function to poll.
  private static func begin(_ expectations: [XCTestExpectation], _ timeout: Double, _ enforceOrder: Bool) -> () -> Result? {
    for expectation in expectations { expectation.wasWaitedFor = true }
    let start = ContinuousClock.now
    return { outcome(of: expectations, enforceOrder: enforceOrder, isLate: (.now - start) / .seconds(1) >= timeout) }
  }

  @discardableResult
  open class func wait(for expectations: [XCTestExpectation], timeout: Double = .infinity, enforceOrder: Bool = false) -> Result {
    let poll = begin(expectations, timeout, enforceOrder)
    while true {
      if let result = poll() { return result }
      if !RunLoop.current.run(mode: .default, before: Date() + 0.0005) { Thread.sleep(forTimeInterval: 0.0005) }
    }
  }

  @discardableResult
  open class func fulfillment(of expectations: [XCTestExpectation], timeout: Double = .infinity, enforceOrder: Bool = false) async -> Result {
    let poll = begin(expectations, timeout, enforceOrder)
    while true {
      if let result = poll() { return result }
      do { try await Task.sleep(for: .microseconds(500)) } catch { return .interrupted }
    }
  }

  @discardableResult
  open func wait(for expectations: [XCTestExpectation], timeout: Double = .infinity, enforceOrder: Bool = false) -> Result {
    finish(Self.wait(for: expectations, timeout: timeout, enforceOrder: enforceOrder), expectations)
  }

  @discardableResult
  open func fulfillment(of expectations: [XCTestExpectation], timeout: Double = .infinity, enforceOrder: Bool = false) async -> Result {
    finish(await Self.fulfillment(of: expectations, timeout: timeout, enforceOrder: enforceOrder), expectations)
  }
}

public typealias XCWaitCompletionHandler = ((any Error)?) -> Void

public struct XCTestError: Error {
  public enum Code: Int, Sendable { case timeoutWhileWaiting, failureWhileWaiting }

  public let code: Code
}

extension XCTestCase {
  @discardableResult
  public func expectation(description: String, file: StaticString = #filePath, line: Int = #line) -> XCTestExpectation {
    let expectation = XCTestExpectation(description: description, file: file, line: line)
    expectation.assertForOverFulfill = true
    expectations.withLock { $0.append(expectation) }
    return expectation
  }

  @discardableResult
  public func expectation(
    forNotification name: Notification.Name, object: Any? = nil, notificationCenter: NotificationCenter = .default,
    file: StaticString = #filePath, line: Int = #line, handler: (@Sendable (Notification) -> Bool)? = nil
  ) -> XCTestExpectation {
    let expectation = expectation(description: "notification '\(name.rawValue)'", file: file, line: line)
    expectation.assertForOverFulfill = false
    let observer = notificationCenter.addObserver(forName: name, object: object, queue: nil) { if handler?($0) ?? true { expectation.fulfill() } }
    addTeardownBlock { notificationCenter.removeObserver(observer) }
    return expectation
  }

  public func wait(for expectations: [XCTestExpectation], timeout: Double = .infinity, enforceOrder: Bool = false, file: StaticString = #filePath, line: Int = #line) {
    report(XCTWaiter.wait(for: expectations, timeout: timeout, enforceOrder: enforceOrder), expectations, file, line)
  }

  public func fulfillment(of expectations: [XCTestExpectation], timeout: Double = .infinity, enforceOrder: Bool = false, file: StaticString = #filePath, line: Int = #line) async {
    report(await XCTWaiter.fulfillment(of: expectations, timeout: timeout, enforceOrder: enforceOrder), expectations, file, line)
  }

  public func waitForExpectations(timeout: Double, file: StaticString = #filePath, line: Int = #line, handler: (((any Error)?) -> Void)? = nil) {
    let pending = expectations.withLock { $0 }.filter { !$0.wasWaitedFor }
    let result = XCTWaiter.wait(for: pending, timeout: timeout)
    report(result, pending, file, line)
    handler?(result == .completed ? nil : XCTestError(code: result == .timedOut ? .timeoutWhileWaiting : .failureWhileWaiting))
  }

  private func report(_ result: XCTWaiter.Result, _ expectations: [XCTestExpectation], _ file: StaticString, _ line: Int) {
    guard result != .completed else { return }
    let culprits = expectations.filter { result == .incorrectOrder || $0.isInverted == ($0.order != nil) }
    fail("the wait ended with \(result): \(culprits.map(\.expectationDescription).joined(separator: ", "))", file, UInt(line))
  }
}
