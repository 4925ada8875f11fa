public protocol RandomNumberGenerator {
  mutating func next() -> UInt64
}

extension RandomNumberGenerator {
  mutating func _nextBits<T: FixedWidthInteger>(_ type: T.Type) -> T {
    var result = T.zero
    var filled = 0
    while filled < T.bitWidth {
      let word: UInt64 = next()
      result |= T(truncatingIfNeeded: word)._shiftedLeft(UInt(bitPattern: filled))
      filled += 64
    }
    return result
  }

  public mutating func next<T: FixedWidthInteger & UnsignedInteger>() -> T { _nextBits(T.self) }

  /// Lemire's method: the high half of a full product, redrawn when the low half shows that it would be biased.
  public mutating func next<T: FixedWidthInteger & UnsignedInteger>(upperBound: T) -> T {
    Builtin.failIf((upperBound == T.zero)._value, "upperBound cannot be zero.")
    while true {
      let (high, low) = _nextBits(T.self).multipliedFullWidth(by: upperBound)
      let fraction = T(truncatingIfNeeded: low)
      if fraction >= upperBound || fraction >= (T.zero &- upperBound) % upperBound { return high }
    }
  }
}

@_semantics("leaf") @_extern(c, "apus_random") func _systemRandomWord() -> UInt64

public struct SystemRandomNumberGenerator: RandomNumberGenerator, Sendable {
  public init() {}
  public mutating func next() -> UInt64 { _systemRandomWord() }
}

extension Bool {
  public static func random<G: RandomNumberGenerator>(using generator: inout G) -> Bool {
    // A middle bit, since the lowest ones of simple generators are weak.
    generator._nextBits(UInt.self) & 0x20000 == UInt.zero
  }

  public static func random() -> Bool {
    var generator = SystemRandomNumberGenerator()
    return random(using: &generator)
  }
}

extension FixedWidthInteger {
  public static func random<G: RandomNumberGenerator>(in range: Range<Self>, using generator: inout G) -> Self {
    Builtin.failIf(range.isEmpty._value, "Can't get random value with an empty range")
    let width = Magnitude(truncatingIfNeeded: range.upperBound &- range.lowerBound)
    return range.lowerBound &+ Self(truncatingIfNeeded: generator.next(upperBound: width))
  }

  public static func random<G: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout G) -> Self {
    let width = Magnitude(truncatingIfNeeded: range.upperBound &- range.lowerBound)
    if width == Magnitude.max { return generator._nextBits(Self.self) }
    return range.lowerBound &+ Self(truncatingIfNeeded: generator.next(upperBound: width + 1))
  }

  public static func random(in range: Range<Self>) -> Self {
    var generator = SystemRandomNumberGenerator()
    return random(in: range, using: &generator)
  }

  public static func random(in range: ClosedRange<Self>) -> Self {
    var generator = SystemRandomNumberGenerator()
    return random(in: range, using: &generator)
  }
}

extension BinaryFloatingPoint where RawSignificand: FixedWidthInteger {
  /// How many evenly spaced values of `0..<1` a random draw chooses from. Zero stands for one more than the most.
  private static var _stepCount: RawSignificand { RawSignificand(_truncatingBits: 1) << (significandBitCount + 1) }

  private static func _interpolate(from lower: Self, to upper: Self, step: RawSignificand) -> Self {
    let width = upper - lower
    Builtin.failIf((!width.isFinite)._value, "There is no uniform distribution on an infinite range")
    let unit = Self(step) * (ulpOfOne / 2)
    return width * unit + lower
  }

  public static func random<G: RandomNumberGenerator>(in range: Range<Self>, using generator: inout G) -> Self {
    Builtin.failIf(range.isEmpty._value, "Can't get random value with an empty range")
    while true {
      let step = generator._nextBits(RawSignificand.self) & (_stepCount &- 1)
      let value = _interpolate(from: range.lowerBound, to: range.upperBound, step: step)
      if value < range.upperBound { return value }
    }
  }

  public static func random<G: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout G) -> Self {
    let step: RawSignificand = _stepCount == 0 ? generator.next() : generator.next(upperBound: _stepCount + 1)
    let isTop: Bool = _stepCount == 0 ? generator._nextBits(UInt8.self) & 1 == 1 && step == RawSignificand.max : step == _stepCount
    return isTop ? range.upperBound : _interpolate(from: range.lowerBound, to: range.upperBound, step: step)
  }

  public static func random(in range: Range<Self>) -> Self {
    var generator = SystemRandomNumberGenerator()
    return random(in: range, using: &generator)
  }

  public static func random(in range: ClosedRange<Self>) -> Self {
    var generator = SystemRandomNumberGenerator()
    return random(in: range, using: &generator)
  }
}

extension Collection {
  public func randomElement<G: RandomNumberGenerator>(using generator: inout G) -> Element? {
    if isEmpty { return nil }
    return self[index(startIndex, offsetBy: Int.random(in: 0..<count, using: &generator))]
  }

  public func randomElement() -> Element? {
    var generator = SystemRandomNumberGenerator()
    return randomElement(using: &generator)
  }
}

extension MutableCollection where Self: RandomAccessCollection {
  public mutating func shuffle<G: RandomNumberGenerator>(using generator: inout G) {
    var remaining = count
    var position = startIndex
    while remaining > 1 {
      swapAt(position, index(position, offsetBy: Int.random(in: 0..<remaining, using: &generator)))
      formIndex(after: &position)
      remaining -= 1
    }
  }

  public mutating func shuffle() {
    var generator = SystemRandomNumberGenerator()
    shuffle(using: &generator)
  }
}

extension Sequence {
  public func shuffled<G: RandomNumberGenerator>(using generator: inout G) -> [Element] {
    var result = _copyToArray()
    result.shuffle(using: &generator)
    return result
  }

  public func shuffled() -> [Element] {
    var generator = SystemRandomNumberGenerator()
    return shuffled(using: &generator)
  }
}
