/// The buffer between a stream's producers and consumers.
internal final class _Channel<Element, Failure: Error>: @unchecked Sendable {
  typealias Consumer = UnsafeContinuation<Element?, Failure>

  enum Delivery {
    case enqueued(remaining: Int)
    case dropped(Element)
    case terminated
  }

  struct State {
    var buffer = _Queue<Element>()
    var consumers = _Queue<Consumer>()
    var isFinished: Bool = false
    /// Thrown once, when the buffer has drained.
    var failure: Failure? = nil
    /// The stream's own kind of handler, and how to tell it of cancellation or of finishing.
    var handler: Any? = nil
    var terminate: ((Bool, Failure?) -> Void)? = nil

    /// What a consumer gets without waiting.
    mutating func take() -> Result<Element?, Failure>? {
      if let element = buffer.popFirst() { return Result<Element?, Failure>.success(.some(element)) }
      if !isFinished { return nil }
      guard let error = failure else { return Result<Element?, Failure>.success(nil) }
      failure = nil
      return Result<Element?, Failure>.failure(error)
    }
  }

  let limit: Int
  let keepsNewest: Bool
  let state = _Guarded<State>(State())

  init(limit: Int, keepsNewest: Bool) {
    self.limit = limit
    self.keepsNewest = keepsNewest
  }

  func send(_ element: Element) -> Delivery {
    var consumer: Consumer? = nil
    let delivery: Delivery = state.withLock { (state: inout State) -> Delivery in
      if state.isFinished { return Delivery.terminated }
      consumer = state.consumers.popFirst()
      if consumer != nil { return Delivery.enqueued(remaining: self.limit) }
      if state.buffer.count < self.limit {
        state.buffer.append(element)
        return Delivery.enqueued(remaining: self.limit == Int.max ? Int.max : self.limit - state.buffer.count)
      }
      guard self.keepsNewest, let oldest = state.buffer.popFirst() else { return Delivery.dropped(element) }
      state.buffer.append(element)
      return Delivery.dropped(oldest)
    }
    consumer?._resume(Result<Element?, Failure>.success(.some(element)))
    return delivery
  }

  /// The handler hears first, so on cancellation it may still yield or choose the error.
  func finish(isCancelled: Bool, _ failure: Failure?) {
    let handlers = state.withLock { (state: inout State) -> (Any?, ((Bool, Failure?) -> Void)?) in
      defer { (state.handler, state.terminate) = (nil, nil) }
      if !isCancelled && !state.isFinished { (state.isFinished, state.failure) = (true, failure) }
      return (state.handler, state.terminate)
    }
    handlers.1?(isCancelled, failure)
    while let next = state.withLock({ (state: inout State) -> (Consumer, Result<Element?, Failure>)? in
      state.isFinished = true
      guard let consumer = state.consumers.popFirst() else { return nil }
      return (consumer, state.take()!)
    }) {
      next.0._resume(next.1)
    }
  }

  nonisolated(nonsending) func receive() async throws(Failure) -> Element? {
    let isCancelled: Bool = Task<Never, Never>.isCancelled
    if isCancelled { finish(isCancelled: true, nil) }
    if let ready = state.withLock({ (state: inout State) -> Result<Element?, Failure>? in state.take() }) { return try ready.get() }
    let observer = _TaskObserver { (old: UInt8, new: UInt8) -> Void in
      if new == 0 { self.finish(isCancelled: true, nil) }
    }
    defer { observer.remove() }
    return try await _suspend { (consumer: Consumer) -> Void in
      let ready = self.state.withLock { (state: inout State) -> Result<Element?, Failure>? in
        if let ready = state.take() { return ready }
        state.consumers.append(consumer)
        return nil
      }
      if let ready = ready { consumer._resume(ready) }
    }
  }
}

/// The consuming end of a stream. When the last copy of it goes, its channel is cancelled.
internal final class _StreamSource<Element, Failure: Error>: @unchecked Sendable {
  let channel: _Channel<Element, Failure>?
  /// For a stream made by unfolding, until it ends.
  let produce: _Guarded<(() async throws(Failure) -> Element?)?>

  init(_ channel: _Channel<Element, Failure>?, _ produce: (() async throws(Failure) -> Element?)?) {
    self.channel = channel
    self.produce = _Guarded<(() async throws(Failure) -> Element?)?>(produce)
  }

  deinit { channel?.finish(isCancelled: true, nil) }

  nonisolated(nonsending) func next() async throws(Failure) -> Element? {
    typealias Produce = () async throws(Failure) -> Element?
    defer { Builtin.fixLifetime(self) }
    if let channel = channel { return try await channel.receive() }
    guard let step = produce.withLock({ (step: inout Produce?) -> Produce? in step }) else { return nil }
    if let element = try await step() { return .some(element) }
    produce.withLock { (step: inout Produce?) -> Void in step = nil }
    return nil
  }
}
