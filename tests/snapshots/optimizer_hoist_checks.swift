// flags: -O -emit-sil -disable-pass rotate-loops
// only: fill

@inline(never) public func fill(_ values: inout [Int], from source: [Int]) {
    for i in 0..<source.count { values[i] = source[i] }
}
