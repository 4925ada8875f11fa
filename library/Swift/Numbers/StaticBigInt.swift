/// An integer literal as it was written, up to the 128 bits that the compiler gives to literals.
public struct StaticBigInt: _ExpressibleByBuiltinIntegerLiteral, ExpressibleByIntegerLiteral, CustomDebugStringConvertible, CustomReflectable {
  let _value: Builtin.IntLiteral

  public init(_builtinIntegerLiteral value: Builtin.IntLiteral) { _value = value }
  public init(integerLiteral value: StaticBigInt) { self = value }

  private var _integer: Int128 { Int128(_value: _value) }

  public var bitWidth: Int { 129 - (_integer._isNegative ? ~_integer : _integer).leadingZeroBitCount }
  public var debugDescription: String { "\(_integer._isNegative ? "-" : "+")0x\(String(_integer.magnitude, radix: 16, uppercase: true))" }
  public var customMirror: Mirror { Mirror(self, unlabeledChildren: EmptyCollection<Void>()) }
  public func signum() -> Int { Int(_integer.signum()) }

  public subscript(wordIndex: Int) -> UInt {
    _precondition(wordIndex >= 0, "Negative word index")
    return _integer._word(wordIndex)
  }
}
