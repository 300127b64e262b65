#pragma once

#include "core/Tensors.h"
#include "exchange/onnx/tracing/View.h"
#include "settings/Settings.h"

#include <deque>

namespace strata::onnx {

/// The path of a PyTorch module, such as {"layer1", "0", "conv1"}.
using ModulePath = std::vector<std::string>;

/// A layer, in a graph that is not yet a stack.
struct Step {
    /// The layer's type, or "input".
    std::string kind;
    /// The input has none. Links are not set, as `inputs` has them.
    std::optional<Settings> settings;
    /// By role: "weight".
    Tensors tensors;
    /// The file's name for its weight, if it has one.
    std::string origin;
    /// It is empty where the file does not tell.
    ModulePath module;
    std::vector<int> inputs;
    /// The last step that every path to this one goes through: its input, or where its branches part.
    int fork = 0;
    Shape output;
    Window window;
    /// It, or a step before it, has tensors that train.
    bool hasLearned = false;
    /// Of a matmul, the two values as the file has them. Of an expand, the value before and after.
    std::vector<Flow> operands;

    int input() const { return inputs.front(); }
    bool merges(std::string_view mode) const { return kind == "merge" && settings->text("mode") == mode; }
};

/// Steps are numbered as they are added, from the model's input at 0. One that the output does not need is ignored
/// later, so a pattern is recognised by adding the layer that it stands for. All throw InputError with the cause.
class Steps {
public:
    explicit Steps(const Shape& input);

    Step& operator[](int step) { return m_steps[step]; }
    const Shape& shapeOf(const Flow& x) const { return m_steps[x.step].output; }
    int channelsOf(const Flow& x) const { return shapeOf(x).back(); }
    /// The steps that follow come from this node.
    void enter(const Node& node);

    /// Checks the settings and the tensors' shapes. A layer without tensors that is there already is not added again.
    int add(const std::vector<int>& inputs, const Settings& settings, Tensors tensors = {}, std::string origin = {});
    /// Gives a step the file's name for its weight, and with that its module if the node has not told it.
    void setOrigin(int step, std::string origin);
    /// `mode` and `axis` are those of the "merge" layer.
    int addMerge(const std::string& mode, const std::vector<int>& inputs, int axis = -1);
    /// Adds a layer that leaves the view as it is.
    Flow through(Flow x, const Settings& settings, Tensors tensors = {}, std::string origin = {});

    /// How often each step up to `last` is read on the way there. The output reads `last` itself.
    std::vector<int> readsOnTheWayTo(int last) const;

private:
    int lastCommon(int one, int other) const;
    int addNested(const Settings& merge, const std::vector<int>& inputs);

    std::deque<Step> m_steps;
    ModulePath m_module;
    /// The steps without tensors, by their inputs.
    std::multimap<std::vector<int>, int> m_plainSteps;
    /// By axis and inputs.
    std::map<std::pair<int, std::vector<int>>, int> m_concatenations;
};

Settings settingsOf(std::string_view layerType);

/// The number that was most likely typed for one that a file has rounded to single precision: 1e-5 for 9.99999975e-6.
double asTyped(double single);

Tensor filledTensor(const Shape& shape, float value);
bool isAll(const Tensor& tensor, float value);

ModulePath commonStart(const ModulePath& one, const ModulePath& other);

} // namespace strata::onnx
