// A bytecode compiler and a stack machine whose values are enums.
// args: 60000

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

enum Value: Equatable {
    case integer(Int)
    case real(Double)
    case text(String)
    case list([Value])
    case nothing
}

enum Instruction {
    case push(Value), load(Int), store(Int)
    case add, multiply, remainder, less, append, length
    case jump(Int), jumpUnless(Int)
}

enum MachineError: Error {
    case emptyStack, mismatch(String)
}

final class Machine {
    private var stack: [Value] = []
    var locals = [Value](repeating: .nothing, count: 4)
    private(set) var steps = 0

    private func pop() throws -> Value {
        guard let value = stack.popLast() else { throw MachineError.emptyStack }
        return value
    }

    private func arithmetic(_ name: String, _ integers: (Int, Int) -> Int, _ reals: (Double, Double) -> Double) throws {
        let (right, left) = (try pop(), try pop())
        switch (left, right) {
        case let (.integer(a), .integer(b)): stack.append(.integer(integers(a, b)))
        case let (.real(a), .real(b)): stack.append(.real(reals(a, b)))
        default: throw MachineError.mismatch(name)
        }
    }

    func execute(_ code: [Instruction]) throws {
        var next = 0
        while next < code.count {
            let instruction = code[next]
            next += 1
            steps += 1
            switch instruction {
            case .push(let value): stack.append(value)
            case .load(let slot): stack.append(locals[slot])
            case .store(let slot): locals[slot] = try pop()
            case .add: try arithmetic("add", +, +)
            case .multiply: try arithmetic("multiply", *, *)
            case .remainder: try arithmetic("remainder", %, { a, _ in a })
            case .less: try arithmetic("less", { $0 < $1 ? 1 : 0 }, { $0 < $1 ? 1 : 0 })
            case .append:
                let element = try pop()
                guard case .list(var list) = try pop() else { throw MachineError.mismatch("append") }
                list.append(element)
                stack.append(.list(list.count > 6 ? [] : list))
            case .length:
                switch try pop() {
                case .text(let text): stack.append(.integer(text.utf8.count))
                case .list(let list): stack.append(.integer(list.count))
                default: throw MachineError.mismatch("length")
                }
            case .jump(let target): next = target
            case .jumpUnless(let target): if try pop() == .integer(0) { next = target }
            }
        }
    }
}

func run(_ rounds: Int) {
    var random = Random(state: 1)
    let machine = Machine()
    var total = 0
    for _ in 0..<rounds {
        let start: [Instruction] = [
            .push(.integer(0)), .store(0), .push(.integer(random.next(below: 99))), .store(1), .push(.list([])), .store(2),
        ]
        let loop: [Instruction] = [
            .load(0), .push(.integer(20)), .less, .jumpUnless(31),
            .load(1), .push(.integer(31)), .multiply, .load(2), .length, .add, .push(.integer(1009)), .remainder, .store(1),
            .load(2), .push(.text("an entry in the running log")), .append, .store(2),
            .push(.real(1.5)), .store(3), .load(0), .push(.integer(1)), .add, .store(0), .jump(6), .push(.nothing),
        ]
        do { try machine.execute(start + loop) } catch { print(error) }
        if case .integer(let result) = machine.locals[1] { total += result }
    }
    print(total, machine.steps)
}

run(Int(CommandLine.arguments[1])!)
