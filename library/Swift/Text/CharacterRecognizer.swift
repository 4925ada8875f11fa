extension Unicode {
  /// Finds the boundaries of characters in text that arrives a scalar at a time.
  public struct _CharacterRecognizer: Equatable, CustomStringConvertible, Sendable {
    /// As much of the current character as the rules can look back at: its last base, then each of its extenders once.
    internal var _context = String()

    public init() {}
    public var description: String { "[\(_context.debugDescription)]" }
    public static func == (lhs: Self, rhs: Self) -> Bool { lhs._context.utf8.elementsEqual(rhs._context.utf8) }

    /// The answer for two scalars, where no context can change it.
    public static func quickBreak(between first: Unicode.Scalar, and second: Unicode.Scalar) -> Bool? {
      first.value < 0x300 && second.value < 0x300 ? first.value != 13 || second.value != 10 : nil
    }

    public mutating func hasBreak(before next: Unicode.Scalar) -> Bool {
      let joined: String = _context + String(next)
      let isBreak: Bool = _context.isEmpty || joined.index(after: joined.startIndex) != joined.endIndex
      if !isBreak && next._isRegionalIndicator && _context.unicodeScalars.last!._isRegionalIndicator {
        _context = joined
      } else if !isBreak && (next.properties.isGraphemeExtend || next.properties.isEmojiModifier || next.value == 0x200D) {
        _context.unicodeScalars.removeAll { (scalar: Unicode.Scalar) -> Bool in scalar == next }
        _context.append(String(next))
      } else {
        _context = String(next)
      }
      return isBreak
    }

    /// The bytes of the first scalar that starts a character. It and those before it are consumed.
    public mutating func _firstBreak(inUncheckedUnsafeUTF8Buffer buffer: UnsafeBufferPointer<UInt8>, startingAt start: Int = 0) -> Range<Int>? {
      var bytes = buffer[start...].makeIterator()
      var codec = UTF8()
      var offset = start
      while case .scalarValue(let scalar) = codec.decode(&bytes) {
        let end: Int = offset + UTF8.width(scalar)
        if hasBreak(before: scalar) { return offset..<end }
        offset = end
      }
      return nil
    }
  }
}

extension Unicode.Scalar {
  internal var _isRegionalIndicator: Bool { value &- 0x1F1E6 < 26 }
}
