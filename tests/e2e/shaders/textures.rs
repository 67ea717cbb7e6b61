//! Textures of every kind, their samplers and their files.

use super::Project;

/// A shader that stores four floats, and whose texture is `t`.
fn reading(texture: &str, sampler: &str, value: &str) -> String {
    format!(
        "@group(0) @binding(0) var t: {texture};
        @group(0) @binding(1) var s: {sampler};
        @group(0) @binding(2) var<storage, read_write> out: vec4f;
        @compute @workgroup_size(1) fn main() {{ out = vec4f({value}); }}"
    )
}

#[test]
fn each_kind_of_texture_gives_the_texel_that_it_was_given() {
    let sample = |at: &str| format!("textureSampleLevel(t, s, {at})");
    for (texture, value, flags, expected) in [
        (
            "texture_1d<f32>",
            "textureLoad(t, 2, 0)".into(),
            "1x3x1xf32=1,2,3",
            "3 0 0 1",
        ),
        (
            "texture_2d<u32>",
            "textureLoad(t, vec2(0, 1), 0)".into(),
            "2x3xui8=1,2,3,4,5,6",
            "4 0 0 1",
        ),
        (
            "texture_2d<i32>",
            "textureLoad(t, vec2(1, 0), 0)".into(),
            "1x2x2xi32=1,2,-3,4",
            "-3 4 0 1",
        ),
        (
            "texture_2d<f32>",
            "textureLoad(t, vec2(0), 0)".into(),
            "1x1x3xui8=255,0,51",
            "1 0 0.2 1",
        ),
        (
            "texture_2d<f32>",
            sample("vec2(0.5), 0"),
            "1x2xr16float=1,2 --bind=s={filter=\"linear\"}",
            "1.5 0 0 1",
        ),
        (
            "texture_2d<f32>",
            sample("vec2(1.25), 0"),
            "1x2xf32=1,2",
            "2 0 0 1",
        ),
        (
            "texture_2d<f32>",
            sample("vec2(1.25), 0"),
            "1x2xf32=1,2 --bind=s={addressModeU=\"repeat\"}",
            "1 0 0 1",
        ),
        (
            "texture_2d<f32>",
            sample("vec2(0.5), 1"),
            "2x2xf32=1 --bind=t.1=1x1xf32=7",
            "7 0 0 1",
        ),
        (
            "texture_2d_array<f32>",
            "textureLoad(t, vec2(0), 2, 0)".into(),
            "3x1x1x1xf32=1,2,3",
            "3 0 0 1",
        ),
        (
            "texture_3d<f32>",
            "textureLoad(t, vec3(1, 0, 1), 0)".into(),
            "2x1x2x1xf32=1,2,3,4",
            "4 0 0 1",
        ),
        (
            "texture_3d<f32>",
            "textureLoad(t, vec3(0), 1)".into(),
            "2x2x2x1xf32=1 --bind=t.1=1x1x1x1xf32=7",
            "7 0 0 1",
        ),
        (
            "texture_cube<f32>",
            sample("vec3(0.0, -1, 0), 0"),
            "6x1x1x1xf32=1,2,3,4,5,6",
            "4 0 0 1",
        ),
        (
            "texture_cube_array<f32>",
            sample("vec3(-1.0, 0, 0), 1, 0"),
            "12x1x1x1xf32=0,0,0,0,0,0,1,2,3,4,5,6",
            "2 0 0 1",
        ),
        (
            "texture_depth_2d",
            "textureLoad(t, vec2(0, 1), 0)".into(),
            "2x2xf32=0,0.25,0.5,1",
            "0.5 0.5 0.5 0.5",
        ),
        (
            "texture_depth_2d_array",
            "textureLoad(t, vec2(0), 1, 0)".into(),
            "2x1x1x1xf32=0.5,0.25",
            "0.25 0.25 0.25 0.25",
        ),
        (
            "texture_storage_2d<r32float, read>",
            "textureLoad(t, vec2(1, 0))".into(),
            "1x2xf32=1,2",
            "2 0 0 1",
        ),
    ] {
        let value: String = value;
        let project = Project::new(&[("k.wgsl", &reading(texture, "sampler", &value))]);
        project.gives(
            &format!("--module=k.wgsl --workgroups=1 --bind=out=4xf32 --bind=t={flags}"),
            &format!("4xf32={expected}"),
        );
    }
}

#[test]
fn a_sampler_compares_depths_and_misfits_are_refused_by_name() {
    let shader = reading(
        "texture_depth_2d",
        "sampler_comparison",
        "textureSampleCompareLevel(t, s, vec2(0.5), 0.25)",
    );
    let project = Project::new(&[("k.wgsl", &shader)]);
    let flags = "--module=k.wgsl --workgroups=1 --bind=out=4xf32";
    project.gives(&format!("{flags} --bind=t=1x1xf32=0.5"), "4xf32=1 1 1 1");
    project.gives(
        &format!("{flags} --bind=t=1x1xf32=0.5 --bind=s={{compare=\"greater\"}}"),
        "4xf32=0 0 0 0",
    );
    for (binds, words) in [
        ("t=2x2x2x1xf32", "height x width x channels"),
        ("t=2x2x4xf32", "has 4 channels"),
        (
            "t=2x2xf32 --bind=t.1=2x2xf32",
            "level 1 of `t` must be 1x1x1xf32",
        ),
        ("t=2x2xf32 --bind=s={filter=\"cubic\"}", "linear"),
        ("t=2x2xf32 --bind=s=4xf32", "--bind=s"),
        ("t=1x99999xf32", "99999"),
        (
            "t=2x2xf32 --device_replay_output=a.ireereplay",
            "textures or samplers",
        ),
    ] {
        project.refuses(&format!("{flags} --bind={binds}"), &[words]);
    }
}

const INVERT: &str = "
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var result: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < textureDimensions(result).x { textureStore(result, id.xy, 1 - textureLoad(image, id.xy, 0)); }
    }";

#[test]
fn images_go_out_and_in_as_png_and_npy() {
    let project = Project::new(&[("k.wgsl", INVERT), ("bad.png", "text")]);
    project.python("np.save('in.npy', np.arange(60, dtype='u1').reshape(3, 5, 4))");
    let flags = "run --module=k.wgsl --workgroups=5,3 --bind=result=3x5xrgba8unorm";
    project
        .run(&format!("{flags} --bind=image=@in.npy --output=@out.PNG"))
        .success();
    project
        .run(&format!(
            "{flags} --bind=image=@in.npy --expected_output=@out.PNG"
        ))
        .success();
    project
        .run(&format!("{flags} --bind=image=@out.PNG --output=@back.npy"))
        .success();
    project.python(
        "assert (np.load('back.npy') == np.load('in.npy')).all()
assert open('out.PNG', 'rb').read()[1:4] == b'PNG'",
    );
    project.refuses(
        &format!("{flags} --bind=image=@bad.png"),
        &["no readable PNG"],
    );
    project.python(
        "import struct, zlib
head = b'IHDR' + struct.pack('>2I5B', 30000, 30000, 8, 6, 0, 0, 0)
png = open('out.PNG', 'rb').read()
open('huge.png', 'wb').write(png[:12] + head + struct.pack('>I', zlib.crc32(head)) + png[33:])",
    );
    project.refuses(
        &format!("{flags} --bind=image=@huge.png"),
        &["too short for its 30000 x 30000"],
    );
    project.write("flat.wgsl", &super::storing("", "1"));
    project.refuses(
        &format!("run --module=flat.wgsl {} --output=@x.png", super::ONCE),
        &["write a .npy file"],
    );
    assert!(!project.0.path().join("x.png").exists());
}

#[test]
fn textures_are_checked_by_tune_and_compare() {
    let project = Project::new(&[
        ("k.wgsl", INVERT),
        ("new.wgsl", &INVERT.replace("1 -", "0.9 -")),
    ]);
    let flags = "--bind=image=3x6xrgba8unorm=random --bind=result=3x6xrgba8unorm --workgroups=6/workgroup_size_x,3";
    let run = project.run(&format!(
        "tune --module=k.wgsl {flags} --tune=workgroup_size_x=1,2,4 --samples=1 --format=json"
    ));
    let rejected = run.success().json()["kernels"][0]["rejected"].clone();
    assert_eq!(
        (
            rejected.as_array().unwrap().len(),
            &rejected[0]["values"]["workgroup_size_x"]
        ),
        (1, &4.into())
    );
    let compare =
        format!("compare --baseline=k.wgsl {flags} --budget=50ms --fail_on=outputs --candidate=");
    project.run(&format!("{compare}k.wgsl")).success();
    project.run(&format!("{compare}new.wgsl")).code(3);
}

#[test]
fn a_manifest_builds_mip_levels_in_order_and_isolates_them() {
    let shader = "
        @group(0) @binding(0) var above: texture_2d<f32>;
        @group(0) @binding(1) var below: texture_storage_2d<r32float, write>;
        @group(0) @binding(2) var<storage, read_write> out: vec3f;
        @compute @workgroup_size(2, 2) fn halve(@builtin(local_invocation_id) id: vec3u) {
            var sum = vec4f();
            for (var i = 0u; i < 4; i++) { sum += textureLoad(above, 2 * id.xy + vec2(i % 2, i / 2), 0); }
            if all(id.xy < textureDimensions(below)) { textureStore(below, id.xy, sum); }
        }
        @compute @workgroup_size(1) fn read() {
            for (var level = 0; level < 3; level++) { out[level] = textureLoad(above, vec2(0), level).x; }
        }";
    let manifest = r#"format = 1
        buffers.image = { format = "r32float", shape = [4, 4], mips = 3 }
        buffers.out = { type = "f32", shape = [3] }
        buffers.flat = { type = "f32", shape = [4] }
        kernels.halve = { source = "k.wgsl", workgroups = [1] }
        kernels.read = { source = "k.wgsl", workgroups = [1] }
        [functions.main]
        inputs = ["image"]
        outputs = ["out", "flat", "image.2"]
        steps = [
          { clear = "image.1" },
          { kernel = "halve", bind = { above = "image.0", below = "image.1" } },
          { kernel = "halve", bind = { above = "image.1", below = "image.2" }, stream = "other" },
          { kernel = "read", bind = { above = "image", out = "out" } },
          { copy = "image.1", to = "flat" },
        ]"#;
    let project = Project::new(&[("k.wgsl", shader), ("m.toml", manifest)]);
    let flags = "--module=m.toml --input=2 --expected_output=3xf32=2,8,32 --expected_output=4xf32=8 --expected_output=1x1x1xf32=32";
    project.run(&format!("run {flags}")).success();
    let run = project.run(&format!("{flags} --isolate --benchmark_format=json"));
    let rows = crate::support::dispatch_rows(&run);
    assert!(
        rows.len() == 2 && rows.iter().all(|it| it.to_string().contains("isolated")),
        "{run}"
    );
}

#[test]
fn colours_and_fractions_keep_their_meaning() {
    let red = "@group(0) @binding(0) var t: texture_storage_2d<bgra8unorm, write>;
        @compute @workgroup_size(1) fn main() { textureStore(t, vec2(0), vec4(1, 0, 0, 1)); }";
    let manifest = r#"format = 1
        buffers = { t = { format = "bgra8unorm", shape = [1, 1], init = "@red.png" }, out = { type = "f32", shape = [4] } }
        kernels.main = { source = "k.wgsl", workgroups = [1] }
        functions.main = { outputs = ["out"], steps = [{ kernel = "main", bind = { t = "t", out = "out" } }] }"#;
    let project = Project::new(&[
        ("red.wgsl", red),
        ("m.toml", manifest),
        (
            "k.wgsl",
            &reading("texture_2d<f32>", "sampler", "textureLoad(t, vec2(0), 0)"),
        ),
        (
            "cube.wgsl",
            &reading("texture_3d<f32>", "sampler", "textureLoad(t, vec3(0), 0)"),
        ),
    ]);
    project
        .run("run --module=red.wgsl --workgroups=1 --bind=t=1x1xbgra8unorm --output=@red.png")
        .success();
    let flags = "--workgroups=1 --bind=out=4xf32 --bind=t";
    project.gives(
        &format!("--module=k.wgsl {flags}=@red.png"),
        "4xf32=1 0 0 1",
    );
    project.gives("--module=m.toml", "4xf32=1 0 0 1");
    project.gives(
        &format!("--module=k.wgsl {flags}=1x1xrgba16unorm=@red.png"),
        "4xf32=1 0 0 1",
    );
    let as_input = manifest
        .replace(", init = \"@red.png\"", "")
        .replace("{ outputs", "{ inputs = [\"t\"], outputs");
    project.write("input.toml", &as_input);
    project.gives(
        "--module=input.toml --input=1x1x4xui8=@red.png",
        "4xf32=1 0 0 1",
    );
    project.refuses(
        &format!("run --module=k.wgsl {flags}=1x70000xrgba8unorm"),
        &["make it smaller"],
    );
    project.gives(
        &format!("--module=k.wgsl {flags}=1x1xrgba8unorm=1.0,0.2,0,1"),
        "4xf32=1 0.2 0 1",
    );
    project.refuses(
        &format!("run --module=cube.wgsl {flags}=4x4x4xf32"),
        &["1x4x4x4 or 4x4x4x1"],
    );
}
