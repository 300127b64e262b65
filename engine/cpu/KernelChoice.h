#pragma once

#include "compute/BackendOptions.h"
#include "compute/Operations.h"

namespace strata::cpu {

struct KernelChoice {
    /// For Backend::kernels().
    std::string name;
    Precision precision = Precision::Fp32;
    /// Whether bf16 has AMX's matrix units, which outrun any saving of multiplications in fp32.
    bool hasMatrixUnits = false;
    /// Whether oneDNN may use it.
    bool hasAvx512 = false;
    /// Whether oneDNN shares out fp32 products and weight gradients, as it did for runs of format 1. They keep their
    /// bits that way, but its threads spin for each other, which is slow on a busy machine.
    bool oneDnnCutsSums = false;
};

/// Holds oneDNN to the instructions that `options.kernels` names, or else to those of this `build` of the backend.
/// oneDNN takes such a limit only once in a process, before its first use. The result says what holds.
KernelChoice chooseKernels(std::string_view build, const BackendOptions& options);

/// False sends the gradient to addWeightGradient(). `rounded` is whether the convolution's factors are in bf16.
bool leavesWeightGradientToOneDnn(const KernelChoice& choice, const Convolution& shape, bool rounded);

} // namespace strata::cpu
