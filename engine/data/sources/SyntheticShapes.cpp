#include "core/Error.h"
#include "core/Random.h"
#include "data/sources/Readers.h"
#include "data/transforms/Grid.h"

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

constexpr std::array shapeNames{"background", "ball", "box", "ring"};

/// Shapes of any brightness on noise, so that only its form tells a shape's class. Each sample is a function of its
/// split and position alone.
class Shapes final : public Store {
public:
    Shapes(Split split, std::uint32_t count, const Task& task)
        : m_split(split),
          m_count(count),
          m_input(task.input),
          m_classes(std::clamp<int>(task.output.back(), 2, shapeNames.size()))
    {
    }

    int classes() const { return m_classes; }

    std::uint32_t size() const override { return m_count; }
    std::string name(std::uint32_t position) const override { return fmt::format("synthetic sample {}", position); }
    std::uint64_t stamp() const override { return hashed(m_count, elementCount(m_input)); }
    std::uint64_t contentHash(std::uint32_t position) const override
    {
        return hashed(randomFor(position).bits(), elementCount(m_input));
    }
    bool isCostly() const override { return true; }

    Sample read(std::uint32_t position, int /*enoughSide*/) const override
    {
        Sample sample{.shape = m_input, .values = std::vector<float>(elementCount(m_input)), .white = 255};
        const int channels = m_input.back();
        paint(position, [&](std::int64_t cell, int /*label*/, float brightness) {
            std::fill_n(&sample.values[cell * channels], channels, brightness);
        });
        Random random = randomFor(m_count + position);
        std::uint64_t bits = 0;
        for (std::size_t at = 0; at < sample.values.size(); ++at, bits >>= 8) {
            bits = at % 8 == 0 ? random.bits() : bits;
            sample.values[at] += static_cast<float>(20 + (bits & 63));
        }
        return sample;
    }

    Mask readMask(std::uint32_t position) const override
    {
        Mask mask{.sizes = Shape(m_input.begin(), m_input.end() - 1)};
        mask.values.resize(elementCount(mask.sizes));
        paint(position, [&](std::int64_t cell, int label, float /*brightness*/) { mask.values[cell] = label; });
        return mask;
    }

private:
    Random randomFor(std::uint32_t position) const
    {
        return {0, Purpose::Synthesis, static_cast<std::uint64_t>(m_split), position};
    }

    /// The offsets from the shape's centre are in radii.
    static bool covers(int label, double deep, double down, double across)
    {
        const double distance = std::hypot(deep, down, across);
        if (label == 2)
            return std::max({std::abs(deep), std::abs(down), std::abs(across)}) < 0.8;
        return distance < 1 && (label == 1 || distance > 0.6);
    }

    /// Calls `put(cell, label, brightness)` for one shape of each class, the later over the earlier.
    template <typename Put>
    void paint(std::uint32_t position, Put put) const
    {
        Random random = randomFor(position);
        const std::array sizes = Extent::of(m_input).sizes;
        for (int label = 1; label < m_classes; ++label) {
            const double radius = random.uniform(0.12, 0.22);
            const auto brightness = static_cast<float>(random.between(60, 170));
            std::array<std::vector<double>, 3> offsets;
            for (const Axis axis : allAxes) {
                const double centre = sizes[axis] > 1 ? random.uniform(0.2, 0.8) : 0.5;
                for (int at = 0; at < sizes[axis]; ++at)
                    offsets[axis].push_back(((at + 0.5) / sizes[axis] - centre) / radius);
            }
            std::int64_t cell = 0;
            for (const double deep : offsets[Depth]) {
                for (const double down : offsets[Height]) {
                    for (const double across : offsets[Width]) {
                        if (std::abs(down) < 1 && std::abs(across) < 1 && covers(label, deep, down, across))
                            put(cell, label, brightness);
                        ++cell;
                    }
                }
            }
        }
    }

    Split m_split;
    std::uint32_t m_count;
    Shape m_input;
    int m_classes;
};

} // namespace

Part generateShapes(Split split, const Request& request)
{
    const Task task = request.task.value_or(Task{{64, 64, 1}, {64, 64, 4}, &taskWithLoss("dice_cross_entropy")});
    if (!task.type->takes(LabelKind::Masks))
        throw InputError("Synthetic shapes have masks, so they need a model that labels every pixel.");
    const auto shapes = std::make_shared<Shapes>(split, request.options.integer("count"), task);
    Part part = Part::whole("synthetic", "synthetic data", shapes, {});
    part.masks = shapes;
    for (int label = 0; label < shapes->classes(); ++label)
        part.maskNames.byNumber[label] = shapeNames.at(label);
    return part;
}

} // namespace strata::data
