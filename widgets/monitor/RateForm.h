#pragma once

#include "monitor/InlineForm.h"

namespace strata {

class RunSession;

/// Changes the learning rate of the run on show while it trains.
class RateForm : public InlineForm {
    Q_OBJECT

public:
    explicit RateForm(RunSession* session, QWidget* parent = nullptr);

    void ask();

private:
    Outlook outlook() const override;
    void carryOut() override;

    RunSession* m_session;
    ValueEdit* m_rate;
};

} // namespace strata
