// traps: Index out of range

@inline(never) func fill(_ rows: inout [[Int]], row: Int, from source: [Int]) {
    for i in 0..<source.count { rows[row][i] = source[i] }
}

var rows = [[0, 0]]
fill(&rows, row: 0, from: [1, 2])
fill(&rows, row: 1, from: [1, 2])
