#include "data/formats/ChannelFiles.h"

#include "core/Error.h"
#include "core/Parsing.h"

#include <algorithm>
#include <utility>

namespace strata::data {

std::optional<int> channelOfFile(const std::filesystem::path& path)
{
    const std::string stem = withoutEnding(path);
    const std::size_t mark = stem.rfind("_00");
    return mark != std::string::npos && mark + 5 == stem.size() ? parseNumber<int>(stem.substr(mark + 1))
                                                                : std::nullopt;
}

Sample readChannelFiles(const std::filesystem::path& first, int files, const ReadOptions& options)
{
    Sample whole = readSampleFile(first, options);
    if (files == 1 || channelOfFile(first) != 0)
        return whole;

    const Shape shape = whole.shape;
    if (!std::exchange(whole.endsInChannels, true))
        whole.shape.push_back(1);
    const std::size_t each = whole.shape.back();
    whole.shape.back() *= files;
    std::vector<float> part = std::exchange(whole.values, std::vector<float>(elementCount(whole.shape)));
    for (int file = 0; file < files; ++file) {
        if (file > 0) {
            const std::string path =
                first.string().replace(withoutEnding(first).size() - 2, 2, fmt::format("{:02}", file));
            Sample next = readSampleFile(path, options);
            if (next.shape != shape || next.geometry.orientation != whole.geometry.orientation)
                throw InputError("{}: it has another size or orientation than the sample's first channel.", path);
            part = std::move(next.values);
        }
        for (std::size_t cell = 0; cell < part.size() / each; ++cell)
            std::copy_n(&part[cell * each], each, &whole.values[(cell * files + file) * each]);
    }
    return whole;
}

} // namespace strata::data
