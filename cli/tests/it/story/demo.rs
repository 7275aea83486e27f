use std::process::Command;

#[test]
fn the_demo_plays_the_story_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut demo = Command::new(env!("CARGO_BIN_EXE_loadline"));
    // A variable meant for a real service must not send the demo there.
    demo.arg("demo").current_dir(&folder).env("TMPDIR", folder.path()).env("LOADLINE_DATABASE_URL", "not a URL");
    let output = demo.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{said}{}", String::from_utf8_lossy(&output.stderr));
    let mut rest = &*said;
    for expected in ["passed", "failed", "weight", "alert.opened", "signature verified", "alert.recovered"] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("no {expected:?} in its turn:\n{said}")).1;
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}
