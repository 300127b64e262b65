#pragma once

#include <string>
#include <vector>

/// One table of cases that holds every operation of any backend against a plain one in double precision.
namespace strata {

class Backend;

/// Full adds the cases that take long.
enum class Coverage { SelfTest, Full };

struct Comparison {
    std::string operation;
    std::string variant;
    /// The largest difference in any array, as a share of that array's largest value.
    double error = 0;
    double tolerance = 0;
    /// Why it failed, or empty.
    std::string fault;
    /// Whether that is an error of the device, such as a lack of memory, rather than a wrong result.
    bool isError = false;
    /// The device's own library, if it left some of this case to slower kernels.
    std::string declinedBy;

    /// "update (adam)"
    std::string title() const;
    /// "passed", "passed without cuDNN", or "FAILED." and why.
    std::string outcome() const;
};

/// Each case runs twice, and must give the same bits. After an error of the device, no more are run.
/// A library that declines every convolution is a failure too, as the device would be right but very slow.
std::vector<Comparison> compareWithReference(Backend& backend, Coverage coverage);

} // namespace strata
