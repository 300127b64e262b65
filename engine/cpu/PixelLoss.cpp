#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"

#include <cmath>

namespace strata::cpu {
namespace {

/// Pixels are taken in tiles, with a row for each class, so that vectors are full however few the classes are.
constexpr Index tilePixels = 256;
/// A strip of tiles is the least that a thread takes, and has sums of its own. So no bit depends on the threads.
constexpr Index stripPixels = 8 * tilePixels;

/// The sums of a strip or a sample: these three, and then Dice's numerator and denominator for each class.
enum PixelSum { CountedPixels, CrossEntropies, RightPixels, DiceSums };

/// A stride that the compiler knows becomes shuffles of whole vectors.
template <typename Work>
void withStride(Index classes, Work work)
{
    switch (classes) {
    case 2: return work(std::integral_constant<Index, 2>());
    case 3: return work(std::integral_constant<Index, 3>());
    case 4: return work(std::integral_constant<Index, 4>());
    default: return work(classes);
    }
}

class PixelTile {
public:
    PixelTile(const PixelLoss& loss, const float* classWeights, const float* labels, Index pixels)
        : m_loss(loss),
          m_classes(loss.grid.channels),
          m_pixels(pixels),
          m_labels(labels),
          m_rows(scratch<PixelTile, float>((m_classes + Spares) * tilePixels).data())
    {
        float* counted = spare(Counted).data();
        float* weights = spare(Weights).data();
        vectorised(0, pixels, [=](Index i) { weights[i] = counted[i] = labels[i] < 0 ? 0 : 1; });
        for (Index i = 0; classWeights && i < pixels; ++i)
            weights[i] *= classWeights[static_cast<Index>(std::max(labels[i], 0.0F))];
    }

    /// Leaves the probabilities in the rows, and in `kept` unless that is null.
    void score(const float* scores, double* sums, float* kept) const
    {
        withStride(m_classes, [&](auto classes) {
            for (Index c = 0; c < classes; ++c)
                vectorised(0, m_pixels, [=, to = row(c).data()](Index i) { to[i] = scores[i * classes + c]; });
        });
        findLargest();
        Floats divisors = spare(Divisors);
        divisors.setZero();
        for (Index c = 0; c < m_classes; ++c) {
            row(c) = (row(c) - spare(Largest)).exp();
            divisors += row(c);
        }
        sums[CountedPixels] += spare(Counted).sum();
        sums[CrossEntropies] += (spare(Weights) * (spare(Largest) - spare(Targeted) + divisors.log())).sum();
        sums[RightPixels] += spare(Right).sum();

        divisors = spare(Counted) / divisors; // An ignored pixel has no probabilities, and so no gradient.
        for (Index c = 0; c < m_classes; ++c)
            row(c) *= divisors;
        if (m_loss.addsDice)
            addOverlaps(sums + DiceSums);
        if (kept)
            std::copy_n(m_rows, m_classes * m_pixels, kept);
    }

    /// `gradient` holds what score() kept, and `sums` are the whole sample's.
    void differentiate(const double* sums, float factor, float* gradient) const
    {
        float* mean = spare(MeanSlope).setZero().data();
        const float* labels = m_labels;
        for (Index c = 0; m_loss.addsDice && c < m_classes; ++c) {
            const DiceSlope slope = diceSlope(sums, c, factor);
            vectorised(0, m_pixels, [=, p = gradient + c * m_pixels](Index i) { mean[i] += p[i] * slope(labels[i]); });
        }
        const float* weights = spare(Weights).data();
        const auto perPixel = static_cast<float>(factor / std::max(sums[CountedPixels], 1.0));
        const float other = m_loss.smoothing / m_classes;
        const float own = other + 1 - m_loss.smoothing;
        for (Index c = 0; c < m_classes; ++c) {
            const DiceSlope slope = diceSlope(sums, c, m_loss.addsDice ? factor : 0);
            vectorised(0, m_pixels, [=, p = gradient + c * m_pixels, to = row(c).data()](Index i) {
                to[i] = perPixel * weights[i] * (p[i] - (labels[i] == slope.label ? own : other)) +
                        p[i] * (slope(labels[i]) - mean[i]);
            });
        }
        interleave(gradient);
    }

private:
    /// Rows beside those of the classes. `Targeted` is the mean of a pixel's scores under its smoothed label.
    enum Spare { Counted, Weights, Largest, Targeted, Right, Divisors, MeanSlope, Spares };

    /// The derivative of the Dice term by one class's probability, at a pixel of that class and at any other.
    struct DiceSlope {
        float label, inside, outside;

        float operator()(float pixelLabel) const { return pixelLabel == label ? inside : outside; }
    };

    Floats row(Index c) const { return {m_rows + c * m_pixels, m_pixels}; }
    Floats spare(Spare which) const { return {m_rows + (m_classes + which) * tilePixels, m_pixels}; }

    /// Writes the rows pixel by pixel.
    void interleave(float* to) const
    {
        withStride(m_classes, [to, rows = m_rows, pixels = m_pixels](auto classes) {
            for (Index i = 0; i < pixels; ++i) {
                for (Index c = 0; c < classes; ++c)
                    to[i * classes + c] = rows[c * pixels + i];
            }
        });
    }

    DiceSlope diceSlope(const double* sums, Index c, float factor) const
    {
        const double denominator = sums[DiceSums + 2 * c + 1] + 1;
        const double dice = (sums[DiceSums + 2 * c] + 1) / denominator;
        const double scale = factor / (m_classes * denominator);
        return {static_cast<float>(c), static_cast<float>(scale * (dice - 2)), static_cast<float>(scale * dice)};
    }

    void findLargest() const
    {
        float* largest = spare(Largest).setConstant(-std::numeric_limits<float>::infinity()).data();
        float* targeted = spare(Targeted).setZero().data();
        float* right = spare(Right).setZero().data();
        const float other = m_loss.smoothing / m_classes;
        const float own = other + 1 - m_loss.smoothing;
        for (Index c = 0; c < m_classes; ++c) {
            vectorised(0, m_pixels, [=, scores = row(c).data(), labels = m_labels](Index i) {
                const float isOwn = labels[i] == static_cast<float>(c) ? 1 : 0;
                targeted[i] += (isOwn > 0 ? own : other) * scores[i]; // Even times 0, a score that is not finite shows.
                right[i] = scores[i] > largest[i] ? isOwn : right[i];
                largest[i] = scores[i] > largest[i] ? scores[i] : largest[i];
            });
        }
    }

    void addOverlaps(double* sums) const
    {
        for (Index c = 0; c < m_classes; ++c) {
            const float* probabilities = row(c).data();
            float overlap = 0;
            float both = 0;
#pragma omp simd reduction(+ : overlap, both)
            for (Index i = 0; i < m_pixels; ++i) {
                const float isOwn = m_labels[i] == static_cast<float>(c) ? 1 : 0;
                overlap += isOwn * probabilities[i];
                both += isOwn + probabilities[i];
            }
            sums[2 * c] += 2 * overlap;
            sums[2 * c + 1] += both;
        }
    }

    PixelLoss m_loss;
    Index m_classes;
    Index m_pixels;
    const float* m_labels;
    float* m_rows;
};

SampleScore scoreOfSums(const PixelLoss& loss, const double* sums)
{
    const double counted = std::max(sums[CountedPixels], 1.0);
    double total = sums[CrossEntropies] / counted;
    for (Index c = 0; loss.addsDice && c < loss.grid.channels; ++c)
        total += (1 - (sums[DiceSums + 2 * c] + 1) / (sums[DiceSums + 2 * c + 1] + 1)) / loss.grid.channels;
    return {static_cast<float>(total), std::isnan(total) ? 0 : static_cast<float>(sums[RightPixels] / counted)};
}

} // namespace

void CpuBackend::pixelLoss(PixelLoss loss, View classWeights, View scores, View labels, View results, View gradient)
{
    const Index samples = results.size / sampleScoreSize;
    const Index pixels = loss.grid.positions;
    const Index classes = loss.grid.channels;
    const Index strips = ceilDivide(pixels, stripPixels);
    const Index width = DiceSums + 2 * classes;
    const std::span<double> sums = scratch<PixelLoss, double>(samples * strips * width);
    const auto forEachTile = [&](auto work) {
        forEachItem(samples * strips, 8 * std::min(pixels, stripPixels) * classes, [&](Index strip) {
            const Index start = strip / strips * pixels + strip % strips * stripPixels;
            const Index end = std::min(start + stripPixels, (strip / strips + 1) * pixels);
            for (Index first = start; first < end; first += tilePixels) {
                const PixelTile tile(loss, at(classWeights), at(labels) + first, std::min(tilePixels, end - first));
                work(tile, strip, first * classes);
            }
        });
    };

    std::ranges::fill(sums, 0);
    forEachTile([&](const PixelTile& tile, Index strip, Index first) {
        tile.score(at(scores) + first, &sums[strip * width], gradient ? at(gradient) + first : nullptr);
    });
    for (Index sample = 0; sample < samples; ++sample) {
        double* total = &sums[sample * strips * width];
        for (Index strip = 1; strip < strips; ++strip)
            Doubles(total, width) += Doubles(total + strip * width, width);
        const SampleScore score = scoreOfSums(loss, total);
        at(results)[sample * sampleScoreSize] = score.loss;
        at(results)[sample * sampleScoreSize + 1] = score.correct;
    }
    if (gradient) {
        forEachTile([&](const PixelTile& tile, Index strip, Index first) {
            tile.differentiate(&sums[strip / strips * strips * width], 1.0F / samples, at(gradient) + first);
        });
    }
}

} // namespace strata::cpu
