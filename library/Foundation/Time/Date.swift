public typealias TimeInterval = Double

public struct Date: Comparable, Hashable, Strideable, Sendable {
  public typealias Stride = TimeInterval

  public private(set) var timeIntervalSinceReferenceDate: TimeInterval

  public init(timeIntervalSinceReferenceDate interval: TimeInterval) { timeIntervalSinceReferenceDate = interval }
  public init(timeIntervalSince1970 interval: TimeInterval) { timeIntervalSinceReferenceDate = interval - Date.timeIntervalBetween1970AndReferenceDate }
  public init(timeIntervalSinceNow interval: TimeInterval) { self = Date() + interval }
  public init(timeInterval: TimeInterval, since date: Date) { self = date + timeInterval }

  public init() {
    var now = timespec()
    clock_gettime(CLOCK_REALTIME, &now)
    self.init(now)
  }

  init(_ time: timespec) {
    timeIntervalSinceReferenceDate = Double(time.tv_sec) - Date.timeIntervalBetween1970AndReferenceDate + Double(time.tv_nsec) / 1e9
  }

  public static var timeIntervalBetween1970AndReferenceDate: TimeInterval { 978_307_200 }
  public static var timeIntervalSinceReferenceDate: TimeInterval { Date().timeIntervalSinceReferenceDate }
  public static var now: Date { Date() }
  public static var distantPast: Date { Date(timeIntervalSinceReferenceDate: -63_114_076_800) }
  public static var distantFuture: Date { Date(timeIntervalSinceReferenceDate: 63_113_904_000) }

  public var timeIntervalSince1970: TimeInterval { timeIntervalSinceReferenceDate + Date.timeIntervalBetween1970AndReferenceDate }
  public var timeIntervalSinceNow: TimeInterval { timeIntervalSince(Date()) }
  public func timeIntervalSince(_ date: Date) -> TimeInterval { timeIntervalSinceReferenceDate - date.timeIntervalSinceReferenceDate }
  public func addingTimeInterval(_ interval: TimeInterval) -> Date { Date(timeIntervalSinceReferenceDate: timeIntervalSinceReferenceDate + interval) }
  public mutating func addTimeInterval(_ interval: TimeInterval) { timeIntervalSinceReferenceDate += interval }
  public func distance(to other: Date) -> TimeInterval { other.timeIntervalSince(self) }
  public func advanced(by interval: TimeInterval) -> Date { addingTimeInterval(interval) }
  public func compare(_ other: Date) -> ComparisonResult { ComparisonResult(self, other) }

  public static func == (lhs: Date, rhs: Date) -> Bool { lhs.timeIntervalSinceReferenceDate == rhs.timeIntervalSinceReferenceDate }
  public static func < (lhs: Date, rhs: Date) -> Bool { lhs.timeIntervalSinceReferenceDate < rhs.timeIntervalSinceReferenceDate }
  public static func + (lhs: Date, rhs: TimeInterval) -> Date { lhs.addingTimeInterval(rhs) }
  public static func - (lhs: Date, rhs: TimeInterval) -> Date { lhs.addingTimeInterval(-rhs) }
  public static func += (lhs: inout Date, rhs: TimeInterval) { lhs = lhs + rhs }
  public static func -= (lhs: inout Date, rhs: TimeInterval) { lhs = lhs - rhs }

  /// Whole seconds since 1970, rounded down, within the span that calendars cover; and the rest.
  var split: (seconds: Int, fraction: Double) {
    let interval = Swift.min(Swift.max(-2e14, timeIntervalSinceReferenceDate), 2e14)
    let whole = interval.rounded(.down)
    return (Int(whole) + 978_307_200, interval - whole)
  }

  init(seconds: Int, fraction: Double = 0) { timeIntervalSinceReferenceDate = Double(seconds - 978_307_200) + fraction }
}

extension Date: CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable, Codable {
  public var description: String {
    var time = tm()
    gmtime_r([split.seconds], &time)
    let fields = [time.tm_mon + 1, time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec].map { padded(Int($0)) }
    return "\(padded(Int(time.tm_year) + 1900, 4))-\(fields[0])-\(fields[1]) \(fields[2]):\(fields[3]):\(fields[4]) +0000"
  }

  public var debugDescription: String { description }

  public func description(with locale: Locale?) -> String {
    if locale != nil { unsupported("localized descriptions of dates") }
    return description
  }

  public var customMirror: Mirror { Mirror(self, children: ["timeIntervalSinceReferenceDate": timeIntervalSinceReferenceDate], displayStyle: .struct) }
  public init(from decoder: any Decoder) throws { timeIntervalSinceReferenceDate = try Double(from: decoder) }
  public func encode(to encoder: any Encoder) throws { try timeIntervalSinceReferenceDate.encode(to: encoder) }
}

public struct DateInterval: Comparable, Hashable, Codable, Sendable, CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public var start: Date
  public var duration: TimeInterval { willSet { precondition(newValue >= 0, "Negative durations are not allowed") } }

  public init() { self.init(start: Date(), duration: 0) }
  public init(start: Date, end: Date) { self.init(start: start, duration: end.timeIntervalSince(start)) }

  public init(start: Date, duration: TimeInterval) {
    precondition(duration >= 0, "Reverse intervals are not allowed")
    self.start = start
    self.duration = duration
  }

  public var end: Date {
    get { start + duration }
    set { duration = newValue.timeIntervalSince(start) }
  }

  public func contains(_ date: Date) -> Bool { start <= date && date <= end }
  public func intersects(_ other: DateInterval) -> Bool { start <= other.end && other.start <= end }
  public func intersection(with other: DateInterval) -> DateInterval? { intersects(other) ? DateInterval(start: max(start, other.start), end: min(end, other.end)) : nil }
  public func compare(_ other: DateInterval) -> ComparisonResult { ComparisonResult(self, other) }
  public static func < (lhs: DateInterval, rhs: DateInterval) -> Bool { (lhs.start, lhs.duration) < (rhs.start, rhs.duration) }
  public var description: String { "\(start) to \(end)" }
  public var debugDescription: String { description }
  public var customMirror: Mirror { Mirror(self, children: ["start": start, "end": end, "duration": duration], displayStyle: .struct) }
}
