// Reads the tables from which the compiler fills long array literals.

/// A number of six bits a byte, lowest first. Bit 6 says that more follow.
internal func _readTableWord(_ cursor: inout Builtin.RawPointer) -> Builtin.Int64 {
  var next = UnsafePointer<UInt8>(_rawValue: cursor)
  var word: UInt64 = 0
  var shift: UInt64 = 0
  while true {
    let byte = next.pointee
    word |= UInt64(byte & 63) &<< shift
    next += 1
    shift &+= 6
    if byte < 64 { break }
  }
  cursor = next._rawValue
  return word._value
}

/// The bytes that follow their count, and that a NUL follows.
internal func _readTableBytes(_ cursor: inout Builtin.RawPointer) -> Builtin.RawPointer {
  let count = Int(_value: _readTableWord(&cursor))
  let start = cursor
  cursor = Builtin.advance(start, (count &+ 1)._value)
  return start
}
