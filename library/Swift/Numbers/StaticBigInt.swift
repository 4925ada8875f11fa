/// An integer literal as it was written, of any size.
public struct StaticBigInt: _ExpressibleByBuiltinIntegerLiteral, ExpressibleByIntegerLiteral, CustomDebugStringConvertible, CustomReflectable {
  /// In two's complement, lowest first.
  private var _words: [UInt]

  public init(integerLiteral value: StaticBigInt) { self = value }
  public init(_builtinIntegerLiteral value: Builtin.IntLiteral) { _words = [UInt](Int128(_value: value).words) }

  /// A literal of more than 128 bits, with its sign and the prefix of its radix.
  public init(_literalDigits literal: StaticString) {
    var digits = literal.description.utf8[...]
    let isNegative: Bool = digits.first == UInt8(ascii: "-")
    if isNegative { digits.removeFirst() }
    let radixes: [String: UInt] = ["0x": 16, "0o": 8, "0b": 2]
    let radix: UInt = radixes[String(decoding: digits.prefix(2), as: UTF8.self)] ?? 10
    _words = [0]
    for digit in digits.dropFirst(radix == 10 ? 0 : 2) {
      var carry = UInt128(_digitValue(digit))
      for index in _words.indices {
        carry += UInt128(_words[index]) * UInt128(radix)
        _words[index] = carry._lowWord
        carry >>= 64
      }
      if _words.last != 0 { _words.append(0) }
    }
    if isNegative { _words = _negatedWords }
  }

  private var _isNegative: Bool { Int(bitPattern: _words.last!) < 0 }

  private var _negatedWords: [UInt] {
    var carries = true
    return _words.map { (word: UInt) -> UInt in
      defer { carries = carries && word == 0 }
      return carries ? 0 &- word : ~word
    }
  }

  public var bitWidth: Int {
    let sign: UInt = self[_words.count]
    guard let top = _words.lastIndex(where: { (word: UInt) -> Bool in word != sign }) else { return 1 }
    return top * 64 + 65 - (_words[top] ^ sign).leadingZeroBitCount
  }

  public var debugDescription: String {
    let magnitude: [UInt] = _isNegative ? _negatedWords : _words
    var text: String = _isNegative ? "-0x" : "+0x"
    _runtimeAppendWords(Builtin.addressOf(&text), magnitude._start._rawValue, magnitude.count, false, 16, true)
    Builtin.fixLifetime(magnitude)
    return text
  }

  public var customMirror: Mirror { Mirror(self, unlabeledChildren: EmptyCollection<Void>()) }
  public func signum() -> Int { _isNegative ? -1 : (bitWidth == 1 ? 0 : 1) }

  public subscript(wordIndex: Int) -> UInt {
    _precondition(wordIndex >= 0, "Negative word index")
    return wordIndex < _words.count ? _words[wordIndex] : (_isNegative ? UInt.max : 0)
  }
}
