public struct XCTPerformanceMetric: RawRepresentable, Hashable, Sendable {
  public let rawValue: String

  public init(_ rawValue: String) { self.rawValue = rawValue }
  public init(rawValue: String) { self.rawValue = rawValue }
  public static let wallClockTime = XCTPerformanceMetric("org.swift.XCTPerformanceMetric_WallClockTime")
}

struct Stopwatch {
  var start: ContinuousClock.Instant?
  var total = Duration.zero
}

extension XCTestCase {
  public class var defaultPerformanceMetrics: [XCTPerformanceMetric] { [.wallClockTime] }

  public func measure(file: StaticString = #filePath, line: Int = #line, block: () -> Void) {
    measureMetrics(Self.defaultPerformanceMetrics, automaticallyStartMeasuring: true, file: file, line: line, for: block)
  }

  /// Runs the block ten times and prints its mean time.
  public func measureMetrics(
    _ metrics: [XCTPerformanceMetric], automaticallyStartMeasuring: Bool, file: StaticString = #filePath, line: Int = #line, for block: () -> Void
  ) {
    stopwatch = Stopwatch()
    for _ in 0..<10 {
      if automaticallyStartMeasuring { startMeasuring() }
      block()
      stopMeasuring()
    }
    print("\(file):\(line): \(name) measured \(stopwatch.total / 10) on average")
  }

  public func startMeasuring(file: StaticString = #filePath, line: Int = #line) { stopwatch.start = .now }
  public func stopMeasuring(file: StaticString = #filePath, line: Int = #line) { if let start = stopwatch.start.take() { stopwatch.total += .now - start } }
}
