// What arrays and strings go through when they are passed where a pointer is expected.

func _arrayPointer<Element>(_ array: [Element]) -> Builtin.RawPointer { array._start._rawValue }

func _mutableArrayPointer<Element>(_ array: inout [Element]) -> Builtin.RawPointer {
  array._makeUnique()
  return array._start._rawValue
}

func _nulTerminatedBytes(_ text: String) -> [UInt8] {
  var bytes = [UInt8](_capacity: text.utf8.count + 1)
  bytes.append(contentsOf: text.utf8)
  bytes.append(0)
  return bytes
}
