public protocol Actor: AnyObject, Sendable {
  nonisolated var unownedExecutor: UnownedSerialExecutor { get }
}

public typealias AnyActor = AnyObject & Sendable

extension Actor {
  @inline(__always) public nonisolated var unownedExecutor: UnownedSerialExecutor {
    UnownedSerialExecutor(_executor: _Executor(word: Builtin.bitcast(self)))
  }

  public nonisolated func preconditionIsolated(
    _ message: @autoclosure () -> String = String(), file: StaticString = #fileID, line: UInt = #line
  ) {
    unownedExecutor._executor.check(message, file, line)
  }

  public nonisolated func assertIsolated(_ message: @autoclosure () -> String = String(), file: StaticString = #fileID, line: UInt = #line) {
    if _isDebugAssertConfiguration() { preconditionIsolated(message(), file: file, line: line) }
  }

  public nonisolated func assumeIsolated<T>(
    _ operation: (isolated Self) throws -> T, file: StaticString = #fileID, line: UInt = #line
  ) rethrows -> T {
    preconditionIsolated(file: file, line: line)
    return try withoutActuallyEscaping(operation) { (escaping: @escaping (isolated Self) throws -> T) throws -> T in
      let plain: (Self) throws -> T = Builtin.bitcast(escaping)
      return try plain(self)
    }
  }
}

public protocol GlobalActor {
  associatedtype ActorType: Actor
  static var shared: ActorType { get }
  static var sharedUnownedExecutor: UnownedSerialExecutor { get }
}

extension GlobalActor {
  public static var sharedUnownedExecutor: UnownedSerialExecutor { shared.unownedExecutor }

  public static func preconditionIsolated(_ message: @autoclosure () -> String = String(), file: StaticString = #fileID, line: UInt = #line) {
    sharedUnownedExecutor._executor.check(message, file, line)
  }

  public static func assertIsolated(_ message: @autoclosure () -> String = String(), file: StaticString = #fileID, line: UInt = #line) {
    if _isDebugAssertConfiguration() { preconditionIsolated(message(), file: file, line: line) }
  }
}

@globalActor
public final actor MainActor: GlobalActor {
  public typealias ActorType = MainActor
  public static let shared = MainActor()

  public static var sharedUnownedExecutor: UnownedSerialExecutor { UnownedSerialExecutor(_executor: _runtimeMainExecutor()) }
  public nonisolated var unownedExecutor: UnownedSerialExecutor { MainActor.sharedUnownedExecutor }

  public nonisolated func enqueue(_ job: UnownedJob) {
    _schedule(on: _runtimeMainExecutor(), priority: job.priority.rawValue) { () -> Void in _runtimeRunJob(job._task) }
  }

  public static nonisolated(nonsending) func run<T>(resultType: T.Type = T.self, body: @MainActor @Sendable () throws -> T) async rethrows -> T {
    try await body()
  }

  public static func assumeIsolated<T>(_ operation: @MainActor () throws -> T, file: StaticString = #fileID, line: UInt = #line) rethrows -> T {
    preconditionIsolated(file: file, line: line)
    return try withoutActuallyEscaping(operation) { (escaping: @escaping @MainActor () throws -> T) throws -> T in
      let plain: () throws -> T = Builtin.bitcast(escaping)
      return try plain()
    }
  }
}

// The compiler brackets each call into another isolation with an `_enter` function and `_leaveExecutor`. The token
// between them owns a reference to the executor to return to.

@inline(__always)
internal nonisolated(nonsending) func _enter(_ executor: _Executor) async -> Builtin.Word {
  let current = _runtimeCurrentExecutor()
  if current == executor { return _Executor.nobody.word._value }
  await _runtimeEnter(executor)
  return current.word._value
}

@inline(__always)
internal nonisolated(nonsending) func _enterActor<A: Actor>(_ actor: A) async -> Builtin.Word {
  let token = await _enter(actor.unownedExecutor._executor)
  Builtin.fixLifetime(actor)
  return token
}

@inline(__always)
internal nonisolated(nonsending) func _enterOptionalActor(_ actor: (any Actor)?) async -> Builtin.Word {
  guard let actor = actor else { return _Executor.nobody.word._value }
  let token = await _enter(actor.unownedExecutor._executor)
  Builtin.fixLifetime(actor)
  return token
}

@inline(__always)
internal nonisolated(nonsending) func _enterGlobalActor<G: GlobalActor>(_ actor: G.Type) async -> Builtin.Word {
  await _enter(G.sharedUnownedExecutor._executor)
}

@inline(__always)
internal nonisolated(nonsending) func _enterConcurrent() async -> Builtin.Word { await _enter(_Executor.pool) }

@inline(__always)
internal nonisolated(nonsending) func _leaveExecutor(_ token: Builtin.Word) async {
  let executor = _Executor(word: Int(_value: token))
  if executor != _Executor.nobody { await _runtimeReturn(executor) }
}

/// Nil for an actor with a custom executor too, which does no harm: nil means to stay.
internal func _currentIsolation() -> (any Actor)? { _runtimeCurrentExecutor().object as? any Actor }

internal func _deinitOnActor(_ actor: any Actor, _ work: @escaping () -> Void) {
  let executor = actor.unownedExecutor._executor
  if executor == _runtimeCurrentExecutor() || _runtimeIsDying(executor) { work() } else { _schedule(on: executor, priority: 0, work) }
}

/// A function value of an `@isolated(any)` type.
public struct _IsolatedFunction<Function>: @unchecked Sendable {
  public let isolation: (any Actor)?
  public let _function: Function

  public init(_ isolation: (any Actor)?, _ function: Function) {
    self.isolation = isolation
    _function = function
  }
}
