#pragma once

#include "core/Random.h"
#include "exchange/onnx/Import.h"
#include "support/Support.h"

#include <fstream>

namespace strata::test {

/// What readOnnx() says of a file named "bytes.onnx". Any other exception than an InputError fails the test.
inline std::string errorForBytes(const Scratch& scratch, const std::string& bytes)
{
    const std::filesystem::path file = scratch / "bytes.onnx";
    std::filesystem::remove(file); // Overwriting would wait for the disk, thousands of times.
    std::ofstream(file, std::ios::binary) << bytes;
    return inputErrorOf([&] { readOnnx(file); });
}

/// Reads copies with a few bytes changed, and gives the share of them that is refused by name.
inline double refusedWhenDamaged(const Scratch& scratch, const std::string& bytes)
{
    const int rounds = std::max(150, qEnvironmentVariableIntValue("STRATA_FUZZ_ROUNDS"));
    int refused = 0;
    for (int round = 0; round < rounds; ++round) {
        Random random(round, Purpose::Synthesis);
        std::string damaged = bytes;
        for (int change = random.between(1, 3); change > 0; --change)
            damaged[random.below(bytes.size())] = static_cast<char>(random.below(random.chance(0.5) ? 8 : 256));
        refused += errorForBytes(scratch, damaged).find("bytes.onnx") != std::string::npos ? 1 : 0;
    }
    return 1.0 * refused / rounds;
}

} // namespace strata::test
