#include "inspect/AttentionCard.h"

#include "inspect/MapPictures.h"

#include <QComboBox>

#include <utility>

namespace strata {
namespace {

QString whoseAttention(const AttentionMaps& maps)
{
    if (!maps.query)
        return AttentionCard::tr("The mean over all steps");
    return maps.queryIsClassToken ? AttentionCard::tr("From the class token")
                                  : AttentionCard::tr("From step %1").arg(*maps.query);
}

} // namespace

AttentionCard::Pictures::Pictures(const AttentionMaps& maps, const Plan& plan, const std::string& path,
                                  const Tile& sample)
    : caption(path.empty() ? tr("Attention rollout") : tr("Attention, mean of heads")), note(whoseAttention(maps))
{
    const Tile* beneath = maps.liesOverInput ? &sample : nullptr;
    if (beneath)
        overall = attentionTile(maps.overall, beneath, {}).pictures.front();
    else
        tiles.push_back(attentionTile(maps.overall, nullptr, caption));
    const std::vector<const PlannedLayer*> rolledOut = rolloutLayers(plan);
    for (std::size_t part = 0; part < maps.parts.size(); ++part) {
        const QString label = path.empty() ? tr("Layer %1").arg(part + 1) : tr("Head %1").arg(part + 1);
        Tile& tile = tiles.emplace_back(attentionTile(maps.parts[part], beneath, label));
        if (path.empty())
            tile.name.prepend(tr("%1, the mean of its heads\n").arg(QString::fromStdString(rolledOut[part]->path)));
    }
}

AttentionCard::AttentionCard(QComboBox* choice) : MapCard("attention", tr("Attention"), choice), m_choice(choice)
{
    hide();
}

void AttentionCard::offerLayers(const Plan& plan)
{
    QStringList paths;
    for (const PlannedLayer* attention : attentionLayers(plan))
        paths << QString::fromStdString(attention->path);
    if (rolloutLayers(plan).size() > 1)
        paths.prepend(QString());
    setVisible(!paths.isEmpty());
    if (std::exchange(m_paths, paths) == paths)
        return;
    m_choice->clear();
    for (const QString& path : paths)
        m_choice->addItem(path.isEmpty() ? tr("Rollout over the layers") : path);
    m_choice->setCurrentIndex(paths.contains(QString()) ? 0 : m_choice->count() - 1);
}

std::optional<std::string> AttentionCard::layer() const
{
    if (m_paths.isEmpty())
        return {};
    return m_paths[m_choice->currentIndex()].toStdString();
}

void AttentionCard::setPictures(const Pictures& pictures)
{
    constexpr std::size_t mostInOneRow = 4;
    setSide(pictures.tiles.size() <= mostInOneRow ? usualSide * 3 / 2 : usualSide);
    setTiles(pictures.tiles, pictures.note);
}

} // namespace strata
