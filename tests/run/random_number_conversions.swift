// Seeded values of every size, converted between all the number types and to text and back. The seed may be an argument.
var seed = CommandLine.arguments.dropFirst().first.flatMap { UInt64($0) } ?? 2026
func bits() -> UInt64 {
    seed &+= 0x9E37_79B9_7F4A_7C15
    let z = (seed ^ seed >> 30) &* 0xBF58_476D_1CE4_E5B9
    return z ^ z >> 31
}
var digest: UInt64 = 0
func note(_ text: String) { for byte in text.utf8 { digest = (digest ^ UInt64(byte)) &* 0x100_0000_01B3 } }
func convert<T: FixedWidthInteger>(_ whole: some BinaryInteger, _ real: some BinaryFloatingPoint, to _: T.Type) {
    let wrapped = T(truncatingIfNeeded: whole), radix = Int(bits() % 35) + 2
    note("\(wrapped) \(T(clamping: whole)) \(T(exactly: whole) ?? 1) \(T(exactly: real) ?? 1) \(wrapped < whole)")
    note("\(Double(wrapped)) \(Float(wrapped)) \(Float(exactly: wrapped) ?? 1) \(T(String(whole, radix: radix), radix: radix) ?? 1)")
    if T(exactly: real.rounded(.towardZero)) != nil { note("\(T(real))") }
}
func convertToAll(_ whole: some BinaryInteger, _ real: some BinaryFloatingPoint) {
    convert(whole, real, to: Int8.self); convert(whole, real, to: UInt16.self); convert(whole, real, to: Int32.self)
    convert(whole, real, to: Int.self); convert(whole, real, to: UInt64.self); convert(whole, real, to: UInt128.self)
}
for round in 1...400 {
    let wide = Int128(truncatingIfNeeded: UInt128(bits()) << 64 | UInt128(bits())) >> (bits() % 128)
    let real = Double(Int64(truncatingIfNeeded: wide)) / Double(1 << (bits() % 12)), any = Double(bitPattern: bits())
    convertToAll(wide, real)
    convertToAll(UInt64(truncatingIfNeeded: wide), Float(real))
    if !any.isNaN { note("\(any) \(Float(any)) \(Float16(real).bitPattern) \(Double("\(any)") == any) \(Float("\(real)")!) \(Double(Float(any)))") }
    if round % 40 == 0 { print(round, digest) }
}
