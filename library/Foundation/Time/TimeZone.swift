/// What a zone's rules say about one moment. The layout is shared with the Rust side.
private struct ZoneState {
  var offset = 0
  var isDaylightSaving = 0
  var abbreviation: (UInt64, UInt64) = (0, 0)
}

@_extern(c, "apus_zone_open") private func openZone(_ bytes: UnsafePointer<UInt8>, _ count: Int) -> OpaquePointer?
@_extern(c, "apus_zone_close") private func closeZone(_ zone: OpaquePointer)
@_extern(c, "apus_zone_state") private func readZone(_ zone: OpaquePointer, _ seconds: Int, _ state: UnsafeMutablePointer<ZoneState>)

/// A zone of the system's database. It is reached only through functions, so that fixed offsets link none of it.
private final class ZoneRules {
  let state: (Int) -> ZoneState
  private let close: () -> Void

  init?(path: String) {
    guard let file = FileManager.default.contents(atPath: path), let zone = openZone(Array(file), file.count) else { return nil }
    state = { seconds in
      var state = ZoneState()
      readZone(zone, seconds, &state)
      return state
    }
    close = { closeZone(zone) }
  }

  deinit { close() }
}

public struct TimeZone: Hashable, Sendable, Codable, CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public enum NameStyle: Int, Sendable { case standard, shortStandard, daylightSaving, shortDaylightSaving, generic, shortGeneric }

  public let identifier: String
  private let fixedOffset: Int
  private let rules: ZoneRules?

  private static var database: String { getenv("TZDIR").map { String(cString: $0) } ?? "/usr/share/zoneinfo" }

  private init(_ identifier: String, offset: Int = 0, rules: ZoneRules? = nil) {
    self.identifier = identifier
    fixedOffset = offset
    self.rules = rules
  }

  public init?(secondsFromGMT seconds: Int) {
    guard abs(seconds) <= 18 * 3600 else { return nil }
    self.init(seconds == 0 ? "GMT" : "GMT" + offsetText(seconds, separator: ""), offset: seconds)
  }

  public init?(identifier: String) {
    if identifier.hasPrefix("GMT") || identifier.hasPrefix("UTC") {
      var rest = Array(identifier.utf8)[3...]
      if let offset = rest.isEmpty ? 0 : rest.takeOffset(), rest.isEmpty {
        self.init(secondsFromGMT: offset)
        return
      }
    }
    guard !identifier.contains(".."), let rules = ZoneRules(path: TimeZone.database + "/" + identifier) else { return nil }
    self.init(identifier, rules: rules)
  }

  public init?(abbreviation: String) {
    guard let name = abbreviation.hasPrefix("GMT") || abbreviation.hasPrefix("UTC") ? abbreviation : TimeZone.abbreviationDictionary[abbreviation] else { return nil }
    self.init(identifier: name)
  }

  public static var gmt: TimeZone { TimeZone("GMT") }
  public static var autoupdatingCurrent: TimeZone { current }

  public static let current: TimeZone = {
    if let name = getenv("TZ") { return TimeZone(identifier: String(String(cString: name).drop { $0 == ":" })) ?? gmt }
    let link = (try? FileManager.default.destinationOfSymbolicLink(atPath: "/etc/localtime")) ?? ""
    return ZoneRules(path: "/etc/localtime").map { TimeZone(link.components(separatedBy: "zoneinfo/").last!, rules: $0) } ?? gmt
  }()

  public static var knownTimeZoneIdentifiers: [String] {
    let table = (try? String(contentsOfFile: database + "/zone.tab", encoding: .utf8)) ?? ""
    return (table.split(separator: "\n").filter { $0.first != "#" }.map { String($0.split(separator: "\t")[2]) } + ["GMT"]).sorted()
  }

  public static var abbreviationDictionary = [
    "ADT": "America/Halifax", "AKDT": "America/Juneau", "AKST": "America/Juneau", "ART": "America/Argentina/Buenos_Aires",
    "AST": "America/Halifax", "BRT": "America/Sao_Paulo", "BST": "Europe/London", "CAT": "Africa/Harare", "CDT": "America/Chicago",
    "CEST": "Europe/Paris", "CET": "Europe/Paris", "CST": "America/Chicago", "EAT": "Africa/Addis_Ababa", "EDT": "America/New_York",
    "EEST": "Europe/Athens", "EET": "Europe/Athens", "EST": "America/New_York", "GMT": "GMT", "HKT": "Asia/Hong_Kong",
    "HST": "Pacific/Honolulu", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "KST": "Asia/Seoul", "MDT": "America/Denver",
    "MSK": "Europe/Moscow", "MST": "America/Phoenix", "NZDT": "Pacific/Auckland", "NZST": "Pacific/Auckland",
    "PDT": "America/Los_Angeles", "PKT": "Asia/Karachi", "PST": "America/Los_Angeles", "SGT": "Asia/Singapore", "UTC": "UTC",
    "WAT": "Africa/Lagos", "WEST": "Europe/Lisbon", "WET": "Europe/Lisbon",
  ]

  private func offset(at seconds: Int) -> Int { rules?.state(seconds).offset ?? fixedOffset }
  public func secondsFromGMT(for date: Date = Date()) -> Int { offset(at: date.split.seconds) }
  public func isDaylightSavingTime(for date: Date = Date()) -> Bool { rules.map { $0.state(date.split.seconds).isDaylightSaving != 0 } ?? false }

  /// The offset in force at a time on the wall: the earlier one if the time happens twice or is skipped.
  func offset(forLocal seconds: Int) -> Int {
    let before = offset(at: seconds - 86400)
    let after = offset(at: seconds + 86400)
    return offset(at: seconds - before) != before && offset(at: seconds - after) == after ? after : before
  }

  public func daylightSavingTimeOffset(for date: Date = Date()) -> TimeInterval {
    guard isDaylightSavingTime(for: date) else { return 0 }
    return nextDaylightSavingTimeTransition(after: date).map { Double(secondsFromGMT(for: date) - secondsFromGMT(for: $0)) } ?? 3600
  }

  public var nextDaylightSavingTimeTransition: Date? { nextDaylightSavingTimeTransition(after: Date()) }

  public func nextDaylightSavingTimeTransition(after date: Date) -> Date? {
    // No zone changes and changes back within a week, so weekly samples and a binary search find the moment.
    var before = date.split.seconds
    let current = offset(at: before)
    guard rules != nil, var after = stride(from: before, to: before + 40 * 31_556_952, by: 7 * 86400).first(where: { offset(at: $0) != current }) else { return nil }
    while after - before > 1 {
      let middle = (before + after) / 2
      if offset(at: middle) == current { before = middle } else { after = middle }
    }
    return Date(seconds: after)
  }

  /// American English has letters for North America's zones; all others go by their offsets.
  func americanAbbreviation(for date: Date) -> String? {
    guard let state = rules?.state(date.split.seconds), state.offset <= -3 * 3600 else { return nil }
    let name = withUnsafeBytes(of: state.abbreviation) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
    return TimeZone.abbreviationDictionary[name] == nil ? nil : name
  }

  public func abbreviation(for date: Date = Date()) -> String? {
    let seconds = secondsFromGMT(for: date)
    let minutes: Int = abs(seconds) / 60 % 60
    return seconds == 0 ? "GMT" : "GMT\(seconds < 0 ? "-" : "+")\(abs(seconds) / 3600)\(minutes == 0 ? "" : ":" + padded(minutes))"
  }

  public var description: String { identifier }
  public var debugDescription: String { description }
  public var customMirror: Mirror { Mirror(self, children: ["identifier": identifier], displayStyle: .struct) }
  public static func == (lhs: TimeZone, rhs: TimeZone) -> Bool { lhs.identifier == rhs.identifier }
  public func hash(into hasher: inout Hasher) { hasher.combine(identifier) }
  public func encode(to encoder: any Encoder) throws { try ["identifier": identifier].encode(to: encoder) }

  public init(from decoder: any Decoder) throws {
    guard let zone = TimeZone(identifier: try decoder.container(keyedBy: NamedKey.self).decode(String.self, forKey: NamedKey("identifier"))) else {
      throw DecodingError.corrupted(decoder, "Invalid TimeZone identifier.")
    }
    self = zone
  }
}

func offsetText(_ seconds: Int, separator: String) -> String {
  (seconds < 0 ? "-" : "+") + padded(abs(seconds) / 3600) + separator + padded(abs(seconds) / 60 % 60)
}

/// Reading dates from the front of some text.
extension ArraySlice where Element == UInt8 {
  mutating func take(_ text: some StringProtocol) -> Bool {
    guard starts(with: text.utf8, by: { $0 == $1 || ($0 | 32 == $1 | 32 && ($0 | 32) &- 97 < 26) }) else { return false }
    removeFirst(text.utf8.count)
    return true
  }

  mutating func takeNumber(digits limit: Int = 9) -> Int? {
    let digits = prefix(limit).prefix { $0 &- 48 < 10 }
    removeFirst(digits.count)
    return digits.isEmpty ? nil : digits.reduce(0) { $0 * 10 + Int($1 - 48) }
  }

  mutating func takeFraction(digits limit: Int = Int.max) -> Double? {
    let digits = prefix(limit).prefix { $0 &- 48 < 10 }
    removeFirst(digits.count)
    return digits.isEmpty ? nil : Double("0." + String(decoding: digits, as: UTF8.self))
  }

  /// `Z`, `GMT`, `+1`, `-0530`, `UTC+05:30` and the like, in seconds.
  mutating func takeOffset() -> Int? {
    if take("Z") { return 0 }
    let isNamed = take("GMT") || take("UTC")
    let isNegative = take("-")
    guard isNegative || take("+") else { return isNamed ? 0 : nil }
    guard let hours = takeNumber(digits: prefix { $0 &- 48 < 10 }.count == 3 ? 1 : 2) else { return nil }
    guard let minutes = take(":") ? takeNumber(digits: 2) : takeNumber(digits: 2) ?? 0, hours < 24, minutes < 60 else { return nil }
    return (hours * 3600 + minutes * 60) * (isNegative ? -1 : 1)
  }
}
