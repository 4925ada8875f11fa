// Queues run on the same pool as tasks. The main queue is the main actor.
@_extern(c, "apus_blocking_work") internal func _countBlockingWork(_ change: Int)
@_extern(c, "apus_thread_word") internal func _threadWord() -> UnsafeMutablePointer<Unmanaged<_QueueFrame>?>
@_extern(c, "apus_processor_count") internal func _processorCount() -> Int
@_extern(c, "apus_dispatch_main") internal func _joinPool()

public class DispatchObject: @unchecked Sendable {
  internal struct _Gate {
    var suspensions: Int = 0
    var isActive: Bool = true
    var target: DispatchQueue? = nil
  }

  internal let _gate = _Guarded<_Gate>(_Gate())

  internal init() {}
  internal final var _isOpen: Bool { _gate.withLock { (gate: inout _Gate) -> Bool in gate.isActive && gate.suspensions == 0 } }
  internal final var _target: DispatchQueue? { _gate.withLock { (gate: inout _Gate) -> DispatchQueue? in gate.target } }
  /// Called when work may be able to start.
  internal func _proceed() {}

  public func setTarget(queue: DispatchQueue?) { _gate.withLock { (gate: inout _Gate) -> Void in gate.target = queue } }
  public func suspend() { _gate.withLock { (gate: inout _Gate) -> Void in gate.suspensions += 1 } }

  public func activate() {
    _gate.withLock { (gate: inout _Gate) -> Void in gate.isActive = true }
    _proceed()
  }

  public func resume() {
    _gate.withLock { (gate: inout _Gate) -> Void in
      precondition(gate.suspensions > 0 || !gate.isActive, "Over-resume of a dispatch object")
      if gate.suspensions > 0 { gate.suspensions -= 1 } else { gate.isActive = true }
    }
    _proceed()
  }
}

/// A queue whose work this thread is in the middle of.
internal final class _QueueFrame {
  let queue: DispatchQueue
  let isBarrier: Bool
  let outer: _QueueFrame? = _QueueFrame.innermost

  init(_ queue: DispatchQueue, isBarrier: Bool) {
    self.queue = queue
    self.isBarrier = isBarrier
  }

  static var innermost: _QueueFrame? { _threadWord().pointee?.takeUnretainedValue() }

  static func find(_ queue: DispatchQueue) -> _QueueFrame? {
    var next: _QueueFrame? = innermost
    while let frame = next, frame.queue !== queue { next = frame.outer }
    return next
  }

  func run<T>(_ work: () throws -> T) rethrows -> T {
    let saved = _threadWord().pointee
    _threadWord().pointee = Unmanaged<_QueueFrame>.passUnretained(self)
    defer { withExtendedLifetime(self) { () -> Void in _threadWord().pointee = saved } }
    return try work()
  }
}

public final class DispatchSpecificKey<T>: Sendable {
  public init() {}
}

public class DispatchQueue: DispatchObject, @unchecked Sendable {
  internal enum _Kind {
    case main, global, serial, concurrent
  }

  /// Work to run, or a thread that waits to run its own.
  internal struct _Item {
    let isBarrier: Bool
    let isWaiter: Bool
    let action: () -> Void
  }

  internal struct _State {
    var items = _Queue<_Item>()
    var running: Int = 0
    var isInBarrier: Bool = false
    var specifics: [ObjectIdentifier: Any] = [:]

    mutating func admit(isBarrier: Bool) -> Bool {
      if isInBarrier || (isBarrier && running > 0) { return false }
      running += 1
      isInBarrier = isBarrier
      return true
    }

    mutating func admitFirst() -> _Item? {
      guard let item = items.first, admit(isBarrier: item.isBarrier) else { return nil }
      return items.popFirst()
    }
  }

  public let label: String
  public let qos: DispatchQoS
  internal let _kind: _Kind
  internal let _state = _Guarded<_State>(_State())

  internal init(_ kind: _Kind, _ label: String, _ qos: DispatchQoS.QoSClass) {
    self.label = label
    self.qos = DispatchQoS(qosClass: qos, relativePriority: 0)
    _kind = kind
    super.init()
  }

  public convenience init(
    label: String, qos: DispatchQoS = .unspecified, attributes: Attributes = [],
    autoreleaseFrequency: AutoreleaseFrequency = .inherit, target: DispatchQueue? = nil
  ) {
    self.init(attributes.contains(.concurrent) ? .concurrent : .serial, label, qos.qosClass)
    _gate.withLock { (gate: inout _Gate) -> Void in gate = _Gate(isActive: !attributes.contains(.initiallyInactive), target: target) }
  }

  public static let main = DispatchQueue(.main, "com.apple.main-thread", .userInteractive)

  internal static let _globals: [DispatchQueue] = [
    DispatchQueue(.global, "com.apple.root.default-qos", .default),
    DispatchQueue(.global, "com.apple.root.background-qos", .background),
    DispatchQueue(.global, "com.apple.root.utility-qos", .utility),
    DispatchQueue(.global, "com.apple.root.user-initiated-qos", .userInitiated),
    DispatchQueue(.global, "com.apple.root.user-interactive-qos", .userInteractive),
  ]

  public static func global(qos: DispatchQoS.QoSClass = .default) -> DispatchQueue {
    _globals.first { (queue: DispatchQueue) -> Bool in queue.qos.qosClass == qos } ?? _globals[0]
  }

  @available(*, deprecated, renamed: "global(qos:)")
  public static func global(priority: GlobalQueuePriority) -> DispatchQueue {
    switch priority {
    case .high: return global(qos: .userInitiated)
    case .default: return global(qos: .default)
    case .low: return global(qos: .utility)
    case .background: return global(qos: .background)
    }
  }

  internal final func _submit(isBarrier: Bool, _ work: @escaping () -> Void) {
    if _kind == .main || _kind == .global {
      return _launch { () -> Void in _QueueFrame(self, isBarrier: self._kind == .main).run(work) }
    }
    let item = _Item(isBarrier: isBarrier || _kind == .serial, isWaiter: false, action: work)
    _state.withLock { (state: inout _State) -> Void in state.items.append(item) }
    _proceed()
  }

  internal final func _launch(_ work: @escaping () -> Void) {
    if let target = _target { return target._submit(isBarrier: false, work) }
    _countBlockingWork(1)
    _scheduleWork(onMain: _kind == .main, priority: qos.qosClass._priority) { () -> Void in
      work()
      _countBlockingWork(-1)
    }
  }

  internal final func _admit() -> _Item? {
    _isOpen ? _state.withLock { (state: inout _State) -> _Item? in state.admitFirst() } : nil
  }

  internal final func _finish() {
    _state.withLock { (state: inout _State) -> Void in
      state.running -= 1
      state.isInBarrier = false
    }
  }

  internal override func _proceed() {
    while let item = _admit() {
      if item.isWaiter { item.action() } else { _launch { () -> Void in self._drain(from: item) } }
    }
  }

  /// A serial queue keeps its thread for a number of items.
  internal final func _drain(from first: _Item) {
    var item = first
    for turn in 1...64 {
      _QueueFrame(self, isBarrier: item.isBarrier).run(item.action)
      _finish()
      guard _kind == .serial, turn < 64, let next = _admit() else { return _proceed() }
      if next.isWaiter { return next.action() }
      item = next
    }
  }

  /// Blocks until this thread may run one item, and gives what to call when it has.
  internal final func _acquire(isBarrier: Bool) -> () -> Void {
    precondition(!_isHeld, "DispatchQueue.sync was called on the queue that is running it")
    if _kind == .global { return {} }
    let isOpen = _isOpen
    var turn: _Event? = nil
    _state.withLock { (state: inout _State) -> Void in
      if isOpen && state.items.count == 0 && state.admit(isBarrier: isBarrier) { return }
      let event = _Event()
      turn = event
      state.items.append(_Item(isBarrier: isBarrier, isWaiter: true, action: event.set))
    }
    if let event = turn {
      _proceed()
      event.wait()
    }
    return { () -> Void in
      self._finish()
      self._proceed()
    }
  }

  internal final var _isHeld: Bool { _kind == .main ? _isOnMainActor() : _QueueFrame.find(self)?.isBarrier ?? false }

  internal final func _sync(isBarrier: Bool, _ work: () -> Void) {
    let frame = _QueueFrame(self, isBarrier: _kind != .global && (isBarrier || _kind != .concurrent))
    let release = _acquire(isBarrier: frame.isBarrier)
    defer { release() }
    if let target = _target { return target._sync(isBarrier: false) { () -> Void in _QueueFrame(self, isBarrier: frame.isBarrier).run(work) } }
    if _kind != .main { return frame.run(work) }
    withoutActuallyEscaping(work) { (work: @escaping () -> Void) -> Void in _handOver(work, copies: 1) }
  }

  /// Runs copies of borrowed work on this queue, and returns once they have all let go of it.
  internal final func _handOver(_ work: @escaping () -> Void, copies: Int, meanwhile: () -> Void = {}) {
    let loan = _Guarded<(() -> Void)?>(work)
    let group = DispatchGroup()
    for _ in 0..<copies {
      group.enter()
      _submit(isBarrier: false) { () -> Void in
        loan.withLock { (work: inout (() -> Void)?) -> (() -> Void)? in work }?()
        group.leave()
      }
    }
    meanwhile()
    group.wait()
    loan.withLock { (work: inout (() -> Void)?) -> Void in work = nil }
  }

  public func sync<T, E: Error>(flags: DispatchWorkItemFlags, execute work: () throws(E) -> T) throws(E) -> T {
    var outcome: Result<T, E>? = nil
    _sync(isBarrier: flags.contains(.barrier)) { () -> Void in outcome = Result<T, E>(catching: work) }
    return try outcome!.get()
  }

  public func sync<T, E: Error>(execute work: () throws(E) -> T) throws(E) -> T { try sync(flags: [], execute: work) }
  public func sync(execute item: DispatchWorkItem) { _sync(isBarrier: item._flags.contains(.barrier), item.perform) }

  @preconcurrency
  public func async(
    group: DispatchGroup? = nil, qos: DispatchQoS = .unspecified, flags: DispatchWorkItemFlags = [], execute work: @escaping () -> Void
  ) {
    guard let group = group else { return _submit(isBarrier: flags.contains(.barrier), work) }
    group.enter()
    _submit(isBarrier: flags.contains(.barrier)) { () -> Void in
      work()
      group.leave()
    }
  }

  public func async(execute item: DispatchWorkItem) { self.async(flags: item._flags, execute: item.perform) }
  public func async(group: DispatchGroup, execute item: DispatchWorkItem) { self.async(group: group, flags: item._flags, execute: item.perform) }

  public func asyncAfter(
    deadline: DispatchTime, qos: DispatchQoS = .unspecified, flags: DispatchWorkItemFlags = [], execute work: @escaping () -> Void
  ) {
    Task.detached { () async throws -> Void in
      try await deadline._arrive()
      self.async(flags: flags, execute: work)
    }
  }

  public func asyncAfter(
    wallDeadline: DispatchWallTime, qos: DispatchQoS = .unspecified, flags: DispatchWorkItemFlags = [], execute work: @escaping () -> Void
  ) {
    asyncAfter(deadline: wallDeadline._uptime, flags: flags, execute: work)
  }

  public func asyncAfter(deadline: DispatchTime, execute item: DispatchWorkItem) {
    asyncAfter(deadline: deadline, flags: item._flags, execute: item.perform)
  }

  public func asyncAfter(wallDeadline: DispatchWallTime, execute item: DispatchWorkItem) { asyncAfter(deadline: wallDeadline._uptime, execute: item) }

  public static func concurrentPerform(iterations: Int, execute work: (Int) -> Void) {
    let helpers: Int = min(iterations, _processorCount()) - 1
    let chunk: Int = max(iterations / (8 * _processorCount()), 1)
    let next = _Guarded<Int>(0)
    withoutActuallyEscaping(work) { (work: @escaping (Int) -> Void) -> Void in
      let share: () -> Void = {
        while true {
          let start: Int = next.withLock { (next: inout Int) -> Int in
            defer { next += chunk }
            return next
          }
          if start >= iterations { return }
          for index in start..<min(start + chunk, iterations) { work(index) }
        }
      }
      global()._handOver(share, copies: max(helpers, 0), meanwhile: share)
    }
  }

  public func setSpecific<T>(key: DispatchSpecificKey<T>, value: T?) {
    let erased: Any? = value.map { (value: T) -> Any in value }
    _state.withLock { (state: inout _State) -> Void in state.specifics[ObjectIdentifier(key)] = erased }
  }

  public func getSpecific<T>(key: DispatchSpecificKey<T>) -> T? {
    guard let value = _state.withLock({ (state: inout _State) -> Any? in state.specifics[ObjectIdentifier(key)] }) else { return nil }
    return value as? T
  }

  public static func getSpecific<T>(key: DispatchSpecificKey<T>) -> T? {
    var next: DispatchQueue? = _QueueFrame.innermost?.queue ?? (_isOnMainActor() ? main : nil)
    while let queue = next {
      if let value = queue.getSpecific(key: key) { return value }
      next = queue._target
    }
    return nil
  }
}

public enum DispatchPredicate {
  case onQueue(DispatchQueue)
  case onQueueAsBarrier(DispatchQueue)
  case notOnQueue(DispatchQueue)

  internal var _holds: Bool {
    switch self {
    case .onQueue(let queue): return queue._isHeld || _QueueFrame.find(queue) != nil
    case .onQueueAsBarrier(let queue): return queue._isHeld
    case .notOnQueue(let queue): return !DispatchPredicate.onQueue(queue)._holds
    }
  }
}

public func dispatchPrecondition(condition: @autoclosure () -> DispatchPredicate, file: StaticString = #file, line: UInt = #line) {
  precondition(condition()._holds, "The code is not on the expected dispatch queue", file: file, line: line)
}

/// Lets the main queue run, and never returns.
public func dispatchMain() -> Never {
  _joinPool()
  fatalError("The main thread left the pool")
}
