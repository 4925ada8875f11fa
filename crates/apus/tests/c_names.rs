//! A bridging header whose declarations have Swift names.

use std::fs;
use std::process::Command;

const HEADER: &str = r#"
#define NAMED(name) __attribute__((swift_name(name)))
typedef struct NAMED("Point") geo_point { int x, geo_y NAMED("y"); } geo_point;
typedef enum __attribute__((enum_extensibility(closed))) geo_side {
    geo_side_left NAMED("left"), geo_side_right NAMED("right"), geo_side_first NAMED("first") = 0
} NAMED("Point.Side") geo_side;
enum { geo_limit NAMED("Point.limit") = 9 };
static int geo_moves NAMED("moves") = 0;

NAMED("Point.init(diagonal:)") static inline geo_point geo_diagonal(int n) { return (geo_point){n, n}; }
NAMED("Point.move(self:by:)") static inline void geo_move(geo_point *p, int n) { p->x += n; geo_moves++; }
NAMED("Point.dot(self:_:)") static inline int geo_dot(const geo_point *a, geo_point b) { return a->x * b.x + a->geo_y * b.geo_y; }
NAMED("getter:Point.sum(self:)") static inline int geo_sum(geo_point p) { return p.x + p.geo_y; }
NAMED("setter:Point.sum(self:newValue:)") static inline void geo_set_sum(geo_point *p, int n) { p->geo_y = n - p->x; }
NAMED("getter:Point.origin()") static inline geo_point geo_origin(void) { return (geo_point){0, 0}; }
NAMED("side(of:)") static inline geo_side geo_side_of(geo_point p) { return p.x < 0 ? geo_side_left : geo_side_right; }
"#;

const PROGRAM: &str = "
var p = Point(diagonal: 2)
p.move(by: 3)
p.sum = 20
moves += 10
let wanted: Point.Side = .first
func sign(_ side: Point.Side) -> Int { switch side { case .left: -1; case .right: 1 } }
print(sign(side(of: p)), p.x, p.y, p.dot(Point(x: 1, y: 2)), Point.origin.sum, Point.limit, moves, side(of: p) == .right, wanted == .left)
";

#[test]
fn swift_names_make_members_of_functions_and_variables() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("geo.h"), HEADER).unwrap();
    fs::write(folder.path().join("main.swift"), PROGRAM).unwrap();
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_apusc"));
    let built = compiler.args(["-import-objc-header", "geo.h", "main.swift"]).current_dir(&folder).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let output = Command::new(folder.path().join("main")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "1 5 15 35 0 9 11 true true\n");
}
