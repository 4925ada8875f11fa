//! What C sees of generated code: its calling convention.

use std::fs;
use std::path::Path;
use std::process::Command;

const APUSC: &str = env!("CARGO_BIN_EXE_apusc");

#[track_caller]
fn run(program: &str, args: &[&str], folder: &Path) -> String {
    let output = Command::new(program).args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn structs_pass_to_and_from_c_by_value() {
    let header = "
        typedef struct { float x, y, z; } Floats;
        typedef struct { int i; float f; double d; } Mixed;
        typedef struct { long a[5]; } Large;
        typedef struct { long a, b; } Two;
        Floats scale(Floats, float);
        Mixed mix(Mixed, signed char);
        Large grow(int, Large, Two);
        long crowded(long, long, long, long, long, Two, long);
        double call_back(Floats (*)(Floats, Large), Large (*)(Mixed));
    ";
    let c = r#"
        #include "structs.h"
        Floats scale(Floats v, float k) { return (Floats){v.x * k, v.y * k, v.z * k}; }
        Mixed mix(Mixed m, signed char c) { return (Mixed){m.i + c, m.f + 1, m.d + 2}; }
        Large grow(int n, Large l, Two t) { l.a[0] += n; l.a[4] += t.b; return l; }
        long crowded(long a, long b, long c, long d, long e, Two t, long f) { return a + e + t.a * 10 + t.b * 100 + f * 1000; }
        double call_back(Floats (*f)(Floats, Large), Large (*g)(Mixed)) {
            Floats v = f((Floats){1, 2, 3}, g((Mixed){4, 5, 6}));
            return v.x + v.y * 10 + v.z * 100;
        }
    "#;
    let swift = "
        let v = scale(Floats(x: 1, y: 2, z: 3), 2), m = mix(Mixed(i: 1, f: 2, d: 3), -5)
        let large = Large(a: (1, 2, 3, 4, 5))
        print(v.x, v.y, v.z, m.i, m.f, m.d, grow(10, large, Two(a: 1, b: 20)).a, large.a)
        print(crowded(1, 0, 0, 0, 1, Two(a: 3, b: 4), 5))
        print(call_back({ Floats(x: $0.x + Float($1.a.0), y: $0.y, z: Float($1.a.4)) },
                        { Large(a: (Int($0.i), 0, 0, 0, Int($0.d))) }))
    ";
    let folder = folder_with(&[("structs.h", header), ("structs.c", c), ("main.swift", swift)]);
    let folder = folder.path();
    run("cc", &["-O2", "-c", "structs.c"], folder);
    for level in ["-Onone", "-O"] {
        run(APUSC, &[level, "-import-objc-header", "structs.h", "main.swift", "structs.o", "-o", "main"], folder);
        let expected = "2.0 4.0 6.0 -4 3.0 5.0 (11, 2, 3, 4, 25) (1, 2, 3, 4, 5)\n5432\n625.0\n";
        assert_eq!(run(folder.join("main").to_str().unwrap(), &[], folder), expected, "{level}");
    }
}
