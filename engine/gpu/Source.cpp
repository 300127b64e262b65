#include "gpu/Source.h"

#include "compute/Operations.h"
#include "core/Random.h"

#include <fmt/core.h>

// The assembler reads the files, along the include path, so that a build needs no tool but the compiler.
asm(R"(
    .pushsection .rodata
    .hidden strataKernelFiles
    .globl strataKernelFiles
strataKernelFiles:
    .incbin "gpu/kernels/Shared.inc"
    .incbin "gpu/kernels/Prelude.cl"
    .incbin "gpu/kernels/Arithmetic.cl"
    .incbin "gpu/kernels/Activations.cl"
    .incbin "gpu/kernels/Normalisation.cl"
    .incbin "gpu/kernels/Sums.cl"
    .incbin "gpu/kernels/Windows.cl"
    .incbin "gpu/kernels/Attention.cl"
    .incbin "gpu/kernels/Losses.cl"
    .byte 0
    .popsection
)");
extern "C" const char strataKernelFiles[];

namespace strata::gpu {
namespace {

/// Those of compute/Operations.h that kernels go by.
std::string constants()
{
    using enum Activation::Kind;
    std::string text;
    const auto define = [&](std::string_view name, auto value) {
        text += fmt::format("enum {{ {} = {} }};\n", name, static_cast<int>(value));
    };
    define("Relu", Relu);
    define("Relu6", Relu6);
    define("LeakyRelu", LeakyRelu);
    define("Sigmoid", Sigmoid);
    define("HardSigmoid", HardSigmoid);
    define("Tanh", Tanh);
    define("Gelu", Gelu);
    define("Silu", Silu);
    define("Elu", Elu);
    define("Softplus", Softplus);
    define("Mish", Mish);
    define("GeluTanh", GeluTanh);
    define("Erf", Erf);
    define("Exp", Exp);
    define("Abs", Abs);
    define("Power", Power);
    define("Mean", Mean);
    define("InverseDeviation", InverseDeviation);
    define("Factor", Factor);
    define("Shift", Shift);
    define("LabelHeader", ctcLabelHeader);
    return text;
}

} // namespace

const std::string& kernelSource()
{
    static const std::string source = constants() + strataKernelFiles;
    return source;
}

std::string kernelVersion()
{
    return fmt::format("kernels {:08x}", stableHash(kernelSource()) >> 32);
}

} // namespace strata::gpu
