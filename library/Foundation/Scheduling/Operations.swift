open class Operation: NSObject, @unchecked Sendable {
  public enum QueuePriority: Int, Sendable { case veryLow = -8, low = -4, normal = 0, high = 4, veryHigh = 8 }

  private enum Stage { case waiting, executing, finished }

  private let state = NSCondition()
  private var stage = Stage.waiting
  private var wasCancelled = false
  private var hasCompleted = false
  private var prerequisites = [Operation]()
  /// Each is called when it has finished.
  private var observers = [() -> Void]()
  fileprivate weak var queue: OperationQueue?
  open var name: String?
  open var queuePriority = QueuePriority.normal
  open var qualityOfService = QualityOfService.default
  open var completionBlock: (@Sendable () -> Void)?

  public override init() {}

  open var isAsynchronous: Bool { false }
  open var isExecuting: Bool { state.withLock { stage == .executing } }
  open var isFinished: Bool { state.withLock { stage == .finished } }
  open var isCancelled: Bool { state.withLock { wasCancelled } }
  open var isReady: Bool { isCancelled || dependencies.allSatisfy { $0.isFinished } }
  open var dependencies: [Operation] { state.withLock { prerequisites } }
  open func main() {}

  open func start() {
    precondition(!isExecuting && !isFinished && isReady, "The operation is not ready to start")
    state.withLock { stage = .executing }
    if !isCancelled { main() }
    state.withLock { stage = .finished }
    complete()
  }

  open func cancel() {
    state.withLock { wasCancelled = true }
    queue?.advance()
  }

  open func addDependency(_ other: Operation) {
    state.withLock { prerequisites.append(other) }
    other.observe { [weak self] in self?.queue?.advance() }
  }

  open func removeDependency(_ other: Operation) {
    state.withLock { prerequisites.removeAll { $0 === other } }
    queue?.advance()
  }

  open func waitUntilFinished() { state.withLock { while !hasCompleted { state.wait() } } }

  // A subclass that keeps its own state announces changes through these.
  public func willChangeValue(forKey key: String) {}
  public func didChangeValue(forKey key: String) { if isFinished { complete() } else { queue?.advance() } }
  public func willChangeValue<Root: Operation, Value>(for path: KeyPath<Root, Value>) {}
  public func didChangeValue<Root: Operation, Value>(for path: KeyPath<Root, Value>) { didChangeValue(forKey: "") }

  fileprivate func observe(_ observer: @escaping () -> Void) {
    let isLate = state.withLock {
      if !hasCompleted { observers.append(observer) }
      return hasCompleted
    }
    if isLate { observer() }
  }

  private func complete() {
    let waiting: [() -> Void]? = state.withLock {
      state.broadcast()
      return exchange(&hasCompleted, with: true) ? nil : exchange(&observers, with: [])
    }
    guard let waiting else { return }
    completionBlock?()
    for observer in waiting { observer() }
  }
}

open class BlockOperation: Operation, @unchecked Sendable {
  public private(set) var executionBlocks: [@Sendable () -> Void] = []

  public override init() {}

  public convenience init(block: @escaping @Sendable () -> Void) {
    self.init()
    addExecutionBlock(block)
  }

  open func addExecutionBlock(_ block: @escaping @Sendable () -> Void) { executionBlocks.append(block) }
  open override func main() { for block in executionBlocks { block() } }
}

open class OperationQueue: NSObject, @unchecked Sendable {
  public static let defaultMaxConcurrentOperationCount = -1

  private let state = NSCondition()
  /// Held while choosing what to start, when an operation's own code runs and so `state` must be free.
  private let choosing = NSRecursiveLock()
  private var waiting = ArraySlice<Operation>()
  private var running = Set<Operation>()
  private var barrier: Operation?
  open var name: String?
  open var qualityOfService = QualityOfService.default
  open var underlyingQueue: DispatchQueue?
  open var maxConcurrentOperationCount = OperationQueue.defaultMaxConcurrentOperationCount { didSet { advance() } }
  open var isSuspended = false { didSet { advance() } }

  public override init() {}

  private static let ofMainThread = {
    let queue = OperationQueue()
    (queue.underlyingQueue, queue.maxConcurrentOperationCount) = (.main, 1)
    return queue
  }()

  @TaskLocal private static var active: OperationQueue?
  open class var main: OperationQueue { ofMainThread }
  open class var current: OperationQueue? { Thread.isMainThread ? main : active }
  open var operations: [Operation] { state.withLock { Array(running) + waiting } }
  open var operationCount: Int { state.withLock { running.count + waiting.count } }

  open func addOperation(_ block: @escaping @Sendable () -> Void) { addOperation(BlockOperation(block: block)) }
  open func addOperation(_ operation: Operation) { addOperations([operation], waitUntilFinished: false) }
  open func cancelAllOperations() { for operation in operations { operation.cancel() } }
  open func waitUntilAllOperationsAreFinished() { state.withLock { while !running.isEmpty || !waiting.isEmpty { state.wait() } } }

  open func addOperations(_ operations: [Operation], waitUntilFinished waits: Bool) {
    for operation in operations {
      precondition(operation.queue == nil, "The operation is already in a queue")
      operation.queue = self
      if let barrier = state.withLock({ barrier }) { operation.addDependency(barrier) }
      state.withLock {
        let overtaken = waiting.reversed().prefix { $0.queuePriority.rawValue < operation.queuePriority.rawValue }.count
        waiting.insert(operation, at: waiting.endIndex - overtaken)
      }
    }
    advance()
    if waits { for operation in operations { operation.waitUntilFinished() } }
  }

  open func addBarrierBlock(_ block: @escaping @Sendable () -> Void) {
    let operation = BlockOperation(block: block)
    for earlier in operations { operation.addDependency(earlier) }
    addOperation(operation)
    state.withLock { barrier = operation }
  }

  /// Starts the operations that are ready, as far as there is room.
  fileprivate func advance() {
    choosing.lock()
    defer { choosing.unlock() }
    let limit = maxConcurrentOperationCount < 0 ? Int.max : maxConcurrentOperationCount
    while !isSuspended, let next = state.withLock({ running.count < limit ? waiting : [] }).first(where: { $0.isReady }) {
      state.withLock {
        if waiting.first === next { waiting.removeFirst() } else { waiting.removeAll { $0 === next } }
        running.insert(next)
      }
      next.observe { [self] in retire(next) }
      (underlyingQueue ?? .global()).async { [self] in OperationQueue.$active.withValue(self) { if !next.isFinished { next.start() } } }
    }
  }

  private func retire(_ operation: Operation) {
    state.withLock {
      running.remove(operation)
      if barrier === operation { barrier = nil }
      state.broadcast()
    }
    advance()
  }
}
