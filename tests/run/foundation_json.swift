import Foundation

struct Tree: Codable, Equatable {
    var name: String, weight: Double? = nil, tags: [String: [Int]] = [:], children: [Tree] = [], itemURL: URL? = nil, ids: [Int: UInt64] = [:]
}
let encoder = JSONEncoder(), decoder = JSONDecoder()
encoder.outputFormatting = .sortedKeys
let tree = Tree(name: "r\"\u{8}/😀", weight: 1e-7, tags: ["someKey": [1, -2], "": []], children: [Tree(name: "", itemURL: URL(string: "a/b"))], ids: [7: .max])
for strategy in [JSONEncoder.KeyEncodingStrategy.useDefaultKeys, .convertToSnakeCase, .custom { $0.count > 1 ? $0[0] : $0.last! }] {
    encoder.keyEncodingStrategy = strategy
    let json = try encoder.encode(tree)
    print(String(decoding: json, as: UTF8.self), (try? decoder.decode(Tree.self, from: json)) == tree)
}
for text in ["[0.1, 123456789.125, 1e400]", "[0.1, 123456789.125, -0, 9007199254740993, 1E2]", "[01]", "[1,]", "[1 2]", "[.5]", "[\"1\"]", "[null]", "nul", "[1] x", String(repeating: "[", count: 600)] {
    print(text.prefix(30), (try? decoder.decode([Double].self, from: Data(text.utf8))) as Any)
}
for text in [#""\ud83d\ude00\u0041\/""#, #""\ud83d""#, #""\x""#, "\"a\tb\"", #""abc"#] {
    print((try? decoder.decode(String.self, from: Data(text.utf8))) as Any)
}
print(try decoder.decode([String: Int].self, from: #"{"a": 1, "a": 2}"#.data(using: .utf16LittleEndian)!))
let object = try JSONSerialization.jsonObject(with: Data(#"{"n": [1, 2.5, true, null], "big": 18446744073709551615}"#.utf8)) as! [String: Any]
print(object["n"] as? [Double] as Any, (object["n"] as! [Any]).map { $0 as? Int }, object["big"] as? UInt64 as Any)
print(String(decoding: try JSONSerialization.data(withJSONObject: object, options: .sortedKeys), as: UTF8.self))
