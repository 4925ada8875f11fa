/// Random for each process, unless SWIFT_DETERMINISTIC_HASHING is set.
@_semantics("leaf") @_extern(c, "apus_hash_seed") internal func _runtimeHashSeed() -> UInt64
@_semantics("leaf") @_extern(c, "apus_hash_bytes")
internal func _runtimeHashBytes(_ bytes: UnsafeRawPointer?, _ count: Int, _ state: UInt64, _ key: UInt64) -> UInt64

public protocol Hashable: Equatable {
  func hash(into hasher: inout Hasher)
  func _rawHashValue(seed: Int) -> Int
}

extension Hashable {
  /// A table gives a secret seed. Others give zero, and get the process's.
  @inline(__always)
  public func _rawHashValue(seed: Int) -> Int {
    var hasher = Hasher(_seed: seed == 0 ? _runtimeHashSeed() : UInt64(_value: seed._value))
    hash(into: &hasher)
    return hasher.finalize()
  }

  public var hashValue: Int {
    var hasher = Hasher()
    hash(into: &hasher)
    return hasher.finalize()
  }
}

/// Both halves of the full product, mixed.
@inline(__always)
internal func _foldedProduct(_ a: UInt64, _ b: UInt64) -> UInt64 {
  let wideA: Builtin.Int128 = Builtin.zext(a._value)
  let wideB: Builtin.Int128 = Builtin.zext(b._value)
  let half: UInt64 = 64
  let shift: Builtin.Int128 = Builtin.zext(half._value)
  let product: Builtin.Int128 = Builtin.mul(wideA, wideB)
  let folded: Builtin.Int64 = Builtin.zext(Builtin.xor(product, Builtin.lshr(product, shift)))
  return UInt64(_value: folded)
}

/// A keyed hash of one multiplication for each word. It is not cryptographic, but both factors are secret.
public struct Hasher: Sendable {
  internal var _state: UInt64
  internal var _key: UInt64

  public init() { self.init(_seed: _runtimeHashSeed()) }

  @inline(__always)
  internal init(_seed seed: UInt64) {
    _state = seed
    _key = seed.byteSwapped | 0x4000_0000_0000_0001
  }

  @inline(__always) public mutating func _combine(_ word: UInt64) { _state = _foldedProduct(_state ^ word, _key) }

  @inline(__always)
  internal mutating func _combine(_ first: UInt64, _ second: UInt64) { _state = _foldedProduct(_state ^ first, _key ^ second) }

  @inline(__always) public mutating func combine<H: Hashable>(_ value: H) { value.hash(into: &self) }

  public mutating func combine(bytes: UnsafeRawBufferPointer) {
    _state = _runtimeHashBytes(bytes.baseAddress, bytes.count, _state, _key)
  }

  @inline(__always) public func finalize() -> Int { Int(_value: _foldedProduct(_state, 0x9E37_79B9_7F4A_7C15)._value) }
}
