#pragma once

#include "compute/Backend.h"
#include "compute/Conformance.h"
#include "core/Random.h"

#include <functional>
#include <vector>

namespace strata::conformance {

/// The arrays of one case on one backend, the same on each. Every one lies between margins, and is compared whole,
/// so a write to an input or past an end shows too.
class Arrays {
public:
    static constexpr int margin = 16;

    explicit Arrays(Backend& backend) : m_backend(&backend) {}

    View of(std::vector<float> values);
    View uniform(std::int64_t count, double low = -1, double high = 1);
    /// From 0 to below `end`.
    View whole(std::int64_t count, int end);
    /// NaN, which shows if it is read or left.
    View output(std::int64_t count);
    /// For values whose meaning is the backend's own.
    View unchecked(std::int64_t count);

    std::vector<std::vector<float>> download() const;

private:
    Backend* m_backend;
    Random m_random{1, Purpose::Synthesis};
    std::vector<std::unique_ptr<Buffer>> m_compared;
    std::vector<std::unique_ptr<Buffer>> m_unchecked;
};

/// What bounds a case's error.
enum class Rounding { Fp32, Products, Logarithms };

struct Case {
    std::string operation;
    std::string variant;
    std::function<void(Backend&, Arrays&)> run;
    Rounding rounding = Rounding::Fp32;
};

std::vector<Case> cases(Coverage coverage);

} // namespace strata::conformance
