#include "diff/ListingReaders.h"
#include "diff/Pattern.h"

#include <algorithm>
#include <array>
#include <set>

namespace strata::listing {
namespace {

struct Variable {
    /// Without ":0".
    std::string name;
    Shape shape;
    const char* format = nullptr;
};

/// None for a line that is about something else.
std::optional<Variable> variableIn(const Line& line)
{
    struct Form {
        const char* format;
        Pattern pattern;
        bool shapeFirst = false;
    };
    constexpr auto tensorLayer = "TensorLayer listing";
    constexpr auto tensorFlow = "TensorFlow variable list";
    static const std::array<Form, 6> forms = {{
        {tensorLayer, Pattern(R"(\bparam +\d+: +\(([^)]*)\).* (\S+):\d+$)"), true},
        {tensorLayer, Pattern(R"(\bparam +\d+: +(\S+):\d+ +\(([^)]*)\))")},
        {tensorFlow, Pattern(R"(^<tf\.Variable '([^']+):\d+' shape=\(([^)]*)\))")},
        // slim's analyze_vars(), tf.train.list_variables(), and a loop that prints each name and shape.
        {tensorFlow, Pattern(R"(^(\S+):\d+ \([a-z]\w* ?([\dx]*)\) \[)")},
        {tensorFlow, Pattern(R"(^\('([^':]+)(?::\d+)?', (?:TensorShape\()?[\[(]([\d, ]*)[\])])")},
        {tensorFlow, Pattern(R"(^(\S+):\d+,? +[\[(]([\d, ]*)[\])])")},
    }};
    static const Pattern layerOutput(R"(\blayer +\d+:)");
    static const Pattern variableLike(R"(\bparam +\d+:|tf\.Variable '|^\S*[A-Za-z]\S*:0\b)");
    static const Pattern several(R"(param +\d+:.*param +\d+:|^[^<]*:0\b.*[)\]].*:0\b)");

    if (several.isIn(line.text))
        line.reject("Several variables have run together here. Paste the listing with its line breaks.");
    for (const Form& form : forms) {
        if (const auto found = form.pattern.find(line.text))
            return Variable{found->at(form.shapeFirst ? 1 : 0), line.shape(found->at(form.shapeFirst ? 0 : 1)),
                            form.format};
    }
    if (variableLike.isIn(line.text) && !layerOutput.isIn(line.text))
        line.reject("This seems to be a variable, but its name and shape cannot both be read.");
    return std::nullopt;
}

std::optional<ListedExtra::Kind> extraKindOf(const std::string& name)
{
    using Kind = ListedExtra::Kind;
    static const Pattern bookkeeping(R"(/(biased|local_step)(_\d+)?$)");
    static const Pattern optimizer(R"((^|/)(Adam\w*|Adagrad|Adadelta|Momentum|RMS[Pp]rop|SGD|Nadam|Ftrl)(_\d+)?(/|$))"
                                   R"(|beta[12]_power(_\d+)?$|OPTIMIZER_SLOT|^optimizer/)");
    static const Pattern counter(R"((^|/)(global_step|save_counter)\b)");
    if (bookkeeping.isIn(name))
        return Kind::Bookkeeping;
    if (optimizer.isIn(name))
        return Kind::OptimizerState;
    if (name.ends_with("/ExponentialMovingAverage"))
        return Kind::WeightAverage;
    return counter.isIn(name) ? std::optional(Kind::StepCounter) : std::nullopt;
}

/// Names vary from one library to the next, but their stems and the ranks do not.
std::string roleOf(const std::string& lastName, const Shape& shape)
{
    static const std::array<std::pair<const char*, Pattern>, 5> roles = {
        {{"moving_mean", Pattern("mean")},
         {"moving_variance", Pattern("variance|_var$")},
         {"gamma", Pattern("gamma|^scale")},
         {"beta", Pattern("beta|^offset")},
         {"alpha", Pattern("alpha")}}};
    for (const auto& [role, pattern] : roles) {
        if (pattern.isIn(lowerCase(lastName)))
            return role;
    }
    return shape.size() >= 2 ? "kernel" : "bias";
}

/// Gathers variables into layers, by their scopes.
class LayerGatherer {
public:
    explicit LayerGatherer(std::vector<ListedLayer>& layers) : m_layers(layers) {}

    void add(const Variable& variable)
    {
        static const Pattern cell("(lstm|rnn_?cell)[^/]*/(linear/)?[^/]*$");
        static const Pattern direction("^(.*?)/(?:fw|bw|forward_[^/]*|backward_[^/]*)/");
        const std::size_t slash = variable.name.rfind('/');
        const std::string role = roleOf(variable.name.substr(slash + 1), variable.shape);
        std::string scope = slash == std::string::npos ? "" : variable.name.substr(0, slash);
        LayerFamily family = role == "alpha" ? LayerFamily::Activation : LayerFamily::Normalisation;
        if (role == "kernel" || role == "bias")
            family = LayerFamily::Dense;
        if (family == LayerFamily::Dense && cell.isIn(lowerCase(variable.name))) {
            family = LayerFamily::Recurrent;
            if (const auto both = direction.find(variable.name))
                scope = both->front();
        }

        ListedLayer& layer = layerFor(scope.empty() ? variable.name : scope, {scope, family}, role);
        layer.parameters += elementCount(variable.shape);
        if (family == LayerFamily::Recurrent)
            return; // Libraries split and fuse an LSTM's tensors in too many ways to compare them one by one.
        layer.tensors.push_back({role, variable.shape});
        if (role == "kernel" && variable.shape.size() > 2)
            layer.family = LayerFamily::Convolution;
    }

private:
    using Key = std::pair<std::string, LayerFamily>;

    /// A role that comes again in one scope starts the next layer.
    ListedLayer& layerFor(const std::string& name, const Key& key, const std::string& role)
    {
        const auto open = m_open.find(key);
        if (open != m_open.end() &&
            std::ranges::count(m_layers[open->second].tensors, role, &FrameworkTensor::role) == 0)
            return m_layers[open->second];
        m_open[key] = m_layers.size();
        return m_layers.emplace_back(ListedLayer{.name = name, .family = key.second});
    }

    std::vector<ListedLayer>& m_layers;
    std::map<Key, std::size_t> m_open;
};

} // namespace

std::optional<Listing> readVariables(std::span<const Line> lines)
{
    static const Pattern total(R"((?:num of (?:params|weights)|Total size of variables): *(\d+))");
    Listing listing;
    LayerGatherer gatherer(listing.layers);
    std::set<std::string> names;
    const Line* gap = nullptr;
    for (const Line& line : lines) {
        if (const auto found = total.find(line.text); found && listing.tensors > 0)
            line.requireTotal(listing, found->front());
        if (listing.tensors > 0 && (line.text == "..." || line.text == "…"))
            gap = &line;
        const std::optional<Variable> variable = variableIn(line);
        if (!variable)
            continue;
        if (gap)
            gap->reject("Variables are left out here. Paste all of them.");
        if (!names.insert(variable->name).second)
            line.reject("This variable is listed twice. Paste one listing at a time.");
        listing.format = variable->format;
        ++listing.tensors;
        if (const auto kind = extraKindOf(variable->name))
            listing.extras.push_back({*kind, variable->name, elementCount(variable->shape)});
        else
            gatherer.add(*variable);
    }
    return listing.tensors > 0 ? std::optional(std::move(listing)) : std::nullopt;
}

} // namespace strata::listing
