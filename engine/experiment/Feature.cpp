#include "experiment/Feature.h"

namespace strata {

std::int64_t encodedWidth(const std::vector<Feature>& features)
{
    std::int64_t width = 0;
    for (const Feature& feature : features)
        width += feature.width();
    return width;
}

std::vector<std::string> inputNames(const std::vector<Feature>& features)
{
    std::vector<std::string> names;
    for (const Feature& feature : features) {
        for (const std::string& category : feature.categories.value_or(std::vector<std::string>{}))
            names.push_back(feature.column + ": " + category);
        names.push_back(feature.categories ? feature.column + ": other" : feature.column);
        if (feature.flagsGaps)
            names.push_back(feature.column + " is missing");
    }
    return names;
}

} // namespace strata
