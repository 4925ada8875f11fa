// Blur, edges, a histogram and blending on an image that is indexed by row and column.
// args: 40

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

struct Image<Pixel> {
    let width: Int, height: Int
    private(set) var pixels: [Pixel]

    init(width: Int, height: Int, filledWith pixel: Pixel) {
        (self.width, self.height) = (width, height)
        pixels = Array(repeating: pixel, count: width * height)
    }

    subscript(x: Int, y: Int) -> Pixel {
        get { pixels[y * width + x] }
        set { pixels[y * width + x] = newValue }
    }

    func map<Other>(_ transform: (Pixel) -> Other) -> Image<Other> {
        var result = Image<Other>(width: width, height: height, filledWith: transform(pixels[0]))
        for index in pixels.indices { result.pixels[index] = transform(pixels[index]) }
        return result
    }
}

struct Color {
    var red: UInt8, green: UInt8, blue: UInt8

    var brightness: Float { 0.299 * Float(red) + 0.587 * Float(green) + 0.114 * Float(blue) }
}

extension Image where Pixel == Float {
    func convolved(with kernel: [[Float]]) -> Image {
        var result = self
        let reach = kernel.count / 2
        for y in reach..<height - reach {
            for x in reach..<width - reach {
                var sum: Float = 0
                for (row, weights) in kernel.enumerated() {
                    for (column, weight) in weights.enumerated() { sum += weight * self[x + column - reach, y + row - reach] }
                }
                result[x, y] = sum
            }
        }
        return result
    }

    mutating func blend(with other: Image, by share: Float) {
        for y in 0..<height {
            for x in 0..<width { self[x, y] += (other[x, y] - self[x, y]) * share }
        }
    }
}

func run(_ frames: Int) {
    var random = Random(state: 3)
    var photo = Image(width: 640, height: 480, filledWith: Color(red: 0, green: 0, blue: 0))
    var trail = Image<Float>(width: 640, height: 480, filledWith: 0)
    var histogram = [Int](repeating: 0, count: 16)
    for frame in 0..<frames {
        for y in 0..<photo.height {
            for x in 0..<photo.width {
                photo[x, y] = Color(red: UInt8((x + frame) & 255), green: UInt8((x ^ y) & 255), blue: UInt8(random.next(below: 256)))
            }
        }
        let soft = photo.map(\.brightness).convolved(with: [[1, 2, 1], [2, 4, 2], [1, 2, 1]]).map { $0 / 16 }
        let edges = soft.convolved(with: [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]).map { min(abs($0), 255) }
        for share: Float in [0.5, 0.25, 0.125] { trail.blend(with: edges, by: share) }
        for level in trail.map({ UInt8($0) }).pixels { histogram[Int(level) / 16] += 1 }
    }
    print(histogram)
}

run(Int(CommandLine.arguments[1])!)
