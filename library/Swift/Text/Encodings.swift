public protocol _UnicodeEncoding {
  associatedtype CodeUnit: UnsignedInteger, FixedWidthInteger
  associatedtype EncodedScalar: BidirectionalCollection where EncodedScalar.Element == CodeUnit
  associatedtype ForwardParser: _UnicodeParser where ForwardParser.Encoding == Self
  associatedtype ReverseParser: _UnicodeParser where ReverseParser.Encoding == Self

  static var encodedReplacementCharacter: EncodedScalar { get }
  static func decode(_ content: EncodedScalar) -> Unicode.Scalar
  static func encode(_ content: Unicode.Scalar) -> EncodedScalar?
  /// Reads one scalar. A unit that turns out to start the next is left in `pending`.
  static func _read<I: IteratorProtocol>(_ input: inout I, _ pending: inout CodeUnit?) -> UnicodeDecodingResult
  where I.Element == CodeUnit
}

public protocol UnicodeCodec: _UnicodeEncoding {
  init()
  mutating func decode<I: IteratorProtocol>(_ input: inout I) -> UnicodeDecodingResult where I.Element == CodeUnit
  static func encode(_ input: Unicode.Scalar, into processCodeUnit: (CodeUnit) -> Void)
}

public enum UnicodeDecodingResult: Equatable, Sendable {
  case scalarValue(Unicode.Scalar)
  case emptyInput
  case error
}

extension _UnicodeEncoding {
  public static var encodedReplacementCharacter: EncodedScalar {
    encode(Unicode.Scalar(_unchecked: 0xFFFD)) ?? encode(Unicode.Scalar(_unchecked: 0x1A))!
  }

  public static func transcode<From: _UnicodeEncoding>(_ content: From.EncodedScalar, from encoding: From.Type) -> EncodedScalar? {
    encode(From.decode(content))
  }

  internal static func _next<I: IteratorProtocol>(_ input: inout I, _ pending: inout CodeUnit?) -> CodeUnit?
  where I.Element == CodeUnit {
    guard let unit = pending else { return input.next() }
    pending = nil
    return unit
  }
}

extension UnicodeCodec {
  public static func encode(_ input: Unicode.Scalar, into processCodeUnit: (CodeUnit) -> Void) {
    for unit in encode(input)! { processCodeUnit(unit) }
  }
}

public typealias UTF8 = Unicode.UTF8
public typealias UTF16 = Unicode.UTF16
public typealias UTF32 = Unicode.UTF32

extension Unicode {
  public typealias Encoding = _UnicodeEncoding

  public struct UTF8: UnicodeCodec, Sendable {
    public typealias CodeUnit = UInt8
    public typealias EncodedScalar = Unicode.Scalar.UTF8View
    internal var _pending: UInt8?

    public init() { _pending = nil }
    public static func isASCII(_ unit: UInt8) -> Bool { unit < 0x80 }
    @_transparent public static func isContinuation(_ unit: UInt8) -> Bool { unit & 0xC0 == 0x80 }
    public static func decode(_ content: EncodedScalar) -> Unicode.Scalar { content._scalar }
    public static func encode(_ content: Unicode.Scalar) -> EncodedScalar? { content.utf8 }

    @inline(__always)
    public static func width(_ scalar: Unicode.Scalar) -> Int {
      if scalar.value < 0x80 { return 1 }
      if scalar.value < 0x800 { return 2 }
      return scalar.value < 0x1_0000 ? 3 : 4
    }

    public mutating func decode<I: IteratorProtocol>(_ input: inout I) -> UnicodeDecodingResult where I.Element == UInt8 {
      UTF8._read(&input, &_pending)
    }

    public static func _read<I: IteratorProtocol>(_ input: inout I, _ pending: inout UInt8?) -> UnicodeDecodingResult
    where I.Element == UInt8 {
      guard let lead = _next(&input, &pending) else { return .emptyInput }
      if lead < 0x80 { return .scalarValue(Unicode.Scalar(lead)) }
      if lead < 0xC2 || lead > 0xF4 { return .error }
      var remaining: Int = (~lead).leadingZeroBitCount &- 1
      var value = UInt32(truncatingIfNeeded: lead) & (0x3F &>> UInt32(truncatingIfNeeded: remaining))
      // The second byte's range excludes overlong forms, surrogates and values past the last plane.
      var lowest: UInt8 = lead == 0xE0 ? 0xA0 : (lead == 0xF0 ? 0x90 : 0x80)
      var highest: UInt8 = lead == 0xED ? 0x9F : (lead == 0xF4 ? 0x8F : 0xBF)
      while remaining > 0 {
        guard let unit = input.next() else { return .error }
        if unit < lowest || unit > highest {
          pending = unit
          return .error
        }
        value = (value &<< 6) | UInt32(truncatingIfNeeded: unit & 0x3F)
        lowest = 0x80
        highest = 0xBF
        remaining &-= 1
      }
      return .scalarValue(Unicode.Scalar(_unchecked: value))
    }
  }

  public struct UTF16: UnicodeCodec, Sendable {
    public typealias CodeUnit = UInt16
    public typealias EncodedScalar = Unicode.Scalar.UTF16View
    internal var _pending: UInt16?

    public init() { _pending = nil }
    public static func isASCII(_ unit: UInt16) -> Bool { unit < 0x80 }
    public static func isSurrogate(_ unit: UInt16) -> Bool { unit & 0xF800 == 0xD800 }
    public static func isLeadSurrogate(_ unit: UInt16) -> Bool { unit & 0xFC00 == 0xD800 }
    public static func isTrailSurrogate(_ unit: UInt16) -> Bool { unit & 0xFC00 == 0xDC00 }
    public static func width(_ scalar: Unicode.Scalar) -> Int { scalar.value <= 0xFFFF ? 1 : 2 }
    public static func decode(_ content: EncodedScalar) -> Unicode.Scalar { content._scalar }
    public static func encode(_ content: Unicode.Scalar) -> EncodedScalar? { content.utf16 }

    public static func transcodedLength<Input: IteratorProtocol, From: _UnicodeEncoding>(
      of input: Input, decodedAs sourceEncoding: From.Type, repairingIllFormedSequences: Bool
    ) -> (count: Int, isASCII: Bool)? where From.CodeUnit == Input.Element {
      var count = 0
      var bits: UInt16 = 0
      let hadError = Swift.transcode(input, from: From.self, to: UTF16.self, stoppingOnError: !repairingIllFormedSequences) { (unit: UInt16) -> Void in
        count += 1
        bits |= unit
      }
      return hadError && !repairingIllFormedSequences ? nil : (count: count, isASCII: bits < 0x80)
    }

    public static func leadSurrogate(_ scalar: Unicode.Scalar) -> UInt16 {
      _precondition(scalar.value > 0xFFFF, "The scalar has no surrogate pair")
      return UInt16(truncatingIfNeeded: 0xD7C0 &+ (scalar.value &>> 10))
    }

    public static func trailSurrogate(_ scalar: Unicode.Scalar) -> UInt16 {
      _precondition(scalar.value > 0xFFFF, "The scalar has no surrogate pair")
      return UInt16(truncatingIfNeeded: 0xDC00 | (scalar.value & 0x3FF))
    }

    public mutating func decode<I: IteratorProtocol>(_ input: inout I) -> UnicodeDecodingResult where I.Element == UInt16 {
      UTF16._read(&input, &_pending)
    }

    public static func _read<I: IteratorProtocol>(_ input: inout I, _ pending: inout UInt16?) -> UnicodeDecodingResult
    where I.Element == UInt16 {
      guard let lead = _next(&input, &pending) else { return .emptyInput }
      let first = UInt32(truncatingIfNeeded: lead)
      if !isSurrogate(lead) { return .scalarValue(Unicode.Scalar(_unchecked: first)) }
      guard isLeadSurrogate(lead), let trail = input.next() else { return .error }
      if !isTrailSurrogate(trail) {
        pending = trail
        return .error
      }
      return .scalarValue(Unicode.Scalar(_unchecked: ((first &- 0xD7C0) &<< 10) | UInt32(truncatingIfNeeded: trail & 0x3FF)))
    }
  }

  public struct UTF32: UnicodeCodec, Hashable, Sendable {
    public typealias CodeUnit = UInt32
    public typealias EncodedScalar = CollectionOfOne<UInt32>

    public init() {}
    public static func isASCII(_ unit: UInt32) -> Bool { unit < 0x80 }
    public static func decode(_ content: EncodedScalar) -> Unicode.Scalar { Unicode.Scalar(_unchecked: content[0]) }
    public static func encode(_ content: Unicode.Scalar) -> EncodedScalar? { CollectionOfOne<UInt32>(content.value) }

    public mutating func decode<I: IteratorProtocol>(_ input: inout I) -> UnicodeDecodingResult where I.Element == UInt32 {
      var pending: UInt32? = nil
      return UTF32._read(&input, &pending)
    }

    public static func _read<I: IteratorProtocol>(_ input: inout I, _ pending: inout UInt32?) -> UnicodeDecodingResult
    where I.Element == UInt32 {
      guard let unit = input.next() else { return .emptyInput }
      guard let scalar = Unicode.Scalar(unit) else { return .error }
      return .scalarValue(scalar)
    }
  }

  public enum ASCII: _UnicodeEncoding {
    public typealias CodeUnit = UInt8
    public typealias EncodedScalar = CollectionOfOne<UInt8>

    public static func isASCII(_ unit: UInt8) -> Bool { unit < 0x80 }
    public static func decode(_ content: EncodedScalar) -> Unicode.Scalar { Unicode.Scalar(content[0]) }

    public static func encode(_ content: Unicode.Scalar) -> EncodedScalar? {
      content.isASCII ? CollectionOfOne<UInt8>(UInt8(ascii: content)) : nil
    }

    public static func _read<I: IteratorProtocol>(_ input: inout I, _ pending: inout UInt8?) -> UnicodeDecodingResult
    where I.Element == UInt8 {
      guard let unit = input.next() else { return .emptyInput }
      if unit >= 0x80 { return .error }
      return .scalarValue(Unicode.Scalar(unit))
    }
  }
}

/// Returns whether the input held an error.
public func transcode<Input: IteratorProtocol, From: _UnicodeEncoding, To: _UnicodeEncoding>(
  _ input: Input, from inputEncoding: From.Type, to outputEncoding: To.Type, stoppingOnError stopOnError: Bool,
  into processCodeUnit: (To.CodeUnit) -> Void
) -> Bool where From.CodeUnit == Input.Element {
  var input = input
  var pending: From.CodeUnit? = nil
  var hadError = false
  while true {
    var encoded: To.EncodedScalar? = nil
    switch From._read(&input, &pending) {
    case .scalarValue(let scalar): encoded = To.encode(scalar)
    case .emptyInput: return hadError
    case .error:
      if stopOnError { return true }
      hadError = true
    }
    for unit in encoded ?? To.encodedReplacementCharacter { processCodeUnit(unit) }
  }
}
