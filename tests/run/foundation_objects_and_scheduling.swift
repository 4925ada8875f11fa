import Foundation

// Bridged collections.
let array = [1, "a b", "c", [2.5], NSNull()] as NSArray
print(array.count, array[1], array.contains(1), array.index(of: "c"), array == NSArray(array: [1.0, "a b", "c", [2.5], NSNull()]))
print(array)
print((NSArray(array: [1, 2]) as Any) as? [Int] as Any, (NSArray(array: [1, "x"]) as Any) as? [Int] as Any, ([1] as Any) is NSMutableArray)
let list = NSMutableArray()
list.add("x"); list.add(3); list.insert(4.5, at: 0); list.remove("x"); list[1] = "y"
print(list.count, list.componentsJoined(by: "-"), list.map { "\($0)" }, list.objectEnumerator().allObjects.count)
let table = NSMutableDictionary()
table["k"] = [1, 2]; table[7] = "seven"; table["gone"] = 1; table["gone"] = nil
print(table.count, table["k"] as Any, table[7.0] as Any, table.object(forKey: NSString("k")) != nil)
print(NSDictionary(dictionary: ["a": [1, ["b": 2]]]) == ["a": [1.0, ["b": 2]]] as NSDictionary, NSDictionary(dictionary: ["a": 1]) == NSDictionary(dictionary: ["a": 2]))
print(NSDictionary(dictionary: ["a": [1]]), (NSDictionary(dictionary: ["a": 1]) as Any) as? [String: Int] as Any)
let counted = NSCountedSet(array: ["a", "b", "a"])
counted.remove("b")
print(counted.count, counted.count(for: "a"), NSOrderedSet(array: [3, 1, 3, 2]).count, NSSet(array: [1, 1, "1"]).count)
let bytes = NSMutableData(data: Data([1, 2, 3]))
bytes.append(Data([4, 255]))
print(bytes, bytes.length, bytes.bytes.load(fromByteOffset: 4, as: UInt8.self), Array(bytes as Data), NSDate(timeIntervalSince1970: 60) as Date)
let cache = NSCache<NSString, NSNumber>()
cache.setObject(1, forKey: "a")
print(cache.object(forKey: "a") as Any, cache.object(forKey: "b") as Any, NSURL(fileURLWithPath: "/a/b.c").pathExtension as Any)

// Values.
var indexes: IndexSet = [1, 2, 5]
indexes.insert(integersIn: 7...9); indexes.remove(8); indexes.shift(startingAt: 5, by: 2)
print(indexes, Array(indexes), Array(indexes.reversed()), indexes.rangeView.map { $0 }, indexes.integerGreaterThan(2) as Any, indexes.contains(integersIn: 1..<3))
let frame = CGRect(x: 4, y: 0, width: -4, height: 2)
print(frame.minX, frame.midX, frame.union(CGRect(x: 5, y: 5, width: 1, height: 1)).size.width, frame.intersection(CGRect(x: 9, y: 9, width: 1, height: 1)).isNull, frame.insetBy(dx: 1, dy: 0).width)
let marks = CharacterSet(charactersIn: "aé€")
print(marks.bitmapRepresentation.count, CharacterSet(bitmapRepresentation: marks.bitmapRepresentation) == marks, marks.hasMember(inPlane: 1), marks.hasMember(inPlane: 2))
do { throw URLError(.cancelled) } catch URLError.cancelled { print("cancelled", (URLError(.timedOut) as NSError).code) }
print(NSError(domain: "D", code: 1, userInfo: [NSLocalizedDescriptionKey: "text"]), NSError(domain: NSPOSIXErrorDomain, code: 2, userInfo: nil))
let host = URL(string: "https://bücher.example/é")!
print(host, host.host as Any, URLComponents(url: host, resolvingAgainstBaseURL: false)!.host as Any)

let run = Measurement(value: 5, unit: UnitLength.kilometers) + Measurement(value: 1, unit: UnitLength.miles)
print(run, run > Measurement(value: 6, unit: .kilometers), Measurement(value: 100, unit: UnitTemperature.celsius).converted(to: .kelvin))
print(try JSONDecoder().decode(Measurement<UnitLength>.self, from: JSONEncoder().encode(run)) == run)
let lenient = JSONDecoder()
lenient.allowsJSON5 = true
print(try lenient.decode([String: [Double]].self, from: Data("{ // note\n a /* b */ : [0x1F, .5, +2., -1e1,], }".utf8)))
print(try lenient.decode([String].self, from: Data(#"['it\'s "so"', "\x41"]"#.utf8)))

// Property lists.
struct Record: Codable, Equatable {
  var name = "a <&> é", numbers = [0, -1, 300, Int.max], big = UInt64.max, ratio = 2.5, flags: [Bool?] = [true, nil]
  var date = Date(timeIntervalSince1970: 86400), data = Data([1, 2, 3]), empty: [String: Int] = [:], long = String(repeating: "x", count: 20)
}
let listEncoder = PropertyListEncoder()
for format in [PropertyListSerialization.PropertyListFormat.binary, .xml] {
  listEncoder.outputFormat = format
  let written = try listEncoder.encode(Record())
  print(try PropertyListDecoder().decode(Record.self, from: written) == Record(), (try? PropertyListDecoder().decode(Record.self, from: written.dropLast(20))) == nil)
}
print(String(decoding: try listEncoder.encode(Record()), as: UTF8.self))
let foreign = Data(base64Encoded: "YnBsaXN0MDDRAQJRa6MDBAUQARP//////////hIAARFwCAsNERMcAAAAAAAAAQEAAAAAAAAABgAAAAAAAAAAAAAAAAAAACE=")!
print((try PropertyListSerialization.propertyList(from: foreign, format: nil) as! [String: Any])["k"] as! [Int])
print(try PropertyListDecoder().decode([String].self, from: Data("<plist><!-- c --><array><string/><string>&#65;<![CDATA[<]]></string></array></plist>".utf8)))

// Text.
for (text, options) in [("aaa", [.anchored, .backwards]), ("aax", [.anchored]), ("axa", [.anchored, .backwards]), ("aax", [.anchored, .backwards])] as [(String, String.CompareOptions)] {
  print(text.replacingOccurrences(of: "a", with: "b", options: options))
}
for pattern in [" *$", "(?m) *$", "[$] *$", #"\$|(?m:a $)|b $"#] {
  print("a \n$ b \n".replacingOccurrences(of: pattern, with: "<>", options: .regularExpression).debugDescription)
}
let lines = "one\r\ntwo\n\nend"
var (start, end, contentsEnd) = (lines.startIndex, lines.startIndex, lines.startIndex)
lines.getLineStart(&start, end: &end, contentsEnd: &contentsEnd, for: lines.index(lines.startIndex, offsetBy: 5)..<lines.index(lines.startIndex, offsetBy: 5))
print(lines[start..<end].debugDescription, lines[start..<contentsEnd])
lines.enumerateLines { line, _ in print("[\(line)]") }

// Numbers.
func formatter(_ style: NumberFormatter.Style, _ configure: (NumberFormatter) -> Void = { _ in }) -> NumberFormatter {
  let formatter = NumberFormatter()
  formatter.locale = Locale(identifier: "en_US")
  formatter.numberStyle = style
  configure(formatter)
  return formatter
}
let formatters = [
  formatter(.none), formatter(.decimal), formatter(.percent), formatter(.scientific), formatter(.currency), formatter(.currencyAccounting), formatter(.spellOut),
  formatter(.decimal) { $0.minimumFractionDigits = 2; $0.roundingMode = .down; $0.groupingSeparator = " " },
  formatter(.decimal) { $0.usesSignificantDigits = true; $0.minimumSignificantDigits = 2; $0.maximumSignificantDigits = 3 },
  formatter(.scientific) { $0.usesSignificantDigits = true; $0.maximumSignificantDigits = 7; $0.exponentSymbol = "e+" },
  formatter(.none) { $0.minimumIntegerDigits = 3; $0.positivePrefix = "+" }, formatter(.none) { $0.maximumFractionDigits = 1; $0.roundingMode = .ceiling },
]
for formatter in formatters { print([0, 1234567.8956, -0.5, 0.00012, 21, 2.5, 999.9996].map { formatter.string(from: NSNumber(value: $0))! }) }
print([1, 2, 3, 11, 22, 113, 1004].map { formatter(.ordinal).string(for: $0)! })
print(["1,234.5", "$3", " 4 ", "1e3", "-2", "x"].map { formatter(.decimal).number(from: $0)?.doubleValue }, formatter(.percent).number(from: "12%")!.doubleValue)

// Days that a month lacks.
var calendar = Calendar(identifier: .gregorian)
calendar.timeZone = .gmt
let january = calendar.date(from: DateComponents(year: 2023, month: 1, day: 31, hour: 10, minute: 20, second: 30))!
for policy in [Calendar.MatchingPolicy.nextTime, .nextTimePreservingSmallerComponents, .previousTimePreservingSmallerComponents] {
  for wanted in [DateComponents(month: 2, day: 30), DateComponents(month: 2, day: 30, hour: 5, minute: 3)] {
    print(calendar.nextDate(after: january, matching: wanted, matchingPolicy: policy)!)
  }
}

// Files and streams.
let folder = NSTemporaryDirectory() + UUID().uuidString
try FileManager.default.createDirectory(atPath: folder + "/a", withIntermediateDirectories: true)
try FileManager.default.createDirectory(atPath: folder + "/b", withIntermediateDirectories: true)
let output = OutputStream(toFileAtPath: folder + "/a/f", append: false)!
output.open()
print(output.write([1, 2, 3], maxLength: 3))
output.close()
try FileManager.default.copyItem(atPath: folder + "/a", toPath: folder + "/b")
let input = InputStream(fileAtPath: folder + "/b/f")!
var buffer = [UInt8](repeating: 0, count: 2)
input.open()
print(input.read(&buffer, maxLength: 2), input.read(&buffer, maxLength: 2), input.read(&buffer, maxLength: 2), buffer, input.streamStatus == .atEnd)
try FileManager.default.removeItem(atPath: folder)

// Scheduling.
final class Log: @unchecked Sendable {
  private let lock = NSLock()
  private var entries = [String]()
  var all: [String] { lock.withLock { entries } }
  func add(_ entry: String) { lock.withLock { entries.append(entry) } }
}
let log = Log()
let queue = OperationQueue()
let (first, second, dropped) = (BlockOperation { log.add("first") }, BlockOperation { log.add("second") }, BlockOperation { log.add("dropped") })
second.addDependency(first)
dropped.cancel()
queue.addOperations([second, dropped, first], waitUntilFinished: true)
let passed = DispatchSemaphore(value: 0)
queue.addBarrierBlock { log.add("barrier"); passed.signal() }
passed.wait()
let center = NotificationCenter()
let token = center.addObserver(forName: .init("ping"), object: nil, queue: nil) { log.add("\($0.name.rawValue) \($0.userInfo!["n"]!)") }
center.post(name: .init("ping"), object: nil, userInfo: ["n": 1])
center.post(name: .init("other"), object: nil)
center.removeObserver(token)
center.post(name: .init("ping"), object: nil, userInfo: ["n": 2])
DispatchQueue.main.async { log.add("main queue \(Thread.isMainThread)") }
while log.all.count < 5 { _ = RunLoop.main.run(mode: .default, before: Date() + 0.01) }
_ = Timer.scheduledTimer(withTimeInterval: 0.002, repeats: true) { timer in
  log.add("tick")
  if log.all.count == 7 { timer.invalidate() }
}
while log.all.count < 7 { RunLoop.current.run(until: Date() + 0.01) }
print(log.all)
