import TestRunner

public enum ExitStatus: Equatable, Sendable {
  case exitCode(CInt)
  case signal(CInt)
}

public struct ExitTest: Sendable {
  public struct Condition: Sendable {
    /// Absent for any failure.
    private let status: ExitStatus?

    private init(status: ExitStatus?) { self.status = status }
    public init(_ status: ExitStatus) { self.status = status }
    public static var success: Condition { exitCode(0) }
    public static var failure: Condition { Condition(status: nil) }
    public static func exitCode(_ code: CInt) -> Condition { Condition(.exitCode(code)) }
    public static func signal(_ number: CInt) -> Condition { Condition(.signal(number)) }

    fileprivate func isMet(by actual: ExitStatus) -> Bool { status.map { $0 == actual } ?? (actual != .exitCode(0)) }
  }

  public struct Result: Sendable {
    public var exitStatus: ExitStatus
    public var standardOutputContent: [UInt8]
    public var standardErrorContent: [UInt8]
  }
}

@discardableResult
public func __expect(
  _ site: __Site, processExitsWith condition: ExitTest.Condition, observing observed: [PartialKeyPath<ExitTest.Result>] = [],
  _ comment: @autoclosure () -> Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation, performing body: @escaping @Sendable () async throws -> Void
) async -> ExitTest.Result? {
  guard let child = ChildProcess(running: body) else {
    Issue.record(.apiMisused, saying: "The exit test could not be started; its body must not capture anything", comment(), at: sourceLocation)
    return nil
  }
  let status: ExitStatus = child.status & 0x7F == 0 ? .exitCode(child.status >> 8 & 0xFF) : .signal(child.status & 0x7F)
  guard site.check(condition.isMet(by: status), comment, sourceLocation, detail: "the process ended with \(status)") else { return nil }
  return ExitTest.Result(
    exitStatus: status, standardOutputContent: observed.contains(\.standardOutputContent) ? child.output : [],
    standardErrorContent: observed.contains(\.standardErrorContent) ? child.errors : [])
}

@discardableResult
public func __require(
  _ site: __Site, processExitsWith condition: ExitTest.Condition, observing observed: [PartialKeyPath<ExitTest.Result>] = [],
  _ comment: @autoclosure () -> Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation, performing body: @escaping @Sendable () async throws -> Void
) async throws -> ExitTest.Result {
  let result = await __expect(site, processExitsWith: condition, observing: observed, comment(), sourceLocation: sourceLocation, performing: body)
  guard let result else { throw ExpectationFailedError() }
  return result
}
