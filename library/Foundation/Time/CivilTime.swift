@_extern(c, "apus_day_number") private func countDays(_ year: Int32, _ month: UInt8, _ day: Int) -> Int
@_extern(c, "apus_civil_date") private func findDate(_ dayNumber: Int, _ date: UnsafeMutablePointer<(year: Int, month: Int, day: Int)>)

func floorDivide(_ a: Int, _ b: Int) -> Int { a / b - (a % b < 0 ? 1 : 0) }
func floorModulo(_ a: Int, _ b: Int) -> Int { a - floorDivide(a, b) * b }

func padded(_ number: Int, _ width: Int = 2) -> String {
  let digits = number.magnitude.description
  return (number < 0 ? "-" : "") + String(repeating: "0", count: max(width - digits.utf8.count, 0)) + digits
}

/// What a clock and a calendar on the wall say. Dates are Julian until 15 October 1582, and year 0 is 1 BC.
struct CivilTime {
  var year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0
  var fraction = 0.0

  /// Days since 1970. Months and days out of range carry over.
  static func dayNumber(year: Int, month: Int, day: Int) -> Int {
    countDays(Int32(clamping: year + floorDivide(month - 1, 12)), UInt8(floorModulo(month - 1, 12) + 1), day)
  }

  static func length(year: Int, month: Int) -> Int {
    year == 1582 && month == 10 ? 31 : dayNumber(year: year, month: month + 1, day: 1) - dayNumber(year: year, month: month, day: 1)
  }

  /// 1 for Sunday.
  static func weekday(of dayNumber: Int) -> Int { floorModulo(dayNumber + 4, 7) + 1 }

  var dayNumber: Int { CivilTime.dayNumber(year: year, month: month, day: day) }
  var weekday: Int { CivilTime.weekday(of: dayNumber) }
  var dayOfYear: Int { dayNumber - CivilTime.dayNumber(year: year, month: 1, day: 1) + 1 }
  var seconds: Int { dayNumber * 86400 + hour * 3600 + minute * 60 + second }

  var isValid: Bool {
    (1...12).contains(month) && day >= 1 && day <= CivilTime.length(year: year, month: month) && (0..<24).contains(hour)
      && (0..<60).contains(minute) && (0..<60).contains(second)
  }

  func date(offset: Int) -> Date { Date(seconds: seconds - offset, fraction: fraction) }
  func date(in zone: TimeZone) -> Date { date(offset: zone.offset(forLocal: seconds)) }
}

extension CivilTime {
  init(dayNumber: Int) {
    var date = (year: 0, month: 0, day: 0)
    findDate(dayNumber, &date)
    self.init(year: date.year, month: date.month, day: date.day)
  }

  init(_ date: Date, offset: Int) {
    let (seconds, fraction) = date.split
    self.init(dayNumber: floorDivide(seconds + offset, 86400))
    let time = floorModulo(seconds + offset, 86400)
    (hour, minute, second, self.fraction) = (time / 3600, time / 60 % 60, time % 60, fraction)
  }

  init(_ date: Date, in zone: TimeZone) { self.init(date, offset: zone.secondsFromGMT(for: date)) }
}

/// How days are grouped into numbered weeks.
struct WeekRule {
  var firstWeekday: Int
  var minimumDays: Int

  static var iso: WeekRule { WeekRule(firstWeekday: 2, minimumDays: 4) }

  func startOfWeek(containing day: Int) -> Int { day - floorModulo(CivilTime.weekday(of: day) - firstWeekday, 7) }

  /// The first day of week 1 of a month or year that begins on `day`.
  func firstWeek(from day: Int) -> Int { startOfWeek(containing: day + minimumDays - 1) }

  func firstWeek(ofYear year: Int) -> Int { firstWeek(from: CivilTime.dayNumber(year: year, month: 1, day: 1)) }
  func weekOfMonth(_ time: CivilTime) -> Int { floorDivide(time.dayNumber - firstWeek(from: time.dayNumber - time.day + 1), 7) + 1 }

  func weekOfYear(_ time: CivilTime) -> (year: Int, week: Int) {
    var year = time.year + 1
    while firstWeek(ofYear: year) > time.dayNumber { year -= 1 }
    return (year, (time.dayNumber - firstWeek(ofYear: year)) / 7 + 1)
  }
}
