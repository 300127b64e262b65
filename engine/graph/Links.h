#pragma once

#include "graph/Plan.h"

/// Links: the settings `from`, `with` and `like`, which name earlier layers and so make the stack a graph.
namespace strata {

/// This path stands for the model's input.
constexpr std::string_view inputPath = "input";
/// In place of a copy's number, this stands for the copy that holds the link itself: "stage.*.conv".
constexpr std::string_view ownCopy = "*";

bool isLink(const Setting& setting);
/// Gives the paths that a link names, of which there may be none.
std::vector<std::string> linkedPaths(const Settings& settings, std::string_view key);
/// Gives the value with which a link names these paths.
Value linkValue(const Setting& setting, std::vector<std::string> paths);

/// Gives the path that `link` names when it is followed from the node at `path`, by filling in the copies.
std::string followedFrom(std::string_view path, std::string_view link);

/// Completes each problem that a link causes with its cause and a fix. That needs all the nodes, the later ones too.
void explainLinkProblems(Plan& plan);
/// Sets PlannedLayer::isUnread, and keeps the tensors that no gradient reaches from being updated.
void markUnreadNodes(Plan& plan);

} // namespace strata
