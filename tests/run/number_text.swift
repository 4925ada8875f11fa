// Numbers as text and back: edge cases, then seeded random bit patterns.
print(0, -1, Int.min, Int.max, UInt64.max, Int8.min, Int128.min, UInt128.max, Int128(0))
print(String(255, radix: 16), String(-255, radix: 2), String(Int.min, radix: 36, uppercase: true), String(UInt128.max, radix: 7))
print(["", "-", "+7", "-0", "007", "127", "128", "-128", "-129", " 1", "1_0", "٣"].map { Int8($0) })
print(UInt8("-0") as Any, UInt8("-1") as Any, Int("zZ", radix: 36) as Any, Int("12", radix: 2) as Any, Int("x12".dropFirst()) as Any)
print(0.0, -0.0, 1.5, 0.0001, 0.00001, 123456789.25, 1e15, 9007199254740992.0, 9007199254740994.0, 1e100, 5e-324)
print(Float(0.1), Float(16777216), Float(16777218), Float.greatestFiniteMagnitude, Float16(65504), Float16(0.1), Float16(6e-8))
print(Double.infinity, -Float.infinity, Double.nan, (-Double.nan).description, [Double.signalingNaN, Double(nan: 5, signaling: false)])
print(["1.", ".5", "-1e3", "0x1.8p1", "inf", "1e999", "1e", " 1", "--1", ""].map { Double($0) })

var state: UInt64 = CommandLine.arguments.count > 1 ? UInt64(CommandLine.arguments[1])! : 1
var digest: UInt32 = 0
var lost = 0
for step in 1...4000 {
    state = state &* 6364136223846793005 &+ 1442695040888963407
    let integer = Int(truncatingIfNeeded: state) >> (step % 64), radix = 2 + step % 35
    let double = step % 2 == 0 ? Double(bitPattern: state) : Double(integer) / 1000
    let float = step % 2 == 0 ? Float(bitPattern: UInt32(state >> 32)) : Float(double)
    let texts = [String(integer, radix: radix), double.description, float.description]
    for byte in texts.joined().utf8 { digest = digest &* 31 &+ UInt32(byte) }
    if Int(texts[0], radix: radix) != integer { lost += 1 }
    if !double.isNaN && Double(texts[1]) != double { lost += 1 }
    if !float.isNaN && Float(texts[2]) != float { lost += 1 }
    if step % 1000 == 0 { print(texts, digest, lost) }
}
