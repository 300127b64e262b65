#include "desktop/StatusLine.h"

#include "runner/Runner.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "session/RunText.h"

namespace strata {

StatusLine::StatusLine(const RunSession* session, QWidget* parent)
    : PlainLabel({}, Role::Muted, parent), m_session(session)
{
    setObjectName("statusLine");
    setContentsMargins(spacing::wide, 0, 0, 0);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    connect(session->runner(), &Runner::advanced, this, &StatusLine::follow);
    connect(session->runner(), &Runner::stateChanged, this, &StatusLine::follow);
    connect(session->list(), &RunListModel::dataChanged, this, &StatusLine::follow);
    follow();
}

void StatusLine::follow()
{
    const std::shared_ptr<const RunData> run = m_session->runner()->run();
    if (m_session->runner()->state() == Runner::State::Stopping)
        setText(tr("Stopping, and saving the weights…"));
    else if (run)
        setText(RunText::status(m_session->list()->nameOf(run->folder), *run));
    else
        setText(tr("Ready. Press F5 to train."));
}

} // namespace strata
