#pragma once

#include <string>
#include <string_view>

namespace strata {

/// What convolutions and products compute in. Weights and sums are always fp32.
enum class Precision { Fp32, Mixed, Tf32 };

struct BackendOptions {
    /// 0 takes every core.
    int threads = 0;
    /// A wish. Backend::precision() says what the device made of it.
    Precision precision = Precision::Fp32;
    /// An earlier Backend::kernels(), to choose the same again where this machine can.
    std::string kernels;
    /// For tests: a build of the CPU backend that lacks bf16's instructions does their arithmetic in software.
    bool emulatesBf16 = false;
};

/// How many convolutions a device's own library has been offered so far, and how many it has left to slower kernels.
struct LibraryUse {
    std::string_view library;
    std::int64_t offered = 0;
    std::int64_t declined = 0;
};

} // namespace strata
