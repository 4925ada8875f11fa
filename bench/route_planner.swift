// Shortest paths through a road network, with a generic heap.
// args: 250

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

struct Heap<Element> {
    private var items: [Element] = []
    private let precedes: (Element, Element) -> Bool

    init(by precedes: @escaping (Element, Element) -> Bool) { self.precedes = precedes }

    mutating func push(_ item: Element) {
        items.append(item)
        var child = items.count - 1
        while child > 0, precedes(items[child], items[(child - 1) / 2]) {
            items.swapAt(child, (child - 1) / 2)
            child = (child - 1) / 2
        }
    }

    mutating func pop() -> Element? {
        guard !items.isEmpty else { return nil }
        items.swapAt(0, items.count - 1)
        let top = items.removeLast()
        var parent = 0
        while true {
            var first = parent
            for child in [2 * parent + 1, 2 * parent + 2] where child < items.count && precedes(items[child], items[first]) {
                first = child
            }
            if first == parent { return top }
            items.swapAt(parent, first)
            parent = first
        }
    }
}

final class Junction {
    let id: Int
    var roads: [(to: Int, minutes: Double)] = []

    init(id: Int) { self.id = id }
}

struct Network {
    var junctions: [Junction]

    func route(from start: Int, to goal: Int) -> (minutes: Double, stops: [Int])? {
        var best = [start: 0.0]
        var previous: [Int: Int] = [:]
        var settled = Set<Int>()
        var frontier = Heap<(junction: Junction, minutes: Double)> { $0.minutes < $1.minutes }
        frontier.push((junctions[start], 0))
        while let (junction, minutes) = frontier.pop() {
            if junction.id == goal { return (minutes, sequence(first: goal) { previous[$0] }.reversed()) }
            guard settled.insert(junction.id).inserted else { continue }
            for road in junction.roads where minutes + road.minutes < best[road.to, default: .infinity] {
                best[road.to] = minutes + road.minutes
                previous[road.to] = junction.id
                frontier.push((junctions[road.to], minutes + road.minutes))
            }
        }
        return nil
    }
}

func run(_ trips: Int) {
    var random = Random(state: 5)
    let side = 100
    let network = Network(junctions: (0..<side * side).map(Junction.init))
    for junction in network.junctions {
        for step in [1, side] where junction.id + step < side * side {
            let minutes = 1 + Double(random.next(below: 1000)) / 128
            junction.roads.append((junction.id + step, minutes))
            network.junctions[junction.id + step].roads.append((junction.id, minutes))
        }
    }
    var (minutes, stops) = (0.0, 0)
    for _ in 0..<trips {
        guard let route = network.route(from: random.next(below: side * side), to: random.next(below: side * side)) else { continue }
        minutes += route.minutes
        stops += route.stops.count
    }
    print(minutes, stops)
}

run(Int(CommandLine.arguments[1])!)
