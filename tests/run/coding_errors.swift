// The optional and conditional parts of the coding containers, dictionary keys, and the errors of decoding.
indirect enum Tree { case null, leaf(Any), list([Tree]), table([String: Tree]) }

struct Reader: Decoder, SingleValueDecodingContainer {
    let tree: Tree
    var codingPath: [any CodingKey] = []
    var userInfo: [CodingUserInfoKey: Any] { [:] }
    var items: [Tree] { if case .list(let items) = tree { items } else { [] } }

    struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
        let table: [String: Tree], codingPath: [any CodingKey]
        var allKeys: [Key] { table.keys.sorted().compactMap(Key.init) }
        func contains(_ key: Key) -> Bool { table[key.stringValue] != nil }
        func superDecoder() throws -> any Decoder { Reader(tree: .table(table)) }
        func superDecoder(forKey key: Key) throws -> any Decoder {
            guard let tree = table[key.stringValue] else { throw DecodingError.keyNotFound(key, .init(codingPath: codingPath, debugDescription: "absent")) }
            return Reader(tree: tree, codingPath: codingPath + [key])
        }
        func decodeNil(forKey key: Key) throws -> Bool { try superDecoder(forKey: key).singleValueContainer().decodeNil() }
        func decode<T: Decodable>(_ type: T.Type, forKey key: Key) throws -> T { try superDecoder(forKey: key).singleValueContainer().decode(type) }
        func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey key: Key) throws -> KeyedDecodingContainer<Nested> { try superDecoder(forKey: key).container(keyedBy: type) }
        func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer { try superDecoder(forKey: key).unkeyedContainer() }
    }

    func container<Key>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
        guard case .table(let table) = tree else { throw DecodingError.typeMismatch(Key.self, .init(codingPath: codingPath, debugDescription: "no table")) }
        return KeyedDecodingContainer(Keyed(table: table, codingPath: codingPath))
    }
    func unkeyedContainer() -> any UnkeyedDecodingContainer { Items(reader: self) }
    func singleValueContainer() -> any SingleValueDecodingContainer { self }
    func decodeNil() -> Bool { if case .null = tree { true } else { false } }
    func decode<T: Decodable>(_ type: T.Type) throws -> T {
        if case .leaf(let value as T) = tree { return value }
        if decodeNil(), !(type is any ExpressibleByNilLiteral.Type) { throw DecodingError.valueNotFound(type, .init(codingPath: codingPath, debugDescription: "null")) }
        return try T(from: self)
    }
}

struct Items: UnkeyedDecodingContainer {
    let reader: Reader
    var currentIndex = 0
    var codingPath: [any CodingKey] { reader.codingPath }
    var count: Int? { reader.items.count }
    var isAtEnd: Bool { currentIndex == count }
    mutating func superDecoder() -> any Decoder {
        currentIndex += 1
        return Reader(tree: reader.items[currentIndex - 1], codingPath: codingPath)
    }
    mutating func decodeNil() -> Bool {
        guard case .null = reader.items[currentIndex] else { return false }
        currentIndex += 1
        return true
    }
    mutating func decode<T: Decodable>(_ type: T.Type) throws -> T { try superDecoder().singleValueContainer().decode(type) }
    mutating func nestedContainer<Key>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> { try superDecoder().container(keyedBy: type) }
    mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer { try superDecoder().unkeyedContainer() }
}

enum Color: String, Decodable, CodingKeyRepresentable { case red, blue }
enum Shape: Decodable { case dot, box(side: Int) }
struct Record: Decodable { var name: String, note: String?, color: Color? }

func attempt<T: Decodable>(_ type: T.Type, _ tree: Tree) {
    do {
        print(try T(from: Reader(tree: tree)))
    } catch let DecodingError.keyNotFound(key, context) {
        print("no key", key.stringValue, context.codingPath.map(\.stringValue))
    } catch let DecodingError.valueNotFound(type, context) {
        print("no value", type, context.codingPath.map(\.stringValue))
    } catch let DecodingError.dataCorrupted(context) {
        print("corrupt", context.codingPath.map(\.stringValue), context.underlyingError == nil)
    } catch let DecodingError.typeMismatch(_, context) {
        print("mismatch", context.codingPath.map(\.stringValue))
    } catch {
        print(error)
    }
}
attempt(Record.self, .table(["name": .leaf("a"), "note": .null, "color": .leaf("red")]))
attempt(Record.self, .table(["note": .leaf("b")]))
attempt(Record.self, .table(["name": .null]))
attempt(Record.self, .table(["name": .leaf("a"), "color": .leaf("green")]))
attempt([Color: Int].self, .table(["blue": .leaf(1)]))
attempt([Color: Int].self, .table(["pink": .leaf(1)]))
attempt([Int: Bool].self, .table(["x": .leaf(true)]))
attempt([Double: Int].self, .list([.leaf(0.5), .leaf(1)]))
attempt([Double: Int].self, .list([.leaf(0.5)]))
attempt([Int?].self, .list([.null, .leaf(2)]))
attempt(ClosedRange<Int>.self, .list([.leaf(2), .leaf(1)]))
attempt(Duration.self, .list([.leaf(Int64(0)), .leaf(UInt64(1_500_000_000_000_000_000))]))
attempt(SIMD2<Int>.self, .list([.leaf(2)]))
attempt([Shape].self, .list([.table(["dot": .table([:])]), .table(["box": .table(["side": .leaf(2)])])]))
attempt(Shape.self, .table([:]))
var items = Items(reader: Reader(tree: .list([.null, .leaf(1)])))
print(try items.decodeIfPresent(Int.self) as Any, try items.decodeIfPresent(Int.self) as Any, try items.decodeIfPresent(Int.self) as Any, Color.red.codingKey.stringValue)
if case .dataCorrupted(let context) = DecodingError.dataCorruptedError(in: items, debugDescription: "bad") { print(context.codingPath.map(\.intValue)) }
print(EncodingError.invalidValue(1, .init(codingPath: [], debugDescription: "odd")))
