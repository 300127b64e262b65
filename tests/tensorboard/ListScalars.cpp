#include "exchange/tensorboard/Folders.h"
#include "exchange/tensorboard/Reading.h"

#include <fmt/core.h>

/// Prints every scalar under a folder as its folder, tag, step, time and value, parted by tabs.
int main(int argc, char** argv)
{
    using namespace strata::tensorboard;
    if (argc != 2) {
        fmt::print(stderr, "Usage: list-scalars LOG\n");
        return 2;
    }
    for (const std::filesystem::path& folder : eventFolders(argv[1])) {
        const Events events = readEvents(folder);
        for (const std::string& fault : events.faults)
            fmt::print(stderr, "{}\n", fault);
        for (const auto& [tag, scalars] : events.scalars) {
            for (const ScalarEvent& event : scalars)
                fmt::print("{}\t{}\t{}\t{}\t{}\n", folder.string(), tag, event.step, event.time, event.value);
        }
    }
}
