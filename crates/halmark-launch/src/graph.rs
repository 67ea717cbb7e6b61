//! Building a graph, and reading it.

use crate::unroll::Unrolled;
use crate::warning::find_warnings;
use crate::work::total_work;
use crate::{
    BufferId, BufferSpec, Error, FunctionSpec, Kernel, KernelId, KernelWork, Plan, Problem,
    ProblemKind, Result, Step, Warning, check, plan_check,
};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// The most steps that a graph may have, over all its functions, once its loops are unrolled.
pub const MAX_STEPS: u64 = 1_000_000;
/// How deep loops may nest.
pub const MAX_LOOP_DEPTH: usize = 32;

/// Collects the parts of a [`Graph`].
#[derive(Clone, Debug, Default)]
pub struct GraphBuilder {
    buffers: Vec<BufferSpec>,
    kernels: Vec<Kernel>,
    kernels_by_digest: HashMap<u64, Vec<KernelId>>,
    functions: Vec<FunctionSpec>,
    doubts: BTreeSet<String>,
}

impl GraphBuilder {
    /// An empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a buffer.
    pub fn buffer(&mut self, buffer: BufferSpec) -> BufferId {
        self.buffers.push(buffer);
        BufferId(self.buffers.len() - 1)
    }

    /// Adds a kernel, unless an equal one is there already.
    pub fn kernel(&mut self, kernel: Kernel) -> KernelId {
        let similar = self.kernels_by_digest.entry(kernel.digest()).or_default();
        if let Some(&id) = similar.iter().find(|id| self.kernels[id.0] == kernel) {
            return id;
        }
        let id = KernelId(self.kernels.len());
        similar.push(id);
        self.kernels.push(kernel);
        id
    }

    /// Adds a function.
    pub fn function(&mut self, function: FunctionSpec) {
        self.functions.push(function);
    }

    /// Adds a note on something that is allowed but likely a mistake, for [`Graph::doubts`]. A
    /// repeated note is dropped.
    pub fn doubt(&mut self, text: String) {
        self.doubts.insert(text);
    }

    /// Checks the graph, and reports all its mistakes together.
    pub fn build(self) -> Result<Graph> {
        let problems = check::find_problems(&self.buffers, self.kernels.len(), &self.functions);
        Error::check(problems)?;
        let unrolled: Arc<[Unrolled]> = self.functions.iter().map(Unrolled::new).collect();
        let plans = unrolled.iter().map(Plan::derive).map(Arc::new).collect();
        let warnings = (self.functions.iter().zip(&*unrolled))
            .flat_map(|(function, unrolled)| find_warnings(&self.buffers, function, unrolled))
            .collect();
        Ok(Graph {
            buffers: self.buffers.into(),
            kernels: self.kernels.into(),
            functions: self.functions.into(),
            unrolled,
            plans,
            warnings,
            doubts: self.doubts.into_iter().collect(),
        })
    }
}

/// A checked graph, which belongs to no device and is cheap to clone.
///
/// The methods that take a function's name fail if there is no such function.
#[derive(Clone, Debug)]
pub struct Graph {
    buffers: Arc<[BufferSpec]>,
    kernels: Arc<[Kernel]>,
    functions: Arc<[FunctionSpec]>,
    unrolled: Arc<[Unrolled]>,
    plans: Vec<Arc<Plan>>,
    warnings: Arc<[Warning]>,
    doubts: Arc<[String]>,
}

impl Graph {
    /// The buffers.
    pub fn buffers(&self) -> &[BufferSpec] {
        &self.buffers
    }

    /// The kernels.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The functions.
    pub fn functions(&self) -> &[FunctionSpec] {
        &self.functions
    }

    /// What makes timings doubtful, for all functions.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// What its builder found allowed but likely to be a mistake.
    pub fn doubts(&self) -> &[String] {
        &self.doubts
    }

    /// Makes the warnings advise a manifest, for a user who has no way to make a buffer reset.
    #[doc(hidden)]
    pub fn advise_a_manifest(&mut self) {
        let warnings = Arc::make_mut(&mut self.warnings);
        warnings.iter_mut().for_each(Warning::advise_a_manifest);
    }

    /// The launches, clears and copies of one call, with those of a loop once for each trip.
    /// A launch's position among them is its dispatch's [`step`](halmark_hal::Dispatch::step).
    pub fn unrolled_steps(
        &self,
        function: &str,
    ) -> Result<impl ExactSizeIterator<Item = &Step> + use<'_>> {
        let nodes = &self.unrolled[self.find(function)?].nodes;
        Ok(nodes.iter().map(|node| &node.leaf.step))
    }

    /// The work of one call for each kernel name, in the order of their first launches.
    pub fn work(&self, function: &str) -> Result<Vec<KernelWork>> {
        let unrolled = &self.unrolled[self.find(function)?];
        Ok(total_work(&self.kernels, unrolled))
    }

    /// The plan by which `function` runs: the one derived from its buffers, until another is set.
    pub fn plan(&self, function: &str) -> Result<&Plan> {
        Ok(&self.plans[self.find(function)?])
    }

    /// Reports all the reasons why `function` cannot run by `plan`.
    pub fn check_plan(&self, function: &str, plan: &Plan) -> Result<()> {
        let unrolled = &self.unrolled[self.find(function)?];
        let problems = plan_check::find_problems(&self.buffers, function, unrolled, plan);
        Error::check(problems)
    }

    /// Makes `function` run by `plan`. If [`Graph::check_plan`] refuses it, nothing changes.
    pub fn set_plan(&mut self, function: &str, plan: Plan) -> Result<()> {
        self.check_plan(function, &plan)?;
        let index = self.find(function)?;
        self.plans[index] = Arc::new(plan);
        Ok(())
    }

    /// The unrolled form and the plan of the function at `index`.
    pub(crate) fn lowered(&self, index: usize) -> (&Unrolled, &Plan) {
        (&self.unrolled[index], &self.plans[index])
    }

    pub(crate) fn find(&self, function: &str) -> Result<usize> {
        let names = || self.functions.iter().map(FunctionSpec::name);
        names().position(|name| name == function).ok_or_else(|| {
            let known = names().collect::<Vec<_>>().join(", ");
            let message = format!("there is no function `{function}`; the graph has: {known}");
            Problem::new(ProblemKind::Unknown, message).into()
        })
    }
}
