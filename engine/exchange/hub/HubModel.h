#pragma once

#include "exchange/ImportedModel.h"
#include "exchange/hub/Family.h"
#include "exchange/hub/Preprocessing.h"
#include "exchange/hub/download/Repository.h"

namespace strata {

/// Whether it starts with "hf:", or names a folder.
bool isHubModel(const std::string& source);

/// Whether a download of "hf:OWNER/NAME" has ever been finished here. It asks nothing of the hub.
bool isInHubCache(const std::string& source);

/// A pretrained model on the Hugging Face hub, or in a folder of the hub's layout. It is opened first, which is quick
/// and tells what the user is to agree to, and then read. Both throw InputError for a model that cannot be used, and
/// HubUnreachable for one that cannot be had just now.
class HubModel {
public:
    /// `source` is "hf:OWNER/NAME" or a folder. Fetches the model's description and checks it, but fetches no weights.
    explicit HubModel(const std::string& source, const Progress& progress = {});

    /// It is the hub's short name, such as "apache-2.0", and empty if the model states none.
    const std::string& licence() const { return m_licence; }
    /// It counts what read() has yet to download.
    std::int64_t missingBytes() const;
    /// It is the input of the model's own preprocessing.
    const Shape& input() const { return m_preprocessing.input; }

    /// Downloads and verifies the weights, and builds the model for inputs of that shape. A download that `progress`
    /// cancels goes on later from where it stopped.
    ImportedModel read(const Shape& shape, const Progress& progress = {}) const;

private:
    std::optional<hub::HubFile> find(const std::string& name, const Progress& progress) const;
    bool obtain(const std::string& name, const Progress& progress) const;
    hub::HubConfig readConfig(const Progress& progress) const;
    std::vector<hub::HubFile> findWeights(const Progress& progress) const;
    [[noreturn]] void failWithout(const std::string& name, const std::string& advice = {}) const;
    void describe(ImportedModel& imported) const;

    std::string m_source;
    std::optional<hub::HubRepository> m_repository;
    std::filesystem::path m_folder;
    hub::HubConfig m_config;
    hub::Blueprint m_blueprint;
    hub::Preprocessing m_preprocessing;
    std::vector<std::string> m_classes;
    std::string m_licence;
    std::vector<hub::HubFile> m_weights;
};

} // namespace strata
