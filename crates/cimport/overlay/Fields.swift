
// What the structs and unions of every C module are built with.

/// Twice the bytes of `Half`.
public struct _CPair<Half> {
  var low: Half
  var high: Half
}

@inline(__always) public func _zeroedC<Record>() -> Record {
  var slot: Record? = nil
  return withUnsafeMutableBytes(of: &slot) { bytes in
    memset(bytes.baseAddress, 0, bytes.count)
    return bytes.load(as: Record.self)
  }
}

@inline(__always) public func _loadC<Record, Field>(_ record: Record, _ offset: Int) -> Field {
  withUnsafeBytes(of: record) { $0.loadUnaligned(fromByteOffset: offset, as: Field.self) }
}

@inline(__always) public func _storeC<Record, Field>(_ record: inout Record, _ offset: Int, _ value: Field) {
  withUnsafeMutableBytes(of: &record) { $0.storeBytes(of: value, toByteOffset: offset, as: Field.self) }
}

@inline(__always) public func _loadCBits<Record, Field: FixedWidthInteger>(_ record: Record, _ bits: Range<Int>) -> Field {
  let first = bits.lowerBound / 8
  var window: UInt128 = 0
  for offset in first...((bits.upperBound - 1) / 8) {
    window |= UInt128(_loadC(record, offset) as UInt8) << ((offset - first) * 8)
  }
  // Shifting the field to the top and back extends its sign.
  let unused = Field.bitWidth - bits.count
  return (Field(truncatingIfNeeded: window >> (bits.lowerBound % 8)) << unused) >> unused
}

@inline(__always) public func _storeCBits<Record, Field: FixedWidthInteger>(_ record: inout Record, _ bits: Range<Int>, _ value: Field) {
  var mask = (((1 as UInt128) << bits.count) - 1) << (bits.lowerBound % 8)
  var window = (UInt128(truncatingIfNeeded: value) << (bits.lowerBound % 8)) & mask
  for offset in (bits.lowerBound / 8)...((bits.upperBound - 1) / 8) {
    let kept = (_loadC(record, offset) as UInt8) & ~UInt8(truncatingIfNeeded: mask)
    _storeC(&record, offset, kept | UInt8(truncatingIfNeeded: window))
    mask >>= 8
    window >>= 8
  }
}

