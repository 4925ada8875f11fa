//! Seeded random programs print the same at `-O` as at `-Onone`, and leave no object alive.

use std::process::Command;

const BATCHES: u64 = 8;
const BATCH_SIZE: u64 = 4;

#[test]
fn optimization_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("program.swift");
    for first in (0..BATCHES).map(|batch| batch * BATCH_SIZE) {
        std::fs::write(&script, apus_generator::programs(first..first + BATCH_SIZE)).unwrap();
        let [plain, optimized] = ["-Onone", "-O"].map(|mode| {
            let mut apus = Command::new(env!("CARGO_BIN_EXE_apus"));
            let output = apus.args([mode, "-sil-verify-all", "-suppress-warnings"]).arg(&script).output().unwrap();
            assert!(output.status.success(), "seeds from {first}, {mode}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        });
        assert_eq!(plain, optimized, "seeds from {first}");
        assert_eq!(
            plain.lines().filter(|line| line.ends_with(" 0")).count() as u64,
            BATCH_SIZE,
            "objects leaked:\n{plain}"
        );
    }
}
