// The optimizer changes how a local function receives what it captures.
func collect(_ names: [String], _ transform: @escaping (String) -> String, _ path: KeyPath<String, Int>) -> [[String]] {
  var kept: [[String]] = []
  let prefix = names.map { $0 + "!" }
  @inline(never) func keep(_ count: Int) -> [[String]] { [prefix, Array(prefix.prefix(count))] }
  @inline(never) func change(_ name: String) -> String { transform(name) + String(name[keyPath: path]) }
  for count in 0..<names.count { kept += keep(count) + [[change(names[count])]] }
  return kept
}
print(collect(["a", "bc"], { $0.uppercased() }, \.count))

// The number of names chooses between overloads.
func halves(_ n: Int) -> Int { n / 2 }
@_disfavoredOverload func halves(_ n: Int) -> (low: Int, high: Int) { (n / 2, n - n / 2) }
func split() {
  let (low, high) = halves(7)
  print(low, high, halves(7))
}
split()
