use super::*;

const AVX2: &str = r#""embedded-elf-x86_64", {cpu_features = "+avx2,+fma,-avx512f", native_vector_size = 32 : i64}"#;
const AVX512: &str = r#""embedded-elf-x86_64", {cpu_features = "+avx2,+fma,+avx512f", native_vector_size = 64 : i64}"#;
const NEON: &str =
    r#""embedded-elf-arm_64", {native_vector_size = 16 : i64, target_triple = "aarch64-unknown"}"#;
const SSE: &str = r#""embedded-elf-x86_64", {cpu_features = "", native_vector_size = 16 : i64}"#;
const MACHINE: Machine = Machine {
    workers: 1,
    l1: 32 << 10,
    l2: 512 << 10,
};
const PRODUCT: &str = "%p = arith.mulf %a, %b : f32\n%s = arith.addf %c, %p : f32";

/// A kernel with the buffers `%m0`, `%m1` and so on, whose tensors are `%t0`, `%t1` and so on.
fn configuration(buffers: &[&str], body: &str) -> String {
    let load = |(n, shape)| {
        format!(
            "%m{n} = hal.interface.binding.subspan layout(#layout) binding({n}) : memref<{shape}>
             %t{n} = iree_codegen.load_from_buffer %m{n} : memref<{shape}> -> tensor<{shape}>\n"
        )
    };
    let loads: String = buffers.iter().enumerate().map(load).collect();
    format!(
        r#"hal.executable private @net$dispatch_3 {{
          hal.executable.variant public @elf target(<"llvm-cpu", {AVX2}>) {{
            %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
            func.func @net$dispatch_3_work() attributes {{translation_info = #old}} {{
              %zero = arith.constant 0.0 : f32
              {loads}{body}
              return
            }}
          }}
        }}
        "#
    )
}

/// `%r`, which the scalar statements in `body` compute as `%s` from `%a`, `%b` and `%c`.
fn generic(maps: [&str; 3], shape: &str, body: &str) -> String {
    let maps = maps
        .map(|map| format!("affine_map<(d0) -> ({map})>"))
        .join(", ");
    format!(
        "%e = tensor.empty() : tensor<{shape}>
         %f = linalg.fill ins(%zero : f32) outs(%e : tensor<{shape}>) -> tensor<{shape}>
         %r = linalg.generic {{indexing_maps = [{maps}]}} ins(%t0, %t1) outs(%f) attrs = {{memoized = [{maps}]}} {{
         ^bb0(%a: f32, %b: f32, %c: f32):
           {body}
           linalg.yield %s : f32
         }} -> tensor<{shape}>\n"
    )
}

fn store(value: &str, view: &str, shape: &str) -> String {
    format!("iree_codegen.store_to_buffer {value}, {view} : tensor<{shape}> into memref<{shape}>")
}

fn simple(buffers: [&str; 3], maps: [&str; 3], body: &str) -> String {
    configuration(
        &buffers,
        &(generic(maps, buffers[2], body) + &store("%r", "%m2", buffers[2])),
    )
}

fn matmul(m: usize, n: usize, k: usize) -> String {
    let buffers = [(m, k), (k, n), (m, n)].map(|(rows, columns)| format!("{rows}x{columns}xf32"));
    simple(
        buffers.each_ref().map(String::as_str),
        ["d0, d2", "d2, d1", "d0, d1"],
        PRODUCT,
    )
}

fn read(text: &str) -> Kernel {
    Kernel::read(text).unwrap()
}

fn first(text: &str) -> Edit {
    read(text).candidates(&MACHINE, &[]).remove(0)
}

/// The range of each loop that an access steps through, with its stride, largest stride first.
fn steps(nest: &Nest, at: &nest::Linear) -> Vec<(usize, usize)> {
    let mut steps: Vec<_> = at
        .strides
        .iter()
        .map(|(&of, &stride)| (nest.ranges[of], stride))
        .collect();
    steps.sort_by_key(|&(range, stride)| std::cmp::Reverse((stride, range)));
    steps
}

fn convolution() -> String {
    let maps = [
        "d0 * 2 + d3, d1 * 2 + d4, d5",
        "d3, d4, d5, d2",
        "d0, d1, d2",
    ];
    simple(["13x15x4xf32", "3x3x4x32xf32", "6x7x32xf32"], maps, PRODUCT)
}

#[test]
fn a_strided_convolution_becomes_strides_in_memory() {
    let kernel = read(&convolution());
    assert_eq!(
        (kernel.name(), kernel.function()),
        ("net$dispatch_3", "net$dispatch_3_work")
    );
    let nest = &kernel.nest;
    let loads: Vec<_> = nest
        .leaves(nest.reductions[0].next)
        .iter()
        .map(|(_, at)| steps(nest, at))
        .collect();
    // A window's row and its channels lie side by side, so they are one loop of twelve.
    assert_eq!(
        loads,
        [
            vec![(6, 120), (3, 60), (7, 8), (12, 1)],
            vec![(3, 384), (12, 32), (32, 1)]
        ]
    );
    assert_eq!(steps(nest, &nest.stores[0].1), [(6, 224), (7, 32), (32, 1)]);
}

#[test]
fn a_reshaped_store_into_padding_keeps_its_place() {
    let body = generic(
        ["d0, d1, d2"; 3],
        "2x3x8xf32",
        "%s = arith.addf %a, %b : f32",
    ) + "%true = arith.constant true
           %inside = memref.subview %m2[1, 2] [6, 8] [1, 1] : memref<8x12xf32> to memref<6x8xf32>
           %flat = tensor.empty() : tensor<6x8xf32>
           %moved = iree_linalg_ext.map_store %r into %flat {
           ^bb0(%i: index, %j: index, %k: index):
             %row = affine.linearize_index disjoint [%i, %j] by (2, 3) : index
             iree_linalg_ext.yield %row, %k, %true : index, index, i1
           }\n"
        + &store("%moved", "%inside", "6x8xf32");
    let text = configuration(&["2x3x8xf32", "2x3x8xf32", "8x12xf32"], &body);
    let nest = read(&text).nest;
    let at = &nest.stores[0].1;
    assert_eq!((at.constant, steps(&nest, at)), (14, vec![(6, 12), (8, 1)]));
    assert!(Kernel::read(&text.replace("constant true", "constant false")).is_err());
}

#[test]
fn what_is_not_understood_is_refused_with_its_reason() {
    let text = matmul(8, 8, 8);
    for (from, to, reason) in [
        (
            "%r, %m2",
            "%r, %m0",
            "nothing to tune: it has a buffer that is updated in place",
        ),
        (
            "8x8",
            "?x8",
            "nothing to tune: it has sizes that are not fixed",
        ),
        (
            "(d2, d1)",
            "(d2 floordiv 2, d1)",
            "nothing to tune: it has linalg.generic",
        ),
        (
            "arith.mulf",
            "func.call",
            "nothing to tune: it has func.call",
        ),
        (
            "outs(%f)",
            "outs(%e)",
            "nothing to tune: it has a tensor without values",
        ),
        (
            "llvm-cpu",
            "cuda",
            "nothing to tune: it has no code for a CPU",
        ),
        (
            "translation_info",
            "plan",
            "the compiler's text is not as expected",
        ),
    ] {
        let changed = text.replace(from, to);
        let error = Kernel::read(&changed).err().unwrap();
        assert!(error.starts_with(reason), "{error}");
        assert_eq!(first(&text).apply(&changed), None);
    }
}

#[test]
fn a_key_ignores_names_and_weights_but_not_the_work() {
    let biased = |values: &str| {
        let text = simple(
            ["2x2xf32"; 3],
            ["d0, d1"; 3],
            "%s = arith.addf %a, %b : f32",
        );
        let bias = format!("%bias = arith.constant dense<{values}> : tensor<2x2xf32>\n%e =");
        text.replace("%e =", &bias)
            .replace("%t0, %t1", "%t0, %bias")
    };
    let text = biased("[[1.0, 2.0], [3.0, 4.0]]");
    let (key, retrained) = (read(&text).key(), biased("[[5.0, 6.0], [7.0, 8.0]]"));
    assert_eq!(
        key,
        read(&retrained.replace("net$dispatch_3", "other")).key()
    );
    let edited = first(&text).apply(&retrained).unwrap();
    assert!(
        edited.contains("memref<4xf32> = dense<[5.0, 6.0, 7.0, 8.0]>"),
        "{edited}"
    );
    for (from, to) in [
        ("2x2", "2x3"),
        ("f32", "f64"),
        ("addf", "subf"),
        (AVX2, SSE),
    ] {
        assert_ne!(key, read(&text.replace(from, to)).key(), "{to}");
    }
    assert_ne!(key, read(&text.replacen("(d0, d1)", "(d1, d0)", 1)).key());
}

#[test]
fn tiles_fit_each_target_and_every_candidate_applies() {
    for (target, lanes, registers) in [(AVX2, 8, 16), (AVX512, 16, 32), (NEON, 4, 32), (SSE, 4, 15)]
    {
        let text = matmul(200, 192, 1024).replace(AVX2, target);
        let (kernel, best) = (read(&text), first(&text));
        let sums = best.rows * best.vectors;
        assert!(
            best.lanes == lanes && sums >= 10 && sums + best.vectors < registers,
            "{best}"
        );
        for edit in kernel.candidates(&MACHINE, &[(best, Some(1.0))]) {
            let edited = edit.apply(&text).unwrap();
            assert!(
                !edited.contains("linalg.") && edited.contains("pipeline<Default>"),
                "{edit}"
            );
            assert!(edited.contains(&format!("%x = arith.constant {} : index", edit.workgroups)));
        }
    }
}

#[test]
fn the_search_refines_the_fastest_and_ends() {
    let kernel = read(&matmul(64, 96, 512));
    let mut tried = Vec::new();
    while let Some(edit) = kernel.candidates(&MACHINE, &tried).into_iter().next() {
        let time = [Some(2.0), None, Some(1.0)].get(tried.len()).copied();
        tried.push((edit, time.unwrap_or(Some(3.0))));
        assert!(tried.len() < 40);
    }
    let (best, refined) = (&tried[2].0, &tried[4].0);
    assert_eq!(
        *refined,
        Edit {
            prefetch: !best.prefetch,
            ..best.clone()
        }
    );
}

#[test]
fn several_workers_get_enough_workgroups() {
    let machine = Machine {
        workers: 8,
        ..MACHINE
    };
    let edits = read(&matmul(256, 16, 64)).candidates(&machine, &[]);
    assert!(edits[0].workgroups >= 16, "{}", edits[0]);
}

#[test]
fn an_edit_that_does_not_suit_is_not_applied() {
    let text = matmul(600, 64, 4096);
    let edit = first(&text);
    for unsuitable in [
        Edit {
            along: 9,
            ..edit.clone()
        },
        Edit {
            across: vec![edit.along],
            ..edit.clone()
        },
        Edit {
            lanes: 128,
            ..edit.clone()
        },
        Edit {
            lanes: 6,
            ..edit.clone()
        },
        Edit {
            rows: 0,
            ..edit.clone()
        },
        Edit {
            depth: 4096,
            ..edit.clone()
        },
        Edit {
            block: 600,
            ..edit.clone()
        },
    ] {
        assert_eq!(unsuitable.apply(&text), None, "{unsuitable}");
    }
}

#[test]
fn a_transposed_result_is_stored_four_elements_at_once() {
    let text = simple(
        ["4x8xf32", "8xf32", "8x4xf32"],
        ["d0, d1", "d1", "d1, d0"],
        "%s = arith.addf %a, %b : f32",
    );
    let edit = Edit {
        along: 0,
        across: vec![1],
        rows: 4,
        vectors: 1,
        lanes: 8,
        ..first(&text)
    };
    let edited = edit.apply(&text).unwrap();
    let stores: Vec<_> = edited
        .lines()
        .filter(|line| line.starts_with("vector.store"))
        .collect();
    assert_eq!(stores.len(), 8);
    assert!(stores.iter().all(|line| line.ends_with("vector<4xf32>")));
    assert!(edited.contains("[0, 8, 1, 9, 4, 12, 5, 13]"));
}

#[test]
fn lanes_share_a_reduction_only_if_its_order_is_free() {
    let dot = |body| {
        simple(
            ["6x67xf32", "67xf32", "6xf32"],
            ["d0, d1", "d1", "d0"],
            body,
        )
    };
    let edit = first(&dot(PRODUCT));
    assert_eq!(
        edit.to_string(),
        "2x32 tiles along the reduction, 3 workgroups"
    );
    // The last three terms of each of two rows are taken one at a time.
    let edited = edit.apply(&dot(PRODUCT)).unwrap();
    assert_eq!(
        edited
            .lines()
            .filter(|line| line.contains("mulf") && line.ends_with("<1xf32>"))
            .count(),
        2
    );
    for ordered in [
        PRODUCT.replace("addf", "subf"),
        PRODUCT.replace("%a, %b", "%a, %c"),
    ] {
        assert_eq!(edit.apply(&dot(PRODUCT).replace(PRODUCT, &ordered)), None);
    }
}

#[test]
fn an_integer_sum_is_narrowed_only_if_its_high_bits_are_dropped() {
    let product = |last: &str| {
        let body = format!(
            "%none = arith.constant 0 : i64
             %wide = tensor.empty() : tensor<16x16xi64>
             %f = linalg.fill ins(%none : i64) outs(%wide : tensor<16x16xi64>) -> tensor<16x16xi64>
             %sum = linalg.matmul ins(%t0, %t1) outs(%f) -> tensor<16x16xi64>
             %r = linalg.generic {{indexing_maps = [affine_map<(d0) -> (d0, d1)>, affine_map<(d0) -> (d0, d1)>]}} ins(%sum) outs(%t2) {{
             ^bb0(%a: i64, %b: f32):
               {last}
               linalg.yield %s : f32
             }}\n{}",
            store("%r", "%m2", "16x16xf32")
        );
        let text = configuration(&["16x16xi32", "16x16xi32", "16x16xf32"], &body);
        first(&text).apply(&text).unwrap()
    };
    let multiplies = |text: String, vector| {
        text.lines()
            .any(|line| line.contains("muli") && line.ends_with(vector))
    };
    let cut = "%low = arith.trunci %a : i64 to i32\n%s = arith.sitofp %low : i32 to f32";
    assert!(multiplies(product(cut), "<8xi32>"));
    assert!(multiplies(
        product("%s = arith.sitofp %a : i64 to f32"),
        "<4xi64>"
    ));
}

#[test]
fn a_batch_renames_its_kernels_and_allocates_little() {
    let benchmark = format!(
        r#"module {{
          util.global private @__device_0 = #hal.device.target<"local">
          {}
          util.global private mutable @buffer : !hal.buffer
          util.func public @net$dispatch_3_elf(%arg0: i32) attributes {{iree.abi.stub}} {{
            %device, %queue_affinity = hal.device.resolve on(@__device_0)
            %buffer = util.global.load @buffer : !hal.buffer
            hal.command_buffer.dispatch @net$dispatch_3_work constants([%c7]) bindings([(%buffer : !hal.buffer)[%c0, %c9000000]])
            util.return
          }}
        }}"#,
        convolution()
    );
    let edited = first(&convolution()).apply(&benchmark).unwrap();
    let module = batch(&[edited.clone(), "nonsense".to_owned(), edited]);
    assert_eq!(module.matches("#hal.device.target").count(), 1);
    for index in [0, 2] {
        assert!(module.contains(&format!("util.func public @candidate_{index}()")));
        assert!(module.contains(&format!(
            "func.func @net$dispatch_3_candidate_{index}_work("
        )));
        assert!(module.contains(&format!(
            "@net$dispatch_3_candidate_{index}_work constants([%c7])"
        )));
    }
    assert!(
        !module.contains("candidate_1")
            && !module.contains("9000000")
            && !module.contains("@buffer")
    );
}
