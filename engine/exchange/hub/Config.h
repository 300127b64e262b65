#pragma once

#include "settings/Json.h"

#include <filesystem>
#include <memory>

namespace strata::hub {

/// It is the limit for each of a model's files but its weights. A config with 21,000 class names has under 2 MiB.
constexpr std::int64_t maxDescriptionBytes = 4 << 20;

/// It ends each message that refuses a model which the libraries would run.
constexpr const char* wayThroughOnnx = "Export the model to ONNX, with torch.onnx.export(), and import that file.";

/// One of a model's JSON files. A setting that is absent or null takes the default that is given.
class JsonFile {
public:
    /// Messages call the folder `source`.
    JsonFile(const std::filesystem::path& folder, const std::string& name, const std::string& source);

    const JsonNode& root() const { return m_root; }
    bool flag(const std::string& key, bool otherwise) const;
    double positive(const std::string& key, double otherwise) const;
    int count(const std::string& key, int otherwise) const;
    std::string text(const std::string& key, const std::string& otherwise = {}) const;

private:
    std::shared_ptr<const Json> m_json;
    JsonNode m_root;
};

/// The config.json of a model from timm or from Transformers.
class HubConfig : public JsonFile {
public:
    HubConfig(const std::filesystem::path& folder, const std::string& source);

    bool isTimm() const { return root().find("architecture").has_value(); }
    /// It is timm's name for the model, or Transformers' class.
    const std::string& architecture() const { return m_architecture; }
    /// Matches the architecture, as the shell matches a file's name: "?(tf_)efficientnet_b[0-8]".
    bool is(const char* pattern) const;

    /// It holds timm's preprocessing.
    JsonNode pretrained() const;
    /// Finds one of the arguments with which timm makes the model.
    std::optional<JsonNode> argument(const std::string& key) const;
    /// Refuses any argument but these and the common ones, as another may change what the model computes.
    void allowArguments(const std::vector<std::string>& keys) const;
    /// Gives timm's way of pooling. Refuses any but these, of which the first is the default.
    std::string pooling(const std::vector<std::string>& known) const;

    /// Gives the type of layer for one of Transformers' activations.
    std::string activation(const std::string& key, const std::string& otherwise) const;

    /// It is 0 for a model with no head, and none if the config does not say.
    std::optional<int> classCount() const;
    /// Gives one for each output, and no two alike. It is empty if the classes have only numbers.
    std::vector<std::string> classNames() const;

private:
    std::string m_architecture;
};

/// Fails at that setting, with the way through ONNX.
[[noreturn]] void refuse(const JsonNode& setting);

int readCount(const JsonNode& node);
/// Reads a number, a pair, or an object with "height" and "width" or "shortest_edge", as {height, width}.
Shape readSize(const JsonNode& node);

} // namespace strata::hub
