#include "editor/LinkOffers.h"

#include "graph/LinkEdits.h"
#include "graph/Links.h"

#include <QCoreApplication>

#include <algorithm>

namespace strata {

namespace {

class OfferMaker {
    Q_DECLARE_TR_FUNCTIONS(LinkOffers)

public:
    OfferMaker(const Model& model, const Diagram& diagram, int sourceRow, int targetRow)
        : m_model(model), m_source(diagram.rows[sourceRow]), m_target(diagram.rows[targetRow])
    {
        const auto hasOtherSize = [&](const Diagram::Row& row) {
            return row.shape.size() == m_source.shape.size() && !haveOneSize(row.shape, m_source.shape);
        };
        m_spansOtherSizes = std::any_of(&m_source, &m_target, hasOtherSize);
    }

    std::vector<LinkOffer> all() const
    {
        const Settings& settings = findLayer(m_model, m_target.address)->settings;
        const bool canRead = canLink(m_source.address, m_target.address);
        if (settings.type() == "merge")
            return {linked("with", tr("Merge with %1"))};

        std::vector<LinkOffer> offers;
        if (canRead && settings.schema().find("with"))
            offers.push_back(linked("with", tr("Use %1 as the Other Input")));
        // A skip over other sizes is most likely a U-Net's, and one within a size a residual.
        offers.push_back(m_spansOtherSizes ? concatenation() : sum());
        offers.push_back(m_spansOtherSizes ? sum() : concatenation());
        offers.push_back(merged("multiply", tr("Multiply after %1"), tr("Multiply by %1")));
        if (canRead && settings.schema().find("like"))
            offers.push_back(linked("like", tr("Take the Size of %1")));
        std::ranges::stable_partition(offers, &LinkOffer::fits);
        if (canRead)
            offers.push_back(linked("from", tr("Read from %1")));
        return offers;
    }

private:
    LinkOffer concatenation() const { return merged("concat", tr("Concatenate after %1"), tr("Concatenate with %1")); }
    LinkOffer sum() const { return merged("add", tr("Add after %1"), tr("Add %1")); }

    LinkOffer merged(const std::string& mode, const QString& text, const QString& step) const
    {
        return tried(text.arg(m_target.name), step.arg(m_source.name),
                     insertMerge(m_model, positionAfter(m_target.address), m_source.address, mode));
    }

    LinkOffer linked(const std::string& key, const QString& text) const
    {
        const QString words = text.arg(m_source.name);
        return tried(words, words, addLink(m_model, m_target.address, key, m_source.address));
    }

    static LinkOffer tried(const QString& text, const QString& step, EditedModel edited)
    {
        const Plan plan = analyse(edited.model);
        const LayerAddress reader = edited.selection.front();
        const std::vector<const PlannedLayer*> uses = usesOf(plan, reader);
        return {.text = text,
                .step = step,
                .edited = std::move(edited),
                .output = uses.empty() ? Shape() : uses.front()->output,
                .fits = std::ranges::count(plan.problems, reader, &Problem::address) == 0};
    }

    const Model& m_model;
    const Diagram::Row& m_source;
    const Diagram::Row& m_target;
    bool m_spansOtherSizes = false;
};

} // namespace

bool canJoin(const Diagram& diagram, int sourceRow, int targetRow)
{
    const Diagram::Row& source = diagram.rows[sourceRow];
    const Diagram::Row& target = diagram.rows[targetRow];
    return sourceRow < targetRow && source.hasOutput() && target.hasOutput() && source.address != target.address &&
           canLink(source.address, positionAfter(target.address));
}

bool haveOneSize(const Shape& one, const Shape& other)
{
    return !one.empty() && one.size() == other.size() && std::equal(one.begin(), one.end() - 1, other.begin());
}

std::vector<LinkOffer> linkOffers(const Model& model, const Diagram& diagram, int sourceRow, int targetRow)
{
    return OfferMaker(model, diagram, sourceRow, targetRow).all();
}

EditedModel withoutLink(const Model& model, const Diagram::Link& link)
{
    const Layer& reader = *findLayer(model, link.reader);
    if (reader.type() == "merge" && link.setting == "with" && linkedPaths(reader.settings, "with").size() == 1)
        return removeLayers(model, {link.reader});
    return removeLink(model, link.reader, link.setting, link.index);
}

} // namespace strata
