#pragma once

#include "common/Controls.h"

namespace strata {

class RunSession;

/// How far the window's own run is, whatever page is in front.
class StatusLine : public PlainLabel {
    Q_OBJECT

public:
    explicit StatusLine(const RunSession* session, QWidget* parent = nullptr);

private:
    void follow();

    const RunSession* m_session;
};

} // namespace strata
