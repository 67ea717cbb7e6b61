//! Structs by their fields, immediates, initial values and indirect launches.

use super::{ONCE, Project, storing};
use crate::support::has_warning;

const MOVE: &str = "
    struct Body { at: vec3f, hits: u32, mass: f32 }
    struct Step { by: f32, more: vec2i }
    @group(0) @binding(0) var<uniform> step: Step;
    @group(0) @binding(1) var<storage> before: array<Body>;
    @group(0) @binding(2) var<storage, read_write> after: array<Body>;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
        let body = before[id.x];
        after[id.x] = Body(body.at + step.by, body.hits + u32(step.more.y), body.mass);
    }";

#[test]
fn structs_are_given_and_printed_by_field() {
    let project = Project::new(&[("k.wgsl", MOVE)]);
    let expected = "array<Body>=[{at = [1.5, 2.5, 3.5], hits = 2, mass = 9}, {at = [0.5, 0.5, 0.5], hits = 7, mass = 0}]";
    let (step, before) = (
        r#"{by="1.0/n",more=[0,"n"]}"#,
        "[{at=[1,2,3],mass=9},{hits=5}]",
    );
    let flags = "--module=k.wgsl --dim=n=2 --workgroups=n";
    project.gives(
        &format!("{flags} --bind=after=nxBody --bind=step={step} --bind=before={before}"),
        expected,
    );
    project.gives(
        &format!("{flags} --input={step} --bind=before={before} --input=nxBody"),
        expected,
    );
    for (binds, words) in [
        ("--bind=step={bi=1}", "the fields are: by, more"),
        ("--bind=step={more=[1]}", "an array of 2"),
        ("--bind=step={more=[1.5,0]}", "step.more[0]"),
        ("--bind=stpe={}", "did you mean `step`"),
        ("--bind=step={} --bind=step={}", "given twice"),
        ("", "step: Step"),
    ] {
        project.refuses(
            &format!("run {flags} --bind=before=2xBody --bind=after=2xBody {binds}"),
            &[words],
        );
    }
}

#[test]
fn structured_arrays_go_in_and_out_and_random_follows_the_fields() {
    let project = Project::new(&[("k.wgsl", MOVE)]);
    project.python(
        "np.save('in.npy', np.array([(7, [1, 2, 3]), (8, [4, 5, 6])], [('hits', 'i8'), ('at', 'f8', 3)]))
np.save('want.npy', np.array([([2, 3, 4], 7), ([5, 6, 7], 8)], [('at', 'f4', 3), ('hits', 'u4')]))
np.save('odd.npy', np.zeros(2, [('speed', 'f4')]))",
    );
    let flags = "run --module=k.wgsl --bind=step={by=1}";
    let two = format!("{flags} --workgroups=2 --bind=after=2xBody");
    project
        .run(&format!(
            "{two} --bind=before=@in.npy --output=@out.npy --expected_output=@want.npy"
        ))
        .success();
    project
        .run(&format!(
            "{two} --bind=before=@out.npy --expected_output=@want.npy"
        ))
        .code(1)
        .stdout_has("at");
    project.refuses(
        &format!("{two} --bind=before=@odd.npy"),
        &["no field", "speed"],
    );
    project.run(&format!("{flags} --workgroups=99 --bind=before=99xBody=random --bind=after=99xBody --output=@random.npy")).success();
    project.python(
        "out, random = np.load('out.npy'), np.load('random.npy')
assert out['at'].tolist() == [[2, 3, 4], [5, 6, 7]] and out['hits'].tolist() == [7, 8], out
assert set(random['hits']) == {0, 1} and 1 <= random['at'].min() < 1.1 and 0.9 < random['mass'].max() < 1, random",
    );
}

#[test]
fn a_bare_shaders_inputs_follow_a_sweep() {
    let top = "@group(0) @binding(0) var<storage> x: array<f32>;\nvar<immediate> count: u32;";
    let project = Project::new(&[("k.wgsl", &storing(top, "arrayLength(&x) * count"))]);
    let flags = format!("--module=k.wgsl {ONCE} --input=2xNxf32 --input=N");
    project.gives(&format!("{flags} --dim=N=5"), "1xui32=50");
    let run = project.run(&format!("{flags} --dim=N=3,4 --benchmark_format=json"));
    assert_eq!(run.success().rows().len(), 2);
}

#[test]
fn a_manifest_has_typed_buffers_with_initial_values_and_inputs_by_name() {
    let manifest = r#"format = 1
        dims.n = 2
        buffers.before = { shape = ["n"] }
        buffers.step = { init = { by = "1.0 / n" } }
        buffers.after = { init = [{}, {}, { mass = 4 }], reset = true }
        kernels.main = { source = "k.wgsl", workgroups = ["n"] }
        [functions.main]
        inputs = ["before"]
        outputs = ["after"]
        steps = [{ kernel = "main", bind = { step = "step", before = "before", after = "after" } }]"#;
    let project = Project::new(&[("k.wgsl", MOVE), ("m.toml", manifest)]);
    project.gives(
        "--module=m.toml --bind=before=[{hits=1},{mass=2}]",
        "array<Body>=[{at = [0.5, 0.5, 0.5], hits = 1, mass = 0}, {at = [0.5, 0.5, 0.5], hits = 0, mass = 2}, {at = [0, 0, 0], hits = 0, mass = 4}]",
    );
    project.run("run --module=m.toml --input=auto").success();
    project.refuses(
        "run --module=m.toml --bind=after=0",
        &["no input is called `after`", "before"],
    );
}

#[test]
fn initial_values_come_back_with_each_reset() {
    let manifest = |init: &str| {
        format!(
            r#"format = 1
            buffers.out = {{ type = "u32", shape = [2], reset = true, init = {init} }}
            kernels.main = {{ source = "k.wgsl", workgroups = [1] }}
            functions.main = {{ outputs = ["out"], steps = [{{ kernel = "main", bind = {{ out = "out", add = {{ expr = "2 + 1" }} }} }}] }}"#
        )
    };
    let project = Project::new(&[(
        "in/k.wgsl",
        &storing("var<immediate> add: u32;", "out[0] + add"),
    )]);
    project.python("np.save('in/a.npy', np.array([4, 5], 'u4'))");
    for (init, expected) in [
        ("7", "10,7"),
        (r#"[1, "2 * 3"]"#, "4,6"),
        (r#""@a.npy""#, "7,5"),
    ] {
        project.write("in/m.toml", &manifest(init));
        project
            .run(&format!(
                "--module=in/m.toml --expected_output=2xui32={expected}"
            ))
            .success();
    }
    project.write("in/m.toml", &manifest("[1, 2, 3]"));
    project.refuses("run --module=in/m.toml", &["m.toml:2:"]);
}

#[test]
fn an_integer_division_into_a_float_draws_a_warning() {
    let project = Project::new(&[(
        "k.wgsl",
        &storing("@group(0) @binding(0) var<uniform> x: f32;", "u32(x * 100)"),
    )]);
    for (expression, value, warns) in [
        ("1/n", 0, true),
        ("1.0/n", 25, false),
        ("8/n", 200, false),
        ("sqrt(n)", 200, false),
    ] {
        let flags = format!("--module=k.wgsl {ONCE} --dim=n=4 --bind=x={{expr=\"{expression}\"}}");
        assert_eq!(
            has_warning(&project.gives(&flags, &format!("1xui32={value}"))),
            warns
        );
    }
}

#[test]
fn an_indirect_launch_takes_its_counts_from_an_earlier_kernel() {
    let shader = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn count() { data[1] = 3; data[2] = 1; data[3] = 1; }
        @compute @workgroup_size(1) fn work(@builtin(workgroup_id) id: vec3u) { data[id.x] = 1; }";
    let manifest = r#"format = 1
        dims.at = 4
        buffers = { counts = { type = "u32", shape = [4] }, out = { type = "u32", shape = [5] } }
        kernels.count = { source = "k.wgsl", workgroups = [1] }
        kernels.work = { source = "k.wgsl", workgroups = { indirect = "counts", offset = "at" } }
        [functions.main]
        outputs = ["out"]
        steps = [{ kernel = "count", bind = { data = "counts" }, stream = "other" }, { kernel = "work", bind = { data = "out" } }]"#;
    let project = Project::new(&[("k.wgsl", shader), ("m.toml", manifest)]);
    project.gives("--module=m.toml", "5xui32=1 1 1 0 0");
    project
        .run("--module=m.toml --isolate --expected_output=5xui32=1,1,1,0,0")
        .success();
    project.refuses(
        "run --module=m.toml --dim=at=8",
        &["no three u32 at byte 8"],
    );
}

#[test]
fn arrays_whose_bytes_only_seem_to_fit_are_told_of() {
    let shader = |element: &str| {
        format!(
            "struct P {{ pos: vec3f }}
        @group(0) @binding(0) var<storage, read_write> a: array<{element}>;
        @compute @workgroup_size(1) fn main() {{ a[0] = a[1]; }}"
        )
    };
    let project = Project::new(&[("p.wgsl", &shader("P")), ("v.wgsl", &shader("vec3f"))]);
    project.python(
        "np.save('padded.npy', np.zeros(3, [('pos', 'f4', 4)]))
np.save('tight.npy', np.zeros((4, 3), 'f4'))
np.save('double.npy', np.zeros((4, 4)))",
    );
    project.refuses(
        "run --module=p.wgsl --workgroups=1 --bind=a=@padded.npy",
        &["`pos` takes 3 numbers", "has 4"],
    );
    let run = |value: &str| {
        project.run(&format!(
            "run --module=v.wgsl --workgroups=1 --bind=a={value}"
        ))
    };
    run("@tight.npy")
        .success()
        .stderr_has("add a fourth column");
    run("@double.npy")
        .success()
        .stderr_has("save it as float32");
    assert!(
        !run("4xvec3f=random --output=@out.npy")
            .success()
            .stderr
            .contains("warning")
    );
    run("4xvec3f=random --expected_output=@out.npy").success();
    run("@out.npy --expected_output=@out.npy").success();
}
