#include "editor/LayerPalette.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "editor/LayerWords.h"
#include "layers/Catalogue.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QDrag>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QPainter>

#include <algorithm>

namespace strata {

namespace {

constexpr int keyRole = Qt::UserRole;

struct Entry {
    QString key;
    QString title;
    QString help;
    QString group;
    LayerFamily family = LayerFamily::Container;
    bool isReady = false;
    bool isRare = false;
    WordMatch match = WordMatch::None;
};

QString groupOf(LayerFamily family)
{
    switch (family) {
    case LayerFamily::Convolution:
    case LayerFamily::Dense:
    case LayerFamily::Attention:
    case LayerFamily::Recurrent: return LayerPalette::tr("Weights");
    case LayerFamily::Normalisation: return LayerPalette::tr("Normalisation");
    case LayerFamily::Activation: return LayerPalette::tr("Activations");
    case LayerFamily::Pooling: return LayerPalette::tr("Pooling and resizing");
    case LayerFamily::Dropout:
    case LayerFamily::Reshape: return LayerPalette::tr("Dropout and shape");
    case LayerFamily::Merge: return LayerPalette::tr("Links");
    case LayerFamily::Container: break;
    }
    return LayerPalette::tr("Containers");
}

Entry entryFor(const LayerType& type)
{
    const Schema& schema = type.schema;
    const bool isRare = isRareType(schema.type);
    return {.key = QString::fromStdString(schema.type),
            .title = QString::fromStdString(schema.title),
            .help = QString::fromStdString(schema.help),
            .group = isRare ? LayerPalette::tr("More") : groupOf(type.family),
            .family = type.family,
            .isRare = isRare};
}

/// By group. The many activations and the rarely used types come last, so that the rest is seen with little scrolling.
std::vector<Entry> allEntries()
{
    const auto text = QString::fromStdString;
    std::vector<Entry> entries(layerCatalogue().size());
    std::ranges::transform(layerCatalogue(), entries.begin(), entryFor);
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
        return std::tuple(entry.isRare, entry.family == LayerFamily::Activation, entry.family);
    });
    auto next = std::ranges::find_if(entries, [&](const Entry& entry) { return entry.group != entries[0].group; });
    for (const ReadyBlock& block : readyBlocks()) {
        next = 1 + entries.insert(next, {text(block.key), text(block.title), text(block.help),
                                         LayerPalette::tr("Ready blocks"), LayerFamily::Container, true});
    }
    return entries;
}

/// The best match comes first. Only a search finds the variants of a type.
std::vector<Entry> entriesMatching(const QString& search)
{
    std::vector<Entry> entries = allEntries();
    for (const LayerWords& words : layerWords()) {
        if (!words.isVariant())
            continue;
        Entry& variant = entries.emplace_back(entryFor(*findLayerType(words.type())));
        variant.key = words.key;
        variant.title = words.title;
        variant.help.clear();
    }
    const auto rank = [&](const Entry& entry) {
        const WordMatch match = matchWords(entry.key, entry.title, search);
        if (match == WordMatch::None && (entry.group + ' ' + entry.help).contains(search, Qt::CaseInsensitive))
            return WordMatch::InHelp;
        // A few letters are more likely to begin any name of a common type than the title of a rare one.
        return entry.isRare && match == WordMatch::TitleBegins ? WordMatch::NameBegins : match;
    };
    for (Entry& entry : entries)
        entry.match = rank(entry);
    std::erase_if(entries, [](const Entry& entry) { return entry.match == WordMatch::None; });
    std::ranges::stable_sort(entries, {}, &Entry::match);
    return entries;
}

class EntryList : public QListWidget {
protected:
    QMimeData* mimeData(const QList<QListWidgetItem*>& items) const override
    {
        auto* mime = new QMimeData;
        mime->setData(paletteMimeType, items.first()->data(keyRole).toString().toUtf8());
        return mime;
    }

    void startDrag(Qt::DropActions) override
    {
        auto* drag = new QDrag(this);
        drag->setMimeData(mimeData({currentItem()}));
        drag->setPixmap(dragPicture(currentItem()->text(), *this));
        drag->setHotSpot({-12, -12});
        drag->exec(Qt::CopyAction);
    }
};

void addHeading(QListWidget& list, const QString& text)
{
    auto* item = new QListWidgetItem(text, &list);
    QFont font = list.font();
    font.setPointSizeF(font.pointSizeF() * 0.85);
    font.setWeight(QFont::DemiBold);
    item->setFont(font);
    item->setForeground(Theme::colours().mutedText);
    item->setFlags(Qt::NoItemFlags);
    item->setTextAlignment(Qt::AlignLeft | Qt::AlignBottom);
    item->setSizeHint({1, list.count() == 1 ? 20 : 28});
}

} // namespace

LayerPalette::LayerPalette(QWidget* parent) : QWidget(parent), m_search(new QLineEdit), m_list(new EntryList)
{
    m_search->setObjectName("search");
    m_search->setPlaceholderText(tr("Find a layer"));
    m_search->setAccessibleName(tr("Find a layer"));
    m_search->addAction(icon("search", &Colours::mutedText), QLineEdit::LeadingPosition);
    m_search->installEventFilter(this);
    m_list->setAccessibleName(tr("Layers to add"));
    m_list->setProperty("role", "flat");
    m_list->setDragDropMode(QAbstractItemView::DragOnly);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_list->setIconSize({14, 14});
    m_list->installEventFilter(this);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::normal, spacing::wide, spacing::normal, 0);
    layout->setSpacing(spacing::tight);
    layout->addWidget(m_search);
    layout->addWidget(m_list);

    connect(m_search, &QLineEdit::textChanged, this, &LayerPalette::fill);
    connect(&Theme::instance(), &Theme::changed, this, &LayerPalette::fill);
    connect(m_list, &QListWidget::itemDoubleClicked, this, &LayerPalette::chooseCurrent);
    fill();
}

void LayerPalette::beginSearch()
{
    m_search->setFocus(Qt::ShortcutFocusReason);
    m_search->selectAll();
}

void LayerPalette::fill()
{
    const QString search = m_search->text().simplified();
    const std::vector<Entry> entries = search.isEmpty() ? allEntries() : entriesMatching(search);

    m_list->clear();
    QString group;
    for (const Entry& entry : entries) {
        if (search.isEmpty() && std::exchange(group, entry.group) != entry.group)
            addHeading(*m_list, group);
        const QIcon picture = icon(entry.isReady ? "group" : "layer", Theme::familyColour(entry.family));
        auto* item = new QListWidgetItem(picture, entry.title, m_list);
        item->setData(keyRole, entry.key);
        item->setToolTip(plainToolTip(entry.help));
        item->setSizeHint({1, 24});
    }
    if (entries.empty())
        addHeading(*m_list, tr("No layer matches"));
    else if (!search.isEmpty())
        m_list->setCurrentRow(0);
}

void LayerPalette::chooseCurrent()
{
    const QListWidgetItem* item = m_list->currentItem();
    if (item && item->data(keyRole).isValid())
        emit chosen(item->data(keyRole).toString());
}

bool LayerPalette::eventFilter(QObject* watched, QEvent* event)
{
    // With nothing typed, Undo is meant for the layer that was just added.
    if (event->type() == QEvent::ShortcutOverride && m_search->text().isEmpty()) {
        const auto* key = static_cast<QKeyEvent*>(event);
        return key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
    }
    if (event->type() != QEvent::KeyPress)
        return QWidget::eventFilter(watched, event);
    switch (static_cast<QKeyEvent*>(event)->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter:
        chooseCurrent();
        m_search->clear();
        return true;
    case Qt::Key_Escape:
        if (m_search->text().isEmpty())
            emit dismissed();
        m_search->clear();
        return true;
    case Qt::Key_Up:
    case Qt::Key_Down: return watched == m_search && QCoreApplication::sendEvent(m_list, event);
    default: return false;
    }
}

Layers paletteLayers(const QString& entry, const InsertionSite& site)
{
    const std::string key = entry.toStdString();
    if (const auto block = std::ranges::find(readyBlocks(), key, &ReadyBlock::key); block != readyBlocks().end())
        return block->make(site);
    if (const LayerWords* words = findLayerWords(entry); words && words->isVariant())
        return {words->makeVariant()};
    if (!findLayerType(key))
        return {};
    Layer layer = makeLayer(key);
    // In a file the stride is 1 unless it is given, but whoever picks this layer wants to enlarge a map.
    if (key == "conv_transpose")
        layer.settings.set("stride", layer.settings.value("kernel"));
    return {layer};
}

QPixmap dragPicture(const QString& text, const QWidget& source)
{
    const QRect box(0, 0, source.fontMetrics().horizontalAdvance(text) + 20, 24);
    QPixmap picture(box.size() * source.devicePixelRatioF());
    picture.setDevicePixelRatio(source.devicePixelRatioF());
    picture.fill(Theme::colours().accent);
    QPainter painter(&picture);
    painter.setFont(source.font());
    painter.setPen(Theme::colours().onAccent);
    painter.drawText(box, Qt::AlignCenter, text);
    return picture;
}

} // namespace strata
