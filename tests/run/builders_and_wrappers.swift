enum Either<A, B> { case first(A), second(B) }

@resultBuilder enum Tree {
    static func buildExpression(_ number: Int) -> Int { number * 10 }
    static func buildExpression(_ text: String) -> String { text }
    static func buildPartialBlock<T>(first: T) -> T { first }
    static func buildPartialBlock<A, B>(accumulated: A, next: B) -> (A, B) { (accumulated, next) }
    static func buildEither<A, B>(first: A) -> Either<A, B> { .first(first) }
    static func buildEither<A, B>(second: B) -> Either<A, B> { .second(second) }
    static func buildOptional<T>(_ value: T?) -> T? { value }
    static func buildArray<T>(_ values: [T]) -> [T] { values }
}

@Tree func tree(_ n: Int) -> some Any {
    let next = n + 1
    if n == 0 { "zero" } else if n == 1 { next } else { for i in 0..<n { i } }
    if n > 1 { "many" }
    switch n {
    case 0: 0
    default: "other"
    }
}
print(type(of: tree(0)))
struct Panel<Content> { @Tree var content: Content }
func show<T>(@Tree _ make: () -> T) { print(make()) }
show { 1; "a"; for i in 1...2 { i } }
print(Panel { 4 }.content)

@propertyWrapper struct Clamped<Value: Comparable> {
    private var value: Value
    let range: ClosedRange<Value>
    private(set) var projectedValue = 0
    init(wrappedValue: Value, _ range: ClosedRange<Value>) { self.range = range; value = range.lowerBound; self.wrappedValue = wrappedValue }
    var wrappedValue: Value {
        get { value }
        set { value = min(max(newValue, range.lowerBound), range.upperBound); projectedValue += 1 }
    }
}
@propertyWrapper struct Plain<Value> { var wrappedValue: Value }

struct Settings {
    @Clamped(0...10) var volume = 15 { didSet { print("was", oldValue) } }
    @Plain @Clamped(0...1) var ratio: Double = 0.5
    @Plain var name: String
    @Plain var note: String?
    @Plain static var count = 1
}
final class Meter {
    @Plain var level: Int
    init(level: Int) { self.level = level; self.level += 1 }
}
var settings = Settings(ratio: 7, name: "a")
settings.volume -= 3
Settings.count += 1
print(settings.volume, settings.$volume, settings.ratio, settings.name, settings.note as Any, Settings.count, Meter(level: 0).level)

func shout(@Clamped(0...5) times: Int) {
    @Clamped("a"..."f") var letter = "z"
    letter = "b"
    print(times, letter, $letter, _letter.range)
}
shout(times: 9)

@propertyWrapper struct Marked {
    let wrappedValue: Int
    let projectedValue: String
    init(wrappedValue: Int) { self.wrappedValue = wrappedValue; projectedValue = "plain" }
    init(projectedValue: String) { wrappedValue = projectedValue.count; self.projectedValue = projectedValue }
}
func mark(@Marked size: Int) { print(size, $size) }
mark(size: 1)
mark($size: "four")
