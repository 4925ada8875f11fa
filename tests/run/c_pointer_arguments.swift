import Glibc

let digits: [UInt8] = Array("2.5x".utf8) + [0]
digits.withUnsafeBufferPointer { bytes in
  var end: UnsafeMutablePointer<CChar>?
  print(strlen(bytes.baseAddress!), strlen(bytes.baseAddress! + 1), strlen(UnsafeRawPointer(bytes.baseAddress!)))
  print(strtod(bytes.baseAddress!, &end), end! == bytes.baseAddress! + 3, end! > bytes.baseAddress!)
}

var copy = [UInt8](repeating: 0, count: 8)
strcpy(&copy, digits)
print(copy)

let exponent = UnsafeMutablePointer<UInt32>.allocate(capacity: 1)
print(frexp(8, exponent), exponent.pointee)
