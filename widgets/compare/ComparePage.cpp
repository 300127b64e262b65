#include "compare/ComparePage.h"

namespace strata {

ComparePage::ComparePage([[maybe_unused]] Document* document, [[maybe_unused]] RunSession* session, QWidget* parent)
    : QTabWidget(parent)
{
    setAccessibleName(tr("Compare"));
}

} // namespace strata
