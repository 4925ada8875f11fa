// Plays four in a row by alpha-beta search over a board that is a value.
// args: 6

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

protocol Game {
    associatedtype Move
    var moves: [Move] { get }
    var score: Int { get }
    var isOver: Bool { get }
    func playing(_ move: Move) -> Self
}

func search<G: Game>(_ game: G, depth: Int, floor: Int = -100_000, ceiling: Int = 100_000, visited: inout Int) -> (score: Int, move: G.Move?) {
    visited += 1
    if depth == 0 || game.isOver { return (game.score, nil) }
    var best: (score: Int, move: G.Move?) = (floor, nil)
    for move in game.moves {
        let score = -search(game.playing(move), depth: depth - 1, floor: -ceiling, ceiling: -best.score, visited: &visited).score
        if score > best.score { best = (score, move) }
        if score >= ceiling { break }
    }
    return best
}

enum Player {
    case red, yellow

    var other: Player { self == .red ? .yellow : .red }
}

struct Board: Game {
    static let directions = [(1, 0), (0, 1), (1, 1), (1, -1)]

    var columns = [[Player]](repeating: [], count: 7)
    var turn = Player.red
    var score = 0
    var isWon = false

    var moves: [Int] { [3, 2, 4, 1, 5, 0, 6].filter { columns[$0].count < 6 } }
    var isOver: Bool { isWon || columns.allSatisfy { $0.count == 6 } }

    subscript(column: Int, row: Int) -> Player? {
        columns.indices.contains(column) && columns[column].indices.contains(row) ? columns[column][row] : nil
    }

    func playing(_ column: Int) -> Board {
        var next = self
        let row = columns[column].count
        next.columns[column].append(turn)
        let lengths = Self.directions.map { across, up in
            [1, -1].reduce(1) { length, sign in
                length + (1...3).prefix { self[column + sign * across * $0, row + sign * up * $0] == turn }.count
            }
        }
        next.isWon = lengths.contains { $0 >= 4 }
        next.score = next.isWon ? -10_000 : -score - lengths.map { $0 * $0 }.reduce(0, +)
        next.turn = turn.other
        return next
    }
}

func run(_ games: Int) {
    var random = Random(state: 10)
    var (visited, plies) = (0, 0)
    for _ in 0..<games {
        var board = Board().playing(random.next(below: 7)).playing(random.next(below: 7))
        while let move = search(board, depth: 6, visited: &visited).move {
            board = board.playing(move)
            plies += 1
        }
    }
    print(visited, plies)
}

run(Int(CommandLine.arguments[1])!)
