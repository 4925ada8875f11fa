// Underscored names that are not Swift's documented interface, but that published packages rely on.

@_transparent public func _specialize<T, U>(_ value: T, for type: U.Type) -> U? {
  guard Bool(_value: Builtin.isSameType(T.self, U.self)) else { return nil }
  let same: U = Builtin.bitcast(value)
  return .some(same)
}

@_transparent public func _assumeNonNegative(_ value: Int) -> Int { Int(_value: Builtin.assumeNonNegative(value._value)) }
@_transparent public func _onFastPath() {}

public func _overrideLifetime<T: ~Copyable, U: ~Copyable>(_ dependent: consuming T, borrowing source: borrowing U) -> T { dependent }
public func _overrideLifetime<T: ~Copyable, U: ~Copyable>(_ dependent: consuming T, copying source: borrowing U) -> T { dependent }
public func _overrideLifetime<T: ~Copyable, U: ~Copyable>(_ dependent: consuming T, mutating source: inout U) -> T { dependent }

/// Stored properties begin after an object's two words of header.
public func _getUnsafePointerToStoredProperties(_ object: AnyObject) -> UnsafeMutableRawPointer {
  Unmanaged.passUnretained(object).toOpaque() + 2 * MemoryLayout<Int>.size
}

extension Sequence {
  public func _copyToContiguousArray() -> ContiguousArray<Element> { ContiguousArray(self) }

  public func _copyContents(initializing buffer: UnsafeMutableBufferPointer<Element>) -> (Iterator, Int) {
    let (rest, written) = buffer.initialize(from: self)
    return (rest, written)
  }
}

extension Hashable {
  public func _rawHashValue(seed: Int) -> Int {
    var hasher = Hasher()
    hasher.combine(seed)
    hash(into: &hasher)
    return hasher.finalize()
  }
}

extension BinaryInteger {
  public func _binaryLogarithm() -> Int {
    _precondition(self > Self.zero, "The logarithm of a number that is not positive")
    var top = words.count - 1
    while _word(top) == 0 { top -= 1 }
    return top * 64 + 63 - _word(top).leadingZeroBitCount
  }
}

extension Unmanaged {
  public func _withUnsafeGuaranteedRef<Result>(_ body: (Instance) throws -> Result) rethrows -> Result { try body(takeUnretainedValue()) }
}

public protocol CustomPlaygroundDisplayConvertible {
  var playgroundDescription: Any { get }
}
