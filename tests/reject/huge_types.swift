typealias Two<T> = (T, T)
typealias Four<T> = Two<Two<T>>
typealias Sixteen<T> = Four<Four<T>>
typealias Byte<T> = Sixteen<Sixteen<T>>
typealias Word<T> = Byte<Byte<T>>  // error: this type is too large
typealias DoubleWord<T> = Word<Word<T>>
let words: [DoubleWord<Int>] = []

func fourfold<T>(_ value: T) -> Four<T> { ((value, value), (value, value)) }
func inferred() {
  let a = fourfold(fourfold(fourfold(fourfold(1))))
  let b = fourfold(fourfold(fourfold(fourfold(a))))
  let c = fourfold(fourfold(fourfold(fourfold(b))))  // error: this type is too large
  print(c)
}
