prefix operator .!
infix operator .& : LogicalConjunctionPrecedence
infix operator .| : LogicalDisjunctionPrecedence
infix operator .^ : LogicalDisjunctionPrecedence
infix operator .&= : AssignmentPrecedence
infix operator .|= : AssignmentPrecedence
infix operator .^= : AssignmentPrecedence
infix operator .== : ComparisonPrecedence
infix operator .!= : ComparisonPrecedence
infix operator .< : ComparisonPrecedence
infix operator .<= : ComparisonPrecedence
infix operator .> : ComparisonPrecedence
infix operator .>= : ComparisonPrecedence

public protocol SIMDStorage {
  associatedtype Scalar: Decodable, Encodable, Hashable

  init()
  var scalarCount: Int { get }
  subscript(index: Int) -> Scalar { get set }
}

extension SIMDStorage {
  public static var scalarCount: Int { Self().scalarCount }
}

public protocol SIMD<Scalar>: SIMDStorage, Decodable, Encodable, Hashable, CustomStringConvertible, ExpressibleByArrayLiteral {
  associatedtype MaskStorage: SIMD where MaskStorage.Scalar: FixedWidthInteger & SignedInteger
}

extension SIMD {
  /// Every operation is a loop over a constant number of lanes, which LLVM turns into vector instructions.
  @inline(__always) init(_lanes lane: (Int) -> Scalar) {
    self.init()
    for i in indices { self[i] = lane(i) }
  }

  public init(repeating value: Scalar) { self.init(_lanes: { _ in value }) }
  public init(arrayLiteral scalars: Scalar...) { self.init(scalars) }

  public init<S: Sequence>(_ scalars: S) where S.Element == Scalar {
    self.init()
    var filled = 0
    for scalar in scalars {
      _precondition(filled < scalarCount, "Too many elements in sequence.")
      self[filled] = scalar
      filled += 1
    }
    _precondition(filled == scalarCount, "Not enough elements in sequence.")
  }

  public init(from decoder: any Decoder) throws {
    let scalars = try [Scalar](from: decoder)
    guard scalars.count == Self.scalarCount else {
      throw DecodingError._corrupted(at: decoder.codingPath, "Expected vector with \(Self.scalarCount) elements.")
    }
    self.init(scalars)
  }

  private var _scalars: [Scalar] { indices.map { self[$0] } }

  public var indices: Range<Int> { 0..<scalarCount }
  public var description: String { "\(Self.self)(\(_scalars.map { String(describing: $0) }.joined(separator: ", ")))" }
  public func encode(to encoder: any Encoder) throws { try _scalars._encodeElements(to: encoder) }
  public static func == (lhs: Self, rhs: Self) -> Bool { lhs.indices.allSatisfy { lhs[$0] == rhs[$0] } }

  public func hash(into hasher: inout Hasher) {
    for i in indices { hasher.combine(self[i]) }
  }

  public func replacing(with other: Self, where mask: SIMDMask<MaskStorage>) -> Self { Self(_lanes: { mask[$0] ? other[$0] : self[$0] }) }
  public func replacing(with other: Scalar, where mask: SIMDMask<MaskStorage>) -> Self { Self(_lanes: { mask[$0] ? other : self[$0] }) }
  public mutating func replace(with other: Self, where mask: SIMDMask<MaskStorage>) { self = replacing(with: other, where: mask) }
  public mutating func replace(with other: Scalar, where mask: SIMDMask<MaskStorage>) { self = replacing(with: other, where: mask) }

  @inline(__always) func _reduce(_ combine: (Scalar, Scalar) -> Scalar) -> Scalar {
    var result = self[0]
    for i in 1..<scalarCount { result = combine(result, self[i]) }
    return result
  }
}

public struct SIMDMask<Storage: SIMD>: SIMD, Sendable where Storage.Scalar: FixedWidthInteger & SignedInteger {
  public typealias Scalar = Bool
  public typealias MaskStorage = Storage
  public typealias ArrayLiteralElement = Bool

  var _storage: Storage

  public init() { _storage = Storage() }
  public var scalarCount: Int { _storage.scalarCount }

  public subscript(index: Int) -> Bool {
    get { _storage[index]._isNegative }
    set { _storage[index] = Storage.Scalar(truncatingIfNeeded: newValue ? -1 : 0) }
  }

  public static prefix func .! (mask: SIMDMask<Storage>) -> SIMDMask<Storage> { SIMDMask(_lanes: { !mask[$0] }) }
  public static func random() -> SIMDMask<Storage> { SIMDMask(_lanes: { _ in Bool.random() }) }

  public static func random<G: RandomNumberGenerator>(using generator: inout G) -> SIMDMask<Storage> {
    SIMDMask(_lanes: { _ in Bool.random(using: &generator) })
  }
}

public func any<Storage>(_ mask: SIMDMask<Storage>) -> Bool { mask._reduce { $0 || $1 } }
public func all<Storage>(_ mask: SIMDMask<Storage>) -> Bool { mask._reduce { $0 && $1 } }

public func pointwiseMin<T: SIMD>(_ a: T, _ b: T) -> T where T.Scalar: Comparable { T(_lanes: { min(a[$0], b[$0]) }) }
public func pointwiseMax<T: SIMD>(_ a: T, _ b: T) -> T where T.Scalar: Comparable { T(_lanes: { max(a[$0], b[$0]) }) }
public func pointwiseMin<T: SIMD>(_ a: T, _ b: T) -> T where T.Scalar: FloatingPoint { T(_lanes: { T.Scalar.minimum(a[$0], b[$0]) }) }
public func pointwiseMax<T: SIMD>(_ a: T, _ b: T) -> T where T.Scalar: FloatingPoint { T(_lanes: { T.Scalar.maximum(a[$0], b[$0]) }) }

extension SIMD where Scalar: FixedWidthInteger {
  public static var zero: Self { Self() }
  public static var one: Self { Self(repeating: 1) }
  public var leadingZeroBitCount: Self { Self(_lanes: { Scalar(self[$0].leadingZeroBitCount) }) }
  public var trailingZeroBitCount: Self { Self(_lanes: { Scalar(self[$0].trailingZeroBitCount) }) }
  public var nonzeroBitCount: Self { Self(_lanes: { Scalar(self[$0].nonzeroBitCount) }) }
  public func wrappedSum() -> Scalar { _reduce { $0 &+ $1 } }
  public static prefix func ~ (operand: Self) -> Self { Self(_lanes: { ~operand[$0] }) }
}

extension SIMD where Scalar: FloatingPoint {
  public static var zero: Self { Self() }
  public static var one: Self { Self(repeating: 1) }
  public func sum() -> Scalar { _reduce { $0 + $1 } }
  public static prefix func - (operand: Self) -> Self { Self(_lanes: { -operand[$0] }) }
  public func squareRoot() -> Self { Self(_lanes: { self[$0].squareRoot() }) }
  public func rounded(_ rule: FloatingPointRoundingRule) -> Self { Self(_lanes: { self[$0].rounded(rule) }) }
  public mutating func formSquareRoot() { self = squareRoot() }
  public mutating func round(_ rule: FloatingPointRoundingRule) { self = rounded(rule) }
}
