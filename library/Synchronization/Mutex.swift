/// A value that one thread at a time may use.
public struct Mutex<Value: ~Copyable>: ~Copyable, @unchecked Sendable {
  internal let _guarded: _Guarded<Value>
  internal let _sharing = _SharingMarker()

  @inline(__always) public init(_ initialValue: consuming sending Value) { _guarded = _Guarded<Value>(initialValue) }

  @inline(__always)
  public borrowing func withLock<Result: ~Copyable, E: Error>(
    _ body: (inout sending Value) throws(E) -> sending Result
  ) throws(E) -> sending Result {
    _unsafeLock()
    defer { _unsafeUnlock() }
    return try _guarded.withoutLock { (value: UnsafeMutablePointer<Value>) throws(E) -> Result in try body(&value.pointee) }
  }

  public borrowing func withLockIfAvailable<Result: ~Copyable, E: Error>(
    _ body: (inout sending Value) throws(E) -> sending Result
  ) throws(E) -> sending Result? {
    if !_unsafeTryLock() { return nil }
    defer { _unsafeUnlock() }
    return .some(try _guarded.withoutLock { (value: UnsafeMutablePointer<Value>) throws(E) -> Result in try body(&value.pointee) })
  }

  public borrowing func _unsafeTryLock() -> Bool { _guarded.tryLock(isConfined: _sharing.isConfined) }
  @inline(__always) public borrowing func _unsafeLock() { _guarded.lock(isConfined: _sharing.isConfined) }
  @inline(__always) public borrowing func _unsafeUnlock() { _guarded.unlock(isConfined: _sharing.isConfined) }
}
