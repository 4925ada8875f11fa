// flags: -O -emit-sil
// only: total
@inline(never) func total(upTo last: Int) -> Int {
  var sum = 0
  for value in 1...last { sum += value }
  return sum
}
print(total(upTo: CommandLine.arguments.count))
