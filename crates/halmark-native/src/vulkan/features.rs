//! The optional features that kernels may need, and the SPIR-V capabilities that each allows.

use ash::vk;
use std::ffi::{CStr, c_void};

const BFLOAT16_EXTENSION: &CStr = c"VK_KHR_shader_bfloat16";

/// A feature that is on.
pub(super) struct Capability {
    pub(super) name: &'static str,
    numbers: &'static [u32],
}

/// `VkPhysicalDeviceShaderBfloat16FeaturesKHR`, which is newer than `ash`.
#[repr(C)]
struct Bfloat16 {
    kind: vk::StructureType,
    next: *mut c_void,
    has_type: vk::Bool32,
    has_dot_product: vk::Bool32,
    has_matrix: vk::Bool32,
}

impl Default for Bfloat16 {
    fn default() -> Self {
        Self {
            kind: vk::StructureType::from_raw(1_000_141_000),
            next: std::ptr::null_mut(),
            has_type: 0,
            has_dot_product: 0,
            has_matrix: 0,
        }
    }
}

// SAFETY: It has the layout of a structure that extends this one.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Bfloat16 {}

#[derive(Default)]
pub(super) struct Features<'a> {
    pub(super) core: vk::PhysicalDeviceFeatures,
    v11: vk::PhysicalDeviceVulkan11Features<'a>,
    v12: vk::PhysicalDeviceVulkan12Features<'a>,
    pub(super) v13: vk::PhysicalDeviceVulkan13Features<'a>,
    matrix: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'a>,
    atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'a>,
    bfloat16: Bfloat16,
}

/// The extensions to enable if the device has them. The first three are in the order of the
/// structures in `chain`. Vulkan requires the last to be enabled wherever it is offered.
pub(super) const EXTENSIONS: [&CStr; 4] = [
    ash::khr::cooperative_matrix::NAME,
    ash::ext::shader_atomic_float::NAME,
    BFLOAT16_EXTENSION,
    ash::khr::portability_subset::NAME,
];

macro_rules! features {
    ($($part:ident.$field:ident $(=> $name:literal $numbers:tt)?,)+) => {
        /// Capabilities that need a feature, with its name.
        const KNOWN: &[(&str, &[u32])] = &[$($(($name, &$numbers),)?)+];

        impl Features<'_> {
            /// Those of these features that kernels can use. Any other might cost time.
            pub(super) fn useful(&self) -> (Self, Vec<Capability>) {
                let (mut useful, mut capabilities) = (Self::default(), Vec::new());
                $(
                    useful.$part.$field = self.$part.$field;
                    $(if self.$part.$field != 0 {
                        capabilities.push(Capability { name: $name, numbers: &$numbers });
                    })?
                )+
                (useful, capabilities)
            }
        }
    };
}

features! {
    core.shader_float64 => "shader-f64" [10],
    core.shader_int16 => "shader-i16" [22],
    core.shader_int64 => "shader-int64" [11],
    v11.storage_buffer16_bit_access => "storage-16bit" [4433],
    v11.uniform_and_storage_buffer16_bit_access => "uniform-16bit" [4434],
    v11.storage_push_constant16 => "push-constant-16bit" [4435],
    v11.variable_pointers_storage_buffer => "storage-variable-pointers" [4441],
    v11.variable_pointers => "variable-pointers" [4442],
    v12.shader_buffer_int64_atomics => "shader-int64-atomic" [12],
    v12.shader_float16 => "shader-f16" [9],
    v12.shader_int8 => "shader-i8" [39],
    v12.storage_buffer8_bit_access => "storage-8bit" [4448],
    v12.uniform_and_storage_buffer8_bit_access => "uniform-8bit" [4449],
    v12.storage_push_constant8 => "push-constant-8bit" [4450],
    v12.vulkan_memory_model => "vulkan-memory-model" [5345],
    v12.vulkan_memory_model_device_scope => "vulkan-memory-model-device-scope" [5346],
    v12.scalar_block_layout,
    v12.shader_subgroup_extended_types,
    v13.shader_integer_dot_product => "integer-dot-product" [6016, 6017, 6018, 6019],
    v13.subgroup_size_control,
    v13.maintenance4,
    matrix.cooperative_matrix => "cooperative-matrix" [6022],
    atomics.shader_buffer_float32_atomic_add => "shader-float32-atomic" [6033],
    bfloat16.has_type => "shader-bf16" [5116],
    bfloat16.has_dot_product => "bf16-dot-product" [5117],
    bfloat16.has_matrix => "bf16-cooperative-matrix" [5118],
}

impl Features<'_> {
    /// The structures of Vulkan 1.3 and of `extensions`, linked.
    pub(super) fn chain(&mut self, extensions: &[&CStr]) -> vk::PhysicalDeviceFeatures2<'_> {
        let chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
        let mut chain = chain
            .push_next(&mut self.v11)
            .push_next(&mut self.v12)
            .push_next(&mut self.v13);
        let optional: [&mut dyn vk::ExtendsPhysicalDeviceFeatures2; 3] =
            [&mut self.matrix, &mut self.atomics, &mut self.bfloat16];
        for (structure, extension) in optional.into_iter().zip(EXTENSIONS) {
            if extensions.contains(&extension) {
                chain = chain.push_next(structure);
            }
        }
        chain
    }
}

/// What a device lacks for the capability `number`, if anything.
pub(super) fn lack(
    number: u32,
    has: &[Capability],
    subgroups: vk::SubgroupFeatureFlags,
) -> Option<&'static str> {
    match number {
        // Every device has Matrix and Shader.
        0 | 1 => None,
        // The subgroup capabilities are numbered in the order of Vulkan's flags for them.
        61..=68 => {
            (subgroups.as_raw() & 1 << (number - 61) == 0).then_some("a kind of subgroup operation")
        }
        _ if has.iter().any(|it| it.numbers.contains(&number)) => None,
        _ => Some(
            KNOWN
                .iter()
                .find(|it| it.1.contains(&number))
                .map_or("unknown", |it| it.0),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_kernels_use_is_turned_on_and_a_lack_is_named() {
        let mut all = Features::default();
        (
            all.core.robust_buffer_access,
            all.v12.storage_buffer8_bit_access,
        ) = (1, 1);
        let (useful, has) = all.useful();
        assert_eq!(
            (
                useful.core.robust_buffer_access,
                useful.v12.storage_buffer8_bit_access
            ),
            (0, 1)
        );
        let lacks = [4448, 6022, 63, 65, 9999]
            .map(|it| lack(it, &has, vk::SubgroupFeatureFlags::ARITHMETIC));
        assert_eq!(
            lacks,
            [
                None,
                Some("cooperative-matrix"),
                None,
                Some("a kind of subgroup operation"),
                Some("unknown")
            ]
        );
    }
}
