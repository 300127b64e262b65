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

    /// "update (adam)"
    std::string title() const;
};

/// Each case runs twice, and must give the same bits. After an error of the device, no more are run.
std::vector<Comparison> compareWithReference(Backend& backend, Coverage coverage);

} // namespace strata
