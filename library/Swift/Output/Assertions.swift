@_extern(c, "apus_fail")
internal func _runtimeFail(
  _ prefix: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject, _ file: Builtin.RawPointer, _ line: UInt)

@inline(never)
internal func _fail(_ prefix: StaticString, _ message: String, _ file: StaticString, _ line: UInt) -> Never {
  _runtimeFail(prefix._start, message._low, message._object, file._start, line)
  Builtin.unreachable()
}

/// A check of the library's own, reported at the position in the program that called the library.
/// The message must be a string literal.
@_builtin internal func _precondition(_ condition: Bool, _ message: StaticString)

@_builtin internal func _preconditionFailure(_ message: StaticString) -> Never

@_transparent public func _isDebugAssertConfiguration() -> Bool { Bool(_value: Builtin.isDebugBuild()) }
@_transparent public func _isFastAssertConfiguration() -> Bool { Bool(_value: Builtin.isUncheckedBuild()) }
@_transparent public func _isReleaseAssertConfiguration() -> Bool { !_isDebugAssertConfiguration() && !_isFastAssertConfiguration() }

@_transparent
public func fatalError(_ message: @autoclosure () -> String = String(), file: StaticString = #file, line: UInt = #line) -> Never {
  _fail("Fatal error", message(), file, line)
}

@_transparent
public func precondition(
  _ condition: @autoclosure () -> Bool, _ message: @autoclosure () -> String = String(),
  file: StaticString = #file, line: UInt = #line
) {
  if _isFastAssertConfiguration() { return }
  if !condition() { _fail("Precondition failed", message(), file, line) }
}

@_transparent
public func preconditionFailure(
  _ message: @autoclosure () -> String = String(), file: StaticString = #file, line: UInt = #line
) -> Never {
  _fail("Fatal error", message(), file, line)
}

@_transparent
public func assert(
  _ condition: @autoclosure () -> Bool, _ message: @autoclosure () -> String = String(),
  file: StaticString = #file, line: UInt = #line
) {
  if !_isDebugAssertConfiguration() { return }
  if !condition() { _fail("Assertion failed", message(), file, line) }
}

@_transparent
public func assertionFailure(_ message: @autoclosure () -> String = String(), file: StaticString = #file, line: UInt = #line) {
  if _isDebugAssertConfiguration() { _fail("Fatal error", message(), file, line) }
}

@inline(never)
public func _unexpectedError(_ error: any Error) -> Never {
  var message: String = "'try!' expression unexpectedly raised an error: "
  _describe(error, into: &message, debug: true)
  _fail("Fatal error", message, "", 0)
}

@inline(never)
public func _errorInMain(_ error: any Error) -> Never {
  var message: String = "Error raised at top level: "
  _describe(error, into: &message, debug: true)
  _fail("Fatal error", message, "", 0)
}
