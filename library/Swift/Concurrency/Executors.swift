/// The runtime's `Executor`: a constant, an actor's address, or a custom executor's address plus four.
internal struct _Executor: Equatable {
  let word: Int

  @_transparent init(word: Int) { self.word = word }

  init(custom executor: AnyObject) {
    _runtimeSetEnqueue { (executor: UnsafeRawPointer, task: _TaskPointer) -> Void in
      let custom = Unmanaged<AnyObject>.fromOpaque(executor).takeUnretainedValue() as! any Executor
      custom.enqueue(ExecutorJob(UnownedJob(_task: task)))
    }
    let address: Int = Builtin.bitcast(executor)
    word = address &+ 4
  }

  @_transparent static var pool: _Executor { _Executor(word: 0) }
  /// As the executor to return to, none.
  @_transparent static var nobody: _Executor { _Executor(word: 1) }
  /// As a preference, the pool whatever the parent prefers.
  @_transparent static var noPreference: _Executor { _Executor(word: 2) }

  static func preferring(_ executor: (any TaskExecutor)?) -> _Executor {
    guard let executor = executor else { return _Executor.pool }
    return executor.asUnownedTaskExecutor()._executor
  }

  @_transparent static func == (lhs: _Executor, rhs: _Executor) -> Bool { lhs.word == rhs.word }

  /// The actor or custom executor.
  var object: AnyObject? {
    if self == _runtimeMainExecutor() { return MainActor.shared }
    guard let address = UnsafeRawPointer(bitPattern: word & ~15) else { return nil }
    return Unmanaged<AnyObject>.fromOpaque(address).takeUnretainedValue()
  }

  /// Traps unless the running code is isolated to this executor.
  @inline(never)
  func check(_ message: () -> String, _ file: StaticString, _ line: UInt) {
    let current = _runtimeCurrentExecutor()
    if current == self { return }
    if word & 4 != 0, let custom = object as? any SerialExecutor {
      guard let answer = custom._isSame(as: current) ? true : custom.isIsolatingCurrentContext() else { return custom.checkIsolated() }
      if answer { return }
    }
    let name: String = object == nil ? "no" : _typeName(type(of: object!), qualified: false)
    _fail("Fatal error", "Incorrect actor executor assumption; expected '\(name)' executor. \(message())", file, line)
  }
}

public protocol Executor: AnyObject, Sendable {
  func enqueue(_ job: consuming ExecutorJob)
  func enqueue(_ job: UnownedJob)
}

// An executor implements either one.
extension Executor {
  public func enqueue(_ job: consuming ExecutorJob) { enqueue(UnownedJob(job)) }
  public func enqueue(_ job: UnownedJob) { enqueue(ExecutorJob(job)) }
}

public protocol SerialExecutor: Executor {
  func asUnownedSerialExecutor() -> UnownedSerialExecutor
  func isSameExclusiveExecutionContext(other: Self) -> Bool
  func isIsolatingCurrentContext() -> Bool?
  func checkIsolated()
}

extension SerialExecutor {
  public func asUnownedSerialExecutor() -> UnownedSerialExecutor { UnownedSerialExecutor(ordinary: self) }
  public func isSameExclusiveExecutionContext(other: Self) -> Bool { self === other }
  public func isIsolatingCurrentContext() -> Bool? { nil }

  public func checkIsolated() {
    _fail("Fatal error", "Unexpected isolation context, expected to be executing on \(Self.self)", "", 0)
  }

  internal func _isSame(as executor: _Executor) -> Bool {
    guard let other = executor.object as? Self else { return false }
    return isSameExclusiveExecutionContext(other: other)
  }

  public func preconditionIsolated(_ message: @autoclosure () -> String = String(), file: StaticString = #fileID, line: UInt = #line) {
    asUnownedSerialExecutor()._executor.check(message, file, line)
  }

  public func assertIsolated(_ message: @autoclosure () -> String = String(), file: StaticString = #fileID, line: UInt = #line) {
    if _isDebugAssertConfiguration() { preconditionIsolated(message(), file: file, line: line) }
  }
}

extension SerialExecutor where Self: Equatable {
  public func isSameExclusiveExecutionContext(other: Self) -> Bool { self == other }
}

public protocol TaskExecutor: Executor {
  func asUnownedTaskExecutor() -> UnownedTaskExecutor
}

extension TaskExecutor {
  public func asUnownedTaskExecutor() -> UnownedTaskExecutor { UnownedTaskExecutor(ordinary: self) }
}

internal final class _PoolExecutor: TaskExecutor {
  func enqueue(_ job: consuming ExecutorJob) { _runtimeSubmitJob(job._task) }
  func asUnownedTaskExecutor() -> UnownedTaskExecutor { UnownedTaskExecutor(_executor: _Executor.noPreference) }
}

public let globalConcurrentExecutor: any TaskExecutor = _PoolExecutor()

public struct UnownedSerialExecutor: Sendable {
  internal let _executor: _Executor

  @_transparent internal init(_executor executor: _Executor) { _executor = executor }
  public init<E: SerialExecutor>(ordinary executor: E) { _executor = _Executor(custom: executor) }
  public init<E: SerialExecutor>(complexEquality executor: E) { self.init(ordinary: executor) }
  public init<E: SerialExecutor>(_ executor: E) { self.init(ordinary: executor) }
}

public struct UnownedTaskExecutor: Equatable, Sendable {
  internal let _executor: _Executor

  internal init(_executor executor: _Executor) { _executor = executor }
  public init<E: TaskExecutor>(ordinary executor: E) { _executor = _Executor(custom: executor) }
  public init<E: TaskExecutor>(_ executor: E) { self.init(ordinary: executor) }
}

public struct JobPriority: Comparable, Sendable {
  public typealias RawValue = UInt8
  public var rawValue: UInt8

  public static func < (lhs: JobPriority, rhs: JobPriority) -> Bool { lhs.rawValue < rhs.rawValue }
}
