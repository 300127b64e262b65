#include "viewer/SampleActions.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "samples/SampleGrid.h"
#include "session/Correcting.h"
#include "session/Document.h"

#include <QDesktopServices>
#include <QInputDialog>
#include <QMenu>
#include <QStyle>
#include <QToolButton>
#include <QUrl>

#include <algorithm>

namespace strata {
namespace {

/// One for each digit. The others are typed.
constexpr int classesWithKeys = 10;
constexpr int lineDialogWidth = 720;

} // namespace

SampleActions::SampleActions(Document* document, QAbstractItemView* view, TileAt tileAt)
    : QObject(view),
      m_document(document),
      m_view(view),
      m_tileAt(std::move(tileAt)),
      m_menu(new QMenu(view)),
      m_classes(new QMenu(tr("&Label As"), view))
{
    const QList<QAction*> viewsOwn = view->actions();
    m_whyNot = m_menu->addAction(QString());
    m_whyNot->setEnabled(false);
    m_accept = addCommand(tr("&Accept the Model's Label"), Qt::Key_A, [this] {
        change(tr("Accept Labels"), [](Correction& correction, const Tile& tile) {
            correction.label = tile.suggestion ? tile.suggestion : correction.label;
        });
    });
    m_menu->addMenu(m_classes);
    m_type = addCommand(tr("&Type a Label…"), Qt::Key_L, [this] { askForLabel(); });
    m_exclude = addCommand(tr("E&xclude or Include"), Qt::Key_Delete, [this] { toggleExcluded(); });
    m_revert = addCommand(tr("Take the Correction &Back"), Qt::Key_Backspace, [this] {
        change(tr("Take Corrections Back"), [](Correction& correction, const Tile&) {
            correction.label.reset();
            correction.mask.clear();
            correction.isExcluded = false;
        });
    });
    m_menu->addSeparator();
    m_original = addCommand(tr("See the &Original"), Qt::Key_O, [this] {
        emit originalRequested(m_view->selectionModel()->selectedIndexes().front().row());
    });
    m_folder = addCommand(tr("Show in Its &Folder"), Qt::Key_F, [this] {
        const std::filesystem::path folder = std::filesystem::absolute(selected().front().file).parent_path();
        QDesktopServices::openUrl(QUrl::fromLocalFile(QString::fromStdString(folder)));
    });
    m_menu->addSeparator();
    m_menu->addActions(viewsOwn);

    view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view, &QWidget::customContextMenuRequested, this,
            [this](const QPoint& at) { m_menu->popup(m_view->viewport()->mapToGlobal(at)); });
    connect(view->selectionModel(), &QItemSelectionModel::selectionChanged, this, &SampleActions::enable);
    connect(view->model(), &QAbstractItemModel::modelReset, this, &SampleActions::enable);
    connect(document, &Document::changed, this, [this] {
        enable();
        m_view->viewport()->update();
    });
    enable();
}

SampleActions::SampleActions(Document* document, SampleGrid* grid)
    : SampleActions(document, grid, [grid](int row) { return grid->tiles()[row]; })
{
    grid->setBadges([this](const Tile& tile) { return badgeOf(tile); });
}

void SampleActions::setOwner(std::optional<Experiment> owner)
{
    m_owner = std::move(owner);
    offerClasses();
    enable();
}

QToolButton* SampleActions::button() const
{
    auto* made = new QToolButton;
    made->setText(tr("Correct"));
    made->setIcon(icon("brush"));
    made->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    made->setToolTip(tr("Relabel or exclude the selected samples. Their files stay as they are."));
    made->setPopupMode(QToolButton::InstantPopup);
    made->setMenu(m_menu);
    return made;
}

QString SampleActions::badgeOf(const Tile& tile) const
{
    return tile.correction && isCorrectable() ? describeCorrection(currentCorrection(*m_document, *tile.correction))
                                              : QString();
}

QAction* SampleActions::addCommand(const QString& text, const QKeySequence& key, const std::function<void()>& act)
{
    QAction* action = m_menu->addAction(text, key, this, act);
    action->setShortcutContext(Qt::WidgetShortcut);
    m_view->addAction(action);
    return action;
}

std::vector<Tile> SampleActions::selected() const
{
    std::vector<Tile> tiles;
    for (const QModelIndex& index : m_view->selectionModel()->selectedRows())
        tiles.push_back(m_tileAt(index.row()));
    return tiles;
}

bool SampleActions::isCorrectable() const
{
    return m_owner && hasDataOf(*m_document, *m_owner);
}

void SampleActions::offerClasses()
{
    qDeleteAll(m_classes->actions());
    for (int at = 0; m_owner && at < std::min<std::ptrdiff_t>(std::ssize(m_owner->data.classes), classesWithKeys);
         ++at) {
        const std::string name = m_owner->data.classes[at];
        const int digit = (at + (m_owner->data.classes.front() == "0" ? 0 : 1)) % classesWithKeys;
        QAction* action = m_classes->addAction(plainMenuText(QString::fromStdString(name)),
                                               QKeySequence(Qt::Key_0 + digit), this, [this, name] { relabel(name); });
        action->setShortcutContext(Qt::WidgetShortcut);
        m_view->addAction(action);
    }
    m_classes->menuAction()->setVisible(!m_classes->isEmpty());
}

void SampleActions::enable()
{
    const QItemSelection selection = m_view->selectionModel()->selection();
    const bool hasAny = !selection.isEmpty() && selection.front().isValid();
    const Tile first = hasAny ? m_tileAt(selection.front().top()) : Tile();
    const bool corrects = first.correction && isCorrectable();
    const bool labels =
        corrects && m_owner->data.maskValues.empty() &&
        (!m_owner->data.alphabet.empty() ||
         (!m_owner->data.classes.empty() && (first.correction->isAdded || !first.correction->was.empty())));
    m_whyNot->setVisible(m_owner && hasAny && !corrects);
    if (m_owner && m_owner->data.train.paths.empty())
        m_whyNot->setText(tr("This model has no files of training data to correct"));
    else
        m_whyNot->setText(isCorrectable() ? tr("Only files from outside the data can be added to it")
                                          : tr("To correct these, open their run's experiment"));
    m_accept->setEnabled(labels && first.suggestion);
    m_type->setEnabled(labels);
    m_classes->setEnabled(labels);
    for (QAction* action : m_classes->actions())
        action->setEnabled(labels);
    m_exclude->setEnabled(corrects && !first.correction->isAdded);
    m_revert->setEnabled(corrects);
    m_original->setEnabled(hasAny && m_owner && m_owner->model.input.size() > 2);
    m_folder->setEnabled(!first.file.empty());
}

void SampleActions::change(const QString& description, const std::function<void(Correction&, const Tile&)>& edit)
{
    Corrections corrections;
    for (const Tile& tile : selected()) {
        if (!tile.correction)
            continue;
        corrections.push_back(currentCorrection(*m_document, *tile.correction));
        edit(corrections.back(), tile);
    }
    applyCorrections(*m_document, description, corrections);
}

void SampleActions::relabel(const std::string& label)
{
    change(tr("Relabel"), [&](Correction& correction, const Tile&) {
        correction.label = label;
        correction.isExcluded = false;
    });
}

void SampleActions::askForLabel()
{
    const Tile first = selected().front();
    const Correction now = currentCorrection(*m_document, *first.correction);
    QStringList classes;
    for (const std::string& name : m_owner->data.classes)
        classes << QString::fromStdString(name);
    auto* dialog = new QInputDialog(m_view);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Label"));
    dialog->setLabelText(tr("The right label of the selected samples:"));
    if (!classes.isEmpty()) {
        dialog->setComboBoxItems(classes);
        dialog->setComboBoxEditable(true);
    }
    dialog->setTextValue(
        QString::fromStdString(now.label.value_or(now.isAdded ? first.suggestion.value_or("") : now.was)));
    connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& text) {
        if (!text.trimmed().isEmpty())
            relabel((m_owner->data.alphabet.empty() ? text.trimmed() : text).toStdString());
    });
    if (classes.isEmpty())
        dialog->resize(lineDialogWidth, dialog->sizeHint().height());
    // Clear of the sample, which the user must see to transcribe it.
    const QRect tile = m_view->visualRect(m_view->currentIndex());
    const bool isLow = tile.center().y() > m_view->viewport()->height() / 2;
    const int above =
        tile.top() - dialog->sizeHint().height() - m_view->style()->pixelMetric(QStyle::PM_TitleBarHeight);
    dialog->move(m_view->viewport()->mapToGlobal(QPoint(tile.left(), isLow ? above : tile.bottom())));
    dialog->open();
}

void SampleActions::toggleExcluded()
{
    const bool excludes = std::ranges::any_of(selected(), [this](const Tile& tile) {
        return tile.correction && !currentCorrection(*m_document, *tile.correction).isExcluded;
    });
    change(excludes ? tr("Exclude Samples") : tr("Include Samples"),
           [&](Correction& correction, const Tile&) { correction.isExcluded = excludes; });
}

} // namespace strata
