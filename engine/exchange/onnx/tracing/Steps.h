#pragma once

#include "core/Tensors.h"
#include "settings/Settings.h"

#include <optional>

namespace strata::onnx {

/// A layer, in a graph that is not yet a stack.
struct Step {
    /// The layer's type, "input", or for a step without settings its operator.
    std::string kind;
    /// None for an operator that Strata takes only as part of something else.
    std::optional<Settings> settings;
    /// By role: "weight".
    Tensors tensors;
    /// The file's name for its weight, if it has one.
    std::string origin;
    /// Its node, for messages.
    std::string place;
    std::vector<int> inputs;
    /// The last step that every path to this one goes through: its input, or where its branches part.
    int fork = 0;
    Shape output;
};

/// Steps are numbered as they are added, from the model's input at 0. One that the output does not need is ignored
/// later, so a pattern is recognised by adding the layer that it stands for. All throw InputError with the cause.
class Steps {
public:
    explicit Steps(const Shape& input);

    Step& operator[](int step) { return m_steps[step]; }
    /// Sets Step::place for those that follow.
    void setPlace(std::string place) { m_place = std::move(place); }

    /// Checks the settings and the tensors' shapes.
    int add(int input, const Settings& settings, Tensors tensors = {}, std::string origin = {});
    int addPartial(int input, const std::string& op);
    /// `merge` is a choice of the "branches" layer.
    int addMerge(const std::string& merge, const std::vector<int>& inputs);

private:
    int append(Step step);
    int lastCommon(int one, int other) const;
    int addNested(const std::string& merge, const std::vector<int>& inputs);

    std::vector<Step> m_steps;
    std::string m_place;
    std::map<std::vector<int>, int> m_concatenations;
};

Settings settingsOf(std::string_view layerType);

/// The number that was most likely typed for one that a file has rounded to single precision: 1e-5 for 9.99999975e-6.
double asTyped(double single);

} // namespace strata::onnx
