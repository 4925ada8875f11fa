/// Reads or writes once, at an offset unless that is negative, waiting if need be. A negative result is an error number.
@_extern(c, "apus_transfer")
internal func _transfer(_ descriptor: Int32, _ bytes: UnsafeRawPointer?, _ count: Int, _ offset: Int, _ writes: Bool) -> Int

/// Reads and writes on a descriptor, one operation after another.
public class DispatchIO: DispatchObject, @unchecked Sendable {
  internal struct _State {
    var lowWater: Int = 1
    var highWater: Int = 1 << 20
    /// Nanoseconds after which what has been read is delivered even below the low water mark.
    var interval: Int = Int.max
    var isStopped: Bool = false
    var cleanup: (() -> Void)? = nil
  }

  /// ECANCELED.
  internal static var _cancelled: Int32 { 125 }

  public let fileDescriptor: Int32
  internal let _type: StreamType
  internal let _operations = DispatchQueue(label: "DispatchIO")
  internal let _state = _Guarded<_State>(_State())

  public init(type: StreamType, fileDescriptor: Int32, queue: DispatchQueue, cleanupHandler: @escaping (Int32) -> Void) {
    self.fileDescriptor = fileDescriptor
    _type = type
    super.init()
    _state.withLock { state in state.cleanup = { () -> Void in queue.async { () -> Void in cleanupHandler(0) } } }
  }

  public convenience init(type: StreamType, io: DispatchIO, queue: DispatchQueue, cleanupHandler: @escaping (Int32) -> Void) {
    self.init(type: type, fileDescriptor: io.fileDescriptor, queue: queue) { (error: Int32) -> Void in
      withExtendedLifetime(io) { () -> Void in cleanupHandler(error) }
    }
  }

  deinit { close() }

  public func setLimit(lowWater: Int) { _state.withLock { state in state.lowWater = lowWater } }
  public func setLimit(highWater: Int) { _state.withLock { state in state.highWater = max(highWater, 1) } }
  public func setInterval(interval: DispatchTimeInterval, flags: IntervalFlags = []) { _state.withLock { state in state.interval = interval._nanoseconds } }
  public func barrier(execute work: @escaping () -> Void) { _operations.async(execute: work) }

  public func close(flags: CloseFlags = []) {
    var cleanup: (() -> Void)? = nil
    _state.withLock { state in
      state.isStopped = state.isStopped || flags.contains(.stop)
      swap(&state.cleanup, &cleanup)
    }
    if let cleanup = cleanup { _operations.async(execute: cleanup) }
  }

  /// Queues an operation, which reports through a function that keeps the reports in order.
  internal func _start(
    _ queue: DispatchQueue, _ handler: @escaping (Bool, DispatchData?, Int32) -> Void,
    _ operation: @escaping ((Bool, DispatchData?, Int32) -> Void) -> Void
  ) {
    let isClosed: Bool = _state.withLock { state in state.cleanup == nil }
    let reports = DispatchQueue(label: "DispatchIO reports", target: queue)
    func report(_ isDone: Bool, _ data: DispatchData?, _ error: Int32) { reports.async { () -> Void in handler(isDone, data, error) } }
    _operations.async { () -> Void in isClosed ? report(true, nil, DispatchIO._cancelled) : operation(report) }
  }

  internal func _position(_ offset: Int, _ done: Int) -> Int { _type == .random ? offset + done : -1 }

  public func read(offset: Int, length: Int, queue: DispatchQueue, ioHandler: @escaping (Bool, DispatchData?, Int32) -> Void) {
    _start(queue, ioHandler) { (report: (Bool, DispatchData?, Int32) -> Void) -> Void in
      var gathered = DispatchData.empty
      var (total, lastReport) = (0, _now(1))
      while true {
        let state: _State = self._state.withLock { state in state }
        if state.isStopped { return report(true, gathered, DispatchIO._cancelled) }
        let room: Int = min(length - total, max(state.highWater - gathered.count, 1), 1 << 16)
        let (data, error) = DispatchIO._read(self.fileDescriptor, room, self._position(offset, total))
        gathered.append(data)
        total += data.count
        if data.isEmpty || total == length { return report(true, gathered, error) }
        if gathered.count < min(state.lowWater, state.highWater) && _now(1) - lastReport < state.interval { continue }
        report(false, gathered, 0)
        (gathered, lastReport) = (DispatchData.empty, _now(1))
      }
    }
  }

  public func write(offset: Int, data: DispatchData, queue: DispatchQueue, ioHandler: @escaping (Bool, DispatchData?, Int32) -> Void) {
    _start(queue, ioHandler) { (report: (Bool, DispatchData?, Int32) -> Void) -> Void in
      var done = 0
      while done < data.count {
        let isStopped: Bool = self._state.withLock { state in state.isStopped }
        let count: Int = isStopped ? -Int(DispatchIO._cancelled) : data._bytes[done...].withUnsafeBytes { (rest: UnsafeRawBufferPointer) -> Int in
          _transfer(self.fileDescriptor, rest.baseAddress, rest.count, self._position(offset, done), true)
        }
        if count < 0 { return report(true, data.subdata(in: done..<data.count), Int32(-count)) }
        done += count
      }
      report(true, nil, 0)
    }
  }

  internal static func _read(_ descriptor: Int32, _ limit: Int, _ offset: Int) -> (DispatchData, Int32) {
    var bytes = [UInt8](repeating: 0, count: limit)
    let count: Int = bytes.withUnsafeMutableBytes { (room: UnsafeMutableRawBufferPointer) -> Int in
      _transfer(descriptor, UnsafeRawPointer(room.baseAddress), limit, offset, false)
    }
    bytes.removeLast(limit - max(count, 0))
    return (DispatchData(_bytes: bytes), Int32(max(-count, 0)))
  }

  public static func read(
    fromFileDescriptor descriptor: Int32, maxLength: Int, runningHandlerOn queue: DispatchQueue, handler: @escaping (DispatchData, Int32) -> Void
  ) {
    DispatchQueue.global().async { () -> Void in
      let (data, error) = _read(descriptor, min(maxLength, 1 << 20), -1)
      queue.async { () -> Void in handler(data, error) }
    }
  }

  public static func write(
    toFileDescriptor descriptor: Int32, data: DispatchData, runningHandlerOn queue: DispatchQueue,
    handler: @escaping (DispatchData?, Int32) -> Void
  ) {
    let channel = DispatchIO(type: .stream, fileDescriptor: descriptor, queue: queue) { (error: Int32) -> Void in }
    channel.write(offset: 0, data: data, queue: queue) { (isDone: Bool, rest: DispatchData?, error: Int32) -> Void in handler(rest, error) }
  }
}
