#include "diagram/DiagramText.h"

#include "core/Text.h"
#include "diagram/DiagramLinks.h"
#include "graph/Links.h"

#include <algorithm>

namespace strata {

namespace {

using Mark = Diagram::Mark;

constexpr int mostNamedLinks = 2;
constexpr int mostLinkSentences = 12;

std::int64_t countLeaves(const Layer& layer)
{
    std::int64_t count = layer.lists.empty() ? 1 : 0;
    for (const Layers& list : layer.lists) {
        for (const Layer& inner : list)
            count += countLeaves(inner);
    }
    return count;
}

QString settingsInWords(const Layer& layer, const PlannedLayer* planned)
{
    const Settings& settings = layer.settings;
    if (layer.type() == "branches")
        return DiagramText::tr("%1 branches, %2")
            .arg(layer.lists.size())
            .arg(QString::fromStdString(settings.text("merge")));
    if (layer.type() == "block") {
        const std::int64_t leaves = countLeaves(layer);
        const QString layers = leaves == 1 ? DiagramText::tr("1 layer") : DiagramText::tr("%1 layers").arg(leaves);
        return settings.has("repeat") ? DiagramText::tr("%1 × %2").arg(settings.integer("repeat")).arg(layers) : layers;
    }
    const int axes = planned ? static_cast<int>(planned->window.size()) : 0;
    QString words = QString::fromStdString(describeSettings(settings, axes));
    if (layer.name.starts_with(layer.type()) || layer.type() == "merge")
        return words;
    return QString::fromStdString(layer.type()) + (words.isEmpty() ? "" : ", " + words);
}

QString linkedNames(const Settings& settings, std::string_view key, const QString& list)
{
    if (!settings.schema().find(key))
        return {};
    QStringList names;
    for (const std::string& path : linkedPaths(settings, key)) {
        const QString name = QString::fromStdString(path).replace(".*.", ".");
        names << (name.startsWith(list) ? name.mid(list.size()) : name);
    }
    return names.size() > mostNamedLinks ? DiagramText::tr("%1 layers").arg(names.size()) : names.join(", ");
}

} // namespace

QString DiagramText::shape(const Shape& sizes)
{
    return sizes.empty() ? QStringLiteral("?") : QString::fromStdString(formatShape(sizes));
}

QString DiagramText::detail(const Layer& layer, const PlannedLayer* planned, const QString& list)
{
    QStringList parts{settingsInWords(layer, planned)};
    if (const QString with = linkedNames(layer.settings, "with", list); !with.isEmpty())
        parts.last() = tr("%1 with %2").arg(parts.last(), with).trimmed();
    // Some types name that layer among their settings.
    if (const QString like = linkedNames(layer.settings, "like", list);
        !like.isEmpty() && !parts.last().contains("like "))
        parts.prepend(tr("like %1").arg(like));
    if (const QString from = linkedNames(layer.settings, "from", list); !from.isEmpty())
        parts.prepend(tr("from %1").arg(from));
    parts.removeAll(QString());
    return parts.join(", ");
}

QString DiagramText::mark(Mark which)
{
    switch (which) {
    case Mark::Unread: return tr("unread");
    case Mark::Frozen: return tr("frozen");
    case Mark::Shared: return tr("shared");
    case Mark::NotRestored: return tr("not restored");
    case Mark::Fresh: return tr("fresh");
    case Mark::Misfit: break;
    }
    return tr("fresh: other shape");
}

QString DiagramText::row(const Diagram& diagram, int index)
{
    const Diagram::Row& shown = diagram.rows[index];
    QStringList parts{shown.name, shown.detail};
    if (!shown.output.isEmpty())
        parts << tr("shape %1").arg(shown.output);
    if (shown.parameters > 0)
        parts << tr("%1 parameters").arg(QString::fromStdString(formatCount(shown.parameters)));
    std::ranges::transform(shown.marks, std::back_inserter(parts), mark);
    if (shown.folded)
        parts << tr("folded");
    parts.removeAll(QString());

    QStringList lines{parts.join(", ")};
    if (std::ranges::count(shown.marks, Mark::Unread) > 0)
        lines << (shown.folded ? tr("Nothing reads its output, or that of a layer in it.")
                               : tr("Nothing reads its output, so it has no effect on the model's."));
    std::vector<Diagram::Link> links = shown.problem ? std::vector<Diagram::Link>() : linksAt(diagram, index);
    const auto isOwn = [&](const Diagram::Link& one) { return one.reader == shown.address; };
    if (std::ranges::count_if(links, isOwn) <= mostNamedLinks)
        std::erase_if(links, isOwn);
    for (int at = 0; at < std::ssize(links) && at < mostLinkSentences; ++at)
        lines << link(links[at]);
    if (std::ssize(links) > mostLinkSentences)
        lines << tr("And %1 more.").arg(links.size() - mostLinkSentences);
    return lines.join('\n');
}

QString DiagramText::link(const Diagram::Link& which)
{
    QString sentence = tr("%1 joins its input with %2.");
    if (which.isBroken())
        sentence = tr("%1 links to %2, which is no earlier layer.");
    else if (which.isSizeOnly())
        sentence = tr("%1 takes the size of %2.");
    else if (which.setting == "from")
        sentence = tr("%1 reads from %2.");
    return sentence.arg(which.readerPath, which.sourcePath);
}

} // namespace strata
