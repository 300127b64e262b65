#include "editor/LayerActions.h"

#include "common/Icons.h"
#include "core/Error.h"
#include "editor/LayerPalette.h"
#include "editor/LinkCommands.h"
#include "editor/StackView.h"
#include "experiment/InitPaths.h"
#include "graph/Clipboard.h"
#include "graph/LinkEdits.h"
#include "session/Document.h"

#include <QAction>
#include <QClipboard>
#include <QEvent>
#include <QGuiApplication>

#include <algorithm>

namespace strata {

LayerActions::LayerActions(Document* document, StackView* stack, QObject* parent)
    : QObject(parent), m_document(document), m_stack(stack), m_links(new LinkCommands(document, stack, this))
{
    addEditActions();
    addStructureActions();
    addLinkActions();
    addViewActions();

    connect(stack, &StackView::settled, this, &LayerActions::updateEnabled);
    connect(stack, &StackView::insertRequested, this, &LayerActions::insert);
    connect(stack, &StackView::moveRequested, this, &LayerActions::move);
    connect(stack, &StackView::fixRequested, this, &LayerActions::applyFix);
    stack->installEventFilter(this);
    updateEnabled();
}

void LayerActions::addEditActions()
{
    const auto some = [this] { return !m_selection.empty(); };
    add(m_editActions, {"cut", tr("Cu&t"), "cut", tr("Ctrl+X"), some, [this] {
                            copy();
                            remove(tr("Cut"));
                        }});
    add(m_editActions, {"copy", tr("&Copy"), "copy", tr("Ctrl+C"), some, [this] { copy(); }});
    add(m_editActions, {"paste", tr("&Paste"), "paste", tr("Ctrl+V"), {}, [this] { paste(); }});
    add(m_editActions, {"duplicate", tr("D&uplicate"), "duplicate", tr("Ctrl+D"), some,
                        [this] { apply(tr("Duplicate"), duplicateLayers(model(), m_selection)); }});
    add(m_editActions, {"delete", tr("&Delete"), "delete", tr("Del"), some, [this] { remove(tr("Delete")); }});
}

void LayerActions::addStructureActions()
{
    const auto one = [this] { return onlyLayer() != nullptr; };
    const auto neighbours = [this] { return areNeighbours(m_selection); };
    const auto branches = [this] { return onlyLayer() && onlyLayer()->type() == "branches"; };
    const auto around = [this] {
        const LayerAddress branch = currentBranch();
        return LayerAddress(branch.begin(), branch.end() - 1);
    };

    add(m_layerActions, {"add", tr("&Add Layer…"), "add", tr("Ctrl+L"), {}, [this] { emit searchRequested(); }});
    add(m_layerActions, {"rename", tr("Re&name"), nullptr, tr("F2"), one, [this] { emit fieldRequested("name"); }});
    add(m_layerActions, {"up", tr("Move &Up"), "up", tr("Alt+Up"), [this] { return !stepTarget(-1).empty(); },
                         [this] { move(stepTarget(-1), false); }});
    add(m_layerActions, {"down", tr("Move &Down"), "down", tr("Alt+Down"), [this] { return !stepTarget(1).empty(); },
                         [this] { move(stepTarget(1), false); }});
    addSeparator();
    add(m_layerActions, {"group", tr("&Group into a Block"), "group", tr("Ctrl+G"), neighbours,
                         [this] { apply(tr("Group"), groupLayers(model(), m_selection)); }});
    add(m_layerActions, {"ungroup", tr("Ungrou&p"), "ungroup", tr("Ctrl+Shift+G"),
                         [this] { return onlyLayer() && !onlyLayer()->lists.empty(); },
                         [this] { apply(tr("Ungroup"), ungroupLayer(model(), m_selection.front())); }});
    add(m_layerActions, {"repeat", tr("&Repeat"), "repeat", tr("Ctrl+E"), neighbours, [this] {
                             apply(tr("Repeat"), repeatLayers(model(), m_selection));
                             emit fieldRequested("repeat");
                         }});
    add(m_layerActions, {"residual", tr("&Wrap in a Residual"), "residual", tr("Ctrl+J"), neighbours,
                         [this] { apply(tr("Wrap in a Residual"), wrapInResidual(model(), m_selection)); }});
    add(m_layerActions,
        {"addBranch", tr("Add &Branch"), "branches", tr("Ctrl+B"),
         [=, this] { return branches() || !currentBranch().empty(); },
         [=, this] { apply(tr("Add Branch"), addBranch(model(), branches() ? m_selection.front() : around())); }});
    add(m_layerActions,
        {"removeBranch", tr("Remo&ve This Branch"), nullptr, tr("Ctrl+Shift+B"),
         [=, this] { return !currentBranch().empty() && findLayer(model(), around())->lists.size() > 1; },
         [=, this] { apply(tr("Remove Branch"), removeBranch(model(), around(), currentBranch().back())); }});
    addSeparator();
    add(m_layerActions, {"freeze", tr("&Freeze up to Here"), "freeze", tr("Ctrl+Shift+F"), one,
                         [this] { apply(tr("Freeze up to Here"), freezeUpTo(model(), m_selection.front())); }});
    add(m_layerActions, {"thaw",
                         tr("Unfree&ze All"),
                         nullptr,
                         {},
                         [this] { return m_document->plan().totals.frozen > 0; },
                         [this] { apply(tr("Unfreeze All"), {freezeUpTo(model(), {}).model, m_selection}); }});
}

void LayerActions::addLinkActions()
{
    addSeparator();
    add(m_layerActions, {"link", tr("Lin&k…"), "link", tr("Ctrl+K"), [this] { return m_links->canPick(); },
                         [this] { m_links->pick(); }});
    add(m_layerActions, {"unlink", tr("R&emove Link"), nullptr, tr("Ctrl+Shift+K"),
                         [this] { return m_links->canRemove(); }, [this] { m_links->remove(); }});
}

void LayerActions::addViewActions()
{
    const auto containers = [this] {
        return std::ranges::any_of(model().layers, [](const Layer& layer) { return !layer.lists.empty(); });
    };
    const auto problems = [this] { return !m_document->plan().problems.empty(); };
    addSeparator();
    add(m_layerActions,
        {"fold", tr("F&old All"), "fold", tr("Ctrl+["), containers, [this] { m_stack->setAllFolded(true); }});
    add(m_layerActions,
        {"unfold", tr("Unfo&ld All"), "unfold", tr("Ctrl+]"), containers, [this] { m_stack->setAllFolded(false); }});
    add(m_layerActions, {"problem", tr("Go to the Proble&m"), "error", tr("F8"), problems, [this] {
                             const Problem problem = m_document->plan().problems.front();
                             m_stack->selectLayers({problem.address});
                             m_stack->setFocus();
                         }});
}

void LayerActions::add(QList<QAction*>& menu, const Command& command)
{
    auto* action = new QAction(command.text, this);
    action->setObjectName(command.name);
    if (command.icon)
        action->setIcon(icon(command.icon));
    action->setShortcut(QKeySequence(command.shortcut));
    if (!command.shortcut.isEmpty())
        action->setToolTip(
            tr("%1 (%2)").arg(action->iconText(), action->shortcut().toString(QKeySequence::NativeText)));
    connect(action, &QAction::triggered, this, command.run);
    m_conditions.emplace_back(action, command.possible);
    m_stack->addAction(action);
    menu << action;
}

void LayerActions::addSeparator()
{
    m_layerActions << new QAction(this);
    m_layerActions.last()->setSeparator(true);
}

QAction* LayerActions::action(const char* name) const
{
    return findChild<QAction*>(name);
}

void LayerActions::updateEnabled()
{
    m_selection = m_stack->selectedLayers();
    for (const auto& [action, possible] : m_conditions)
        action->setEnabled(m_stack->isVisible() && (!possible || possible()));
}

bool LayerActions::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::Show) {
        updateEnabled();
    } else if (event->type() == QEvent::Hide) {
        for (const auto& [action, possible] : m_conditions)
            action->setEnabled(false);
    }
    return QObject::eventFilter(watched, event);
}

const Model& LayerActions::model() const
{
    return m_document->experiment().model;
}

const Layer* LayerActions::onlyLayer() const
{
    return m_selection.size() == 1 ? findLayer(model(), m_selection.front()) : nullptr;
}

LayerAddress LayerActions::currentBranch() const
{
    for (LayerAddress address = m_stack->currentRow().address; address.size() > 1;) {
        address.pop_back();
        const Layer* container = findLayer(model(), {address.begin(), address.end() - 1});
        if (container && container->type() == "branches")
            return address;
        address.pop_back();
    }
    return {};
}

LayerAddress LayerActions::stepTarget(int direction) const
{
    if (m_selection.empty())
        return {};
    const std::vector<LayerAddress>& positions = m_stack->diagram().positions;
    if (direction < 0) {
        const auto own = std::ranges::lower_bound(positions, m_selection.front());
        return own == positions.begin() ? LayerAddress() : *(own - 1);
    }
    const auto next = std::ranges::upper_bound(positions, positionAfter(m_selection.back()));
    return next == positions.end() ? LayerAddress() : *next;
}

void LayerActions::apply(const QString& description, const EditedModel& edited, const QString& field)
{
    m_document->edit(description, withEdit(m_document->experiment(), edited), field);
    m_stack->selectLayers(edited.selection);
}

void LayerActions::insert(const QString& entry, const LayerAddress& position)
{
    if (const Layers layers = paletteLayers(entry, {model(), m_document->plan(), position}); !layers.empty())
        apply(tr("Add Layer"), insertLayers(model(), position, layers));
}

void LayerActions::applyFix(const Problem& problem)
{
    apply(QString::fromStdString(problem.fix->label), strata::applyFix(model(), problem));
}

void LayerActions::copy()
{
    QGuiApplication::clipboard()->setText(QString::fromStdString(copyAsText(model(), m_selection)));
}

void LayerActions::paste()
{
    try {
        const std::string text = QGuiApplication::clipboard()->text().toStdString();
        apply(tr("Paste"), pasteText(model(), m_stack->insertionPosition(), text));
    } catch (const InputError& error) {
        emit refused(tr("The clipboard does not hold layers. %1").arg(QString::fromUtf8(error.what())));
    }
}

void LayerActions::remove(const QString& description)
{
    // The selection goes to what took the first layer's place, or else to what stands before that place.
    LayerAddress next = m_selection.front();
    EditedModel edited = removeLayers(model(), m_selection);
    if (!findLayer(edited.model, next) && --next.back() < 0)
        next.resize(std::max<std::size_t>(next.size(), 2) - 2);
    edited.selection = {next};
    apply(description, edited);
}

void LayerActions::move(const LayerAddress& position, bool copy)
{
    if (copy)
        apply(tr("Copy"), insertLayers(model(), position, copyLayers(model(), m_selection)));
    else
        apply(tr("Move"), moveLayers(model(), m_selection, position));
}

} // namespace strata
