// flags: -O -emit-sil
// only: edges

@inline(never) public func edges(_ values: inout [Int]) {
    values[0] = 1
    values[1] = 2
}
