// flags: -O -emit-sil
// only: subject
final class Point { var x = 0, y = 0 }
func subject(_ n: Int) -> Int {
    let point = Point()
    point.x = n
    let move = { point.y = point.x &* 2 }
    move()
    return point.y
}
