#include "editor/LinkCommands.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "diagram/DiagramLinks.h"
#include "diagram/DiagramText.h"
#include "editor/LayerActions.h"
#include "editor/LinkGesture.h"
#include "editor/LinkOffers.h"
#include "editor/LinkPicker.h"
#include "editor/StackView.h"
#include "session/Document.h"

#include <QMenu>

namespace strata {

LinkCommands::LinkCommands(const Document* document, StackView* stack, LayerActions* actions)
    : QObject(actions), m_document(document), m_stack(stack), m_actions(actions)
{
    connect(stack->linkGesture(), &LinkGesture::dropped, this, &LinkCommands::offer);
    connect(stack->linkGesture(), &LinkGesture::handleClicked, this, &LinkCommands::pickFor);
    connect(stack->linkGesture(), &LinkGesture::laneClicked, this, &LinkCommands::showLink);
}

bool LinkCommands::canPick() const
{
    return m_stack->currentRow().hasOutput() && !m_document->experiment().model.layers.empty();
}

void LinkCommands::pick()
{
    pickFor(m_stack->currentRowIndex());
}

bool LinkCommands::canRemove() const
{
    return !linksAt(m_stack->diagram(), m_stack->currentRowIndex()).empty();
}

void LinkCommands::remove()
{
    const int row = m_stack->currentRowIndex();
    const std::vector<Diagram::Link> links = linksAt(m_stack->diagram(), row);
    if (links.size() == 1) {
        removeOne(links.front());
        return;
    }
    QMenu* menu = newMenu();
    for (const Diagram::Link& link : links) {
        const QString text = tr("Remove %1 → %2").arg(link.sourcePath, link.readerPath);
        menu->addAction(plainMenuText(text) + '\t' + QString::fromStdString(link.setting), this,
                        [this, link] { removeOne(link); });
    }
    menu->popup(below(row));
    menu->setActiveAction(menu->actions().value(0));
}

void LinkCommands::pickFor(int row)
{
    auto* picker = new LinkPicker(m_stack->diagram(), row, m_stack);
    connect(picker, &LinkPicker::pointed, this, [this, row](int other) {
        m_stack->scrollTo(m_stack->model()->index(other, 0));
        m_stack->linkGesture()->preview(std::min(row, other), std::max(row, other));
    });
    connect(picker, &LinkPicker::closed, m_stack->linkGesture(), &LinkGesture::clear);
    connect(picker, &LinkPicker::chosen, this,
            [this, row](int other) { offer(std::min(row, other), std::max(row, other), below(other)); });
    connect(m_document, &Document::changed, picker, &QWidget::close);
    picker->popUp(m_stack->viewport()->mapToGlobal(m_stack->viewport()->rect().topRight()));
}

void LinkCommands::offer(int sourceRow, int targetRow, const QPoint& screenPoint)
{
    std::vector<LinkOffer> offers =
        linkOffers(m_document->experiment().model, m_stack->diagram(), sourceRow, targetRow);
    if (offers.size() == 1) {
        m_actions->apply(offers.front().step, offers.front().edited);
        return;
    }
    QMenu* menu = newMenu();
    for (LinkOffer& one : offers) {
        const QString result = one.fits ? DiagramText::shape(one.output) : tr("shapes differ");
        const QString text = plainMenuText(one.text) + '\t' + result;
        menu->addAction(text, this, [this, chosen = std::move(one)] { m_actions->apply(chosen.step, chosen.edited); });
    }
    m_stack->linkGesture()->preview(sourceRow, targetRow);
    connect(menu, &QMenu::aboutToHide, m_stack->linkGesture(), &LinkGesture::clear);
    menu->popup(screenPoint);
    menu->setActiveAction(menu->actions().first());
}

void LinkCommands::showLink(const Diagram::Link& link, const QPoint& screenPoint)
{
    QMenu* menu = newMenu();
    const auto addEnd = [&](const QString& iconName, const QString& path, const LayerAddress& address) {
        menu->addAction(icon(iconName), plainMenuText(tr("Go to %1").arg(path)), this,
                        [this, address] { m_stack->selectLayers({address}); });
    };
    if (!link.isBroken())
        addEnd("up", link.sourcePath, link.source);
    addEnd("down", link.readerPath, link.reader);
    menu->addSeparator();
    menu->addAction(icon("delete"), tr("&Remove Link"), this, [this, link] { removeOne(link); });
    menu->popup(screenPoint);
}

void LinkCommands::removeOne(const Diagram::Link& link)
{
    m_actions->apply(tr("Remove Link from %1").arg(link.sourcePath), withoutLink(m_document->experiment().model, link));
}

QMenu* LinkCommands::newMenu() const
{
    auto* menu = new QMenu(m_stack);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    connect(m_document, &Document::changed, menu, &QWidget::close);
    return menu;
}

QPoint LinkCommands::below(int row) const
{
    const QRect shown = m_stack->visualRect(m_stack->model()->index(row, 0));
    const int y = std::clamp(shown.bottom(), 0, m_stack->viewport()->height());
    return m_stack->viewport()->mapToGlobal(QPoint(static_cast<int>(m_stack->picture().nodeCentre(row).x()) + 12, y));
}

} // namespace strata
