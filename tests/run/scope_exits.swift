// Every way out of a crowded scope ends each value once, innermost first.
final class Mark {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print(name, terminator: " ") }
}
struct Stop: Error { let at: Int }
func check(_ step: Int, _ stop: Int) throws { if step == stop { throw Stop(at: step) } }

@inline(never) func crowded(_ stop: Int) throws -> String {
  let a = Mark("a"), b = Mark("b"), c = Mark("c"), d = Mark("d")
  var e = Mark("e"), f = Mark("f")
  defer { print("deferred", e.name, terminator: " "); withExtendedLifetime((a, b, c, d, e, f)) {} }
  try check(0, stop)
  let g = Mark("g")
  defer { withExtendedLifetime(g) {} }
  try check(1, stop)
  swap(&e, &f)
  if stop == 2 { return "early" }
  do {
    let h = Mark("h")
    defer { withExtendedLifetime(h) {} }
    try check(3, stop)
    try check(4, stop)
    if stop == 5 { return h.name }
  } catch let error as Stop where error.at == 3 { return "caught" }
  try check(6, stop)
  return "end"
}
for stop in 0...7 { print((try? crowded(stop)) ?? "threw") }

enum Impossible {}
func fromNever<T>(_ value: Never) -> T {}
func fromImpossible(_ count: Int, _ value: (Int, Impossible)) -> String {}
print([Never]().map(fromNever) as [Int], [(Int, Impossible)]().map { fromImpossible(1, $0) })
