#include "exchange/hub/HubModel.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "exchange/hub/Assembly.h"

#include <nlohmann/json.hpp>

namespace strata {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view hubScheme = "hf:";
constexpr const char* shardIndex = "model.safetensors.index.json";
/// The rate for training from scratch would soon undo what the weights have learned.
constexpr double fineTuningRate = 1e-4;

std::optional<hub::HubRepository> repositoryOf(std::string_view source, const Progress& progress)
{
    if (!source.starts_with(hubScheme))
        return {};
    return hub::HubRepository(source.substr(hubScheme.size()), progress);
}

/// A model card starts with YAML between two lines of "---".
std::string licenceInCard(std::string_view card)
{
    std::map<std::string_view, std::string> values;
    if (withoutBlanks(takeUntil(card, '\n')) != "---")
        return {};
    for (std::string_view key; !card.empty() && !card.starts_with("---");) {
        std::string_view line = takeUntil(card, '\n');
        if (withoutBlanks(line).starts_with("- "))
            line = withoutBlanks(line).substr(2);
        else
            key = takeUntil(line, ':');
        if (values[key].empty())
            values[key] = withoutBlanks(takeUntil(line, '#'));
    }
    const bool isOwn = values["license"] == "other" && !values["license_name"].empty();
    std::string licence = values[isOwn ? "license_name" : "license"];
    std::erase_if(licence, [](char c) { return c == '"' || c == '\'' || c == '[' || c == ']'; });
    return licence;
}

std::set<std::string> shardsIn(const hub::JsonFile& index)
{
    const JsonNode map = index.root().at("weight_map");
    std::set<std::string> shards;
    for (const Json& shard : map.json()) {
        const std::string name = shard.is_string() ? shard.get<std::string>() : "";
        if (!hub::isPlainName(name) || !name.ends_with(".safetensors"))
            map.fail(fmt::format("{} is not the name of a safetensors file in the same folder.", data::inQuotes(name)));
        shards.insert(name);
    }
    return shards;
}

} // namespace

bool isHubModel(const std::string& source)
{
    std::error_code absent;
    return source.starts_with(hubScheme) || fs::is_directory(source, absent);
}

bool isInHubCache(const std::string& source)
{
    return source.starts_with(hubScheme) && hub::HubRepository::isCached(source.substr(hubScheme.size()));
}

HubModel::HubModel(const std::string& source, const Progress& progress)
    : m_source(source.substr(0, source.find_last_not_of('/') + 1)),
      m_repository(repositoryOf(m_source, progress)),
      m_folder(m_repository ? m_repository->folder() : fs::path(source)),
      m_config(readConfig(progress)),
      m_blueprint(hub::blueprintOf(m_config)),
      m_classes(m_config.classNames())
{
    std::optional<hub::JsonFile> processor;
    if (!m_config.isTimm() && obtain("preprocessor_config.json", progress))
        processor.emplace(m_folder, "preprocessor_config.json", m_source);
    m_preprocessing = hub::preprocessingOf(m_config, processor);
    m_weights = findWeights(progress);

    if (obtain("README.md", progress))
        m_licence = licenceInCard(readFile(m_folder / "README.md", hub::maxDescriptionBytes));
    if (const auto stated = m_config.pretrained().find("license"); stated && m_licence.empty())
        m_licence = stated->text();
    m_licence = data::printable(m_licence.substr(0, 100));
}

std::int64_t HubModel::missingBytes() const
{
    double bytes = 0; // The sizes are the server's word, and their sum must not overflow.
    for (const hub::HubFile& file : m_weights)
        bytes += m_repository ? static_cast<double>(m_repository->missingBytes(file)) : 0;
    return static_cast<std::int64_t>(std::min(bytes, 1e18));
}

ImportedModel HubModel::read(const Shape& shape, const Progress& progress) const
{
    if (shape.size() != 3 || shape.back() != input().back())
        throw InputError("{} takes an input of [H, W, {}], not {}. Pictures get that many channels as they are read.",
                         m_source, input().back(), formatShape(shape));
    std::vector<fs::path> files;
    files.reserve(m_weights.size());
    for (const hub::HubFile& file : m_weights) {
        if (m_repository)
            m_repository->fetch(file, progress);
        files.push_back(m_folder / file.name);
    }
    if (m_repository)
        m_repository->keep();

    hub::StoredWeights stored(files, m_source);
    ImportedModel imported = hub::assembled(m_blueprint, stored, shape, m_config.classCount(), progress);
    describe(imported);
    return imported;
}

std::optional<hub::HubFile> HubModel::find(const std::string& name, const Progress& progress) const
{
    if (m_repository)
        return m_repository->find(name, progress);
    const hub::HubFile file{.name = name, .bytes = hub::bytesAt(m_folder / name)};
    return file.bytes < 0 ? std::nullopt : std::optional(file);
}

/// Brings one of the small files into the folder, if the model has it.
bool HubModel::obtain(const std::string& name, const Progress& progress) const
{
    const std::optional<hub::HubFile> file = find(name, progress);
    if (file && file->bytes > hub::maxDescriptionBytes)
        throw InputError("{}/{} is larger than {}, the limit for such a file.", m_source, name,
                         formatBytes(hub::maxDescriptionBytes));
    if (file && m_repository)
        m_repository->fetch(*file, progress);
    return file.has_value();
}

hub::HubConfig HubModel::readConfig(const Progress& progress) const
{
    if (!obtain("config.json", progress))
        failWithout("config.json", " A folder in the hub's layout has that and model.safetensors.");
    return {m_folder, m_source};
}

std::vector<hub::HubFile> HubModel::findWeights(const Progress& progress) const
{
    if (const std::optional<hub::HubFile> whole = find("model.safetensors", progress))
        return {*whole};
    if (!obtain(shardIndex, progress)) {
        failWithout(
            "model.safetensors",
            " Strata never reads a pickle, such as pytorch_model.bin, since one can run any code. Save the model "
            "again as safetensors, with save_pretrained() or timm's save_for_hf(), and import that folder.");
    }
    std::vector<hub::HubFile> shards;
    for (const std::string& name : shardsIn({m_folder, shardIndex, m_source})) {
        const std::optional<hub::HubFile> shard = find(name, progress);
        if (!shard)
            failWithout(name, " Its index names that file.");
        shards.push_back(*shard);
    }
    return shards;
}

void HubModel::failWithout(const std::string& name, const std::string& advice) const
{
    if (m_repository && !m_repository->whyOffline().empty())
        m_repository->failUncached(m_repository->whyOffline());
    throw InputError("{} has no {}.{}", m_source, name, advice);
}

/// Fills in all but the model and its weights.
void HubModel::describe(ImportedModel& imported) const
{
    Experiment& experiment = imported.experiment;
    const std::string licensed = m_licence.empty() ? "It states no licence." : "Its licence is " + m_licence + ".";
    experiment.name =
        data::printable((m_repository ? fs::path(m_source) : fs::canonical(m_folder)).filename().string());
    experiment.description =
        m_repository ? fmt::format("From {}, at commit {:.12}. {}", m_source, m_repository->commit(), licensed)
                     : fmt::format("A pretrained {}. {}", m_config.architecture(), licensed);
    experiment.data = m_preprocessing.data;
    experiment.training.settings.set("epochs", startingEpochs);
    experiment.training.learningRate.set("value", fineTuningRate);

    std::vector<std::string>& notes = imported.notes;
    notes = m_preprocessing.notes;
    if (m_repository && !m_repository->whyOffline().empty())
        notes.push_back(fmt::format("It comes from the cache, as {}.", m_repository->whyOffline()));
    const Layer& last = experiment.model.layers.back();
    if (last.name != "scores") {
        notes.emplace_back("It has no head, and ends at its pooled features. To train it, add a dense layer.");
        return;
    }
    const std::string problem = m_config.text("problem_type");
    if (problem == "regression" || problem == "multi_label_classification")
        experiment.training.settings.set("loss", std::string(problem == "regression" ? "mse" : "binary_cross_entropy"));
    if (problem != "regression" && std::ssize(m_classes) == last.settings.integer("units"))
        experiment.data.classes = m_classes;
    notes.push_back(fmt::format(R"(To train it on other classes, set the units of "scores"{}.)",
                                experiment.data.classes.empty() ? "" : " and remove data.classes"));
}

} // namespace strata
