#include "cli/PlanTables.h"

#include "cli/Table.h"
#include "graph/PlanRows.h"

#include <fmt/core.h>

namespace strata::cli {

void printPlanTables(const Plan& plan)
{
    const PlanRows rows = rowsOf(plan);
    Table layers({{"Layer"},
                  {"Type"},
                  {"Settings"},
                  {"Output", Table::Right},
                  {"Parameters", Table::Right},
                  {"MACs", Table::Right}});
    for (const PlanRows::LayerRow& row : rows.layers)
        layers.add(
            {std::string(2 * row.depth, ' ') + row.name, row.type, row.settings, row.output, row.parameters, row.macs});
    Table tensors({{"Tensor"}, {"Shape", Table::Right}, {"Values", Table::Right}, {"Kind"}});
    for (const PlanRows::TensorRow& row : rows.tensors)
        tensors.add({row.name, row.shape, row.values, row.kind});
    for (const Table* table : {&layers, &tensors}) {
        table->print();
        fmt::print("\n");
    }
}

} // namespace strata::cli
