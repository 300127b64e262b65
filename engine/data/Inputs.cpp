#include "data/Inputs.h"

#include "core/Error.h"
#include "data/formats/Nifti.h"
#include "data/formats/Npy.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"
#include "data/pipeline/Pipeline.h"
#include "data/sources/FileStore.h"
#include "data/sources/Sources.h"

#include <set>

namespace strata {
namespace {

namespace fs = std::filesystem;
using namespace data;

class InputReader {
public:
    InputReader(const Data& resolved, const Shape& input, int batchSize, const InputHandlers& handlers)
        : m_data(resolved), m_input(input), m_batchSize(batchSize), m_handlers(handlers), m_pipeline(resolved, input)
    {
    }

    void readPath(const fs::path& path)
    {
        if (std::error_code ignored; !fs::is_directory(path, ignored)) {
            readFile(path, true);
            return;
        }
        const auto files = attempt([&] { return filesUnder(path, {}); });
        if (files && files->empty())
            m_handlers.onUnreadable(fmt::format("{}: the folder has no files.", path.string()));
        // Labels and notes often lie beside the samples.
        static const std::set<fs::path> notes = {".csv", ".json", ".md", ".tsv", ".txt"};
        for (const std::string& file : files.value_or(std::vector<std::string>{})) {
            if (!notes.contains(fs::path(file).extension()))
                readFile(path / file, false);
        }
    }

    void flush()
    {
        if (m_batch.samples > 0)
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

    void readFile(const fs::path& file, bool mayBeSource)
    {
        const auto head = attempt([&] { return headOf(file, niftiHeadBytes); });
        if (!head)
            return;
        if (isNpy(*head))
            readArray(file);
        else if (mayBeSource && !isSampleFile(*head) && !hasSampleEnding(file.native()) && !head->starts_with("GIF8"))
            readSource(file);
        else
            add(file, [&] { return readSampleFile(file, m_pipeline.enoughSide()); });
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
            add(opened->count == 1 ? file.string() : fmt::format("{}[{}]", file.string(), item), [&] {
                return m_data.train.options.flag("channels_first") ? channelsLast(opened->sample(item))
                                                                   : opened->sample(item);
            });
        }
    }

    /// It is laid out as the training data is, but may be saved in another way, and is read whole.
    Settings sourceOptions(const fs::path& file) const
    {
        const Settings& trained = m_data.train.options;
        Settings options(sourceSchema());
        for (const char* key : {"feature_columns", "channels_first"})
            options.set(key, trained.value(key));
        if (file.extension() != ".npz" && file.extension() != ".csv") {
            for (const char* key : {"shape", "value_type", "label_fields", "label_type", "byte_order", "header_bytes"})
                options.set(key, trained.value(key));
        }
        return options;
    }

    void readSource(const fs::path& file)
    {
        Remarks remarks;
        const Progress silent;
        const auto parts = attempt([&] {
            return openPaths({fs::absolute(file)}, {.data = m_data,
                                                    .options = sourceOptions(file),
                                                    .needsLabels = false,
                                                    .remarks = remarks,
                                                    .progress = silent});
        });
        for (const std::string& message : remarks.leftOut())
            m_handlers.onUnreadable(message);
        for (const Part& part : parts.value_or(std::vector<Part>{})) {
            const std::string split = part.split && !part.table ? fmt::format("{}:", splitName(*part.split)) : "";
            const auto* files = dynamic_cast<const FileStore*>(part.store.get());
            for (const std::uint32_t position : part.positions) {
                add(files ? files->pathOf(position) : fmt::format("{}[{}{}]", file.string(), split, position),
                    [&] { return part.store->read(position, m_pipeline.enoughSide()); });
            }
        }
    }

    template <typename Read>
    void add(const std::string& name, Read read)
    {
        std::optional<Grid> grid = attempt([&] { return fit(name, read()); });
        if (!grid)
            return;
        const int width = grid->size(Width);
        const bool isWide = width > m_pipeline.extent().sizes[Width];
        if (isWide)
            flush();
        m_batch.shape = m_input;
        if (isWide)
            m_batch.shape.end()[-2] = width;
        if (m_pipeline.readsLines() && !m_data.alphabet.empty())
            m_batch.widths.push_back(width);
        m_pipeline.normalise(m_pipeline.vary(std::move(*grid)), m_batch.inputs);
        m_names.push_back(name);
        if (++m_batch.samples == m_batchSize || isWide)
            flush();
    }

    Grid fit(const std::string& name, Sample sample) const
    try {
        return m_pipeline.fit(std::move(sample),
                              m_data.alphabet.empty() ? Pipeline::Room::Input : Pipeline::Room::NaturalWidth);
    } catch (const InputError& error) {
        throw InputError("{}: {}", name, error.what());
    }

    const Data& m_data;
    const Shape& m_input;
    int m_batchSize;
    const InputHandlers& m_handlers;
    Pipeline m_pipeline;
    std::vector<std::string> m_names;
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

std::string spell(const Data& resolved, const std::vector<int>& characters)
{
    const std::u32string alphabet = codePoints(resolved.alphabet);
    std::u32string text;
    for (const int character : characters)
        text += character >= 1 && character <= std::ssize(alphabet) ? alphabet[character - 1] : U'\uFFFD';
    return toUtf8(text);
}

} // namespace strata
