//! `--watch`.

use std::thread::sleep;
use std::time::Duration;

use halmark_tests::Invocation;

use super::{ONCE, Project, storing};

#[test]
fn each_save_is_checked_against_the_last_good_version_and_errors_end_nothing() {
    let project = Project::new(&[
        ("k.wgsl", &storing("#include \"a.h\"", "VALUE")),
        ("a.h", "#broken"),
    ]);
    let job = project.run(&format!("--module=k.wgsl {ONCE} --watch --print_job"));
    project.write("job.json", &job.success().stdout);
    let running = project.command("job job.json").spawn();
    let mut seen = 0;
    for (saved, told) in [
        (None, "a.h:1:1"),
        (Some("#define VALUE 1"), "waiting"),
        (Some("#define VALUE 1 +"), "this version fails"),
        (Some("#define VALUE 200"), "its outputs differ"),
        (Some("#define VALUE (3 - 2)"), "{\"compared\":"),
    ] {
        saved.inspect(|text| project.write("a.h", text));
        let has_answered = (0..6000).any(|_| {
            sleep(Duration::from_millis(20));
            running.stdout()[seen..].contains("Ctrl-C")
        });
        let output = running.stdout();
        let (news, is_expected) = (&output[seen..], |word| told.contains(word));
        assert!(has_answered && news.contains(told), "{news}");
        assert_eq!(
            news.contains("its outputs differ"),
            is_expected("differ"),
            "{news}"
        );
        seen = output.len();
    }
    Invocation::new("sh")
        .args(["-c", &format!("kill -s INT {}", running.id())])
        .run()
        .success();
    running.wait().code(130);
}
