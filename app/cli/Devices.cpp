#include "compute/Devices.h"

#include "cli/Options.h"
#include "cli/Table.h"
#include "core/Text.h"

namespace strata::cli {
namespace {

int showDevices(const Arguments&)
{
    Table table({{"Device"}, {"Description"}, {"Free memory", Table::Right}});
    for (const Device& device : listDevices())
        table.add({device.id, device.description, formatBytes(device.memory)});
    table.print();
    return Done;
}

} // namespace

Command devicesCommand()
{
    return {.name = "devices", .help = "List the devices that can train", .run = showDevices};
}

} // namespace strata::cli
