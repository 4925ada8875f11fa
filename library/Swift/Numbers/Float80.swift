// What Float80 does not share with the IEEE formats: it stores its leading bit, and only C's library converts it to text.

@_extern(c, "strfroml") func _formatExtended(_ text: Builtin.RawPointer, _ size: Int, _ format: UnsafePointer<CChar>, _ value: Float80) -> Int32
@_extern(c, "strtold_l") func _parseExtended(_ text: UnsafePointer<CChar>, _ end: Builtin.RawPointer, _ locale: OpaquePointer) -> Float80
@_extern(c, "newlocale") func _newLocale(_ categories: Int32, _ name: UnsafePointer<CChar>, _ base: OpaquePointer?) -> OpaquePointer
@_semantics("leaf") @_extern(c, "apus_string_append_decimal")
func _runtimeAppendDecimal(_ target: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject, _ isLarge: Bool)

extension Float80 {
  /// From 79 bits laid out as an IEEE format's would be.
  @inline(__always) init(bitPattern: UInt128) {
    let top = bitPattern._shiftedRight(63)._lowWord
    let leading: UInt = top & 0x7FFF == 0 ? 0 : 0x8000_0000_0000_0000
    _value = Builtin.bitcast(Int128(_low: bitPattern._lowWord & 0x7FFF_FFFF_FFFF_FFFF | leading, high: top)._value)
  }

  @inline(__always) private var _stored: UInt128 { UInt128(_value: Builtin.bitcast(_value)) }
  @inline(__always) var bitPattern: UInt128 { UInt128(_stored._high & 0xFFFF)._shiftedLeft(63) | _stored & 0x7FFF_FFFF_FFFF_FFFF }
  public var isCanonical: Bool { (_stored._low >> 63 == 0) == (_stored._high & 0x7FFF == 0) }

  /// A literal that no `Double` holds exactly.
  public init(_literalDigits digits: StaticString) { self = Float80(digits.description)! }
}

extension Float80: LosslessStringConvertible, CustomDebugStringConvertible, TextOutputStreamable, CustomReflectable {
  /// The "C" locale, whatever the program has chosen.
  private static let _locale: OpaquePointer = _newLocale(0, "C", nil)

  public init?<S: StringProtocol>(_ text: S) {
    guard let first = text.utf8.first, first > 32 else { return nil }
    let unsigned = text.dropFirst(first == 43 || first == 45 ? 1 : 0)
    if unsigned.prefix(4).lowercased() == "snan" {
      guard let quiet = Float80(unsigned.dropFirst()) else { return nil }
      let signaling = Float80(nan: quiet.significandBitPattern & 0x1FFF_FFFF_FFFF_FFFF, signaling: true)
      self = first == 45 ? -signaling : signaling
      return
    }
    let parsed: Float80? = text.withCString { (start: UnsafePointer<CChar>) -> Float80? in
      var end = start
      let value = _parseExtended(start, Builtin.addressOf(&end), Float80._locale)
      return end - start == text.utf8.count ? value : nil
    }
    guard let value = parsed else { return nil }
    self = value
  }

  public var description: String { isNaN ? "nan" : debugDescription }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(debugDescription) }
  public var customMirror: Mirror { Mirror(_type: Self.self) }

  public var debugDescription: String {
    var text: String = sign == FloatingPointSign.minus ? "-" : ""
    if isNaN {
      let payload: UInt64 = significandBitPattern & 0x3FFF_FFFF_FFFF_FFFF
      return text + (isSignalingNaN ? "snan" : "nan") + (payload == 0 ? "" : "(0x\(String(payload, radix: 16)))")
    }
    if isInfinite || isZero { return text + (isZero ? "0.0" : "inf") }
    let shortest = magnitude._shortestDecimal
    _runtimeAppendDecimal(Builtin.addressOf(&text), shortest._low, shortest._object, magnitude > Float80(0x1p64 as Double))
    return text
  }

  /// The fewest digits that read back as this positive value, with an exponent. Twenty-one always do.
  private var _shortestDecimal: String {
    var places = 0
    while true {
      let rounded = String(unsafeUninitializedCapacity: 64) { (room: UnsafeMutableBufferPointer<UInt8>) -> Int in
        Int(_formatExtended(room._first._rawValue, room.count, "%.\(places)e", self))
      }
      let parts = rounded.split(separator: "e")
      let digits = UInt128(parts[0].filter { (character: Character) -> Bool in character.isNumber })!
      // At a power of two, the nearer neighbor may miss where the one above does not.
      for candidate in digits...digits + 1 {
        let decimal = "\(candidate)e\(Int(parts[1])! - places)"
        if Float80(decimal) == self { return decimal }
      }
      places += 1
    }
  }
}

extension Float80: CVarArg {
  public var _cVarArgEncoding: [Int] { [Int(truncatingIfNeeded: _stored._low), Int(truncatingIfNeeded: _stored._high)] }
}
