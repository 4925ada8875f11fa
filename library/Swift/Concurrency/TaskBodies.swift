internal typealias _TaskRamp = nonisolated(nonsending) @convention(c) (UnsafeMutableRawPointer) async -> Void

/// The runtime's flags for a new task.
internal enum _TaskFlags {
  @_transparent static var inheritsContext: Int { 1 }
  @_transparent static var child: Int { 3 }
  @_transparent static var immediate: Int { 4 }
}

/// What a task runs. It owns the runtime's task, which in turn keeps it alive while it runs.
internal class _TaskBody {
  final var task: _TaskPointer? = nil
  final var name: String? = nil

  deinit {
    if let task = task { _runtimeDeleteTask(task) }
  }

  nonisolated(nonsending) func run() async {}

  static var ramp: _TaskRamp {
    { (body: UnsafeMutableRawPointer) async -> Void in
      await _TaskBody.run(at: body)
      await _runtimeFinish()
    }
  }

  /// A function of its own, so that the ramp holds no reference when it finishes.
  @inline(never)
  static nonisolated(nonsending) func run(at address: UnsafeMutableRawPointer) async {
    await Unmanaged<_TaskBody>.fromOpaque(address).takeUnretainedValue().run()
  }

  final func prepare(_ flags: Int, _ priority: UInt8, _ preference: _Executor) -> _TaskPointer {
    let task = _runtimeNewTask(Builtin.bitcast(self), flags, priority, preference)
    self.task = task
    return task
  }

  @inline(never)
  final func start(
    _ flags: Int, name: String? = nil, priority: TaskPriority? = nil, preference: _Executor = _Executor.pool,
    group: UnsafeMutableRawPointer? = nil
  ) {
    self.name = name
    _runtimeStartTask(prepare(flags, priority?.rawValue ?? 0, preference), _TaskBody.ramp, flags, group)
    Builtin.fixLifetime(self)
  }
}

/// A task with a result.
internal final class _Future<Success, Failure: Error>: _TaskBody {
  var operation: (() async throws(Failure) -> Success)?
  var result: Result<Success, Failure>? = nil

  init(_ operation: @escaping () async throws(Failure) -> Success) { self.operation = operation }

  override nonisolated(nonsending) func run() async {
    let operation: () async throws(Failure) -> Success = self.operation!
    self.operation = nil
    do throws(Failure) {
      let value: Success = try await operation()
      result = Result<Success, Failure>.success(value)
    } catch {
      result = Result<Success, Failure>.failure(error)
    }
  }

  nonisolated(nonsending) func outcome() async -> Result<Success, Failure> {
    await _runtimeJoin(task!)
    return result!
  }
}

/// Synchronous work, to run on an executor.
internal final class _ScheduledWork: _TaskBody {
  let executor: _Executor
  let work: () -> Void

  init(_ executor: _Executor, _ work: @escaping () -> Void) {
    self.executor = executor
    self.work = work
  }

  override nonisolated(nonsending) func run() async {
    _ = await _enter(executor)
    work()
  }
}

internal func _schedule(on executor: _Executor, priority: UInt8, _ work: @escaping () -> Void) {
  _ScheduledWork(executor, work).start(0, priority: TaskPriority(rawValue: priority))
}

/// For Dispatch: runs `work` on the main actor or the pool.
public func _scheduleWork(onMain: Bool, priority: UInt8, _ work: @escaping () -> Void) {
  _schedule(on: onMain ? _runtimeMainExecutor() : _Executor.pool, priority: priority, work)
}

internal final class _MainTask: _TaskBody {
  let main: () async -> Void

  init(_ main: @escaping () async -> Void) { self.main = main }

  override nonisolated(nonsending) func run() async {
    await main()
    _runtimeExit()
  }
}

/// Runs a program's async entry point on the main actor, and exits.
internal func _runAsyncMain(_ main: @escaping () async -> Void) {
  let body = _MainTask(main)
  _runtimeRunMain(body.prepare(0, 0, _Executor.pool), _TaskBody.ramp)
  Builtin.fixLifetime(body)
}

/// The child task of an `async let`.
public struct _AsyncLet<T, Failure: Error> {
  let future: _Future<T, Failure>

  public init(_ operation: @escaping () async throws(Failure) -> T) {
    future = _Future<T, Failure>(operation)
    future.start(_TaskFlags.child)
  }

  public nonisolated(nonsending) func get() async throws(Failure) -> T { try await future.outcome().get() }

  public nonisolated(nonsending) func end() async {
    _runtimeCancel(future.task!)
    await _runtimeJoin(future.task!)
    Builtin.fixLifetime(future)
  }
}

/// For Dispatch.
public func _isOnMainActor() -> Bool { _runtimeCurrentExecutor() == _runtimeMainExecutor() }

/// For Foundation. Using either ties the main actor to the main thread.
@_extern(c, "apus_is_main_thread") public func _isMainThread() -> Bool
/// Runs the main actor's queued jobs, waiting for one until a time on the monotonic clock if there is none.
@_extern(c, "apus_serve_main_actor") public func _serveMainActor(until deadline: Int)
