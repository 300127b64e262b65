#pragma once

#include "graph/Plan.h"

#include <string>
#include <string_view>
#include <vector>

/// Changes to a model, each a pure function. All of them keep names unique, rename only a layer that arrives in a list
/// where its name is taken, and keep every link and `shares` pointing at the same layer.
///
/// A position is the address that a layer put there would have, so its last index may be the length of the list.
/// Addresses and positions sort in the order in which layers run.
namespace strata {

using Selection = std::vector<LayerAddress>;

struct EditedModel {
    Model model;
    /// The layers that the edit made, moved or changed, where they now stand.
    Selection selection;
    /// For each use of a layer that has or holds tensors, this gives its path now and its path before the edit.
    /// A container comes before what it holds.
    std::vector<std::pair<std::string, std::string>> formerPaths;
};

/// Null if there is no such layer.
const Layer* findLayer(const Model& model, const LayerAddress& address);
/// Whether `inner`, a layer or a position, lies within the container at `outer`.
bool isInside(const LayerAddress& inner, const LayerAddress& outer);
LayerAddress positionAfter(LayerAddress address);
/// Sorted, and without the layers whose container is selected too.
Selection outermost(Selection selection);
/// Whether the outermost layers follow each other in one list, as a new container around them needs.
bool areNeighbours(const Selection& selection);
/// What a layer at `position` would be given. Empty where a problem leaves that unknown.
Shape shapeAt(const Plan& plan, const LayerAddress& position);

/// For the clipboard. A link to a layer that is copied too names it by its path among the copies.
Layers copyLayers(const Model& model, const Selection& selection);
/// Unnamed layers are named after their types.
EditedModel insertLayers(const Model& model, const LayerAddress& position, const Layers& layers);
/// A link to a removed layer leads to what that read. The first layer that shared a removed layer's tensors becomes
/// their owner.
EditedModel removeLayers(const Model& model, const Selection& selection);
/// `position` is as the model stands before the move. One inside the selection changes nothing.
EditedModel moveLayers(const Model& model, const Selection& selection, const LayerAddress& position);
EditedModel duplicateLayers(const Model& model, const Selection& selection);

/// These three need areNeighbours().
EditedModel groupLayers(const Model& model, const Selection& selection);
/// One block repeats once more. Anything else becomes a block that runs twice.
EditedModel repeatLayers(const Model& model, const Selection& selection);
/// The shortcut is the identity, or a projection where the layers change the shape.
EditedModel wrapInResidual(const Model& model, const Selection& selection);
/// A block gives way to all of its copies, and branches to the first that has layers.
EditedModel ungroupLayer(const Model& model, const LayerAddress& container);

EditedModel addBranch(const Model& model, const LayerAddress& branches);
/// Changes nothing if it is the only one.
EditedModel removeBranch(const Model& model, const LayerAddress& branches, int branch);

/// Throws InputError, with the cause alone, for a name that is not valid or is taken.
EditedModel renameLayer(const Model& model, const LayerAddress& address, const std::string& name);
EditedModel changeSettings(const Model& model, const LayerAddress& address, const Settings& settings);
/// Keeps the settings that both types have, and a name that was not made from the old type. Not for containers.
EditedModel changeType(const Model& model, const LayerAddress& address, std::string_view type);

/// Freezes this layer and all before it, and thaws all after it. The input's address thaws everything.
EditedModel freezeUpTo(const Model& model, const LayerAddress& address);

/// Takes `input` and ends in a dense layer of `outputs` units, which gives one row of scores, or with `perStep` one for
/// each step of a sequence. Adds the layers that this needs, and for `perStep` drops a head that has no steps left.
/// Drops a last sigmoid or softmax, which may not suit the new loss.
/// Pools before a flatten that the new input would make huge. Layers that cannot take the new input stay, for analyse()
/// to point at.
Model fitModel(Model model, const Shape& input, int outputs, bool perStep);

} // namespace strata
