// What holds for the current task while an operation runs.

/// Tells a handler of the current task's cancellation (two zeros) and escalation (the old and new priority).
internal struct _TaskObserver {
  let handler: UnsafeMutablePointer<(UInt8, UInt8) -> Void>
  let record: Builtin.RawPointer

  init(_ handler: @escaping (UInt8, UInt8) -> Void) {
    self.handler = UnsafeMutablePointer<(UInt8, UInt8) -> Void>.allocate(capacity: 1)
    self.handler.initialize(to: handler)
    record = _runtimeAddRecord(
      { (context: UnsafeMutableRawPointer, old: UInt8, new: UInt8) -> Void in
        let handler: (UInt8, UInt8) -> Void = Builtin.load(context._rawValue)
        handler(old, new)
      }, self.handler._rawValue)
  }

  func remove() {
    _runtimeRemoveRecord(record)
    handler.deinitialize(count: 1)
    handler.deallocate()
  }
}

public func withTaskCancellationHandler<T>(
  operation: () async throws -> T, onCancel handler: @Sendable () -> Void, isolation: isolated (any Actor)? = #isolation
) async rethrows -> T {
  // The handler is borrowed for the whole call, and so outlives the observer.
  let borrowed: () -> Void = withoutActuallyEscaping(handler) { (escaping: @escaping @Sendable () -> Void) -> () -> Void in
    Builtin.bitcast(escaping)
  }
  let observer = _TaskObserver { (old: UInt8, new: UInt8) -> Void in
    if new == 0 { borrowed() }
  }
  defer { observer.remove() }
  return try await operation()
}

public func withTaskPriorityEscalationHandler<T, E: Error>(
  operation: () async throws(E) -> T, onPriorityEscalated handler: @Sendable (TaskPriority, TaskPriority) -> Void,
  isolation: isolated (any Actor)? = #isolation
) async throws(E) -> T {
  typealias Handler = @Sendable (TaskPriority, TaskPriority) -> Void
  let borrowed: Handler = withoutActuallyEscaping(handler) { (escaping: @escaping Handler) -> Handler in Builtin.bitcast(escaping) }
  let observer = _TaskObserver { (old: UInt8, new: UInt8) -> Void in
    if new != 0 { borrowed(TaskPriority(rawValue: old), TaskPriority(rawValue: new)) }
  }
  defer { observer.remove() }
  return try await operation()
}

public func withTaskExecutorPreference<T, Failure: Error>(
  _ taskExecutor: (any TaskExecutor)?, isolation: isolated (any Actor)? = #isolation, operation: () async throws(Failure) -> T
) async throws(Failure) -> T {
  if taskExecutor == nil { return try await operation() }
  let outer = _runtimePreference(_currentTask()!)
  await _runtimePrefer(_Executor.preferring(taskExecutor))
  let result: Result<T, Failure>
  do throws(Failure) {
    result = Result<T, Failure>.success(try await operation())
  } catch {
    result = Result<T, Failure>.failure(error)
  }
  await _runtimePrefer(outer)
  Builtin.fixLifetime(taskExecutor)
  return try result.get()
}

/// A task-local value's binding. Bindings never change, so a new task shares its creator's.
internal class _Binding {
  final let key: AnyObject
  final let outer: _Binding?

  init(key: AnyObject) {
    self.key = key
    outer = _Binding.innermost
  }

  static var innermost: _Binding? {
    get { Builtin.load(_runtimeLocals()) }
    set { Builtin.assign(_runtimeLocals(), newValue) }
  }
}

internal final class _ValueBinding<Value>: _Binding {
  let value: Value

  init(key: AnyObject, value: Value) {
    self.value = value
    super.init(key: key)
  }
}

/// As an attribute, it wraps a static or global variable.
@propertyWrapper
public final class TaskLocal<Value: Sendable>: CustomStringConvertible, @unchecked Sendable {
  internal let _defaultValue: Value

  public init(wrappedValue defaultValue: Value) { _defaultValue = defaultValue }
  public var wrappedValue: Value { get() }
  public var projectedValue: TaskLocal<Value> { self }
  public var description: String { "TaskLocal<\(Value.self)>(defaultValue: \(_defaultValue))" }

  public func get() -> Value {
    var next: _Binding? = _Binding.innermost
    while let binding = next {
      if binding.key === self { return unsafeDowncast(binding, to: _ValueBinding<Value>.self).value }
      next = binding.outer
    }
    return _defaultValue
  }

  internal func _bind(_ value: Value) -> _Binding? {
    let binding = _ValueBinding<Value>(key: self, value: value)
    _Binding.innermost = binding
    return binding.outer
  }

  @discardableResult
  public func withValue<R>(_ value: Value, operation: () throws -> R, file: String = #fileID, line: UInt = #line) rethrows -> R {
    let outer = _bind(value)
    defer { _Binding.innermost = outer }
    return try operation()
  }

  @discardableResult
  public func withValue<R>(
    _ value: Value, operation: () async throws -> R, isolation: isolated (any Actor)? = #isolation,
    file: String = #fileID, line: UInt = #line
  ) async rethrows -> R {
    let outer = _bind(value)
    defer { _Binding.innermost = outer }
    return try await operation()
  }
}
