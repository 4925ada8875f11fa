/// A thread's timers and blocks. Running the main one also lets the main queue and the main actor work.
open class RunLoop: NSObject, @unchecked Sendable {
  public struct Mode: RawRepresentable, Hashable, Sendable {
    public let rawValue: String

    public init(_ rawValue: String) { self.rawValue = rawValue }
    public init(rawValue: String) { self.rawValue = rawValue }
    public static let `default` = Mode("kCFRunLoopDefaultMode")
    public static let common = Mode("kCFRunLoopCommonModes")
  }

  private let state = NSCondition()
  private var timers = [Timer]()
  private var blocks = [() -> Void]()

  private static let ofMainThread = RunLoop()
  open class var main: RunLoop { ofMainThread }

  open class var current: RunLoop {
    if Thread.isMainThread { return main }
    let thread = Thread.current
    if thread.runLoop == nil { thread.runLoop = RunLoop() }
    return thread.runLoop!
  }

  private var isMain: Bool { self === RunLoop.main }

  public func perform(_ block: @escaping () -> Void) {
    if isMain { return DispatchQueue.main.async(execute: DispatchWorkItem(block: block)) }
    state.withLock {
      blocks.append(block)
      state.broadcast()
    }
  }

  public func perform(inModes modes: [Mode], block: @escaping () -> Void) { perform(block) }

  open func add(_ timer: Timer, forMode mode: Mode) {
    timer.loop = self
    state.withLock { if !timers.contains(timer) { timers.append(timer) } }
    reconsider(timer)
  }

  /// Takes note of a timer's new date, or of its end.
  func reconsider(_ timer: Timer) {
    state.withLock {
      if !timer.isValid { timers.removeAll { $0 === timer } }
      state.broadcast()
    }
    guard isMain, timer.isValid else { return }
    let date = timer.fireDate
    DispatchQueue.main.asyncAfter(deadline: .now() + min(date.timeIntervalSinceNow, 1e9)) { [weak timer] in
      if let timer, timer.fireDate == date { timer.fireAndAdvance() }
    }
  }

  open func run() { run(until: .distantFuture) }
  open func run(until limit: Date) { while run(mode: .default, before: limit) && Date() < limit {} }

  /// False if there is nothing to wait for.
  @discardableResult open func run(mode: Mode, before limit: Date) -> Bool {
    if isMain {
      _serveMainActor(until: Int((DispatchTime.now() + min(limit.timeIntervalSinceNow, 1e9)).uptimeNanoseconds))
      return true
    }
    let work: (blocks: [() -> Void], timers: [Timer])? = state.withLock {
      if blocks.isEmpty {
        guard let next = timers.map({ $0.fireDate }).min() else { return nil }
        _ = state.wait(until: min(next, limit))
      }
      return (exchange(&blocks, with: []), timers.filter { $0.fireDate <= Date() })
    }
    work?.blocks.forEach { $0() }
    work?.timers.forEach { $0.fireAndAdvance() }
    return work != nil
  }
}

open class Timer: NSObject, @unchecked Sendable {
  private let lock = NSLock()
  private var date: Date
  private var block: (@Sendable (Timer) -> Void)?
  fileprivate weak var loop: RunLoop?
  /// Zero unless it repeats.
  public let timeInterval: TimeInterval
  open var tolerance: TimeInterval = 0

  public init(fire date: Date, interval: TimeInterval, repeats: Bool, block: @escaping @Sendable (Timer) -> Void) {
    (self.date, self.block, timeInterval) = (date, block, repeats ? max(interval, 0.0001) : 0)
  }

  public convenience init(timeInterval: TimeInterval, repeats: Bool, block: @escaping @Sendable (Timer) -> Void) {
    self.init(fire: Date() + timeInterval, interval: timeInterval, repeats: repeats, block: block)
  }

  @discardableResult open class func scheduledTimer(withTimeInterval interval: TimeInterval, repeats: Bool, block: @escaping @Sendable (Timer) -> Void) -> Timer {
    let timer = Timer(timeInterval: interval, repeats: repeats, block: block)
    RunLoop.current.add(timer, forMode: .default)
    return timer
  }

  open var isValid: Bool { lock.withLock { block != nil } }

  open var fireDate: Date {
    get { lock.withLock { date } }
    set {
      lock.withLock { date = newValue }
      loop?.reconsider(self)
    }
  }

  open func invalidate() {
    _ = lock.withLock { block.take() }
    loop?.reconsider(self)
  }

  open func fire() {
    lock.withLock { block }?(self)
    if timeInterval == 0 { invalidate() }
  }

  /// Firings that were missed are skipped.
  fileprivate func fireAndAdvance() {
    if timeInterval > 0 { fireDate += timeInterval * max((-fireDate.timeIntervalSinceNow / timeInterval).rounded(.up), 1) }
    fire()
  }
}
