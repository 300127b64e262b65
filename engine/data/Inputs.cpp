#include "data/Inputs.h"

#include "core/Error.h"
#include "data/formats/ChannelFiles.h"
#include "data/formats/DicomSeries.h"
#include "data/formats/Npy.h"
#include "data/formats/Npz.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"
#include "data/sources/FileStore.h"
#include "data/sources/SourceFormats.h"
#include "data/sources/Sources.h"
#include "data/sources/TableStore.h"
#include "data/transforms/Coding.h"
#include "data/transforms/Pipeline.h"

#include <algorithm>
#include <set>

namespace strata {
namespace {

namespace fs = std::filesystem;
using namespace data;

/// The training source's options for a file of the same kind. Delimited text, which may be saved in another way, takes
/// them as a precedent instead.
Settings optionsFor(const fs::path& file, const Settings& trained)
{
    Settings options(sourceSchema());
    options.set("channels_first", trained.value("channels_first"));
    if (isZip(headOf(file, formatHeadBytes))) {
        const Npz npz(file);
        if (trained.has("x") && std::ranges::count(npz.names(), trained.text("x")) > 0)
            options.set("x", trained.value("x"));
    } else if (!hasSourceEnding("table", file.native())) {
        for (const char* key : {"shape", "value_type", "label_fields", "label_type", "byte_order", "header_bytes"})
            options.set(key, trained.value(key));
        if (trained.text("format").starts_with("cifar"))
            options.set("format", trained.value("format"));
    }
    return options;
}

std::vector<RowId> idsOf(const Part& part, std::uint32_t position)
{
    std::vector<RowId> ids;
    ids.reserve(part.idColumns.size());
    for (const int column : part.idColumns)
        ids.push_back({part.table->columns()[column], std::string(trimmed(part.table->cell(position, column)))});
    return ids;
}

class InputReader {
public:
    InputReader(const Data& resolved, const Shape& input, int batchSize, const InputHandlers& handlers)
        : m_data(resolved), m_input(input), m_batchSize(batchSize), m_handlers(handlers), m_pipeline(resolved, input)
    {
    }

    void readPath(const fs::path& path)
    {
        if (path.empty())
            return m_handlers.onUnreadable("An input's name is empty.");
        if (std::error_code ignored; fs::is_directory(path, ignored))
            return readFolder(path, false);
        if (isDicomDirectory(path))
            return readFolder(path.has_parent_path() ? path.parent_path() : ".", true);
        m_root = fs::absolute(path).lexically_normal().parent_path();
        readFile(path, true);
    }

    void readListed(const InputOrigin& origin, const SampleReader& read) { add(origin, read); }

    void flush()
    {
        if (m_batch.samples == 0)
            return;
        if (const auto ids = std::exchange(m_ids, {}); m_handlers.onIds)
            m_handlers.onIds(ids);
        m_batch.coding = labelCodingOf(m_data);
        m_handlers.onBatch(std::exchange(m_names, {}), std::exchange(m_batch, {}));
    }

private:
    /// Never wraps a call of onBatch, whose errors are the caller's own.
    template <typename Read>
    std::optional<std::invoke_result_t<Read>> attempt(Read read) const
    {
        try {
            return read();
        } catch (const InputError& error) {
            m_handlers.onUnreadable(printable(error.what()));
            return std::nullopt;
        }
    }

    void tell(const Remarks& remarks) const
    {
        const std::vector<std::string> leftOut = remarks.leftOut();
        for (const Finding& finding : remarks.findings()) {
            const bool isFault = std::ranges::count(leftOut, finding.message) > 0;
            if (isFault && !finding.message.starts_with(strayDicomImages))
                m_handlers.onUnreadable(finding.message);
            else if (m_handlers.onWarning)
                m_handlers.onWarning(finding.message);
        }
    }

    void readFolder(const fs::path& folder, bool takesOnlyDicom)
    {
        m_root = fs::absolute(folder).lexically_normal();
        const auto files = attempt([&] { return filesUnder(folder, {}); });
        if (!files)
            return;
        Remarks remarks;
        const std::vector<SamplePath> samples =
            samplesAmong(folder, *files, slicesFor(Task{.input = m_input}), remarks, {});
        tell(remarks);
        if (samples.empty())
            m_handlers.onUnreadable(
                fmt::format("{}: the folder has no {}.", folder.string(), files->empty() ? "files" : "images"));
        // Labels and notes often lie beside the samples.
        static const std::set<fs::path> notes = {".json", ".md"};
        for (const SamplePath& sample : samples) {
            const fs::path file = folder / sample.path;
            if (!sample.slices.empty())
                readSeries(folder, sample, samples.size() == 1 && !fs::path(sample.slices.front()).has_parent_path());
            else if (takesOnlyDicom ? attempt([&] { return isDicom(headOf(file, formatHeadBytes)); }).value_or(false)
                                    : !notes.contains(file.extension()) && !hasSourceEnding("table", sample.path))
                readFile(file, false);
        }
    }

    void readSeries(const fs::path& folder, const SamplePath& sample, bool fillsFolder)
    {
        std::vector<fs::path> slices(sample.slices.size());
        std::ranges::transform(sample.slices, slices.begin(), [&](const std::string& slice) { return folder / slice; });
        InputOrigin origin = fillsFolder ? InputOrigin{folder.string(), folder, (m_root / "").parent_path().filename()}
                                         : originOf(folder / sample.path);
        origin.slices = slices;
        add(origin, [slices, name = origin.name](int) { return dicomSeriesOf(slices, name).read(); });
    }

    void readFile(const fs::path& file, bool mayBeSource)
    {
        // It is read with the sample's first channel.
        if (const int channel = channelOfFile(file).value_or(0); channel > 0 && channel < m_data.channelFiles())
            return;
        const auto head = attempt([&] { return headOf(file, formatHeadBytes); });
        if (!head)
            return;
        if (isNpy(*head))
            readArray(file);
        else if (mayBeSource && !isSampleFile(*head) && !hasSampleEnding(file.native()) && !head->starts_with("GIF8"))
            readSource(file);
        else
            add(originOf(file), [file, channels = m_data.channelFiles(), isOld = m_data.hasFormat1Conventions](
                                    int side) { return readChannelFiles(file, channels, {side, isOld}); });
    }

    InputOrigin originOf(const fs::path& file) const
    {
        const fs::path within = fs::absolute(file).lexically_normal().lexically_relative(m_root);
        return {file.string(), file,
                withoutEnding(within.empty() || *within.begin() == ".." ? file.filename() : within)};
    }

    /// `item` is its place in an array or a table: "3" or "test:3".
    InputOrigin originOf(const fs::path& file, std::string item) const
    {
        InputOrigin origin = originOf(file);
        origin.name += '[' + item + ']';
        std::ranges::replace(item, ':', '_');
        origin.stem += '_' + item;
        origin.isItem = true;
        return origin;
    }

    bool holdsOneSample(const Array& array) const
    {
        if (array.count * elementCount(array.shape) == elementCount(m_input))
            return true;
        if (elementCount(array.shape) == elementCount(m_input) || array.shape.size() >= m_input.size())
            return false;
        if (array.shape.size() + 1 < m_input.size() || array.shape.empty())
            return true;
        const std::int64_t channels = m_data.train.options.flag("channels_first") ? array.count : array.shape.back();
        return channels == m_input.back() || (m_input.size() > 2 && (channels == 1 || channels == 3));
    }

    void readArray(const fs::path& file)
    {
        const auto opened = attempt([&] {
            const Array array = openNpy(Bytes::open(file));
            if (array.holds == Array::Holds::Texts)
                throw InputError("{}: it holds texts, not numbers.", file.string());
            return holdsOneSample(array) ? array.asOneItem() : array;
        });
        for (std::int64_t item = 0; opened && item < opened->count; ++item) {
            add(opened->count == 1 ? originOf(file) : originOf(file, std::to_string(item)),
                [array = *opened, item, turns = m_data.train.options.flag("channels_first")](int) {
                    return turns ? channelsLast(array.sample(item)) : array.sample(item);
                });
        }
    }

    void readSource(const fs::path& file)
    {
        Remarks remarks;
        const Progress silent;
        const auto parts = attempt([&] {
            const Task task{.input = m_input, .type = &taskWithLoss(m_data.alphabet.empty() ? "cross_entropy" : "ctc")};
            return openPaths({fs::absolute(file)},
                             {.data = m_data,
                              .options = optionsFor(file, m_data.train.options),
                              .task = m_data.maskValues.empty() ? std::optional(task) : std::nullopt,
                              .expectsMasks = !m_data.maskValues.empty(),
                              .needsLabels = false,
                              .predicts = true,
                              .precedent = m_data.train.options,
                              .remarks = remarks,
                              .progress = silent});
        });
        tell(remarks);
        for (const Part& part : parts.value_or(std::vector<Part>{}))
            readPart(file, part);
    }

    void readPart(const fs::path& file, const Part& part)
    {
        std::shared_ptr<const Store> store = part.store;
        if (const auto* table = dynamic_cast<const TableStore*>(store.get()))
            store = table->encodedAs(part.features, elementCount(m_input));
        const auto* files = dynamic_cast<const FileStore*>(store.get());
        const std::string split = part.split ? fmt::format("{}:", splitName(*part.split)) : "";
        for (const std::uint32_t position : part.positions) {
            InputOrigin origin =
                files ? originOf(files->fileOf(position)) : originOf(file, split + std::to_string(position));
            if (files)
                origin.name = files->pathOf(position);
            add(origin, [store, position](int side) { return store->read(position, side); }, idsOf(part, position));
        }
    }

    template <typename Read>
    void add(const InputOrigin& origin, Read read, std::vector<RowId> ids = {})
    {
        const std::string& name = origin.name;
        if (m_handlers.onListed)
            return m_handlers.onListed(origin, read);
        if (m_handlers.onCase) {
            if (std::optional<MaskCase> whole = attempt([&] { return caseOf(name, read(m_pipeline.enoughSide())); }))
                m_handlers.onCase(origin, std::move(*whole));
            return;
        }
        std::optional<LoadedSample> sample = attempt([&] { return fit(name, read(m_pipeline.enoughSide())); });
        if (!sample)
            return;
        const int width = sample->input.size(Width);
        const bool isWide = width > m_pipeline.extent().sizes[Width];
        if (isWide)
            flush();
        m_batch.shape = m_input;
        if (isWide)
            m_batch.shape.end()[-2] = width;
        if (m_pipeline.readsLines() && !m_data.alphabet.empty())
            m_batch.widths.push_back(width);
        m_pipeline.normalise(m_pipeline.vary(std::move(*sample)), m_batch.inputs);
        m_names.push_back(name);
        m_ids.push_back(std::move(ids));
        if (++m_batch.samples == m_batchSize || isWide)
            flush();
    }

    LoadedSample fit(const std::string& name, Sample sample) const
    try {
        return m_pipeline.fit(std::move(sample),
                              m_data.alphabet.empty() ? Pipeline::Room::Input : Pipeline::Room::NaturalWidth);
    } catch (const InputError& error) {
        throw InputError("{}: {}", name, error.what());
    }

    MaskCase caseOf(const std::string& name, Sample sample) const
    try {
        return {m_data, m_input, std::move(sample)};
    } catch (const InputError& error) {
        throw InputError("{}: {}", name, error.what());
    }

    const Data& m_data;
    const Shape& m_input;
    int m_batchSize;
    const InputHandlers& m_handlers;
    Pipeline m_pipeline;
    /// The folder that was given, or that of the file.
    fs::path m_root;
    std::vector<std::string> m_names;
    std::vector<std::vector<RowId>> m_ids;
    Batch m_batch;
};

} // namespace

void readInputs(const std::vector<fs::path>& paths, const Data& resolved, const Shape& input, int batchSize,
                const InputHandlers& handlers)
{
    InputReader reader(resolved, input, batchSize, handlers);
    for (const fs::path& path : paths)
        reader.readPath(path);
    reader.flush();
}

Batch readInput(const InputOrigin& origin, const SampleReader& read, const Data& resolved, const Shape& input)
{
    Batch prepared;
    const InputHandlers handlers{.onBatch = [&](const auto&, const Batch& batch) { prepared = batch; },
                                 .onUnreadable = [](const std::string& message) { throw InputError("{}", message); }};
    InputReader(resolved, input, 1, handlers).readListed(origin, read);
    return prepared;
}

std::string spell(const Data& resolved, const std::vector<int>& characters)
{
    const std::u32string alphabet = codePoints(resolved.alphabet);
    std::u32string text;
    for (const int character : characters)
        text += character >= 1 && character <= std::ssize(alphabet) ? alphabet[character - 1] : U'\uFFFD';
    return toUtf8(text);
}

} // namespace strata
