// Trains a small network whose layers are existentials and whose matrices are nested arrays.
// args: 12

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

typealias Vector = [Double]

func dot(_ a: Vector, _ b: Vector) -> Double { zip(a, b).map(*).reduce(0, +) }

protocol Layer {
    mutating func forward(_ input: Vector) -> Vector
    mutating func backward(_ gradient: Vector, rate: Double) -> Vector
}

struct Dense: Layer {
    var weights: [Vector], biases: Vector, input: Vector = []

    init(inputs: Int, outputs: Int, _ random: inout Random) {
        weights = (0..<outputs).map { _ in (0..<inputs).map { _ in Double(random.next(below: 200) - 100) / 500 } }
        biases = Vector(repeating: 0, count: outputs)
    }

    mutating func forward(_ input: Vector) -> Vector {
        self.input = input
        return zip(weights, biases).map { dot($0, input) + $1 }
    }

    mutating func backward(_ gradient: Vector, rate: Double) -> Vector {
        var earlier = Vector(repeating: 0, count: input.count)
        for row in 0..<weights.count {
            for column in 0..<input.count {
                earlier[column] += weights[row][column] * gradient[row]
                weights[row][column] -= rate * gradient[row] * input[column]
            }
            biases[row] -= rate * gradient[row]
        }
        return earlier
    }
}

struct Rectifier: Layer {
    var isActive: [Bool] = []

    mutating func forward(_ input: Vector) -> Vector {
        isActive = input.map { $0 > 0 }
        return input.map { max($0, 0) }
    }

    mutating func backward(_ gradient: Vector, rate: Double) -> Vector { zip(gradient, isActive).map { $1 ? $0 : 0 } }
}

func run(_ epochs: Int) {
    var random = Random(state: 9)
    var layers: [any Layer] = [
        Dense(inputs: 32, outputs: 64, &random), Rectifier(), Dense(inputs: 64, outputs: 48, &random), Rectifier(),
        Dense(inputs: 48, outputs: 4, &random),
    ]
    let samples = (0..<1500).map { _ in (0..<32).map { _ in Double(random.next(below: 100)) / 100 } }
    var loss = 0.0
    for _ in 0..<epochs {
        loss = 0
        for sample in samples {
            var signal = sample
            for index in layers.indices { signal = layers[index].forward(signal) }
            signal = signal.enumerated().map { $1 - sample[$0] * sample[$0 + 4] }
            loss += dot(signal, signal)
            for index in layers.indices.reversed() { signal = layers[index].backward(signal, rate: 0.01) }
        }
    }
    print(Int(loss * 1000))
}

run(Int(CommandLine.arguments[1])!)
