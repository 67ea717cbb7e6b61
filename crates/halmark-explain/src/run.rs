//! What was measured, as an explanation takes it.

use halmark_compile::{Launch, Layer};

/// The mean call of a program, at one size.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// What was called.
    pub subject: Subject,
    /// The time of a call.
    pub time_ns: f64,
    /// How many calls were measured.
    pub calls: u64,
    /// The part of a call that is in no kernel, if the kernels' times can be added up.
    pub outside_ns: Option<f64>,
    /// Whether other work on the machine, and not the program, set the times.
    pub is_disturbed: bool,
    /// What a call launches.
    pub launches: Vec<Timed>,
    /// The model's layers, to which the launches refer.
    pub layers: Vec<Layer>,
    /// What a reader should know, as sentences.
    pub notes: Vec<String>,
}

/// A program on its device, as far as advice must know it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Subject {
    /// The program's files, as the user named them.
    pub modules: Vec<String>,
    /// What kind of files those are.
    pub origin: Origin,
    /// The user's other flags that say what to call and where, as names and values.
    pub flags: Vec<(String, String)>,
    /// The sizes that the user set.
    pub dims: Vec<(String, u64)>,
    /// The sizes that the model names but was not compiled for, as they were in this run.
    pub open_dims: Vec<(String, u64)>,
    /// The device's name.
    pub device: String,
    /// Its threads, if it is a CPU device.
    pub workers: Option<usize>,
    /// A vector extension that the processor has, if the kernels are for a generic one without it.
    pub unused_feature: Option<String>,
}

/// What a program's files are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A model that halmark compiled.
    Model,
    /// A model that halmark compiled as a search had found best.
    TunedModel,
    /// A `.vmfb`, with the model of the same name that lies beside it.
    Module(Option<String>),
    /// WGSL that `halmark tune` can search, when it is given these values of `--tune`.
    TunableShader(Vec<String>),
    /// Any other WGSL.
    #[default]
    Shader,
}

/// Launches of one kernel that are alike. The figures are their sum in one call.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Timed {
    /// The kernel's name.
    pub kernel: String,
    /// How many they are.
    pub count: f64,
    /// Their time, if any sample of it was good.
    pub time_ns: Option<f64>,
    /// The time that all workers spent on them together.
    pub busy_ns: Option<f64>,
    /// Their arithmetic operations.
    pub flops: Option<f64>,
    /// The bytes that they must read and write.
    pub bytes: Option<f64>,
    /// What each stands for.
    pub(crate) launch: Launch,
}

impl Timed {
    /// Launches of which only the time is known.
    pub fn new(kernel: impl Into<String>, count: f64, time_ns: Option<f64>) -> Self {
        Self {
            kernel: kernel.into(),
            count,
            time_ns,
            ..Self::default()
        }
    }

    /// Says what each stands for, which gives their work.
    #[must_use]
    pub fn with_launch(mut self, launch: Launch) -> Self {
        if let Some(work) = &launch.work {
            [self.flops, self.bytes] =
                [work.flops, work.bytes].map(|each| Some(each? as f64 * self.count));
        }
        Self { launch, ..self }
    }

    pub(crate) fn is_contraction(&self) -> bool {
        (self.launch.work.as_ref()).is_some_and(|it| it.is_contraction)
    }

    pub(crate) fn is_work_known(&self) -> bool {
        self.flops.is_some() && self.bytes.is_some()
    }

    pub(crate) fn is_layout_change(&self) -> bool {
        (self.launch.work.as_ref()).is_some_and(|it| it.is_layout_change)
    }

    /// The type of its arithmetic. A shader's is not known, and is taken for `f32`.
    pub(crate) fn element(&self) -> &str {
        (self.launch.work.as_ref()).map_or("f32", |it| &it.element)
    }
}
