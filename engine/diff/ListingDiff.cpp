#include "core/Text.h"
#include "diff/Alignment.h"
#include "diff/DiffRows.h"
#include "diff/Listing.h"
#include "diff/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace strata {
namespace {

using Change = DiffRow::Change;
using Step = Outline::Step;
using Tensors = std::vector<FrameworkTensor>;

LayerFamily familyOf(const Step& step)
{
    return typeOf(step.layer->settings).family;
}

int likeness(const Step& step, LayerFamily family, const ListedLayer& layer)
{
    const bool equal = step.parameters == layer.parameters;
    if (layer.family != family)
        return !layer.family && equal ? 4 : 0;
    return 1 + (equal ? 6 : 0) + (step.layer->output.back() == layer.outputs ? 2 : 0);
}

Alignment align(const std::vector<Step>& steps, const std::vector<ListedLayer>& layers)
{
    std::vector<LayerFamily> families(steps.size());
    std::ranges::transform(steps, families.begin(), familyOf);
    const auto key = [](std::optional<LayerFamily> family, std::int64_t parameters) {
        return family ? fmt::format("{} {}", static_cast<int>(*family), parameters) : "";
    };
    const auto stepKey = [&](int a) { return key(families[a], steps[a].parameters); };
    const auto layerKey = [&](int b) { return key(layers[b].family, layers[b].parameters); };
    Alignment inOrder(static_cast<int>(steps.size()), static_cast<int>(layers.size()),
                      [&](int a, int b) { return likeness(steps[a], families[a], layers[b]); });

    // Keras lists branches by depth, and a checkpoint its tensors by name. Order is no difference if all else agrees.
    Alignment anyOrder = inOrder;
    for (int a = 0; a < std::ssize(steps); ++a) {
        if (const int b = anyOrder.inB(a); b != Alignment::none && steps[a].parameters != layers[b].parameters)
            anyOrder.unpair(a);
    }
    anyOrder.pairLeftovers(stepKey, layerKey);
    if (anyOrder.pairs().size() == std::min(steps.size(), layers.size()))
        return anyOrder;
    inOrder.pairLeftovers(stepKey, layerKey);
    return inOrder;
}

/// From a list of tensors, which shows exactly what differs.
std::vector<std::string> tensorClauses(const Tensors& own, const Tensors& theirs)
{
    std::vector<std::string> clauses;
    std::vector<std::string> absent;
    for (const FrameworkTensor& tensor : own) {
        const auto other = std::ranges::find(theirs, tensor.role, &FrameworkTensor::role);
        if (other == theirs.end())
            absent.push_back(tensor.role);
        else if (elementCount(other->shape) != elementCount(tensor.shape))
            clauses.push_back(fmt::format("its {} is {} in the listing but {} in the model", tensor.role,
                                          formatShape(other->shape), formatShape(tensor.shape)));
    }
    if (!absent.empty())
        clauses.push_back(
            fmt::format("the listing lacks its {}{}", listed(absent),
                        absent.back() == "moving_variance" ? ", as a list of trainable variables does" : ""));
    for (const FrameworkTensor& tensor : theirs) {
        if (std::ranges::count(own, tensor.role, &FrameworkTensor::role) == 0)
            clauses.push_back("only the listing gives it a " + tensor.role);
    }
    return clauses;
}

/// From a summary, which shows only a count and an output: what one change would explain the count.
std::string countClause(const Step& step, const ListedLayer& theirs)
{
    const PlannedLayer& layer = *step.layer;
    const std::int64_t outputs = layer.output.back();
    const std::int64_t difference = theirs.parameters - step.parameters;
    if (theirs.outputs != 0 && theirs.outputs != outputs)
        return fmt::format("it has {} in the listing but {} in the model", counted(theirs.outputs, "output"),
                           formatCount(outputs));
    if (layer.settings.schema().find("bias")) {
        const bool bias = layer.settings.flag("bias");
        if (difference == (bias ? -outputs : outputs))
            return fmt::format("only the {} gives it a bias", bias ? "model" : "listing");
        const std::int64_t weights = theirs.parameters - (bias ? outputs : 0);
        if (theirs.outputs != 0 && weights > 0 && weights % outputs == 0)
            return fmt::format("each output has {} in the listing but {} in the model ({})",
                               counted(weights / outputs, "weight"), formatCount((weights - difference) / outputs),
                               layer.arithmetic);
    }
    return fmt::format("the listing counts {} where the model has {}", formatCount(theirs.parameters),
                       layer.arithmetic);
}

DiffRow::Side sideOf(const ListedLayer& layer)
{
    const auto kernel = std::ranges::find(layer.tensors, "kernel", &FrameworkTensor::role);
    return {.path = layer.name,
            .parameters = layer.parameters,
            .shape = kernel == layer.tensors.end() ? Shape() : kernel->shape};
}

DiffRow pairRow(const Step& step, const ListedLayer& layer)
{
    DiffRow row{.a = sideOf(step), .b = sideOf(layer)};
    if (!layer.tensors.empty())
        row.reason = listed(tensorClauses(step.tensors, layer.tensors));
    else if (row.difference() != 0)
        row.reason = countClause(step, layer);
    row.change = row.reason.empty() ? Change::Same : Change::Changed;
    return row;
}

DiffRow loneRow(const ListedLayer& layer)
{
    std::string reason = "only the listing has this layer";
    if (!layer.family)
        reason += fmt::format(" ({}). If that is a nested model, print the summary with its inner layers", layer.type);
    return {.change = Change::Added, .b = sideOf(layer), .reason = reason};
}

/// A row for each kind of extra.
std::vector<DiffRow> extraRows(const Listing& listing)
{
    constexpr std::array<std::pair<const char*, const char*>, 4> words = {{
        {"bookkeeping for the moving average", "TensorFlow keeps \"biased\" and \"local_step\" to correct an average "
                                               "that starts at zero, and the network never reads them"},
        {"optimizer state", "training needs it, but the trained network does not"},
        {"a moving average of the weights", "it is a second copy, which can be used in their place"},
        {"a count of training steps", "the network never reads it"},
    }};
    std::map<ListedExtra::Kind, std::vector<const ListedExtra*>> kinds;
    for (const ListedExtra& extra : listing.extras)
        kinds[extra.kind].push_back(&extra);

    std::vector<DiffRow> rows;
    for (const auto& [kind, extras] : kinds) {
        DiffRow& row = rows.emplace_back(DiffRow{.change = Change::NotWeights});
        std::vector<std::string> names;
        for (const ListedExtra* extra : extras) {
            names.push_back(extra->name);
            row.b.parameters += extra->values;
        }
        row.b.path = listed(names, names.size() == 2 ? 2 : 1);
        const auto [what, why] = words[static_cast<std::size_t>(kind)];
        row.reason =
            fmt::format("{} {}, not weights: {}",
                        extras.size() == 1 ? "this is" : fmt::format("these {} tensors are", extras.size()), what, why);
    }
    return rows;
}

std::string summarise(const Diff& diff, const Listing& listing, const Counts& counts)
{
    std::string summary = fmt::format("The listing has {} the model", moreOrFewer(diff.difference(), "parameter"));
    if (listing.tensors != 0 && listing.tensors != counts.tensors)
        summary += fmt::format(", in {} where the model has {}", counted(listing.tensors, "tensor"),
                               formatCount(counts.tensors));
    std::int64_t apart = 0;
    std::int64_t differing = 0;
    for (const DiffRow& row : diff.rows) {
        if (row.change == Change::NotWeights)
            apart += row.difference();
        else if (row.change != Change::Same)
            differing += row.copies;
    }
    if (apart > 0)
        summary +=
            fmt::format(". {} of its values {}", formatCount(apart), apart == 1 ? "is no weight" : "are not weights");
    if (differing == 0)
        return summary + ". Every layer agrees.";
    return fmt::format("{}. {} {}.", summary, counted(differing, "layer"), differing == 1 ? "differs" : "differ");
}

} // namespace

Diff diff(const Plan& plan, const Listing& listing)
{
    plan.requireSound();
    std::vector<Step> steps = outlineOf(plan, listing.convention).steps;
    std::erase_if(steps, [](const Step& step) { return step.parameters == 0; });

    std::vector<DiffRow> rows;
    for (const auto& [a, b] : align(steps, listing.layers).pairs()) {
        if (a == Alignment::none)
            rows.push_back(loneRow(listing.layers[b]));
        else if (b == Alignment::none)
            rows.push_back(
                {.change = Change::Removed, .a = sideOf(steps[a]), .reason = "only the model has this layer"});
        else
            rows.push_back(pairRow(steps[a], listing.layers[b]));
    }
    const Counts counts = countParameters(plan, listing.convention);
    Diff diff{.totalA = counts.total, .totalB = listing.total(), .rows = foldCopies(std::move(rows))};
    std::ranges::move(extraRows(listing), std::back_inserter(diff.rows));
    diff.summary = summarise(diff, listing, counts);
    return diff;
}

} // namespace strata
