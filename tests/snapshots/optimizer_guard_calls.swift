// flags: -O -emit-sil
// only: subject
protocol Shape { var sides: Int { get } }
struct Square: Shape { var sides: Int { 4 } }
struct Star: Shape { let sides: Int }
let shapes: [any Shape] = [Square(), Star(sides: 10)]
@inline(never) func subject(_ shape: any Shape) -> Int { shape.sides }
print(shapes.map(subject))
