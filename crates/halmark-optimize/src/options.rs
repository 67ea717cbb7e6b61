//! The sets of compiler flags that are worth trying, in the order to try them.

/// Flags that are tried together. Some sets fail to compile some models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    /// A few words for people.
    pub name: &'static str,
    /// The flags of `iree-compile`.
    pub flags: &'static [&'static str],
    /// Whether its kernels can be edited, so that it may win later even if it is slow at first.
    pub suits_kernels: bool,
}

const CHANNELS_LAST: &str = "--iree-preprocessing-pass-pipeline=builtin.module(util.func(iree-preprocessing-convert-conv-to-channels-last))";
const TRANSPOSE_CONVOLUTIONS: &str = "--iree-preprocessing-pass-pipeline=builtin.module(iree-preprocessing-transpose-convolution-pipeline)";
const KEEP_TRANSPOSES: &str = "--iree-global-opt-propagate-transposes=false";
const IM2COL: &str = "--iree-global-opt-use-im2col-for-convs";
const DATA_TILING: &str = "--iree-opt-data-tiling";
const FUSE_MATMULS: &str = "--iree-opt-generalize-matmul";
const DEMOTE_ALL: &str = "--iree-global-opt-demote-contraction-inputs-operations=all";
const O3: &str = "--iree-opt-level=O3";

const fn editable(name: &'static str, flags: &'static [&'static str]) -> Options {
    Options {
        name,
        flags,
        suits_kernels: true,
    }
}

const fn fixed(name: &'static str, flags: &'static [&'static str]) -> Options {
    Options {
        name,
        flags,
        suits_kernels: false,
    }
}

/// For a CPU. The first is the plain build.
pub(crate) const CPU: &[Options] = &[
    editable("plain", &[]),
    editable("channels last", &[CHANNELS_LAST, KEEP_TRANSPOSES]),
    fixed("im2col and data tiling", &[IM2COL, DATA_TILING]),
    // This brings the cut of a quantized matmul's sums into its kernel, so that they can be narrowed.
    editable("fused matmuls", &[FUSE_MATMULS]),
    fixed("data tiling", &[DATA_TILING]),
    // This fuses whole reductions into others, which gives kernels that no edit suits.
    fixed("O3", &[O3]),
    fixed(
        "transposed convolutions, im2col and data tiling",
        &[TRANSPOSE_CONVOLUTIONS, IM2COL, DATA_TILING],
    ),
];

/// For a GPU. The first is the plain build.
pub(crate) const GPU: &[Options] = &[
    fixed("plain", &[]),
    fixed("O3", &[O3]),
    fixed("transposed convolutions", &[TRANSPOSE_CONVOLUTIONS]),
    fixed("im2col", &[IM2COL]),
    fixed("channels last", &[CHANNELS_LAST, KEEP_TRANSPOSES]),
];

/// Flags that change results. Each set is tried like any other, but only with `--max_error`.
pub(crate) const LOWER_PRECISION: &[Options] = &[
    editable(
        "f16 products",
        &[
            "--iree-global-opt-demote-contraction-inputs-type=f16",
            DEMOTE_ALL,
        ],
    ),
    editable(
        "bf16 products",
        &[
            "--iree-global-opt-demote-contraction-inputs-type=bf16",
            DEMOTE_ALL,
        ],
    ),
];
