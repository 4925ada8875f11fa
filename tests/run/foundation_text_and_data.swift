import Foundation

print("a\r\nb\nc".components(separatedBy: "\n"), "a\r\nb".components(separatedBy: .newlines), "e\u{301}e".replacingOccurrences(of: "e", with: "x"))
print("Straße ÅB".range(of: "åb", options: .caseInsensitive) != nil, "café".range(of: "cafe\u{301}") != nil, "abcab".replacingOccurrences(of: "ab", with: "", options: [.anchored, .backwards]))
print("it's o'neil-x 3rd".capitalized, "a2".compare("a10", options: .numeric).rawValue, ["b", "A", "a", "É"].sorted { $0.localizedCompare($1) == .orderedAscending })
let lines = "one\ntwo\r\nthree"
print(lines[lines.lineRange(for: lines.range(of: "w")!)].debugDescription, "prefix".commonPrefix(with: "PREx", options: .caseInsensitive))
print(String(format: "%5s|%-5d|%@|%.3e", "ab".utf8CString.withUnsafeBufferPointer { strdup($0.baseAddress!) }, 7, "é", 1234.5), Array("€é".data(using: .windowsCP1252)!))

let scanner = Scanner(string: " -12 3.5e1,0xFF rest; end")
print(scanner.scanInt()!, scanner.scanDouble()!, scanner.scanString(",")!, scanner.scanUInt64(representation: .hexadecimal)!, scanner.scanUpToString(";")!, scanner.isAtEnd)
let text = NSString(string: "héllo 😀 wörld")
print(text.length, text.range(of: "wö"), text.substring(from: 9), NSString(string: " 42x").integerValue, NSString(string: "/a/./b/../c.tar.gz").standardizingPath)

var data = Data((0..<10).map { UInt8($0 * 28) })
print(data[2..<5].indices, data.subdata(in: 2..<5).indices, data.range(of: Data([56, 84]))!, data, (0...4).map { data.prefix($0).base64EncodedString() })
print(["QQ==", "QQ", "QUI=", "Q U I=", "=", ""].map { Data(base64Encoded: $0).map(Array.init) }, Data(count: 50).base64EncodedString(options: .lineLength64Characters).debugDescription)
data.count = 3
data.resetBytes(in: 2..<5)
print(Array(data))

print(Decimal(1) / 3, Decimal(string: "1e-5")! * 12_345, Decimal(22) / 7, Decimal(0.25) - 100, pow(Decimal(2), 100), [Decimal(2), -1, 0.5].sorted())
let number: Any = NSNumber(value: 300)
print(number as? Int8 as Any, number as? Double as Any, number as? Bool as Any, NSNumber(value: 0.1), NSNumber(value: true), (7 as Any) is NSNumber)
enum Fault: Error { case first, second }
print((Fault.second as NSError).domain, (Fault.second as NSError).code, Fault.second.localizedDescription, CocoaError(.fileNoSuchFile).localizedDescription)
print(IndexPath(indexes: [1, 2]).appending(3), [(2, "b"), (1, "b"), (3, "a")].sorted(using: [KeyPathComparator(\.1), KeyPathComparator(\.0, order: .reverse)]))
