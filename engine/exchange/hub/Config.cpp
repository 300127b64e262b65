#include "exchange/hub/Config.h"

#include "core/Files.h"
#include "core/Parsing.h"
#include "data/formats/Unicode.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <fnmatch.h>

#include <set>

namespace strata::hub {
namespace {

constexpr std::size_t maxArchitectureLength = 100;
constexpr double maxCount = 1e6;

/// Reads a list of names, or an object with a name for each number.
std::vector<std::string> namesByNumber(const JsonNode& labels)
{
    std::vector<std::string> names(labels.json().size());
    for (const auto& [key, name] : labels.json().items()) {
        const std::size_t number = parseNumber<std::size_t>(key).value_or(names.size());
        if (number >= names.size() || name.is_structured())
            labels.fail("Must give one name to each class, by its number from 0.");
        names[number] = name.is_string() ? name.get<std::string>() : name.dump();
    }
    return names;
}

} // namespace

JsonFile::JsonFile(const std::filesystem::path& folder, const std::string& name, const std::string& source)
    : m_json(std::make_shared<Json>(parseJson(readFile(folder / name, maxDescriptionBytes), source + "/" + name))),
      m_root(*m_json, source + "/" + name)
{
}

bool JsonFile::flag(const std::string& key, bool otherwise) const
{
    const std::optional<JsonNode> node = m_root.find(key);
    return node ? node->flag() : otherwise;
}

double JsonFile::positive(const std::string& key, double otherwise) const
{
    const std::optional<JsonNode> node = m_root.find(key);
    return node ? node->number({.low = 0, .excludesLow = true}) : otherwise;
}

int JsonFile::count(const std::string& key, int otherwise) const
{
    const std::optional<JsonNode> node = m_root.find(key);
    return node ? readCount(*node) : otherwise;
}

std::string JsonFile::text(const std::string& key, const std::string& otherwise) const
{
    const std::optional<JsonNode> node = m_root.find(key);
    return node ? node->text() : otherwise;
}

HubConfig::HubConfig(const std::filesystem::path& folder, const std::string& source)
    : JsonFile(folder, "config.json", source), m_architecture(text("architecture", text("model_type")))
{
    if (const auto classes = root().find("architectures"); classes && !isTimm() && !classes->items().empty())
        m_architecture = classes->items().front().text();
    if (const auto quantization = root().find("quantization_config"))
        refuse(*quantization);
}

bool HubConfig::is(const char* pattern) const
{
    const std::string name = data::printable(m_architecture);
    return name.size() <= maxArchitectureLength && ::fnmatch(pattern, name.c_str(), FNM_EXTMATCH) == 0;
}

JsonNode HubConfig::pretrained() const
{
    return root().find("pretrained_cfg").value_or(root()); // Early configs are flat.
}

std::optional<JsonNode> HubConfig::argument(const std::string& key) const
{
    const std::optional<JsonNode> arguments = root().find("model_args");
    return arguments ? arguments->find(key) : std::nullopt;
}

void HubConfig::allowArguments(const std::vector<std::string>& keys) const
{
    const std::optional<JsonNode> arguments = root().find("model_args");
    if (!arguments)
        return;
    std::set<std::string> allowed{"num_classes", "in_chans", "global_pool", "drop_rate", "drop_path_rate"};
    allowed.insert(keys.begin(), keys.end());
    for (const auto& [key, value] : arguments->json().items()) {
        if (const std::optional<JsonNode> given = arguments->find(key); given && !allowed.contains(key))
            refuse(*given);
    }
}

std::string HubConfig::pooling(const std::vector<std::string>& known) const
{
    const std::optional<JsonNode> given =
        argument("global_pool") ? argument("global_pool") : root().find("global_pool");
    if (given && std::ranges::count(known, given->text()) == 0)
        refuse(*given);
    return given ? given->text() : known.front();
}

std::string HubConfig::activation(const std::string& key, const std::string& otherwise) const
{
    static const std::map<std::string, std::string> types{
        {"gelu", "gelu"},           {"gelu_python", "gelu"},
        {"gelu_new", "gelu_tanh"},  {"gelu_pytorch_tanh", "gelu_tanh"},
        {"gelu_fast", "gelu_tanh"}, {"relu", "relu"},
        {"relu6", "relu6"},         {"leaky_relu", "leaky_relu"},
        {"silu", "silu"},           {"swish", "silu"},
        {"mish", "mish"},           {"tanh", "tanh"}};
    const auto found = types.find(text(key, otherwise));
    if (found == types.end())
        refuse(root().at(key));
    return found->second;
}

std::optional<int> HubConfig::classCount() const
{
    if (is("*Model"))
        return 0;
    if (const std::optional<JsonNode> labels = root().find("id2label"); labels && is("*ForImageClassification"))
        return static_cast<int>(labels->json().size());
    for (const std::optional<JsonNode>& stated : {argument("num_classes"), root().find("num_classes"),
                                                  pretrained().find("num_classes"), root().find("num_labels")}) {
        if (stated)
            return static_cast<int>(stated->integer({.low = 0, .high = maxCount}));
    }
    return is("*ForImageClassification") ? std::optional(2) : std::nullopt; // Transformers leaves its default out.
}

std::vector<std::string> HubConfig::classNames() const
{
    std::vector<std::string> names;
    for (const char* key : {"labels", "label_names", "id2label"}) {
        if (const std::optional<JsonNode> labels = root().find(key))
            names = namesByNumber(*labels);
    }
    if (std::ranges::all_of(names, [](const std::string& name) { return name.starts_with("LABEL_"); }))
        return {};
    // ImageNet has two classes named "crane".
    std::set<std::string> taken{""};
    for (std::size_t number = 0; number < names.size(); ++number) {
        std::string& name = names[number];
        name = data::composed(data::trimmed(data::printable(name)));
        while (!taken.insert(name).second)
            name += fmt::format("{}({})", name.empty() ? "" : " ", number);
    }
    return names;
}

void refuse(const JsonNode& setting)
{
    setting.fail(fmt::format("Strata cannot build the model with this setting. {}", wayThroughOnnx));
}

int readCount(const JsonNode& node)
{
    return static_cast<int>(node.integer({.low = 1, .high = maxCount}));
}

Shape readSize(const JsonNode& node)
{
    if (node.json().is_array()) {
        const std::vector<JsonNode> sides = node.items();
        if (sides.size() != 2)
            node.fail("Must be a height and a width.");
        return {readCount(sides[0]), readCount(sides[1])};
    }
    if (!node.json().is_object())
        return {readCount(node), readCount(node)};
    if (const std::optional<JsonNode> edge = node.find("shortest_edge"))
        return {readCount(*edge), readCount(*edge)};
    return {readCount(node.at("height")), readCount(node.at("width"))};
}

} // namespace strata::hub
