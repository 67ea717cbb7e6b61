use super::*;

/// Gives each operation that lacks one a location, as the compiler does.
fn located(text: &str) -> String {
    let line = |line: &str| match line.trim_end() {
        open if open.ends_with(['{', ':', ',']) || open.contains(" loc(") => format!("{open}\n"),
        "" => String::new(),
        whole => format!("{whole} loc(unknown)\n"),
    };
    text.lines().map(line).collect()
}

fn read(nodes: Option<&[&str]>, dumps: &[(&str, &str)]) -> Layers {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("phases")).unwrap();
    for (phase, text) in dumps {
        let path = folder.path().join(format!("phases/m.99.{phase}.mlir"));
        std::fs::write(path, located(text)).unwrap();
    }
    let node = |op: &&str| Layer {
        name: op.to_lowercase(),
        op: op.to_string(),
    };
    let iree_opt = |flags: &[&str]| std::fs::read_to_string(folder.path().join(flags.last()?)).ok();
    let layers = Layers::read(
        folder.path(),
        nodes.map(|it| it.iter().map(node).collect()),
        &iree_opt,
    );
    serde_json::from_str(&serde_json::to_string(&layers).unwrap()).unwrap()
}

/// A kernel of one operation, whose last operand is the result. Its first constant is every `?`.
fn kernel(operands: &[(&str, &str)], loops: &str, body: &str) -> String {
    let mut text = String::from(
        "func.func @k() {
        %low = hal.interface.constant.load layout(<constants = 2>) ordinal(0) : i32
        %wide = arith.index_castui %low : i32 to index
        %n:2 = util.assume.int %wide[<umin = 1>, <udiv = 2>],
            %wide<umin = 0, umax = 9> : index, index\n",
    );
    let dims = Vec::from_iter((0..loops.len()).map(|it| format!("d{it}"))).join(", ");
    let [mut maps, mut names, mut types, mut arguments] = [const { Vec::new() }; 4];
    for (index, (shape, map)) in operands.iter().enumerate() {
        let sizes = shape.replace('?', "%n#1").replace('x', ", ");
        text += &format!(
            "%b{index} = hal.interface.binding.subspan binding({index}) : !t<tensor<{shape}>>
            %t{index} = t.load %b{index}, sizes = [{sizes}] : !t<> -> tensor<{shape}, #iree_e<[1, 2]>>\n"
        );
        if index + 1 == operands.len() {
            text += &format!("%empty = tensor.empty(%n#0) : tensor<{shape}>\n");
        }
        maps.push(format!("affine_map<({dims}) -> ({map})>"));
        names.push(format!("%t{index}"));
        types.push(format!("tensor<{shape}>"));
        arguments.push(format!("%a{index}: f32"));
    }
    let kind = |it| {
        if it == 'r' {
            "\"reduction\""
        } else {
            "\"parallel\""
        }
    };
    let kinds = Vec::from_iter(loops.chars().map(kind)).join(", ");
    let (result, _) = (types.pop().unwrap(), names.pop());
    let [maps, names, types, arguments] = [maps, names, types, arguments].map(|it| it.join(", "));
    text + &format!(
        "%r = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} \
         ins({names} : {types}) outs(%empty : {result}) {{
        ^bb0({arguments}):
        {body}
        linalg.yield %y : f32
        }} -> {result}
        t.store %r, %b9 : {result}
        }}"
    )
}

const MULTIPLY_ADD: &str = "%p = arith.mulf %a0, %a1 : f32\n%y = arith.addf %a2, %p : f32";

fn product() -> String {
    let operands = [
        ("?x5xf32", "d0, d2"),
        ("5x3xf32", "d2, d1"),
        ("?x3xf32", "d0, d1"),
    ];
    kernel(&operands, "ppr", MULTIPLY_ADD)
}

fn work(kernel: &str, constants: &[u32]) -> Option<Work> {
    read(None, &[("executable-sources", kernel)])
        .launch(None, "k", constants)
        .work
}

#[track_caller]
fn assert_work(kernel: &str, flops: Option<u64>, bytes: Option<u64>, is_contraction: bool) {
    let work = work(kernel, &[]).unwrap();
    assert_eq!(
        (work.flops, work.bytes, work.is_contraction),
        (flops, bytes, is_contraction)
    );
}

#[test]
fn a_dynamic_kernel_does_the_work_of_its_constants() {
    let found = work(&product(), &[7]).unwrap();
    assert_eq!(
        (found.flops, found.bytes),
        (Some(2 * 7 * 3 * 5), Some(4 * (35 + 15 + 21)))
    );
    assert_eq!((found.loop_ranges, &*found.element), (vec![7, 3, 5], "f32"));
    assert_eq!(
        [&found.inputs[0].shape, &found.outputs[0].shape],
        [&[7, 5], &[7, 3]]
    );
    assert_eq!(work(&product(), &[]), None);
}

#[test]
fn a_window_reads_only_what_it_reaches() {
    let window = |index, body| {
        kernel(
            &[("99xf32", index), ("3xf32", "d1"), ("4xf32", "d0")],
            "pr",
            body,
        )
    };
    for (index, reached) in [
        ("d0 + d1", 6),
        ("d0 * 2 + d1", 9),
        ("d0 * 5 + d1", 12),
        ("d0 * 2 + d1 * 2", 6),
    ] {
        assert_work(
            &window(index, MULTIPLY_ADD),
            Some(24),
            Some(4 * (reached + 3 + 4)),
            true,
        );
    }
    assert_work(
        &window("d0 floordiv 2 + d1", MULTIPLY_ADD),
        Some(24),
        None,
        true,
    );
    let pool = window("d0 + d1", "%y = arith.maximumf %a2, %a0 : f32");
    assert_work(&pool, Some(12), Some(4 * (6 + 4)), false);
}

#[test]
fn integers_count_as_floats_do_and_casts_are_free() {
    let body = "%l = arith.extsi %a0 : i8 to i32\n%r = arith.extsi %a1 : i8 to i32
        %p = arith.muli %l, %r : i32\n%y = arith.addi %p, %a2 : i32";
    let dot = kernel(&[("6xi8", "d0"), ("6xi8", "d0"), ("i32", "")], "r", body);
    assert_work(&dot, Some(12), Some(6 + 6 + 4), true);
    assert_eq!(work(&dot, &[]).unwrap().element, "i8");
    let half_wide = dot.replace("muli %l, %r", "muli %l, %a1");
    assert_eq!(work(&half_wide, &[]).unwrap().element, "i32");
    let squares = kernel(
        &[("6xf32", "d0"), ("6xf32", "d0"), ("f32", "")],
        "r",
        &MULTIPLY_ADD.replace("%a1", "%a0"),
    );
    assert_work(&squares, Some(12), Some(24 + 4), false);
}

#[test]
fn a_gather_reads_what_it_fetches_and_computes_nothing() {
    let body = "%i = arith.addi %a0, %c : i64\n%j = linalg.index 1 : index
        %y = tensor.extract %t1[%i, %j] : tensor<900x8xf32>";
    let gather = kernel(
        &[("2xi64", "d0"), ("900x8xf32", ""), ("2x8xf32", "d0, d1")],
        "pp",
        body,
    );
    assert_work(&gather, Some(0), Some(16 + 64 + 64), false);
}

#[test]
fn elementwise_work_counts_a_value_once_and_the_unknown_not_at_all() {
    let rows = |body| {
        kernel(
            &[
                ("2x8xf32", "d1, d0"),
                ("8xf32", "d0"),
                ("8x2xf32", "d0, d1"),
            ],
            "pp",
            body,
        )
    };
    let scaled = rows("%s = math.sqrt %a1 : f32\n%y = arith.divf %a0, %s : f32");
    assert_work(&scaled, Some(8 + 16), Some(64 + 32 + 64), false);
    assert_work(&rows("%y = new.thing %a0 : f32"), None, Some(128), false);
    let transpose = rows("").replace("yield %y", "yield %a0");
    assert!(work(&transpose, &[]).unwrap().is_layout_change);
    assert!(!work(&scaled, &[]).unwrap().is_layout_change);
    assert_eq!(
        work(&scaled.replace("t.store %r", "new.thing %r"), &[]),
        None
    );
}

/// Two calls of one kernel. The first has the location of the activation that was fused into it.
fn calls(locations: [&str; 3]) -> [(&'static str, String); 4] {
    let [first, relu, second] = locations;
    let region = |site: &str, own: &str, more: &str| {
        format!(
            "%0 = flow.dispatch.workgroups() {{
            %f = linalg.fill ins(%c : f32) loc({first})
            %m = linalg.matmul ins(%a, %b : t, t) loc({own})
            {more}
            }} loc({site})\n"
        )
    };
    let activation = format!("%r = arith.maximumf %m, %c : f32 loc({relu})");
    let creation = region(relu, first, &activation) + &region(second, second, "");
    let flow = format!(
        "%0 = flow.dispatch @e::@k() loc({relu})\n%1 = flow.dispatch @e::@k() loc({second})"
    );
    let vm = format!(
        "vm.rodata private @name \"k\"
        vm.func @main() {{
        %s = vm.const.ref.rodata @name : !vm.buffer
        %f = vm.call @hal.executable.lookup.function(%e, %s)
        vm.call.variadic @hal.command_buffer.dispatch.indirect(%c, %e, %f) loc({second})
        vm.call.variadic @hal.command_buffer.dispatch(%c, %e, %f) loc({relu})
        }}"
    );
    [
        ("dispatch-creation", creation),
        ("flow", flow),
        ("vm", vm),
        ("executable-sources", product()),
    ]
}

const NODES: Option<&[&str]> = Some(&["Gemm", "Relu", "MatMul"]);
const TAGS: [&str; 3] = [
    r#"fused["x", "n1:Relu", "n0:Gemm"]"#,
    r#""n1:Relu""#,
    r#""n2:MatMul""#,
];

fn borrowed<'a>(dumps: &'a [(&str, String)]) -> Vec<(&'a str, &'a str)> {
    dumps
        .iter()
        .map(|(phase, text)| (*phase, &**text))
        .collect()
}

#[test]
fn each_call_is_charged_to_the_node_of_its_contraction() {
    let layers = read(NODES, &borrowed(&calls(TAGS)));
    let place = |step, kernel| {
        let launch = layers.launch(Some(step), kernel, &[1]);
        (launch.layer, launch.fused)
    };
    assert_eq!(place(1, "k"), (Some(0), vec![1]));
    assert_eq!(place(0, "k").0, Some(2));
    assert_eq!(
        [place(1, "other"), place(2, "k")],
        [(None, vec![]), (None, vec![])]
    );
    assert_eq!(layers.missing(), [""; 0]);
}

#[test]
fn other_front_ends_get_layers_from_their_locations() {
    let locations = [
        r#"callsite("dense \22é\22"("a.py":1:2) at "outer")"#,
        r#"callsite("/home/a loc(b).mlir":12:3 at "outer")"#,
        r#"fused<"note">["C:\\m.mlir":4:1 to :9]"#,
    ];
    let layers = read(None, &borrowed(&calls(locations)));
    let names = Vec::from_iter(layers.all().iter().map(|it| &it.name));
    assert_eq!(names, ["m.mlir:4", "dense \"é\"", "a loc(b).mlir:12"]);
    assert_eq!(layers.launch(Some(1), "k", &[1]).layer, Some(1));
}

#[test]
fn an_unreadable_dump_costs_only_what_it_would_have_told() {
    let dumps = calls(TAGS);
    for (index, lost) in ["Fused", "Fused", "Layers", "FLOPs"]
        .into_iter()
        .enumerate()
    {
        let mut dumps = borrowed(&dumps);
        dumps[index].1 = "} a new form";
        let layers = read(NODES, &dumps);
        assert!(
            matches!(layers.missing(), [only] if only.starts_with(lost)),
            "{layers:?}"
        );
        let launch = layers.launch(Some(0), "k", &[1]);
        assert_eq!(
            [launch.layer.is_none(), launch.work.is_none()],
            [lost == "Layers", lost == "FLOPs"]
        );
    }
}

#[test]
fn no_damage_to_a_dump_causes_a_panic() {
    let text = located(&calls(TAGS).map(|(_, text)| text + "\n").concat());
    let mut readable = 0;
    for (at, damage) in (0..text.len()).step_by(5).zip(
        ["", "é", "\"", "(", "\n", "%", "99999999999"]
            .iter()
            .cycle(),
    ) {
        let damaged = [&text[..at], damage, &text[at + 1..]].concat();
        if let Some(dump) = mlir::parse(&damaged) {
            sites::read(&dump, sites::regions(&dump, &dump), &mut Places::new(None));
            readable += kernels(&dump)
                .values()
                .filter_map(|it| it.work(&[u32::MAX]))
                .count();
        }
    }
    assert!(readable > 0);
    assert_eq!(mlir::parse(&"a {\n".repeat(100_000)), None);
}
