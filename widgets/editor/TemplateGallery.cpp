#include "editor/TemplateGallery.h"

#include "common/Controls.h"
#include "common/Grid.h"
#include "common/Theme.h"
#include "core/Error.h"
#include "core/Text.h"
#include "layers/Catalogue.h"
#include "session/Document.h"

#include <QBoxLayout>
#include <QDir>
#include <QKeyEvent>
#include <QListWidget>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include <algorithm>
#include <cmath>
#include <set>

namespace strata {

namespace {

constexpr int cardHeight = 172;
constexpr int narrowestCard = 270;
constexpr int cardGap = 12;
constexpr int mostDistinctBars = 80;

/// One layer of the small picture on a card.
struct Bar {
    LayerFamily family;
    /// The logarithm of its output's size.
    double height = 0;
};

struct Card {
    Experiment experiment;
    QString title;
    QString description;
    QString facts;
    std::int64_t parameters = 0;
    std::vector<Bar> bars;
};

std::vector<Bar> barsOf(const Plan& plan)
{
    const auto isPlain = [](const PlannedLayer& layer) { return layer.lists.empty(); };
    const bool hasRoom = std::ranges::count_if(plan.nodes, isPlain) <= mostDistinctBars;
    std::vector<Bar> bars;
    std::set<LayerAddress> shown;
    for (const PlannedLayer& layer : plan.nodes) {
        // In a deep model, one copy of a repeated block shows its kind well enough.
        if (isPlain(layer) && (hasRoom || shown.insert(layer.address).second))
            bars.push_back({typeOf(layer.settings).family, std::log(1.0 + elementCount(layer.output))});
    }
    return bars;
}

Card cardFor(Experiment experiment)
{
    const Plan plan = analyse(experiment.model);
    Card card{.title = QString::fromStdString(experiment.name),
              .description = QString::fromStdString(experiment.description),
              .parameters = plan.totals.parameters()};
    card.facts = TemplateGallery::tr("%1 parameters").arg(QString::fromStdString(formatCount(card.parameters)));
    card.experiment = std::move(experiment);
    card.bars = barsOf(plan);
    return card;
}

class CardDelegate : public QStyledItemDelegate {
public:
    CardDelegate(const std::vector<Card>& cards, QListView* view)
        : QStyledItemDelegate(view), m_cards(cards), m_view(view)
    {
    }

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return m_view->gridSize(); }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Card& card = m_cards[index.row()];
        const Colours& colours = Theme::colours();
        const QRect box = option.rect.adjusted(0, 0, -cardGap, -cardGap);
        const bool marked = option.state & (QStyle::State_MouseOver | QStyle::State_HasFocus);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(QPen(marked ? colours.accent : colours.border, 1));
        painter->setBrush(option.state & QStyle::State_MouseOver ? blend(colours.accent, colours.surface, 0.04)
                                                                 : colours.surface);
        painter->drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);

        const QRect inner = box.adjusted(14, 12, -14, -10);
        paintBars(*painter, card.bars, QRect(inner.topLeft(), QSize(inner.width(), 30)));
        QFont bold = option.font;
        bold.setWeight(QFont::DemiBold);
        painter->setFont(bold);
        painter->setPen(colours.text);
        painter->drawText(inner.adjusted(0, 38, 0, 0), Qt::TextSingleLine,
                          QFontMetrics(bold).elidedText(card.title, Qt::ElideRight, inner.width()));
        painter->setFont(option.font);
        painter->drawText(inner, Qt::AlignBottom, card.facts);
        painter->setPen(colours.mutedText);
        painter->drawText(
            QRect(inner.left(), inner.top() + 59, inner.width(), 3 * option.fontMetrics.lineSpacing() + 1),
            Qt::TextWordWrap, card.description);
        if (card.experiment.data.train.isSynthetic())
            paintSyntheticMark(*painter, inner);
        painter->restore();
    }

private:
    static void paintBars(QPainter& painter, const std::vector<Bar>& bars, const QRectF& box)
    {
        if (bars.empty()) {
            painter.setPen(QPen(Theme::colours().mutedText, 1.5, Qt::SolidLine, Qt::RoundCap));
            const QPointF centre(box.left() + 9, box.center().y());
            painter.drawLine(centre - QPointF(8, 0), centre + QPointF(8, 0));
            painter.drawLine(centre - QPointF(0, 8), centre + QPointF(0, 8));
            return;
        }
        const double tallest = std::max(1.0, std::ranges::max(bars, {}, &Bar::height).height);
        const double pitch = std::min(9.0, box.width() / static_cast<double>(bars.size()));
        double left = box.left();
        painter.setPen(Qt::NoPen);
        for (const Bar& bar : bars) {
            const double height = std::max(3.0, box.height() * std::pow(bar.height / tallest, 1.5));
            painter.setBrush(Theme::familyColour(bar.family));
            painter.drawRoundedRect(QRectF(left, box.center().y() - height / 2, pitch * 0.68, height), pitch / 4,
                                    pitch / 4);
            left += pitch;
        }
    }

    static void paintSyntheticMark(QPainter& painter, const QRect& inner)
    {
        const Colours& colours = Theme::colours();
        const QString text = TemplateGallery::tr("Synthetic data");
        QFont font = painter.font();
        font.setPointSizeF(font.pointSizeF() * 0.85);
        QRect chip(0, 0, QFontMetrics(font).horizontalAdvance(text) + 16, 19);
        chip.moveBottomRight(inner.bottomRight() + QPoint(0, 1));
        painter.setPen(Qt::NoPen);
        painter.setBrush(blend(colours.warning, colours.surface, 0.16));
        painter.drawRoundedRect(chip, 9.5, 9.5);
        painter.setFont(font);
        painter.setPen(blend(colours.warning, colours.text, 0.8));
        painter.drawText(chip, Qt::AlignCenter, text);
    }

    const std::vector<Card>& m_cards;
    QListView* m_view;
};

/// Cards in as many columns as fit, which share the whole width.
class CardList : public QListWidget {
public:
    explicit CardList(std::vector<Card> cards) : m_cards(std::move(cards))
    {
        setItemDelegate(new CardDelegate(m_cards, this));
        makeGrid(*this);
        viewport()->setAttribute(Qt::WA_Hover);
        viewport()->setCursor(Qt::PointingHandCursor);
        for (const Card& card : m_cards) {
            auto* item = new QListWidgetItem(card.title, this);
            const QString mark = card.experiment.data.train.isSynthetic() ? TemplateGallery::tr("Synthetic data") : "";
            const QString words = QStringList{card.description, card.facts, mark}.join('\n').trimmed();
            item->setData(Qt::AccessibleDescriptionRole, words);
            item->setToolTip(plainToolTip(words));
        }
        setCurrentRow(0);
    }

    const Experiment& currentExperiment() const { return m_cards[currentRow()].experiment; }

    QSize sizeHint() const override { return {3 * (narrowestCard + cardGap) + 20, 3 * cardHeight}; }

protected:
    void resizeEvent(QResizeEvent* event) override
    {
        setGridSize({columnWidth(*this, narrowestCard), cardHeight});
        QListWidget::resizeEvent(event);
        verticalScrollBar()->setSingleStep(20);
    }

    void keyPressEvent(QKeyEvent* event) override
    {
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            emit itemClicked(currentItem());
        else
            QListWidget::keyPressEvent(event);
    }

private:
    std::vector<Card> m_cards;
};

} // namespace

TemplateGallery::TemplateGallery(QWidget* parent, const QString& folder) : QWidget(parent)
{
    std::vector<Card> cards;
    QStringList faults;
    for (const QFileInfo& file : QDir(folder).entryInfoList({"*.json"}, QDir::Files, QDir::Name)) {
        try {
            cards.push_back(cardFor(loadTemplate(file.filePath())));
        } catch (const InputError& error) {
            faults << QString::fromUtf8(error.what());
        }
    }
    std::ranges::stable_sort(cards, {}, [](const Card& card) {
        return std::pair(card.experiment.data.train.isSynthetic(), card.parameters);
    });
    cards.insert(cards.begin(), {.experiment = emptyExperiment(),
                                 .title = tr("Empty"),
                                 .description = tr("An input and no layers. Build your own from the palette.")});

    auto* notice = new Notice;
    auto* list = new CardList(std::move(cards));
    list->setAccessibleName(tr("Templates"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(notice);
    layout->addWidget(list);
    setFocusProxy(list);
    if (!faults.isEmpty())
        notice->showMessage(Notice::Kind::Warning, faults.join('\n'));
    connect(list, &QListWidget::itemClicked, this, [this, list] { emit chosen(list->currentExperiment()); });
}

} // namespace strata
