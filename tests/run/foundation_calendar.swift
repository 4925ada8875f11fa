import Foundation

var calendar = Calendar(identifier: .gregorian)
let units: [Calendar.Component] = [.year, .month, .day, .hour, .minute, .weekday, .weekdayOrdinal, .weekOfMonth, .weekOfYear, .yearForWeekOfYear, .dayOfYear]
func show(_ date: Date?) -> String { date.map { "\($0)".dropLast(6).description } ?? "nil" }
let moments = [0, 1_709_164_800, 1_710_052_200, 1_730_611_800, 1_735_600_000, -2_000_000_000].map { Date(timeIntervalSince1970: $0) }
for name in ["GMT", "America/New_York", "Asia/Kolkata"] {
    let zone = TimeZone(identifier: name)!
    calendar.timeZone = zone
    for date in moments {
        print(units.map { calendar.component($0, from: date) }, zone.secondsFromGMT(for: date), zone.isDaylightSavingTime(for: date), zone.abbreviation(for: date)!)
        print(" ", [Calendar.Component.year, .month, .day, .hour].map { show(calendar.date(byAdding: $0, value: 1, to: date)) }, show(calendar.startOfDay(for: date)))
        print(" ", calendar.dateComponents([.year, .month, .day, .hour], from: moments[1], to: date).day!, calendar.dateInterval(of: .weekOfYear, for: date)!, calendar.range(of: .day, in: .month, for: date)!)
    }
    print(show(zone.nextDaylightSavingTimeTransition(after: moments[1])))
    for policy in [Calendar.MatchingPolicy.strict, .nextTime] {
        print(show(calendar.nextDate(after: moments[2] - 7200, matching: DateComponents(hour: 2, minute: 30), matchingPolicy: policy)),
              show(calendar.nextDate(after: moments[1] - 864_000, matching: DateComponents(day: 31), matchingPolicy: policy)))
    }
    print(show(calendar.nextDate(after: moments[1], matching: DateComponents(hour: 9, weekday: 2), matchingPolicy: .nextTime, direction: .backward)))
}
calendar.timeZone = .gmt
print(show(calendar.date(from: DateComponents(year: 2023, month: 14, day: 0))), show(calendar.date(from: DateComponents(weekday: 2, weekOfYear: 10, yearForWeekOfYear: 2021))))
print(DateComponents(calendar: calendar, year: 2023, month: 2, day: 29).isValidDate, calendar.ordinality(of: .day, in: .year, for: moments[1])!, Date.distantPast, Date.distantFuture)
print(calendar.dateComponents([.month, .day, .second], from: moments[0], to: moments[2]).second!, calendar.nextWeekend(startingAfter: moments[1])!)
let formatter = DateFormatter()
formatter.locale = Locale(identifier: "en_US")
formatter.timeZone = TimeZone(identifier: "America/New_York")
(formatter.dateStyle, formatter.timeStyle) = (.medium, .long)
print(formatter.string(from: moments[3]))
formatter.dateFormat = "yyyyMMdd HHmm"
print(show(formatter.date(from: "20240704 0905")), Locale(identifier: "zh-Hant_TW").region!.identifier, TimeZone(secondsFromGMT: -9000)!.identifier)
