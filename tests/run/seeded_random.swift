struct SplitMix: RandomNumberGenerator {
    var state: UInt64
    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        let z = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        return z ^ z >> 31
    }
}
var g = SplitMix(state: 7)
print((0..<6).map { _ in Int.random(in: -5...100, using: &g) }, UInt8.random(in: 0..<200, using: &g), Int16.random(in: .min ... .max, using: &g))
print((0..<8).map { _ in Bool.random(using: &g) })
print(Double.random(in: -1..<3, using: &g), Float.random(in: 0..<1, using: &g), Double.random(in: 0...1, using: &g))
print(Array(1...9).shuffled(using: &g), "abcdef".randomElement(using: &g)!)
