import TestRunner

private nonisolated(unsafe) var groups: [ObjectIdentifier: TestGroup] = [:]

private func register(_ type: XCTestCase.Type, suite: String, method: String, file: String, line: Int, body: @escaping XCTestCaseClosure) {
  let group = groups[ObjectIdentifier(type)] ?? TestGroup(setUp: { type.setUp() }, tearDown: { type.tearDown() })
  groups[ObjectIdentifier(type)] = group
  TestRegistry.register("\(suite)/\(method)", group: group) {
    let test = type.init(name: method, testClosure: body)
    test.declaration = (file, line)
    XCTestCase.current = test
    test.invokeTest()
    XCTestCase.current = nil
  }
}

// The compiler calls one of these for each test method that it finds.
extension XCTestCase {
  public static func __register<Case: XCTestCase>(
    _ type: Case.Type, suite: String, method: String, file: String = #filePath, line: Int = #line, body: @escaping @MainActor (Case) throws -> Void
  ) {
    register(type, suite: suite, method: method, file: file, line: line) { test in try MainActor.assumeIsolated { try body(test as! Case) } }
  }

  public static func __registerAsync<Case: XCTestCase>(
    _ type: Case.Type, suite: String, method: String, file: String = #filePath, line: Int = #line, body: @escaping (Case) async throws -> Void
  ) {
    register(type, suite: suite, method: method, file: file, line: line) { test in try waitForTask { try await body(test as! Case) } }
  }
}

// Lists of tests that a package writes itself.
public typealias XCTestCaseEntry = (testCaseClass: XCTestCase.Type, allTests: [(String, XCTestCaseClosure)])

public func testCase<Case: XCTestCase>(_ tests: [(String, (Case) -> () throws -> Void)]) -> XCTestCaseEntry {
  (Case.self, tests.map { name, method in (name, { try method($0 as! Case)() }) })
}

public func asyncTest<Case: XCTestCase>(_ method: @escaping (Case) -> () async throws -> Void) -> (Case) -> () throws -> Void {
  { test in { try waitForTask(method(test)) } }
}

public func XCTMain(_ entries: [XCTestCaseEntry]) -> Never {
  for (type, tests) in entries {
    for (method, body) in tests { register(type, suite: String(reflecting: type), method: method, file: "<unknown>", line: 0, body: body) }
  }
  try? waitForTask { await TestRegistry.main() }
  exit(0)
}
