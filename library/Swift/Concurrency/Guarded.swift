@_extern(c, "apus_mutex_lock") internal func _runtimeLock(_ word: Builtin.RawPointer)
@_extern(c, "apus_mutex_try_lock") internal func _runtimeTryLock(_ word: Builtin.RawPointer) -> Bool
@_extern(c, "apus_mutex_unlock") internal func _runtimeUnlock(_ word: Builtin.RawPointer)

/// A lock and then a value, in an object's tail.
internal final class _GuardedStorage<Value: ~Copyable> {
  @inline(__always) static var offset: Int { Swift.max(MemoryLayout<Value>.alignment, 8) }
  @inline(__always) var lock: Builtin.RawPointer { Builtin.tailPointer(self, Builtin.Int128.self) }

  @inline(__always) var value: UnsafeMutablePointer<Value> {
    UnsafeMutablePointer<Value>(_rawValue: Builtin.advance(lock, _GuardedStorage<Value>.offset._value))
  }

  deinit { _ = value.move() }
}

/// A shared value at a fixed address, with a lock. `Mutex`, `Atomic`, streams and Dispatch are built on it.
public struct _Guarded<Value: ~Copyable>: @unchecked Sendable {
  internal let _storage: _GuardedStorage<Value>

  @inline(__always)
  public init(_ value: consuming Value) {
    let bytes: Int = _GuardedStorage<Value>.offset &+ MemoryLayout<Value>.size
    _storage = Builtin.allocateWithTail(_GuardedStorage<Value>.self, bytes._value, Builtin.Int128.self)
    Builtin.initialize(_storage.lock, 0 as UInt32)
    _storage.value.initialize(to: value)
  }

  @inline(__always)
  public func withoutLock<R: ~Copyable, E: Error>(_ body: (UnsafeMutablePointer<Value>) throws(E) -> R) throws(E) -> R {
    defer { Builtin.fixLifetime(_storage) }
    return try body(_storage.value)
  }

  // A confined lock, which no other thread can reach, only has to notice being taken twice.

  @inline(__always)
  public func tryLock(isConfined: Bool = false) -> Bool {
    if !isConfined { return _runtimeTryLock(_storage.lock) }
    let old: UInt32 = Builtin.load(_storage.lock)
    Builtin.initialize(_storage.lock, 1 as UInt32)
    return old == 0
  }

  @inline(__always)
  public func lock(isConfined: Bool = false) {
    if !isConfined { return _runtimeLock(_storage.lock) }
    _precondition(tryLock(isConfined: true), "A mutex was locked again by the thread that holds it")
  }

  @inline(__always)
  public func unlock(isConfined: Bool = false) {
    if isConfined { Builtin.initialize(_storage.lock, 0 as UInt32) } else { _runtimeUnlock(_storage.lock) }
    Builtin.fixLifetime(_storage)
  }

  @inline(__always)
  public func withLock<R: ~Copyable, E: Error>(_ body: (inout Value) throws(E) -> R) throws(E) -> R {
    lock()
    defer { unlock() }
    return try body(&_storage.value.pointee)
  }
}

/// The optimizer marks one of these when the value that holds it never reaches another thread.
public struct _SharingMarker: @unchecked Sendable {
  internal let _mark: Builtin.RawPointer

  @inline(__always) public init() { _mark = Builtin.sharingMarker() }

  @inline(__always) public var isConfined: Bool {
    let confined: Builtin.RawPointer = Builtin.bitcast((2 as Int)._value)
    return Bool(_value: Builtin.eq(_mark, confined))
  }
}

/// First in, first out.
public struct _Queue<Element> {
  internal var _slots: [Element?] = []
  internal var _head: Int = 0

  public init() {}
  public var count: Int { _slots.count &- _head }
  public var first: Element? { count == 0 ? nil : _slots[_head] }

  public mutating func append(_ element: __owned Element) {
    if _head > 32 && _head > count {
      _slots.removeFirst(_head)
      _head = 0
    }
    _slots.append(.some(element))
  }

  public mutating func popFirst() -> Element? {
    if count == 0 { return nil }
    var element: Element? = nil
    swap(&element, &_slots[_head])
    _head &+= 1
    return element
  }
}
