// Underscored names that are not Swift's documented interface, but that published packages rely on.

@_transparent public func _specialize<T, U>(_ value: T, for type: U.Type) -> U? {
  guard Bool(_value: Builtin.isSameType(T.self, U.self)) else { return nil }
  let same: U = Builtin.bitcast(value)
  return .some(same)
}

public func _identityCast<T, U>(_ value: T, to type: U.Type) -> U { _specialize(value, for: type)! }
@_transparent public func _unsafeReferenceCast<T, U>(_ value: T, to type: U.Type) -> U { unsafeBitCast(value, to: type) }
@_transparent public func _unsafeUncheckedDowncast<T: AnyObject>(_ object: AnyObject, to type: T.Type) -> T { Builtin.bitcast(object) }
/// Every type moves bitwise.
@_transparent public func _isBitwiseTakable<T>(_ type: T.Type) -> Bool { true }
@_transparent public func _isPowerOf2(_ value: Int) -> Bool { value > 0 && value.nonzeroBitCount == 1 }

@_transparent public func _assumeNonNegative(_ value: Int) -> Int { Int(_value: Builtin.assumeNonNegative(value._value)) }
@_transparent public func _onFastPath() {}

@_unsafeNonescapableResult
public func _overrideLifetime<T: ~Copyable & ~Escapable, U: ~Copyable & ~Escapable>(_ dependent: consuming T, borrowing source: borrowing U) -> T { dependent }
@_unsafeNonescapableResult
public func _overrideLifetime<T: ~Copyable & ~Escapable, U: ~Copyable & ~Escapable>(_ dependent: consuming T, copying source: borrowing U) -> T { dependent }
@_unsafeNonescapableResult
public func _overrideLifetime<T: ~Copyable & ~Escapable, U: ~Copyable & ~Escapable>(_ dependent: consuming T, mutating source: inout U) -> T { dependent }

/// Stored properties begin after an object's two words of header.
public func _getUnsafePointerToStoredProperties(_ object: AnyObject) -> UnsafeMutableRawPointer {
  Unmanaged.passUnretained(object).toOpaque() + 2 * MemoryLayout<Int>.size
}

extension Sequence {
  public func _filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] { try filter(isIncluded) }
  public func _copyToContiguousArray() -> ContiguousArray<Element> { ContiguousArray(self) }

  public func _copyContents(initializing buffer: UnsafeMutableBufferPointer<Element>) -> (Iterator, Int) {
    let (rest, written) = buffer.initialize(from: self)
    return (rest, written)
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

extension Int128 {
  public init(_low low: UInt64, _high high: Int64) { self.init(_low: low._lowWord, high: high._lowWord) }
  public var _low: UInt64 { UInt64(truncatingIfNeeded: self) }
  public var _high: Int64 { Int64(truncatingIfNeeded: _shiftedRight(64)) }
}

extension UInt128 {
  public init(_low low: UInt64, _high high: UInt64) { self.init(bitPattern: Int128(_low: low._lowWord, high: high._lowWord)) }
  public var _low: UInt64 { UInt64(truncatingIfNeeded: self) }
  public var _high: UInt64 { UInt64(truncatingIfNeeded: _shiftedRight(64)) }
}

extension Duration {
  public init(_high high: Int64, low: UInt64) { self.init(attoseconds: Int128(_low: low, _high: high)) }
  public var _low: UInt64 { attoseconds._low }
  public var _high: Int64 { attoseconds._high }
}

extension String {
  public func _isIdentical(to other: String) -> Bool { _low == other._low && _high == other._high }
  public func _withNFCCodeUnits(_ body: (UInt8) throws -> Void) rethrows { try _nfcCodeUnits.forEach(body) }

  public var _nfcCodeUnits: [UInt8] {
    var normal = String()
    _runtimeAppendNormalized(Builtin.addressOf(&normal), _low, _object)
    return [UInt8](normal.utf8)
  }
}

extension Optional where Wrapped: ~Copyable {
  public consuming func _consumingUnsafelyUnwrap() -> Wrapped { self! }

  public consuming func _consumingMap<U: ~Copyable, Failure: Error>(_ transform: (consuming Wrapped) throws(Failure) -> U) throws(Failure) -> U? {
    guard let value = consume self else { return .none }
    return .some(try transform(value))
  }
}

extension Unmanaged {
  public func _withUnsafeGuaranteedRef<Result>(_ body: (Instance) throws -> Result) rethrows -> Result { try body(takeUnretainedValue()) }
}

public protocol CustomPlaygroundDisplayConvertible {
  var playgroundDescription: Any { get }
}
