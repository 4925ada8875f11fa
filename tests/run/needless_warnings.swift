// flags: -warnings-as-errors
var seen: [Int] = []
func note(_ number: Int?) {
  number.map { seen.append($0) }
  seen.append(0)
}
note(4)

enum Style: Codable, Hashable {
  case plain
  @available(*, deprecated) case fancy
}

@propertyWrapper struct Setting<Value> {
  var wrappedValue: Value
  init<T>(wrappedValue: _OptionalNilComparisonType) where Value == T? { self.wrappedValue = nil }
  @available(*, deprecated) @_disfavoredOverload
  init<T>(wrappedValue: T?) where Value == T? { self.wrappedValue = wrappedValue }
}

struct Settings {
  @Setting var limit: Int? = nil
}
print(seen, Style.plain, Settings().limit as Any)
