@_semantics("leaf") @_extern(c, "apus_allocate") func _allocateMemory(_ size: Int, _ alignment: Int) -> Builtin.RawPointer
@_semantics("leaf") @_extern(c, "apus_deallocate") func _deallocateMemory(_ pointer: Builtin.RawPointer)

/// What the four pointer types have in common. A raw pointer counts in bytes.
public protocol _Pointer: Hashable, Strideable, CustomDebugStringConvertible, CustomReflectable, BitwiseCopyable
where Stride == Int {
  associatedtype Pointee: ~Copyable

  init(_rawValue: Builtin.RawPointer)
  var _rawValue: Builtin.RawPointer { get }
}

extension _Pointer {
  public typealias Distance = Int

  @_transparent var _address: UInt { Builtin.bitcast(_rawValue) }

  /// An offset that is known to stay within the allocation.
  @_transparent func _moved(_ count: Int) -> Self {
    Self(_rawValue: Builtin.advance(_rawValue, Builtin.mul(count._value, Builtin.strideOf(Pointee.self))))
  }

  public init(_ other: OpaquePointer) { self.init(_rawValue: other._rawValue) }
  public init(_ other: Self) { self = other }

  public init?(_ other: OpaquePointer?) {
    guard let other else { return nil }
    self.init(_rawValue: other._rawValue)
  }

  public init?(_ other: Self?) {
    guard let other else { return nil }
    self = other
  }

  public init?(bitPattern: UInt) {
    if bitPattern == UInt.zero { return nil }
    self.init(_rawValue: Builtin.bitcast(bitPattern))
  }

  public init?(bitPattern: Int) { self.init(bitPattern: UInt(bitPattern: bitPattern)) }

  @_transparent public func advanced(by n: Int) -> Self { _moved(n) }
  public func successor() -> Self { _moved(1) }
  public func predecessor() -> Self { _moved(-1) }
  public func distance(to end: Self) -> Int { Int(bitPattern: end._address &- _address) / MemoryLayout<Pointee>.stride }
  public func hash(into hasher: inout Hasher) { _address.hash(into: &hasher) }
  public var debugDescription: String { _describeAddress(_address) }
  public var customMirror: Mirror { Mirror(self, children: ["pointerValue": UInt64(_address)]) }

  @_transparent public static func == (lhs: Self, rhs: Self) -> Bool { Bool(_value: Builtin.eq(lhs._rawValue, rhs._rawValue)) }
  @_disfavoredOverload public static func == (lhs: Self, rhs: some _Pointer) -> Bool { lhs._address == rhs._address }
  @_disfavoredOverload public static func != (lhs: Self, rhs: some _Pointer) -> Bool { lhs._address != rhs._address }
  @_disfavoredOverload public static func < (lhs: Self, rhs: some _Pointer) -> Bool { lhs._address < rhs._address }
  @_disfavoredOverload public static func <= (lhs: Self, rhs: some _Pointer) -> Bool { lhs._address <= rhs._address }
  @_disfavoredOverload public static func > (lhs: Self, rhs: some _Pointer) -> Bool { lhs._address > rhs._address }
  @_disfavoredOverload public static func >= (lhs: Self, rhs: some _Pointer) -> Bool { lhs._address >= rhs._address }
  @_transparent public static func < (lhs: Self, rhs: Self) -> Bool { Bool(_value: Builtin.ult(lhs._rawValue, rhs._rawValue)) }
  @_transparent public static func + (lhs: Self, rhs: Int) -> Self { lhs._moved(rhs) }
  @_transparent public static func + (lhs: Int, rhs: Self) -> Self { rhs._moved(lhs) }
  @_transparent public static func - (lhs: Self, rhs: Int) -> Self { lhs._moved(0 &- rhs) }
  @_transparent public static func - (lhs: Self, rhs: Self) -> Int { rhs.distance(to: lhs) }
  @_transparent public static func += (lhs: inout Self, rhs: Int) { lhs = lhs._moved(rhs) }
  @_transparent public static func -= (lhs: inout Self, rhs: Int) { lhs = lhs._moved(0 &- rhs) }
}

public struct UnsafePointer<Pointee: ~Copyable>: _Pointer {
  public typealias Stride = Int

  public let _rawValue: Builtin.RawPointer

  @_transparent public init(_rawValue: Builtin.RawPointer) { self._rawValue = _rawValue }
  @_transparent public init(_ other: UnsafeMutablePointer<Pointee>) { _rawValue = other._rawValue }

  public init?(_ other: UnsafeMutablePointer<Pointee>?) {
    guard let other else { return nil }
    _rawValue = other._rawValue
  }

  public var pointee: Pointee {
    @_transparent unsafeAddress { self }
  }

  public subscript(i: Int) -> Pointee {
    @_transparent unsafeAddress { _moved(i) }
  }

  public func deallocate() { _deallocateMemory(_rawValue) }

  public func withMemoryRebound<T: ~Copyable, Result: ~Copyable, Failure: Error>(
    to type: T.Type, capacity count: Int, _ body: (UnsafePointer<T>) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    try body(UnsafePointer<T>(_rawValue: _rawValue))
  }
}

public struct UnsafeMutablePointer<Pointee: ~Copyable>: _Pointer {
  public typealias Stride = Int

  public let _rawValue: Builtin.RawPointer

  @_transparent public init(_rawValue: Builtin.RawPointer) { self._rawValue = _rawValue }
  @_transparent public init(mutating other: UnsafePointer<Pointee>) { _rawValue = other._rawValue }

  public init?(mutating other: UnsafePointer<Pointee>?) {
    guard let other else { return nil }
    _rawValue = other._rawValue
  }

  public static func allocate(capacity count: Int) -> UnsafeMutablePointer<Pointee> {
    _precondition(count >= 0, "Can't allocate a negative number of elements")
    return UnsafeMutablePointer(_rawValue: _allocateMemory(count * MemoryLayout<Pointee>.stride, MemoryLayout<Pointee>.alignment))
  }

  public func deallocate() { _deallocateMemory(_rawValue) }

  public var pointee: Pointee {
    @_transparent unsafeAddress { UnsafePointer<Pointee>(_rawValue: _rawValue) }
    @_transparent nonmutating unsafeMutableAddress { self }
  }

  public subscript(i: Int) -> Pointee {
    @_transparent unsafeAddress { UnsafePointer<Pointee>(_rawValue: _moved(i)._rawValue) }
    @_transparent nonmutating unsafeMutableAddress { _moved(i) }
  }

  @_transparent public func initialize(to value: consuming Pointee) { Builtin.initialize(_rawValue, value) }
  @_transparent public func move() -> Pointee { Builtin.take(_rawValue) }

  /// Leaves two images of one value, of which only one may be used afterwards.
  @_transparent func _copyBits(from source: UnsafeMutablePointer<Pointee>) { initialize(to: source.move()) }

  @inline(__always) func _exchange(with other: UnsafeMutablePointer<Pointee>) {
    let saved = move()
    _copyBits(from: other)
    other.initialize(to: saved)
  }

  static func _bytes(_ count: Int) -> Builtin.Word {
    _precondition(count >= 0, "Count must not be negative")
    return (count &* MemoryLayout<Pointee>.stride)._value
  }

  public func moveInitialize(from source: UnsafeMutablePointer<Pointee>, count: Int) {
    Builtin.memmove(_rawValue, source._rawValue, Self._bytes(count))
  }

  public func moveUpdate(from source: UnsafeMutablePointer<Pointee>, count: Int) {
    deinitialize(count: count)
    moveInitialize(from: source, count: count)
  }

  @discardableResult public func deinitialize(count: Int) -> UnsafeMutableRawPointer {
    if !_isPOD(Pointee.self) {
      for i in 0..<count { _ = _moved(i).move() }
    }
    return UnsafeMutableRawPointer(_rawValue: _rawValue)
  }

  public func withMemoryRebound<T: ~Copyable, Result: ~Copyable, Failure: Error>(
    to type: T.Type, capacity count: Int, _ body: (UnsafeMutablePointer<T>) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    try body(UnsafeMutablePointer<T>(_rawValue: _rawValue))
  }
}

extension UnsafeMutablePointer {
  public func initialize(repeating repeatedValue: Pointee, count: Int) {
    for i in 0..<count { _moved(i).initialize(to: repeatedValue) }
  }

  public func initialize(from source: UnsafePointer<Pointee>, count: Int) {
    if _isPOD(Pointee.self) { return Builtin.memcpy(_rawValue, source._rawValue, Self._bytes(count)) }
    for i in 0..<count { _moved(i).initialize(to: source[i]) }
  }

  /// Copies a sequence in bulk, if it turns out to be `count` elements in a row.
  func _initialize<S: Sequence>(fromContiguous source: S, count: Int) -> Bool where S.Element == Pointee {
    let copied: Bool? = source.withContiguousStorageIfAvailable { (buffer: UnsafeBufferPointer<Pointee>) -> Bool in
      guard buffer.count == count, let start = buffer.baseAddress else { return false }
      initialize(from: start, count: count)
      return true
    }
    return copied ?? false
  }

  func _initialize<C: Collection>(from source: C, count: Int) where C.Element == Pointee {
    if _initialize(fromContiguous: source, count: count) { return }
    var iterator = source.makeIterator()
    for i in 0..<count {
      guard let element = iterator.next() else { _preconditionFailure("A collection has fewer elements than its count") }
      _moved(i).initialize(to: element)
    }
  }

  public func update(repeating repeatedValue: Pointee, count: Int) {
    for i in 0..<count { self[i] = repeatedValue }
  }

  public func update(from source: UnsafePointer<Pointee>, count: Int) {
    if _isPOD(Pointee.self) { return Builtin.memmove(_rawValue, source._rawValue, Self._bytes(count)) }
    let isBackwards = source._address < _address
    for step in 0..<count {
      let i: Int = isBackwards ? count &- 1 &- step : step
      self[i] = source[i]
    }
  }
}

public struct OpaquePointer: Hashable, CustomDebugStringConvertible {
  let _rawValue: Builtin.RawPointer

  public init<P: _Pointer>(_ pointer: P) { _rawValue = pointer._rawValue }

  public init?<P: _Pointer>(_ pointer: P?) {
    guard let pointer else { return nil }
    _rawValue = pointer._rawValue
  }

  public init?(bitPattern: Int) { self.init(UnsafeRawPointer(bitPattern: bitPattern)) }
  public init?(bitPattern: UInt) { self.init(UnsafeRawPointer(bitPattern: bitPattern)) }

  public static func == (lhs: OpaquePointer, rhs: OpaquePointer) -> Bool { Bool(_value: Builtin.eq(lhs._rawValue, rhs._rawValue)) }
  public func hash(into hasher: inout Hasher) { UInt(bitPattern: self).hash(into: &hasher) }
  public var debugDescription: String { _describeAddress(UInt(bitPattern: self)) }
}

extension UInt {
  public init<P: _Pointer>(bitPattern pointer: P?) { self = Builtin.bitcast(pointer) }
  public init(bitPattern pointer: OpaquePointer?) { self = Builtin.bitcast(pointer) }
}

extension Int {
  public init<P: _Pointer>(bitPattern pointer: P?) { self = Builtin.bitcast(pointer) }
  public init(bitPattern pointer: OpaquePointer?) { self = Builtin.bitcast(pointer) }
}

public func withUnsafeMutablePointer<T: ~Copyable, Result: ~Copyable, Failure: Error>(
  to value: inout T, _ body: (UnsafeMutablePointer<T>) throws(Failure) -> Result
) throws(Failure) -> Result {
  try body(UnsafeMutablePointer<T>(_rawValue: Builtin.addressOf(&value)))
}

public func withUnsafePointer<T: ~Copyable, Result: ~Copyable, Failure: Error>(to value: inout T, _ body: (UnsafePointer<T>) throws(Failure) -> Result) throws(Failure) -> Result {
  try body(UnsafePointer<T>(_rawValue: Builtin.addressOf(&value)))
}

public func withUnsafePointer<T, Result: ~Copyable, Failure: Error>(to value: T, _ body: (UnsafePointer<T>) throws(Failure) -> Result) throws(Failure) -> Result {
  var copy = value
  return try withUnsafePointer(to: &copy, body)
}
