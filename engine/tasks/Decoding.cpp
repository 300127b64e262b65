#include "tasks/Decoding.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace strata {
namespace {

constexpr int blank = 0;

using Text = std::vector<int>;

Text decodeGreedily(std::span<const float> logits, int classes)
{
    Text text;
    for (int before = blank; !logits.empty(); logits = logits.subspan(classes)) {
        const int best = static_cast<int>(std::ranges::max_element(logits.first(classes)) - logits.begin());
        if (best != blank && best != before)
            text.push_back(best);
        before = best;
    }
    return text;
}

/// The probability of the paths that spell one text so far, by how they end.
struct Paths {
    double inBlank = 0;
    double inLetter = 0;

    double total() const { return inBlank + inLetter; }
};

using Beam = std::vector<std::pair<Text, Paths>>;

/// Any other letter could not enter the beam, or would add next to nothing to a text that is in it.
std::vector<int> likelyLetters(const std::vector<double>& probabilities, int beamWidth)
{
    std::vector<int> letters(probabilities.size() - 1);
    std::iota(letters.begin(), letters.end(), 1);
    const auto kept = letters.begin() + std::min<std::ptrdiff_t>(beamWidth + 1, std::ssize(letters));
    std::ranges::partial_sort(letters, kept, std::greater<>(), [&](int letter) { return probabilities[letter]; });
    letters.erase(std::find_if(letters.begin(), kept, [&](int letter) { return probabilities[letter] < 1e-7; }),
                  letters.end());
    return letters;
}

Beam extend(const Beam& beam, const std::vector<double>& probabilities, int beamWidth)
{
    const std::vector<int> letters = likelyLetters(probabilities, beamWidth);
    const double scale = 1 / beam.front().second.total(); // Keeps a long line's products from underflowing.
    std::map<Text, Paths> next;
    for (const auto& [text, paths] : beam) {
        const int last = text.empty() ? blank : text.back();
        next[text].inBlank += scale * paths.total() * probabilities[blank];
        next[text].inLetter += scale * paths.inLetter * probabilities[last];
        Text longer = text;
        longer.push_back(blank);
        for (const int letter : letters) {
            longer.back() = letter;
            next[longer].inLetter += scale * (letter == last ? paths.inBlank : paths.total()) * probabilities[letter];
        }
    }
    Beam best(next.begin(), next.end());
    std::ranges::stable_sort(best, std::greater<>(), [](const auto& entry) { return entry.second.total(); });
    best.resize(std::min<std::size_t>(best.size(), beamWidth));
    return best;
}

} // namespace

int stepsOf(const Batch& batch, int sample, const Shape& output)
{
    if (batch.widths.empty())
        return output.front();
    const int fullWidth = batch.shape[batch.shape.size() - 2];
    return std::clamp(ownSteps(output.front(), batch.widths[sample], fullWidth), 1, output.front());
}

std::vector<double> softmax(std::span<const float> logits)
{
    const double largest = std::ranges::max(logits);
    std::vector<double> probabilities(logits.size());
    std::ranges::transform(logits, probabilities.begin(), [=](float logit) { return std::exp(logit - largest); });
    const double total = std::reduce(probabilities.begin(), probabilities.end());
    for (double& probability : probabilities)
        probability /= total;
    return probabilities;
}

std::vector<int> decodeText(std::span<const float> logits, int classes, int beamWidth)
{
    // The logits of a model that has diverged cannot be sorted.
    if (beamWidth == 1 || !std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); }))
        return decodeGreedily(logits, classes);
    Beam beam = {{Text(), Paths{.inBlank = 1}}};
    for (; !logits.empty(); logits = logits.subspan(classes))
        beam = extend(beam, softmax(logits.first(classes)), beamWidth);
    return beam.front().first;
}

} // namespace strata
