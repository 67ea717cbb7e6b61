//! Includes, imports, defines and preludes, and what `inspect` says of them.

use std::fs::File;

use super::{ONCE, Project, storing};

#[test]
fn directives_work_as_in_c() {
    let top = "#include \"lib/a.tmpl\"\n#include \"lib/a.tmpl\"\n#undef GONE
#if defined(FAST) && N > 2 && !defined(GONE)
#define VALUE TWICE + ten()
#elif N == 2
#define VALUE 2
#else
#define VALUE 3
#endif";
    let project = Project::new(&[
        ("k.wgsl", &storing(top, "VALUE")),
        (
            "lib/a.tmpl",
            "#ifndef A\n#define A\n#define GONE\n#define TWICE (2 * N)\n#include <b.tmpl>\n#endif",
        ),
        ("other/b.tmpl", "fn ten() -> u32 { return 10; } // N"),
    ]);
    let flags = format!("--module=k.wgsl --include_path=other {ONCE}");
    for (defines, value) in [
        ("--define=FAST --define=N=4", 18),
        ("--define=FAST --define=N=2", 2),
        ("--define=FAST=false --define=N=4", 3),
        ("--define=N=4 --define=VALUE=7", 7),
    ] {
        project.gives(&format!("{flags} {defines}"), &format!("1xui32={value}"));
    }
    project
        .gives(&format!("{flags} --define=FSAT"), "1xui32=3")
        .stderr_has("no file mentions them: FSAT");
    project.refuses(
        &format!("run --module=k.wgsl {ONCE}"),
        &["lib/a.tmpl:5:1", "--include_path"],
    );
}

#[test]
fn modules_are_imported_by_stem_as_in_naga_oil_and_as_in_wesl() {
    let oil = "#import my::math as m\n#import my::math::{one}\n#ifdef MORE\nconst EXTRA = #{MORE}u;\n#else\nconst EXTRA = 0u;\n#endif";
    let wesl = "import package::util::five;\nimport other::deep::six;\n@if(MORE) const EXTRA = constants::MORE;\n@else const EXTRA = 0;";
    let project = Project::new(&[
        (
            "stem.wgsl",
            &storing("#import shared\n#import shared", "four()"),
        ),
        ("lib/shared.wgsl", "fn four() -> u32 { return 4; }"),
        ("oil.wgsl", &storing(oil, "m::three() + one() + EXTRA")),
        (
            "lib/any/name.wgsl",
            "#define_import_path my::math\nfn one() -> Word { return 1; }\nfn main() -> u32 { return 2; }\nfn three() -> u32 { return one() + main(); }",
        ),
        (
            "app/src/pass/k.wesl",
            &storing(wesl, "five() + six() + super::near::seven() + EXTRA"),
        ),
        ("app/src/pass/near.wesl", "fn seven() -> u32 { return 7; }"),
        (
            "app/src/util.wesl",
            "fn five() -> u32 { var x = 4u; @if(MORE) { x += 100; } return x + 1; }",
        ),
        (
            "lib/other/src/deep.wesl",
            "fn six() -> u32 { return 6; }\nfn unused() { broken(); }",
        ),
    ]);
    for (flags, value) in [
        ("stem.wgsl", 4),
        ("oil.wgsl --define=Word=u32", 4),
        ("oil.wgsl --define=Word=u32 --define=MORE=20", 24),
        ("app/src/pass/k.wesl", 18),
        ("app/src/pass/k.wesl --define=MORE=20", 138),
    ] {
        project.gives(
            &format!("--include_path=lib {ONCE} --module={flags}"),
            &format!("1xui32={value}"),
        );
    }
    project.refuses(
        "inspect --module=oil.wgsl",
        &["name.wgsl:2:13", "--define=Word="],
    );
    project.refuses(
        "inspect --module=app/src/pass/k.wesl",
        &["other::deep", "--include_path"],
    );
}

#[test]
fn a_manifest_gives_each_kernel_its_own_defines_and_flags_beat_them() {
    let manifest = r#"format = 1
        defines = { A = 1, B = 2 }
        prelude = "front.wgsl"
        include_paths = ["lib"]
        buffers.out = { type = "u32", shape = [1] }
        kernels.one = { source = "k.wgsl", entry = "main", workgroups = [1] }
        kernels.two = { source = "k.wgsl", entry = "main", workgroups = [1], defines = ["B=3"] }
        [functions.main]
        outputs = ["out"]
        steps = [{ kernel = "one", bind = { out = "out" } }, { kernel = "two", bind = { out = "out" } }]"#;
    let project = Project::new(&[
        ("in/m.toml", manifest),
        (
            "in/k.wgsl",
            &storing("#include \"c.h\"", "out[0] * HUNDRED + A * TEN + B"),
        ),
        ("in/front.wgsl", "const HUNDRED = 100u;"),
        ("in/lib/c.h", "#define TEN 10"),
    ]);
    project.gives("--module=in/m.toml", "1xui32=1213");
    project.gives("--module=in/m.toml --define=B=5", "1xui32=1515");
}

#[test]
fn errors_and_rows_name_the_line_that_was_written() {
    let project = Project::new(&[
        ("k.wgsl", "#include \"a.wgsl\"\n#include \"b.wgsl\""),
        ("a.wgsl", "#define LONG_NAME 1u\n\n\n"),
        (
            "b.wgsl",
            &storing("#ifdef NEVER\n#endif", "LONG_NAME + MISSING"),
        ),
        ("front.wgsl", "\n\n\nconst MISSING = 2u;"),
    ]);
    project.refuses(
        "inspect --module=k.wgsl",
        &["b.wgsl:4:62", "--define=MISSING=", "LONG_NAME + MISSING"],
    );
    let run = project.run(&format!(
        "--module=k.wgsl --prelude=front.wgsl {ONCE} --dispatch_statistics --benchmark_format=json"
    ));
    let row = &crate::support::dispatch_rows(&run)[0];
    assert!(
        row["source_file"] == "b.wgsl" && row["source_line"] == 4,
        "{row}"
    );
    let modules = run.json()["context"]["halmark"]["modules"].clone();
    assert_eq!(modules.as_array().unwrap().len(), 4, "{modules}");
}

#[test]
fn cycles_and_runaway_expansion_are_refused() {
    let doubling =
        String::from_iter((0..40).map(|it| format!("#define M{it} M{0} + M{0}\n", it + 1)));
    let project = Project::new(&[
        ("cycle.wgsl", "#include \"other.wgsl\""),
        ("other.wgsl", "#include \"cycle.wgsl\""),
        ("macros.wgsl", &storing(&doubling, "M0")),
        ("own.wgsl", &storing("#define A B\n#define B A", "A")),
        ("open.wgsl", &storing("#ifdef A", "1")),
        ("call.wgsl", &storing("#define F(x) x", "F(1)")),
    ]);
    for (name, words) in [
        ("cycle", "includes itself"),
        ("macros", "past the limit"),
        ("own", "no definition in scope"),
        ("open", "open.wgsl:1:1: this condition has no `#endif`"),
        ("call", "write a WGSL function"),
    ] {
        project.refuses(&format!("inspect --module={name}.wgsl"), &[words]);
    }
}

#[test]
fn a_shader_may_be_piped_or_have_any_name() {
    let project = Project::new(&[("k.txt", &storing("", "N"))]);
    project.gives(&format!("--module=k.txt --define=N=5 {ONCE}"), "1xui32=5");
    let piped = project.command(&format!("run --module=- --define=N=6 {ONCE}"));
    let piped = piped
        .stdin(File::open(project.0.path().join("k.txt")).unwrap())
        .run();
    piped.success().stdout_has("1xui32=6");
}

#[test]
fn subgroups_may_be_enabled_and_what_naga_lacks_gets_advice() {
    let project = Project::new(&[
        ("add.wgsl", &storing("enable subgroups;", "subgroupAdd(3u)")),
        (
            "elect.wgsl",
            &storing("enable subgroups;", "u32(subgroupElect())"),
        ),
        (
            "advised.wgsl",
            &storing("", "u32(subgroupExclusiveAdd(1u) == 0u)"),
        ),
    ]);
    project.gives(&format!("--module=add.wgsl {ONCE}"), "1xui32=3");
    project.refuses(
        "inspect --module=elect.wgsl",
        &["subgroupExclusiveAdd(1u) == 0u"],
    );
    project.gives(&format!("--module=advised.wgsl {ONCE}"), "1xui32=1");
}

#[test]
fn the_command_that_inspect_gives_runs() {
    let top = "struct P { a: f32, b: vec3u }\nstruct All { n: u32, items: array<P> }
override O: u32;
var<immediate> push: P;
@group(0) @binding(0) var<uniform> p: P;
@group(0) @binding(1) var<storage> all: All;
@group(0) @binding(2) var cube: texture_depth_cube;
@group(0) @binding(3) var less: sampler_comparison;
@group(0) @binding(4) var<storage> one: P;
#ifdef EXTRA\n#endif";
    let value = "O + N + push.b.x + p.b.y + all.n + one.b.z + u32(textureSampleCompareLevel(cube, less, vec3(1.0), 0.5))";
    let project = Project::new(&[("k.wgsl", &storing(top, value))]);
    let run = project.run("inspect --module=k.wgsl --define=N=2");
    for text in [
        "1 x 1 x 1",
        "override O: u32, which needs a value",
        "N=2",
        "EXTRA",
        "32  items[0].b: vec3<u32>",
        "(32 bytes an element)",
    ] {
        run.success().stdout_has(text);
    }
    let scan = crate::support::example("scan.toml");
    for module in ["k.wgsl --define=N=2", scan.to_str().unwrap()] {
        let listing = project
            .run(&format!("inspect --format=json --module={module}"))
            .json();
        let words = listing["kernels"][0]["command"]
            .as_array()
            .unwrap()
            .iter()
            .skip(1);
        project
            .command("")
            .args(words.map(|it| it.as_str().unwrap()))
            .run()
            .success();
    }
}

#[test]
fn inspect_refuses_what_run_would() {
    let project = Project::new(&[
        (
            "samples.wgsl",
            &storing(
                "@group(0) @binding(0) var t: texture_multisampled_2d<u32>;",
                "textureLoad(t, vec2(0), 0).x",
            ),
        ),
        (
            "large.wgsl",
            "@compute @workgroup_size(64, 64) fn main() {}",
        ),
        (
            "none.wgsl",
            "#ifdef ON\n@compute @workgroup_size(1) fn main() {}\n#endif",
        ),
    ]);
    project.refuses("inspect --module=samples.wgsl", &["multisampled"]);
    project.refuses(
        "inspect --module=large.wgsl",
        &["max_compute_invocations_per_workgroup"],
    );
    project.refuses(
        "inspect --module=none.wgsl",
        &["no @compute entry point", "--define"],
    );
}

#[test]
fn defines_mean_what_their_authors_meant() {
    let choice = "#if MODE == 2\n#define V 20\n#else\n#define V 10\n#endif";
    for (top, value, flags, expected) in [
        (choice, "V", "--dim=MODE=2", 20),
        ("", "TILE + 0u", "--dim=TILE=6", 6),
        (
            "@if(X) const V = 1; @else const V = 2;",
            "V",
            "--define=X=0u",
            2,
        ),
        ("#define A -1\n#warning slow", "5-A", "", 6),
        ("#import other", "one()", "", 1),
        (
            "enable f16; // no end of line",
            "one()",
            "--prelude=one.wgsl",
            1,
        ),
        (
            "#define A 0x1f\n#define K (A - 30)",
            "K",
            "--workgroups=K",
            1,
        ),
    ] {
        let project = Project::new(&[
            ("k.wgsl", &storing(top, value)),
            ("other.wgsl", "#import k\n#import one"),
            ("one.wgsl", "fn one() -> u32 { return 1; }"),
        ]);
        project.gives(
            &format!("--module=k.wgsl {ONCE} {flags}"),
            &format!("1xui32={expected}"),
        );
    }
    for (top, flags, words) in [
        ("#if T == f16\n#endif", "--define=T=f32", "compares numbers"),
        ("#if 0\n#elseif 1\n#endif", "", "write `#elif`"),
        ("const C = K;", "--define=K", "gave `K` no value"),
    ] {
        let project = Project::new(&[("k.wgsl", &storing(top, "1"))]);
        project.refuses(&format!("run --module=k.wgsl {ONCE} {flags}"), &[words]);
    }
}

#[test]
fn a_name_has_one_value_in_the_shader_and_in_its_workgroup_counts() {
    const COUNT: &str = "@group(0) @binding(9) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(1) fn main(@builtin(num_workgroups) n: vec3u) { out[0] = 1000 * n.x + N; }";
    let project = Project::new(&[(
        "lib.wgsl",
        "#define_import_path a::b\nconst SIZE = 8u;\nconst N = SIZE * 2u;\nconst Normal = 1u;",
    )]);
    let line = |top: &str, flags: &str| {
        project.write("k.wgsl", &format!("{top}\n{COUNT}"));
        format!("--module=k.wgsl --workgroups=N --bind=out=1xui32 {flags}")
    };
    for (top, flags) in [
        ("#import a::b::{N}\nconst SIZE = 100u;", ""),
        ("const N = #{N}u;", "--define=N=16"),
        ("#import a::b::{SIZE}\n#define N 4", "--define=N=16"),
        ("#import a::b::Normal", "--define=N=16"),
        (
            "import constants::D;\nstruct P { D: u32 }\nvar<private> p: P;\nconst N = D * 2;",
            "--define=D=4 --override=D=8",
        ),
        (
            "fn f() { switch #{N} { case N: {} default: {} } }",
            "--define=N=16",
        ),
    ] {
        project.gives(&line(top, flags), "1xui32=16016");
    }
    let dropped = line("#undef N\n#define N 4", "--override=N=16");
    project.refuses(&format!("run {dropped}"), &["`#undef N` drops"]);
}
