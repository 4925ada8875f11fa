// Parses lines of comma-separated text, then groups, sorts and formats them.
// args: 8

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

enum Region: String, CaseIterable {
    case north, south, east, west
}

struct Sale {
    let day: Int, customer: String, product: String, region: Region, units: Int, price: Double

    var amount: Double { Double(units) * price }

    init?(line: Substring) {
        let fields = line.split(separator: ",")
        guard fields.count == 6, let day = Int(fields[0]), let region = Region(rawValue: fields[3].lowercased()),
            let units = Int(fields[4]), let price = Double(fields[5])
        else { return nil }
        (self.day, self.region, self.units, self.price) = (day, region, units, price)
        (customer, product) = (String(fields[1]), String(fields[2]))
    }
}

extension Sequence {
    func sum<Value: AdditiveArithmetic>(of path: KeyPath<Element, Value>) -> Value { reduce(.zero) { $0 + $1[keyPath: path] } }

    func sorted(by path: KeyPath<Element, some Comparable>) -> [Element] { sorted { $0[keyPath: path] < $1[keyPath: path] } }
}

func padded(_ text: String, to width: Int) -> String { text + String(repeating: " ", count: max(0, width - text.count)) }

func report(_ sales: [Sale]) -> String {
    var lines: [String] = []
    for region in Region.allCases {
        let local = sales.filter { $0.region == region }.sorted(by: \.day)
        lines.append("\(region.rawValue.uppercased()): \(local.sum(of: \.units)) units")
        for (product, group) in Dictionary(grouping: local, by: \.product).sorted(by: \.key) {
            let customers = Set(group.map(\.customer)).count
            lines.append(padded(product, to: 28) + padded("\(Int(group.sum(of: \.amount)))", to: 12) + "\(customers) customers")
        }
    }
    return lines.joined(separator: "\n")
}

func run(_ rounds: Int) {
    var random = Random(state: 6)
    var text = ""
    for _ in 0..<30000 {
        let region = ["North", "South", "East", "West", "Abroad"][random.next(below: 5)]
        text += "\(random.next(below: 365)),Customer number \(random.next(below: 900)),Widget model \(random.next(below: 150)),"
        text += "\(region),\(1 + random.next(below: 9)),\(Double(random.next(below: 4000)) / 4)\n"
    }
    var digest = 0
    for _ in 0..<rounds {
        digest = report(text.split(separator: "\n").compactMap(Sale.init)).utf8.reduce(digest) { $0 &* 31 &+ Int($1) }
    }
    print(digest)
}

run(Int(CommandLine.arguments[1])!)
