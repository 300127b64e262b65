#include "compare/ComparePage.h"

#include "compare/ModelsTab.h"
#include "session/RunSession.h"

namespace strata {

ComparePage::ComparePage(Document* document, RunSession* session, QWidget* parent) : QTabWidget(parent)
{
    setAccessibleName(tr("Compare"));

    auto* models = new ModelsTab(document, session->list());
    addTab(models, tr("Models"));
    connect(models, &ModelsTab::layerChosen, this, &ComparePage::layerChosen);
}

} // namespace strata
