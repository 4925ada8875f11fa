public protocol DurationProtocol: Comparable, AdditiveArithmetic, Sendable {
  static func * (lhs: Self, rhs: Int) -> Self
  static func / (lhs: Self, rhs: Int) -> Self
  static func / (lhs: Self, rhs: Self) -> Double
  static func *= (lhs: inout Self, rhs: Int)
  static func /= (lhs: inout Self, rhs: Int)
}

extension DurationProtocol {
  public static func *= (lhs: inout Self, rhs: Int) { lhs = lhs * rhs }
  public static func /= (lhs: inout Self, rhs: Int) { lhs = lhs / rhs }
}

public protocol InstantProtocol<Duration>: Comparable, Hashable, Sendable {
  associatedtype Duration: DurationProtocol

  func advanced(by duration: Duration) -> Self
  func duration(to other: Self) -> Duration
}

public struct Duration: DurationProtocol, Hashable, CustomStringConvertible {
  public let attoseconds: Int128

  private static var _second: Int128 { 1_000_000_000_000_000_000 }

  public init(attoseconds: Int128) { self.attoseconds = attoseconds }

  public init(secondsComponent: Int64, attosecondsComponent: Int64) {
    attoseconds = secondsComponent._saturated * Duration._second + attosecondsComponent._saturated
  }

  // The whole units are scaled exactly, and only the fraction is rounded.
  private init(_ amount: Double, of unit: Int128) {
    let whole = amount.rounded(.towardZero)
    let fraction: Double = (amount - whole) * Double(unit)
    attoseconds = Int128(whole) * unit + Int128(fraction.rounded())
  }

  public static var zero: Duration { Duration(attoseconds: 0) }
  public static func seconds<T: BinaryInteger>(_ count: T) -> Duration { Duration(attoseconds: Int128(count) * _second) }
  public static func milliseconds<T: BinaryInteger>(_ count: T) -> Duration { Duration(attoseconds: Int128(count) * 1_000_000_000_000_000) }
  public static func microseconds<T: BinaryInteger>(_ count: T) -> Duration { Duration(attoseconds: Int128(count) * 1_000_000_000_000) }
  public static func nanoseconds<T: BinaryInteger>(_ count: T) -> Duration { Duration(attoseconds: Int128(count) * 1_000_000_000) }
  public static func seconds(_ amount: Double) -> Duration { Duration(amount, of: _second) }
  public static func milliseconds(_ amount: Double) -> Duration { Duration(amount, of: 1_000_000_000_000_000) }
  public static func microseconds(_ amount: Double) -> Duration { Duration(amount, of: 1_000_000_000_000) }
  public static func nanoseconds(_ amount: Double) -> Duration { Duration(amount, of: 1_000_000_000) }

  public var components: (seconds: Int64, attoseconds: Int64) {
    (Int64(attoseconds / Duration._second), Int64(attoseconds % Duration._second))
  }

  private var _seconds: Double { Double(attoseconds) / 1e18 }
  public var description: String { "\(_seconds) seconds" }

  public static func < (lhs: Duration, rhs: Duration) -> Bool { lhs.attoseconds < rhs.attoseconds }
  public static func + (lhs: Duration, rhs: Duration) -> Duration { Duration(attoseconds: lhs.attoseconds + rhs.attoseconds) }
  public static func - (lhs: Duration, rhs: Duration) -> Duration { Duration(attoseconds: lhs.attoseconds - rhs.attoseconds) }
  public static func * <T: BinaryInteger>(lhs: Duration, rhs: T) -> Duration { Duration(attoseconds: lhs.attoseconds * Int128(rhs)) }
  public static func / <T: BinaryInteger>(lhs: Duration, rhs: T) -> Duration { Duration(attoseconds: lhs.attoseconds / Int128(rhs)) }
  public static func * (lhs: Duration, rhs: Double) -> Duration { Duration(Double(lhs.attoseconds) * rhs, of: 1) }
  public static func / (lhs: Duration, rhs: Double) -> Duration { Duration(Double(lhs.attoseconds) / rhs, of: 1) }
  public static func / (lhs: Duration, rhs: Duration) -> Double { Double(lhs.attoseconds) / Double(rhs.attoseconds) }
  public static func *= <T: BinaryInteger>(lhs: inout Duration, rhs: T) { lhs = lhs * rhs }
  public static func /= <T: BinaryInteger>(lhs: inout Duration, rhs: T) { lhs = lhs / rhs }
  public static func /= (lhs: inout Duration, rhs: Double) { lhs = lhs / rhs }
}
