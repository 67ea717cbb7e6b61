//! The recipes of `docs/examples/ci`, in a repository that is made on the spot.

use std::fs;

use halmark_tests::{Finished, Invocation, halmark, onnx};

use crate::models::Site;
use crate::support::*;

/// The second kernel wastes `trips` of a loop, which changes no result.
fn model(trips: u32, comment: &str) -> String {
    format!(
        "// {comment}
        #all = affine_map<(i) -> (i)>
        func.func @main(%x: tensor<4096xi32>, %y: tensor<2048xf32>) -> (tensor<2048xf32>, tensor<4096xi32>) {{
          %a = arith.negf %y : tensor<2048xf32>
          %empty = tensor.empty() : tensor<4096xi32>
          %b = linalg.generic {{indexing_maps = [#all, #all], iterator_types = [\"parallel\"]}} ins(%x : tensor<4096xi32>) outs(%empty : tensor<4096xi32>) {{
          ^bb0(%in: i32, %out: i32):
            %zero = arith.constant 0 : index
            %one = arith.constant 1 : index
            %trips = arith.constant {trips} : index
            %key = arith.constant 7 : i32
            %end = scf.for %i = %zero to %trips step %one iter_args(%state = %in) -> i32 {{
              %square = arith.muli %state, %state : i32
              %next = arith.xori %square, %key : i32
              scf.yield %next : i32
            }}
            linalg.yield %end : i32
          }} -> tensor<4096xi32>
          return %a, %b : tensor<2048xf32>, tensor<4096xi32>
        }}"
    )
}

struct Repository(Site);

impl Repository {
    /// A commit for each number of trips, tagged `c0`, `c1` and so on.
    fn new(trips: &[u32]) -> Self {
        let it = Self(Site::new());
        it.shell(&format!(
            "git init -q && cp -r {} ci",
            example("ci").display()
        ))
        .success();
        for (index, &trips) in trips.iter().enumerate() {
            fs::write(
                it.0.0.path().join("model.mlir"),
                model(trips, &index.to_string()),
            )
            .unwrap();
            it.shell(&format!("git add model.mlir && git -c user.name=test -c user.email=test@example.com commit -qm c{index} && git tag c{index}")).success();
        }
        it
    }

    fn shell(&self, script: &str) -> Finished {
        let folders =
            [halmark().words()[0].clone().into(), onnx::compiler()].map(|it| it.with_file_name(""));
        let path = format!(
            "{}:{}:/usr/bin:/bin",
            folders[0].display(),
            folders[1].display()
        );
        let shell = Invocation::new("sh")
            .args(["-c", script])
            .env("PATH", path)
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        shell
            .env("XDG_CACHE_HOME", self.0.0.path())
            .current_dir(&self.0.0)
            .timeout(std::time::Duration::from_secs(600))
            .run()
    }
}

#[test]
fn the_workflow_fails_a_slower_change_and_comments_on_it() {
    let repository = Repository::new(&[2, 20_000]);
    let workflow = fs::read_to_string(example("ci/pull-request.yml")).unwrap();
    let steps = Vec::from_iter(
        workflow
            .lines()
            .filter_map(|it| Some(it.split_once("run: ")?.1)),
    );
    // GitHub's own command has a stand-in, which prints the comment.
    let script = format!(
        "BASE=c0 NUMBER=7; gh() {{ cat \"$5\"; }}\n{}\necho status $?\n{}",
        steps[1], steps[2]
    );
    let run = repository.shell(&script);
    run.success()
        .stdout_has("status 3")
        .stdout_has("| slower")
        .stdout_has("elementwise_4096");
    assert!(repository.0.0.path().join("compare.html").is_file());
    repository.shell("sh ci/gate.sh c1 model.mlir --input=auto --device=local-sync --threshold=99% --budget=1s").success();
}

#[test]
fn bisecting_finds_the_commit_that_slowed_a_kernel() {
    let repository = Repository::new(&[20, 20, 20, 20_000, 20_000]);
    let run = repository.shell(
        "git bisect start c4 c0 && git bisect run sh ci/bisect.sh c0 model.mlir elementwise_4096 30 --input=auto --device=local-sync --threshold=50% \
         && echo && git describe --tags refs/bisect/bad",
    );
    assert_eq!(run.success().stdout.lines().last(), Some("c3"), "{run}");
}

#[test]
fn a_report_has_what_github_action_benchmark_and_bencher_read() {
    let run = matmul()
        .args(["--dispatch_statistics", "--benchmark_repetitions=2"])
        .run();
    assert!(run.success().json()["context"]["caches"].is_array());
    assert!(run.rows().len() > 4);
    for row in run.rows() {
        assert!(
            row["name"].is_string()
                && ["ns", "us", "ms", "s"].contains(&row["time_unit"].as_str().unwrap())
        );
        assert!(
            ["real_time", "cpu_time", "iterations", "threads"]
                .iter()
                .all(|it| row[it].is_number()),
            "{row}"
        );
    }
}
