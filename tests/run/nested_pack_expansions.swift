func show<T, each U>(_ first: T, _ rest: repeat each U) { print(first, (repeat each rest)) }

func pairs<each T>(_ values: repeat each T) {
  repeat show(each values, repeat each values)
  for value in repeat each values {
    for other in repeat each values { print(other, terminator: " ") }
    print(value, type(of: value))
  }
  repeat print(each values, (repeat each values), each values)
}
pairs(1, "two", [3.0])

func count<each T>(_ values: repeat each T) -> Int {
  var total = 0
  for _ in repeat each values { total += 1 }
  return total
}
let two: (Int, String) -> Int = count
let none: () -> Int = count
print(two(1, "a"), none(), [1, 2].map(count))

func forwarded<each T>(_ values: repeat each T) -> Int {
  let counter: (repeat each T) -> Int = count
  return counter(repeat each values)
}
print(forwarded(1, 2.5, "c"))
