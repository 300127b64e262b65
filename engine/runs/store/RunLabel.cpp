#include "runs/store/RunLabel.h"

#include "core/Files.h"
#include "settings/Json.h"

#include <nlohmann/json.hpp>

namespace strata {
namespace {

constexpr int labelFormat = 1;
constexpr std::int64_t maxLabelBytes = 1 << 20;

} // namespace

RunLabel readRunLabel(const std::filesystem::path& run)
{
    const std::filesystem::path file = run / runLabelFile;
    if (std::error_code unreadable; !std::filesystem::exists(file, unreadable))
        return {};
    const Json json = parseJson(readFile(file, maxLabelBytes), file.string());
    const JsonNode root(json, file.string());
    root.requireFormat(labelFormat);
    return {.name = root.at("name").text(), .note = root.at("note").text()};
}

void writeRunLabel(const std::filesystem::path& run, const RunLabel& label)
{
    const Json json{{"format", labelFormat}, {"name", label.name}, {"note", label.note}};
    writeFileAtomically(run / runLabelFile, json.dump(2) + '\n');
}

} // namespace strata
