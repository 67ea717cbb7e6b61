use crate::support::{Folder, OPS, PIPELINE, assert_refused, first_text, graph, launches, open};
use halmark_launch::{Access, Action, Argument};
use halmark_manifest::{Manifest, Number, Settings};

#[test]
fn a_pipeline_becomes_a_graph() {
    let graph = graph(PIPELINE, OPS).unwrap();
    let [kernel] = graph.kernels() else {
        panic!("equal launches share a kernel")
    };
    assert_eq!(
        (kernel.name(), kernel.source().entry_point),
        ("smooth", Some("smooth_"))
    );
    assert_eq!(
        kernel.source().overrides,
        [("N".into(), 65536.0), ("WG".into(), 64.0)]
    );
    assert_eq!(first_text(&graph), OPS.replace("UNROLL = 1", "UNROLL = 2"));

    let launch = launches(&graph)[0];
    assert_eq!(launch.workgroups(), [1024, 1, 1]);
    assert_eq!(
        (launch.flops(), launch.bytes()),
        (Some(3 << 16), Some(8 << 16))
    );
    let [
        Argument::Buffer(src, Access::Read),
        Argument::Constant(params),
        Argument::Buffer(dst, Access::Write),
    ] = launch.arguments()
    else {
        panic!("{launch:?}")
    };
    assert_eq!((src.index(), dst.index()), (0, 1));
    assert_eq!(**params, [0, 0, 1, 0, 0, 0, 0, 0x3f]);

    let main = &graph.functions()[0];
    let Action::Loop(repeated) = main.steps()[1].action() else {
        panic!("{main:?}")
    };
    assert_eq!(repeated.trips(), 3);
    assert_eq!(repeated.carries(), [(main.outputs()[0], *dst)]);
    assert_eq!(repeated.bodies()[0][0].stream(), Some("side"));
}

#[test]
fn the_documented_example_loads() {
    let page = include_str!("../../../../docs/manifest.md");
    let block = |fence| {
        page.split(fence)
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    let graph = graph(block("```toml"), block("```wgsl")).unwrap();
    assert_eq!(launches(&graph).len(), 2);
}

#[test]
fn a_manifest_describes_itself() {
    let manifest = open(PIPELINE, OPS).unwrap();
    let settings = Settings::new().with_dim("n", 100);
    assert_eq!(
        manifest.dims(&Settings::new()).unwrap(),
        [("n".into(), 65536)]
    );
    assert_eq!(
        manifest.functions(&settings).unwrap()[0].to_string(),
        "main(tensor<100xf32>) -> (tensor<100xf32>)"
    );
    let files: Vec<_> = manifest.files().iter().map(|file| file.bytes()).collect();
    assert_eq!(files, [PIPELINE.as_bytes(), OPS.as_bytes()]);

    let kernel = manifest.kernels().next().unwrap();
    assert_eq!(kernel.entry_point().line(), 10);
    assert_eq!(
        kernel.tune(),
        [(
            "WG".into(),
            [32, 64, 128, 256].map(Number::Integer).to_vec()
        )]
    );
    let expected = [("N", 100), ("WG", 64), ("UNROLL", 2)]
        .map(|(name, it)| (name.into(), Number::Integer(it)));
    assert_eq!(kernel.values(&settings).unwrap(), expected);
    assert_eq!(kernel.broken_restriction(&settings).unwrap(), None);
    let tuned = settings.with_tuned("smooth", "WG", 128.into());
    let message = "the restriction `WG <= n` does not hold, where WG = 128, n = 100";
    assert_eq!(
        kernel
            .broken_restriction(&tuned)
            .unwrap()
            .unwrap()
            .message(),
        message
    );
    assert_refused(manifest.instantiate(&tuned), message);
}

#[test]
fn overrides_beat_tuned_values_which_beat_steps_and_kernels() {
    let text = PIPELINE.replace("stream =", "overrides = { WG = 16 }, stream =");
    let manifest = open(&text, OPS).unwrap();
    let counts = |settings: &Settings| -> Vec<u32> {
        let graph = manifest.instantiate(settings).unwrap();
        launches(&graph)
            .iter()
            .map(|it| it.workgroups()[0])
            .collect()
    };
    assert_eq!(counts(&Settings::new()), [1024, 4096]);
    let tuned = Settings::new().with_tuned("smooth", "WG", 128.into());
    assert_eq!(counts(&tuned), [512, 512]);
    assert_eq!(
        counts(&tuned.clone().with_override("WG=n / 256").unwrap()),
        [256, 256]
    );
    let both = tuned
        .with_override("smooth.WG=8")
        .unwrap()
        .with_override("WG=4")
        .unwrap();
    assert_eq!(counts(&both), [8192, 8192]);
    assert!(both.fixes("smooth", "WG") && !both.fixes("smooth", "N"));

    for (assignment, expected) in [
        (
            "Wg=1",
            "did you mean `WG`? The overrides and constants are: N, WG, UNROLL",
        ),
        ("n=1", "set it with --dim"),
        ("smoth.WG=1", "unknown kernel `smoth`"),
        ("WG=32.7", "32.7 is not an integer"),
        ("WG=-1", "does not fit u32"),
        ("WG=true", "true is not a number"),
        ("UNROLL=0", "(where UNROLL = 0)"),
        ("WG", "expected a name and a value"),
    ] {
        let settings = Settings::new().with_override(assignment);
        assert_refused(settings.and_then(|it| manifest.instantiate(&it)), expected);
    }
    assert_refused(
        manifest.instantiate(&Settings::new().with_dim("k", 1)),
        "the dims are: n",
    );
}

#[test]
fn sweeps_are_cross_products() {
    let labels = |dims: &[&str]| {
        let points = Settings::new().sweep(dims);
        points.map(|points| points.iter().map(Settings::label).collect::<Vec<_>>())
    };
    assert_eq!(labels(&[]).unwrap(), [""]);
    assert_eq!(
        labels(&["n=1<<10, min(2,3)", "m=1,2"]).unwrap(),
        ["n:1024/m:1", "n:1024/m:2", "n:2/m:1", "n:2/m:2"]
    );
    assert_refused(labels(&["n=1,1"]), "listed twice");
    assert_refused(labels(&["n=1", "n=2"]), "given twice");
    assert_refused(labels(&["n=big"]), "not an integer");
    let wide = ["a", "b", "c", "d", "e", "f"].map(|name| format!("{name}=1,2,3,4,5"));
    assert_refused(Settings::new().sweep(&wide), "limit of 10000 points");
}

#[test]
fn an_index_names_the_trip() {
    let manifest = "format = 1
        buffers.a = { type = 'u32', shape = [1], reset = true }
        buffers.b = { type = 'f32', shape = [1] }
        kernels.count.source = 'ops.wgsl'
        functions.main.steps = [
          { clear = 'a' },
          { repeat = 3, index = 'i', steps = [{ repeat = 'i + 1', index = 'j', steps = [
            { kernel = 'count', workgroups = ['8 >> i', 'j + 1'], bind = { total = 'a', dst = 'b' } },
          ] }] },
          { copy = 'a', to = 'b' },
        ]";
    let graph = graph(manifest, OPS).unwrap();
    let counts: Vec<_> = launches(&graph).iter().map(|it| it.workgroups()).collect();
    assert_eq!(
        counts,
        [
            [8, 1, 1],
            [4, 1, 1],
            [4, 2, 1],
            [2, 1, 1],
            [2, 2, 1],
            [2, 3, 1]
        ]
    );
    assert!(graph.buffers()[0].resets() && !graph.buffers()[1].resets());
    let steps = graph.functions()[0].steps();
    let (Action::Clear(a), Action::Copy { from, to, .. }) = (steps[0].action(), steps[2].action())
    else {
        panic!("{steps:?}")
    };
    assert_eq!([a, from, to].map(|it| it.index()), [0, 0, 1]);
}

#[test]
fn constants_keep_their_types_and_lines() {
    let shader = |[a, b, c, d, e, f]: [&str; 6]| {
        format!(
            "// const A = 9; #include\n/* /* const A = 9; */ é */ const A = {a};\n\
             const B: i32 = {b};\nconst C = {c};\nconst D = {d};\nconst E = {e};\nconst F = {f};\n\
             const TWICE = u32(A) * 2u; const HALF = 0.5; override n = 1;\n\
             @compute @workgroup_size(1) fn k() {{ const A = 3; }}"
        )
    };
    let manifest = "format = 1
        dims.n = 5
        functions.main.steps = [{ kernel = 'k' }]
        [kernels.k]
        source = 'ops.wgsl'
        workgroups = ['TWICE', 'n']
        overrides = { n = 'n + 1' }
        constants = { A = 8, B = -3, C = 2, D = false, E = 'A + 1', F = 0.25 }";
    let graph = graph(
        manifest,
        &shader(["4u", "1 +\n2", "HALF * 3", "true", "1 | 2", "1f"]),
    )
    .unwrap();
    assert_eq!(
        first_text(&graph),
        shader(["u32(8)", "i32(-3)\n", "2.0", "false", "9", "f32(0.25)"])
    );
    assert_eq!(launches(&graph)[0].workgroups(), [16, 6, 1]);
}

#[test]
fn files_may_be_in_windows_encodings() {
    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let folder = Folder::new();
    folder.write("ops.wgsl", OPS);
    let plain = Manifest::open(folder.write("m.toml", PIPELINE)).unwrap();
    let expected = plain.instantiate(&Settings::new()).unwrap();
    for (encode, mark) in encoders.iter().flat_map(|it| [(it, ""), (it, "\u{feff}")]) {
        let encode = |text: &str| encode(&format!("{mark}{}", text.replace('\n', "\r\n")));
        folder.write("ops.wgsl", encode(OPS));
        let manifest = Manifest::open(folder.write("m.toml", encode(PIPELINE))).unwrap();
        assert_eq!(manifest.files()[1].bytes(), encode(OPS));
        assert_eq!(
            manifest.instantiate(&Settings::new()).unwrap().kernels(),
            expected.kernels()
        );
    }
    assert_refused(
        Manifest::open(folder.write("m.toml", b"a\xe9")),
        "not UTF-8",
    );
}
