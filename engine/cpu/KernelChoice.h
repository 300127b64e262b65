#pragma once

#include "compute/BackendOptions.h"

namespace strata::cpu {

struct KernelChoice {
    /// For Backend::kernels().
    std::string name;
    Precision precision = Precision::Fp32;
    /// Whether bf16 has AMX's matrix units, which outrun any saving of multiplications in fp32.
    bool hasMatrixUnits = false;
};

/// Holds oneDNN to the instructions that `options.kernels` names, or else to those of this `build` of the backend.
/// oneDNN takes such a limit only once in a process, before its first use. The result says what holds.
KernelChoice chooseKernels(std::string_view build, const BackendOptions& options);

} // namespace strata::cpu
