// Conversions between text and code units or C strings.

extension String {
  /// Returns whether the units were valid. Invalid ones become U+FFFD.
  internal mutating func _append<S: Sequence, E: _UnicodeEncoding>(decoding units: S, as encoding: E.Type) -> Bool
  where S.Element == E.CodeUnit {
    var bytes: [UInt8] = []
    if Bool(_value: Builtin.isSameType(E.self, UTF8.self)) {
      let isValid: Bool? = units.withContiguousStorageIfAvailable { (buffer: UnsafeBufferPointer<S.Element>) -> Bool in
        self._append(bytes: UnsafeRawBufferPointer(buffer))
      }
      if let isValid = isValid { return isValid }
      for unit in units { bytes.append(UInt8(truncatingIfNeeded: unit)) }
      return _append(decoding: bytes, as: UTF8.self)
    }
    let hadError = transcode(units.makeIterator(), from: E.self, to: UTF8.self, stoppingOnError: false) { (byte: UInt8) -> Void in
      bytes.append(byte)
    }
    return _append(decoding: bytes, as: UTF8.self) && !hadError
  }

  internal mutating func _append(bytes: UnsafeRawBufferPointer) -> Bool {
    guard let start = bytes.baseAddress else { return true }
    return _runtimeAppendBytes(Builtin.addressOf(&self), start._rawValue, bytes.count)
  }

  public init?<E: _UnicodeEncoding, S: Sequence>(validating codeUnits: S, as encoding: E.Type) where S.Element == E.CodeUnit {
    var text = String()
    if !text._append(decoding: codeUnits, as: encoding) { return nil }
    self = text
  }

  public init?<E: _UnicodeEncoding, S: Sequence>(validating codeUnits: S, as encoding: E.Type)
  where S.Element == Int8, E.CodeUnit == UInt8 {
    let bytes: [UInt8] = codeUnits.map { (unit: Int8) -> UInt8 in UInt8(bitPattern: unit) }
    self.init(validating: bytes, as: encoding)
  }

  public init(cString: UnsafePointer<CChar>) { self.init(_repairing: cString._rawValue, count: _cStringLength(cString._rawValue)) }
  public init(cString: UnsafePointer<UInt8>) { self.init(_repairing: cString._rawValue, count: _cStringLength(cString._rawValue)) }

  public init(cString: [UInt8]) {
    guard let end = cString.firstIndex(of: 0) else { _preconditionFailure("input of String.init(cString:) must be null-terminated") }
    self.init(decoding: cString[0..<end], as: UTF8.self)
  }

  public init(cString: [CChar]) { self.init(cString: cString.map { (unit: CChar) -> UInt8 in UInt8(bitPattern: unit) }) }

  public init?(validatingCString cString: UnsafePointer<CChar>) {
    var text = String()
    if !_runtimeAppendBytes(Builtin.addressOf(&text), cString._rawValue, _cStringLength(cString._rawValue)) { return nil }
    self = text
  }

  public init?(validatingUTF8 cString: UnsafePointer<CChar>) { self.init(validatingCString: cString) }

  public static func decodeCString<E: _UnicodeEncoding>(
    _ cString: UnsafePointer<E.CodeUnit>?, as encoding: E.Type, repairingInvalidCodeUnits isRepairing: Bool = true
  ) -> (result: String, repairsMade: Bool)? {
    guard let start = cString else { return nil }
    var count = 0
    while start[count] != 0 { count += 1 }
    var text = String()
    let isValid = text._append(decoding: UnsafeBufferPointer<E.CodeUnit>(start: start, count: count), as: encoding)
    if !isValid && !isRepairing { return nil }
    return (result: text, repairsMade: !isValid)
  }

  public init(
    unsafeUninitializedCapacity capacity: Int, initializingUTF8With initializer: (UnsafeMutableBufferPointer<UInt8>) throws -> Int
  ) rethrows {
    let start = UnsafeMutablePointer<UInt8>.allocate(capacity: capacity)
    defer { start.deallocate() }
    let count = try initializer(UnsafeMutableBufferPointer<UInt8>(start: start, count: capacity))
    _precondition(count >= 0 && count <= capacity, "Initialized count exceeds the capacity")
    self.init(_repairing: start._rawValue, count: count)
  }

  public var utf8CString: ContiguousArray<CChar> {
    var units = ContiguousArray<CChar>()
    units.reserveCapacity(_end &+ 1)
    for byte in utf8 { units.append(CChar(bitPattern: byte)) }
    units.append(0)
    return units
  }
}

extension StringProtocol {
  public init<C: Collection, E: _UnicodeEncoding>(decoding codeUnits: C, as encoding: E.Type) where C.Element == E.CodeUnit {
    var text = String()
    _ = text._append(decoding: codeUnits, as: encoding)
    self.init(text._substring)
  }

  public init(cString: UnsafePointer<CChar>) {
    self.init(String(_repairing: cString._rawValue, count: _cStringLength(cString._rawValue))._substring)
  }

  public init<E: _UnicodeEncoding>(decodingCString cString: UnsafePointer<E.CodeUnit>, as encoding: E.Type) {
    self.init(String.decodeCString(cString, as: encoding)!.result._substring)
  }

  public func withCString<Result>(_ body: (UnsafePointer<CChar>) throws -> Result) rethrows -> Result {
    var text = String(_substring)
    text.append(String(_ascii: 0))
    return try text._withBytes { (bytes: UnsafeBufferPointer<UInt8>) throws -> Result in
      try body(UnsafePointer<CChar>(_rawValue: bytes.baseAddress!._rawValue))
    }
  }

  public func withCString<Result, E: _UnicodeEncoding>(
    encodedAs encoding: E.Type, _ body: (UnsafePointer<E.CodeUnit>) throws -> Result
  ) rethrows -> Result {
    var units: [E.CodeUnit] = []
    for scalar in _substring.unicodeScalars { units.append(contentsOf: E.encode(scalar) ?? E.encodedReplacementCharacter) }
    units.append(0)
    return try units.withUnsafeBufferPointer { (buffer: UnsafeBufferPointer<E.CodeUnit>) throws -> Result in
      try body(buffer.baseAddress!)
    }
  }
}
