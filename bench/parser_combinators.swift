// An expression language, parsed by closures that combine other closures.
// args: 12000

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

struct Parser<Output> {
    let parse: (inout ArraySlice<Character>) -> Output?

    func map<Other>(_ transform: @escaping (Output) -> Other) -> Parser<Other> {
        Parser<Other> { input in parse(&input).map(transform) }
    }

    func then<Other>(_ next: Parser<Other>) -> Parser<(Output, Other)> {
        Parser<(Output, Other)> { input in
            let start = input
            if let first = parse(&input), let second = next.parse(&input) { return (first, second) }
            input = start
            return nil
        }
    }

    func or(_ other: Parser) -> Parser { Parser { input in parse(&input) ?? other.parse(&input) } }

    var many: Parser<[Output]> {
        Parser<[Output]> { input in
            var found: [Output] = []
            while let next = parse(&input) { found.append(next) }
            return found
        }
    }
}

func character(where test: @escaping (Character) -> Bool) -> Parser<Character> {
    Parser { input in input.first.flatMap { test($0) ? input.removeFirst() : nil } }
}

indirect enum Expression {
    case number(Int)
    case name(String)
    case binary(Character, Expression, Expression)

    func value(in scope: [String: Int]) -> Int {
        switch self {
        case .number(let number): number
        case .name(let name): scope[name] ?? 0
        case let .binary("+", left, right): left.value(in: scope) &+ right.value(in: scope)
        case let .binary("-", left, right): left.value(in: scope) &- right.value(in: scope)
        case let .binary(_, left, right): left.value(in: scope) &* right.value(in: scope)
        }
    }
}

final class Grammar {
    private(set) var sum = Parser<Expression> { _ in nil }

    init() {
        let (digit, letter) = (character { $0.isNumber }, character { $0.isLetter })
        let number = digit.then(digit.many).map { Expression.number(Int(String([$0.0] + $0.1))!) }
        let name = letter.then(letter.many).map { Expression.name(String([$0.0] + $0.1)) }
        let inner = Parser<Expression> { [unowned self] input in sum.parse(&input) }
        let group = character { $0 == "(" }.then(inner).then(character { $0 == ")" }).map { $0.0.1 }
        sum = Self.chain(Self.chain(number.or(name).or(group), by: ["*"]), by: ["+", "-"])
    }

    private static func chain(_ operand: Parser<Expression>, by operators: [Character]) -> Parser<Expression> {
        operand.then(character(where: operators.contains).then(operand).many).map { first, rest in
            rest.reduce(first) { .binary($1.0, $0, $1.1) }
        }
    }
}

func sample(depth: Int, _ random: inout Random) -> String {
    if depth == 0 { return random.next(below: 2) == 0 ? String(random.next(below: 500)) : ["width", "rate", "x"][random.next(below: 3)] }
    let text = sample(depth: depth - 1, &random) + ["+", "-", "*"][random.next(below: 3)] + sample(depth: depth - 1, &random)
    return random.next(below: 2) == 0 ? "(\(text))" : text
}

func run(_ count: Int) {
    var random = Random(state: 4)
    let grammar = Grammar()
    let sources = (0..<100).map { _ in Array(sample(depth: 5, &random)) }
    var total = 0
    for index in 0..<count {
        var input = sources[index % sources.count][...]
        total &+= grammar.sum.parse(&input)!.value(in: ["width": index, "rate": 3, "x": -1]) % 1000
    }
    print(total)
}

run(Int(CommandLine.arguments[1])!)
