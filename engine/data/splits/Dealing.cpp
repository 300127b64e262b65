#include "data/splits/Dealing.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <tuple>

namespace strata::data {
namespace {

/// Takes units out of a deck in the order of their hashes, as long as their classes have room for them.
class Deck {
public:
    struct Unit {
        /// By class.
        std::span<const std::uint32_t> rows;
        std::uint16_t bin = 0;
    };

    explicit Deck(const std::vector<Card>& cards) : m_cards(cards), m_rows(cards.size())
    {
        std::iota(m_rows.begin(), m_rows.end(), 0);
        std::ranges::sort(m_rows, {}, [&](std::uint32_t row) { return std::tie(cards[row].unit, cards[row].label); });
        for (auto first = m_rows.begin(), end = first; first != m_rows.end(); first = end) {
            end = std::find_if(first, m_rows.end(), [&](auto row) { return cards[row].unit != cards[*first].unit; });
            units.push_back({.rows = {first, end}});
        }
        for (const Card& card : cards) {
            totals.resize(std::max<std::size_t>(totals.size(), card.label + 1));
            ++totals[card.label];
        }
        taken.resize(totals.size());
    }

    const Card& firstCard(const Unit& unit) const { return m_cards[unit.rows.front()]; }

    /// Calls `visit` with each class that the unit has, and the number of its rows there.
    template <typename Visit>
    void forEachClass(const Unit& unit, Visit visit) const
    {
        for (auto first = unit.rows.begin(), end = first; first != unit.rows.end(); first = end) {
            const std::uint32_t label = m_cards[*first].label;
            end = std::find_if(first, unit.rows.end(), [&](std::uint32_t row) { return m_cards[row].label != label; });
            visit(label, static_cast<double>(end - first));
        }
    }

    /// Whether taking the unit brings its classes closer to these numbers of rows.
    bool approaches(const Unit& unit, const std::vector<double>& targets) const
    {
        double excess = 0;
        forEachClass(unit, [&](std::uint32_t label, double count) {
            excess += count * (taken[label] + count / 2 - targets[label]) / totals[label];
        });
        return excess < 1e-12;
    }

    bool wouldExhaustAClass(const Unit& unit) const
    {
        bool exhausts = false;
        forEachClass(unit,
                     [&](std::uint32_t label, double count) { exhausts |= taken[label] + count == totals[label]; });
        return exhausts;
    }

    void take(Unit& unit, int bin)
    {
        unit.bin = bin;
        forEachClass(unit, [&](std::uint32_t label, double count) { taken[label] += count; });
    }

    /// The smallest first, and otherwise in the deck's order.
    std::vector<Unit*> bySize()
    {
        std::vector<Unit*> sorted(units.size());
        std::ranges::transform(units, sorted.begin(), [](Unit& unit) { return &unit; });
        std::ranges::stable_sort(sorted, {}, [](const Unit* unit) { return unit->rows.size(); });
        return sorted;
    }

    Bins bins() const
    {
        Bins result(m_cards.size());
        for (const Unit& unit : units) {
            for (const std::uint32_t row : unit.rows)
                result[row] = unit.bin;
        }
        return result;
    }

    std::vector<Unit> units;
    /// Rows by class: in all, and in the units that have left bin 0.
    std::vector<double> totals;
    std::vector<double> taken;

private:
    const std::vector<Card>& m_cards;
    std::vector<std::uint32_t> m_rows;
};

/// With few groups, a fold may come out empty. It takes the smallest unit that another can spare.
void fillEmptyFolds(Deck& deck, int count)
{
    std::vector<std::int64_t> sizes(count);
    for (const Deck::Unit& unit : deck.units)
        ++sizes[unit.bin];
    auto empty = std::ranges::find(sizes, 0);
    for (Deck::Unit* unit : empty == sizes.end() ? std::vector<Deck::Unit*>() : deck.bySize()) {
        if (empty == sizes.end() || sizes[unit->bin] == 1)
            continue;
        --sizes[unit->bin];
        unit->bin = empty - sizes.begin();
        ++*empty;
        empty = std::find(empty, sizes.end(), 0);
    }
}

} // namespace

Bins holdOut(const std::vector<Card>& cards, double share)
{
    Deck deck(cards);
    std::vector<double> targets(deck.totals.size());
    std::ranges::transform(deck.totals, targets.begin(), [&](double total) { return share * total; });
    const auto mayTake = [&](const Deck::Unit& unit) {
        return unit.bin == 0 && !deck.firstCard(unit).isTrained && !deck.wouldExhaustAClass(unit);
    };
    for (Deck::Unit& unit : deck.units) {
        if (mayTake(unit) && deck.approaches(unit, targets))
            deck.take(unit, 1);
    }

    // A class whose groups all exceed its share still gives its smallest one.
    for (Deck::Unit* unit : deck.bySize()) {
        bool isNeeded = false;
        deck.forEachClass(*unit, [&](std::uint32_t label, double /*count*/) {
            isNeeded |= deck.taken[label] == 0 && targets[label] >= 0.5;
        });
        if (isNeeded && mayTake(*unit))
            deck.take(*unit, 1);
    }
    return deck.bins();
}

Bins drawFolds(const std::vector<Card>& cards, int count)
{
    Deck deck(cards);
    std::vector<double> targets(deck.totals.size());
    for (int fold = 1; fold < count; ++fold) { // Fold 0 keeps what is left.
        for (std::size_t label = 0; label < targets.size(); ++label) {
            // Each class rounds at another point, so that the odd rows of small classes spread over the folds.
            const double rounding = std::fmod(0.5 + std::numbers::phi * static_cast<double>(label), 1) - 0.5;
            targets[label] = deck.totals[label] * fold / count + rounding;
        }
        for (Deck::Unit& unit : deck.units) {
            if (unit.bin == 0 && deck.approaches(unit, targets))
                deck.take(unit, fold);
        }
    }
    fillEmptyFolds(deck, count);
    return deck.bins();
}

} // namespace strata::data
