// Derived `encode(to:)` and `init(from:)`, through a coder that keeps values under their key paths.
final class Store { var values: [String: Any] = [:] }

struct Coder: Encoder, Decoder {
    let store: Store
    var codingPath: [any CodingKey] = []
    var userInfo: [CodingUserInfoKey: Any] { [:] }
    var prefix: String { codingPath.map { $0.stringValue + "/" }.joined() }

    func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> { .init(Keyed(coder: self)) }
    func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> { .init(Keyed(coder: self)) }
    func unkeyedContainer() -> any UnkeyedEncodingContainer { fatalError() }
    func unkeyedContainer() throws -> any UnkeyedDecodingContainer { fatalError() }
    func singleValueContainer() -> any SingleValueEncodingContainer { fatalError() }
    func singleValueContainer() throws -> any SingleValueDecodingContainer { fatalError() }
}

struct Keyed<Key: CodingKey>: KeyedEncodingContainerProtocol, KeyedDecodingContainerProtocol {
    let coder: Coder
    var codingPath: [any CodingKey] { coder.codingPath }
    var allKeys: [Key] {
        let below = coder.store.values.keys.filter { $0.hasPrefix(coder.prefix) }
        return Set(below.map { String($0.dropFirst(coder.prefix.count).prefix { $0 != "/" }) }).compactMap(Key.init(stringValue:))
    }

    func inner(_ key: Key) -> Coder { Coder(store: coder.store, codingPath: codingPath + [key]) }
    func contains(_ key: Key) -> Bool { allKeys.contains { $0.stringValue == key.stringValue } }
    func encodeNil(forKey key: Key) {}
    func decodeNil(forKey key: Key) -> Bool { false }
    func encode<T: Encodable>(_ value: T, forKey key: Key) throws {
        if value is Int || value is String { coder.store.values[inner(key).prefix] = value } else { try value.encode(to: inner(key)) }
    }
    func decode<T: Decodable>(_ type: T.Type, forKey key: Key) throws -> T {
        try coder.store.values[inner(key).prefix] as? T ?? T(from: inner(key))
    }
    func nestedContainer<N: CodingKey>(keyedBy type: N.Type, forKey key: Key) -> KeyedEncodingContainer<N> {
        coder.store.values[inner(key).prefix] = "{}"
        return .init(Keyed<N>(coder: inner(key)))
    }
    func nestedContainer<N: CodingKey>(keyedBy type: N.Type, forKey key: Key) throws -> KeyedDecodingContainer<N> { .init(Keyed<N>(coder: inner(key))) }
    func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer { fatalError() }
    func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer { fatalError() }
    func superEncoder() -> any Encoder { coder }
    func superEncoder(forKey key: Key) -> any Encoder { inner(key) }
    func superDecoder() -> any Decoder { coder }
    func superDecoder(forKey key: Key) -> any Decoder { inner(key) }
}

enum Step: Codable { case move(x: Int, String), rest }
struct Plan<Goal: Codable>: Codable {
    var goal: Goal
    var note: String?
    var skipped = 7
    var first: Step
    enum CodingKeys: String, CodingKey { case goal = "g", note, first }
}
class Base: Codable { var count = 1 }
final class Derived: Base { var extra = 2 }

func roundTrip<T: Codable>(_ value: T) throws -> T {
    let store = Store()
    try value.encode(to: Coder(store: store))
    print(store.values.map { "\($0)=\($1)" }.sorted())
    return try T(from: Coder(store: store))
}
let plan = try roundTrip(Plan(goal: Step.rest, note: nil, skipped: 0, first: .move(x: 3, "up")))
print(plan.goal, plan.note as Any, plan.skipped, plan.first)
let derived = Derived()
(derived.count, derived.extra) = (10, 20)
let copy = try roundTrip(derived)
print(copy.count, copy.extra)
do { _ = try Step(from: Coder(store: Store())) } catch DecodingError.typeMismatch(let type, _) { print("mismatch", type) }
