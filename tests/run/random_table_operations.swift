// Seeded random operations on Dictionary and Set, with copies kept aside. Pass a seed and a step count to explore further.
struct Generator {
    var state: UInt64

    mutating func below(_ limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

var liveValues = 0

final class Counted {
    let number: Int
    init(_ number: Int) { self.number = number; liveValues += 1 }
    deinit { liveValues -= 1 }
}

/// Collides often, to fill groups and leave tombstones.
struct Clumsy: Hashable {
    let number: Int
    func hash(into hasher: inout Hasher) { hasher.combine(number / 24) }
}

func run(seed: UInt64, steps: Int) {
    var generator = Generator(state: seed)
    var table: [String: Counted] = [:], saved = table
    var lists: [Int: [Int]] = [:]
    var set: Set<Clumsy> = [], other = set
    var digest = 0
    for step in 1...steps {
        let number = generator.below(step % 2000 < 1000 ? 400 : 12)
        let key = number % 2 == 0 ? "k\(number)" : "a key that is not small \(number)"
        var result = 0
        switch generator.below(20) {
        case 0, 1, 2: table[key] = Counted(step)
        case 3: table[key] = nil
        case 4: result = table.updateValue(Counted(step), forKey: key)?.number ?? -1
        case 5: result = table.removeValue(forKey: key)?.number ?? -1
        case 6: if let index = table.index(forKey: key) { result = table.remove(at: index).value.number }
        case 7: if number < 3 { saved = table } else { result = saved[key]?.number ?? -1 }
        case 8: if number == 0 { table.merge(saved) { first, _ in first } } else { result = table.count }
        case 9: lists[number % 40, default: []].append(step)
        case 10: result = lists[number % 40]?.popLast() ?? -1
        case 11, 12, 13: result = set.insert(Clumsy(number: number)).inserted ? 1 : 0
        case 14, 15: result = set.remove(Clumsy(number: number))?.number ?? -1
        case 16: if number < 4 { other = set } else { result = other.contains(Clumsy(number: number)) ? 1 : 0 }
        case 17: result = set.union(other).count * 3 + set.intersection(other).count * 5 + set.subtracting(other).count
        case 18: result = set.symmetricDifference(other).count + (set.isSubset(of: other) ? 7 : 0) + (set == other ? 9 : 0)
        default:
            if generator.below(60) == 0 { table.removeAll(keepingCapacity: number % 2 == 0) }
            result = table.mapValues { $0.number }.filter { $0.value % 3 == 0 }.values.reduce(0, +)
        }
        digest = (digest * 31 + result + 1) % 1_000_000_007
        if step % 500 == 0 { print(step, table.count, set.count, lists.count, table.keys.min() ?? "-", digest) }
    }
    var total = 0
    while let member = set.popFirst() { total += member.number }
    print(total, set.isEmpty)
}

let arguments = CommandLine.arguments
run(seed: arguments.count > 1 ? UInt64(arguments[1])! : 1, steps: arguments.count > 2 ? Int(arguments[2])! : 6000)
print("left alive:", liveValues)
