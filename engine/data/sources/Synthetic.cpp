#include "core/Error.h"
#include "core/Random.h"
#include "data/formats/Codecs.h"
#include "data/sources/Readers.h"
#include "data/transforms/Grid.h"

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

/// Samples that are a function of their split and position alone.
class SyntheticStore : public Store {
public:
    SyntheticStore(Split split, std::uint32_t count, Task task)
        : m_split(split), m_count(count), m_task(std::move(task))
    {
    }

    virtual std::string label(std::uint32_t position) const = 0;

    std::uint32_t size() const override { return m_count; }
    std::string name(std::uint32_t position) const override { return fmt::format("synthetic sample {}", position); }
    std::uint64_t stamp() const override { return hashed(m_count, elementCount(m_task.input)); }
    std::uint64_t contentHash(std::uint32_t position) const override
    {
        return hashed(randomFor(position).bits(), elementCount(m_task.input));
    }

protected:
    const Task& task() const { return m_task; }
    Random randomFor(std::uint32_t position) const
    {
        return {0, Purpose::Synthesis, static_cast<std::uint64_t>(m_split), position};
    }

private:
    Split m_split;
    std::uint32_t m_count;
    Task m_task;
};

/// Noise, with as many bright blobs as the class's number.
class Blobs final : public SyntheticStore {
public:
    using SyntheticStore::SyntheticStore;

    std::string label(std::uint32_t position) const override
    {
        if (classes() == 2)
            return position % 2 == 0 ? "background" : "blob";
        return std::to_string(position % classes());
    }

    Sample read(std::uint32_t position, int /*enoughSide*/) const override
    {
        Random random = randomFor(position);
        const Shape& input = task().input;
        Grid grid(input.size() > 1 ? Extent::of(input) : Extent{{1, 1, input.front()}, 1});
        std::uint64_t bits = 0;
        for (std::size_t at = 0; at < grid.values.size(); ++at, bits >>= 8) {
            bits = at % 8 == 0 ? random.bits() : bits;
            grid.values[at] = static_cast<float>(20 + (bits & 63));
        }
        for (std::uint32_t blob = 0; blob < position % classes(); ++blob)
            addBlob(grid, random);
        return {.shape = input, .values = std::move(grid.values), .white = 255};
    }

private:
    std::uint32_t classes() const { return std::clamp<std::int64_t>(elementCount(task().output), 2, 4); }

    static void addBlob(Grid& grid, Random& random)
    {
        const double radius = random.uniform(0.07, 0.12);
        std::array<std::vector<float>, 3> falloff;
        for (const Axis axis : allAxes) {
            const int size = grid.extent.sizes[axis];
            const double centre = random.uniform(0.25, 0.75) * (size - 1);
            for (int at = 0; at < size; ++at) {
                const double distance = (at - centre) / std::max(radius * size, 0.7);
                falloff[axis].push_back(static_cast<float>(std::exp(-std::min(distance * distance / 2, 20.0))));
            }
        }
        auto value = grid.values.begin();
        for (const float deep : falloff[Depth]) {
            for (const float high : falloff[Height]) {
                for (const float wide : falloff[Width]) {
                    for (int channel = 0; channel < grid.extent.channels; ++channel, ++value)
                        *value =
                            std::min(*value + static_cast<float>(static_cast<int>(170 * deep * high * wide)), 255.0F);
                }
            }
        }
    }
};

/// Rows of normal numbers, with a target that rises with each, bends with the first and has noise of deviation 0.1.
class NoisyNumbers final : public SyntheticStore {
public:
    using SyntheticStore::SyntheticStore;

    std::string label(std::uint32_t position) const override
    {
        const std::vector<float> values = read(position, 0).values;
        double target = 2 * std::sin(2.0 * values.front()) + values.front() * values.back();
        for (std::size_t at = 0; at < values.size(); ++at)
            target += values[at] / static_cast<double>(at + 1);
        return fmt::format("{:.4f}", target + 0.1 * randomFor(size() + position).normal());
    }

    Sample read(std::uint32_t position, int /*enoughSide*/) const override
    {
        Random random = randomFor(position);
        Sample sample{.shape = task().input, .values = std::vector<float>(elementCount(task().input))};
        std::ranges::generate(sample.values, [&] { return static_cast<float>(random.normal()); });
        return sample;
    }
};

/// Random characters, set so wide that each has two steps of the model's output.
class TextLines final : public SyntheticStore {
public:
    TextLines(Split split, std::uint32_t count, const Task& task, const std::string& alphabet)
        : SyntheticStore(split, count, task),
          m_height(task.input[0]),
          m_width(task.input[1]),
          m_pitch(std::max(0.55 * m_height, 2.0 * m_width / task.output.front()))
    {
        constexpr std::string_view drawable = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+=?%&#@";
        std::ranges::copy_if(drawable, std::back_inserter(m_characters), [&](char letter) {
            return alphabet.empty() || alphabet.find(letter) != std::string::npos;
        });
        m_characters.resize(std::min<std::size_t>(m_characters.size(), std::max(task.output.back() - 1, 1)));
        if (m_characters.empty())
            throw InputError("Synthetic text lines need digits or Latin letters in data.alphabet.");
    }

    std::string label(std::uint32_t position) const override
    {
        Random random = randomFor(position);
        const int longest = std::max(static_cast<int>(m_width / m_pitch) - 1, 1);
        // The first lines go through the characters, so that even a few lines have them all.
        std::string text(1, m_characters[position % m_characters.size()]);
        for (const std::size_t length = random.between(ceilDivide(longest, 4), longest); text.size() < length;)
            text += m_characters[random.below(m_characters.size())];
        return text;
    }

    Sample read(std::uint32_t position, int /*enoughSide*/) const override
    {
        static auto* const draw = moduleFunction<decltype(strataDrawLine)>(codecsModule, "strataDrawLine");
        const std::string text = label(position);
        Random random = randomFor(size() + position);
        const double room = m_pitch * static_cast<double>(text.size() + 1);
        const LineStyle style{.height = m_height,
                              .width = std::min(static_cast<int>(std::ceil(room)), m_width),
                              .margin = room > m_width ? 0 : m_pitch * random.uniform(0.2, 0.8),
                              .pitch = std::min<double>(m_pitch, m_width),
                              .letterHeight = m_height * random.uniform(0.45, 0.6),
                              .font = random.between(0, 99),
                              .paper = random.between(215, 255),
                              .ink = random.between(0, 70)};
        Sample sample;
        draw(text, style, sample);
        return sample;
    }

    bool isCostly() const override { return true; }

private:
    int m_height;
    int m_width;
    double m_pitch;
    std::string m_characters;
};

} // namespace

Part generate(Split split, const Request& request)
{
    if (request.options.text("synthetic") == "shapes")
        return generateShapes(split, request);
    const bool isText = request.options.text("synthetic") == "text_lines";
    const Task usual = isText ? Task{{32, 256, 1}, {64, 37}, &taskWithLoss("ctc")} : Task{{32, 32, 32, 1}, {2}};
    const bool isTable = request.options.text("synthetic") == "numbers";
    const Task task = request.task.value_or(isTable ? Task{{8}, {1}, &taskWithLoss("mse")} : usual);
    if (isTable && (!task.type->traits.predictsQuantities || elementCount(task.output) != 1))
        throw InputError("Synthetic numbers need the mse loss and one output.");
    if (isText != task.type->takes(LabelKind::Texts) || (isText && task.input.size() != 3)) {
        throw InputError("{}", isText ? "Synthetic text lines need the ctc loss and an input of [H, W, C]."
                                      : "Synthetic blobs have classes, but the ctc loss needs texts.");
    }
    const auto count = static_cast<std::uint32_t>(request.options.integer("count"));
    std::shared_ptr<SyntheticStore> store;
    if (isText)
        store = std::make_shared<TextLines>(split, count, task, request.data.alphabet);
    else if (isTable)
        store = std::make_shared<NoisyNumbers>(split, count, task);
    else
        store = std::make_shared<Blobs>(split, count, task);
    Labels labels;
    for (std::uint32_t position = 0; position < count; ++position)
        labels.add(store->label(position));
    return Part::whole("synthetic", "synthetic data", std::move(store), std::move(labels));
}

} // namespace strata::data
