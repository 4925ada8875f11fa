// Totals the readings of some sensors.
protocol Reading { var sensor: Int { get }; var value: Double { get } }

struct Temperature: Reading {
    var isCalibrated: Bool
    var sensor: Int
    var isIndoors: Bool
    var celsius: Double
    var value: Double { celsius }
}

func readings(day: Int) -> [any Reading] {
    var all: [any Reading] = []
    for minute in 0..<1440 {
        let celsius = Double((day + minute) % 30)
        all.append(Temperature(isCalibrated: true, sensor: minute % 8, isIndoors: false, celsius: celsius))
    }
    return all
}

func record(_ reading: any Reading, in history: inout [Int: [Double]]) {
    var values = history[reading.sensor] ?? []
    values.append(reading.value)
    history[reading.sensor] = values
}

var total = 0.0
for day in 0..<5000 {
    var history: [Int: [Double]] = [:]
    for reading in readings(day: day) { record(reading, in: &history) }
    total += history.values.map { $0.max()! }.reduce(0, +)
}
print(total)
