#include "model/Migration.h"

namespace strata {

std::vector<std::string> format1Defaults()
{
    return {
        "data.conventions=1",
        "training.conventions=1",
        "training.recalibrate=false",
    };
}

} // namespace strata
