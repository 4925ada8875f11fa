// swiftc overflows its stack on the last two of these, so the expected output is not recorded from it.
var nextToGo = 0
var isInOrder = true

final class Link {
    let number: Int
    var next: Link?
    init(_ number: Int, _ next: Link?) { self.number = number; self.next = next }

    deinit {
        isInOrder = isInOrder && number == nextToGo
        nextToGo += 1
    }
}

indirect enum List { case end, cell(Int, List) }
struct Branch { var children: [Branch] }

func run(length: Int) {
    var chain: Link? = nil
    var list = List.end
    var branch = Branch(children: [])
    for number in (0..<length).reversed() {
        chain = Link(number, chain)
        list = .cell(number, list)
        branch = Branch(children: [branch])
    }
    if case .cell(let first, _) = list { print(first, chain!.number, branch.children.count) }
}

run(length: 500_000)
print(nextToGo, isInOrder)
