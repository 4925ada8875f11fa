// flags: -O -emit-sil -disable-pass rotate-loops
// only: subject
func subject(_ items: [Int]) -> Int {
    var sum = 0
    for item in items { sum &+= item }
    return sum
}
