// Accesses begin and end in Swift's order, and a borrowed argument is never changed under its callee.
struct Pair {
  var items = ["a"]
  var traced: [String] {
    get { print("get"); return items }
    set { print("set", newValue); items = newValue }
  }
  var yielded: [String] {
    _read { print("read"); yield items; print("read done") }
    _modify { print("modify"); defer { print("modify done") }; yield &items }
  }
  lazy var total = { print("computed"); return items.count }()
}
struct Stop: Error {}
func appendAndThrow(_ items: inout [String]) throws { items.append("thrown"); throw Stop() }
func show(_ items: [String], after change: () -> Void) { change(); print(items) }

func run() {
  var pair = Pair()
  pair.traced[0] += "b"
  try? appendAndThrow(&pair.traced)
  try? appendAndThrow(&pair.yielded)
  print(pair.yielded.count, pair.total, pair.total)
  pair.total += 1
  print(pair.total)
  show(pair.items) { pair.items = [] }
  func refill() { pair.items = ["again"] }
  show(pair.items, after: refill)

  var table: [String: Pair] = ["x": pair]
  table["x"]?.traced.append("chained")
  table["y"]?.traced.append(String(describing: print("never")))
  (table["x"]!.items[0], pair.items[0]) = (pair.items[0] + "1", table["x"]!.items[1])
  print(table["x"]!.items, pair.items)
}
run()

protocol Counter { var count: Int { get set }; mutating func add(_ n: Int) }
extension Counter { mutating func add(_ n: Int) { count += n } }
struct Tally: Counter { var count = 1 }
class Holder {
  var counter: any Counter = Tally()
  weak var next: Holder?
  let fixed = "fixed"
}
func forget(_ holder: inout Holder?) { holder = nil }
let holder = Holder(), other = Holder()
holder.counter.add(holder.counter.count)
holder.next = other
holder.next?.counter.count += 5
forget(&holder.next)
print(holder.counter.count, other.counter.count, holder.next == nil)

indirect enum Tree { case leaf(String), fork(Tree, Tree), empty }
func describe(_ tree: inout Tree) {
  switch tree {
  case .fork(.leaf(let name), .empty), .fork(.empty, .leaf(let name)):
    tree = .empty
    print("one", name)
    fallthrough
  case .leaf(let name) where name.count > 3: print("long", name)
  case .fork(var left, _):
    tree = .empty
    describe(&left)
  case .leaf, .empty: print("short")
  }
}
for var tree in [Tree.fork(.empty, .leaf("x")), .fork(.leaf("lengthy"), .leaf("y")), .leaf("z")] { describe(&tree) }

func addTwice(to total: inout Int) {
  func step() { total += 1 }
  step()
  step()
}
var total = 0
addTwice(to: &total)
print(total)
