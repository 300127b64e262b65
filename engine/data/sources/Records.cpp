#include "core/Error.h"
#include "core/Files.h"
#include "core/Text.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/sources/Readers.h"
#include "data/sources/SourceFormats.h"

#include <algorithm>
#include <sstream>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

constexpr int cifarPixels = 3 * 32 * 32;

/// Label fields, then values.
struct Layout {
    NumberType labelType;
    int labelFields = 0;
    NumberType valueType;
    Shape shape;
    std::int64_t headerBytes = 0;
};

struct Records {
    Array labels;
    Array samples;
};

Records openRecords(const fs::path& file, const Layout& layout)
{
    // Never taken for gzip: a record may start with any bytes.
    const Bytes bytes = Bytes::plain(file);
    const std::int64_t labelBytes = std::int64_t{layout.labelFields} * layout.labelType.size;
    const std::int64_t stride = labelBytes + elementCount(layout.shape) * layout.valueType.size;
    const std::int64_t size = std::max<std::int64_t>(bytes.size() - layout.headerBytes, 0);
    if (size == 0 || size % stride != 0) {
        throw InputError("{}: {} make {} of {} bytes, with {} left over. The file is truncated, or its layout is "
                         "another.",
                         bytes.name(), counted(size, "byte"), counted(size / stride, "record"), formatCount(stride),
                         formatCount(size % stride));
    }
    if (size / stride > maxSamples)
        throw InputError("{}: it is past the limit of {}.", bytes.name(), counted(maxSamples, "sample"));
    const auto field = [&](NumberType type, const Shape& shape, std::int64_t offset) {
        return Array{bytes, type, Array::Holds::Numbers, size / stride, shape, layout.headerBytes + offset, stride};
    };
    return {field(layout.labelType, {layout.labelFields}, 0), field(layout.valueType, layout.shape, labelBytes)};
}

/// Replaces class numbers by the names in `file`, as long as those sort in the same order.
void nameClasses(Part& part, const fs::path& file)
{
    if (std::error_code ignored; !fs::is_regular_file(file, ignored))
        return;
    std::vector<std::string> names;
    std::istringstream lines(readFile(file, 1 << 20));
    for (std::string name; lines >> name;)
        names.push_back(printable(name));
    if (std::ranges::adjacent_find(names, std::not_fn(labelPrecedes)) != names.end())
        return;

    Labels named;
    for (const std::uint32_t code : part.labels->codes) {
        const std::size_t number = std::stoul(part.labels->book.texts()[code]);
        if (number >= names.size())
            return;
        named.add(names[number]);
    }
    part.labels = std::make_shared<Labels>(std::move(named));
}

} // namespace

Part readRecords(const fs::path& file, const Request& request)
{
    const Settings& options = request.options;
    if (!options.has("shape"))
        throw InputError(R"({}: records need the "shape" of their values.)", file.string());
    const auto* list = std::get_if<std::vector<int>>(&options.value("shape"));
    const auto sizes =
        list ? std::vector<std::int64_t>(list->begin(), list->end()) : std::vector{options.integer("shape")};
    const std::endian order = options.text("byte_order") == "big" ? std::endian::big : std::endian::little;
    const Layout layout{.labelType = NumberType::named(options.text("label_type"), order),
                        .labelFields = static_cast<int>(options.integer("label_fields")),
                        .valueType = NumberType::named(options.text("value_type"), order),
                        .shape = checkedShape(sizes, file.string()),
                        .headerBytes = options.integer("header_bytes")};
    if (request.needsLabels && layout.labelFields == 0)
        throw InputError(R"({}: records without label fields need an "index" with a column of labels.)", file.string());

    Records records = openRecords(file, layout);
    if (request.needsLabels && options.has("label_column")) {
        const std::string& text = options.text("label_column");
        const double field = isWholeNumber(text) ? parseDecimal(text).value_or(0) : 0;
        if (field < 1 || field > layout.labelFields) {
            throw InputError(R"({}: without an "index", "label_column" is a label field, from 1 to {}.)", file.string(),
                             layout.labelFields);
        }
        records.labels.offset += (static_cast<int>(field) - 1) * layout.labelType.size;
        records.labels.shape = {};
    }
    return readArrays("records", records.samples, request.needsLabels ? std::optional(records.labels) : std::nullopt,
                      request);
}

int cifarKindOf(const fs::path& file, std::string_view head)
{
    const std::string name = file.filename().string();
    if (name.ends_with(".bin") && (name.starts_with("data_batch") || name.starts_with("test_batch")))
        return 10;
    if (head.size() < 2 || hasSourceEnding("table", name))
        return 0;
    const std::int64_t size = Bytes::plain(file).size();
    const auto byte = [&](int at) { return static_cast<unsigned char>(head[at]); };
    if (size % (1 + cifarPixels) == 0 && byte(0) < 10)
        return 10;
    return size % (2 + cifarPixels) == 0 && byte(0) < 20 && byte(1) < 100 ? 100 : 0;
}

Part readCifar(const fs::path& file, int kind, const Request& request)
{
    const bool isFine = kind == 100 && !request.options.flag("coarse");
    Records records = openRecords(file, {.labelFields = kind == 100 ? 2 : 1, .shape = {3, 32, 32}});
    records.labels.offset += isFine ? 1 : 0;
    records.labels.shape = {};

    Request planar = request;
    planar.options.set("channels_first", true);
    Part part = readArrays(fmt::format("cifar{}", kind), records.samples, records.labels, planar);
    if (request.data.classes.empty() || !isWholeNumber(request.data.classes.front())) {
        const char* hundredsNames = isFine ? "fine_label_names.txt" : "coarse_label_names.txt";
        nameClasses(part, file.parent_path() / (kind == 10 ? "batches.meta.txt" : hundredsNames));
    }
    return part;
}

} // namespace strata::data
