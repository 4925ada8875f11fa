func bare<each T>(_ values: repeat each T) {
  _ = values // error: a pack can only be used with 'each'
}
func stray<each T>(_ values: repeat each T) {
  _ = each values // error: 'each' can only be used inside a 'repeat'
}
func scalar(_ value: Int) {
  repeat print(each value) // error: 'each' applies only to a pack
}
func uneven<each A, each B>(_ a: repeat each A, and b: repeat each B) {
  repeat print(each a, each b) // error: must be required to have the same length
}
func hashed<each T: Hashable>(_ values: repeat each T) {}
func unhashable() {
  hashed(1, {}) // error: Hashable
}
func short() {
  let _: [3 of Int] = [1, 2] // error: InlineArray<3, Int>
}
func forwarded<each T>(_ values: repeat each T) {
  bare(values) // error: a pack can only be used with 'each'
  _ = (1, values) // error: a pack can only be used with 'each'
}
