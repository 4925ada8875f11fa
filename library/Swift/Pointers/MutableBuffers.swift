extension UnsafeMutableBufferPointer where Element: ~Copyable {
  public static func allocate(capacity count: Int) -> UnsafeMutableBufferPointer<Element> {
    UnsafeMutableBufferPointer(_start: UnsafeMutablePointer<Element>.allocate(capacity: count), count: count)
  }

  public func initializeElement(at index: Int, to value: consuming Element) { _slot(index).initialize(to: value) }
  public func moveElement(from index: Int) -> Element { _slot(index).move() }
  public func deinitializeElement(at index: Int) { _slot(index).deinitialize(count: 1) }

  @discardableResult public func deinitialize() -> UnsafeMutableRawBufferPointer {
    baseAddress?.deinitialize(count: count)
    return UnsafeMutableRawBufferPointer(self)
  }

  fileprivate func _checkRoom(for needed: Int) -> Int {
    _precondition(needed <= count, "buffer cannot contain every element from source.")
    return needed
  }

  public func moveInitialize(fromContentsOf source: UnsafeMutableBufferPointer<Element>) -> Int {
    let total = _checkRoom(for: source.count)
    if total > 0 { _first.moveInitialize(from: source._first, count: total) }
    return total
  }

  public func moveUpdate(fromContentsOf source: UnsafeMutableBufferPointer<Element>) -> Int {
    let total = _checkRoom(for: source.count)
    if total > 0 { _first.moveUpdate(from: source._first, count: total) }
    return total
  }
}

extension UnsafeMutableBufferPointer {
  public func initialize(repeating repeatedValue: Element) { baseAddress?.initialize(repeating: repeatedValue, count: count) }
  public func update(repeating repeatedValue: Element) { baseAddress?.update(repeating: repeatedValue, count: count) }

  public func initialize<S: Sequence>(from source: S) -> (unwritten: S.Iterator, index: Int) where S.Element == Element {
    var iterator = source.makeIterator()
    var position = 0
    while position < count, let element = iterator.next() {
      _slot(position).initialize(to: element)
      position += 1
    }
    return (iterator, position)
  }

  public func update<S: Sequence>(from source: S) -> (unwritten: S.Iterator, index: Int) where S.Element == Element {
    var iterator = source.makeIterator()
    var position = 0
    while position < count, let element = iterator.next() {
      self[position] = element
      position += 1
    }
    return (iterator, position)
  }

  public func initialize<C: Collection>(fromContentsOf source: C) -> Int where C.Element == Element {
    let total = _checkRoom(for: source.count)
    baseAddress?._initialize(from: source, count: total)
    return total
  }

  public func update<C: Collection>(fromContentsOf source: C) -> Int where C.Element == Element {
    let total = _checkRoom(for: source.count)
    // The source may overlap this buffer, and only the bulk update copes with that.
    let done: Void? = source.withContiguousStorageIfAvailable { (buffer: UnsafeBufferPointer<Element>) -> Void in
      if let start = buffer.baseAddress { baseAddress?.update(from: start, count: total) }
    }
    return done._isNone ? update(from: source).index : total
  }

  public func moveInitialize(fromContentsOf source: Slice<UnsafeMutableBufferPointer<Element>>) -> Int {
    moveInitialize(fromContentsOf: UnsafeMutableBufferPointer(rebasing: source))
  }

  public func moveUpdate(fromContentsOf source: Slice<UnsafeMutableBufferPointer<Element>>) -> Int {
    moveUpdate(fromContentsOf: UnsafeMutableBufferPointer(rebasing: source))
  }
}

extension UnsafeMutableRawBufferPointer {
  public static func allocate(byteCount: Int, alignment: Int) -> UnsafeMutableRawBufferPointer {
    UnsafeMutableRawBufferPointer(_start: UnsafeMutableRawPointer.allocate(byteCount: byteCount, alignment: alignment), count: byteCount)
  }

  public func storeBytes<T>(of value: T, toByteOffset offset: Int = 0, as type: T.Type) {
    _room(for: type, at: offset).storeBytes(of: value, as: type)
  }

  public func copyMemory(from source: UnsafeRawBufferPointer) { copyBytes(from: source) }

  public func copyBytes<C: Collection>(from source: C) where C.Element == UInt8 {
    _ = _rebound(to: UInt8.self).update(fromContentsOf: source)
  }

  @discardableResult public func initializeMemory<T>(as type: T.Type, repeating repeatedValue: T) -> UnsafeMutableBufferPointer<T> {
    let typed = _rebound(to: type)
    typed.initialize(repeating: repeatedValue)
    return typed
  }

  public func initializeMemory<S: Sequence>(
    as type: S.Element.Type, from source: S
  ) -> (unwritten: S.Iterator, initialized: UnsafeMutableBufferPointer<S.Element>) {
    let typed = _rebound(to: type)
    let (unwritten, end) = typed.initialize(from: source)
    return (unwritten, typed._part(0..<end))
  }

  public func initializeMemory<C: Collection>(as type: C.Element.Type, fromContentsOf source: C) -> UnsafeMutableBufferPointer<C.Element> {
    let typed = _rebound(to: type)
    return typed._part(0..<typed.initialize(fromContentsOf: source))
  }

  @discardableResult
  public func moveInitializeMemory<T: ~Copyable>(as type: T.Type, fromContentsOf source: UnsafeMutableBufferPointer<T>) -> UnsafeMutableBufferPointer<T> {
    let typed = _rebound(to: type)
    return typed._part(0..<typed.moveInitialize(fromContentsOf: source))
  }

  @discardableResult
  public func moveInitializeMemory<T>(as type: T.Type, fromContentsOf source: Slice<UnsafeMutableBufferPointer<T>>) -> UnsafeMutableBufferPointer<T> {
    moveInitializeMemory(as: type, fromContentsOf: UnsafeMutableBufferPointer<T>(rebasing: source))
  }
}

public func withUnsafeMutableBytes<T: ~Copyable, Result: ~Copyable, Failure: Error>(
  of value: inout T, _ body: (UnsafeMutableRawBufferPointer) throws(Failure) -> Result
) throws(Failure) -> Result {
  try body(UnsafeMutableRawBufferPointer(_start: UnsafeMutableRawPointer(_rawValue: Builtin.addressOf(&value)), count: MemoryLayout<T>.size))
}

public func withUnsafeBytes<T: ~Copyable, Result: ~Copyable, Failure: Error>(of value: inout T, _ body: (UnsafeRawBufferPointer) throws(Failure) -> Result) throws(Failure) -> Result {
  try body(UnsafeRawBufferPointer(_start: UnsafeRawPointer(_rawValue: Builtin.addressOf(&value)), count: MemoryLayout<T>.size))
}

public func withUnsafeBytes<T, Result: ~Copyable, Failure: Error>(of value: T, _ body: (UnsafeRawBufferPointer) throws(Failure) -> Result) throws(Failure) -> Result {
  var copy = value
  return try withUnsafeBytes(of: &copy, body)
}

public func withUnsafeTemporaryAllocation<R: ~Copyable, Failure: Error>(
  byteCount: Int, alignment: Int, _ body: (UnsafeMutableRawBufferPointer) throws(Failure) -> R
) throws(Failure) -> R {
  typealias Room = Builtin.FixedArray<64, Builtin.Int128>
  _precondition(byteCount >= 0, "Can't allocate a negative number of bytes")
  let fits: Bool = byteCount <= MemoryLayout<Room>.size && alignment <= MemoryLayout<Room>.alignment
  let room = UnsafeMutableRawPointer(_rawValue: Builtin.allocateStack(Room.self))
  let start = fits ? room : UnsafeMutableRawPointer.allocate(byteCount: byteCount, alignment: alignment)
  defer { if !fits { start.deallocate() } }
  return try body(UnsafeMutableRawBufferPointer(_start: start, count: byteCount))
}

public func withUnsafeTemporaryAllocation<T: ~Copyable, R: ~Copyable, Failure: Error>(
  of type: T.Type, capacity: Int, _ body: (UnsafeMutableBufferPointer<T>) throws(Failure) -> R
) throws(Failure) -> R {
  try withUnsafeTemporaryAllocation(byteCount: capacity * MemoryLayout<T>.stride, alignment: MemoryLayout<T>.alignment) {
    (bytes: UnsafeMutableRawBufferPointer) throws(Failure) -> R in try body(bytes._rebound(to: type))
  }
}
