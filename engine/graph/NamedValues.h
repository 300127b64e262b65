#pragma once

#include "graph/Edits.h"
#include "settings/Formula.h"

/// A model's named values, and the edits that keep its formulas in step with them. An edit that would leave a name or a
/// setting invalid throws InputError with the cause.
namespace strata {

using NamedValues = std::vector<NamedValue>;

constexpr std::size_t maxNamedValues = 200;

Variables variablesOf(const NamedValues& values);
/// Throws InputError, with the cause alone, for a name that formulas cannot use.
void requireValueName(const std::string& name);
/// Counts, for each name that the layers' formulas have, the settings that use it.
std::map<std::string, int> countValueUses(const Layers& layers);

/// It gets a name that is free.
EditedModel addValue(const Model& model);
/// Makes a new value of a setting that is one number, and has the setting use it.
EditedModel nameSetting(const Model& model, const LayerAddress& address, const std::string& key,
                        const std::string& name);
EditedModel changeValue(const Model& model, int index, double number);
EditedModel renameValue(const Model& model, int index, const std::string& name);
/// Its number takes its place in every formula, and one that is left without a name becomes a plain value.
EditedModel removeValue(const Model& model, int index);

/// Inserts layers whose formulas refer to `values`. The model gains those that it lacks, and for the others its own
/// numbers count. A setting that those would make invalid keeps its number and loses its formula.
EditedModel insertWithValues(const Model& model, const LayerAddress& position, Layers layers,
                             const NamedValues& values);

} // namespace strata
